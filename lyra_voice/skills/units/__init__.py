"""Conversion of units, and oven settings."""

from lyra_voice.skill import Intent, Skill, Trait
from lyra_voice.skills.units import conversion, oven

SKILL = Skill(
    {
        "units.convert": Intent(
            conversion.convert, Trait.NEVER_A_NAME, ("number",), refill=conversion.another
        ),
        "units.oven": Intent(oven.setting, slots=("number",)),
    },
    traits=Trait.BESIDE_REMARKS,
)

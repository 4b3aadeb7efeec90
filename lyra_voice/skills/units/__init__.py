"""Conversion of units, and gas marks."""

from lyra_voice.skill import Intent, Skill, Trait
from lyra_voice.skills.units import conversion, oven

SKILL = Skill(
    {
        "units.convert": Intent(
            conversion.convert, Trait.NEVER_A_NAME, ("number",), refill=conversion.another
        ),
        "units.oven": Intent(oven.gas_mark, slots=("number",)),
    },
    traits=Trait.BESIDE_REMARKS,
)

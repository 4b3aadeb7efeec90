"""Named lists, such as the shopping."""

from lyra_voice.skill import Intent, Skill, Trait
from lyra_voice.skills.lists import items, keeping

_ITEMS, _LIST = ("items", "label"), ("label",)
_EDITS = Trait.SHARES_LABEL | Trait.NEVER_A_NAME
SKILL = Skill(
    {
        "list.add": Intent(
            keeping.add, _EDITS | Trait.ASKS_FOR_MORE | Trait.ERRAND, _ITEMS, is_talk=items.is_talk
        ),
        "list.remove": Intent(keeping.remove, _EDITS | Trait.SPARES, _ITEMS),
        "list.replace": Intent(keeping.swap, slots=_LIST),
        "list.check": Intent(keeping.check, slots=_ITEMS),
        "list.read": Intent(keeping.read, Trait.NEVER_A_NAME, _LIST),
        "list.clear": Intent(keeping.clear, Trait.SPARES, _LIST),
        "list.create": Intent(keeping.create, Trait.NEVER_A_NAME, _LIST),
        "list.names": Intent(keeping.name_all, slots=_LIST),
    },
    traits=Trait.BESIDE_REMARKS,
)

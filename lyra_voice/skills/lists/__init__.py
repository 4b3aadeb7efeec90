"""Named lists, such as the shopping."""

from functools import partial

from lyra_voice.skill import Intent, Skill, Trait
from lyra_voice.skills.lists import corrections, following, items, keeping

_EDITS = Trait.SHARES_LABEL | Trait.NEVER_A_NAME
_of_a_list = partial(Intent, slots=("label",))
_of_items = partial(Intent, slots=("items", "label"), refill=following.refill)

SKILL = Skill(
    {
        "list.add": _of_items(
            keeping.add,
            _EDITS | Trait.ASKS_FOR_MORE | Trait.ERRAND | Trait.SPARES,
            needs=("items",),
            correct=corrections.corrected,
            again=following.more,
            finish=following.finish,
            is_talk=items.is_talk,
        ),
        "list.remove": _of_items(
            keeping.remove, _EDITS | Trait.SPARES, needs=("items",), correct=corrections.corrected
        ),
        "list.check": _of_items(keeping.check),
        "list.replace": _of_a_list(keeping.swap),
        "list.move": _of_a_list(keeping.move),
        "list.read": _of_a_list(keeping.read, Trait.NEVER_A_NAME),
        "list.clear": _of_a_list(keeping.clear, Trait.SPARES),
        "list.create": _of_a_list(keeping.create, Trait.NEVER_A_NAME),
        "list.names": _of_a_list(keeping.name_all),
    },
    traits=Trait.BESIDE_REMARKS,
    refer=following.refer,
    acts={"control.cancel": following.cancel_the_rest},
    undone=keeping.changes,
    subject=following.subject,
)

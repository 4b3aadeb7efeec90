"""What the rest of Lyra may know of an intent, since it never knows one by name."""

from enum import Flag, auto


class Trait(Flag):
    NONE = 0

    # What is at stake
    COSTLY = auto()
    """A mistake would be hard to undo, so Lyra asks first."""
    HARMLESS = auto()
    """It only stops something, so it is obeyed even when in doubt."""
    IRREVERSIBLE = auto()
    """It acts outside the store, where "undo" cannot follow."""
    SWEEPING = auto()
    """It is for all of a kind, so "all of them" confirms it."""
    SPARES = auto()
    """It heeds `request.sparing`: "...except the jam"."""
    FORGETS = auto()
    """The words of the records that it drops leave the history too."""
    RELATIVE = auto()
    """Its amount is a change, so "make it ten" is no correction of it."""
    SCHEDULES = auto()
    """A guess at it is not acted on if it passes over a number or a day."""

    # How it is said
    VERBATIM = auto()
    """Its `text` is the whole sentence, for something else to read."""
    CATCH_ALL = auto()
    """Any question at all may be taken for it, so a skill that knows better comes first."""
    DICTATED = auto()
    """Its `text` is the person's own words, which a correction may mend in part."""
    NEVER_DICTATED = auto()
    """It is a request even where Lyra has asked for a text."""
    ERRAND = auto()
    """After "remind me to... and", it is more of the errand."""
    ASKS_FOR_MORE = auto()
    """It asks for what a sentence that broke off left out."""
    NEVER_A_NAME = auto()
    """It is not guessed from a few words that could be a name."""
    BESIDE_REMARKS = auto()
    """It is taken from among remarks: "I'm off for a nap, wake me at three"."""
    SHARES_LABEL = auto()
    """Two of these, joined by "and", share a label that only one of them names."""
    NEVER_JOINED = auto()
    RESERVED = auto()
    """Its sentences cannot be taught another meaning."""

    # How soon its turn may end
    OPENING = auto()
    """Whole as it stands, but more often the start of something."""
    ENDS_SOON = auto()
    """Its free words are few, so a breath ends it."""
    ENDS_FREELY = auto()
    """More may follow a whole sentence. One that ends in its `text` needs no such trait."""

    # Its part in a conversation
    REMARK = auto()
    """It is no order and no question."""
    REPLY = auto()
    """People say it to each other all the time, so it is for Lyra only within an exchange."""
    ASIDE = auto()
    """It is about the talk itself, so what came before is still what "it" means."""
    NO_TOPIC = auto()
    """It is left out of what was talked about."""
    OPEN_ENDED = auto()
    """Anybody might be asked it."""
    CORRECTION = auto()
    """It mends an earlier request, if there is one that it fits."""
    ASKS_MEANING = auto()
    """Lyra asks what a sentence meant."""
    OFF_RECORD = auto()
    """Its reply may hold a stranger's words, which no language model is to see."""

    # What the mind does besides the plan
    THANKS = auto()
    FAREWELL = auto()
    HUSHES = auto()
    """The person has heard enough of notices."""
    MUTES = auto()
    READS_NOTICES = auto()
    TELLS_ROOM = auto()
    """Its `text` is sent to the room in its `place`."""


PLEASANTRY = Trait.ASIDE | Trait.REPLY | Trait.NO_TOPIC | Trait.NEVER_DICTATED
"""What "thanks" and "goodbye" have in common with the dialogue acts."""
_FRAGMENT = Trait.REMARK | Trait.NEVER_JOINED
_ACT = PLEASANTRY | Trait.RESERVED
_FAMILIES = {"control": _ACT | Trait.OFF_RECORD, "answer": _ACT | _FRAGMENT, "feedback": _ACT}
_ACTS = {
    "answer.yes": Trait.OPENING | Trait.SPARES,
    "answer.no": Trait.OPENING,
    "control.again": _FRAGMENT,
    "control.correct": _FRAGMENT | Trait.CORRECTION,
    "control.stop": Trait.OPENING | Trait.ERRAND,
    "control.cancel": Trait.OPENING | Trait.ERRAND | Trait.SPARES,
    "control.continue": Trait.ERRAND,
    "control.help": Trait.ERRAND,
    "feedback.not_you": Trait.REMARK,
    "feedback.wrong": Trait.REMARK,
}


def of_dialogue_act(name: str) -> Trait:
    """None at all for any other name."""
    return _FAMILIES.get(name.partition(".")[0], Trait.NONE) | _ACTS.get(name, Trait.NONE)

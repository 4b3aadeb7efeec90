"""What was meant, and what is to be said, apart from any wording."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto


class Naming(Enum):
    """How a sentence used the assistant's name."""

    ABSENT = auto()
    MENTIONED = auto()  # "I asked Lyra yesterday"
    CALLED = auto()


class Form(Enum):
    """The shape of a sentence, which is known even where its intent is not."""

    EMPTY = auto()  # nothing but the name, or "um"
    BACKCHANNEL = auto()  # "mm-hm", "right"
    REQUEST = auto()  # opens like an order or a question
    REMARK = auto()


@dataclass(frozen=True)
class Request:
    """One sentence, understood."""

    intent: str | None = None
    seconds: int | None = None
    label: str | None = None
    number: float | None = None
    """A number with no unit, as in the answer "fifteen"."""
    confidence: float = 1.0
    naming: Naming = Naming.ABSENT
    form: Form = Form.REMARK
    words: tuple[str, ...] = ()
    """Without the name and the politeness."""
    unfinished: bool = False
    confirmed: bool = False
    """The person was asked whether they meant it, and said yes."""


@dataclass(frozen=True)
class Act:
    """Something to say: the name of a phrase, and the values that fill it."""

    phrase: str
    values: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Timer:
    id: int
    label: str | None
    seconds: int
    due: float
    """On the steady clock (`Moment.elapsed`); the store keeps it as UTC."""
    rung: bool = False
    """It has gone off, and nobody has stopped it or been told."""

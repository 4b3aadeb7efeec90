"""What is to be forgotten."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Erasure:
    everything: bool = False
    phrase: str = ""
    """Whatever holds all of these words."""
    quoted: tuple[str, ...] = ()
    """Facts: the turns that told them go."""
    conversation: str | None = None
    since: float = 0.0
    """The conversation's turns from this UTC timestamp on."""
    user: str | None = None
    """None is every user."""
    asked_by: tuple[str, ...] = ()
    """The intents that tell or ask for facts. Such a turn goes if it has a fact's subject."""

    @property
    def reaches_records(self) -> bool:
        """Otherwise it is only about the log."""
        return self.everything or bool(self.phrase)


def text_of(value: Any) -> str:
    """All the strings in something that JSON can hold."""
    return " ".join(_strings(value))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)

"""Work that a plan needs from outside the mind: a server, a model, a program."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from threading import Event
from typing import Any


@dataclass(frozen=True)
class Call:
    """Made once, and only for a committed turn."""

    service: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    patience: float = 60.0
    """Seconds to wait for its values, or for each sentence, before it fails as "slow"."""


@dataclass(frozen=True)
class Outcome:
    values: Mapping[str, Any] = field(default_factory=dict)
    """For a service that yields sentences, `text` holds those that came."""
    failure: str | None = None
    """A `ServiceError`'s kind, or "failed" for any other exception."""
    spoke: bool = False
    """Some sentences came."""


class ServiceError(Exception):
    def __init__(self, kind: str, message: str) -> None:
        """`kind` is for the skill, such as "unreachable" or "slow"; `message` is for the log."""
        super().__init__(message)
        self.kind = kind


Service = Callable[[Mapping[str, Any], Event], Mapping[str, Any] | Generator[str, None, None]]
"""Takes a call's arguments and a flag that is set on cancellation, in a thread of its own.

It returns values, or yields whole sentences that are spoken as they come.
"""

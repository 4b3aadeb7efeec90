"""The communication loop's own commands."""

from dataclasses import dataclass

from lyra_voice.core.commands import Errand
from lyra_voice.core.messaging.notices import Fate
from lyra_voice.core.reports import Report


@dataclass(frozen=True)
class Noticed(Report):
    event = "notice"
    id: str
    outcome: Fate
    reason: str


@dataclass(frozen=True)
class Tell(Errand):
    """Answered by one `Told`."""

    rooms: tuple[str, ...]
    text: str

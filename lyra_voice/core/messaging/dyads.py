"""Lyra's relationship with each sender, which follows how its notices are received."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from enum import Enum
from typing import Any

from lyra_voice.core.stored.records import Record

KIND = "sender"
_NEUTRAL = 0.5
_FORGIVING_HALF_LIFE = 3 * 86_400


class Reception(Enum):
    """Each is where it draws the compatibility, and by what share of the way."""

    WELCOMED = (1.0, 0.25)
    HEARD_OUT = (0.7, 0.05)
    DISMISSED = (0.0, 0.25)


@dataclass(frozen=True)
class Dyad:
    """Its methods return a new one. Times are seconds since 1970."""

    name: str
    formed: float
    interactions: int = 0
    compatibility: float = _NEUTRAL
    last_contact: float = 0.0
    last_text: str = ""
    """Never stored: a sender outlives the history."""
    judged: float = 0.0
    """When the compatibility last moved."""
    dissolved: bool = False
    critical_too: bool = False
    """It was dissolved for critical notices as well."""

    @property
    def utility(self) -> float:
        return min(self.interactions / 100, 1) * self.compatibility

    def standing(self, now: float) -> float:
        """The compatibility, with old dismissals fading: a silenced sender cannot earn its way."""
        if self.compatibility >= _NEUTRAL:
            return self.compatibility
        kept: float = 0.5 ** (max(now - self.judged, 0) / _FORGIVING_HALF_LIFE)
        return _NEUTRAL - (_NEUTRAL - self.compatibility) * kept

    def hears(self, *, critical: bool) -> bool:
        """Whether such a notice from this sender is still wanted."""
        return not self.dissolved or (critical and not self.critical_too)

    def contacted(self, text: str, now: float) -> "Dyad":
        return replace(self, interactions=self.interactions + 1, last_contact=now, last_text=text)

    def received(self, reception: Reception, now: float) -> "Dyad":
        (target, share), before = reception.value, self.standing(now)
        if reception is Reception.HEARD_OUT:
            target = max(target, before)
        return replace(self, compatibility=before + share * (target - before), judged=now)

    def dissolve(self, *, critical_too: bool = False) -> "Dyad":
        return replace(self, dissolved=True, critical_too=critical_too or self.critical_too)

    def reactivate(self) -> "Dyad":
        compatibility = max(self.compatibility, _NEUTRAL)
        return replace(self, dissolved=False, critical_too=False, compatibility=compatibility)


def key_of(sender: str) -> str:
    return sender.casefold()


def as_record(dyad: Dyad) -> Record:
    fields = asdict(dyad)
    del fields["last_text"]
    return Record(KIND, key_of(dyad.name), fields)


def dyads_in(records: Iterable[Record]) -> list[Dyad]:
    return [Dyad(**record.fields) for record in records if record.kind == KIND]


def listing(records: Iterable[Record], now: float) -> list[dict[str, Any]]:
    """For `lyra senders`, best first."""
    current = (replace(dyad, compatibility=dyad.standing(now)) for dyad in dyads_in(records))
    return [
        {
            "name": dyad.name,
            "notices": dyad.interactions,
            "compatibility": round(dyad.compatibility, 3),
            "utility": round(dyad.utility, 3),
            "silenced": dyad.dissolved,
            "critical_silenced": dyad.critical_too,
            "last_contact": round(dyad.last_contact),
        }
        for dyad in sorted(current, key=lambda dyad: (dyad.dissolved, -dyad.compatibility))
    ]

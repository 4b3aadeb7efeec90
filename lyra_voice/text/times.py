"""A time or a day as it was said, part by part."""

import datetime
from dataclasses import dataclass, replace
from typing import Any

from lyra_voice.core.meaning import When


@dataclass(frozen=True)
class Said:
    """Parts of a time. They may be apart: "remind me tomorrow evening to ring Jo at six"."""

    parts: dict[str, Any]
    """Fields of `When`, and: hour, minute, half ("am", "pm" or "night"), bare for a mere number,
    and except once days have been left out."""

    def __or__(self, other: "Said") -> "Said":
        parts = self.parts | other.parts
        if "except" in self.parts and not other.parts.keys().isdisjoint(("weekday", "repeats")):
            parts["repeats"] = []  # left out, or put back? With no days, the skill refuses
        elif "repeats" in other.parts and len(self.parts.get("repeats", ())) < 7:
            parts["repeats"] = [*self.parts.get("repeats", ()), *other.parts["repeats"]]
        return Said(parts)

    def when(self) -> When | None:
        parts = dict(self.parts)
        hour, minute, half = parts.pop("hour", None), parts.pop("minute", 0), parts.pop("half", "")
        parts.pop("bare", None)
        parts.pop("except", None)
        when = When(repeats=frozenset(parts.pop("repeats", ())), **parts)
        if when.repeats and when.weekday is not None:
            when = replace(when, weekday=None, repeats=frozenset({when.weekday}))
        if hour is None:
            when = replace(when, after_noon=half != "am" if half else None)
            return when if when != When() else None
        if half == "night" and (hour % 12 < 5 and hour <= 12):
            half = "am"
            if when.days_ahead == 0:
                when = replace(when, days_ahead=1)  # "tonight at one"
        if half and 0 < hour <= 12:
            hour = hour % 12 + 12 * (half != "am")
        either_half = not half and 0 < hour <= 12
        # "Quarter to one" has negative minutes.
        hour, minute = divmod((hour * 60 + minute) % (24 * 60), 60)
        if either_half:
            hour %= 12
        return replace(when, time=datetime.time(hour, minute), either_half=either_half)

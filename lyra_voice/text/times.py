"""A time or a day as it was said, part by part."""

import datetime
from dataclasses import dataclass, fields, replace
from typing import Any

from lyra_voice.core.meaning import Unit, When

CLOCK = frozenset({"hour", "minute", "half", "bare", "usual_hour", "also"})
DAY = frozenset(
    {"days_ahead", "weekday", "day", "month", "repeats", "unit", "months_ahead", "place"}
)
LEAD = frozenset({"days_after", "minutes_after", "lead_half"})
_FIELDS = frozenset(field.name for field in fields(When))
_WHOLE_WEEK = 7


@dataclass(frozen=True)
class Said:
    """Parts of a time. They may be apart: "remind me tomorrow evening to ring Jo at six"."""

    parts: dict[str, Any]
    """Fields of `When`, with further parts in place of any `When` within it. And:

    hour, minute, half ("am", "pm" or "night"), and bare for a mere number; usual_hour for
    "teatime"; lead_half for "the night before"; any_month for "of the month"; and except, once
    days are left out, or left_out for such days when they are said apart from the repeat.
    """

    def __or__(self, other: "Said") -> "Said":
        if self._is_for_the_last(other.parts):
            *others, last = self.parts["also"]
            return Said(self.parts | {"also": [*others, (Said(last) | other).parts]})
        if "also" in self.parts and other.parts.keys() == {"also"}:
            return Said(self.parts | {"also": [*self.parts["also"], *other.parts["also"]]})
        if (
            _has_days(self.parts)
            and _has_days(other.parts)
            and "also" in other.parts
            and "hour" not in other.parts
        ):
            *others, last = other.parts["also"]  # "...and at seven on Friday"
            if "hour" in last:
                own = {k: v for k, v in other.parts.items() if k in DAY}
                rest = {k: v for k, v in other.parts.items() if k not in DAY}
                return self | Said(rest | {"also": [*others, last | own]})
        is_retimed = "hour" in self.parts and "hour" in other.parts
        parts = {
            k: v for k, v in self.parts.items() if not (is_retimed and k in CLOCK)
        } | other.parts
        mine, theirs = self.parts.get("repeats", ()), other.parts.get("repeats", ())
        if "except" in self.parts and not other.parts.keys().isdisjoint(("weekday", "repeats")):
            parts["repeats"] = []  # left out, or put back? With no days, the skill refuses
        elif theirs and 0 < len(mine) < _WHOLE_WEEK:
            parts["repeats"] = mine if len(theirs) == _WHOLE_WEEK else [*mine, *theirs]
        return Said(parts)

    @property
    def recurs(self) -> bool:
        return "repeats" in self.parts or "unit" in self.parts

    def clashes_with(self, part: dict[str, Any]) -> bool:
        free = ("repeats", "half", "bare")
        return any(self.parts.get(k, v) != v for k, v in part.items() if k not in free)

    def takes(self, part: dict[str, Any]) -> bool:
        said = Said(self.parts["also"][-1]) if self._is_for_the_last(part) else self
        return not said.clashes_with(part)

    def _is_for_the_last(self, part: dict[str, Any]) -> bool:
        """In "seven on weekdays and nine at weekends", each time has its own days."""
        if "also" not in self.parts:
            return False
        if "hour" in part:  # "tomorrow at seven and Friday at eight"
            return "hour" in self.parts and "hour" not in self.parts["also"][-1]
        is_a_day = not (DAY | {"weeks_ahead", "days_after"}).isdisjoint(part)
        return is_a_day and bool(
            self.parts.get("days_first")
            or "hour" not in self.parts["also"][-1]
            or DAY & self.parts["also"][-1].keys()
        )

    def then(self, part: dict[str, Any]) -> "Said":
        """With what is said next. Of several times, "pm" belongs to the last."""
        if "also" not in self.parts or "half" not in part:
            return self | Said(part)
        *others, last = self.parts["also"]
        if "hour" not in last:
            return self | Said(part)
        rest = {name: value for name, value in part.items() if name != "half"}
        halved = Said(self.parts | {"also": [*others, {"half": part["half"]} | last]})
        return halved | Said(rest)

    def and_at(self, clock: dict[str, Any]) -> "Said":
        days_first = _has_days(self.parts)
        also = [*self.parts.get("also", ()), clock]
        return Said(self.parts | {"also": also, "days_first": days_first})

    def when(self) -> When | None:
        parts = dict(self.parts)
        if "recurring" in parts and not self.recurs:
            parts |= {"unit": Unit.MONTH} if "day" in parts else {"repeats": range(_WHOLE_WEEK)}
        if "left_out" in parts and ("repeats" in parts or parts.get("unit") == Unit.MINUTE):
            parts["repeats"] = set(parts.get("repeats", range(_WHOLE_WEEK))) - {*parts["left_out"]}
        if "since" in parts and not (self.recurs or parts.keys() & {"until", "lasting"}):
            parts = parts.pop("since") | parts
        if "lead_half" in parts and (parts.get("half"), "hour" in parts) != ("pm", True):
            parts["half"] = parts["lead_half"]
        for name in parts.keys() & {"since", "until", "last"}:
            parts[name] = Said(parts[name]).when()
        parts["also"] = tuple(filter(None, (Said(each).when() for each in parts.get("also", ()))))
        parts["repeats"] = frozenset(parts.get("repeats", ()))
        parts["unit"] = Unit(parts["unit"]) if "unit" in parts else None
        when = When(**{name: value for name, value in parts.items() if name in _FIELDS})
        if when.repeats and when.weekday is not None:
            when = replace(when, weekday=None, repeats=frozenset({when.weekday}))
        if parts.get("any_month") and not when.unit:
            when = replace(when, months_ahead=0) if when.place else replace(when, unit=Unit.MONTH)
        hour, half = parts.get("hour", parts.get("usual_hour")), parts.get("half", "")
        if hour is not None:
            return _at(when, hour, parts.get("minute", 0), half)
        when = replace(when, after_noon=half != "am" if half else None)
        return None if when in (When(), When(weeks_ahead=0)) else when


def _has_days(parts: dict[str, Any]) -> bool:
    return not (DAY - {"unit"}).isdisjoint(parts)


def _at(when: When, hour: int, minute: int, half: str) -> When:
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

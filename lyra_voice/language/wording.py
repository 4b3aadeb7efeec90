"""From dialogue acts to words."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from string import Formatter
from typing import Any

from lyra_voice.core.meaning import Act, Timer
from lyra_voice.language.data import english

_PHRASES = english()["phrases"]
_WORDS = english()["wording"]


def word(acts: Iterable[Act], *, brief: bool = False) -> str:
    text = ""
    for act in acts:
        phrase = _PHRASES[act.phrase]
        template = phrase if isinstance(phrase, str) else phrase["brief" if brief else "full"]
        words = _Wording().vformat(template, (), act.values)
        if act.phrase != "verbatim" and not text.endswith(":"):
            words = words[:1].upper() + words[1:]
        text = f"{text} {words}".lstrip()
    return text


def timer_name(timer: Timer) -> str:
    return timer.label or _length(timer.seconds, adjective=True)


class _Wording(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        match format_spec:
            case "length":
                return _length(value)
            case "time":
                return _time(value)
            case "date":
                return _date(value)
            case "series":
                return _series(value, "and")
            case "timer":
                return str(_WORDS["timer"].format(name=timer_name(value)))
            case "timers":
                return _series([self.format_field(timer, "timer") for timer in value], "or")
        return format(value, format_spec)


def _series(items: Sequence[str], conjunction: str) -> str:
    if len(items) == 1:
        return items[0]
    return f"{', '.join(items[:-1])} {_WORDS[conjunction]} {items[-1]}"


def _length(seconds: int, *, adjective: bool = False) -> str:
    parts = []
    for singular, plural, size in _WORDS["units"]:
        count, seconds = divmod(seconds, size)
        if count:
            parts.append(f"{count} {singular if adjective or count == 1 else plural}")
    return " ".join(parts) if adjective else _series(parts, "and")


def _time(now: datetime) -> str:
    half = _WORDS["halves"][now.hour // 12]
    return str(_WORDS["time"].format(hour=now.hour % 12 or 12, minute=now.minute, half=half))


def _date(now: datetime) -> str:
    weekday, month = _WORDS["weekdays"][now.weekday()], _WORDS["months"][now.month - 1]
    return str(_WORDS["date"].format(weekday=weekday, month=month, day=now.day, year=now.year))

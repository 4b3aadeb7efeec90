"""From dialogue acts to words."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, datetime
from string import Formatter
from typing import Any

from lyra_voice.core.meaning import Act
from lyra_voice.core.stored.timers import Kind, Timer
from lyra_voice.locale.data import english
from lyra_voice.text.vocabulary import said_back

_PHRASES = english()["phrases"]
_WORDS = english()["wording"]
_SAID_IN_DAYS = 3 * 86_400


def word(acts: Iterable[Act], *, brief: bool = False) -> str:
    text, wording = "", _Wording(brief)
    for act in acts:
        words = wording.act(act)
        if act.phrase != "verbatim" and not text.endswith(":"):
            words = words[:1].upper() + words[1:]
        text = f"{text} {words}".lstrip()
    return text


def add_phrases(phrases: Mapping[str, str]) -> None:
    """Another package's. A name that is taken, or a broken template, is a ValueError."""
    for name, template in phrases.items():
        if name in _PHRASES:
            raise ValueError(f"the phrase {name!r} is taken")
        list(Formatter().parse(template))
    _PHRASES.update(phrases)


def timer_name(timer: Timer) -> str:
    if timer.label or timer.at is None:
        return timer.label or _length(timer.seconds, adjective=True)
    return _time(timer.at)


class _Wording(Formatter):
    def __init__(self, brief: bool) -> None:
        self._brief = brief

    def act(self, act: Act) -> str:
        phrase = _PHRASES[act.phrase]
        template = phrase if isinstance(phrase, str) else phrase["brief" if self._brief else "full"]
        return self.vformat(template, (), act.values)

    def format_field(self, value: Any, format_spec: str) -> str:
        match format_spec:
            case "length":
                return _length(value)
            case "time":
                return _time(value)
            case "date" | "day":
                return _date(value, format_spec)
            case "weekday":
                return str(_WORDS["weekdays"][value.weekday()])
            case "month":
                return str(_WORDS["months"][value.month - 1])
            case "days":
                return _days(value)
            case "series" | "choice":
                items = [self.format_field(item, "") for item in value]
                return _series(items, "and" if format_spec == "series" else "or")
            case "timer":
                name = timer_name(value)
                name = said_back(name) if value.kind is Kind.REMINDER else name
                return str(_WORDS[value.kind].format(name=name))
            case "yours":
                return said_back(value)
        return self.act(value) if isinstance(value, Act) else format(value, format_spec)


def _series(items: Sequence[str], conjunction: str) -> str:
    if len(items) <= 1:
        return "".join(items)
    return f"{', '.join(items[:-1])} {_WORDS[conjunction]} {items[-1]}"


def _length(seconds: int, *, adjective: bool = False) -> str:
    parts = []
    units = [_WORDS["day_unit"], *_WORDS["units"]] if seconds >= _SAID_IN_DAYS else _WORDS["units"]
    for singular, plural, size in units:
        count, seconds = divmod(seconds, size)
        if count:
            parts.append(f"{count} {singular if adjective or count == 1 else plural}")
    return " ".join(parts) if adjective else _series(parts, "and")


def _time(now: datetime) -> str:
    half = _WORDS["halves"][now.hour // 12]
    return str(_WORDS["time"].format(hour=now.hour % 12 or 12, minute=now.minute, half=half))


def _date(day: date, form: str) -> str:
    weekday, month = _WORDS["weekdays"][day.weekday()], _WORDS["months"][day.month - 1]
    return str(_WORDS[form].format(weekday=weekday, month=month, day=day.day, year=day.year))


def _days(weekdays: Collection[int]) -> str:
    forms, names = _WORDS["repeats"], [_WORDS["weekdays"][day] for day in sorted(weekdays)]
    if len(weekdays) == 6:
        (missing,) = set(_WORDS["weekdays"]) - set(names)
        return str(forms["all_but"].format(day=missing))
    form = forms.get("".join(map(str, sorted(weekdays))), forms["other"])
    return str(form.format(days=_series(names, "and")))

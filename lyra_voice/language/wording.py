"""From dialogue acts to words."""

import re
from collections import ChainMap
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, datetime
from string import Formatter
from typing import Any

from lyra_voice.core.meaning import Act
from lyra_voice.core.stored.timers import Timer
from lyra_voice.skill import Skills
from lyra_voice.text.locale import Locale

_SAID_IN_DAYS = 3 * 86_400


def word(acts: Iterable[Act], locale: Locale, skills: Skills, *, brief: bool = False) -> str:
    text, wording = "", _Wording(locale, skills.wording(locale.code).phrases, brief=brief)
    for act in acts:
        words = wording.act(act)
        if act.phrase != "verbatim" and not text.endswith(":"):
            words = words[:1].upper() + words[1:]
        text = f"{text} {words}".lstrip()
    return text


def timer_name(timer: Timer, locale: Locale) -> str:
    return _Wording(locale, {}, brief=False).name(timer)


def check_phrases(phrases: Mapping[str, str], locale: Locale, skills: Skills) -> None:
    """Of a skill that is to join these. A name that is taken, or a broken one, is a ValueError."""
    for name, template in phrases.items():
        if name in locale["phrases"] or name in skills.wording(locale.code).phrases:
            raise ValueError(f"the phrase {name!r} is taken")
        list(Formatter().parse(template))


class _Wording(Formatter):
    def __init__(self, locale: Locale, added: Mapping[str, str], *, brief: bool) -> None:
        self._locale, self._words = locale, locale["wording"]
        self._phrases = ChainMap(locale["phrases"], dict(added))
        self._brief = brief

    def name(self, timer: Timer) -> str:
        if timer.label or timer.at is None:
            return timer.label or self._length(timer.seconds, adjective=not self._words["unnamed"])
        return self._time(timer.at)

    def act(self, act: Act) -> str:
        phrase = self._phrases[act.phrase]
        template = phrase if isinstance(phrase, str) else phrase["brief" if self._brief else "full"]
        return self.vformat(template, (), act.values)

    def format_field(self, value: Any, format_spec: str) -> str:
        how, _, form = format_spec.partition("+")
        words = self._worded(value, how)
        for old, new in self._words["forms"][form] if form else ():
            words = re.sub(old, new, words)
        return words

    def _worded(self, value: Any, format_spec: str) -> str:
        match format_spec:
            case _ if "/" in format_spec and isinstance(value, int | float):
                return format_spec.split("/")[value not in self._words["singular"]]
            case "length":
                return self._length(value)
            case "time":
                return self._time(value)
            case "date" | "day":
                return self._date(value, format_spec)
            case "weekday":
                return str(self._words["weekdays"][value.weekday()])
            case "month":
                return str(self._words["months"][value.month - 1])
            case "days":
                return self._days(value)
            case "weekdays":
                return self._series([self._words["weekdays"][day] for day in sorted(value)], "and")
            case "times":
                return self._series([self._time(at) for at in value], "and")
            case "ordinal":
                return str(self._words["ordinals"][value - 1])
            case "place":
                return str(self._words["places"][str(value)])
            case "series" | "choice":
                items = [self.format_field(item, "") for item in value]
                return self._series(items, "and" if format_spec == "series" else "or")
            case "timer":
                if not value.label and (form := self._words["unnamed"].get(value.kind)):
                    return str(form.format(name=self.name(value)))
                name = self.name(value)
                name = self._locale.said_back(name) if value.kind.is_its_words else name
                return str(self._words[value.kind].format(name=name))
            case "yours":
                return self._locale.said_back(value)
        if isinstance(value, int | float):
            return self._locale.figures(format(value, format_spec))
        return self.act(value) if isinstance(value, Act) else format(value, format_spec)

    def _series(self, items: Sequence[str], conjunction: str) -> str:
        if len(items) <= 1:
            return "".join(items)
        return f"{', '.join(items[:-1])} {self._words[conjunction]} {items[-1]}"

    def _length(self, seconds: int, *, adjective: bool = False) -> str:
        parts = []
        units = (
            [self._words["day_unit"], *self._words["units"]]
            if seconds >= _SAID_IN_DAYS
            else self._words["units"]
        )
        for singular, plural, size in units:
            count, seconds = divmod(seconds, size)
            if count:
                parts.append(f"{count} {singular if adjective or count == 1 else plural}")
        return " ".join(parts) if adjective else self._series(parts, "and")

    def _time(self, now: datetime) -> str:
        half = self._words["halves"][now.hour // 12]
        hours = {"hour": now.hour % 12 or 12, "hour_of_day": now.hour}
        form = self._words["time" if now.minute else "on_the_hour"]
        return str(form.format(**hours, minute=now.minute, half=half))

    def _date(self, day: date, form: str) -> str:
        weekday, month = (
            self._words["weekdays"][day.weekday()],
            self._words["months"][day.month - 1],
        )
        number = self._words["first_day"] if day.day == 1 else day.day
        return str(
            self._words[form].format(weekday=weekday, month=month, day=number, year=day.year)
        )

    def _days(self, weekdays: Collection[int]) -> str:
        forms, names = (
            self._words["repeats"],
            [self._words["weekdays"][day] for day in sorted(weekdays)],
        )
        if len(weekdays) == 6:
            (missing,) = set(self._words["weekdays"]) - set(names)
            return str(forms["all_but"].format(day=missing))
        form = forms.get("".join(map(str, sorted(weekdays))), forms["other"])
        return str(form.format(days=self._series(names, "and")))

"""Times of day, dates and years."""

import re

from lyra_voice.locale.en.speech import amounts
from lyra_voice.locale.en.speech.table import ENGLISH, WORDS
from lyra_voice.text.written import Word

_HALF = r"([AaPp])\.?[Mm]\.?"
_TIME = re.compile(rf"([01]?\d|2[0-4])(?:([:.])([0-5]\d)(?::([0-5]\d))?)?(?:{_HALF})?")
_YEAR = r"1[0-9]{3}|20[0-9]{2}"
_DAY = re.compile(r"0?[1-9]|[12][0-9]|3[01]")
_MONTHS = {
    name: month
    for month, short in zip(ENGLISH["months"], ENGLISH["short_months"], strict=True)
    for name in (month, short, month[:3])
}


def say(word: Word) -> str | None:
    if amounts.is_code(word):
        return None
    return half(word) or month_of(word) or _times(word) or _date(word) or _years(word)


def ordinal(number: int) -> str:
    endings = ENGLISH["ordinal_endings"]
    return next(f"{number}{end}" for last, end in endings if re.search(last, str(number)))


def half(word: Word) -> str | None:
    """For the "PM" of "7 PM"."""
    found = re.fullmatch(_HALF, word.text)
    return _half(found[1]) if found and word.before[-1:].isdigit() else None


def month_of(word: Word) -> str | None:
    """Only beside a number, for Jan may be a person."""
    is_dated = word.before[:1].isdigit() or word.at(1).text[:1].isdigit()
    return _MONTHS.get(word.text) if is_dated else None


def _half(letter: str) -> str:
    return str(ENGLISH["halves"][f"{letter.lower()}m"])


def _times(word: Word) -> str | None:
    """One, or a span such as 9-5:30pm."""
    found = [time for part in word.text.split("-") if (time := _TIME.fullmatch(part))]
    if len(found) != word.text.count("-") + 1 or len(found) > 2:
        return None
    has_half = bool(found[-1][5] or re.fullmatch(_HALF, word.after))
    if not has_half and not any(time[2] == ":" for time in found):
        return None
    return f" {WORDS['to']} ".join(_time(time, has_half=has_half) for time in found)


def _time(time: re.Match[str], *, has_half: bool) -> str:
    hour, minute, second = int(time[1]), int(time[3] or 0), int(time[4] or 0)
    if second:
        said = WORDS["long_time"].format(hour, _pair(minute), second)
    elif minute or (not has_half and not 1 <= hour <= 12):
        said = f"{hour} {_pair(minute)}"
    else:
        said = str(hour) if has_half or not time[3] else WORDS["hour"].format(hour=hour)
    return f"{said} {_half(time[5])}" if time[5] else str(said)


def _pair(number: int) -> str:
    """The last two digits of a time or a year."""
    if not number:
        return str(WORDS["hundred"])
    return f"{WORDS['oh']} {number}" if number < 10 else str(number)


def _date(word: Word) -> str | None:
    previous = word.at(-1)
    days = word.text.split("-")
    if len(days) <= 2 and all(map(_DAY.fullmatch, days)):
        said = f" {WORDS['to']} ".join(ordinal(int(day)) for day in days)
        if previous.text in _MONTHS and (word.before or previous.text not in ENGLISH["months"]):
            return said
        return WORDS["day_first"].format(day=said) if word.after in _MONTHS else None
    if found := re.fullmatch(rf"({_YEAR})-(\d\d)-(\d\d)", word.text):
        year, month, day = map(int, found.groups())
    elif found := re.fullmatch(rf"(\d\d?)[/.-](\d\d?)[/.-]({_YEAR})", word.text):
        first, second, year = map(int, found.groups())
        if max(first, second) <= 12 and first != second:
            return f"{first}, {second}, {_year(year)}"  # which is the month depends on the writer
        month, day = sorted((first, second))
    else:
        return None
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return None
    month_name = ENGLISH["months"][month - 1]
    return str(WORDS["date"].format(month=month_name, day=ordinal(day), year=_year(year)))


def _years(word: Word) -> str | None:
    if found := re.fullmatch(r"(?:([\w]+-)?(1\d|20))?(\d)0'?s", word.text):
        prefix, century, decade = found.groups("")
        if not century and word.before.lower() not in ENGLISH["before_decades"]:
            return None  # "30s" is half a minute
        if (century, decade) == ("20", "0"):
            return f"{prefix}{WORDS['thousands']}"
        return f"{prefix}{century} {ENGLISH['decades'][int(decade)]}".strip()
    found = re.fullmatch(rf"({_YEAR})(?:-({_YEAR}|\d\d))?", word.text)
    counts = re.fullmatch(ENGLISH["counted"], word.after) or amounts.is_unit(word.at(1))
    if not found or (counts and word.before.lower() not in ENGLISH["before_years"]):
        return None
    return f" {WORDS['to']} ".join(_year(int(year)) for year in found.groups() if year)


def _year(year: int) -> str:
    century, rest = divmod(year, 100)
    return str(year) if not century or year % 1000 < 10 else f"{century} {_pair(rest)}"

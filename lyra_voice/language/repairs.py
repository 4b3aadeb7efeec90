"""Takes back what the speaker took back: "five, no, six minutes"."""

from collections.abc import Sequence

from lyra_voice.text.locale import Locale
from lyra_voice.text.words import Keys, Word, at, keys_of

_REACH, _LONGEST_THING = 8, 3  # words


def repaired(words: Sequence[Word], start: int, locale: Locale) -> list[list[Word]]:
    """What may have been meant, the likeliest first; nothing if there was no slip after `start`."""
    keys, is_numeric, times = keys_of(words), locale.numerals.is_numeric, locale.numerals.times
    for slip in reversed(range(start + 1, len(keys))):
        resumed = locale.phrases("corrections").skip_all(keys, slip)
        if not slip < resumed < len(keys) or _within_a_correction(keys, slip, locale):
            continue
        again = _said_again(keys, slip, resumed, locale)
        plainly = again is not None and (is_numeric(keys[resumed]) or resumed > slip + 1)
        set_apart = words[slip].after_a_pause and (
            again is not None or words[resumed].after_a_pause
        )
        if not plainly and not set_apart:
            continue
        rest = [words[resumed]._replace(gap=" "), *words[resumed + 1 :]]
        if again is None:
            return [rest, [*words[: _thing_before(words, slip, locale)], *rest]]
        mended = [*words[:again], *rest]
        # "Five minutes for the rice, no, ten" keeps what followed the number.
        count = next((n for n, word in enumerate(rest) if not is_numeric(word.key)), len(rest))
        if count and (count == len(rest) or rest[count].key in keys[again:slip]):
            kept = next((n for n in range(again, slip) if not is_numeric(keys[n])), slip)
            if set(keys_of(rest[count:])) <= set(keys[kept:slip]):
                mended = [*words[:again], *rest[:count], *words[kept:slip]]
        elif (day := max(times(keys, again), default=None, key=lambda t: t[0])) and day[0] < slip:
            mended += words[day[0] : slip] if len(rest) == 1 else []
        return repaired(mended, start, locale) or [mended]
    return []


def _thing_before(words: Sequence[Word], slip: int, locale: Locale) -> int:
    """Where the "oat milk" of "add oat milk, no, cream" begins. Of anything else, one word goes."""
    for start in reversed(range(max(slip - _LONGEST_THING, 1), slip)):
        if words[start].after_a_pause or words[start - 1].key in locale.listed("before_a_thing"):
            return start
    return slip - 1


def _within_a_correction(keys: Keys, position: int, locale: Locale) -> bool:
    return any(locale.phrases("corrections").skip(keys, position - n) >= position for n in (1, 2))


def _said_again(keys: Keys, slip: int, resumed: int, locale: Locale) -> int | None:
    """Where the words begin that the correction replaces."""
    kind, opening = _kind(keys[resumed], locale), keys[resumed : resumed + 2]
    for position in reversed(range(max(slip - _REACH, 0), slip - 2)):
        if keys[position : position + 2] == opening:  # "six times four, no, six times five"
            return position
    for position in reversed(range(max(slip - _REACH, 0), slip)):
        if _kind(keys[position], locale) == kind:
            while kind == "0" and _kind(at(keys, position - 1), locale) == kind:
                position -= 1
            return position
    return None


def _kind(key: str, locale: Locale) -> str:
    if locale.numerals.is_numeric(key):
        return "0"
    if key in locale["times"]["weekdays"] or key in locale.listed("days"):
        return "1"
    return key

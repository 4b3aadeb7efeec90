"""Takes back what the speaker took back: "five, no, six minutes"."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lyra_voice.text.locale import Locale
from lyra_voice.text.times import CLOCK
from lyra_voice.text.words import Keys, Word, at, keys_of

_REACH, _LONGEST_THING = 8, 3  # words


class _Clock(NamedTuple):
    start: int
    end: int
    time: tuple[int, int]
    has_its_half: bool
    is_bare: bool


def repaired(
    words: Sequence[Word], start: int, locale: Locale, *, dictated: bool = False
) -> list[list[Word]]:
    """What may have been meant, the likeliest first; nothing if there was no slip after `start`.

    What is `dictated` may hold any words, as "there was no wait" does, so it takes more than those.
    """
    keys, is_numeric, times = keys_of(words), locale.numerals.is_numeric, locale.numerals.times
    for slip in reversed(range(start + 1, len(keys))):
        resumed = locale.phrases("corrections").skip_all(keys, slip)
        if not slip < resumed < len(keys) or _within_a_correction(keys, slip, locale):
            continue
        is_sure = is_unmistakable(keys, slip, resumed, locale)
        if words[slip].after_a_pause:
            is_sure = is_sure or locale.phrases("sure_after_a_pause").skip(keys, slip) > slip
        is_plain = is_sure or resumed > slip + 1 or is_numeric(keys[resumed])
        is_apart = words[slip].after_a_pause or is_plain
        if retimed := is_apart and _with_another_clock(words, slip, resumed, locale):
            return repaired(retimed, start, locale) or [retimed]
        again = _said_again(keys, slip, resumed, locale)
        is_doubted = dictated and not words[slip].after_a_pause
        if is_doubted and not _breaks_off(keys, slip, resumed, locale):
            continue
        plainly = is_sure or (again is not None and is_plain)
        set_apart = words[slip].after_a_pause and (
            again is not None or words[resumed].after_a_pause
        )
        if not plainly and not set_apart:
            continue
        rest = [words[resumed]._replace(gap=" "), *words[resumed + 1 :]]
        if again is None:
            mended = [*words[: _thing_before(words, slip, locale)], *rest]
            return [rest, (repaired(mended, start, locale) or [mended])[-1]]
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


def restarted(words: Sequence[Word], locale: Locale, *, dictated: bool) -> list[Word] | None:
    """Without a value that is said anew after a hesitation: "at five, um, at six"."""
    keys = keys_of(words)
    for again in (n for n, word in enumerate(words) if word.after_a_hesitation):
        lead = keys[again] in locale.listed("before_a_value")
        if not (new := _values(words, again + lead, locale)):
            continue
        if dictated and locale.key_words(at(keys, max(new))):
            continue  # "at 9, um, at 12 Mill Road"; "at eight, um, two tablets"
        for start in range(max(again - _REACH, 1), again - lead):
            is_led_alike = keys[start : start + lead] == keys[again : again + lead]
            is_led_alike &= lead or not locale.numerals.is_numeric(keys[start - 1])
            old = _values(words[:again], start + lead, locale) if is_led_alike else {}
            # No part may be lost: neither a "pm", nor the hour of "an hour and ten, um, twenty".
            is_as_full = again - start <= max(new) - again
            if again in old and is_as_full and old[again] <= new[max(new)]:
                return [*words[:start], words[again]._replace(gap=" "), *words[again + 1 :]]
    return None


def _values(words: Sequence[Word], start: int, locale: Locale) -> dict[int, bool]:
    """Where a number, a length or a clock time may end, and whether it has its half of the day."""
    keys, is_numeric = keys_of(words), locale.numerals.is_numeric
    if not is_numeric(at(keys, start)):
        return {}
    number = next((n for n in range(start, len(keys)) if not is_numeric(keys[n])), len(keys))
    length = locale.numerals.length(keys, start)
    clocks = {clock.end: clock.has_its_half for clock in _clocks(words, start, locale)}
    return {number: False, length.end if length else number: False} | clocks


def _breaks_off(keys: Keys, slip: int, resumed: int, locale: Locale) -> bool:
    """With no pause to go by: "call Anna no wait Tom" does, "tell Anna no sorry we're out" not."""
    is_said_again = _said_again(keys, slip, resumed, locale) is not None
    is_a_value = any(_kind(key, locale) != key for key in keys[resumed : resumed + 2])
    if is_said_again and (is_a_value or locale.key_words(keys[resumed])):
        return True
    if not locale.key_words(keys[slip - 1]):
        return False  # "there was no wait"
    if resumed == slip + 1:
        return is_said_again and is_unmistakable(keys, slip, resumed, locale)
    thing = keys[locale.phrases("before_items").skip_all(keys, resumed) :]
    return is_said_again or (len(thing) <= _LONGEST_THING and all(map(locale.key_words, thing)))


def is_unmistakable(keys: Keys, slip: int, resumed: int, locale: Locale) -> bool:
    """These words open a correction even where no pause was heard."""
    sure, quoted = locale.phrases("sure_corrections"), locale.phrases("not_corrections")
    if any(quoted.skip(keys, n) > n for n in range(slip - 1, resumed)):
        return False
    return any(sure.skip(keys, n) > n for n in range(slip, resumed))


def _with_another_clock(
    words: Sequence[Word], slip: int, resumed: int, locale: Locale
) -> list[Word] | None:
    """A time of several words goes as a whole: "half past seven, no, eight o'clock"."""
    before, rest = words[:slip], [words[resumed]._replace(gap=" "), *words[resumed + 1 :]]
    if not (clocks := [clock for n in range(slip) for clock in _clocks(before, n, locale)]):
        return None
    last = max(clocks, key=lambda clock: (clock.end, -clock.start))
    same = [clock for clock in clocks if clock.time == last.time]
    old = min(same, key=lambda clock: (-clock.start, clock.end))  # without its "at" and its "pm"
    # "Ten to seven, no, ten past" keeps the hour.
    with_the_hour = ([*rest[:n], words[old.end - 1], *rest[n:]] for n in (2, 3) if n <= len(rest))
    for said in (rest, *with_the_hour) if old.time[1] else ():
        new = max(_clocks(said, 0, locale), key=lambda clock: clock.end, default=None)
        is_whole = said is rest or (new and words[old.end - 1] in said[: new.end] and new.time[1])
        if new and is_whole and new.end > 1 and not new.is_bare:
            start = old.start - (words[old.start - 1].key == said[0].key)
            kept = before[last.end if new.has_its_half else old.end :]
            return [*before[:start], *said[: new.end], *kept, *said[new.end :]]
    return None


def _clocks(words: Sequence[Word], start: int, locale: Locale) -> Iterator[_Clock]:
    for end, said in locale.numerals.times(keys_of(words), start, bare=True):
        if {"hour"} <= (parts := said.parts).keys() <= CLOCK - {"also"}:
            time = parts["hour"], parts.get("minute", 0)
            yield _Clock(start, end, time, "half" in parts, parts.get("bare", False))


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

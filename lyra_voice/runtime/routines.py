"""Finds requests within a request: several steps, or one that is to be done at a set time."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce

from lyra_voice.core.meaning import Request, When
from lyra_voice.skill import Skills, Trait, schedule
from lyra_voice.skills.timers.routines import at_set_times
from lyra_voice.text.locale import Locale
from lyra_voice.text.words import Word, at, keys_of, written

Understand = Callable[[str], Request | None]

_SURE = 0.7
_MOST_STEPS = 8
# Their time is a part of what they say.
_HAS_ITS_OWN_TIME = Trait.SCHEDULES | Trait.SPARES | Trait.SWEEPING | Trait.DICTATED
_NO_STEP = Trait.ASIDE | Trait.RESERVED | Trait.FORGETS | Trait.NEVER_JOINED


def in_steps(whole: Request, understand: Understand, locale: Locale, skills: Skills) -> Request:
    """ "Tell me the time, the weather and my reminders" is three requests."""
    patterns, sentence = locale["routines"], whole.sentence.strip(" .?!")
    if not (verb := re.match(patterns["telling"], sentence, re.IGNORECASE)):
        return whole
    things = re.split(patterns["between_steps"], sentence[verb.end() :].strip())
    finer = [part for thing in things for part in re.split(patterns["before_a_thing"], thing)]

    def step(thing: str) -> Request | None:
        for text in (f"{verb[0]} {thing}", thing):
            meant = understand(text)
            if (
                meant
                and _is_a_step(meant, skills)
                and not skills.has(meant.intent, Trait.CATCH_ALL)
            ):
                return meant
        return None

    for parts in (finer, things) if len(things) > 1 else ():
        steps = [*filter(None, map(step, parts[:_MOST_STEPS]))]
        if len(steps) == len(parts):
            return reduce(lambda rest, first: replace(first, then=rest), reversed(steps))
    return whole


def timed(heard: Request, understand: Understand, locale: Locale, skills: Skills) -> Request | None:
    """ "Every morning at seven, tell me the weather"; "play rain in ten minutes"."""
    is_exact = heard.confidence >= heard.clarity and not heard.left_over
    is_exact = is_exact and heard.slots.get("about") != "saying"  # "say the time" is a request
    if is_exact and skills.has(heard.intent, _HAS_ITS_OWN_TIME):
        return None

    def step(text: str) -> tuple[str, Request] | None:
        if not (order := re.match(locale["routines"]["order"], text, re.IGNORECASE)):
            return None
        meant = understand(text := text[order.end() :])
        if not (meant and _is_a_step(meant, skills)):
            return None
        is_timed = skills.has(meant.intent, _HAS_ITS_OWN_TIME)
        return (text, meant) if skills.has(meant.intent, Trait.ERRAND) or not is_timed else None

    words = locale.fluent(locale.split(heard.sentence))
    start = locale.phrases("openers").skip_all(keys_of(words), 0)
    for when, text in _beside_a_time(words, start, heard.sentence, locale):
        if found := step(text):
            return at_set_times(when, *found)
    for first, end, due in _put_off(words, start, locale):
        if not (found := step(written([*words[start:first], *words[end:]]))):
            continue
        intent = found[1].intent
        if is_exact and heard.intent not in (None, intent):
            return None  # "stop the music in an hour" is a sleep timer
        if first == start or _may_end_in(due, intent, skills):
            return at_set_times(due, *found)
    return None


def _may_end_in(due: When | int, intent: str | None, skills: Skills) -> bool:
    """A question asks about its time, a message tells it, and "at twenty" may be a thermostat's."""
    is_a_level = isinstance(due, When) and skills.has(intent, Trait.VERBATIM)
    is_told = skills.has(intent, Trait.TELLS_ROOM)
    return skills.has(intent, Trait.IRREVERSIBLE) and not (is_a_level or is_told)


def _is_a_step(meant: Request, skills: Skills) -> bool:
    is_whole = meant.confidence >= _SURE and not meant.left_over
    return is_whole and meant.intent in skills and not skills.has(meant.intent, _NO_STEP)


def _put_off(
    words: Sequence[Word], start: int, locale: Locale
) -> Iterator[tuple[int, int, When | int]]:
    """Where each "in ten minutes" or "at seven" begins and ends, and its seconds or its time."""
    keys, patterns = keys_of(words), locale["routines"]
    for first in range(start, len(keys)):
        if re.fullmatch(patterns["before_a_delay"], keys[first]):
            if length := locale.numerals.length(keys, first + 1):
                yield first, length.end, round(length.value)
        elif any(re.fullmatch(patterns["before_a_time"], key) for key in keys[first:]):
            for end, said in reversed([*locale.numerals.times(keys, first)]):
                is_marked = any(re.fullmatch(patterns["before_a_time"], k) for k in keys[first:end])
                is_a_level = re.fullmatch(patterns["after_a_level"], at(keys, end))
                if is_marked and not is_a_level and (when := said.when()) and when.time:
                    yield first, end, when


def _beside_a_time(
    words: Sequence[Word], start: int, sentence: str, locale: Locale
) -> Iterator[tuple[When, str]]:
    """At its end only a repeat counts, since "tell me the weather at seven" asks about seven."""
    keys, times = keys_of(words), locale.numerals.times
    for end, said in reversed([*times(keys, start)]):
        if (when := said.when()) and (when.time or said.recurs):
            yield when, written(words[end:])
            return
    if not locale.has_cue("repeating", sentence):
        return
    for first in range(start + 2, len(keys)):
        for end, said in times(keys, first):
            is_last = locale.phrases("closers").skip_all(keys, end) == len(keys)
            if is_last and (when := said.when()) and schedule.recurs(when):
                yield when, written(words[:first])
                return

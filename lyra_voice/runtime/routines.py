"""Finds requests within a request: several steps, or one that is to be done at a set time."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce

from lyra_voice.core.meaning import Request, When
from lyra_voice.skill import Skills, Trait, schedule
from lyra_voice.skills.timers.routines import at_set_times
from lyra_voice.text.locale import Locale
from lyra_voice.text.words import keys_of, written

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
    """ "Every morning at seven, tell me the weather"."""
    is_exact = heard.confidence >= heard.clarity and not heard.left_over
    is_exact = is_exact and heard.slots.get("about") != "saying"  # "say the time" is a request
    if is_exact and skills.has(heard.intent, _HAS_ITS_OWN_TIME):
        return None
    for when, text in _beside_a_time(heard.sentence, locale):
        order = re.match(locale["routines"]["order"], text, re.IGNORECASE)
        text = text[order.end() :] if order else text
        meant = understand(text) if order else None
        if not (meant and _is_a_step(meant, skills)):
            continue
        if skills.has(meant.intent, Trait.ERRAND) or not skills.has(
            meant.intent, _HAS_ITS_OWN_TIME
        ):
            return at_set_times(when, text, meant)
    return None


def _is_a_step(meant: Request, skills: Skills) -> bool:
    is_whole = meant.confidence >= _SURE and not meant.left_over
    return is_whole and meant.intent in skills and not skills.has(meant.intent, _NO_STEP)


def _beside_a_time(sentence: str, locale: Locale) -> Iterator[tuple[When, str]]:
    """At its end only a repeat counts, since "tell me the weather at seven" asks about seven."""
    words = locale.fluent(locale.split(sentence))
    keys, times = keys_of(words), locale.numerals.times
    start = locale.phrases("openers").skip_all(keys, 0)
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

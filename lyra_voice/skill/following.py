"""How a sentence bears on the request before it. A skill's hooks build on these."""

import re
from collections.abc import Sequence
from dataclasses import replace

from lyra_voice.core.meaning import Naming, Request
from lyra_voice.skill import schedule
from lyra_voice.skill.plan import World, mentions, own_sentence
from lyra_voice.skill.traits import Trait
from lyra_voice.text.lengths import length_like as length_like
from lyra_voice.text.splicing import spliced

_FIELDS = ("seconds", "when", "number", "items", "place", "label", "text")
_UNITS = (3600, 60, 1)


def as_heard(request: Request, heard: Request) -> Request:
    """It is as sure, and as surely meant for Lyra, as the sentence that completes it."""
    return replace(
        request,
        confidence=heard.clarity,
        clarity=heard.clarity,
        rival=heard.rival,
        naming=heard.naming,
        sentiment=heard.sentiment,
        unfinished=heard.unfinished,
    )


def meaning(intent: str, heard: Request) -> Request:
    """A bare request, which is what the sentence turned out to be."""
    return as_heard(Request(intent, sentence=heard.sentence, words=heard.words), heard)


def is_a_fragment(heard: Request, world: World) -> bool:
    return heard.intent in (None, "control.again") or world.skills.has(
        heard.intent, Trait.CORRECTION
    )


def is_for_a_person(heard: Request, world: World) -> bool:
    is_a_sentence = mentions(heard.words[:2], "pronouns", world.locale)
    return heard.naming is not Naming.CALLED and (is_a_sentence or asks_someone(heard, world))


def asks_someone(heard: Request, world: World) -> bool:
    vocabulary = world.locale.vocabulary("dialogue")
    is_question = bool(heard.words) and heard.words[0] in vocabulary["question_words"]
    return is_question or mentions(heard.sentence, "to_a_person", world.locale)


def says_only(sentence: str, words: Sequence[str], world: World) -> bool:
    said = {
        world.locale.stem(word)
        for word in world.locale.plain_words(sentence)
        if word not in world.locale.vocabulary("dialogue")["in_answers"]
    }
    return bool(said) and said <= set(map(world.locale.stem, words))


def place_among(heard: Request, count: int) -> int | None:
    """The index that "the second one" or "the last one" names."""
    number = heard.number or 0
    if number != int(number) or not 1 <= abs(number) <= count:
        return None
    return int(number) - 1 if number > 0 else int(number)


def is_one_more(heard: Request, world: World) -> bool:
    """It is beside an earlier request, whatever it begins with: "no, another timer"."""
    earlier, cue = world.topic, "in_addition"
    if earlier and _has_own_cue(cue, earlier, world):
        things = ((each.text, each.label, each.items) for each in (earlier, heard))
        if len(set(things)) == 1:
            return False  # "...to call mum again" is only said once more
    return _has_own_cue(cue, heard, world)


def takes_back(cue: str, heard: Request, world: World) -> bool:
    return _has_own_cue(cue, heard, world) and not is_one_more(heard, world)


def _has_own_cue(cue: str, heard: Request, world: World) -> bool:
    """One in its errand does not count: "...to tell Bob it was my mistake"."""
    dictated, kept = world.locale.plain_words(heard.text or ""), []
    for word in reversed(own_sentence(heard).split()):
        if (plain := world.locale.plain_words(word)) and set(plain) <= set(dictated):
            dictated.remove(plain[-1])
        else:
            kept.append(word)
    return world.locale.has_cue(cue, " ".join(reversed(kept)))


def length_in(heard: Request) -> int | None:
    """A bare number is minutes."""
    return heard.seconds if heard.number is None else round(heard.number * 60)


def refilled(old: Request, heard: Request, world: World, *slots: str) -> Request | None:
    """With the first slot that the fragment fits filled from it: of these, else of its intent."""
    names = slots or world.skills[old.intent].slots or [n for n in _FIELDS if _fits(old, n)]
    sign = -1 if (old.seconds or 0) < 0 else 1  # "two minutes less", and then "no, three"
    if old.seconds and "seconds" in names and heard.number is not None:
        return replace(old, seconds=sign * length_like(heard.number, abs(old.seconds)))
    match next((name for name in names if _fits(heard, name)), None):
        case "when" if heard.when:
            return replace(old, when=schedule.amended(old.when, heard.when), seconds=None)
        case "seconds" if heard.seconds is not None:
            return replace(old, seconds=min(sign * heard.seconds, heard.seconds), when=None)
        case "text" if world.skills.has(old.intent, Trait.DICTATED):
            is_whole = 3 * len(str(heard.text).split()) >= 2 * len(str(old.text).split())
            is_whole = is_whole and "old" not in heard.slots
            text = mended(old.text or "", heard, world) or (heard.text if is_whole else None)
            return replace(old, text=text) if text else None
        case str(name) if name in _FIELDS:
            return replace(old, **{name: getattr(heard, name)})
        case str(name):
            return replace(old, slots={**old.slots, name: str(heard.label)})
    return None


def mended(text: str, heard: Request, world: World) -> str | None:
    """With a part put right: the one that is said to be wrong, or the only name by another."""
    wrong, new = heard.slots.get("old"), (heard.text or "").split()
    names = [word for word in text.split() if word.istitle() and len(word) > 1]
    if not wrong and len(new) == len(names) == 1 and new[0].istitle():
        wrong = names[0]
    parts = re.split(rf"\b{re.escape(wrong)}(?!\w)", text, flags=re.IGNORECASE) if wrong else []
    if len(parts) != 2 or not new:
        return spliced(text, heard.text or "")
    before, articles = parts[0].split(), world.locale.listed("determiners")
    if before and (before[-1] == new[0] or {before[-1], new[0]} <= articles):
        before.pop()  # "not the car, the bike"
    return " ".join([*before, *new]) + parts[1]


def in_full(old: Request, heard: Request, _world: World) -> Request:
    """A `refill` for where whoever answers reads whole sentences."""
    return replace(old, text=heard.sentence, slots={}, then=None)


def finished(done: Request, heard: Request, world: World) -> Request | None:
    """With the rest of its length or its time: "seven"... "thirty"."""
    if done.seconds and world.exchanges[-1].undo and (more := _more_seconds(done.seconds, heard)):
        return replace(done, seconds=done.seconds + more)
    when, number = done.when, heard.number
    if heard.intent or not (when and when.time and world.skills.has(done.intent, Trait.SCHEDULES)):
        return None
    if number and number == int(number) and 10 <= number < 60 and not when.time.minute:
        return replace(done, when=replace(when, time=when.time.replace(minute=int(number))))
    if heard.when and not heard.when.time:
        return replace(done, when=schedule.amended(when, heard.when))
    return None


def somewhere(done: Request, heard: Request, world: World) -> Request | None:
    """A `finish` for a question that may go on with a place or a day."""
    first = world.locale.plain_words(heard.sentence)[:1]
    is_a_place = heard.place and mentions(first, "placing", world.locale)
    goes_on = heard.intent is None and (heard.when or is_a_place)
    return refilled(done, heard, world) if goes_on else None


def _fits(request: Request, slot: str) -> bool:
    """A slot of the skill's own takes a name."""
    return getattr(request, slot if slot in _FIELDS else "label") not in (None, ())


def _more_seconds(seconds: int, heard: Request) -> int | None:
    """What follows "five minutes" must be less than a minute."""
    unit = next(unit for unit in _UNITS if seconds % unit == 0)
    if heard.intent not in (None, "control.again") or unit == 1:
        return None
    if heard.number is not None and 0 < heard.number < 1:
        return round(heard.number * unit)
    if heard.number is not None:
        return round(heard.number * unit / 60) if 10 <= heard.number < 60 else None
    return heard.seconds if heard.seconds and 0 < heard.seconds < unit else None

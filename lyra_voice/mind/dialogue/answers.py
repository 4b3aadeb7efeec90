"""Takes a sentence as the answer to Lyra's question, if it is one."""

from dataclasses import replace

from lyra_voice.core.meaning import Form, Naming, Request, When
from lyra_voice.skill import Question, Trait, Wanted, World, mentions, schedule
from lyra_voice.skill.following import (
    as_heard,
    asks_someone,
    is_a_fragment,
    is_for_a_person,
    length_in,
    place_among,
    says_only,
)
from lyra_voice.skill.records import READ_UP_TO


def completed(question: Question, heard: Request, world: World) -> Request | None:
    """The request that the question was about, with what was missing."""
    about = as_heard(question.about, heard)
    if question.options and (index := _option(question, heard, world)) is not None:
        return as_heard(question.options[index], heard)
    takes_any = question.wanted is Wanted.TEXT and about.slots.get("reply") == "any"
    if takes_any and _is_plain_answer(heard, world):
        return replace(about, text=heard.sentence)
    if heard.sparing and heard.intent == "answer.yes":  # so it is asked again, of the rest
        can_spare = world.skills.has(about.intent, Trait.SPARES)
        return replace(about, sparing=about.sparing + heard.sparing) if can_spare else None
    if heard.intent == about.intent and question.wanted is not Wanted.CONSENT:
        return _restated(about, heard)
    is_fragment = is_a_fragment(heard, world)
    match question.wanted:
        case Wanted.CONSENT if _consents(about, heard, world):
            return replace(about, confirmed=True, confidence=heard.confidence)
        case Wanted.LENGTH if is_fragment and (seconds := length_in(heard)) is not None:
            return replace(about, seconds=seconds)
        case Wanted.WHEN if is_fragment and heard.when:
            return replace(about, when=schedule.amended(about.when, heard.when), seconds=None)
        case Wanted.WHEN if heard.intent == "answer.ordinal" and 1 <= (heard.number or 0) <= 31:
            day = When(day=int(heard.number or 0))
            return replace(about, when=schedule.amended(about.when, day), seconds=None)
        case Wanted.WHEN if is_fragment and heard.seconds is not None:
            return replace(about, when=None, seconds=heard.seconds)
        case Wanted.CHOICE if question.among:
            asked = replace(world, question=question)
            return world.skills.first(lambda skill: skill.pick, about, heard, asked)
        case Wanted.CHOICE if question.options:
            return None
        case Wanted.CHOICE if heard.intent == "answer.ordinal":
            index = place_among(heard, len(question.choices))
            return None if index is None else replace(about, label=question.choices[index])
        case Wanted.LABEL | Wanted.CHOICE if is_fragment and heard.label:
            return replace(about, label=heard.label)
        case Wanted.PLACE if is_fragment and heard.place:
            return replace(about, place=heard.place)
        case Wanted.ITEMS if is_fragment and heard.items and not is_for_a_person(heard, world):
            return replace(about, items=heard.items)
        case Wanted.TEXT if _is_dictated(heard, world):
            return replace(about, text=heard.sentence if takes_any else _dictation(heard, world))
    return None


def _restated(about: Request, heard: Request) -> Request | None:
    """It was said again in full, and need not repeat what Lyra knows already."""
    if any(
        getattr(about, name) and getattr(heard, name) not in (None, getattr(about, name))
        for name in ("label", "text")
    ):
        return None
    return replace(
        heard,
        label=heard.label or about.label,
        text=heard.text or about.text,
        when=schedule.amended(about.when, heard.when) if heard.when else about.when,
        seconds=about.seconds if heard.seconds is None and not heard.when else heard.seconds,
        slots={**about.slots, **heard.slots},
        then=heard.then or about.then,
    )


def _consents(about: Request, heard: Request, world: World) -> bool:
    if READ_UP_TO in about.slots:  # over the reading itself, "okay" and "go on" only mean "go on"
        return heard.intent in ("answer.yes", "control.continue") and not world.speaking
    if heard.intent == "control.continue":  # "go on, then", unless it is about the question's words
        return not (world.speaking or world.unsaid)
    if heard.intent == "answer.all":
        return world.skills.has(about.intent, Trait.SWEEPING)
    same = all(getattr(heard, name) in (None, getattr(about, name)) for name in ("label", "text"))
    same = same and heard.sparing in ((), about.sparing)
    first, *rest = world.locale.plain_words(heard.sentence) or [""]
    vocabulary = world.locale.vocabulary("dialogue")
    affirms = first in vocabulary["yes"]
    if affirms and set(rest) <= {*vocabulary["removing"], *vocabulary["after_yes"]}:
        return True
    removes = heard.intent == "control.cancel" and world.skills.has(about.intent, Trait.SPARES)
    restates = same and (heard.intent == about.intent or removes)
    return heard.intent == "answer.yes" or (affirms and restates)


def _option(question: Question, heard: Request, world: World) -> int | None:
    if heard.intent == "answer.ordinal":
        return place_among(heard, len(question.choices))
    ways = [
        world.locale.vocabulary("dialogue")["choices"].get(choice)
        or world.locale.plain_words(choice)
        for choice in question.choices
    ]
    found = [n for n, words in enumerate(ways) if says_only(heard.sentence, words, world)]
    shortest = [n for n in found if says_only(" ".join(ways[n]), heard.words, world)]
    return next((fits[0] for fits in (found, shortest) if len(fits) == 1), None)


def _is_plain_answer(heard: Request, world: World) -> bool:
    urges = heard.intent == "control.continue" and not (world.speaking or world.unsaid)
    return urges or str(heard.intent).startswith("answer.")


def _is_dictated(heard: Request, world: World) -> bool:
    if not heard.words or heard.form in (Form.EMPTY, Form.BACKCHANNEL):
        return False
    if not is_a_fragment(heard, world) and world.skills.has(heard.intent, Trait.NEVER_DICTATED):
        return False
    is_question = heard.words[0] in world.locale.vocabulary("dialogue")["question_words"]
    if heard.naming is Naming.CALLED:
        return not (is_question and heard.intent)
    return not asks_someone(heard, world)


def _dictation(heard: Request, world: World) -> str:
    text = (heard.text if is_a_fragment(heard, world) else None) or heard.sentence.strip(" .!")
    first, _, rest = text.partition(" ")
    return rest if rest and mentions([first.lower()], "before_text", world.locale) else text

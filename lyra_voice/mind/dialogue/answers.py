"""Takes a sentence as the answer to Lyra's question, if it is one."""

from collections.abc import Sequence
from dataclasses import replace

from lyra_voice.core.meaning import Form, Naming, Request
from lyra_voice.core.stored.timers import Timer
from lyra_voice.skills import schedule
from lyra_voice.skills.choosing import CHOSEN, matching, seconds_left
from lyra_voice.skills.plan import ABOUT_THE_TALK, Question, Wanted, World
from lyra_voice.text.vocabulary import key_words, plain_words, stem, vocabulary
from lyra_voice.text.words import listed

_WORDS = vocabulary("dialogue")
_ABOUT_AS_LONG = 90.0  # seconds
_FRAGMENTS = (None, "control.correct", "control.again", "timer.correct")
# Nobody dictates these. "Turn off the oven", though, may well be what to be reminded of.
_NEVER_DICTATED = (*ABOUT_THE_TALK, "timer.", "alarm.", "time.", "date.", "voice.", "listening.")


def completed(question: Question, heard: Request, world: World) -> Request | None:
    """The request that the question was about, with what was missing."""
    about = as_heard(question.about, heard)
    if question.options and (index := _option(question, heard)) is not None:
        return as_heard(question.options[index], heard)
    if heard.sparing and heard.intent == "answer.yes":  # so it is asked again, of the rest
        can_spare = about.intent in listed("take_exceptions")
        return replace(about, sparing=about.sparing + heard.sparing) if can_spare else None
    if heard.intent == about.intent and question.wanted is not Wanted.CONSENT:
        return _restated(about, heard)
    is_fragment = heard.intent in _FRAGMENTS
    match question.wanted:
        case Wanted.CONSENT if _consents(about, heard, world):
            return replace(about, confirmed=True, confidence=heard.confidence)
        case Wanted.LENGTH if is_fragment and (seconds := _length(heard)) is not None:
            return replace(about, seconds=seconds)
        case Wanted.WHEN if is_fragment and heard.when:
            return replace(about, when=schedule.amended(about.when, heard.when), seconds=None)
        case Wanted.WHEN if is_fragment and heard.seconds is not None:
            return replace(about, when=None, seconds=heard.seconds)
        case Wanted.CHOICE if question.among:
            ids = " ".join(str(timer.id) for timer in _picked(question.among, heard, world))
            return replace(about, slots={**about.slots, CHOSEN: ids}) if ids else None
        case Wanted.CHOICE if question.options:
            return None
        case Wanted.CHOICE if heard.intent == "answer.ordinal":
            index = place_among(heard, len(question.choices))
            return None if index is None else replace(about, label=question.choices[index])
        case Wanted.LABEL | Wanted.CHOICE if is_fragment and heard.label:
            return replace(about, label=heard.label)
        case Wanted.PLACE if is_fragment and heard.place:
            return replace(about, place=heard.place)
        case Wanted.ITEMS if is_fragment and heard.items and not is_for_a_person(heard):
            return replace(about, items=heard.items)
        case Wanted.TEXT if about.slots.get("reply") == "any" and _is_plain_answer(heard):
            return replace(about, text=heard.sentence)
        case Wanted.TEXT if _is_dictated(heard):
            return replace(about, text=_dictation(heard))
    return None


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


def is_for_a_person(heard: Request) -> bool:
    words = plain_words(heard.sentence)
    is_a_sentence = not set(heard.words[:2]).isdisjoint(_WORDS["pronouns"])
    return heard.naming is not Naming.CALLED and (is_a_sentence or _asks_someone(heard, words))


def _asks_someone(heard: Request, words: list[str]) -> bool:
    is_question = bool(heard.words) and heard.words[0] in _WORDS["question_words"]
    return is_question or not set(words).isdisjoint(_WORDS["to_a_person"])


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
    if "read" in about.slots:  # over the reading itself, "okay" and "go on" only mean "go on"
        return heard.intent in ("answer.yes", "control.continue") and not world.speaking
    if heard.intent == "answer.all":
        return str(about.intent).endswith("_all")
    same = all(getattr(heard, name) in (None, getattr(about, name)) for name in ("label", "text"))
    same = same and heard.sparing in ((), about.sparing)
    first, *rest = plain_words(heard.sentence) or [""]
    affirms = first in _WORDS["yes"]
    if affirms and set(rest) <= {*_WORDS["removing"], *_WORDS["after_yes"]}:
        return True
    return heard.intent == "answer.yes" or (affirms and same and heard.intent == about.intent)


def _length(heard: Request) -> int | None:
    """A bare number is minutes."""
    return heard.seconds if heard.number is None else round(heard.number * 60)


def place_among(heard: Request, count: int) -> int | None:
    """The index that "the second one" or "the last one" names."""
    number = heard.number or 0
    if number != int(number) or not 1 <= abs(number) <= count:
        return None
    return int(number) - 1 if number > 0 else int(number)


def _option(question: Question, heard: Request) -> int | None:
    if heard.intent == "answer.ordinal":
        return place_among(heard, len(question.choices))
    ways = [_WORDS["choices"].get(choice) or plain_words(choice) for choice in question.choices]
    found = [n for n, words in enumerate(ways) if _says_only(heard, words)]
    shortest = [n for n in found if _says_only(Request(sentence=" ".join(ways[n])), heard.words)]
    return next((fits[0] for fits in (found, shortest) if len(fits) == 1), None)


def _says_only(heard: Request, words: Sequence[str]) -> bool:
    said = {stem(word) for word in plain_words(heard.sentence) if word not in _WORDS["in_answers"]}
    return bool(said) and said <= set(map(stem, words))


def _picked(among: tuple[Timer, ...], heard: Request, world: World) -> list[Timer]:
    if heard.intent == "answer.all":
        return list(among)
    if heard.intent in _FRAGMENTS:
        for clue in (
            Request(when=heard.when),
            Request(seconds=_length(heard)),
            Request(label=heard.label),
        ):
            found = matching(clue, among, world) if clue != Request() else []
            if len(found) == 1:
                return found
        if seconds := _length(heard):  # twins were offered by the time that they have left
            near, *others = sorted(among, key=lambda t: abs(seconds_left(t, world) - seconds))
            if others and abs(seconds_left(near, world) - seconds) < _ABOUT_AS_LONG:
                return [near]
    for age, pick in (("newer", max), ("older", min)):
        if _says_only(heard, _WORDS["choices"][age]):
            return [pick(among, key=lambda timer: timer.id)]
    # "The kitchen one" can sound like a request of its own.
    words = key_words(heard.sentence).keys()
    labelled = [timer for timer in among if words and words == key_words(timer.label or "").keys()]
    if len(labelled) == 1 and not str(heard.intent).startswith(ABOUT_THE_TALK):
        return labelled
    index = place_among(heard, len(among)) if heard.intent in (None, "answer.ordinal") else None
    return [] if index is None else [among[index]]


def _is_plain_answer(heard: Request) -> bool:
    return str(heard.intent).startswith("answer.")


def _is_dictated(heard: Request) -> bool:
    if not heard.words or heard.form in (Form.EMPTY, Form.BACKCHANNEL):
        return False
    if heard.intent not in _FRAGMENTS and str(heard.intent).startswith(_NEVER_DICTATED):
        return False
    is_question = heard.words[0] in _WORDS["question_words"]
    if heard.naming is Naming.CALLED:
        return not (is_question and heard.intent)
    return not _asks_someone(heard, plain_words(heard.sentence))


def _dictation(heard: Request) -> str:
    text = (heard.text if heard.intent in _FRAGMENTS else None) or heard.sentence.strip(" .!")
    first, _, rest = text.partition(" ")
    return rest if rest and first.lower() in _WORDS["before_text"] else text

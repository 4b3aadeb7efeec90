"""For a sentence that no exact template fits: a guess with an honest confidence, or no intent."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lyra_voice.core.meaning import Form, Request
from lyra_voice.language.classifiers.intents import TALK, UNSUPPORTED, Opinion, classifier
from lyra_voice.language.grammar.matching import Match, Sentence, grammar
from lyra_voice.language.reading import Reader, fragment, joints
from lyra_voice.language.remarks import beside_remarks, needs_no_remark
from lyra_voice.language.repairs import repaired
from lyra_voice.locale.data import english
from lyra_voice.text.numbers import is_numeric
from lyra_voice.text.times import weekday_of
from lyra_voice.text.words import listed, phrases, written

Embed = Callable[[Sequence[str]], NDArray[np.float32]]

_LOOSE_MATCH = 0.8
_SUREST = 0.92
_LEAST = 0.45  # probability, below which the classifier's choice is no intent
_MORE_THAN_A_NAME = 0.8
_WITHOUT_A_CUE = 0.55
_SURELY_TALK = 0.9
_LONGEST_TAKEN_APART = 24  # words
_NEEDS_NO_CUE = 0.8
_DOUBTED = 0.03
_NOT_OPPOSED = 0.1
_HALF_OF_TWO = 0.8
_AMONG_REMARKS = 0.9
_TOO_UNSURE_TO_ACT = 0.45
_TOO_UNSURE_TO_DESTROY = 0.7
_ONE = english()["numbers"]["also_a_pronoun"]


class Guesser:
    def __init__(self, reader: Reader, embed: Embed | None) -> None:
        self._reader = reader
        self._embed = embed
        if embed:
            classifier()  # now, and not during the first turn

    def guess(self, sentence: Sentence) -> Request:
        if len(sentence.words) > _LONGEST_TAKEN_APART:
            return self._declined(sentence) or self._one(sentence)
        return (
            self._declined(sentence)
            or self._cut_off(sentence)
            or self._half_known(sentence)
            or self._beside_a_remark(sentence)
            or self._one(sentence)
        )

    def opposes(self, request: Request, sentence: Sentence) -> bool:
        """Of a doubtful match: "add milk" is for a list, but "add lunch with Jo at one" is not."""
        if request.confidence == 1 or request.then:
            return False
        if grammar("statements").best(sentence):
            return True
        if (opinion := self._opinion(sentence)) is None:
            return False
        doubted = opinion.odds.get(request.intent or "", 0) < _DOUBTED and opinion.intent != TALK
        return doubted or opinion.odds[UNSUPPORTED] > 0.5 or opinion.odds[TALK] > _SURELY_TALK

    def _declined(self, sentence: Sentence) -> Request | None:
        for start in sentence.starts:
            end = phrases("refusals").skip(sentence.keys, start)
            if start < end < len(sentence.keys) and sentence.keys[end] not in listed("insisting"):
                refused = Sentence(sentence.words[end:])
                # "Don't set an alarm, set a timer."
                pauses = [n for n, word in enumerate(refused.words) if n and word.after_a_pause]
                if pauses and (instead := self._reader.read(Sentence(refused.words[pauses[0] :]))):
                    return instead
                request = self._reader.read(refused) or self._one(refused)
                if request.intent and not request.intent.startswith(("chat.", "answer.")):
                    return Request("control.decline", confidence=request.confidence)
                return _no_intent(sentence)
        return None

    def _cut_off(self, sentence: Sentence) -> Request | None:
        """Lyra can ask for the rest of "set a timer for"."""
        end, hanging = len(sentence.keys), listed("dangling") | listed("leading_on")
        for _ in range(3):
            if end < 2 or sentence.keys[end - 1] not in hanging:
                break
            end -= 1
            request = self._reader.read(Sentence(sentence.words[:end]))
            if request and request.intent in listed("ask_for_more"):
                return request
        return None

    def _half_known(self, sentence: Sentence) -> Request | None:
        """Two requests, of which the grammar knows one."""
        for end, start in joints(sentence)[:2]:
            parts = Sentence(sentence.words[:end]), Sentence(sentence.words[start:])
            known = [self._reader.read(part) for part in parts]
            if not any(known) or any(r and r.intent in listed("never_joined") for r in known):
                continue
            first, second = (
                read or self._one(part) for read, part in zip(known, parts, strict=True)
            )
            if all(_stands_alone(request) for request in (first, second)):
                return replace(first, then=replace(second, sentence=written(parts[1].words)))
            if known[0] and second.form is Form.REQUEST and not second.intent:
                # The part that Lyra cannot do is not passed over in silence.
                return replace(first, then=replace(second, sentence=written(parts[1].words)))
            break
        return None

    def _beside_a_remark(self, sentence: Sentence) -> Request | None:
        for asked in beside_remarks(sentence):
            request = self._reader.read(asked)
            if request and needs_no_remark(request) and not self.opposes(request, asked):
                return replace(request, confidence=_AMONG_REMARKS)
        return None

    def _one(self, sentence: Sentence) -> Request:
        request = self._likeliest(sentence)
        if request.intent is None and (match := grammar("personal").best(sentence)):
            return _completed(match, sentence, _LOOSE_MATCH)
        return request

    def _likeliest(self, sentence: Sentence) -> Request:
        opinion = self._opinion(sentence)
        is_a_reply = opinion and opinion.intent in listed("remarks")
        if not is_a_reply and grammar("statements").best(sentence):
            return _no_intent(sentence)
        if mended := repaired(sentence.words, sentence.starts[-1]):
            sentence = Sentence(mended[-1])
        loose = sorted(grammar("loose").matches(sentence), key=lambda match: match.cost)
        for match in loose:
            if opinion is None or _allows(opinion, match.intent):
                return _completed(match, sentence, _LOOSE_MATCH)
        nothing = _no_intent(sentence)
        if opinion is None or nothing.seconds or nothing.number is not None or nothing.when:
            return nothing
        if opinion.intent == UNSUPPORTED:
            return replace(nothing, form=Form.REQUEST if len(sentence.core) > 2 else Form.REMARK)
        probability = _probability(opinion, sentence)
        # "Milk" or "the pasta one" is an answer, however much it sounds like a list or a timer.
        if opinion.intent == TALK or probability < _LEAST or _is_a_name(nothing, opinion):
            return nothing
        start = sentence.starts[-1] if sentence.core else 0
        match = Match(opinion.meaning, 0, start, start + len(sentence.core or sentence.words))
        return _completed(match, sentence, _SUREST * probability)

    def _opinion(self, sentence: Sentence) -> Opinion | None:
        if self._embed is None or not sentence.core:
            return None
        return classifier()(sentence.keys, self._embed([written(sentence.words)])[0])


def _probability(opinion: Opinion, sentence: Sentence) -> float:
    skill = opinion.intent.split(".")[0]
    probability = opinion.odds[opinion.intent]
    if skill == "home":  # Home Assistant is sent the same words for an order and a question
        probability = opinion.odds["home.command"] + opinion.odds["home.query"]
        cued = probability > _NEEDS_NO_CUE or grammar("homely").best(sentence) is not None
        return probability * (1 if cued else _WITHOUT_A_CUE)
    cues = english()["cues"].get(skill)
    cued = cues is None or not set(cues).isdisjoint(sentence.keys)
    return probability * (1 if cued else _WITHOUT_A_CUE)


def _allows(opinion: Opinion, intent: str) -> bool:
    return opinion.odds.get(intent, 0) >= max(_NOT_OPPOSED, opinion.odds[opinion.intent] / 3)


def _is_a_name(nothing: Request, opinion: Opinion) -> bool:
    one_word = " " not in (nothing.label or "") and not opinion.intent.startswith("control.")
    unsure = one_word or opinion.odds[opinion.intent] < _MORE_THAN_A_NAME
    unsure = unsure and opinion.intent not in listed("remarks")
    return nothing.label is not None and (unsure or opinion.intent in listed("never_a_name"))


def _stands_alone(request: Request) -> bool:
    known = request.intent is not None and request.intent not in listed("never_joined")
    return known and request.confidence >= _HALF_OF_TWO


def _completed(match: Match, sentence: Sentence, confidence: float) -> Request:
    request = grammar("details").complete(match.request(sentence), sentence)
    if request.intent in listed("schedules") and _passes_over_a_detail(match, request, sentence):
        confidence = min(confidence, _TOO_UNSURE_TO_ACT)
    if request.intent in listed("take_exceptions") | listed("take_none"):
        unread = _unread(match, sentence)[sentence.starts[-1] :]
        if not listed("negations").isdisjoint(unread) and request.intent != "answer.yes":
            confidence = min(confidence, _TOO_UNSURE_TO_DESTROY)
        if not listed("reserving").isdisjoint(unread):
            confidence = min(confidence, _TOO_UNSURE_TO_ACT)
    return replace(grammar("marks").complete(request, sentence), confidence=confidence)


def _passes_over_a_detail(match: Match, request: Request, sentence: Sentence) -> bool:
    """A number, a weekday or an "except" that no field took may change when it should ring."""
    if request.seconds is None and request.when is None and request.intent != "alarm.snooze":
        return False  # Lyra will ask
    unread = _unread(match, sentence)
    days = set(map(weekday_of, sentence.keys)) - {None}
    is_once = request.intent == "alarm.set" and request.when and not request.when.repeats
    if (is_once and len(days) > 1) or any(weekday_of(key) is not None for key in unread):
        return True
    return any(key in listed("exceptions") or (is_numeric(key) and key != _ONE) for key in unread)


def _unread(match: Match, sentence: Sentence) -> list[str]:
    matches = (match, *grammar("details").matches(sentence, match.intent))
    slots = (slot for each in matches for slot in each.filled if slot.slot != "any")
    read = {n for slot in slots for n in range(slot.start, slot.end)}
    return [key for n, key in enumerate(sentence.keys) if n not in read]


def _no_intent(sentence: Sentence) -> Request:
    return replace(fragment(sentence.words), text=written(sentence.core or sentence.words) or None)

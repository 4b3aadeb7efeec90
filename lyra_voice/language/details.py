"""Finds the fields of a request whose intent was guessed, and doubts one that leaves some out."""

from dataclasses import replace

from lyra_voice.core.meaning import Request
from lyra_voice.language.grammar.matching import Match, Sentence
from lyra_voice.skill import Trait

TOO_UNSURE_TO_ACT = 0.45
_TOO_UNSURE_TO_DESTROY = 0.7


def detailed(match: Match, sentence: Sentence, confidence: float) -> Request:
    request = sentence.complete(match.request(sentence), "details")
    has, listed = sentence.skills.has, sentence.locale.listed
    if has(request.intent, Trait.SCHEDULES) and _passes_over_a_detail(match, request, sentence):
        confidence = min(confidence, TOO_UNSURE_TO_ACT)
    if has(request.intent, Trait.SPARES | Trait.SWEEPING):
        unread = _unread(match, sentence)[sentence.starts[-1] :]
        if not listed("negations").isdisjoint(unread) and request.intent != "answer.yes":
            confidence = min(confidence, _TOO_UNSURE_TO_DESTROY)
        if not listed("reserving").isdisjoint(unread):
            confidence = min(confidence, TOO_UNSURE_TO_ACT)
    return replace(sentence.complete(request, "marks"), confidence=confidence)


def _passes_over_a_detail(match: Match, request: Request, sentence: Sentence) -> bool:
    """A number, a weekday or an "except" that no field took may change when it should ring."""
    if request.seconds is None and request.when is None and sentence.skills[request.intent].needs:
        return False  # Lyra will ask
    locale, numerals = sentence.locale, sentence.locale.numerals
    unread = set(_unread(match, sentence)) - {locale["numbers"]["also_a_pronoun"]}
    days = set(map(numerals.weekday_of, sentence.keys)) - {None}
    is_once = request.when and not (request.when.repeats or request.old_when or request.text)
    if (is_once and len(days) > 1) or any(numerals.weekday_of(key) is not None for key in unread):
        return True
    return any(key in locale.listed("exceptions") or numerals.is_numeric(key) for key in unread)


def _unread(match: Match, sentence: Sentence) -> list[str]:
    matches = (match, *sentence.matches("details", match.intent))
    slots = (slot for each in matches for slot in each.filled if slot.slot != "any")
    read = {n for slot in slots for n in range(slot.start, slot.end)}
    return [key for n, key in enumerate(sentence.keys) if n not in read]

"""Finds the fields of a request whose intent was guessed, and doubts one that leaves some out."""

from dataclasses import replace
from functools import reduce

from lyra_voice.core.meaning import Request
from lyra_voice.language.accounting import accounted
from lyra_voice.language.grammar.matching import Match, Sentence, completed
from lyra_voice.skill import Trait

TOO_UNSURE_TO_ACT = 0.45
_TOO_UNSURE_TO_DESTROY = 0.7


def detailed(match: Match, sentence: Sentence, confidence: float) -> Request:
    """Templates in [details] fill what the match has left empty."""
    matches = (match, *sentence.matches("details", match.intent))
    request = reduce(completed, (each.request(sentence) for each in matches))
    filled = [slot for each in matches for slot in each.filled if slot.slot != "any"]
    listed = sentence.locale.listed
    if sentence.skills.has(request.intent, Trait.SPARES | Trait.SWEEPING):
        read = {n for slot in filled for n in range(slot.start, slot.end)}
        unread = [k for n, k in enumerate(sentence.keys) if n not in read and n >= match.start]
        if not listed("negations").isdisjoint(unread) and request.intent != "answer.yes":
            confidence = min(confidence, _TOO_UNSURE_TO_DESTROY)
        if not listed("reserving").isdisjoint(unread):
            confidence = min(confidence, TOO_UNSURE_TO_ACT)
    request = replace(sentence.complete(request, "marks"), confidence=confidence)
    return accounted(request, sentence, filled, framed=False)

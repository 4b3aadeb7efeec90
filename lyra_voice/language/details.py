"""Finds the fields of a request whose intent was guessed, and doubts one that leaves some out."""

from dataclasses import replace
from functools import reduce

from lyra_voice.core.meaning import Request
from lyra_voice.language.accounting import accounted
from lyra_voice.language.grammar.matching import Match, Sentence, completed
from lyra_voice.skill import Trait, schedule
from lyra_voice.text.words import written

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


def with_its_day(request: Request, sentence: Sentence) -> Request:
    """In "I fly on Friday, wake me at five" the aside has the day. An errand may be for another."""
    slots, when = sentence.skills[request.intent].slots, request.when
    if "when" not in slots or "text" in slots or request.old_when or request.seconds:
        return request
    places = range(len(sentence.keys))
    days = [(n, end, said.when()) for n in places for end, _, said in sentence.read("day", n)]
    days = [(n, end, day) for n, end, day in days if day and schedule.names_a_day(day)]
    if not days or (when and schedule.names_a_day(when)):
        return request
    start, end, day = max(days, key=lambda found: found[1] - found[0])
    is_the_only_one = all(start <= other < end for other, _, _ in days)
    is_all_that_is_left = request.left_over in written(sentence.words[start:end])
    if not (is_the_only_one and is_all_that_is_left) or (day.days_ahead or 0) < 0:
        return request
    return replace(request, when=schedule.amended(when, day), left_over="")

"""Reads one clause, or two joined by "and", with the grammar."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from lyra_voice.core.meaning import Request, When
from lyra_voice.language.grammar.matching import Grammar, Match, Sentence, grammar
from lyra_voice.language.repairs import repaired
from lyra_voice.text.lengths import length, length_like
from lyra_voice.text.numbers import is_numeric
from lyra_voice.text.words import Word, fluent, keys_of, listed, phrases, split, written

_LONGEST_FRAGMENT = 20  # words
_MOST_JOINTS = 4
_DOUBTFUL = 0.9


class Reader:
    def __init__(
        self, own_phrases: Mapping[str, str], commands: Sequence[str], added: Grammar
    ) -> None:
        self._added = added
        self._own: dict[tuple[str, ...], Request] = {
            _key(command): Request("command.run", label=command) for command in commands
        }
        self._reworded = {_key(phrase): meaning for phrase, meaning in own_phrases.items()}

    def reworded(self, sentence: Sentence) -> Sentence:
        """The sentence that one of the household's phrases stands for."""
        for span in _spans(sentence) if self._reworded else ():
            if span in self._reworded:
                return Sentence(fluent(split(self._reworded[span])))
        return sentence

    def read(self, sentence: Sentence) -> Request | None:
        for words in repaired(sentence.words, sentence.starts[-1]):
            if request := self._joined(Sentence(words)):
                return request
        return self._joined(sentence)

    def _joined(self, sentence: Sentence) -> Request | None:
        """Only the first joint with a request before it counts, which bounds the work."""
        whole, match = self._clause(sentence)
        if whole and (match is None or match.cost < 1):
            return whole
        lengths = [slot for slot in match.filled if slot.slot == "length"] if match else []
        for end, start in joints(sentence)[:_MOST_JOINTS]:
            if any(slot.start < end < slot.end for slot in lengths):
                continue  # "an hour and five minutes"
            rest = Sentence(sentence.words[start:])
            # "A timer for ten minutes, and another for five."
            sequels = list(grammar("sequels").matches(rest))
            if whole and whole.intent != "reminder.set":  # only an errand can swallow a sequel
                sequels = []
            follows = _may_be_joined(self._clause(rest)[0] or self._first_of(rest))
            if not sequels and not follows:
                continue
            first, first_match = self._clause(Sentence(sentence.words[:end]))
            if first is None or not _may_be_joined(first):
                continue
            same = [match.request(rest) for match in sequels if match.intent == first.intent]
            if not same and not follows:
                continue
            second = (same and _sequel(first, same[0])) or self._joined(rest)
            if first.intent == "list.add" and not whole and not _may_be_joined(second):
                second = _more_items(same)  # any words fit that sequel, so it comes last
            if second is None or not _may_be_joined(second):
                break
            if {first.intent, second.intent} <= listed("on_one_list"):
                first = replace(first, label=first.label or second.label)
                second = replace(second, label=second.label or first.label)
            # "Remind me to feed the cat and lock the door" is one errand.
            open_ended = first_match and any(
                slot.slot == "text" and slot.end == end for slot in first_match.filled
            )
            if whole and open_ended and second.intent in listed("also_errands"):
                break
            return replace(first, then=replace(second, sentence=written(rest.words)))
        return whole

    def _first_of(self, sentence: Sentence) -> Request | None:
        ends = [end for end, _ in joints(sentence)[:1]]
        return self._clause(Sentence(sentence.words[: ends[0]]))[0] if ends else None

    def _clause(self, sentence: Sentence) -> tuple[Request | None, Match | None]:
        for span in _spans(sentence) if self._own else ():
            if span in self._own:
                return replace(self._own[span], words=span), None
        matches = [*grammar("intents").matches(sentence), *self._added.matches(sentence)]
        for match in sorted(matches, key=lambda match: match.cost):
            if request := self._request(match, sentence):
                return request, match
        if doubtful := grammar("doubtful").best(sentence):
            request = self._request(doubtful, sentence)
            return request and replace(request, confidence=_DOUBTFUL), doubtful
        return None, None

    def _request(self, match: Match, sentence: Sentence) -> Request | None:
        request = match.request(sentence)
        for slot in match.filled:
            if slot.slot == "fragment":
                part = fragment(sentence.words[slot.start : slot.end])
                is_counted = part.items and _counts_a_thing(sentence.keys, slot.start)
                if not (_holds_a_value(part) or part.label or is_counted):
                    return None
                return replace(
                    part, intent=request.intent, words=request.words, slots=request.slots
                )
        return grammar("marks").complete(request, sentence)


def fragment(words: Sequence[Word]) -> Request:
    """No intent, but perhaps an answer: "for ten minutes", "fifteen", "the pasta one"."""
    request = Request(text=written(words) or None)
    if len(words) > _LONGEST_FRAGMENT:
        return request
    request = grammar("fragments").complete(request, Sentence(words))
    return (
        replace(request, items=()) if request.seconds or request.number or request.when else request
    )


def _sequel(first: Request, second: Request) -> Request | None:
    """It takes from the first request what it leaves unsaid: a unit, a day, an errand."""
    if first.intent == "timer.set":
        if first.seconds and second.number is not None:
            return replace(second, seconds=length_like(second.number, first.seconds), number=None)
        return second if second.seconds else None
    if not (first.when and first.when.time and (when := second.when) and when.time):
        return None
    if when == When(when.time, when.either_half):
        when = replace(first.when, time=when.time, either_half=when.either_half)
    return replace(second, when=when, text=first.text)


def _more_items(sequels: Sequence[Request]) -> Request | None:
    """As in "add bread to the list. Oh, and jam"."""
    named = (r for r in sequels if all(fragment(split(item)).label for item in r.items))
    return next(named, None)


def _counts_a_thing(keys: Sequence[str], start: int) -> bool:
    """As "12 eggs" does, but not "12 minutes for the eggs"."""
    return is_numeric(keys[start]) and length(keys, start) is None


def _holds_a_value(request: Request) -> bool:
    return any(
        value is not None
        for value in (request.seconds, request.number, request.when, request.place)
    )


def _may_be_joined(request: Request | None) -> bool:
    return request is not None and request.intent not in listed("never_joined")


def _key(phrase: str) -> tuple[str, ...]:
    return tuple(keys_of(fluent(split(phrase))))


def _spans(sentence: Sentence) -> list[tuple[str, ...]]:
    keys = sentence.keys
    return [tuple(keys[a:b]) for a in sentence.starts for b in sentence.ends if a < b]


def joints(sentence: Sentence) -> list[tuple[int, int]]:
    """Where one request may end, and the next begin."""
    found: list[tuple[int, int]] = []
    for end in range(sentence.starts[-1] + 1, len(sentence.keys)):
        start = phrases("joints").skip_all(sentence.keys, end)
        breaks = start > end or sentence.words[end].opens_a_sentence
        if breaks and start < len(sentence.keys) and (not found or end > found[-1][1]):
            found.append((end, start))
    return found

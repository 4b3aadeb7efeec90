"""Reads one clause, or two joined by "and", with the grammar."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from lyra_voice.core.meaning import Request, When
from lyra_voice.language.accounting import accounted
from lyra_voice.language.coordination import for_each_object
from lyra_voice.language.grammar.matching import Grammar, Match, Sentence
from lyra_voice.language.repairs import is_unmistakable, repaired, restarted
from lyra_voice.skill import Skills, Trait, schedule
from lyra_voice.text.lengths import length_like
from lyra_voice.text.words import written

_LONGEST_FRAGMENT = 20  # words
_LONGEST_TIME = 10
_MOST_JOINTS = 5
_DOUBTFUL = 0.9


class Reader:
    def __init__(
        self, grammar: Grammar, own_phrases: Mapping[str, str], own: Mapping[str, Request]
    ) -> None:
        """`own` are the household's sentences that mean a request, as its phrases mean others."""
        self.grammar, self._skills = grammar, grammar.skills
        self._own = {tuple(grammar.sentence(text).keys): meant for text, meant in own.items()}
        self._reworded = {
            tuple(grammar.sentence(phrase).keys): meaning for phrase, meaning in own_phrases.items()
        }

    def reworded(self, sentence: Sentence) -> Sentence:
        """The sentence that one of the household's phrases stands for."""
        for span in _spans(sentence) if self._reworded else ():
            if span in self._reworded:
                return self.grammar.sentence(self._reworded[span])
        return sentence

    def read(self, sentence: Sentence) -> Request | None:
        if request := self._with_another_item(sentence) or self._restarted(sentence):
            return request
        meant = repaired(sentence.words, sentence.starts[-1], sentence.locale)
        readings = filter(None, (self._joined(sentence.of(words)) for words in meant))
        if request := next(readings, None):
            is_withdrawn = self._skills.has(request.intent, Trait.RESERVED | Trait.FORGETS)
            if not is_withdrawn and (dictation := self._dictation(sentence)):
                return dictation
            # "Bread and milk, no, cream on the list" keeps the bread.
            fuller = next(readings, request) if request.items else request
            last = (fuller.then or fuller).items[-len(request.items) :]
            return fuller if last == request.items else request
        whole = self._joined(sentence)
        if whole is None or whole.left_over or (whole.then and whole.then.left_over):
            whole = self._in_series(sentence) or whole
        return whole or for_each_object(sentence, lambda each: self._clause(each)[0])

    def _restarted(self, sentence: Sentence) -> Request | None:
        """Unless it makes sense as it stands: "twenty, um, five minutes", or in a note."""
        if not any(word.after_a_hesitation for word in sentence.words):
            return None
        whole = self._joined(sentence)
        is_dictated = whole is not None and self._skills.has(whole.intent, Trait.DICTATED)
        words = restarted(sentence.words, sentence.locale, dictated=is_dictated)
        if not (words and (meant := self.read(sentence.of(words)))):
            return None
        if meant.when and meant.when.also:
            return None  # "at 8, um, at 2 and at 6" may be three times
        if not whole or whole.left_over:
            return meant
        if is_dictated:  # the new time was taken for the text
            is_retimed = (meant.when, meant.seconds) != (whole.when, whole.seconds)
            return meant if is_retimed and len(meant.text or "") < len(whole.text or "") else None
        if whole.items:  # "two, um, three lemons", but not "nappies size 4, um, 2 bananas"
            single_words = (item for item in whole.items if " " not in item)
            return meant if any(map(sentence.locale.numerals.is_numeric, single_words)) else None
        return meant if meant.confidence > whole.confidence else None

    def _dictation(self, sentence: Sentence) -> Request | None:
        """The request as it stands, if what looks like a slip is only a part of its text."""
        if repaired(sentence.words, sentence.starts[-1], sentence.locale, dictated=True):
            return None
        whole = self._joined(sentence)
        is_dictated = whole and whole.text and self._skills.has(whole.intent, Trait.DICTATED)
        return whole if whole and is_dictated and not whole.left_over else None

    def _with_another_item(self, sentence: Sentence) -> Request | None:
        """ "Put cheddar on the list, no wait, feta": the slip is not next to its correction."""
        keys, corrections = sentence.keys, sentence.locale.phrases("corrections")
        slip = next((n for n in range(2, len(keys)) if corrections.skip(keys, n) > n), None)
        if slip is None or not (first := self._clause(sentence[:slip])[0]) or len(first.items) != 1:
            return None
        resumed = corrections.skip_all(keys, slip)
        instead = fragment(sentence[resumed:])
        is_plain = resumed > slip + 1 or sentence.words[slip].after_a_pause
        is_plain = is_plain or is_unmistakable(keys, slip, resumed, sentence.locale)
        thing = sentence.words[sentence.locale.phrases("before_items").skip_all(keys, resumed) :]
        is_a_thing = instead.items and instead.label == sentence.locale.name(thing)
        return replace(first, items=instead.items) if is_plain and is_a_thing else None

    def _in_series(self, sentence: Sentence) -> Request | None:
        """ "Ten minutes for the rice, twenty for the chicken and five for the peas"."""
        words, skills = sentence.words, self._skills
        pauses = {
            n: n for n in range(sentence.starts[-1] + 1, len(words)) if words[n].after_a_pause
        }
        cuts = sorted((pauses | dict(joints(sentence))).items())
        first = self._clause(sentence[: cuts[0][0]])[0] if 0 < len(cuts) <= _MOST_JOINTS else None
        if not (first and first.seconds and first.label) or first.left_over:
            return None
        then = None
        for (_, start), (end, _) in reversed([*pairwise([*cuts, (len(words), 0)])]):
            match = (part := sentence[start:end]).best("sequels", first.intent)
            if not (match and (sequel := sequel_of(first, match.request(part), skills))):
                return None
            then = replace(sequel, then=then, sentence=written(part.words))
        return replace(first, then=then)

    def _joined(self, sentence: Sentence, most: int = _MOST_JOINTS) -> Request | None:
        """Only the first joint with a request before it counts, which bounds the work."""
        whole, match = self._clause(sentence)
        if whole and (match is None or match.cost < 1):
            return whole
        skills = self._skills
        for end, start in joints(sentence)[: _MOST_JOINTS if most else 0]:
            rest = sentence[start:]
            # "A timer for ten minutes, and another for five."
            sequels = rest.matches("sequels")
            is_open = whole and (whole.left_over or "text" in skills[whole.intent].slots)
            if whole and (not is_open or is_within("when", sentence, end)):
                sequels = []  # only free words can swallow one, and two times may share an errand
            follows = may_be_joined(self._clause(rest)[0] or self._first_of(rest), skills)
            if not sequels and not follows:
                continue
            first, first_match = self._clause(sentence[:end])
            if first is None or not may_be_joined(first, skills):
                continue
            same = [match.request(rest) for match in sequels if match.intent == first.intent]
            if not same and not follows:
                continue
            second = (same and sequel_of(first, same[0], skills)) or self._joined(rest, most - 1)
            takes_items = "items" in skills[first.intent].slots
            if takes_items and not whole and not may_be_joined(second, skills):
                second = _more_items(same, rest)  # any words fit that sequel, so it comes last
            if second is None or not may_be_joined(second, skills):
                break
            first, second = sharing(first, second, skills)
            # "Remind me to feed the cat and lock the door" is one errand.
            open_ended = first_match and any(
                slot.slot == "text" and slot.end == end for slot in first_match.filled
            )
            # But nobody asks to have it remembered that something is to go on a list.
            is_put_off = skills.has(first.intent, Trait.SCHEDULES | Trait.ERRAND)
            is_for_now = second.items and second.confidence > _DOUBTFUL and not is_put_off
            if whole and open_ended and skills.has(second.intent, Trait.ERRAND) and not is_for_now:
                break
            return replace(first, then=replace(second, sentence=written(rest.words)))
        return whole

    def _first_of(self, sentence: Sentence) -> Request | None:
        ends = [end for end, _ in joints(sentence)[:1]]
        return self._clause(sentence[: ends[0]])[0] if ends else None

    def _clause(self, sentence: Sentence) -> tuple[Request | None, Match | None]:
        for span in _spans(sentence) if self._own else ():
            if span in self._own:
                return replace(self._own[span], words=span), None
        matches = [*sentence.matches("intents"), *sentence.matches("added")]
        for match in sorted(matches, key=lambda match: match.cost):
            if request := self._request(match, sentence):
                return request, match
        if doubtful := sentence.best("doubtful"):
            request = self._request(doubtful, sentence)
            return request and replace(request, confidence=_DOUBTFUL), doubtful
        return None, None

    def _request(self, match: Match, sentence: Sentence) -> Request | None:
        request = match.request(sentence)
        for slot in match.filled:
            if slot.slot == "items" and _is_a_length(sentence, slot.start, slot.end):
                return None  # "stick another four minutes on it"
            if slot.slot == "fragment":
                part = fragment(said := sentence[slot.start : slot.end])
                is_counted = part.items and _counts_a_thing(sentence, slot.start)
                is_counted = is_counted and not said.best("left_over", "items")
                if not (_holds_a_value(part) or part.label or is_counted):
                    return None
                return replace(
                    part, intent=request.intent, words=request.words, slots=request.slots
                )
        return accounted(sentence.complete(request, "marks"), sentence, match.filled, framed=True)


def fragment(sentence: Sentence) -> Request:
    """No intent, but perhaps an answer: "for ten minutes", "fifteen", "the pasta one"."""
    request = Request(text=written(sentence.words) or None)
    if len(sentence.words) > _LONGEST_FRAGMENT:
        return request
    request = sentence.complete(request, "fragments")
    return (
        replace(request, items=()) if request.seconds or request.number or request.when else request
    )


def sequel_of(first: Request, second: Request, skills: Skills) -> Request | None:
    """It takes from the first request what it leaves unsaid: a unit, a day, an errand."""
    if skills[first.intent].slots[:1] == ("seconds",):
        if first.seconds and second.number is not None:
            return replace(second, seconds=length_like(second.number, first.seconds), number=None)
        return second if second.seconds else None
    if first.items and second.items:
        return second if second.label else None
    if not (first.when and first.when.time and (when := second.when) and when.time):
        return None
    if when == When(when.time, when.either_half):
        when = replace(first.when, time=when.time, either_half=when.either_half)
    return replace(second, when=when, text=second.text or first.text)


def sharing(first: Request, second: Request, skills: Skills) -> tuple[Request, Request]:
    """What two requests have in common need be said only once: an errand, a day, a name."""
    if first.intent == second.intent and skills.has(first.intent, Trait.SCHEDULES):
        first = replace(first, text=first.text or second.text)
    one, other = first.when, second.when
    both_ring = all(skills.has(each.intent, Trait.SCHEDULES) for each in (first, second))
    if both_ring and one and other and other.time and not schedule.names_a_day(other):
        day = When(days_ahead=one.days_ahead, weekday=one.weekday, day=one.day, month=one.month)
        return first, replace(second, when=schedule.amended(other, day))
    if not all(skills.has(each.intent, Trait.SHARES_LABEL) for each in (first, second)):
        return first, second
    label = first.label or second.label
    return replace(first, label=label), replace(second, label=second.label or label)


def _more_items(sequels: Sequence[Request], rest: Sentence) -> Request | None:
    """As in "add bread to the list. Oh, and jam"."""
    for sequel in sequels:
        if all(fragment(rest.of(rest.locale.split(item))).label for item in sequel.items):
            return sequel
    return None


def _is_a_length(sentence: Sentence, start: int, end: int) -> bool:
    starts = range(start, min(start + 3, end))
    return any(found[0] >= end - 1 for n in starts for found in sentence.read("length", n))


def _counts_a_thing(sentence: Sentence, start: int) -> bool:
    """As "12 eggs" does, but not "12 minutes for the eggs"."""
    keys, numerals = sentence.keys, sentence.locale.numerals
    return numerals.is_numeric(keys[start]) and numerals.length(keys, start) is None


def _holds_a_value(request: Request) -> bool:
    return any(
        value is not None
        for value in (request.seconds, request.number, request.when, request.place)
    )


def may_be_joined(request: Request | None, skills: Skills) -> bool:
    return request is not None and not skills.has(request.intent, Trait.NEVER_JOINED)


def _spans(sentence: Sentence) -> list[tuple[str, ...]]:
    keys = sentence.keys
    return [tuple(keys[a:b]) for a in sentence.starts for b in sentence.ends if a < b]


def is_within(slot: str, sentence: Sentence, place: int) -> bool:
    """As the "and" of "an hour and a half" or "at eight and two every day" is."""
    starts = range(max(place - _LONGEST_TIME, 0), place)
    return any(end > place + 1 for start in starts for end, *_ in sentence.read(slot, start))


def joints(sentence: Sentence) -> list[tuple[int, int]]:
    """Where one request may end, and the next begin."""
    found: list[tuple[int, int]] = []
    for end in range(sentence.starts[-1] + 1, len(sentence.keys)):
        start = sentence.locale.phrases("joints").skip_all(sentence.keys, end)
        breaks = start > end or sentence.words[end].opens_a_sentence
        breaks = breaks and not is_within("length", sentence, end)
        if breaks and start < len(sentence.keys) and (not found or end > found[-1][1]):
            found.append((end, start))
    return found

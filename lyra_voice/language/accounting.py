"""A reading accounts for every word: each is in a slot, a part of the frame, or filler.

Words that are none of these, and carry a time, an amount, a repeat, an exception or a negation,
are left over. The request is then not carried out, since it would be some other request.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from lyra_voice.core.meaning import Request
from lyra_voice.language.grammar.fields import before_the_reason, fields
from lyra_voice.language.grammar.matching import Sentence
from lyra_voice.language.grammar.templates import Filled
from lyra_voice.skill import Trait
from lyra_voice.text.words import written

_TAKES_ANY_WORDS = Trait.VERBATIM | Trait.ASIDE | Trait.OPEN_ENDED | Trait.HARMLESS
_TIMES = ("when", "clock", "day", "further", "lead", "bound")
_ONE_EACH = frozenset({"weekday", "days_ahead", "day"})
_Span = tuple[str, int, int]


def accounted(
    request: Request, sentence: Sentence, filled: Sequence[Filled], *, framed: bool
) -> Request:
    """With its `left_over`. It is `framed` if a template explains the words between the slots."""
    if sentence.skills.has(request.intent, _TAKES_ANY_WORDS):
        return request
    if lost := _overridden(sentence, filled):
        return replace(request, left_over=written(sentence.words[lost.start : lost.end]))
    repeats = [slot for slot in filled if slot.slot in _TIMES and "repeats" in slot.value.parts]
    if not framed and repeats[1:] and sentence.skills.has(request.intent, Trait.SPARES):
        # One says which alarm, and the other which of its days, but a guess cannot tell them apart.
        return replace(
            request, left_over=written(sentence.words[repeats[0].start : repeats[0].end])
        )
    if not framed and sentence.skills.has(request.intent, Trait.RELATIVE):
        for slot in filled:  # "to three minutes" is no change by three
            if slot.slot == "length" and sentence.keys[slot.start - 1] in sentence.locale.listed(
                "absolute"
            ):
                return replace(
                    request, left_over=written(sentence.words[slot.start - 1 : slot.end])
                )
    if not framed and (request := _with_its_direction(request, sentence)).left_over:
        return request
    unread = _unread(sentence, filled, framed)
    parts = [(kind, sentence[a:b]) for kind, a, b in _swallowing(request, sentence, filled)]
    if unread.words:
        will_ask = sentence.skills[request.intent].lacks_something(request)
        # "Some beer for Saturday" is just beer, and "my list for today" just the list.
        only_names = sentence.skills[request.intent].slots == ("label",)
        is_harmless = only_names and not sentence.skills.has(request.intent, Trait.SPARES)
        value = "amount" if request.items or is_harmless else "value"
        parts += [("condition", unread)] if will_ask else [("condition", unread), (value, unread)]
        if not (request.old_when and request.old_when.time):
            parts += [("replacing", unread)]
        if sentence.skills.has(request.intent, Trait.ASKS_FOR_MORE):
            parts += [("no_order", unread)]
            parts += [("shift", unread)] if request.seconds else []
    for kind, part in parts:
        if match := part.best("left_over", kind):
            around = [slot for slot in match.filled if slot.slot == "any"]
            first = max((slot.end for slot in around if slot.start == match.start), default=0)
            last = min((slot.start for slot in around if slot.end == match.end), default=None)
            return replace(request, left_over=written(part.words[first:last] or part.words))
    return request


def _with_its_direction(request: Request, sentence: Sentence) -> Request:
    """Opposites look alike to a classifier, so only the words may say which way a value moves."""
    text = written(sentence.words)
    says = partial(sentence.locale.has_cue, text=text)
    if (change := request.slots.get("change")) in ("up", "down"):
        is_opposed = says("dial_down" if change == "up" else "dial_up")
        return replace(request, left_over=text) if is_opposed else request
    if request.when or "less" not in sentence.grammar.slots_of(str(request.intent)):
        return request
    is_less = says("shorter")
    if request.seconds and is_less != says("longer"):
        return replace(request, seconds=abs(request.seconds) * (-1 if is_less else 1))
    if request.seconds or (is_less and says("longer")):
        return replace(request, left_over=text)
    # By how much is a bare number, or is still to be asked.
    return replace(request, slots={**request.slots, "about": "less"}) if is_less else request


def _overridden(sentence: Sentence, filled: Sequence[Filled]) -> Filled | None:
    """A time or a day that another has put out of the request: "on Monday or Tuesday"."""
    times = [slot for slot in filled if slot.slot in _TIMES]
    for this, later in combinations(times, 2):
        parts = later.value.parts
        if any(parts.get(name, value) != value for name, value in this.value.parts.items()):
            without = [slot for slot in filled if slot is not this]
            read = partial(fields, words=sentence.words, locale=sentence.locale)
            found = read(filled)
            twice = _ONE_EACH & parts.keys() & this.value.parts.keys()
            is_lost = read(without) == found or (twice and "text" not in found)
            if this.end <= later.start and is_lost:
                return this
    return None


def _unread(sentence: Sentence, filled: Sequence[Filled], framed: bool) -> Sentence:
    pronoun = sentence.locale["numbers"]["also_a_pronoun"]
    is_read = [framed or n < sentence.starts[-1] for n in range(len(sentence.keys))]
    for slot in sorted(filled, key=lambda slot: slot.slot != "any"):
        is_read[slot.start : slot.end] = [slot.slot != "any"] * (slot.end - slot.start)
    words = zip(sentence.words, is_read, strict=True)
    return sentence.of([word for word, read in words if not read and word.key != pronoun])


def _swallowing(request: Request, sentence: Sentence, filled: Sequence[Filled]) -> Iterator[_Span]:
    """Free words take anything, so they may have taken what was meant for another slot."""
    schedules = sentence.skills.has(request.intent, Trait.SCHEDULES)
    times = [slot for slot in filled if slot.slot in _TIMES]
    for name, start, end, _ in filled:
        if name == "items":
            yield (
                name,
                start,
                start + len(before_the_reason(sentence.words[start:end], sentence.locale)),
            )
        elif schedules and name in ("text", "label"):
            yield "errand", start, end
            if any(time.end == start for time in times):
                yield "after_a_time", start, end
            if any(time.start == end for time in times):
                yield "before_a_time", start, end

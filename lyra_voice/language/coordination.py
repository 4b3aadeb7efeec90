"""Reads one verb with several objects: "cancel the chicken and rice timers"."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from lyra_voice.core.meaning import Request
from lyra_voice.language.grammar.matching import Sentence
from lyra_voice.skill import Trait
from lyra_voice.text.words import Word, written

_LONGEST = 14  # words
_LONGEST_OBJECT = 3
_MOST_OBJECTS = 4


def for_each_object(
    sentence: Sentence, read: Callable[[Sentence], Request | None]
) -> Request | None:
    """A request for each, if the sentence reads the same with any one of them alone."""
    for sentences in _ways(sentence) if len(sentence.words) <= _LONGEST else ():
        requests: list[Request] = []
        for each in sentences:
            request = read(each)
            if not (request and _is_another(request, requests, sentence)):
                break
            requests.append(replace(request, sentence=written(each.words)))
        else:
            whole = requests.pop()
            for request in reversed(requests):
                whole = replace(request, then=whole)
            return whole
    return None


def _is_another(request: Request, others: list[Request], sentence: Sentence) -> bool:
    """Only what can spare one thing is about things that are there already."""
    name, skills = request.label or request.text, sentence.skills
    picks = skills.has(request.intent, Trait.SPARES | Trait.RELATIVE)
    picks = picks and not (request.items or request.then or request.left_over)
    if not (picks and (name or request.when or request.seconds)):
        return False
    return all(
        other.intent == request.intent
        and replace(other, words=request.words, sentence="") != request
        for other in others
    )


def _ways(sentence: Sentence) -> Iterator[list[Sentence]]:
    """The first object may begin, and the last may end, at any of a few words."""
    words, keys, listed = sentence.words, sentence.keys, sentence.locale.listed
    ands = [n for n in range(2, len(keys) - 1) if keys[n] in listed("between_items")]
    if len(ands) != 1:
        return
    last, between = ands[0], list[list[Word]]()
    end = last
    for n in reversed(range(sentence.starts[-1] + 3, last)):
        if (
            words[n].after_a_pause
            and end - n <= _LONGEST_OBJECT
            and len(between) + 2 < _MOST_OBJECTS
        ):
            between, end = [list(words[n:end]), *between], n
    # The first object reaches back to a small word, so that "garlic bread" stays whole.
    shared = [
        n
        for n in range(1, end)
        if keys[n] not in listed("not_names") and end - n <= _LONGEST_OBJECT
    ]
    shared = [n for n in shared if keys[n - 1] in listed("not_names")][-1:]
    for start in shared:
        first = start - (
            keys[start - 1] in listed("determiners") and keys[last + 1] in listed("determiners")
        )
        for stop in range(min(last + 1 + _LONGEST_OBJECT, len(keys)), last + 1, -1):
            objects = [words[first:end], *between, words[last + 1 : stop]]
            yield [sentence.of([*words[:first], *each, *words[stop:]]) for each in objects]

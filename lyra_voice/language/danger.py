"""Finds a call for help in one clause of a sentence whose others ask for something else."""

from collections.abc import Callable
from dataclasses import replace

from lyra_voice.core.meaning import Request
from lyra_voice.language.grammar.matching import Sentence
from lyra_voice.language.reading import joints
from lyra_voice.skill import Trait
from lyra_voice.text.words import written

_WORTH_A_LOOK = 0.04  # each look costs an embedding
_LIKELY, _SURE = 0.45, 0.95
_MOST_CLAUSES = 4


def with_its_call(
    request: Request, sentence: Sentence, danger_in: Callable[[Sentence], float]
) -> Request:
    """The whole sounds harmless when half of it is about a timer. The call comes as `then`."""
    has_unknown_half = request.then and not request.then.intent
    is_harmless = request.danger < _WORTH_A_LOOK and not has_unknown_half
    if is_harmless or sentence.skills.has(request.intent, Trait.TELLS_ROOM):
        return request
    for clause in _clauses(sentence)[:_MOST_CLAUSES]:
        text = written(clause.words)
        least = _SURE if any(item in text for item in request.items[:1]) else _LIKELY
        if not _is_dictated(clause, request) and (danger := danger_in(clause)) >= least:
            return replace(request, then=Request(sentence=text, danger=danger))
    return request


def _clauses(sentence: Sentence) -> list[Sentence]:
    """With no pause to go by, a clause ends where a request or a remark may begin."""
    words, keys, locale = sentence.words, sentence.keys, sentence.locale
    breaks = {n: n for n in range(1, len(keys)) if words[n].after_a_pause} | dict(joints(sentence))
    for n in range(2, len(keys)):
        if locale.phrases("request_starts").skip(keys, n) > n or keys[n] in locale.listed(
            "remark_starts"
        ):
            breaks.setdefault(n, n)
    parts = (part for end, start in breaks.items() for part in (sentence[start:], sentence[:end]))
    return [part for part in parts if len(part.core) > 1]


def _is_dictated(clause: Sentence, request: Request | None) -> bool:
    """As the second half of "remember that Ella has asthma and can stop breathing" is."""
    if request is None or request.intent is None:
        return False
    has_text = request.text and not clause.skills.has(request.intent, Trait.VERBATIM)
    last = clause.core[-1]
    is_within = (
        has_text and last.written in str(request.text) and not clause.words[0].opens_a_sentence
    )
    return bool(is_within) or _is_dictated(clause, request.then)

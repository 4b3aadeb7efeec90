"""A request said in one breath with a remark: "I'm off for a nap, wake me at three"."""

from collections.abc import Iterator

from lyra_voice.core.meaning import Request
from lyra_voice.language.grammar.matching import Sentence
from lyra_voice.skill import Skills, Trait
from lyra_voice.text.words import keys_of

_MOST_PAUSES = 3


def beside_remarks(sentence: Sentence) -> Iterator[Sentence]:
    """What is left without a remark at its start, or at its end."""
    words = sentence.words
    pauses = [n for n in range(sentence.starts[-1] + 1, len(words)) if words[n].after_a_pause]
    for pause in pauses[:_MOST_PAUSES]:
        before, after = sentence[:pause], sentence[pause:]
        if _is_a_remark(before):
            yield after
        if _is_a_remark(after):
            yield before


def _is_a_remark(sentence: Sentence) -> bool:
    keys = keys_of(sentence.core)
    opens = len(keys) > 1 and keys[0] in sentence.locale.listed("remark_starts")
    return opens and sentence.locale.listed("conditions").isdisjoint(keys)


def needs_no_remark(request: Request, skills: Skills) -> bool:
    """In "the rice takes ten minutes, set a timer", the remark is a part of the request."""
    may_stand_there = skills.has(request.intent, Trait.BESIDE_REMARKS)
    return may_stand_there and not skills[request.intent].lacks_something(request)

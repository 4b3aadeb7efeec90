"""Reads what a request is to leave alone: "clear the list except the jam"."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from lyra_voice.core.meaning import Request
from lyra_voice.language.grammar.fields import split_items
from lyra_voice.language.grammar.matching import Sentence
from lyra_voice.language.reading import joints, may_be_joined
from lyra_voice.skill import Trait
from lyra_voice.text.words import Word, at, written

Read = Callable[[Sentence], Request | None]
_Words = Sequence[Word]
_MOST_TRIED = 4


def with_exception(sentence: Sentence, read: Read, guess: Read) -> Request | None:
    """None unless the rest of the sentence is a request that can take an exception."""
    ways = list(_taken_apart(sentence))[:_MOST_TRIED]
    for understand in (_of_the_rest, read, guess):
        for asked, spared in ways:
            request = understand(sentence.of(asked))
            if request and (whole := _sparing(request, sentence.of(spared), read)):
                return whole
    return None


def _of_the_rest(sentence: Sentence) -> Request | None:
    match = sentence.best("the_rest")
    return match.request(sentence) if match else None


def _taken_apart(sentence: Sentence) -> Iterator[tuple[_Words, _Words]]:
    """Each way to part the request from its exception, the likeliest first."""
    words, keys = sentence.words, sentence.keys
    listed, phrases = sentence.locale.listed, sentence.locale.phrases
    for start in range(len(keys)):
        opens = start <= sentence.starts[-1]
        end = phrases("excepting").skip_all(keys, start)
        if opens or end > start or words[start].after_a_pause:
            end = phrases("excepting").skip_all(keys, phrases("keeping").skip_all(keys, end))
        if not start < end < len(keys):
            continue
        if opens:  # "keep the jam, and clear the rest"
            for n in range(end + 1, len(keys)):
                if (rest := phrases("after_kept").skip_all(keys, n)) > n or words[n].after_a_pause:
                    yield words[rest:], words[end:n]
        if start == 0:
            continue
        for n in range(end + 1, len(keys)):  # "take all but the jam off the list"
            if keys[n] in listed("before_a_list") and at(keys, n + 1) not in listed("joints"):
                yield [*words[:start], *words[n:]], words[end:n]
                break
        yield words[:start], words[end:]
        return


def _sparing(request: Request, spared: Sentence, read: Read) -> Request | None:
    if request.then:
        then = _sparing(request.then, spared, read)
        return then and replace(request, then=then)
    if not spared.skills.has(request.intent, Trait.SPARES):
        return None
    for end, start in joints(spared):
        rest = spared[start:]
        if (then := read(rest)) and may_be_joined(then, spared.skills):
            request = replace(request, then=replace(then, sentence=written(rest.words)))
            spared = spared[:end]
            break
    things = tuple(_thing(name, spared) for name in split_items(spared.words, spared.locale))
    return replace(request, sparing=things) if things else None


def _thing(name: str, among: Sentence) -> Request:
    sentence = among.of(among.locale.split(name))
    match = sentence.best("spared")
    thing = match.request(sentence) if match else Request(text=name)
    return replace(thing, intent=None, sentence=name)

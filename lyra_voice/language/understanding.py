"""From a sentence to a `Request`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lyra_voice.core.config import Config
from lyra_voice.core.meaning import Naming, Request
from lyra_voice.language import addressee
from lyra_voice.language.grammar import Grammar, Sentence, grammar
from lyra_voice.language.naming import Named, find_name
from lyra_voice.language.reading import Reader, fragment
from lyra_voice.language.sentiment import sentiment
from lyra_voice.language.shape import form, is_unfinished
from lyra_voice.language.words import Word, fluent, keys_of, listed, phrases, split, written

Embed = Callable[[Sequence[str]], Any]
Templates = Mapping[str, Sequence[str]]

_LONGEST_REQUEST = 60  # words
_LONGEST_READ = 1000  # characters; of more than that, the middle is passed over
_LOOSE_MATCH = 0.8
_TABLES = ("intents", "loose", "marks", "fragments", "openings", "endings")


class Understander:
    @classmethod
    def of(
        cls, config: Config, embed: Embed | None = None, sentences: Templates | None = None
    ) -> "Understander":
        """`sentences` are the templates of other packages' intents. A bad one is a ValueError."""
        return cls(config.attention.name, embed, config.phrases, list(config.commands), sentences)

    def __init__(
        self,
        name: str,
        embed: Embed | None = None,
        own_phrases: Mapping[str, str] | None = None,
        commands: Sequence[str] = (),
        sentences: Templates | None = None,
    ) -> None:
        self._name = name
        self._embed = embed
        self._reader = Reader(own_phrases or {}, commands, Grammar(sentences or {}))
        for table in _TABLES:
            grammar(table)  # now, and not during the first turn

    def understand(self, text: str, confidence: float = 1.0) -> Request:
        """`confidence` is the recogniser's."""
        half = _LONGEST_READ // 2
        too_long = len(text) > _LONGEST_READ
        named = find_name(split(f"{text[:half]}. {text[-half:]}" if too_long else text), self._name)
        naming, spoken = named.naming, keys_of(named.rest)
        sentence = Sentence(fluent(named.rest))
        too_long = too_long or len(sentence.keys) > _LONGEST_REQUEST
        request = None
        if not too_long:
            sentence = self._reader.reworded(sentence)
            request = self._reader.read(sentence)
        whole = request is not None
        if request is None and (request := self._read_beside_the_name(named)):
            naming = Naming.CALLED
        if request is None:
            request = Request() if too_long else self._guess(sentence)
        ending = Sentence(sentence.words[-_LONGEST_REQUEST:])
        said = _as_written(named.rest, text)
        return replace(
            request,
            sentence=said,
            directed=addressee.directed(said, self._embed) if self._embed and said else None,
            clarity=confidence,
            then=_scaled(request.then, confidence, naming),
            sentiment=sentiment(spoken),
            confidence=request.confidence * confidence,
            naming=naming,
            form=form(spoken, sentence, request, naming),
            words=request.words or tuple(keys_of(sentence.core)),
            unfinished=is_unfinished(text, spoken, ending, whole=whole),
        )

    def _read_beside_the_name(self, named: Named) -> Request | None:
        """A call in the midst of other talk: "...as I was saying. Lyra, stop. And then..."."""
        if named.naming is Naming.MENTIONED and named.start == 0:
            # "Lyra never mind" only looks like "Lyra never listens".
            request = self._read(named.rest[named.end :])
            return request if request and not request.label else None
        if named.naming is not Naming.CALLED:
            return None
        words, name_at = named.rest, named.start
        breaks = [n for n, word in enumerate(words) if word.opens_a_sentence]
        start = max((n for n in breaks if n < name_at), default=0)
        end = min((n for n in breaks if n > name_at), default=len(words))
        for first, last in dict.fromkeys([(name_at, end), (start, end), (start, name_at)]):
            ends_here = last == end or last in breaks
            if ends_here and last - first < len(words) and (read := self._read(words[first:last])):
                return read
        # Nothing is lost by stopping, so that one word is enough.
        request = self._read(words[name_at : name_at + 1])
        return request if name_at and request and request.intent == "control.stop" else None

    def _read(self, words: Sequence[Word]) -> Request | None:
        return self._reader.read(Sentence(fluent(words))) if len(words) < _LONGEST_REQUEST else None

    def _guess(self, sentence: Sentence) -> Request:
        """For a sentence that no exact template fits."""
        words, keys = sentence.words, sentence.keys
        for start in sentence.starts:
            if (end := phrases("refusals").skip(keys, start)) > start:
                refused = Sentence(words[end:])
                if self._reader.read(refused) or grammar("loose").best(refused):
                    return Request("control.decline")
        end = len(keys)
        while end and (
            keys[end - 1] in listed("dangling") or keys[end - 1] in listed("leading_on")
        ):
            end -= 1
        cut_off = self._read(words[:end]) if end < len(keys) else None
        if cut_off and cut_off.intent in listed("ask_for_more"):
            return cut_off
        if match := grammar("loose").best(sentence):
            request = grammar("marks").complete(match.request(sentence), sentence)
            return replace(request, confidence=_LOOSE_MATCH)
        return replace(fragment(words), text=written(sentence.core or words) or None)


def _as_written(words: Sequence[Word], text: str) -> str:
    closing = text.rstrip()[-1:]
    return written(words) + (closing if words and closing in ".?!" else "").strip()


def _scaled(request: Request | None, confidence: float, naming: Naming) -> Request | None:
    return request and replace(
        request,
        confidence=request.confidence * confidence,
        clarity=confidence,
        naming=naming,
        then=_scaled(request.then, confidence, naming),
    )

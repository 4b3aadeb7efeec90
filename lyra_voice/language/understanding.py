"""From a sentence to a `Request`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from lyra_voice.config import Config
from lyra_voice.core.limits import MOST_WORDS
from lyra_voice.core.meaning import Naming, Request
from lyra_voice.language.classifiers import addressee, emergency
from lyra_voice.language.classifiers.sentiment import sentiment
from lyra_voice.language.exceptions import with_exception
from lyra_voice.language.grammar.matching import Grammar, Sentence, grammar
from lyra_voice.language.guessing import Embed, Guesser
from lyra_voice.language.naming import Named, find_name
from lyra_voice.language.reading import Reader
from lyra_voice.language.shape import form, is_unfinished
from lyra_voice.locale.data import english
from lyra_voice.text.words import Word, fluent, keys_of, split, written

Templates = Mapping[str, Sequence[str]]

_LONGEST_READ = 1000  # characters; of more than that, the middle is passed over
_SURELY_DIRECTED = 0.8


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
        # One sentence is embedded once, for all that is judged of it.
        self._vector = vector = embed and lru_cache(maxsize=2)(lambda text: embed([text]))
        self._embed = vector and (lambda texts: vector(" ".join(addressee.plain_words(texts[0]))))
        self._reader = Reader(own_phrases or {}, commands, Grammar(sentences or {}))
        self._guesser = Guesser(self._reader, self._embed)
        for table in english()["grammars"]:
            grammar(table)  # now, and not during the first turn

    def forget(self) -> None:
        if self._vector:
            self._vector.cache_clear()

    def understand(self, text: str, confidence: float = 1.0) -> Request:
        """`confidence` is the recogniser's."""
        half = _LONGEST_READ // 2
        too_long = len(text) > _LONGEST_READ
        named = find_name(split(f"{text[:half]}. {text[-half:]}" if too_long else text), self._name)
        named = self._called_after_all(named, asks=text.rstrip().endswith("?")) or named
        naming, spoken = named.naming, keys_of(named.rest)
        sentence = Sentence(fluent(named.rest))
        too_long = too_long or len(sentence.keys) > MOST_WORDS
        request = None
        if not too_long:
            sentence = self._reader.reworded(sentence)
            request = self._reader.read(sentence)
            # Only free words can swallow an exception.
            if request is None or request.text or request.items or request.label or request.then:
                guess = self._guesser.guess
                request = with_exception(sentence, self._reader.read, guess) or request
        if request and not request.sparing and self._guesser.opposes(request, sentence):
            request = None
        whole = request is not None
        if request is None and (request := self._read_beside_the_name(named)):
            naming = Naming.CALLED
        if request is None:
            request = Request(too_long=True) if too_long else self._guesser.guess(sentence)
        ending = Sentence(sentence.words[-MOST_WORDS:])
        return replace(
            request,
            sentence=_as_written(named.rest, text),
            directed=self._directed(sentence),
            danger=self._danger(sentence),
            clarity=confidence,
            then=_scaled(request.then, confidence, naming),
            sentiment=sentiment(spoken),
            confidence=request.confidence * confidence,
            naming=naming,
            form=form(spoken, sentence, request, naming),
            words=request.words or tuple(keys_of(sentence.core)),
            unfinished=is_unfinished(text, spoken, ending, whole=whole),
        )

    def _directed(self, sentence: Sentence) -> float | None:
        if self._embed is None or not sentence.words:
            return None
        return addressee.directed(written(sentence.words), self._embed)

    def _danger(self, sentence: Sentence) -> float:
        if self._embed is None or not sentence.words:
            return 0
        return emergency.danger(written(sentence.words), self._embed)

    def _called_after_all(self, named: Named, *, asks: bool) -> Named | None:
        """With no comma, "Lyra never mind" and "where are you from Lyra" look like mentions."""
        words, start, end = named.rest, named.start, named.end
        if named.naming is not Naming.MENTIONED or (start > 0 and end < len(words)):
            return None
        rest = Sentence(fluent([*words[:start], *words[end:]]))
        if len(rest.keys) > MOST_WORDS or words[end - 1].key.endswith("'s"):
            return None
        request = self._reader.read(rest)
        if start and is_unfinished("", rest.keys, rest, whole=request is not None):
            return None
        if start == 0 and grammar("said_of_the_name").best(rest):
            return None
        known = request is not None and request.intent != "control.again"
        if known or (asks and start == 0) or (self._directed(rest) or 0) > _SURELY_DIRECTED:
            return Named(Naming.CALLED, [*words[:start], *words[end:]], start, start)
        return None

    def _read_beside_the_name(self, named: Named) -> Request | None:
        """A call in the midst of other talk: "...as I was saying. Lyra, stop. And then..."."""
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
        return self._reader.read(Sentence(fluent(words))) if len(words) < MOST_WORDS else None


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

"""From a sentence to a `Request`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from lyra_voice.config import Config
from lyra_voice.core.limits import MOST_WORDS
from lyra_voice.core.meaning import Naming, Request
from lyra_voice.language.classifiers.addressee import Addressee, Wording
from lyra_voice.language.classifiers.embedding import Floats, plain_words
from lyra_voice.language.classifiers.emergency import Danger
from lyra_voice.language.classifiers.sentiment import sentiment
from lyra_voice.language.danger import with_its_call
from lyra_voice.language.exceptions import with_exception
from lyra_voice.language.grammar.matching import Grammar, Sentence
from lyra_voice.language.guessing import Guesser
from lyra_voice.language.naming import Named, find_name, stands_apart
from lyra_voice.language.reading import Reader
from lyra_voice.language.resemblance import Resemblance
from lyra_voice.language.shape import form, is_unfinished
from lyra_voice.skill import Skills, Trait
from lyra_voice.text.encoded import Encode
from lyra_voice.text.locale import LONGEST_REQUEST, Locale
from lyra_voice.text.words import Word, keys_of, written

_DOUBT = 2.5  # log-odds
_ANY_WORDS = Trait.REMARK | Trait.OPEN_ENDED


class Understander:
    def __init__(
        self, config: Config, locale: Locale, skills: Skills, encode: Encode | None = None
    ) -> None:
        """Without `encode` it knows only templates. A skill's bad template is a ValueError."""
        self.locale, self.skills = locale, skills
        self._name, is_fitted = config.attention.name, locale.is_fitted
        self._grammar = grammar = Grammar(locale, skills)
        # One sentence is embedded once, for all that is judged of it.
        self._cache = cache = encode and lru_cache(maxsize=4)(encode)
        self._encode = cache and (lambda text: cache(" ".join(plain_words(text))))
        self._reader = Reader(grammar, config.phrases, skills.configured(config))
        self._reading = lru_cache(1)(lambda words: self._reader.read(Sentence(words, grammar)))
        self._resemblance = encode and Resemblance(grammar, encode)
        self._addressee = Addressee(locale, cache) if cache and is_fitted("addressee") else None
        self._danger = Danger(locale) if is_fitted("emergency") else lambda _text, _vector: 0.0
        self._encode_to_guess = self._encode if is_fitted("intents") else None

    def forget(self) -> None:
        self._reading.cache_clear()
        if self._cache:
            self._cache.cache_clear()

    def understand(self, text: str, confidence: float = 1.0) -> Request:
        """`confidence` is the recogniser's."""
        half = LONGEST_REQUEST // 2  # of more than that, the middle is passed over
        too_long = len(text) > LONGEST_REQUEST
        words = self.locale.split(f"{text[:half]}. {text[-half:]}" if too_long else text)
        named = find_name(words, self._name, self.locale, self._is_call)
        naming, spoken = named.naming, keys_of(named.rest)
        sentence = self._sentence(named.rest)
        too_long = too_long or len(sentence.keys) > MOST_WORDS
        guesser = Guesser(self._reader, self._encode_to_guess, called=naming is Naming.CALLED)
        request = None
        if not too_long:
            sentence = self._reader.reworded(sentence)
            request = self._reading(tuple(sentence.words))
            # Only free words can swallow an exception.
            if request is None or request.text or request.items or request.label or request.then:
                request = with_exception(sentence, self._reader.read, guesser.guess) or request
        if request and not request.sparing and guesser.opposes(request, sentence):
            request = None
        whole = request is not None
        request = request and guesser.reconsidered(request, sentence)
        if request is None and (request := self._read_beside_the_name(named)):
            naming = Naming.CALLED
        if request is None:
            request = Request(too_long=True) if too_long else guesser.guess(sentence)
        if self._resemblance and self._encode and sentence.core and not too_long:
            vector = self._encode(written(sentence.words)).vector
            request = self._resemblance.claim(sentence, vector, request) or request
        ending = sentence[-MOST_WORDS:]
        wording = self._addressee.wording(sentence.words) if self._addressee else Wording()
        request = replace(
            request,
            sentence=_as_written(named.rest, text),
            directed=wording.directed,
            to_another=wording.to_another,
            follows=wording.follows,
            name_said=naming is Naming.CALLED,
            danger=self._judged(self._danger, sentence) or 0,
            clarity=confidence,
            then=_scaled(request.then, confidence, naming),
            sentiment=sentiment(spoken, self.locale),
            confidence=request.confidence * confidence,
            naming=naming,
            form=form(spoken, sentence, request, naming),
            words=request.words or tuple(keys_of(sentence.core)),
            unfinished=is_unfinished(text, spoken, ending, whole=whole),
        )
        if too_long or not request.intent:
            return request
        return with_its_call(request, sentence, lambda part: self._judged(self._danger, part) or 0)

    def _judged(self, judge: Callable[[str, Floats], float], sentence: Sentence) -> float | None:
        text = written(sentence.words)
        return judge(text, self._encode(text).vector) if self._encode and sentence.words else None

    def _sentence(self, words: Sequence[Word]) -> Sentence:
        return Sentence(self.locale.fluent(words), self._grammar)

    def _is_call(self, words: Sequence[Word], start: int, end: int) -> bool:
        """In doubt, it is one if the other words are a request as they stand."""
        rest, opens = [*words[:start], *words[end:]], not start and stands_apart(words, start, end)
        if opens and self._is_a_request(rest):  # which spares encoding the sentence twice
            return True
        if self._addressee:
            odds = self._addressee.odds_of_a_call(words, start, end)
            if opens:  # few mentions open with the name and a pause
                odds = max(odds + _DOUBT, -_DOUBT / 2)
            if not -_DOUBT < odds <= 0:
                return odds > 0
        elif stands_apart(words, start, end):
            return True
        return self._is_a_request(rest)

    def _is_a_request(self, words: Sequence[Word]) -> bool:
        request = self._read(words)
        return request is not None and not self.skills.has(request.intent, _ANY_WORDS)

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
        return self._reading(tuple(self.locale.fluent(words))) if len(words) < MOST_WORDS else None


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

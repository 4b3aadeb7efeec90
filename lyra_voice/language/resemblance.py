"""Recognises the requests of a skill that brings its own wording, by what its examples mean.

No model was fitted on such a skill, so its examples are embedded when it loads. The thresholds
were chosen with `bench/language/added_skills.py`.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from lyra_voice.core.meaning import Request
from lyra_voice.core.sayable import FREE
from lyra_voice.language.classifiers.embedding import Floats, plain_words, unit
from lyra_voice.language.classifiers.intents import is_known
from lyra_voice.language.familiar import is_familiar
from lyra_voice.language.grammar.matching import Grammar, Match, Sentence
from lyra_voice.language.grammar.sampling import Sampler
from lyra_voice.language.grammar.templates import Filled
from lyra_voice.skill import Skill, Trait, Wording
from lyra_voice.text.encoded import Encode
from lyra_voice.text.locale import Locale
from lyra_voice.text.words import at, keys_of, written

_WITH_ITS_WORD = 0.42  # the least likeness of a sentence that has a word peculiar to the skill
_WITHOUT = 0.48
_OVER_ANOTHER = 0.1  # more, times the confidence of a reading for one of Lyra's own skills
_DRAWN = 8  # sentences from one template
_VALUES = ("length", "when", "day", "number")
_SLOT = re.compile(r"{(\w+)}")
_STORES = Trait.DICTATED | Trait.SCHEDULES | Trait.SPARES | Trait.SWEEPING | Trait.FORGETS


class Resemblance:
    def __init__(self, grammar: Grammar, encode: Encode) -> None:
        wordings = [skill.wording(grammar.locale.code) for skill in grammar.skills]
        # One that reroutes gets its other wordings from intents that the classifier knows.
        alone = (skill for skill in grammar.skills if not skill.reroute)
        wordings += (_newer_than_the_fit(skill, grammar.locale) for skill in alone)
        self._subjects = [
            _Subject(wording, grammar, encode)
            for wording in wordings
            if any((*wording.examples.values(), *wording.sentences.values()))
        ]

    def __bool__(self) -> bool:
        return bool(self._subjects)

    def claim(self, sentence: Sentence, vector: Floats, rival: Request) -> Request | None:
        """The request that the sentence resembles, if that beats what was read in it so far."""
        if any(rival.intent in subject.intents for subject in self._subjects):
            return None
        subject = max(self._subjects, key=lambda subject: subject.likeness(vector))
        likeness, named = subject.likeness(vector), subject.is_named_in(sentence)
        least = _WITH_ITS_WORD if named else _WITHOUT
        if rival.intent and not sentence.skills.has(rival.intent, Trait.CATCH_ALL):
            if not (named and _gives_way(rival, sentence)):
                return None
            least += _OVER_ANOTHER * rival.confidence
        if likeness < least or not (request := subject.read(sentence, vector)):
            return None
        return replace(
            request, confidence=float(np.interp(likeness, (_WITH_ITS_WORD, 0.65), (0.6, 0.9)))
        )


def _newer_than_the_fit(skill: Skill, locale: Locale) -> Wording:
    """So one of Lyra's own skills needs no new classifier either. Its examples are templates."""
    is_fitted = locale.is_fitted("intents")
    new = {name for name in skill.intents if is_fitted and not is_known(name, locale)}
    sentences: dict[str, list[str]] = {}
    for meaning, templates in (*locale["intents"].items(), *locale["examples"].items()):
        if meaning.split()[0] in new:
            sentences.setdefault(meaning, []).extend(templates)
    return Wording(sentences)


def _gives_way(rival: Request, sentence: Sentence) -> bool:
    """A reminder or a list may be about anything, and a whole template is sure."""
    has, intent = sentence.skills.has, rival.intent
    stores = has(intent, _STORES) or rival.items or rival.seconds or rival.then
    is_open = rival.confidence < 1 or has(intent, Trait.VERBATIM) or rival.text
    return bool(is_open and not stores and intent in sentence.skills)


class _Subject:
    """One skill's examples, with sentences drawn from its templates."""

    def __init__(self, wording: Wording, grammar: Grammar, encode: Encode) -> None:
        self._locale = locale = grammar.locale
        self._templates, self._examples = wording.sentences, wording.examples
        sampler = Sampler(locale["rules"] | locale["example_rules"], {})
        self._said = [(name, text) for name, texts in wording.examples.items() for text in texts]
        for name, templates in wording.sentences.items():
            for template in templates:
                self._said += ((name, t) for t in [*sampler.sentences([template])][:_DRAWN])
        self.intents = {name.split()[0] for name, _ in self._said}
        self._vectors = np.array([encode(" ".join(plain_words(t))).vector for _, t in self._said])
        self._centre = unit(self._vectors.mean(axis=0))
        words = locale.key_words(" ".join(text for _, text in self._said))
        drawn = (text for _, text in self._said if FREE in text)
        self._frame = set(locale.key_words(" ".join(drawn)))
        self._peculiar = {stem for stem, word in words.items() if not is_familiar(word, locale)}
        self._peculiar |= locale.key_words(self._said[0][0].partition(".")[0]).keys()

    def likeness(self, vector: Floats) -> float:
        """The nearest example alone would let one common phrase in it decide."""
        return float((self._vectors @ vector).max() + self._centre @ vector) / 2

    def is_named_in(self, sentence: Sentence) -> bool:
        return not self._peculiar.isdisjoint(self._locale.key_words(written(sentence.words)))

    def read(self, sentence: Sentence, vector: Floats) -> Request | None:
        """An intent with no examples may count on a slot that all its templates have."""
        intent = self._nearest(sentence, vector)
        templates = self._templates.get(intent, ())
        slots = dict.fromkeys(slot for each in templates for slot in _SLOT.findall(each))
        filled: list[Filled] = []
        for slot in sorted({"day": None} | slots, key=_order):
            found = self._fillings(slot, intent, sentence)
            free = (f for f in found if all(f.end <= o.start or o.end <= f.start for o in filled))
            if filling := next(free, None):
                filled.append(filling)
            elif not self._examples.get(intent) and all(_always_has(t, slot) for t in templates):
                return None
        if _passes_over_a_time(sentence, filled):
            return None
        request = Match(intent, 0, 0, len(sentence.keys), tuple(filled)).request(sentence)
        return replace(request, words=tuple(keys_of(sentence.core)))

    def _nearest(self, sentence: Sentence, vector: Floats) -> str:
        """An embedding hardly tells "I fed the cat" from "did I feed the cat?"."""
        openers = self._locale.listed("question_starts")
        asks = at(keys_of(sentence.core), 0) in openers
        agrees = [(text.lower().partition(" ")[0] in openers) == asks for _, text in self._said]
        return self._said[int(np.argmax(self._vectors @ vector + 0.2 * np.array(agrees)))][0]

    def _fillings(self, slot: str, intent: str, sentence: Sentence) -> Iterator[Filled]:
        """A value may stand anywhere. Free words follow what they follow in the templates."""
        leads = self._leads(intent)
        for start, _ in enumerate(sentence.keys):
            readings = sentence.read(slot, start)
            if slot not in _VALUES:
                led = start and sentence.keys[start - 1] in leads
                readings = [
                    r for r in readings if led and self._is_free(sentence.keys[start : r[0]])
                ]
            if readings:
                end, _, value = max(readings, key=lambda reading: reading[0])
                yield Filled(slot, start, end, value)

    def _leads(self, intent: str) -> set[str]:
        drawn = (text.split() for name, text in self._said if name == intent)
        leads = {words[n - 1] for words in drawn for n, word in enumerate(words) if word == FREE}
        determiners = self._locale.listed("determiners")
        return leads | determiners if leads & determiners else leads

    def _is_free(self, keys: Sequence[str]) -> bool:
        """Of words that name something, and are none of the skill's own."""
        locale = self._locale
        named = locale.key_words(" ".join(keys))
        is_a_time = any(any(locale.numerals.times(keys, n)) for n in range(len(keys)))
        return len(named) == len(keys) and self._frame.isdisjoint(named) and not is_a_time


def _order(slot: str) -> int:
    return _VALUES.index(slot) if slot in _VALUES else len(_VALUES)


def _passes_over_a_time(sentence: Sentence, filled: Sequence[Filled]) -> bool:
    """As "nudge me about the bins at seven" would."""
    unread = set(range(len(sentence.keys))).difference(*(range(f.start, f.end) for f in filled))
    times = (said for n in unread for _, _, said in sentence.read("when", n))
    return any("hour" in said.parts for said in times)


def _always_has(template: str, slot: str) -> bool:
    return f"{{{slot}}}" in re.sub(r"\[[^][]*]", "", template)

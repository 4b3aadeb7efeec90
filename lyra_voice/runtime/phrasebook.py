"""Understands a sentence as this household means it, and finds how novel it is."""

import re
from dataclasses import replace
from pathlib import Path

from lyra_voice.core.errors import LyraError
from lyra_voice.core.meaning import Form, Naming, Request
from lyra_voice.language.familiar import is_familiar
from lyra_voice.language.understanding import Understander
from lyra_voice.learning import checkpoint
from lyra_voice.learning.model import Model
from lyra_voice.mind.state import State
from lyra_voice.runtime import routines
from lyra_voice.skill import Trait, Wanted
from lyra_voice.skills.media.choosing import cuts_a_name
from lyra_voice.skills.memory.facts import as_recall
from lyra_voice.skills.phrases import asking_about, confirming, teaching
from lyra_voice.text import phrasings
from lyra_voice.text.locale import Locale

_MARKS = " ,.:;?!\"'\u2018\u2019\u201c\u201d-"
_DRAG = 2  # failures of one phrase or word, after which Lyra asks what it means
_SURE = 0.7
_LONGEST_SENTENCE = 400  # characters


class Phrasebook:
    def __init__(self, understander: Understander, folder: Path) -> None:
        self._understand = understander.understand
        self._locale, self._skills = understander.locale, understander.skills
        self._folder = folder
        self._version: object = None
        self._model: Model | None = None

    def understand(
        self, state: State, text: str, confidence: float, *, called: bool = False
    ) -> Request:
        heard = self._understand(text, confidence)
        if called:
            heard = replace(heard, naming=Naming.CALLED)
        if not 0 < len(heard.sentence) <= _LONGEST_SENTENCE:
            return heard
        meant = self._lesson(state, heard) or self._routine(state, heard)
        meant = meant or self._phrase(state, heard)
        request = _as_heard(meant, heard) if meant else heard
        model = self._current_model()
        return replace(request, novelty=model.novelty(heard.sentence)) if model else request

    def _routine(self, state: State, heard: Request) -> Request | None:
        def step(sentence: str) -> Request:
            kept = state.records.get(phrasings.KIND, ())
            known = phrasings.find(kept, Request(sentence=sentence), self._locale)
            meant = self._understand(known.meaning if known and known.verified else sentence)
            return self._skills.rerouted(self._in_steps(meant), state.world())

        if state.dialogue.question and state.dialogue.question.wanted is Wanted.TEXT:
            return None
        timed = routines.timed(heard, step, self._locale, self._skills)
        if timed and cuts_a_name(timed, heard, state.world()):
            return None
        return timed or (None if (steps := self._in_steps(heard)) is heard else steps)

    def _in_steps(self, whole: Request) -> Request:
        return routines.in_steps(whole, self._understand, self._locale, self._skills)

    def _phrase(self, state: State, heard: Request) -> Request | None:
        called, question = heard.naming is Naming.CALLED, state.dialogue.question
        may_be_an_answer = question and (question.wanted is Wanted.CONSENT or not called)
        if self._is_reserved(heard) or (state.timekeeping.ring and heard.intent):
            return None
        known = phrasings.find(state.records.get(phrasings.KIND, ()), heard, state.locale)
        if known and known.verified:
            return None if may_be_an_answer else self._meaning(known.meaning)
        if question or not called:
            return None
        if known and known.worth_asking and (meant := self._meaning(known.meaning)):
            return confirming(known.phrase, meant)
        meant = self._with_own_words(state, heard)
        if not meant and (not heard.intent or heard.confidence < _SURE * heard.clarity):
            meant = as_recall(heard, state.records, state.locale)
        return meant or (None if heard.intent else _asking(state, heard))

    def _with_own_words(self, state: State, heard: Request) -> Request | None:
        """A word that was taught may stand in any sentence that makes no sense as it is."""
        if heard.intent and heard.confidence >= heard.clarity:
            return None
        words = self._locale.plain_words(heard.sentence)
        records = (each for each in state.records.get(phrasings.KIND, ()) if each.key in words)
        for known in map(phrasings.Phrasing.of, records):
            if known.verified and (
                meant := self._put_in(heard.sentence, known.phrase, known.meaning)
            ):
                return meant
        return None

    def _put_in(self, sentence: str, word: str, meaning: str) -> Request | None:
        key = phrasings.key_of(word, self._locale)
        parts = (
            meaning if phrasings.key_of(part, self._locale) == key else part
            for part in sentence.split()
        )
        meant = self._meaning(" ".join(parts))
        return meant if meant and meant.confidence >= 1 and not self._is_reserved(meant) else None

    def _meaning(self, sentence: str) -> Request | None:
        meant = self._in_steps(self._understand(sentence))
        return None if not meant.intent or meant.intent.startswith("answer.") else meant

    def _lesson(self, state: State, heard: Request) -> Request | None:
        failure = state.dialogue.struggle.fresh_failure(state.now.elapsed)
        if failure and (meaning := _answer(heard.sentence, failure, self._locale)):
            if failure.word and (meant := self._put_in(failure.phrase, failure.word, meaning)):
                return self._teaching(failure.word, meaning, meant)
            if (meant := self._meaning(meaning)) and not self._is_reserved(meant):
                return self._teaching(failure.phrase, meaning, meant) if failure.asked else meant
        named = _match("routine_opening", heard.sentence, self._locale)
        if not (opening := named or _match("opening", heard.sentence, self._locale)):
            return None
        rest, readings = heard.sentence[opening.end() :], []
        for gap in list(re.finditer(" ", rest))[: 2 * phrasings.LONGEST]:
            phrase, meaning = rest[: gap.start()], rest[gap.end() :].strip(_MARKS)
            joint = _match("routine_joint" if named else "joint", meaning, self._locale)
            meaning = meaning[joint.end() if joint else 0 :]
            if named:  # "starts a timer" is "start a timer"
                meaning = re.sub(self._locale["teaching"]["third_person"], r"\1\2", meaning)
            is_marked = phrase[-1] in _MARKS or bool(joint and joint.end())
            if "," in phrase and not is_marked:
                continue  # it is within the meaning
            meant = self._in_steps(self._understand(meaning))
            if meant.intent and meant.confidence >= _SURE:
                readings.append(((is_marked, meant.confidence), phrase, meaning, meant))
                if is_marked:
                    break
        if readings:
            _, phrase, meaning, meant = max(readings, key=lambda reading: reading[0])
            return self._teaching(phrase.strip(_MARKS), meaning, meant)
        return replace(teaching(), unfinished=True) if heard.naming is Naming.CALLED else None

    def _teaching(self, phrase: str, meaning: str, meant: Request) -> Request:
        alone, refusal = self._understand(phrase), ""
        if self._is_reserved(alone):
            refusal = "reserved"
        elif str(meant.intent).startswith("answer."):
            refusal = "no_answers"
        elif len(self._locale.plain_words(phrase)) > phrasings.LONGEST:
            refusal = "too_long"
        lesson = teaching(alone.sentence.strip(_MARKS) or phrase, meaning, refusal)
        return replace(lesson, unfinished=meant.unfinished)

    def _is_reserved(self, request: Request) -> bool:
        """A guess that it steers the talk does not count, unless the guess is "stop"."""
        if request.form is Form.EMPTY or request.intent == "control.stop":
            return True
        is_exact = request.confidence >= request.clarity
        return is_exact and self._skills.has(request.intent, Trait.RESERVED)

    def _current_model(self) -> Model | None:
        if (version := checkpoint.version(self._folder)) != self._version:
            self._version = version
            try:
                self._model = checkpoint.load_model(self._folder)
            except LyraError:  # it is gone, or whatever next writes it will report it
                self._model = None
        return self._model


def _asking(state: State, heard: Request) -> Request | None:
    """About the phrase, if it keeps failing, or else about a strange word that does."""
    failed, key = state.dialogue.struggle.drag, phrasings.key_of(heard.sentence, state.locale)
    if sum(phrasings.key_of(phrase, state.locale) == key for phrase in failed) == _DRAG:
        return asking_about(heard.sentence.strip(_MARKS))
    for word in state.locale.key_words(heard.sentence).values():
        is_strange = word.isalpha() and not is_familiar(word, state.locale)
        if (
            is_strange
            and sum(word in state.locale.plain_words(phrase) for phrase in failed) == _DRAG
        ):
            return asking_about(word, one_word=True)
    return None


def _answer(sentence: str, failure: phrasings.Failure, locale: Locale) -> str:
    """What follows "it means", or the word that was asked about and "means"."""
    first, _, rest = sentence.partition(" ")
    if failure.word and phrasings.key_of(first, locale) == failure.word:
        sentence = f"{locale['teaching']['pronoun']} {rest}"
    answer = _match("answer", sentence, locale)
    return sentence[answer.end() :].strip(_MARKS) if answer else ""


def _match(pattern: str, text: str, locale: Locale) -> re.Match[str] | None:
    return re.match(locale["teaching"][pattern], text, re.IGNORECASE)


def _as_heard(meant: Request, heard: Request) -> Request:
    def scaled(request: Request) -> Request:
        return replace(
            request,
            confidence=request.confidence * heard.clarity,
            clarity=heard.clarity,
            naming=heard.naming,
            then=request.then and scaled(request.then),
        )

    return replace(
        scaled(meant),
        sentence=heard.sentence,
        words=meant.words or heard.words,
        directed=heard.directed,
        name_said=heard.name_said,
        form=Form.REQUEST,
    )

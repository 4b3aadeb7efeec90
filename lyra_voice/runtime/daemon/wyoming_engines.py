"""Recognition and speech on Wyoming servers, with the local models standing in."""

from collections.abc import Callable, Iterable
from typing import Protocol

import numpy as np
import soxr

from lyra_voice.adapters.wyoming import RemoteRecogniser, RemoteVoice, WyomingError
from lyra_voice.core.sayable import Context
from lyra_voice.core.sound import Samples
from lyra_voice.hearing.recogniser import NOTHING, Recogniser, Transcript
from lyra_voice.speaking.clip import PEAK, Clip, Order, audible_span
from lyra_voice.text.locale import Locale

_CONFIDENCE = 0.85  # the protocol gives none

Warn = Callable[[str], None]
Synthesise = Callable[[Order], Iterable[Clip]]


class Transcribe(Protocol):
    def __call__(self, speech: Samples, context: Context, *, thorough: bool) -> Transcript: ...


def transcribing(
    uri: str, language: str, prompt: str, locally: Recogniser, warn: Warn
) -> Transcribe:
    server = RemoteRecogniser(uri, language)

    def transcribe(speech: Samples, context: Context, *, thorough: bool) -> Transcript:
        try:
            text = server.transcribe(speech, prompt).strip()
        except WyomingError as error:
            _report(error, warn)
            return locally.transcribe(speech, context, thorough=thorough)
        if not any(map(str.isalnum, text)):
            return NOTHING
        locally.vocabulary.expect(context.home)
        # A second opinion would double the wait, so only near misses are repaired.
        repaired = locally.vocabulary.respelled(text, _CONFIDENCE, lambda _words: text)
        return Transcript(repaired, _CONFIDENCE)

    return transcribe


def synthesising(
    uri: str, voice: str, locale: Locale, rate: int, locally: Synthesise, warn: Warn
) -> Synthesise:
    server = RemoteVoice(uri, voice or None)

    def synthesise(order: Order) -> Iterable[Clip]:
        words = locale.speech.speakable(order.sentence.split())
        try:
            sound, its_rate = server.synthesise(" ".join(words))
        except WyomingError as error:
            _report(error, warn)
            return locally(order)
        if not sound.any():
            return locally(order)
        sound = soxr.resample(sound * (PEAK / np.abs(sound).max()), its_rate, rate)
        start, end = audible_span(sound, rate)
        samples = np.pad(sound, (0, end))[start:end]
        # The protocol does not say where words end, so each gets its letters' share.
        letters = np.cumsum([len(word) + 1 for word in words])
        spoken = np.flatnonzero(samples)[-1]
        return [Clip(samples, tuple((letters * spoken // letters[-1]).tolist()))]

    return synthesise


def _report(error: WyomingError, warn: Warn) -> None:
    if not error.repeated:
        warn(f"{error} The local model stands in meanwhile.")

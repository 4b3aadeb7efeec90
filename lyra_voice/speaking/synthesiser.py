"""Piper, one sentence at a time, with the place of each word in the sound."""

import json
import math
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soxr
from numpy.typing import NDArray

from lyra_voice.core.errors import LyraError
from lyra_voice.core.sound import Samples
from lyra_voice.speaking import espeak, voice_graph
from lyra_voice.speaking.clip import PEAK, Clip, Order, audible_span
from lyra_voice.text.locale import Locale

_FIRST_FRAMES = 32  # a third of a second
_SPENDABLE = 0.6  # of the sound in hand, on making more; a voice must not run dry within a word
_UNSETTLED_SECONDS = 0.02  # at the end of a sound, which resampling treats differently
_KNEE = 0.8


class Synthesiser:
    def __init__(
        self, model: Path, rate: int, threads: int = 1, *, locale: Locale, steady: bool = False
    ) -> None:
        """`model` is a Piper voice, or else the espeak-ng program.

        A `steady` voice leaves out Piper's random variation, so it always says the same.
        """
        self._rate, self._locale = rate, locale
        self._program = model if model.suffix != ".onnx" else None
        if self._program:
            return
        from piper import PiperConfig, PiperVoice

        self._variation = 0.0 if steady else 1.0
        try:
            config = json.loads(Path(f"{model}.json").read_text(encoding="utf-8"))
            planner, self._vocoder = voice_graph.load(model, threads)
            self._voice = PiperVoice(session=planner, config=PiperConfig.from_dict(config))
        except Exception as error:
            raise LyraError(
                f"The voice {model} cannot be loaded ({type(error).__name__}). "
                "Run `lyra models fetch`, or correct speaking.voice."
            ) from error
        # A sentence's own peak is not known when it starts to play, so the voice has one gain.
        loud = Order(locale["language"]["loud_sentence"], 1.0, liveliness=0.0)
        frames, _ = self._plan(self._phonemes(loud.sentence), loud)
        *_, (sound, _) = self._vocode(frames, eager=False)
        self._gain = PEAK / max(float(np.abs(sound).max()), 1e-6)

    def synthesise(self, order: Order) -> Clip:
        *_, clip = self.stream(order, eager=False)
        return clip

    def stream(self, order: Order, *, eager: bool = True) -> Iterator[Clip]:
        """Ever longer beginnings of the sentence, and last the whole of it."""
        if self._program:
            yield espeak.spoken(self._program, order, self._rate, self._locale)
            return
        words = self._locale.speech.speakable(order.sentence.split())
        phonemes = self._phonemes(" ".join(words))
        if not any(map(str.isalpha, phonemes)):
            yield Clip(np.zeros(0, np.float32), (0,) * len(words))
            return
        frames, durations = self._plan(phonemes, order)
        word_ends = self._word_ends(words, phonemes, durations)
        for made, share in self._vocode(frames, eager=eager):
            sound = _limited(
                self._gain * soxr.resample(made, self._voice.config.sample_rate, self._rate)
            )
            start, end = audible_span(sound, self._rate)
            ends = np.maximum(word_ends * len(sound) / share - start, 0).astype(int)
            if share == 1:
                samples = np.pad(sound, (0, max(end - len(sound), 0)))[start:end]
                yield Clip(samples, tuple(np.minimum(ends, len(samples)).tolist()))
            elif end:
                samples = sound[start : min(end, len(sound) - int(_UNSETTLED_SECONDS * self._rate))]
                yield Clip(samples, tuple(ends[ends <= len(samples)].tolist()), growing=True)

    def _plan(self, phonemes: list[str], order: Order) -> tuple[Samples, NDArray[np.int64] | None]:
        from piper import SynthesisConfig

        voice, variation = self._voice, self._variation * order.liveliness
        settings = SynthesisConfig(
            length_scale=voice.config.length_scale / order.rate,
            noise_scale=voice.config.noise_scale * variation,
            noise_w_scale=voice.config.noise_w_scale * variation,
        )
        ids = voice.phonemes_to_ids(phonemes)
        frames, durations = voice.phoneme_ids_to_audio(ids, settings, include_alignments=True)
        return frames, durations

    def _vocode(self, frames: Samples, *, eager: bool) -> Iterator[tuple[Samples, float]]:
        """The sound so far, and what share of the whole that is."""
        if self._vocoder is None:
            yield frames, 1.0
            return
        count, sound, done = frames.shape[1], np.zeros(0, np.float32), 0
        step, started = _FIRST_FRAMES if eager else count, math.inf
        while done < count:
            began, until = time.perf_counter(), min(done + step, count)
            sound = np.append(sound, self._vocoder.run(frames, done, until))
            now, margins = time.perf_counter(), voice_graph.REACH * (2 if done else 1)
            in_hand = len(sound) / self._voice.config.sample_rate - max(now - started, 0)
            affordable = _SPENDABLE * in_hand / (now - began) * (until - done + margins)
            step, done = int(affordable) - 2 * voice_graph.REACH, until
            if done == count or step >= min(_FIRST_FRAMES, count - done):
                started = min(started, now)
                yield sound, done / count
            else:
                step = 2 * done

    def _phonemes(self, text: str) -> list[str]:
        known = self._voice.config.phoneme_id_map
        spaced = [phoneme for part in self._voice.phonemize(text) for phoneme in (*part, " ")]
        return [phoneme for phoneme in spaced[:-1] if phoneme in known]

    def _word_ends(
        self, words: list[str], phonemes: list[str], durations: NDArray[np.int64] | None
    ) -> NDArray[np.float64]:
        """As shares of the whole sound.

        espeak-ng joins some words ("in the") and splits others ("25"), so its spaces cannot be
        counted. Each word claims as many of the sentence's sounds as it has when said alone.
        """
        if durations is None or len(durations) != 2 * len(phonemes) + 3:
            durations = np.ones(2 * len(phonemes) + 3, np.int64)
        # The ids are a start mark, then each phoneme, each followed by padding, then an end mark.
        phoneme_ends = np.cumsum(durations)[3::2] / durations.sum()
        sound_ends = np.append(0, phoneme_ends[[phoneme.isalpha() for phoneme in phonemes]])
        claims = np.cumsum([sum(map(str.isalpha, self._phonemes(word))) for word in words])
        last_sounds = np.rint(claims * (len(sound_ends) - 1) / max(claims[-1], 1)).astype(int)
        return np.asarray(sound_ends[last_sounds])


def _limited(sound: Samples) -> Samples:
    """Rounds off the rare peak that is louder than the level check's."""
    over = np.maximum(np.abs(sound) - _KNEE, 0)
    room = 1 - _KNEE
    return np.asarray(sound - np.sign(sound) * (over - room * np.tanh(over / room)), np.float32)

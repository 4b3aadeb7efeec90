"""The espeak-ng program as a voice. It sounds like a machine, but needs no model."""

import io
import subprocess
import wave
from pathlib import Path

import numpy as np
import soxr

from lyra_voice.core.errors import LyraError
from lyra_voice.speaking.clip import PEAK, Clip, Order, audible_span
from lyra_voice.text.locale import Locale

_WORDS_A_MINUTE = 160
_PATIENCE_SECONDS = 30


def spoken(program: Path, order: Order, rate: int, locale: Locale) -> Clip:
    words = locale.speech.speakable(order.sentence.split())
    pace, voice = str(round(_WORDS_A_MINUTE * order.rate)), locale["sounds"]["espeak_voice"]
    done = subprocess.run(
        [program, "-v", voice, "-s", pace, "-b", "1", "--stdout", "--stdin"],
        input=" ".join(words).encode(),
        capture_output=True,
        timeout=_PATIENCE_SECONDS,
        check=False,
    )
    if done.returncode:
        raise LyraError(f"espeak-ng cannot speak {voice}; reinstall it, or change speaking.voice.")
    silence = Clip(np.zeros(0, np.float32), (0,) * len(words))
    if not done.stdout:
        return silence
    with wave.open(io.BytesIO(done.stdout)) as file:
        made = np.frombuffer(file.readframes(len(done.stdout)), np.int16).astype(np.float32)
        if not made.any():
            return silence
        sound = soxr.resample(made * (PEAK / np.abs(made).max()), file.getframerate(), rate)
    start, end = audible_span(sound, rate)
    samples = np.pad(sound, (0, end))[start:end].clip(-1, 1)
    # It does not say where words end, so each gets its letters' share.
    letters = np.cumsum([len(word) + 1 for word in words])
    return Clip(samples, tuple((letters * np.flatnonzero(samples)[-1] // letters[-1]).tolist()))

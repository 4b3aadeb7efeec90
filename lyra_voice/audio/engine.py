"""The work of the audio callbacks, the same for devices, pipes and the benchmark."""

import contextlib
import itertools
import os
import time

import numpy as np

from lyra_voice.audio.link import Link
from lyra_voice.audio.mixer import Mixer
from lyra_voice.audio.played import PlayedRing
from lyra_voice.audio.reflex import Reflex
from lyra_voice.audio.resample import FrameResampler
from lyra_voice.core.sound import FRAMES_PER_SECOND, SILENCE, Frame, Samples

_NOTHING = Frame(SILENCE)


class Engine:
    """Blocks are 10 ms long, at each device's own rate, shaped (samples, channels)."""

    def __init__(
        self,
        link: Link,
        doorbell: int,
        reflex: Reflex,
        input_rate: int,
        output_rate: int,
        hiss_db: float | None = None,
    ) -> None:
        """`hiss_db` is the level of a noise that keeps the speaker from going to sleep."""
        self._link = link
        self._doorbell = doorbell
        self._reflex = reflex
        self._from_microphone = FrameResampler(input_rate // FRAMES_PER_SECOND)
        self._from_speaker = FrameResampler(output_rate // FRAMES_PER_SECOND)
        self._mixer = Mixer(link, output_rate // FRAMES_PER_SECOND)
        self._played = PlayedRing()
        self._reference = SILENCE
        self._gain = 1.0
        self._muted = False
        self._block = np.zeros(output_rate // FRAMES_PER_SECOND, np.float32)
        hiss = np.random.default_rng(0).standard_normal((FRAMES_PER_SECOND, len(self._block)))
        level = 0 if hiss_db is None else 10 ** (hiss_db / 20)
        self._hiss = itertools.cycle(list((level * hiss).astype(np.float32)))
        os.set_blocking(doorbell, False)

    def exchange(self, heard: Samples, output: Samples) -> None:
        """One block each way. A voice in `heard` lowers this very `output`."""
        self.react(heard)
        self.play(output)
        self.note_played()
        self.pass_on()

    def react(self, heard: Samples) -> None:
        mono = heard[:, 0] if heard.shape[1] == 1 else heard.mean(axis=1)
        self._reflex.wary = bool(self._link.wary)
        self._reference = self._played.take(time.monotonic())
        self._muted = bool(self._link.muted)
        gain = (
            1.0 if self._muted else self._reflex.react(self._from_microphone(mono), self._reference)
        )
        self._gain = 1.0 if self._link.insistent else gain

    def play(self, output: Samples) -> None:
        self._block = self._mixer.next_block(self._gain)
        np.add(self._block[:, None], next(self._hiss)[:, None], out=output)

    def note_played(self) -> None:
        self._played.put(self._from_speaker(self._block), time.monotonic())

    def pass_on(self) -> None:
        """The work that can wait until the gain is applied: adapt, and feed hearing."""
        reflex, frame = self._reflex, _NOTHING
        if not self._muted:
            reflex.adapt()
            notes = reflex.echoing, reflex.voice, self._gain < 1, reflex.startled
            frame = Frame(reflex.clean, self._reference, *notes)
        self._link.put_frame(frame)
        # A full pipe means that the daemon has been rung already; a broken one, that it is gone.
        with contextlib.suppress(OSError):
            os.write(self._doorbell, b"\0")

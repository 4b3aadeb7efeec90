"""The work of the audio callbacks, the same for devices, pipes and the benchmark."""

import contextlib
import itertools
import os
import time

import numpy as np

from lyra_voice.audio.doze import BATCH, Doze
from lyra_voice.audio.link import Link
from lyra_voice.audio.mixer import Mixer
from lyra_voice.audio.played import PlayedRing
from lyra_voice.audio.reflex import Reflex
from lyra_voice.audio.resample import FrameResampler
from lyra_voice.core.sound import FRAMES_PER_SECOND, SILENCE, Frame, Samples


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
        self._doze = Doze()
        self._unjudged: Samples | None = None
        self._block = np.zeros(output_rate // FRAMES_PER_SECOND, np.float32)
        hiss = np.random.default_rng(0).standard_normal((FRAMES_PER_SECOND, len(self._block), 1))
        level = 0 if hiss_db is None else 10 ** (hiss_db / 20)
        self._hiss = itertools.cycle(list((level * hiss).astype(np.float32)))
        os.set_blocking(doorbell, False)

    def exchange(self, heard: Samples, output: Samples) -> None:
        """One block each way. A voice in `heard` lowers this very `output`."""
        self.react(heard)
        self.play(output)
        self.note_played()
        self.pass_on()

    @property
    def frames_may_wait(self) -> int:
        """How far the daemon may fall behind before it is rung."""
        return BATCH if self._doze.dozing else 1

    def react(self, heard: Samples) -> None:
        link = self._link
        mono = heard[:, 0] if heard.shape[1] == 1 else heard.mean(axis=1)
        self._reference = self._played.take(time.monotonic())
        frame = SILENCE if link.muted else self._from_microphone(mono)
        at_rest = bool(link.at_rest) and not link.has_speech
        if np.count_nonzero(mono):
            link.last_live_frame = link.frames_written
        self._unjudged = frame if self._doze.skips(frame, at_rest) or link.muted else None
        self._gain = 1.0
        if self._unjudged is None:
            self._reflex.wary = bool(link.wary)
            gain = self._reflex.react(frame, self._reference)
            self._gain = 1.0 if link.insistent else gain

    def play(self, output: Samples) -> None:
        self._block = self._mixer.next_block(self._gain)
        np.add(self._block[:, None], next(self._hiss), out=output)

    def note_played(self) -> None:
        self._link.blocks_played += 1
        silent = self._doze.dozing and not np.count_nonzero(self._block)
        self._played.put(SILENCE if silent else self._from_speaker(self._block), time.monotonic())

    def pass_on(self) -> None:
        """The work that can wait until the gain is applied: adapt, and feed hearing."""
        reflex, link = self._reflex, self._link
        if self._unjudged is None:
            reflex.adapt()
            notes = reflex.echoing, reflex.voice, self._gain < 1, reflex.startled
            link.put_frame(Frame(reflex.clean, self._reference, *notes))
        else:
            link.put_frame(Frame(reflex.let_pass(self._unjudged)))
        if link.frames_written - link.frames_read >= self.frames_may_wait:
            # A full pipe means that the daemon was rung already; a broken one, that it is gone.
            with contextlib.suppress(OSError):
                os.write(self._doorbell, b"\0")

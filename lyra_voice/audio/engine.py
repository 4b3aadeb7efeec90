"""The audio callbacks, the same for devices, pipes and the benchmark. See `native/engine.c`."""

import ctypes
import os

from lyra_voice.audio.link import Link
from lyra_voice.audio.mixer import Mixer
from lyra_voice.audio.native import Part, library
from lyra_voice.audio.reflex import Reflex
from lyra_voice.audio.resample import resampler
from lyra_voice.core.sound import FRAMES_PER_SECOND, Samples

BATCH = 10
"""Frames that wait for the daemon together, while the room is calm."""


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
        monitor: Part | None = None,
    ) -> None:
        """`hiss_db` is the level of a noise that keeps the speaker from going to sleep."""
        os.set_blocking(doorbell, False)
        self._heard, self._output = (
            rate // FRAMES_PER_SECOND for rate in (input_rate, output_rate)
        )
        resamplers = map(resampler, (self._heard, self._output, self._output))
        parts = reflex, monitor, Mixer(link, self._output), *resamplers
        hiss = 0.0 if hiss_db is None else 10 ** (hiss_db / 20)
        self._part = part = Part("engine")
        part.start(link.memory, *parts, doorbell, BATCH, hiss)
        self._exchange, self._react, self._play = map(part.method, ("exchange", "react", "play"))
        self._pass_on = part.method("pass_on")
        self._frames_may_wait = part.method("frames_may_wait", returns=ctypes.c_int)

    def exchange(self, heard: Samples, output: Samples) -> None:
        """One block each way. A voice in `heard` lowers this very `output`."""
        self._exchange(*_block(heard, self._heard), *_block(output, self._output))

    def react(self, heard: Samples) -> None:
        self._react(*_block(heard, self._heard))

    def play(self, output: Samples) -> None:
        self._play(*_block(output, self._output))

    def pass_on(self) -> None:
        """Hands the daemon what `react` made of its block."""
        self._pass_on()

    @property
    def frames_may_wait(self) -> int:
        """How far the daemon may fall behind before it is rung."""
        return int(self._frames_may_wait())

    def callback(self, inputs: int, outputs: int) -> "Callback":
        """For a stream with so many channels each way."""
        return Callback(self._part, inputs, outputs)


class Callback(Part):
    """Two addresses for PortAudio, which hold for as long as this object lives."""

    def __init__(self, engine: Part, inputs: int, outputs: int) -> None:
        super().__init__("stream")
        self.start(engine, inputs, outputs)
        self.function = ctypes.cast(library().stream_callback, ctypes.c_void_p).value
        self.data = self.memory.ctypes.data

    @property
    def thread(self) -> int:
        """The system's id of the one that runs it, or 0 if none has."""
        return int(self.method("thread", returns=ctypes.c_int)())


def _block(samples: Samples, length: int) -> tuple[object, int]:
    """Its address and its channels. ctypes refuses an array that is too short, or has gaps."""
    channels = samples.shape[1]
    return (ctypes.c_float * (length * channels)).from_buffer(samples), channels

"""Runs the engine on standard input and output: raw 16 kHz mono signed 16-bit, both ways."""

import contextlib
import os
import time

import numpy as np

from lyra_voice.audio.engine import Engine
from lyra_voice.audio.link import Link
from lyra_voice.core.sound import FRAME, FRAME_SECONDS, from_pcm, to_pcm

_FRAME_BYTES = 2 * FRAME
_LONGEST_LIVE_BURST = 0.5  # seconds that a recorder may deliver at once
_POLL_SECONDS = 0.0002


def pump(engine: Engine, link: Link) -> None:
    """Returns at the end of input, or once nobody reads the output."""
    output = np.zeros((FRAME, 1), np.float32)
    pace = _Pace(link)
    with contextlib.suppress(BrokenPipeError):
        if link.owes_output:  # an earlier process was killed
            os.write(1, bytes(_FRAME_BYTES))
            link.owes_output = False
        while len(pcm := _read_frame()) == _FRAME_BYTES:
            link.owes_output = True
            pace.wait(engine.frames_may_wait)
            engine.react(from_pcm(pcm)[:, None])
            engine.play(output)
            os.write(1, to_pcm(output) if np.count_nonzero(output) else bytes(_FRAME_BYTES))
            link.owes_output = False
            engine.pass_on()


def _read_frame() -> bytes:
    pcm = b""
    while len(pcm) < _FRAME_BYTES and (more := os.read(0, _FRAME_BYTES - len(pcm))):
        pcm += more
    return pcm


class _Pace:
    """Holds back input that comes faster than real time, and never live input.

    A file would otherwise be over before its first word was recognised. It runs as fast as
    hearing can follow, and in real time while a model works, so answers come when they would live.
    """

    def __init__(self, link: Link) -> None:
        self._link = link
        self._due = time.monotonic() - _LONGEST_LIVE_BURST

    def wait(self, frames_may_wait: int) -> None:
        link = self._link
        self._due = max(self._due + FRAME_SECONDS, time.monotonic() - _LONGEST_LIVE_BURST)
        while (now := time.monotonic()) < self._due:
            if link.frames_written - link.frames_read < frames_may_wait and not link.thinking:
                self._due = now
                return
            time.sleep(_POLL_SECONDS)

"""A loudspeaker, a room and a microphone, one frame at a time, so that a loop can be closed.

What is played is soft-clipped, delayed on a drifting clock, convolved with an impulse response
and mixed with noise and a person. `Faults` adds what real devices do.
The same seed gives the same samples.
"""

import argparse
import csv
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import numpy as np
import soundfile
import soxr

from lab.device_faults import CheapMicrophone, CheapSpeaker, Faults, Wander
from lyra_voice.core.sound import FRAME, FRAMES_PER_SECOND, RATE, Samples

Split = Literal["tune", "report"]

_SINC_REACH = 24
_LONGEST_DELAY = RATE * 3 // 10


class Room:
    """`hear` takes the frame that is played and returns the frame that is recorded meanwhile.

    `clipping` is the drive k of tanh(kx)/k: 0 is linear, and 2 takes 30% off a peak of 0.6.
    `noise_db` is in dB below full scale; None is digital silence. `echo_gain_db` is the mean gain
    from 200 to 4000 Hz; None is headphones. `Room(np.ones(1), delay_ms=0, noise_db=None,
    echo_gain_db=0)` is a digital loopback. `echo_gain_db` and `delay_ms` may be changed between
    frames, and `move` changes the response.
    """

    def __init__(
        self,
        impulse_response: Samples,
        *,
        delay_ms: float = 40.0,
        drift_ppm: float = 0.0,
        clipping: float = 0.0,
        noise_db: float | None = -65.0,
        echo_gain_db: float | None = -6.0,
        faults: Faults | None = None,
        seed: int = 0,
    ) -> None:
        self.delay_ms = delay_ms
        self.echo_gain_db = echo_gain_db
        self.echo = np.zeros(FRAME, np.float32)  # the echo alone, in the last frame heard
        self._drift = drift_ppm * 1e-6 * FRAME
        self._drifted = 0.0
        self._clipping = clipping
        self._noise = 0.0 if noise_db is None else 10 ** (noise_db / 20)
        self._random = np.random.default_rng(seed)
        self._line = np.zeros(RATE)
        self._arrived = np.zeros(2 * FRAME, np.float32)
        self._spectra = np.zeros((0, FRAME + 1), np.complex64)
        self.move(impulse_response)
        self._faults = faults = faults or Faults()
        self._chance = chance = np.random.default_rng([seed, 1])
        self._speaker, self._microphone = CheapSpeaker(faults), CheapMicrophone(faults, chance)
        self._sway, self._travel = Wander(chance), Wander(chance)
        self._travelled = faults.travel * self._travel.next()
        self._second_path = _partitioned(np.append(np.zeros(9), generated_response(seed, 0.1)[9:]))
        self._swayed = 0.0

    def move(self, impulse_response: Samples) -> None:
        """Change the response, as when the device is carried somewhere else."""
        self._response = _partitioned(impulse_response)
        kept = self._spectra[: len(self._response)]
        self._spectra = np.pad(kept, ((0, len(self._response) - len(kept)), (0, 0)))

    def hear(self, played_frame: Samples, person_frame: Samples | None = None) -> Samples:
        drive, played_frame = self._clipping, self._speaker.bend(played_frame)
        self._line[:-FRAME] = self._line[FRAME:]
        self._line[-FRAME:] = np.tanh(drive * played_frame) / drive if drive else played_frame
        self._arrived[:FRAME] = self._arrived[FRAME:]
        self._arrived[FRAME:] = self._delayed()
        self._spectra[1:] = self._spectra[:-1]
        self._spectra[0] = np.fft.rfft(self._arrived)
        gain = 0.0 if self.echo_gain_db is None else 10 ** (self.echo_gain_db / 20)
        self.echo = gain * np.fft.irfft((self._spectra * self._response).sum(axis=0))[FRAME:]
        if self._faults.sway:
            self.echo += gain * self._passing()
        mic = self.echo + self._noise * self._random.standard_normal(FRAME, np.float32)
        if person_frame is not None:
            mic = mic + person_frame
        return np.clip(self._microphone.record(mic, 0.1 * gain), -1, 1).astype(np.float32)

    def _passing(self) -> np.ndarray:
        before, self._swayed = self._swayed, self._faults.sway * self._sway.next()
        echo = sum(
            self._spectra[: len(self._second_path)] * self._second_path[: len(self._spectra)]
        )
        return np.fft.irfft(echo)[FRAME:] * np.linspace(before, self._swayed, FRAME)

    def _delayed(self) -> np.ndarray:
        faults = self._faults
        if faults.slips and self._chance.random() < faults.slips / 60 / FRAMES_PER_SECOND:
            self.delay_ms = np.clip(self.delay_ms + self._chance.uniform(-20, 20), 10, 300)
        delay = round(self.delay_ms * RATE / 1000)
        if not self._drift and not faults.travel:
            return self._line[RATE - FRAME - delay : RATE - delay]
        # Two clocks can't part for ever: at either end of the range, a frame slips.
        if delay + self._drifted < _SINC_REACH + 1:
            self._drifted += FRAME
        elif delay + self._drifted > _LONGEST_DELAY + FRAME:
            self._drifted -= FRAME
        before = self._interpolated(delay + self._drifted)
        travelled, self._travelled = self._travelled, faults.travel * self._travel.next()
        self._drifted += self._drift + self._travelled - travelled
        after = self._interpolated(delay + self._drifted)
        return before + (after - before) * np.arange(FRAME) / FRAME

    def _interpolated(self, delay: float) -> np.ndarray:
        whole = int(delay)
        at = np.arange(-_SINC_REACH, _SINC_REACH + 1) - (delay - whole)
        kernel = np.sinc(at) * np.cos(at * np.pi / (2 * _SINC_REACH + 2)) ** 2
        end = RATE - whole + _SINC_REACH
        return np.convolve(self._line[end - FRAME - 2 * _SINC_REACH : end], kernel, "valid")


def _partitioned(impulse_response: Samples) -> np.ndarray:
    """With a mean gain of 1 from 200 to 4000 Hz."""
    size = max(len(impulse_response), RATE)
    speech_band = np.fft.rfft(impulse_response, size)[200 * size // RATE : 4000 * size // RATE]
    response = impulse_response / np.sqrt(np.mean(np.abs(speech_band) ** 2))
    blocks = np.pad(response, (0, -len(response) % FRAME)).reshape(-1, FRAME)
    return np.fft.rfft(blocks, 2 * FRAME).astype(np.complex64)


def generated_response(seed: int, rt60: float = 0.35) -> Samples:
    """A direct sound, then a decaying diffuse tail that holds as much energy again."""
    seconds = np.arange(int(rt60 * RATE)) / RATE
    tail = np.random.default_rng(seed).standard_normal(len(seconds)) * 10 ** (-3 * seconds / rt60)
    tail[: RATE * 3 // 1000] = 0
    response = tail / np.linalg.norm(tail)
    response[0] = 1
    return np.convolve(response, [0.2, 0.7, 0.1]).astype(np.float32)


def read(path: Path) -> Samples:
    """The first channel of a sound file, at Lyra's rate."""
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return samples[:, 0] if rate == RATE else soxr.resample(samples[:, 0], rate, RATE)


def index(folder: Path) -> list[dict[str, str]]:
    with (folder / "index.tsv").open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def split_of(name: str) -> Split:
    """A fixed two in five of all names are for tuning; figures are reported on the rest."""
    return "tune" if zlib.crc32(name.encode()) % 5 < 2 else "report"


def scene_arguments(description: str, scenes: Iterable[str]) -> argparse.Namespace:
    """The data's folder, the scenes to run, and the side of the split."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("scenes", nargs="*", help=", ".join(scenes))
    parser.add_argument("--split", choices=["tune", "report"], default="report")
    return parser.parse_intermixed_args()


def measured_responses(data: Path, split: Split) -> dict[str, Samples]:
    """By file name. Two responses of the same room fall on the same side of the split."""
    rows = [row for row in index(data / "rooms") if split_of(row["label"]) == split]
    return {row["file"]: read(data / "rooms" / row["file"]) for row in rows}


def spoken_words(data: Path, split: Split) -> list[tuple[str, Samples]]:
    """(word, recording) for the speakers on one side of the split."""
    rows = [row for row in index(data / "words") if split_of(row["speaker"]) == split]
    return [(row["label"], read(data / "words" / row["file"])) for row in rows]

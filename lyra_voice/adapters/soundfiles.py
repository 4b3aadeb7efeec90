"""Sound files in, in any format that FFmpeg knows, and WAV files out."""

import itertools
import wave
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from lyra_voice.core.errors import LyraError
from lyra_voice.core.sound import FRAME, RATE, Samples, to_pcm


def read_frames(path: Path) -> Iterator[Samples]:
    """The file as 10 ms frames, a little at a time, so that its length does not matter."""
    fix = "Give a sound file such as WAV, FLAC, MP3 or Ogg."
    try:
        # FFmpeg would take some names for addresses, and follow those in a playlist.
        with (
            path.open("rb") as file,
            av.open(file, "r", options={"protocol_whitelist": "none"}) as container,
        ):
            if not container.streams.audio:
                raise LyraError(f"{path} holds no audio. {fix}")
            # A recorded stream, or files that were joined, may change their form on the way.
            for _, chunks in itertools.groupby(container.decode(audio=0), _form):
                resampler = av.AudioResampler("flt", rate=RATE, frame_size=FRAME)
                for chunk in itertools.chain(chunks, [None]):
                    yield from map(_whole_frame, resampler.resample(chunk))
    except av.FFmpegError:
        raise LyraError(f"{path} is not audio, or is damaged. {fix}") from None
    except OSError as error:
        raise LyraError(f"Cannot read {path}: {error.strerror}. {fix}") from None


def _form(chunk: av.AudioFrame) -> object:
    return chunk.rate, chunk.format.name, chunk.layout.name


def _whole_frame(chunk: av.AudioFrame) -> Samples:
    """FFmpeg's own mix takes a row of microphones for surround sound, and overloads."""
    samples = np.nan_to_num(chunk.to_ndarray()).reshape(chunk.samples, -1).mean(axis=1)
    return np.pad(np.clip(samples, -1, 1), (0, FRAME - len(samples)))


def write_wav(path: Path, samples: Samples) -> None:
    try:
        with path.open("wb") as file, wave.open(file, "wb") as wav:
            wav.setparams((1, 2, RATE, 0, "NONE", ""))
            wav.writeframes(to_pcm(samples))
    except OSError as error:
        raise LyraError(f"Cannot write {path}: {error.strerror}. Choose another file.") from None

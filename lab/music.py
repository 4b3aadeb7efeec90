"""Music to test with: generated tunes, in files of any format and with any tags."""

from pathlib import Path

import av
import numpy as np
import soundfile

from lyra_voice.core.sound import Samples

_CODECS = {
    ".mp3": "libmp3lame",
    ".flac": "flac",
    ".opus": "libopus",
    ".m4a": "aac",
    ".aac": "aac",
    ".wav": "pcm_s16le",
}


def tones(seconds: float, rate: int, *hertz: float) -> Samples:
    """One in each channel."""
    turns = np.outer(np.arange(round(seconds * rate)) / rate, hertz)
    return (0.3 * np.sin(2 * np.pi * turns)).astype(np.float32)


def write(path: Path, sound: Samples, rate: int, **tags: str) -> Path:
    """`sound` is shaped (samples, channels)."""
    path.parent.mkdir(parents=True, exist_ok=True)
    layout = ("mono", "stereo")[sound.shape[1] - 1]
    if path.suffix == ".ogg":  # FFmpeg's own Vorbis encoder is only an experiment
        soundfile.write(path, sound, rate)
        return path
    with av.open(str(path), "w") as container:
        stream = container.add_stream(_CODECS[path.suffix], rate, layout=layout)
        container.metadata.update(tags)
        frame = av.AudioFrame.from_ndarray(sound.reshape(1, -1), "flt", layout)
        frame.sample_rate = rate
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path

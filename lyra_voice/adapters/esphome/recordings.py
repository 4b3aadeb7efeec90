"""Fetches and decodes the sound of an announcement."""

import io
import time

import av
import httpx
import numpy as np

from lyra_voice.adapters.http.client import certificates
from lyra_voice.core.errors import LyraError
from lyra_voice.core.sound import Samples

LONGEST_SECONDS = 180
_PATIENCE_SECONDS = 20.0
_MOST_BYTES = 40_000_000


def fetch(url: str, rate: int) -> Samples:
    """Raises `LyraError` with the cause. It leaves out the address, which may hold a signature."""
    try:
        return _decode(_download(url), rate)
    except httpx.HTTPStatusError as error:
        raise LyraError(f"its server answers HTTP {error.response.status_code}") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError):
        raise LyraError("it cannot be fetched. Check Home Assistant's local URL") from None
    except (av.FFmpegError, IndexError, ValueError):
        raise LyraError("it is not audio, or is damaged") from None


def _download(url: str) -> io.BytesIO:
    file, end = io.BytesIO(), time.monotonic() + _PATIENCE_SECONDS
    with httpx.stream(
        "GET",
        url,
        headers={"User-Agent": "lyra-voice", "Accept-Encoding": "identity"},
        timeout=_PATIENCE_SECONDS,
        verify=certificates(),
        trust_env=False,
        follow_redirects=True,
    ) as response:
        for chunk in response.raise_for_status().iter_raw():
            file.write(chunk)
            if file.tell() > _MOST_BYTES or time.monotonic() > end:
                raise LyraError("it does not end. Play a stream as media")
    file.seek(0)
    return file


def _decode(file: io.BytesIO, rate: int) -> Samples:
    pieces, length, resampler = [], 0, av.AudioResampler("fltp", rate=rate)
    # FFmpeg would follow the addresses in a playlist.
    with av.open(file, "r", options={"protocol_whitelist": "none"}) as container:
        for frame in container.decode(audio=0):
            for chunk in resampler.resample(frame):
                pieces.append(chunk.to_ndarray().mean(axis=0))
                length += chunk.samples
            if length > LONGEST_SECONDS * rate:
                raise LyraError(f"it lasts over {LONGEST_SECONDS} seconds. Play it as media")
    sound: Samples = np.clip(np.nan_to_num(np.concatenate(pieces)), -1, 1).astype(np.float32)
    return sound

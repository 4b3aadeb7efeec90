"""From a file, an address or a noise's name to stereo samples, through FFmpeg."""

import contextlib
import itertools
import re
from collections.abc import Generator, Iterator
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from lyra_voice.core.media import NOISE
from lyra_voice.core.sound import Samples
from lyra_voice.media import noises

# FFmpeg goes by what a file holds, and some of its formats name other files or addresses to open.
_FORMATS = "mp3,flac,ogg,mov,aac,wav,w64,aiff,asf,matroska,wv,ape"
_OF_A_FILE = {"protocol_whitelist": "file", "format_whitelist": _FORMATS}
_OF_A_STREAM = {
    "protocol_whitelist": "http,https,tcp,tls,crypto,httpproxy",
    "format_whitelist": f"{_FORMATS},hls,mpegts",
    "probesize": "32768",
}
_PATIENCE = 8.0  # seconds, for a server
_LARGEST_LIST = 65_536  # bytes
_BLOCKS_A_SECOND = 4
_MOST_BAD_PACKETS = 50  # in a row


class UnplayableError(Exception):
    """Its message holds no address, which may hold a key."""


def is_remote(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def decoded(location: str, rate: int) -> Generator[Samples, None, bool]:
    """Blocks shaped (samples, 2). Returns whether that was all of something of a known length."""
    if location.startswith(NOISE):
        yield from noises.generated(location.removeprefix(NOISE), rate)
    with opened(location) as (container, stream):
        sounded = False
        for block in _resampled(_frames(container, stream), rate):
            sounded = True
            yield block
        if not sounded:
            raise UnplayableError("it holds no sound")
        return bool(container.size > 0 and container.duration)  # live HLS has its list's size


@contextlib.contextmanager
def opened(location: str) -> Iterator[tuple[Any, Any]]:
    """The container, and its sound."""
    import av

    try:
        with contextlib.ExitStack() as stack:
            if is_remote(location):
                options: dict[str, Any] = {"options": _OF_A_STREAM, "timeout": _PATIENCE}
                source = _stream_at(location)
            else:
                options, source = {"options": _OF_A_FILE}, f"file:{location}"
            container = stack.enter_context(av.open(source, metadata_errors="replace", **options))
            if not container.streams.audio:
                raise UnplayableError("it holds no sound")
            yield container, container.streams.audio[0]
    except (av.FFmpegError, OSError, ValueError) as error:
        raise UnplayableError(getattr(error, "strerror", None) or type(error).__name__) from None


def _stream_at(address: str) -> str:
    """Many stations publish a list that names the stream."""
    if not urlsplit(address).path.lower().endswith((".m3u", ".pls")):
        return address
    import httpx

    try:
        with httpx.stream("GET", address, timeout=_PATIENCE, follow_redirects=True) as response:
            text = next(response.raise_for_status().iter_text(_LARGEST_LIST), "")
    except httpx.HTTPError as error:
        raise UnplayableError(type(error).__name__) from None
    found = re.search(r"^\W?(?:File\d+=)?(https?://\S+)", text, re.MULTILINE | re.IGNORECASE)
    return found[1] if found and "#EXT-X-" not in text else address


def _frames(container: Any, stream: Any) -> Iterator[Any]:
    """A damaged packet is passed over, as any player does."""
    import av

    bad = 0
    for packet in container.demux(stream):
        try:
            yield from packet.decode()
            bad = 0
        except av.InvalidDataError:
            if (bad := bad + 1) > _MOST_BAD_PACKETS:
                raise


def _resampled(frames: Iterator[Any], rate: int) -> Iterator[Samples]:
    """A stream may change its format between two songs."""
    import av

    for (_, _, layout), run in itertools.groupby(
        frames, lambda frame: (frame.sample_rate, frame.format.name, frame.layout.name)
    ):
        # FFmpeg would make a mono sound 3 dB softer in spreading it.
        channels = 1 if av.AudioLayout(layout).nb_channels == 1 else 2
        # More threads would outlive the track, until the next collection of garbage.
        resampler = av.AudioResampler(
            "flt", ("mono", "stereo")[channels - 1], rate, rate // _BLOCKS_A_SECOND, threads=1
        )
        for frame in itertools.chain(run, [None]):
            if frame:
                frame.pts = None
            for block in resampler.resample(frame):
                samples = np.nan_to_num(block.to_ndarray().reshape(-1, channels))
                yield np.broadcast_to(samples, (len(samples), 2))

"""Recognition and speech on Wyoming servers, for callers that fall back to a local model."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar
from urllib.parse import urlsplit

import numpy as np
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.event import Event, async_read_event, async_write_event
from wyoming.info import Describe
from wyoming.tts import Synthesize, SynthesizeVoice

from lyra_voice.core.errors import ConfigError
from lyra_voice.core.limits import LONGEST_TEXT
from lyra_voice.core.sound import RATE, Samples, from_pcm, to_pcm

_GREETING_SECONDS = 1.5
_FIRST_REST, _LONGEST_REST = 15.0, 240.0
_LETTERS_PER_SECOND = 15
_MOST_BYTES = 30_000_000
_RATES = range(8_000, 192_001)

_Result = TypeVar("_Result")


class WyomingError(Exception):
    """The server is down, slow or talks nonsense."""

    def __init__(self, message: str, *, repeated: bool = False) -> None:
        super().__init__(message)
        self.repeated = repeated
        """The last request failed too, so the log has it already."""


class RemoteRecogniser:
    def __init__(self, uri: str, language: str, patience: float = 3.0) -> None:
        """An answer may take `patience` seconds, and as long as the speech itself."""
        self._server = _Server(uri, "asr", patience)
        self._language = language

    def transcribe(self, samples: Samples, prompt: str = "") -> str:
        """A server may ignore the prompt. Raises `WyomingError`."""
        request = Transcribe(language=self._language).event()
        if prompt:
            request.data["transcript_terms"] = [prompt]
        chunks = [
            AudioChunk(RATE, 2, 1, to_pcm(samples[start : start + RATE])).event()
            for start in range(0, len(samples), RATE)
        ]
        if not chunks:
            return ""
        events = [request, AudioStart(RATE, 2, 1).event(), *chunks, AudioStop().event()]
        return self._server.ask(events, _transcript, len(samples) / RATE)


class RemoteVoice:
    def __init__(self, uri: str, voice: str | None = None, patience: float = 3.0) -> None:
        """An answer may take `patience` seconds, and as long as it would take to say."""
        self._server = _Server(uri, "tts", patience)
        self._voice = SynthesizeVoice(name=voice) if voice else None

    def synthesise(self, text: str) -> tuple[Samples, int]:
        """Mono samples and their rate. Raises `WyomingError`."""
        if not any(map(str.isalnum, text)):  # a server's silence would look like a fault
            return np.zeros(0, np.float32), RATE
        request = Synthesize(text.encode(errors="ignore").decode(), self._voice).event()
        return self._server.ask([request], _speech, len(text) / _LETTERS_PER_SECOND)


class _Reader(asyncio.StreamReader):
    """Refuses a length that no answer has, before waiting for that many bytes."""

    _allowance = _MOST_BYTES

    async def readexactly(self, n: int) -> bytes:
        self._allowance -= n
        if self._allowance < 0:
            raise ValueError("its answer is too long")
        return await super().readexactly(n)

    async def event(self, *types: str) -> Event:
        """The next event of one of these types."""
        while event := await async_read_event(self):
            if event.type == "error":
                raise ValueError(f"it reports {str(event.data.get('text'))[:200]!r}")
            if event.type in types:
                return event
        raise ValueError("it hung up, or does not speak Wyoming")


async def _transcript(reader: _Reader) -> str:
    text = Transcript.from_event(await reader.event("transcript")).text
    if not isinstance(text, str) or len(text) > LONGEST_TEXT:
        raise ValueError("its transcript is not a sentence")
    return " ".join(text.encode(errors="ignore").decode().split())


async def _speech(reader: _Reader) -> tuple[Samples, int]:
    chunks = []
    while (event := await reader.event("audio-chunk", "audio-stop")).type == "audio-chunk":
        chunks.append(AudioChunk.from_event(event))
    pcm = b"".join(chunk.audio for chunk in chunks)
    if not pcm:
        raise ValueError("it sent no sound")
    (rate, width, channels), *others = {(c.rate, c.width, c.channels) for c in chunks}
    if others or rate not in _RATES or width != 2 or channels not in (1, 2):
        raise ValueError("its sound is not 16-bit mono or stereo at one usual rate")
    return from_pcm(pcm).reshape(-1, channels).mean(axis=1), int(rate)


class _Server:
    """One connection for each request. After a failure it is left alone, longer each time."""

    def __init__(self, uri: str, service: str, patience: float) -> None:
        try:
            parts = urlsplit(uri if "://" in uri else f"tcp://{uri}")
            self._host, self._port = parts.hostname or "", parts.port or 0
            usable = parts.scheme == "tcp" and self._host and self._port
        except ValueError:
            usable = False
        if not usable:
            raise ConfigError(f"{uri!r} is not a Wyoming server's address. Write tcp://HOST:PORT.")
        self._uri, self._service, self._patience = uri, service, patience
        self._answered = False
        self._failure = ""
        self._rest = self._rests_until = 0.0

    def ask(
        self, events: Iterable[Event], read: Callable[[_Reader], Awaitable[_Result]], work: float
    ) -> _Result:
        if time.monotonic() < self._rests_until:
            raise WyomingError(self._failure, repeated=True)
        # Not asyncio.run, which would wait for a name look-up that hangs.
        loop = asyncio.new_event_loop()
        try:
            result = loop.run_until_complete(self._exchange(events, read, self._patience + work))
        except TimeoutError:
            raise self._failed("it is too slow") from None
        except (OSError, ValueError) as error:
            raise self._failed(str(error)) from error
        except (EOFError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise self._failed("its answer is malformed") from error
        finally:
            loop.close()
        self._answered, self._rest = True, 0.0
        return result

    def _failed(self, reason: str) -> WyomingError:
        repeated, self._answered = self._rest > 0, False
        self._rest = min(2 * self._rest, _LONGEST_REST) or _FIRST_REST
        self._rests_until = time.monotonic() + self._rest
        self._failure = f"Cannot use the Wyoming server at {self._uri}: {reason}."
        return WyomingError(self._failure, repeated=repeated)

    async def _exchange(
        self, events: Iterable[Event], read: Callable[[_Reader], Awaitable[_Result]], seconds: float
    ) -> _Result:
        loop, reader = asyncio.get_running_loop(), _Reader()
        async with asyncio.timeout(_GREETING_SECONDS) as limit:
            transport, protocol = await loop.create_connection(
                lambda: asyncio.StreamReaderProtocol(reader), self._host, self._port
            )
            try:
                writer = asyncio.StreamWriter(transport, protocol, reader, loop)
                # A hung server, or one of the other kind, shows here, before any speech is sent.
                if not self._answered:
                    await async_write_event(Describe().event(), writer)
                    if not (await reader.event("info")).data.get(self._service):
                        raise ValueError(f"it offers no {self._service} service")
                limit.reschedule(loop.time() + seconds)
                for event in events:
                    await async_write_event(event, writer)
                return await read(reader)
            finally:
                transport.abort()
                await asyncio.sleep(0)  # the socket closes on the loop's next turn

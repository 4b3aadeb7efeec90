"""The Wyoming clients, against a loopback server built on the protocol's own library."""

import asyncio
import socket
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from wyoming.asr import Transcript, TranscriptChunk
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event
from wyoming.server import AsyncEventHandler

from lyra_voice import ConfigError
from lyra_voice.adapters import wyoming
from lyra_voice.adapters.wyoming import RemoteRecogniser, RemoteVoice, WyomingError
from lyra_voice.core.sound import RATE, to_pcm

TONE = (np.sin(np.arange(RATE * 3 // 2) / 9) / 2).astype(np.float32)
HANG_UP = None


class Handler(AsyncEventHandler):
    def __init__(self, server, *streams):
        super().__init__(*streams)
        self.server = server
        server.connections += 1

    async def handle_event(self, event):
        self.server.received.append(event)
        replies = {"describe": self.server.info, "audio-stop": self.server.answer}
        for reply in (replies | {"synthesize": self.server.answer}).get(event.type, ()):
            if reply is HANG_UP:
                return False
            if isinstance(reply, bytes):
                self.writer.write(reply)
            else:
                await self.write_event(reply if isinstance(reply, Event) else reply.event())
        return True


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(wyoming, "_GREETING_SECONDS", 30)
    state = SimpleNamespace(connections=0, received=[], answer=[Transcript(" Hello  there.\n")])
    state.info = [Event("info", {"asr": [{"name": "ears"}], "tts": [{"name": "mouth"}]})]
    listener = socket.create_server(("127.0.0.1", 0))
    state.uri = f"tcp://127.0.0.1:{listener.getsockname()[1]}"
    finished = threading.Event()

    async def serve():
        async with await asyncio.start_server(lambda *s: Handler(state, *s).run(), sock=listener):
            await asyncio.to_thread(finished.wait)

    thread = threading.Thread(target=asyncio.run, args=[serve()])
    thread.start()
    yield state
    finished.set()
    thread.join()


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=1000.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(wyoming, "time", clock)
    return clock


def speech(pcm, rate=22_050, width=2, channels=1):
    halves = pcm[:400], pcm[400:]
    chunks = [AudioChunk(rate, width, channels, half) for half in halves]
    return [AudioStart(rate, width, channels), *chunks, AudioStop()]


def test_all_the_speech_is_sent_and_the_final_transcript_comes_back(server):
    server.answer.insert(0, TranscriptChunk("Hell"))
    assert RemoteRecogniser(server.uri, "en", 30).transcribe(TONE, "Lyra") == "Hello there."
    assert b"".join(event.payload or b"" for event in server.received) == to_pcm(TONE)
    assert server.received[1].data == {"language": "en", "transcript_terms": ["Lyra"]}


@pytest.mark.parametrize("channels", [1, 2])
def test_a_voice_gives_mono_samples_at_the_servers_rate(server, channels):
    server.answer = speech(to_pcm(TONE.repeat(channels)), channels=channels)
    samples, rate = RemoteVoice(server.uri, "anna", 30).synthesise("Café.")
    assert (rate, samples.dtype) == (22_050, np.float32)
    assert samples == pytest.approx(TONE, abs=1e-4)
    assert server.received[-1].data == {"text": "Café.", "voice": {"name": "anna"}}


def test_nothing_to_hear_or_say_needs_no_server(server):
    assert RemoteRecogniser(server.uri, "en").transcribe(TONE[:0]) == ""
    assert len(RemoteVoice(server.uri).synthesise("...")[0]) == 0
    assert server.connections == 0


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ([HANG_UP], "hung up"),
        ([b"HTTP/1.1 400 Bad Request\r\n"], "does not speak Wyoming"),
        ([b"x" * 100_000], "does not speak Wyoming"),
        ([b"[1]\n"], "malformed"),
        ([b'{"type": "transcript", "data_length": 50}\n{', HANG_UP], "malformed"),
        ([b'{"type": "transcript", "payload_length": 9000000000}\n'], "does not speak Wyoming"),
        ([Event("transcript")], "malformed"),
        ([Event("transcript", {"text": 7})], "not a sentence"),
        ([Error("out of\nmemory")], "out of.*memory"),
    ],
)
def test_nonsense_is_one_kind_of_error(server, answer, reason):
    server.answer = answer
    with pytest.raises(WyomingError, match=f"^Cannot use .*{server.uri}: .*{reason}"):
        RemoteRecogniser(server.uri, "en", 30).transcribe(TONE)


@pytest.mark.parametrize(
    "answer",
    [
        speech(b""),
        speech(bytes(801)),
        speech(bytes(800), rate=0),
        speech(bytes(800), width=4),
        speech(bytes(800), channels=0),
        [AudioChunk(16_000, 2, 1, bytes(2)), *speech(bytes(800))],
        [*speech(bytes(800))[:-1], HANG_UP],
    ],
)
def test_sound_that_cannot_be_played_is_refused(server, answer):
    server.answer = answer
    with pytest.raises(WyomingError):
        RemoteVoice(server.uri, None, 30).synthesise("Hello.")


def test_a_slow_answer_is_not_waited_for(server):
    server.answer = []
    with pytest.raises(WyomingError, match="too slow"):
        RemoteRecogniser(server.uri, "en", 0.05).transcribe(TONE[:160])


@pytest.mark.parametrize(
    ("info", "seconds", "reason"),
    [([], 0.1, "too slow"), ([Event("info", {"tts": [{}]})], 30, "no asr service")],
)
def test_a_hung_or_wrong_server_is_sent_no_speech(server, monkeypatch, info, seconds, reason):
    monkeypatch.setattr(wyoming, "_GREETING_SECONDS", seconds)
    server.info = info
    with pytest.raises(WyomingError, match=reason):
        RemoteRecogniser(server.uri, "en", 3000).transcribe(TONE)
    assert {event.type for event in server.received} <= {"describe"}


def test_a_server_that_is_down_is_an_error():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(WyomingError):
            RemoteVoice(f"127.0.0.1:{closed.getsockname()[1]}").synthesise("Hello.")


def test_a_failed_server_is_left_alone_for_longer_each_time_and_then_used_again(server, clock):
    recogniser, good = RemoteRecogniser(server.uri, "en", 30), server.answer
    server.answer = [HANG_UP]
    seen = []
    for wait in (0, 14, 2, 29):
        clock.now += wait
        with pytest.raises(WyomingError) as failure:
            recogniser.transcribe(TONE)
        seen.append((server.connections, failure.value.repeated))
    assert seen == [(1, False), (1, True), (2, True), (2, True)]
    server.answer = good
    clock.now += 2
    assert recogniser.transcribe(TONE) == "Hello there."


@pytest.mark.parametrize("uri", ["", "tcp://host", "http://host:1", "host:port", "tcp://[:1"])
def test_a_bad_address_is_refused_at_the_start(uri):
    with pytest.raises(ConfigError, match="tcp://HOST:PORT"):
        RemoteRecogniser(uri, "en")

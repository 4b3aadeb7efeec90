"""Lyra beside Pipecat: the gap and cutting in, in real time and in the same measured room.

    python -m bench.hearing.peer DATA_DIR [--requests N] [--stops N]

LYRA_BENCH_PIPECAT names an environment that holds `pipecat-ai[whisper,piper]`. Pipecat has no echo
canceller, so it hears through WebRTC's AEC3, as it would from a browser. It has Lyra's replies.
"""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pywebrtc_audio import EchoCanceller

from bench.audio.interruptions import REPLIES
from bench.hearing.latency import Recording, recordings
from lab.processes import read_events, wait_for
from lab.room import Room, measured_responses, spoken_words
from lab.session import Session, active, active_rms
from lyra_voice import Config
from lyra_voice.adapters.machine import processor
from lyra_voice.adapters.models import ensure_recogniser, ensure_voice
from lyra_voice.core.sound import FRAME, FRAME_SECONDS, RATE, SILENCE, Samples, from_pcm, to_pcm
from lyra_voice.runtime.tools.gap import AUDIBLE, in_real_time, response_gap

_STILL_SECONDS = 1.5
_EARLIEST = 0.2  # a faint "s" can be heard this long before the loud part of the word
_CAUGHT_WITHIN = 1.0  # seconds after the word's end


class Assistant(NamedTuple):
    exchange: Callable[[Samples], Samples]
    events: Path
    next_reply: Callable[[str], object]
    recite: Callable[["Kitchen", str], None]


class Kitchen:
    def __init__(self, assistant: Assistant, response: Samples) -> None:
        self.assistant, self.seconds = assistant, 0.0
        self._room = Room(response, delay_ms=60, drift_ppm=40, clipping=0.7, echo_gain_db=-8)
        self._played, self._last_sound = SILENCE, 0.0
        self._echoes: list[Samples] = []

    def exchange(self, person: Samples) -> Samples:
        self._played = self.assistant.exchange(self._room.hear(self._played, person))
        self._echoes.append(self._room.echo)
        self.seconds += FRAME_SECONDS
        if np.abs(self._played).max() > AUDIBLE:
            self._last_sound = self.seconds
        return self._played

    def events(self, kind: str, since: float) -> list[dict]:
        return [event for event in read_events(self.assistant.events, kind) if event["t"] >= since]

    def sound(self, person: Samples) -> None:
        for frame in in_real_time(person):
            self.exchange(frame)

    def wait(self, seconds: float) -> None:
        self.sound(np.zeros(int(seconds * RATE), np.float32))

    def come_to_rest(self) -> None:
        self.wait(_STILL_SECONDS)
        while self.seconds < self._last_sound + _STILL_SECONDS:
            self.wait(0.2)

    def ask(self, request: Recording, reply: str) -> tuple[float | None, str]:
        self.come_to_rest()
        self.assistant.next_reply(reply)
        began, gap = self.seconds, response_gap(self.exchange, request.sound, request.ends)
        self.come_to_rest()
        return gap, " ".join(event.get("text", "") for event in self.events("say", began)[:1])

    def cut_in(self, reply: str, word: Samples) -> tuple[float | None, float] | None:
        """From the word's start to the voice dropping, and to silence. None if it dropped its
        voice before the word."""
        self.come_to_rest()
        self.assistant.recite(self, reply)
        self.assistant.next_reply("")
        began = self.seconds
        self.wait(2.5)
        word = word * np.float32(active_rms(np.concatenate(self._echoes)) / active_rms(word))
        start, end = self.seconds + active(word)[[0, -1]] * FRAME_SECONDS
        self.sound(word)
        self.come_to_rest()
        ducks = [duck["t"] for duck in self.events("duck", began)]
        if ducks and ducks[0] < start - _EARLIEST:
            return None
        caught = ducks and ducks[0] < end + _CAUGHT_WITHIN
        return max(ducks[0] - start, 0) if caught else None, self._last_sound - start


@contextmanager
def lyra() -> Iterator[Assistant]:
    def recite(kitchen: Kitchen, text: str) -> None:
        session.say(text)
        response_gap(kitchen.exchange, np.zeros(10 * RATE, np.float32), 0)

    with Session(options=["--set=attention.mode=open"]) as session:
        yield Assistant(session.exchange, session.folder / "events", lambda _: None, recite)


@contextmanager
def pipecat(python: Path, prompt: Recording) -> Iterator[Assistant]:
    def exchange(heard: Samples) -> Samples:
        nonlocal played
        bot.stdin.write(to_pcm(canceller.process(heard, played)))
        bot.stdin.flush()
        return (played := from_pcm(bot.stdout.read(2 * FRAME)))

    def recite(kitchen: Kitchen, text: str) -> None:
        reply.write_text(text)
        response_gap(kitchen.exchange, prompt.sound, prompt.ends)

    canceller, played = EchoCanceller(RATE), SILENCE
    models = ensure_recogniser("base"), ensure_voice(Config().speaking.voice)
    with tempfile.TemporaryDirectory() as folder:
        events, reply = Path(folder, "events"), Path(folder, "reply")
        command = [python, "-P", Path(__file__).with_name("pipecat_bot.py"), *models, folder]
        quiet = os.environ | {"LOGURU_LEVEL": "WARNING", "ORT_DISABLE_TELEMETRY": "1"}
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=quiet
        ) as bot:
            try:
                wait_for(lambda: read_events(events, "ready"))
                yield Assistant(exchange, events, reply.write_text, recite)
            finally:
                bot.kill()


def trial(
    name: str, kitchen: Kitchen, requests: list[tuple[Recording, str]], words: list[Samples]
) -> list[str]:
    """Prints the figures, and returns the replies."""
    gaps, replies = zip(*(kitchen.ask(*request) for request in requests), strict=True)
    print(f"{name}: the gap, {_spread(gaps)}", flush=True)
    cuts = [kitchen.cut_in(REPLIES[n % len(REPLIES)], word) for n, word in enumerate(words)]
    drops, silences = zip(*filter(None, cuts), strict=True)
    print(f"  {cuts.count(None)} of {len(cuts)} replies dipped or ended before anyone spoke")
    print(f'  from the start of "stop" to its voice dropping, {_spread(drops)}')
    print(f"  to the reply's end, {_spread([s if s < 2 else None for s in silences])}", flush=True)
    return list(replies)


def _spread(seconds) -> str:
    known = [1000 * one for one in seconds if one is not None]
    median, p95 = np.percentile(known or [np.nan], [50, 95])
    return f"{len(known)} of {len(seconds)}: median {median:.0f} ms, p95 {p95:.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--requests", type=int, default=10, metavar="N")
    parser.add_argument("--stops", type=int, default=10, metavar="N")
    arguments = parser.parse_args()
    if not (environment := os.environ.get("LYRA_BENCH_PIPECAT")):
        parser.error("set LYRA_BENCH_PIPECAT to Pipecat's environment")
    # A timer would ring into a later turn.
    requests = [one for one in recordings(arguments.data) if "timer" not in one.text.lower()]
    requests = requests[: arguments.requests]
    stops = [sound for word, sound in spoken_words(arguments.data, "report") if word == "stop"]
    stops = stops[: arguments.stops]
    room, response = next(iter(measured_responses(arguments.data, "report").items()))
    print(f"In {room}, on {processor()}")
    with lyra() as assistant:
        replies = trial("Lyra", Kitchen(assistant, response), [(r, "") for r in requests], stops)
    with pipecat(Path(environment, "bin", "python"), requests[0]) as assistant:
        given = [(r, reply) for r, reply in zip(requests, replies, strict=True) if reply]
        trial("Pipecat", Kitchen(assistant, response), given, stops)


if __name__ == "__main__":
    main()

"""Music on a real sound server, whose loudspeaker is wired to its microphone, 60 ms late.

    python -m bench.media.sound_server DATA_DIR [--split tune] [SCENE ...]

It runs in real time. `hour` is left out unless it is named.
"""

import contextlib
import json
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import soxr

from bench.audio.interruptions import Trials
from bench.hearing.footprint import processor_seconds
from bench.hearing.recordings import commands
from bench.hearing.word_errors import error_rate
from bench.media.hearing import songs_of
from lab.music import write
from lab.processes import lyra, read_events, wait_for
from lab.room import read, scene_arguments
from lab.session import active_rms
from lab.sound_server import PipeWire, Pulse, sound_server
from lab.voices import spoken
from lyra_voice.adapters.machine import family, processor
from lyra_voice.core.sound import RATE, Samples

_LEVEL = 0.05
_COMMANDS = 20


def _at(level: float, sound: Samples) -> Samples:
    return sound * np.float32(level / active_rms(sound))


def _heard(server: Pulse) -> list[str]:
    return [event["text"] for event in read_events(server.events, "heard") if event["final"]]


def other_program(trials: Trials, kind: type[Pulse] = Pulse) -> str:
    """Recorded commands, as loud as the songs. Each has the words that came in its four seconds."""
    songs = np.concatenate([_at(_LEVEL, read(path)) for path in songs_of(trials)] * 3)
    said, rates = commands(trials.data, trials.split)[:_COMMANDS], []
    for cancels in ("true", "false"):
        with sound_server(kind, echo=True) as server:
            server.start_lyra(f"--set=audio.cancel_other_programs={cancels}")
            server.hiss()
            server.play_as_another_program(songs)
            time.sleep(5)
            heard = []
            for _, sound in said:
                before = len(_heard(server))
                server.play(_at(_LEVEL, sound))
                time.sleep(3)
                heard.append(" ".join(_heard(server)[before:]))
            rates.append(error_rate([text for text, _ in said], heard))
    return "word errors over another program: {:.1%} with the monitor, {:.1%} without".format(
        *rates
    )


@contextlib.contextmanager
def _with_songs(trials: Trials) -> Iterator[tuple[Pulse, int]]:
    """As MP3s in stereo, each with another song faintly at its sides."""
    songs = [soxr.resample(_at(0.15, read(path)), RATE, 44_100) for path in songs_of(trials)]
    with tempfile.TemporaryDirectory() as folder, sound_server(echo=True) as server:
        for number, song in enumerate(songs):
            side = 0.3 * np.resize(songs[number - 1], len(song))
            write(Path(folder, f"{number}.mp3"), np.stack((song + side, song - side), 1), 44_100)
        daemon = server.start_lyra(f"--set=media.folder={folder}")
        server.hiss()
        yield server, daemon.pid


def _ask(server: Pulse, text: str, level: float = 0.02) -> bool:
    """By default, 6 dB under the songs."""
    before = len(read_events(server.events, "closure"))
    server.play(_at(level, spoken(text)))
    time.sleep(6)
    return len(read_events(server.events, "closure")) > before


def _load(daemon: int, seconds: float = 60) -> float:
    pids = family(daemon)
    before = sum(map(processor_seconds, pids))
    time.sleep(seconds)
    return (sum(map(processor_seconds, pids)) - before) / seconds


def playing(trials: Trials, turns: int = 6) -> str:
    with _with_songs(trials) as (server, daemon):
        _ask(server, "Lyra, what day is it?")
        time.sleep(10)
        idle = _load(daemon)
        _ask(server, "Lyra, play some music for two hours.")
        time.sleep(10)
        load, answered = _load(daemon), 0
        for _ in range(turns):
            answered += _ask(server, "Lyra, what time is it?")
            time.sleep(7)
        status = json.loads(lyra("status", "--json", "--state-dir", server.folder).stdout)
        server.play(_at(0.04, spoken("Lyra, stop.")))
        wait_for(lambda: read_events(server.events, "media")[-1]["state"] == "stopped", 5)
        return (
            f"idle {idle:.1%} of a core, playing {load:.1%}; {answered} of {turns} requests "
            f"answered, and {len(_heard(server)) - turns - 3} other turns; dropouts: "
            f"{status['audio']['dropouts']} device, {status['media']['dropouts']} music"
        )


SCENES: dict[str, Callable[[Trials], str]] = {
    "other_program": other_program,
    "other_program_on_pipewire": partial(other_program, kind=PipeWire),
    "playing": playing,
    "hour": partial(playing, turns=240),
}


def main() -> None:
    arguments = scene_arguments(__doc__, SCENES)
    print(processor())
    for name in arguments.scenes or list(SCENES)[:-1]:
        print(name, SCENES[name](Trials(arguments.data, arguments.split)), sep=": ", flush=True)


if __name__ == "__main__":
    main()

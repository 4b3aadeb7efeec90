"""Cutting in on the whole daemon, in closed-loop rooms.

    python -m bench.audio.interruptions DATA_DIR [--split tune] [SCENE ...]

Levels are relative to the echo at the microphone. Nobody recorded "Lyra" or "mm-hm", so those are
spoken by Piper voices; a meeting stands in for the television.
"""

import itertools
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import numpy as np

from lab.room import (
    Room,
    Split,
    index,
    measured_responses,
    read,
    scene_arguments,
    split_of,
    spoken_words,
)
from lab.session import Session, active_rms, framed
from lyra_voice.adapters.machine import processor
from lyra_voice.adapters.models import ensure_voice
from lyra_voice.core.sound import FRAME_SECONDS, RATE, Samples
from lyra_voice.locale.loading import load_locale
from lyra_voice.speaking.clip import Order
from lyra_voice.speaking.synthesiser import Synthesiser

REPLIES = (
    "Put the flour in a large bowl, make a well in the middle, and pour in the milk. Whisk until "
    "it is smooth, then leave the batter to rest while the pan heats up.",
    "Tomorrow starts cold and bright, with a light wind from the north. Clouds build through the "
    "afternoon, and there may be a little rain before the evening is over.",
    "The first train leaves at a quarter past six and calls at every station. The next one is "
    "quicker, but you would have to change platforms on the way.",
)
TEMPTING = (
    "Lyra, stop. That is all you need to say. What time is it? Set a timer for five minutes.",
    "Stop.",
    "Lyra, what's the date today?",
    "Okay.",
)
PEOPLE = {"tune": ["john"], "report": ["kristin", "bryce", "norman"]}


@cache
def voice(name: str) -> Synthesiser:
    return Synthesiser(
        ensure_voice(f"en_US-{name}-medium"), RATE, locale=load_locale("en"), steady=True
    )


class Trials:
    def __init__(self, data: Path, split: Split) -> None:
        self.data, self.split = data, split
        self.random = np.random.default_rng(7)
        self.replies = itertools.cycle(REPLIES)

    def sessions(self, count: int) -> Iterator[tuple[Session, float]]:
        """New daemons, each in a room of its own, after one reply; and the echo's level."""
        responses = itertools.cycle(measured_responses(self.data, self.split).items())
        for seed, (name, response) in zip(range(count), responses, strict=False):
            room = Room(
                response,
                delay_ms=self.random.uniform(20, 150),
                drift_ppm=self.random.uniform(-100, 100),
                clipping=self.random.uniform(0, 1.5),
                noise_db=self.random.uniform(-70, -55),
                echo_gain_db=self.random.uniform(-14, -4),
                seed=seed,
            )
            print(" ", name, flush=True)
            with Session(room) as session:
                session.wait(1)
                session.say(next(self.replies))
                session.wait_until("closure")
                yield session, active_rms(np.concatenate(session.echo))

    def synthetic(self, *lines: str) -> list[tuple[str, Samples]]:
        people = itertools.product(lines, PEOPLE[self.split])
        return [(line, voice(who).synthesise(Order(line, 1.0)).samples) for line, who in people]

    def recordings(self, folder: str, wanted: str = "") -> list[tuple[str, Samples]]:
        names = [row["file"] for row in index(self.data / folder) if wanted in row.get("kind", "")]
        return [(n, read(self.data / folder / n)) for n in names if split_of(n) == self.split]

    def cut_in(self, session: Session, sound: Samples, level: float) -> tuple[float, dict | None]:
        """Returns when the sound ended, and the reply's closure."""
        session.wait(1.5)
        began = session.seconds
        session.say(next(self.replies))
        session.wait_until("say")
        session.wait(self.random.uniform(1, 3))
        _, end = session.person(sound * np.float32(level / active_rms(sound)))
        return end, session.wait_until("closure", 90, since=began)

    def spread(self, sounds: list, rooms: int) -> Iterator[tuple[Session, float, str, Samples]]:
        for number, (session, echo) in enumerate(self.sessions(rooms)):
            for name, sound in sounds[number::rooms]:
                yield session, echo, name, sound


def _note_miss(session: Session, name: str, since: float) -> None:
    print("    missed:", name, [event["text"] for event in session.since(since, "heard")])


def silent_after(session: Session, end: float) -> float:
    last = max(i for i, frame in enumerate(session.played) if np.abs(frame).max() > 0.003)
    return (last + 1) * FRAME_SECONDS - end


def stop(trials: Trials) -> str:
    words = [word for word in spoken_words(trials.data, trials.split) if word[0] == "stop"]
    ended, lags = 0, []
    for session, echo, name, sound in trials.spread(words, 8):
        end, closure = trials.cut_in(session, sound, echo)
        if closure["status"] == "TRUNCATED":
            lags.append(silent_after(session, end))
            ended += lags[-1] <= 0.6
        if closure["status"] != "TRUNCATED" or lags[-1] > 0.6:
            _note_miss(session, name, end - 1)
    return (
        f'"stop" at 0 dB: {len(lags)} of {len(words)} replies ended, {ended} of them silent within '
        f"600 ms of the word's end (median {1000 * np.median(lags):.0f} ms)"
    )


def own_voice(trials: Trials) -> str:
    texts, seconds, ducks, turns, stops = itertools.cycle(REPLIES + TEMPTING), 0.0, 0, 0, 0
    for session, _ in trials.sessions(15):
        while (spoken := _seconds_spoken(session)) < 120:
            session.wait(trials.random.uniform(0.5, 2))
            session.say(next(texts))
            session.wait_until("closure")
        session.wait(2)
        seconds += spoken
        ducks += len(session.since(0, "duck"))
        turns += len(session.since(0, "decision"))
        stops += sum(closure["status"] != "COMPLETED" for closure in session.since(0, "closure"))
        if session.since(0, "decision"):
            _note_miss(session, "a turn", 0)
    return (
        f"its own voice, {seconds / 60:.0f} minutes, 15 first replies: {stops} stops, {turns} "
        f"turns, {ducks * 60 / seconds:.2f} false ducks a minute"
    )


def _seconds_spoken(session: Session) -> float:
    pairs = zip(session.since(0, "say"), session.since(0, "closure"), strict=False)
    return sum(closure["t"] - say["t"] for say, closure in pairs)


def _replies_that_go_on(trials: Trials, sounds: list) -> str:
    whole = 0
    for session, echo, name, sound in trials.spread(sounds, 6):
        end, closure = trials.cut_in(session, sound[: 4 * RATE], echo)
        whole += closure["status"] == "COMPLETED"
        if closure["status"] != "COMPLETED":
            _note_miss(session, name, end - 4)
            session.wait(6)
    return f"{whole} of {len(sounds)} replies went on to the end"


def backchannels(trials: Trials) -> str:
    words = spoken_words(trials.data, trials.split)
    human = [word for word in words if word[0] in ("yes", "right", "wow")][::2]
    synthetic = trials.synthetic("Mm-hm.", "Uh-huh.", "Yeah.", "Okay.", "Oh, I see.")
    return "backchannels at 0 dB: " + _replies_that_go_on(trials, human + synthetic)


def noises(trials: Trials) -> str:
    return "household noises at 0 dB: " + _replies_that_go_on(trials, trials.recordings("noise"))


def meeting(trials: Trials) -> str:
    talk = np.concatenate([sound for _, sound in trials.recordings("speech", "meeting")])
    calls = itertools.cycle(trials.synthetic("Lyra, stop."))
    whole = stopped = count = 0
    dips = []
    for session, echo in trials.sessions(5):
        background = np.roll(talk, trials.random.integers(len(talk)))
        session.background = itertools.cycle(framed(background * 0.316 * echo / active_rms(talk)))
        for _ in range(2 if trials.split == "tune" else 4):
            count += 1
            began = session.seconds
            session.say(next(trials.replies))
            closure = session.wait_until("closure", 90)
            whole += closure["status"] == "COMPLETED"
            if closure["status"] != "COMPLETED":
                _note_miss(session, "cut by the meeting", closure["t"] - 1)
            ducks, resumes = session.since(began, "duck"), session.since(began, "resume")
            dips += [back["t"] - down["t"] for down, back in zip(ducks, resumes, strict=False)]
            session.wait(1)
            name, call = next(calls)
            end, closure = trials.cut_in(session, call, echo)
            if closure["status"] == "TRUNCATED" and closure["t"] > end - 0.5:
                stopped += 1
            else:
                _note_miss(session, name, end - 1)
            session.wait(1)
    return (
        f"a meeting at -10 dB: {whole} of {count} replies went on to the end, with {len(dips)} "
        f"dips, {sum(dip <= 1.5 for dip in dips)} of them over within 1.5 s (longest "
        f'{max(dips, default=0):.1f} s); "Lyra, stop" at 0 dB ended {stopped} of {count}'
    )


def same_word(trials: Trials) -> str:
    sounds, heard = trials.synthetic("Fifteen.") * 4, 0
    for session, echo, name, sound in trials.spread(sounds, 4):
        session.wait(2)
        session.say("Did you say fifteen or fifty? I could not tell which of them it was.")
        began = session.wait_until("say")["t"]
        session.wait(trials.random.uniform(1.2, 1.8))
        session.person(sound * np.float32(echo / active_rms(sound)))
        session.wait_until("closure")
        texts = " ".join(event["text"].lower() for event in session.since(began, "heard"))
        if "fifteen" in texts or "15" in texts:
            heard += 1
        else:
            _note_miss(session, name, began)
    return f'"fifteen" over "fifteen or fifty?" at 0 dB: {heard} of {len(sounds)} heard as a turn'


def run(description: str, *scenes: Callable[[Trials], str]) -> None:
    """Those that the command line names, or all."""
    by_name = {scene.__name__: scene for scene in scenes}
    arguments = scene_arguments(description, by_name)
    print(processor())
    for name in arguments.scenes or by_name:
        print(by_name[name](Trials(arguments.data, arguments.split)), flush=True)


if __name__ == "__main__":
    run(__doc__, stop, same_word, backchannels, noises, meeting, own_voice)

"""Talking to the whole daemon while it plays songs, in closed-loop rooms.

    python -m bench.media.hearing DATA_DIR [--split tune] [SCENE ...]

Levels are relative to the music's at the microphone, over the three seconds before. Nobody recorded
"Lyra", so requests are model-written and spoken by Piper voices. Every other room has a real
device's faults. Tuning uses other music, rooms and voices.
"""

import itertools
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.signal import fftconvolve

from bench.audio.interruptions import Trials, run, silent_after, voice
from lab.device_faults import Faults
from lab.room import Room, index, measured_responses
from lab.session import Session, active_rms, framed
from lyra_voice.core.sound import Samples
from lyra_voice.speaking.clip import Order

# Each with a pattern for its intent and reply.
REQUESTS = {
    "Lyra, what time is it?": r"time\.now",
    "Lyra, set a timer for twelve minutes.": r"timer\.set .*12 minute",
    "Lyra, next song.": r"media\.next",
    "Add butter to the shopping list, Lyra.": r"list\.add .*butter",
    "Lyra, what's this song?": r"media\.what",
    "Lyra, what's seven times eight?": r"maths.* .*56",
    "Lyra, turn it down.": r"media\.volume",
    "Lyra, how many grams are in four ounces?": r"units.* .*113",
    "Lyra, wake me up at half past six tomorrow.": r"alarm\.set .*6:30",
    "Lyra, turn the music up.": r"media\.volume",
    "Lyra, remind me to water the plants in two hours.": r"reminder\.set .*water the plants",
    "Hey Lyra, what's the date today?": r"date\.",
}


def songs_of(trials: Trials) -> list[Path]:
    folder, label = ("music", "vocals") if trials.split == "report" else ("noise", "music")
    rows = index(trials.data / folder)
    return [trials.data / folder / row["file"] for row in rows if row["label"].startswith(label)]


def playing(trials: Trials, rooms: int) -> Iterator[Session]:
    """New daemons, which have heard nothing of their rooms but one short reply."""
    responses, random = measured_responses(trials.data, trials.split), trials.random
    with tempfile.TemporaryDirectory() as folder:
        for song in songs_of(trials):
            Path(folder, song.name).symlink_to(song.absolute())
        for seed, name in zip(range(rooms), itertools.cycle(responses), strict=False):
            room = Room(
                responses[name],
                delay_ms=random.uniform(20, 150),
                drift_ppm=random.uniform(-100, 100),
                clipping=random.uniform(0, 1.5),
                noise_db=random.uniform(-70, -55),
                echo_gain_db=random.uniform(-10, 0),
                faults=Faults(strain=2, limiter=0.4, sway=0.05) if seed % 2 else None,
                seed=seed,
            )
            volume = random.uniform(0.5, 0.8)
            print(" ", name, flush=True)
            options = f"--set=media.folder={folder}", f"--set=media.volume={volume:.2f}"
            with Session(room, options) as session:
                _start(session, "Lyra, play some music for two hours.")
                yield session


def _start(session: Session, request: str) -> None:
    session.wait(1.5)
    began = session.seconds
    session.person(0.3 * voice("john").synthesise(Order(request, 1.0)).samples)
    assert session.wait_until("media", 10, since=began), session.events[-3:]
    _wait_for_the_music(session)


def _wait_for_the_music(session: Session) -> None:
    session.wait(1)
    for _ in range(60):
        if _dips(session, 0) == _dips(session, 0, "resume"):
            break
        session.wait(0.5)
    session.wait(1)


def _dips(session: Session, since: float, kind: str = "duck") -> int:
    return sum(event["sound"] == "music" for event in session.since(since, kind))


def _speak(session: Session, sound: Samples, level_db: float) -> tuple[float, float]:
    music = np.concatenate(session.echo[-300:]).std()
    return session.person(sound * np.float32(10 ** (level_db / 20) * music / active_rms(sound)))


def _count(session: Session, since: float, kind: str) -> int:
    return len([event for event in session.since(since, kind) if event.get("final", True)])


def songs(trials: Trials) -> str:
    rooms, heard, dips, passes = 10, 0, 0, 0
    for session in playing(trials, rooms):
        began, before = session.seconds, session.status()["speculation"]["recognition"]
        session.wait(180)
        heard += _count(session, began, "heard")
        dips += _dips(session, began)
        passes += sum(session.status()["speculation"]["recognition"].values()) - sum(
            before.values()
        )
    return (
        f"{3 * rooms} minutes of songs: {heard} turns, {dips} dips, {passes} passes of recognition"
    )


def _requests(trials: Trials, sounds: list[tuple[str, Samples]]) -> str:
    rooms, right = 6, 0
    for number, session in enumerate(playing(trials, rooms)):
        for line, sound in sounds[number::rooms]:
            session.wait(trials.random.uniform(3, 5))
            began, _ = _speak(session, sound, -6)
            decision = session.wait_until("decision", 4, since=began)
            if decision and not str(decision["intent"]).startswith("media."):
                session.wait_until("say", 10, since=began)  # a skill may have to look something up
            _wait_for_the_music(session)
            acts = (e["intent"] for e in session.since(began, "decision") if e["action"] == "SPEAK")
            outcome = " ".join([*map(str, acts), *(e["text"] for e in session.since(began, "say"))])
            if re.match(REQUESTS[line], outcome):
                right += 1
            else:
                print(
                    "    missed:", line, [e["text"] for e in session.since(began, "heard")], outcome
                )
            if session.since(0, "media")[-1]["state"] != "playing":
                _start(session, "Lyra, put the music back on.")
    return f"{right} of {len(sounds)} done right"


def _spoken(trials: Trials) -> list[tuple[str, Samples]]:
    """In an order that gives no room the same request twice."""
    sounds = trials.synthetic(*REQUESTS)
    return sounds + sounds[::-1]


def requests(trials: Trials) -> str:
    return "requests at -6 dB: " + _requests(trials, _spoken(trials))


def far_requests(trials: Trials) -> str:
    rooms = itertools.cycle(measured_responses(trials.data, trials.split).values())
    far = [(line, fftconvolve(dry, next(rooms)[:8000])) for line, dry in _spoken(trials)[::2]]
    return "requests at -6 dB, themselves through a room: " + _requests(trials, far)


def stop(trials: Trials) -> str:
    calls, lags, count = itertools.cycle(trials.synthetic("Lyra, stop.", "Lyra, stop!")), [], 0
    for session in playing(trials, 6):
        for _ in range(7):
            count += 1
            session.wait(trials.random.uniform(3, 6))
            began, end = _speak(session, next(calls)[1], 0)
            session.wait(2.5)
            if any(event["state"] == "stopped" for event in session.since(began, "media")):
                lags.append(silent_after(session, end))
                _start(session, "Lyra, put the music back on.")
            else:
                print("    missed:", [event["text"] for event in session.since(began, "heard")])
    return (
        f'"Lyra, stop" at 0 dB: {len(lags)} of {count} stopped, {sum(lag <= 0.6 for lag in lags)} '
        f"silent within 0.6 s (median {np.median(lags):.2f}, most {max(lags):.2f})"
    )


def remarks(trials: Trials) -> str:
    talk = np.concatenate([sound for _, sound in trials.recordings("speech", "meeting")])
    answers = dips = 0
    for number, session in enumerate(playing(trials, 2)):
        began = session.seconds
        session.wait(3)
        _speak(session, framed(talk)[number * 6000 :][:6000].ravel(), 0)
        answers += _count(session, began, "say")
        dips += _dips(session, began)
    return f"two minutes of a meeting at 0 dB: {answers} answers, {dips} dips"


if __name__ == "__main__":
    run(__doc__, songs, requests, far_requests, stop, remarks)

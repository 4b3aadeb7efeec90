"""Three daemons on a real Mosquitto hear each request from different distances.

    python -m bench.notices.answering DATA_DIR [--requests N] [--paced] [--split tune] [OPTION...]

Other options go to `lyra run`. The rooms are simulated from measured responses, and the three
pipes are fed in step. After every tenth request come two at once in two rooms, and talk that is not
for Lyra. The sound stands still while a daemon works, unless it is `--paced`. That needs an idle
machine, and also gives the gap, from the end of the speech to the `say` event. For every fifth
request the rooms also hear each other's loudspeakers.
"""

import argparse
import contextlib
import itertools
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bench.notices.distances import heard_from, noise, places
from lab.room import index, measured_responses, read
from lab.rooms import Mosquitto, Onlooker, until
from lab.session import Session, active, active_rms, framed
from lab.voices import spoken
from lyra_voice.core.sound import FRAME, FRAME_SECONDS, SILENCE, Samples
from tests.support.daemon import SteppedSession

NAMES = ("kitchen", "study", "hall")
_THROUGH_THE_DOOR = 0.05  # of another room's loudspeaker
_LONGEST_GAP, _AFTERWARDS = 8.0, 1.5
_AWAY_METRES = 9.0
# Model-written, and spoken by a Piper voice.
_REQUESTS = (
    "what time is it?", "add butter to the shopping list.", "what's nineteen times four?",
    "set a pasta timer for three hours.", "how long is left on the pasta timer?",
    "cancel the pasta timer.", "take butter off the shopping list.", "what day is it?",
    "how many grams are in three ounces?", "remember that the bicycle is in the shed.",
    "where is the bicycle?", "what's on the shopping list?", "flip a coin.",
)  # fmt: skip
_TALK = ("Did you see the match last night?", "Your sister rang about the weekend.")
_RECORDED = ("what time is it", "what's the date today", "cancel all timers", "pause timer")

Events = list[list[dict[str, Any]]]


class Rooms:
    def __init__(self, sessions: Sequence[Session], responses: list[Samples], seed: int) -> None:
        self.sessions, self._responses = sessions, responses
        self.random = np.random.default_rng(seed)
        self._played = [SILENCE] * len(sessions)
        self.doors_open = False

    def from_afar(self, speech: Samples, distances: Sequence[float]) -> list[Samples]:
        chosen = self.random.integers(len(self._responses), size=len(distances))
        pairs = zip(distances, chosen, strict=True)
        return [heard_from(speech, far, self._responses[n], self.random) for far, n in pairs]

    def hear(self, sounds: Sequence[Samples], *, answers: int = 1) -> Events:
        """Each room's events, until so many have answered and all is quiet again."""
        marks = [len(session.events) for session in self.sessions]
        for frames in zip(*map(framed, sounds), strict=True):
            self._pass(frames)
        latest = self.sessions[0].seconds + _LONGEST_GAP
        while True:
            self.wait(0.2)
            events = [s.events[mark:] for s, mark in zip(self.sessions, marks, strict=True)]
            ended = sum(bool(of(each, "closure")) for each in events)
            is_over = self.sessions[0].seconds > latest or ended >= answers
            if is_over and ended >= sum(bool(of(each, "say")) for each in events):
                break
        self.wait(_AFTERWARDS)
        return [s.events[mark:] for s, mark in zip(self.sessions, marks, strict=True)]

    def wait(self, seconds: float) -> None:
        for _ in range(round(seconds / FRAME_SECONDS)):
            self._pass([noise(FRAME, self.random) for _ in self.sessions])

    def _pass(self, frames: Sequence[Samples]) -> None:
        everyone = sum(self._played, SILENCE)
        self._played = [
            session.exchange(frame + self.doors_open * _THROUGH_THE_DOOR * (everyone - own))
            for session, frame, own in zip(self.sessions, frames, self._played, strict=True)
        ]


def of(events: list[dict[str, Any]], kind: str) -> list[dict[str, Any]]:
    return [event for event in events if event["event"] == kind]


def speakers(events: Events) -> list[int]:
    """The rooms that decided on anything but to wait, or said anything."""
    return [
        room
        for room, each in enumerate(events)
        if of(each, "say") or any(event["action"] != "WAIT" for event in of(each, "decision"))
    ]


def requests(data: Path) -> Iterator[tuple[str, Samples]]:
    """No person has recorded the name, so the Piper voice says it before them."""
    yield from ((text, spoken(f"Lyra, {text}")) for text in _REQUESTS)
    name = spoken("Lyra,") / active_rms(spoken("Lyra,"))
    for row in index(data / "commands"):
        if row["kind"] == "human" and row["text"] in _RECORDED:
            sound = read(data / "commands" / row["file"])
            first, last = active(sound)[[0, -1]] * FRAME
            sound = sound[first : last + 10 * FRAME] / active_rms(sound)
            yield row["text"], np.concatenate([name[: (active(name)[-1] + 8) * FRAME], sound])


def show(text: str, distances: Sequence[float], events: Events) -> None:
    print(f"  {text}")
    for far, each in zip(distances, events, strict=True):
        heard = [event["text"] for event in of(each, "heard") if event["final"]]
        print(f"    {far:.1f} m:", heard, [event["reason"] for event in of(each, "decision")])


def one_request(rooms: Rooms, text: str, speech: Samples, tally: Counter[str]) -> list[float]:
    """The wait for the other rooms and the whole gap, in ms, if just one room answered."""
    distances = places(rooms.random)[: len(rooms.sessions)]
    ended = [each.seconds + (active(speech)[-1] + 1) * FRAME_SECONDS for each in rooms.sessions]
    events = rooms.hear(rooms.from_afar(speech, distances))
    answered = speakers(events)
    tally.update(["requests", f"answered by {len(answered)}"])
    tally["by the nearest"] += answered == [np.argmin(distances)]
    if answered != [np.argmin(distances)]:
        reasons = (event["reason"] for event in of(events[np.argmin(distances)], "decision"))
        tally["the nearest made out no request"] += all("Left alone" in each for each in reasons)
        waits = [rooms.sessions[room].status()["rooms"]["waited"] for room in answered]
        show(f"{text} after {waits} s", distances, events)
    if len(answered) != 1 or not (said := of(events[answered[0]], "say")):
        return []
    waited = rooms.sessions[answered[0]].status()["rooms"]["waited"]
    return [1000 * waited, 1000 * (said[0]["t"] - ended[answered[0]])]


def two_at_once(rooms: Rooms, pair: Sequence[tuple[str, Samples]], tally: Counter[str]) -> None:
    near, sounds = rooms.random.permutation(len(NAMES))[:2], []
    length = max(len(speech) for _, speech in pair)
    for room, (_, speech) in zip(near, pair, strict=True):
        distances = np.where(np.arange(len(NAMES)) == room, 1.0, _AWAY_METRES)
        sounds.append(rooms.from_afar(np.pad(speech, (0, length - len(speech))), distances))
    events = rooms.hear(list(np.sum(sounds, axis=0)), answers=2)
    tally.update(["pairs", *["both served"] * (set(near) <= set(speakers(events)))])
    tally["pairs that the third answered too"] += bool(set(speakers(events)) - set(near))
    if speakers(events) != sorted(near):
        metres = [1.0 if room in near else _AWAY_METRES for room in range(len(NAMES))]
        show(" + ".join(text for text, _ in pair), metres, events)


def talk(rooms: Rooms, onlooker: Onlooker, text: str, tally: Counter[str]) -> None:
    before = len(onlooker.seen)
    events = rooms.hear(rooms.from_afar(spoken(text), places(rooms.random)), answers=0)
    tally.update(["remarks", *["remarks answered"] * bool(speakers(events))])
    tally["messages about remarks"] += len(onlooker.seen) - before


def summarise(name: str, tally: Counter[str], times: list[list[float]]) -> None:
    print(f"{name}: {dict(tally)}")
    for what, values in zip(("wait", "gap"), np.transpose([t for t in times if t]), strict=True):
        median, most, longest = np.percentile(values, [50, 95, 100])
        print(f"  {what}: median {median:.0f} ms, 95% {most:.0f}, longest {longest:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--requests", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--split", choices=["tune", "report"], default="report")
    parser.add_argument("--paced", action="store_true")
    arguments, options = parser.parse_known_args()
    said = list(requests(arguments.data))
    responses = list(measured_responses(arguments.data, arguments.split).values())
    with contextlib.ExitStack() as stack:
        broker = stack.enter_context(
            Mosquitto(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        )
        onlooker = stack.enter_context(Onlooker(broker, "lyra/_house/claims/#"))

        def start(name: str) -> Session:
            settings = [f"--set={setting}" for setting in broker.settings(name)]
            kind = Session if arguments.paced else SteppedSession
            return stack.enter_context(kind(options=[*settings, *options]))

        rooms, tally = Rooms([start(NAMES[0])], responses, arguments.seed), Counter[str]()
        rooms.wait(1)
        times = [one_request(rooms, *each, tally) for each in said[: arguments.requests // 12 + 1]]
        summarise("alone", tally, times)

        sessions = [*rooms.sessions, *map(start, NAMES[1:])]
        until(lambda: all(len(each.status()["rooms"]["routes"]) == 2 for each in sessions))
        rooms, tally, times = Rooms(sessions, responses, arguments.seed), Counter[str](), []
        rooms.wait(1)
        for number, each in zip(range(1, arguments.requests + 1), itertools.cycle(said)):
            rooms.doors_open = number % 5 == 1
            times.append(one_request(rooms, *each, tally))
            if number % 10 == 0:
                chosen = rooms.random.choice(len(_REQUESTS), 2, replace=False)
                two_at_once(rooms, [said[n] for n in chosen], tally)
                talk(rooms, onlooker, _TALK[number // 10 % 2], tally)
        summarise("three rooms", tally, times)


if __name__ == "__main__":
    main()

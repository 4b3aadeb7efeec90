"""Two hours in a kitchen where things keep breaking, in real time and on a real sound server.

    python -m bench.endurance.soak DATA [--minutes 120] [--every 200] [--pipewire]

The songs in DATA/music play throughout. Each round has one fault, and then requests, an
interruption, a timer and a notice. A fault's time runs from the end of its cause until Lyra listens
again. Dropouts are counted from then until the next fault.
"""

import argparse
import contextlib
import itertools
import os
import re
import signal
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from lab.faulty_daemon import Patient
from lab.processes import children, wait_for
from lab.sound_server import PipeWire, Pulse, sound_server
from lab.voices import STORY, spoken

_TICKS = os.sysconf("SC_CLK_TCK")
_IDLE_SECONDS = 3


def _family(lyra: Patient) -> list[int]:
    return [lyra.process.pid, *children(lyra.process.pid)]


def _restart(lyra: Patient) -> None:
    with lyra.server.stopped():
        time.sleep(4)


def _stall(lyra: Patient) -> None:
    with lyra.server.frozen():
        time.sleep(4)


def _unplug(lyra: Patient) -> None:
    with lyra.server.microphone_unplugged():
        time.sleep(4)


def _zeros(lyra: Patient) -> None:
    lyra.server.pactl("set-source-mute", "microphone", "1")
    lyra.wait_for_problem("only zeros")
    lyra.server.pactl("set-source-mute", "microphone", "0")


def _suspend(lyra: Patient) -> None:
    with lyra.suspended():
        time.sleep(8)


def _harm(part: str, number: signal.Signals) -> Callable[[Patient], None]:
    def harm(lyra: Patient) -> None:
        lyra.signal(part, number)

    return harm


# The faults marked True are always reported, so their time includes noticing them.
_FAULTS = {
    "sound server restarted": (_restart, True),
    "stream stalled": (_stall, True),
    "microphone unplugged": (_unplug, False),
    "only zeros": (_zeros, True),
    "suspend": (_suspend, True),
} | {
    f"{part} {what}": (_harm(part, number), True)
    for part in ("audio", "recognition", "synthesis")
    for what, number in (("killed", signal.SIGKILL), ("hung", signal.SIGSTOP))
}


class Kitchen:
    def __init__(self, lyra: Patient) -> None:
        self.lyra = lyra
        self.tallies: dict[str, list[bool]] = defaultdict(list)
        self.recoveries: dict[str, list[float]] = defaultdict(list)
        self.rounds: list[dict[str, float]] = []
        self.dropouts = 0

    def play_music(self) -> None:
        self.lyra.wait_until_well()
        self.lyra.answer_to("Lyra, play some music.")
        self.lyra.answer_to("Lyra, turn repeat on.")

    def live_through(self, number: int, fault: str, seconds: float) -> None:
        lyra, end = self.lyra, time.monotonic() + seconds
        self._break(fault)
        dropouts = _dropouts(lyra)
        self._expect("the request after a fault", "Lyra, what time is it?", "[AP]M|noon|midnight")
        figures = self._timed("Lyra, what is the date today?")
        self._expect(
            "other requests", f"Lyra, what is {number + 11} times three?", str(3 * (number + 11))
        )
        self._expect("other requests", "Lyra, add milk to the shopping list.", "milk")

        lyra.command("say", text=STORY)
        time.sleep(2)
        lyra.room.play(spoken("Lyra, stop."))
        self._count("interruptions", lambda: lyra.events("closure")[-1]["status"] == "TRUNCATED")

        rings = len(lyra.events("ring"))
        if self._expect("other requests", "Lyra, set a timer for five seconds.", "5 seconds"):
            self._count("timers", lambda: len(lyra.events("ring")) == rings + 1)
            time.sleep(4)
        lyra.command("listen")  # which ends the ring

        text = f"Parcel {number} has come to door {number * 7}."
        lyra.command("notify", text=text, priority="high", id=(name := f"parcel-{number}"))
        self._count("notices", lambda: lyra.command("notice", id=name)["settled"])
        self._rest()
        songs = len(lyra.events("media"))
        time.sleep(max(end - time.monotonic(), 0))
        self._count("music playing on", lambda: lyra.events("media")[songs:])
        self.dropouts += _dropouts(lyra) - dropouts
        self.rounds.append(figures | _footprint(lyra))

    def _break(self, fault: str) -> None:
        lyra, (cause, is_reported) = self.lyra, _FAULTS[fault]
        errors = len(lyra.events("error"))
        cause(lyra)
        ended = time.monotonic()
        if is_reported:
            self._count("faults reported", lambda: lyra.events("error")[errors:])
        lyra.wait_until_well()
        self.recoveries[fault].append(time.monotonic() - ended)

    def _timed(self, request: str) -> dict[str, float]:
        """The gap is from the recogniser's final words, which is the part that could grow."""
        self._rest()
        rested = _processor_seconds(self.lyra)
        time.sleep(_IDLE_SECONDS)
        before = _processor_seconds(self.lyra)
        self._expect("other requests", request, str(time.localtime().tm_year))
        heard, said = self.lyra.events("heard")[-1], self.lyra.events("say")[-1]
        return {
            "% of a core between turns": 100 * (before - rested) / _IDLE_SECONDS,
            "processor ms a turn": 1000 * (_processor_seconds(self.lyra) - before),
            "ms from words to sound": 1000 * (said["t"] - heard["t"]),
        }

    def _expect(self, what: str, request: str, words: str) -> bool:
        closure = {"played": "", "status": None}
        with contextlib.suppress(AssertionError):
            closure = self.lyra.answer_to(request)
        right = bool(re.search(words, closure["played"])) and closure["status"] == "COMPLETED"
        if not right:
            print(f"  {request!r} got {closure}, after {self.lyra.events('heard')[-1:]}")
        self.tallies[what].append(right)
        time.sleep(0.5)
        return right

    def _count(self, what: str, condition: Callable[[], object]) -> None:
        self.tallies[what].append(False)
        with contextlib.suppress(AssertionError):
            self.tallies[what][-1] = bool(wait_for(condition, seconds=60))

    def _rest(self) -> None:
        self.lyra.wait_until_well()
        time.sleep(3)


def _dropouts(lyra: Patient) -> int:
    status = lyra.status()
    return status["audio"]["dropouts"] + status["media"]["dropouts"]


def _processor_seconds(lyra: Patient) -> float:
    stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2] for pid in _family(lyra))
    return sum(int(ticks) for stat in stats for ticks in stat.split()[11:13]) / _TICKS


def _footprint(lyra: Patient) -> dict[str, float]:
    folders = [Path(f"/proc/{pid}") for pid in _family(lyra)]
    pages = [int((folder / "statm").read_text().split()[1]) for folder in folders]
    megabytes = os.sysconf("SC_PAGE_SIZE") / 1e6
    return {
        "MB, daemon": pages[0] * megabytes,
        "MB, all": sum(pages) * megabytes,
        "threads": sum(len(list((folder / "task").iterdir())) for folder in folders),
        "open files": sum(len(list((folder / "fd").iterdir())) for folder in folders),
        "kB of database": sum(f.stat().st_size for f in lyra.server.folder.glob("lyra.db*")) / 1e3,
    }


def _report(kitchen: Kitchen) -> None:
    for what, results in kitchen.tallies.items():
        print(f"{what}: {sum(results)} of {len(results)}")
    for fault, seconds in kitchen.recoveries.items():
        middle, most = statistics.median(seconds), max(seconds)
        print(f"{fault}: listening after {middle:.1f} s, at most {most:.1f}, of {len(seconds)}")
    print(f"dropouts: {kitchen.dropouts}")
    rounds = kitchen.rounds
    quarters = [rounds[len(rounds) * n // 4 : len(rounds) * (n + 1) // 4] for n in range(4)]
    print(f"Medians for each quarter of {len(rounds)} rounds:")
    for name in rounds[0]:
        medians = (statistics.median(row[name] for row in rows) for rows in quarters if rows)
        print(f"  {name}:", *(f"{median:.0f}" for median in medians))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--minutes", type=float, default=120)
    parser.add_argument("--every", type=float, default=200, help="seconds a round")
    parser.add_argument("--pipewire", action="store_true")
    arguments = parser.parse_args()
    spoken("Lyra, what time is it?")
    with sound_server(PipeWire if arguments.pipewire else Pulse) as server:
        server.hiss()
        kitchen = Kitchen(Patient(server, f"--set=media.folder={arguments.data / 'music'}"))
        kitchen.play_music()
        end = time.monotonic() + 60 * arguments.minutes
        for number, fault in enumerate(itertools.cycle(_FAULTS)):
            if time.monotonic() >= end:
                break
            kitchen.live_through(number, fault, arguments.every)
            figures = ", ".join(f"{value:.0f} {name}" for name, value in kitchen.rounds[-1].items())
            recovery = kitchen.recoveries[fault][-1]
            print(f"{fault}: {recovery:.1f} s; {kitchen.dropouts} dropouts; {figures}", flush=True)
        _report(kitchen)


if __name__ == "__main__":
    main()

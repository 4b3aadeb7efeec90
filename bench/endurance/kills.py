"""Kills Lyra at random moments. Is anything that it confirmed lost, or does a timer ring twice?

    python -m bench.endurance.kills [KILLS] [OF_THE_DAEMON]

All lives share one state folder. Most are `lyra chat`, forked from this process to save loading
the libraries each time; the last tenth are the whole daemon, spoken to by a synthetic voice. The
moments are seeded, but where they fall in Lyra's work depends on the machine.
"""

import contextlib
import itertools
import json
import multiprocessing
import os
import random
import re
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lab.session import Session
from lab.voices import spoken
from lyra_voice.adapters import control
from lyra_voice.adapters.store import damage
from lyra_voice.adapters.store.database import Database
from lyra_voice.config import Config
from lyra_voice.core.clock import RealClock
from lyra_voice.core.errors import LyraError
from lyra_voice.core.stored.erasure import text_of
from lyra_voice.language.understanding import Understander
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.headless.chat import chat
from lyra_voice.skills import BUILT_IN

# How to ask for a thing, and how to be rid of it.
REQUESTS = (
    ("set a {} timer for 5 hours", "cancel the {} timer"),
    ("add {} to the list", "remove {} from the list"),
    ("remember that the {} is in the shed", "forget about the {}"),
    ("remind me in 3 hours to feed the {}", "cancel the reminder to feed the {}"),
)
SHORT_TIMER = "set a {} timer for 1 second"
FOODS = """
    pasta rice pizza chicken coffee potato salmon bread soup cookie bacon noodle carrot turkey
    pancake sausage muffin lasagna broccoli porridge
""".split()  # noqa: SIM905
KEPT = re.compile(
    r"Your (\w+) timer is set|added (\w+) to|remember that the (\w+)|you in .*?: feed the (\w+)"
)
GONE = re.compile(
    r"cancelled the (\w+) timer|taken (\w+) off|forgotten that the (\w+)|cancelled.* feed the (\w+)"
)
MOST_KEPT = 16  # there is a limit on timers


class Witness:
    """Goes only by what Lyra said, and compares that with what a kill leaves on the disk."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.kept: set[str] = set()
        self.asked_for: set[str] = set()
        self.gone: set[str] = set()
        self.to_ring: set[str] = set()
        self.told: set[str] = set()
        self.rings: Counter[str] = Counter()
        self.counts: Counter[str] = Counter()
        self.faults: set[str] = set()

    def see(self, event: dict[str, Any]) -> None:
        if event["event"] == "ring":
            self.rings[event["label"]] += 1
        elif event["event"] == "error":
            self.faults.add(f"error: {event['message']}")
        elif event["event"] == "say":
            self.told |= set(re.findall(r"(\w+) timer went off", event["text"]))
            if found := GONE.search(event["text"]):
                self.gone.add(found[found.lastindex or 0])
                self.counts["removals confirmed"] += 1
            elif found := KEPT.search(event["text"]):
                is_short = re.search(r"set for \d seconds?", event["text"])
                (self.to_ring if is_short else self.kept).add(found[found.lastindex or 0])
                self.counts["additions confirmed"] += 1

    def inspect(self) -> None:
        """Changes no file, so that the next life finds what the kill left."""
        with contextlib.closing(Database(self.folder, only_reading=True)) as database:
            texts = [timer.label or "" for timer in database.timers(RealClock()())]
            texts += [
                f"{record.key} {text_of(dict(record.fields))}"
                for record in database.records()
                if record.kind in ("list", "fact", "notice")
            ]
            if database.backup.path.exists():
                damage.read_at_rest(database.backup.path).close()
        stored = set(load_locale("en").plain_words(" ".join(texts)))
        awaited = self.to_ring - self.rings.keys() - self.told
        self.faults |= {f"lost: {name}" for name in (self.kept | awaited) - stored}
        # What a kill cut short may have been stored, and must then stay.
        self.kept |= (self.asked_for & stored) - self.gone
        self.faults |= {f"came back: {name}" for name in self.gone & stored}
        self.faults |= {f"rang twice: {name}" for name, count in self.rings.items() if count > 1}
        self.faults |= {f"damaged: {path.name}" for path in damage.set_aside_in(self.folder)}


def made_up_names() -> Iterator[str]:
    syllables = [first + second for first in "bdgkmz" for second in "aiou"]
    return ("ko" + "".join(parts) for parts in itertools.product(syllables, repeat=3))


def requests(witness: Witness, names: Iterator[str], chance: random.Random) -> Iterator[str]:
    undoing: dict[str, str] = {}
    while True:
        if len(known := sorted(witness.kept & undoing.keys())) > chance.randrange(MOST_KEPT):
            witness.kept.remove(name := chance.choice(known))  # until confirmed, either is right
            yield undoing[name]
        elif chance.random() < 0.15:
            yield SHORT_TIMER.format(next(names))
        else:
            name, (doing, undo) = next(names), chance.choice(REQUESTS)
            undoing[name] = undo.format(name)
            witness.asked_for.add(name)
            yield doing.format(name)


def _chat(folder: Path, typed: int, published: int) -> None:
    os.dup2(typed, 0)

    def publish(event: dict[str, Any]) -> None:
        os.write(published, json.dumps(event).encode() + b"\n")

    chat(Config(), folder, publish, lambda: publish({"event": "prompt"}))


def typed_life(witness: Witness, lines: Iterator[str], seconds: float, *, from_birth: bool) -> None:
    """It is killed so long after it is ready, or else after its birth."""
    (typed, keys), (screen, published) = os.pipe(), os.pipe()
    arguments = (witness.folder, typed, published)
    lyra = multiprocessing.get_context("fork").Process(target=_chat, args=arguments)
    lyra.start()
    os.close(published)
    killer, doing = threading.Timer(seconds, lyra.kill), "starting"
    if from_birth:
        killer.start()
    with os.fdopen(screen) as events:
        for event in (json.loads(line) for line in events if line.endswith("\n")):
            witness.see(event)
            if event["event"] == "ready" and not from_birth:
                killer.start()
            elif event["event"] == "prompt":
                doing = "in a turn"
                os.write(keys, next(lines).encode() + b"\n")
    killer.join()
    lyra.join()
    os.close(typed)
    os.close(keys)
    witness.counts[f"kills of chat, {doing}"] += 1
    if lyra.exitcode != -9:
        witness.faults.add(f"ended by itself, with {lyra.exitcode}")


def spoken_life(
    witness: Witness, names: Iterator[str], food: str, after: str, seconds: float
) -> None:
    """It is asked for a timer and sent notices, and killed so long after an event of one kind."""
    sentence = spoken(f"Lyra, set a {food} timer for 3 seconds.")
    # A ring that an earlier life left must not drown the voice.
    with Session(options=["--state-dir", str(witness.folder), "--set=ring.seconds=1"]) as lyra:

        def notify() -> None:
            while lyra.process.poll() is None:
                notice = {"id": (name := next(names)), "text": f"{name} came.", "priority": "low"}
                with contextlib.suppress(LyraError):
                    if "id" in control.ask(witness.folder, {"command": "notify", **notice}):
                        witness.kept.add(name)
                        witness.counts["notices accepted"] += 1
                time.sleep(2)

        sender = threading.Thread(target=notify)
        sender.start()
        with contextlib.suppress(LyraError):  # which is how its death shows
            lyra.person(sentence)
            came = lyra.wait_until(after, limit=120, since=lyra.seconds)
            witness.counts[f"kills of the daemon, after {after if came else 'a wait'}"] += 1
            threading.Timer(seconds, lyra.process.kill).start()
            lyra.wait(3600)
        sender.join()
        for event in lyra.events:
            witness.see(event)
        if lyra.process.wait() != -9:
            witness.faults.add(f"ended by itself, with {lyra.process.returncode}")


def main(kills: int, of_the_daemon: int) -> int:
    if of_the_daemon > min(kills, len(FOODS)):
        sys.exit(f"At most {len(FOODS)} of the kills can be of the daemon.")
    moments, names = random.Random(0), made_up_names()
    Understander(Config(), load_locale("en"), BUILT_IN)  # loads the grammar, once for all lives
    with tempfile.TemporaryDirectory() as folder:
        witness = Witness(Path(folder))
        with contextlib.closing(Database(witness.folder)) as database:
            database.backup.begin(RealClock()())  # so that forgetting has one to replace
        lines = requests(witness, names, random.Random(1))
        for life in range(kills - of_the_daemon):
            typed_life(witness, lines, moments.uniform(0, 1.5), from_birth=life % 6 == 5)
            witness.inspect()
        for food in FOODS[:of_the_daemon]:
            after = moments.choice(("decision", "say", "ring"))
            spoken_life(witness, names, food, after, moments.uniform(0, 0.3))
            witness.inspect()
    witness.counts["rings"] = witness.rings.total()
    witness.counts["timers only told of afterwards"] = len(witness.told - witness.rings.keys())
    for what, count in sorted(witness.counts.items()):
        print(f"{count:6} {what}")
    print(f"{len(witness.faults):6} faults", *sorted(witness.faults), sep="\n")
    return bool(witness.faults)


if __name__ == "__main__":
    total = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    sys.exit(main(total, int(sys.argv[2]) if len(sys.argv) > 2 else min(total // 10, len(FOODS))))

"""What rooms without sound share over a real Mosquitto.

    python -m bench.notices.sharing faults [RUNS [FIRST_SEED]]
    python -m bench.notices.sharing traffic [ROOMS]

`faults` makes seeded runs in three rooms, of requests, restarts, pulled cables and a broker that is
killed and loses all it held. The ledger goes by what Lyra said that it did. `traffic` counts the
bytes on each room's cable while items are added and ticked off. The rooms are threads.
"""

import itertools
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import mean

from lab.house import House, HouseRoom
from lab.processes import PATIENCE
from lab.rooms import until

NAMES = ("kitchen", "study", "hall")
_COLOURS = ("red", "green", "black", "yellow", "brown", "purple", "golden", "pink")
_FOODS = ("lentils", "peppers", "olives", "grapes", "onions", "plums", "carrots", "radishes")
_OWNERS = ("Agnes", "Boris", "Clara", "Dmitri", "Edith", "Farouk", "Greta", "Hamish", "Ingrid")
_PLACES = ("attic", "cellar", "shed", "porch", "pantry", "wardrobe", "dresser", "trunk", "loft")


class Run:
    """Outside the party list, a thing is told only once, so what must be left is beyond doubt."""

    def __init__(self, house: House, seed: int) -> None:
        self.house, self.random = house, random.Random(seed)
        self.kept: set[str] = set()
        self.secrets: dict[str, str] = {}
        """The word by which each fact can be traced."""
        self.forgotten: set[str] = set()
        self.counts: Counter[str] = Counter()
        self._items = [" ".join(pair) for pair in itertools.product(_COLOURS, _FOODS)]
        self._facts = list(zip(_OWNERS, _PLACES, strict=True))
        self.random.shuffle(self._items)
        self._has_broker = True

    def make(self, steps: int) -> None:
        deeds = {
            self.add: 6, self.note: 2, self.remember: 2, self.remove: 4, self.forget: 2,
            self.undo: 1, self.quarrel: 6, self.restart: 2, self.cable: 3, self.broker: 1,
            self.pause: 2,
        }  # fmt: skip
        chosen = self.random.choices(list(deeds), list(deeds.values()), k=steps)
        for deed, name in zip(chosen, self.random.choices(NAMES, k=steps), strict=True):
            self.counts[deed.__name__] += deed(name, self.house.rooms[name]) is not False

    def add(self, _name: str, room: HouseRoom) -> bool:
        item, where = self._items.pop(), self.random.choice(["shopping", "camping"])
        return self._confirmed(item, room.ask(f"add {item} to the {where} list"))

    def note(self, _name: str, room: HouseRoom) -> bool:
        text = f"the {self._items.pop()} are ripe"
        return self._confirmed(text, room.ask(f"make a note that {text}"))

    def remember(self, _name: str, room: HouseRoom) -> bool:
        if not self._facts:
            return False
        owner, place = self._facts.pop()
        self.secrets[text := f"{owner} hides in the {place}"] = owner.lower()
        return self._confirmed(text, room.ask(f"remember that {text}"))

    def remove(self, _name: str, room: HouseRoom) -> bool:
        if not (things := [thing for thing in room.things if thing[0] not in ("fact", "party")]):
            return False
        where, text = self.random.choice(things)
        wish = f"take {text} off the {where} list"
        said = room.ask(f"delete the note about {text}" if where == "note" else wish)
        self.kept.discard(text)
        return text in said

    def forget(self, _name: str, room: HouseRoom) -> bool:
        if not (facts := [text for where, text in room.things if where == "fact"]):
            return False
        text = self.random.choice(facts)
        self.random.choice(list(self.house.rooms.values())).ask("what do you remember")
        room.ask(f"forget that {text}")
        self.kept.discard(text)
        self.forgotten.add(text)
        return True

    def undo(self, name: str, room: HouseRoom) -> bool:
        """It must spare what another room has put on the same list meanwhile."""
        item = self._items.pop()
        self._confirmed(item, room.ask(f"add {item} to the shopping list"))
        other = self.random.choice([each for each in NAMES if each != name])
        self.add(other, self.house.rooms[other])
        room.ask("undo that")
        if is_undone := ("shopping", item) not in room.things:
            self.kept.discard(item)
        return is_undone

    def quarrel(self, _name: str, room: HouseRoom) -> None:
        """All rooms change the same few items. They need only end the same."""
        item = self.random.choice(["cake", "crisps", "two candles", "ten candles"])
        wishes = [f"add {item} to", f"add {item} to", f"take {item} off", "clear", "delete"]
        if room.ask(f"{self.random.choice(wishes)} the party list").endswith("?"):
            room.ask("yes")

    def restart(self, name: str, _room: HouseRoom) -> None:
        self.house.stop(name)
        self.house.start(name)

    def cable(self, name: str, _room: HouseRoom) -> None:
        self.house.cables[name].pulled ^= True

    def broker(self, *_: object) -> None:
        self.house.broker.kill() if self._has_broker else self.house.broker.start()
        self._has_broker ^= True

    def pause(self, *_: object) -> None:
        time.sleep(self.random.uniform(0, 1.5))

    def mend(self) -> None:
        if not self._has_broker:
            self.broker()
        for cable in self.house.cables.values():
            cable.pulled = False

    def faults(self) -> list[str]:
        first, *others = (room.things for room in self.house.rooms.values())
        held = {text for where, text in first if where != "party"}
        retained = " ".join(self.house.retained().values())
        traces = (place for f in self.forgotten for place in self.house.holding(self.secrets[f]))
        return [
            *(f"differs: {other} from {first}" for other in others if other != first),
            *(f"lost: {text}" for text in self.kept - held),
            *(f"brought back: {text}" for text in held - self.kept),
            *(f"not on the broker: {text}" for text in self.kept if text not in retained),
            *(f"not forgotten by {place}" for place in traces),
        ]

    def _confirmed(self, text: str, said: str) -> bool:
        if text in said:
            self.kept.add(text)
        return text in said


def seeded_run(folder: Path, seed: int, steps: int = 50) -> tuple[list[str], Counter[str], float]:
    """What was wrong at the end, what had been done, and how long the rooms took to agree."""
    with House(folder) as house:
        house.of(*NAMES)
        run = Run(house, seed)
        run.make(steps)
        run.mend()
        mended = time.monotonic()
        house.until_joined()
        while (faults := run.faults()) and time.monotonic() < mended + PATIENCE:
            time.sleep(0.2)
        return faults, run.counts, time.monotonic() - mended


def faults(runs: int = 30, first_seed: int = 0) -> None:
    sound, counts, times = 0, Counter[str](), []
    for seed in range(first_seed, first_seed + runs):
        with tempfile.TemporaryDirectory() as folder:
            wrong, done, seconds = seeded_run(Path(folder), seed)
        print(f"seed {seed}:", wrong or "sound", flush=True)
        sound, counts, times = sound + (not wrong), counts + done, [*times, seconds]
    print(f"{sound} of {runs} runs ended the same everywhere, with nothing lost or brought back")
    print(f"in all: {dict(counts)}; agreed at most {max(times):.1f} s after the last fault")


def traffic(count: int = 20, rounds: int = 5, pairs: int = 40) -> None:
    items = itertools.cycle(" ".join(pair) for pair in itertools.product(_COLOURS, _FOODS))
    with tempfile.TemporaryDirectory() as folder, House(Path(folder)) as house:
        rooms = house.of(*(f"room {number}" for number in range(count)))
        turns = itertools.cycle(rooms)

        def carried() -> float:
            return mean(cable.carried for cable in house.cables.values())

        for round_ in range(1, rounds + 1):
            before = carried()
            for item in itertools.islice(items, pairs):
                next(turns).ask(f"add {item} to the shopping list")
                house.until_all(lambda room: room.things)
                next(turns).ask(f"take {item} off the shopping list")
                house.until_all(lambda room: not room.things)
            each = (carried() - before) / pairs / 2
            house.stop("room 0")
            joined = house.cables["room 0"].carried
            rooms[0] = house.start("room 0")
            house.until_joined()
            until(lambda: rooms[0].member.sharing.caught_up)
            joined, turns = house.cables["room 0"].carried - joined, itertools.cycle(rooms)
            print(
                f"after {2 * pairs * round_} edits: {each:.0f} bytes a room for each,"
                f" {joined} bytes to join again",
                flush=True,
            )


if __name__ == "__main__":
    {"faults": faults, "traffic": traffic}[sys.argv[1]](*map(int, sys.argv[2:]))

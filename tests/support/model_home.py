"""Random requests, corrections, undo and restarts, held against a plain model of what is kept.

`python -m tests.support.model_home RUNS STEPS` makes a longer run than the tests do.
"""

import contextlib
import copy
import random
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime, time, timedelta
from pathlib import Path

from tests.support.household import household

START = datetime.fromisoformat("2027-03-02T12:00")  # a Tuesday; nothing falls due within a run
DAYS = {"Wednesday": 1, "Thursday": 2, "Friday": 3, "Saturday": 4, "Sunday": 5}
FORTNIGHT = [START.date() + timedelta(n) for n in range(1, 15)]
LISTS = ["shopping", "packing"]
GOODS = ["jam", "bread", "pears", "soap", "coffee", "lemons", "honey", "butter", "yoghurt"]
TIMERS = ["rice", "chicken", "laundry", "pudding"]
ALARMS = ["gym", "school", "swimming"]
NOTES = {"boiler": "the boiler leaks", "gate": "the gate sticks", "van": "the van is dirty"}
THINGS, PLACES = ["passport", "torch", "ladder"], ["attic", "shed", "cellar"]
BUT = ["except", "apart from", "but not", "other than", "but keep"]
TURNS_IN_MIND = 12


@dataclass
class Kept:
    lists: dict = field(default_factory=dict)
    notes: set = field(default_factory=set)
    facts: dict = field(default_factory=dict)
    timers: dict = field(default_factory=dict)  # label: (hours, paused)
    alarms: dict = field(default_factory=dict)  # label: hour
    odd_days: dict = field(default_factory=dict)  # (label, day): hour, or None if skipped
    paused: set = field(default_factory=set)

    def view(self):
        rings = {
            (label, datetime.combine(day, time(hour)))
            for label, usual in self.alarms.items()
            for day in FORTNIGHT
            if label not in self.paused and (hour := self.odd_days.get((label, day), usual))
        }
        facts = {f"the {thing} is in the {place}" for thing, place in self.facts.items()}
        return self.lists, self.notes, facts, self.timers, set(self.alarms), rings

    def drop_alarm(self, label):
        del self.alarms[label]
        self.paused.discard(label)
        self.odd_days = {key: hour for key, hour in self.odd_days.items() if key[0] != label}


def view_of(state):
    def texts(kind):
        return {record.fields["text"] for record in state.records.get(kind, ())}

    lists = {r.fields["name"]: r.fields["items"] for r in state.records.get("list", ())}
    timers = [timer for timer in state.timers if timer.kind == "timer"]
    alarms = [timer for timer in state.timers if timer.kind == "alarm"]
    rings = set()
    for alarm in alarms:
        while alarm and alarm.paused_with is None and alarm.at.date() in FORTNIGHT:
            rings.add((alarm.label, alarm.at))
            if not alarm.rule:
                break
            alarm = alarm.next_after(alarm.at, state.now)
    lengths = {t.label: (t.seconds / 3600, t.paused_with is not None) for t in timers}
    assert len(lengths) == len(timers)
    return lists, texts("note"), texts("fact"), lengths, {a.label for a in alarms}, rings


def exactly(state):
    timers = {t.id: replace(t, due=round(t.due + state.now.origin, 2)) for t in state.timers}
    kinds = ("list", "note", "fact")
    return timers, {(k, r.key): r for k in kinds for r in state.records.get(k, ())}


# Each of these changes the model, and yields what is said for it: a request, then any correction.


def add_items(kept, pick):
    name = pick.choice(LISTS)
    had = kept.lists.get(name, [])
    free = [good for good in GOODS if not any(good in item for item in had)]
    if len(free) < 4:
        return
    *new, other = pick.sample(free, 4)
    kept.lists[name] = items = [*had, *new]
    yield [f"add {new[0]}, {new[1]} and {new[2]} to the {name} list"]
    for wrong in pick.sample(new, pick.randrange(3)):
        right, said = pick.choice(
            [
                (f"organic {wrong}", [f"I meant organic {wrong}"]),
                (f"three {wrong}", [f"no, make it three {wrong}"]),
                (other, [f"no, {other} not {wrong}"]),
                (other, [f"sorry, I meant {other}", f"the {wrong}"]),
            ]
        )
        if right not in items:
            items[items.index(wrong)] = right
            yield said


def remove_items(kept, pick):
    for name, items in pick.sample(sorted(kept.lists.items()), min(len(kept.lists), 1)):
        if len(items) > 1:
            item = pick.choice(items)
            if pick.random() < 0.5:
                items.remove(item)
                yield [f"take {item} off the {name} list"]
            else:
                kept.lists[name] = [item]
                yield [f"clear the {name} list {pick.choice(BUT)} the {item}", "yes"]


def change_notes(kept, pick):
    word, text = pick.choice(sorted(NOTES.items()))
    if text not in kept.notes:
        kept.notes.add(text)
        yield [f"make a note that {text}"]
    elif len(kept.notes) > 1 and pick.random() < 0.5:
        kept.notes = {text}
        yield [f"delete all my notes {pick.choice(BUT)} the one about the {word}", "yes"]
    else:
        kept.notes.remove(text)
        yield [f"delete the note about the {word}"]


def tell_fact(kept, pick):
    thing, place = pick.choice(THINGS), pick.choice(PLACES)
    if kept.facts.get(thing) != place:
        kept.facts[thing] = place
        yield [f"remember that the {thing} is in the {place}"]


def change_timers(kept, pick):
    label, hours = pick.choice(TIMERS), pick.randrange(10, 20)
    others = len(kept.timers) - 1
    if label not in kept.timers:
        kept.timers[label] = (hours, False)
        yield [f"set a {label} timer for {hours} hours"]
        for more in range(1, pick.randrange(4)):
            kept.timers[label] = (hours + more, False)
            yield [f"no, {hours + more} hours"]
    elif others and pick.random() < 0.3:
        kept.timers = {label: kept.timers[label]}
        yield [f"cancel all the timers {pick.choice(BUT)} the {label}", *["yes"] * (others > 1)]
    elif pick.random() < 0.3:
        del kept.timers[label]
        yield [f"cancel the {label} timer"]
    else:
        hours, paused = kept.timers[label]
        kept.timers[label] = (hours, not paused)
        yield [f"{'resume' if paused else 'pause'} the {label} timer"]


def change_alarms(kept, pick):
    label, hour, weekday = pick.choice(ALARMS), pick.randrange(5, 10), pick.choice(sorted(DAYS))
    day = (label, START.date() + timedelta(DAYS[weekday]))
    has_moved = any(hour for (whose, _), hour in kept.odd_days.items() if whose == label)
    if label not in kept.alarms:
        kept.alarms[label] = hour
        yield [f"set an alarm called {label} for {hour} am every day"]
    elif has_moved:  # its name now fits two
        others = [other for other in kept.alarms if other != label]
        moved = [key for key, hour in kept.odd_days.items() if hour and key[0] != label]
        for other in others:
            kept.drop_alarm(other)
        if others:
            asked = len(others) + len(moved) > 1
            yield [f"delete all my alarms {pick.choice(BUT)} the {label} one", *["yes"] * asked]
    elif label in kept.paused:
        kept.paused.remove(label)
        yield [f"turn my {label} alarm back on"]
    elif day in kept.odd_days:
        del kept.odd_days[day]
        yield [f"turn {weekday}'s {label} alarm back on"]
    elif (way := pick.randrange(6)) == 0:
        kept.paused.add(label)
        yield [f"pause my {label} alarm"]
    elif way == 1:
        kept.drop_alarm(label)
        yield [f"turn off my {label} alarm", "for good"]
    elif way == 2:
        kept.odd_days[day] = 11
        yield [f"move {weekday}'s {label} alarm to 11 am"]
    elif way == 3 and hour != kept.alarms[label]:
        kept.alarms[label] = hour
        yield [f"change my {label} alarm to {hour} am"]
    else:
        kept.odd_days[day] = None
        yield [f"{pick.choice(['skip', 'cancel'])} {weekday}'s {label} alarm"]


CHANGES = [add_items, remove_items, change_notes, tell_fact, change_timers, *[change_alarms] * 2]


class Run:
    def __init__(self, seed, folder):
        self.pick, self.folder, self.kept = random.Random(seed), folder, Kept()
        self.log, self.undoable, self.counts = [], [], Counter()
        self.stack, self.now, self.home = contextlib.ExitStack(), START, None

    def go(self, steps):
        with self.stack:
            self.restart()
            for _ in range(steps):
                self.pick.choices([self.change, self.undo, self.restart], [14, 5, 1])[0]()
        return self.counts

    def change(self):
        before = copy.deepcopy(self.kept)
        for n, sentences in enumerate(self.pick.choice(CHANGES)(self.kept, self.pick)):
            was = exactly(self.home.conductor.state)
            for sentence in sentences:
                self.say(sentence)
            self.undoable.append((len(self.log), before, was))
            self.check("corrections" if n else "requests")
            before = copy.deepcopy(self.kept)

    def undo(self):
        if self.undoable and len(self.log) - self.undoable[-1][0] < TURNS_IN_MIND - 1:
            _, self.kept, was = self.undoable.pop()
            self.say("undo")
            self.check("undos")
            assert exactly(self.home.conductor.state) == was, self.lately

    def restart(self):
        was = self.home and exactly(self.home.conductor.state)
        self.now += timedelta(seconds=self.home.elapsed if self.home else 0)
        self.stack.close()
        self.home = self.stack.enter_context(household(self.folder, start=self.now.isoformat()))
        self.check("restarts")
        assert was in (None, exactly(self.home.conductor.state)), self.lately

    def say(self, sentence):
        self.log.append(f"{sentence} -> {self.home.ask(sentence)}")

    def check(self, what):
        self.counts[what] += 1
        found, expected = view_of(self.home.conductor.state), self.kept.view()
        assert found == expected, f"{self.lately}\n{found[:5]}\n{expected[:5]}"

    @property
    def lately(self):
        return "\n".join(self.log[-8:])


if __name__ == "__main__":
    total = Counter()
    for seed in range(int(sys.argv[1])):
        with tempfile.TemporaryDirectory() as folder:
            total += Run(seed, Path(folder)).go(int(sys.argv[2]))
    print(dict(total))

"""Is a remembered fact found again in other words, only when it should be, and how fast?

    python -m bench.language.recall

The facts and questions, in `recall.toml`, are model-written. The memory's thresholds and word
lists were set on its `tuning` household; recall on the `held_out` one is only measured, but
the rules for corrections were written knowing both. `--misses` lists what went wrong. Each
household is asked alone, and again among 10,000 facts, mostly made up, where it is also timed.
"""

import itertools
import sys
import time
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from threading import Event

import numpy as np

from lyra_voice.adapters.embedder import embedder
from lyra_voice.adapters.machine import processor
from lyra_voice.adapters.services import memory as service
from lyra_voice.config import Config
from lyra_voice.core.calls import Outcome
from lyra_voice.core.clock import Moment
from lyra_voice.core.meaning import Request
from lyra_voice.core.stored.records import Record
from lyra_voice.locale.loading import load_locale
from lyra_voice.mind.state import State
from lyra_voice.skill import Plan, World
from lyra_voice.skills.memory import facts as memory

_SEARCH = service.open(Config())
_PLAIN_COSINE = 0.5


def records(texts: Iterable[str], first_key: int = 1) -> tuple[Record, ...]:
    return tuple(
        Record(
            "fact",
            str(key),
            {"text": text},
            vector=embedder(load_locale("en")).embed([text]).tobytes(),
        )
        for key, text in enumerate(texts, first_key)
    )


def made_up() -> Iterator[str]:
    people = ["Abel", "Bruna", "Cyrus", "Dalia", "Enzo", "Freya", "Goran", "Hana", "Ivo", "Jun"]
    kinds = [
        "old",
        "small",
        "striped",
        "wooden",
        "heavy",
        "folding",
        "leather",
        "plastic",
        "antique",
        "broken",
    ]
    things = [
        "ladder",
        "scarf",
        "lamp",
        "kettle",
        "tent",
        "violin",
        "atlas",
        "helmet",
        "blanket",
        "tripod",
    ]
    places = [
        "attic",
        "cellar",
        "porch",
        "pantry",
        "hallway",
        "study",
        "cabin",
        "barn",
        "locker",
        "trunk",
    ]
    for place, person, kind, thing in itertools.product(places, people, kinds, things):
        yield f"{person}'s {kind} {thing} is in the {place}"


def knowing(facts: tuple[Record, ...]) -> World:
    empty = State(Config(), Moment(0, datetime.now(UTC))).world()
    return replace(empty, records={"fact": facts})


def finished(plan: Plan, world: World) -> Plan:
    if not (plan.call and plan.then):
        return plan
    return plan.then(Outcome(_SEARCH(plan.call.arguments, Event())), world)


def verdict(told: str | None, fact: str | None) -> str:
    if told is None:
        return "unanswered"
    return "right" if told == fact else "wrong"


def ask(questions: list[tuple[str, str | None]], world: World) -> tuple[Counter[str], list[float]]:
    """A fact is offered when Lyra doesn't know, but names it as the closest thing."""
    counts, seconds = Counter[str](), []
    for question, fact in questions:
        start = time.perf_counter()
        plan = finished(memory.recall(Request(text=question), world), world)
        seconds.append(time.perf_counter() - start)
        told = plan.mentions[0].fields["text"] if plan.mentions else None
        if plan.say[0].phrase == "memory.told":
            outcome = verdict(told, fact)
        else:
            outcome = "offered" if fact and told == fact else "unanswered"
        counts[outcome] += 1
        if "--misses" in sys.argv and outcome != ("right" if fact else "unanswered"):
            print(f"    {outcome}: {question} -> {told}")
    return counts, seconds


def ask_by_cosine(questions: list[tuple[str, str | None]], world: World) -> Counter[str]:
    """The baseline: the nearest embedding, if it is near enough."""
    facts, counts = world.kept("fact"), Counter[str]()
    vectors = np.array([np.frombuffer(fact.vector, np.float32) for fact in facts])
    for question, fact in questions:
        likeness = vectors @ embedder(load_locale("en")).embed([question])[0]
        nearest = facts[likeness.argmax()].fields["text"]
        counts[verdict(nearest if likeness.max() >= _PLAIN_COSINE else None, fact)] += 1
    return counts


def replaces(old: str, new: str) -> bool:
    world = knowing(records([old]))
    return bool(finished(memory.remember(Request(text=new), world), world).drop)


def show(title: str, counts: Counter[str]) -> None:
    print(f"  {title} ({counts.total()}):", ", ".join(f"{n} {k}" for k, n in counts.most_common()))


def measure(household: dict, filler: tuple[Record, ...]) -> None:
    known = [(question, fact) for fact, asked in household["facts"].items() for question in asked]
    unknown = [(question, None) for question in household["never_told"]]
    facts = records(household["facts"], len(filler) + 1)
    world = knowing(facts)
    for title, questions in (("told", known), ("never told", unknown)):
        show(title, ask(questions, world)[0])
        show(f"{title}, by cosine alone", ask_by_cosine(questions, world))
    plans = (finished(memory.or_else(q, world, Plan()), world) for q in household["general"])
    show("general knowledge", Counter("taken for a fact" if p.say else "passed on" for p in plans))
    for title in ("corrections", "additions"):
        outcomes = ("replaced" if replaces(*pair) else "kept both" for pair in household[title])
        show(title, Counter(outcomes))
    if filler:
        world = knowing(facts + filler[len(facts) :])
        counts, seconds = ask(known, world)
        show(f"told, among {len(world.kept('fact')):,}", counts)
        show("never told, among them", ask(unknown, world)[0])
        median, slow, worst = np.percentile(seconds, [50, 95, 100]) * 1000
        print(f"  recall takes {median:.1f} ms (p95 {slow:.1f}, worst {worst:.1f})")


def main() -> None:
    print(processor())
    filler = records(made_up())
    households = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    for name, household in households.items():
        print(name)
        measure(household, filler)


if __name__ == "__main__":
    main()

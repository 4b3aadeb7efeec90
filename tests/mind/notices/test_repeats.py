"""Notices that differ are all told, and true repeats once."""

import contextlib
import sqlite3
from random import Random

import pytest

from lyra_voice.adapters.store.database import Database
from tests.support.notices import chatter, hear, notify

OPEN, CLOSED = "The garage door is open", "The garage door is closed"
KINDS = {
    "It is time for {} to take the evening tablets from the box": ["Ann", "Sue", "Anne", "Jo"],
    "A water leak has been found under the floor in the {}": ["kitchen", "basement", "loft"],
    "The freezer in the garage is now at {} degrees": ["-18", "18", "1.8", "8.1", "+18", "-8"],
    "The lock on the back door of the house is {}": ["on", "off", "not on", "jammed"],
    "The bill that came this morning is for {}": ["$40", "£40", "40%", "40"],
    "At the school gate today {}": ["Tom collects Ben", "Ben collects Tom"],
}


def played(events):
    return " ".join(closure["played"] for closure in events.of("closure"))


def test_generated_pairs_are_both_told_and_their_repeats_are_not(day):
    random, lines, wanted = Random(0), [], {}
    for number in range(40):
        template, values = random.choice(list(KINDS.items()))
        first, second = (template.format(value) for value in random.sample(values, 2))
        start, gap = 1000 * number, random.choice([0, 1, 40, 120])
        priority, sender = random.choice(["low", "medium", "high"]), random.choice([None, "home"])
        lines += chatter(start, start + 8) if random.random() < 0.5 else []
        for place, text in enumerate([first, first.upper(), second, f"{second}."]):
            name = f"{number}-{place}"
            lines.append(notify(start + 1 + gap * place, text, priority, id=name, sender=sender))
            wanted[name] = "duplicate" if place % 2 else "spoken"
    events = day(*lines, until=40_000)
    assert {name: events.outcomes(name)[-1] for name in wanted} == wanted


@pytest.mark.parametrize("gap", [0, 1, 60])
@pytest.mark.parametrize(
    ("between", "sender"), [(CLOSED, "door"), (CLOSED, "camera"), ("All clear", "door")]
)
def test_a_state_that_comes_back_is_told_last(day, gap, between, sender):
    states = [(OPEN, "door"), (between, sender), (OPEN, "door")]
    lines = [notify(gap * n, text, id=n, sender=who) for n, (text, who) in enumerate(states)]
    heard = played(day(*lines, until=200))
    assert heard.count(OPEN) == 2
    assert heard.index(between) < heard.rindex(OPEN)


def test_news_of_something_else_does_not_make_a_repeat_new(day):
    washing = notify(30, "The washing is done", sender="washer")
    events = day(notify(0, OPEN), washing, notify(60, OPEN, id="again"), until=90)
    assert events.outcomes("again") == ["duplicate"]


def test_a_restart_between_states_changes_nothing(day):
    day(notify(0, OPEN), notify(30, CLOSED), until=60)
    lines = notify(5, CLOSED, id="same"), notify(10, OPEN, id="back")
    assert day(*lines, until=30, start="2027-03-01T09:02").said == [OPEN]


def test_a_digest_ends_on_the_latest_state_whatever_the_priorities(day):
    events = day(*chatter(0, 8), notify(1, CLOSED, "low"), notify(1, OPEN, "high"), until=60)
    assert events.said == [f"2 notices. {CLOSED}. {OPEN}."]


def test_a_state_that_was_overtaken_is_told_as_old(day):
    events = day(*chatter(0, 8), notify(1, CLOSED), notify(2, OPEN, "critical"), until=60)
    assert events.said == [OPEN, f"From earlier: {CLOSED}"]


def test_silencing_one_nameless_notice_asks_before_it_silences_all(day):
    events = day(notify(0, OPEN), hear(5, "Lyra, stop telling me about that"), until=8)
    assert events.said[-1].endswith("Stop all of its notices?")


def test_a_sender_keeps_no_text_and_loses_what_it_kept_before(day, tmp_path):
    def senders():
        with contextlib.closing(Database(tmp_path)) as database:
            return [kept.fields for kept in database.records("household") if kept.kind == "sender"]

    day(notify(0, OPEN, sender="door"), until=10)
    (before,) = senders()
    assert OPEN not in before.values()
    with contextlib.closing(sqlite3.connect(tmp_path / "lyra.db")) as store, store:
        old = "json_set(fields, '$.last_text', 'Hello')"
        assert store.execute(f"UPDATE records SET fields = {old} WHERE kind = 'sender'").rowcount
    day(until=1, start="2027-03-01T10:00")
    assert senders() == [before]

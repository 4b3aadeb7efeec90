"""The communication loop inside `step`, for what a replay does not show."""

import copy
from dataclasses import replace
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lyra_voice import load_config, replay
from lyra_voice.core import events
from lyra_voice.core.clock import VirtualClock
from lyra_voice.core.commands import Pause, Speak, Store
from lyra_voice.core.messaging.dyads import Dyad, as_record
from lyra_voice.core.messaging.messages import notice_message
from lyra_voice.core.messaging.notices import LastVoice, NoticeArrived
from lyra_voice.core.priority import Priority
from lyra_voice.core.stored.records import Record
from lyra_voice.mind.notices import ledger
from lyra_voice.mind.state import State
from lyra_voice.mind.step import step
from tests.support.notices import CHAT, Day, hear, notify, write_scenario


class Mind:
    def __init__(self, *overrides):
        self.clock = VirtualClock(datetime.fromisoformat("2027-03-01T09:00"))
        self.state = State(load_config(None, overrides), self.clock())
        self.on(events.Restored(()))

    def on(self, event):
        before, untouched = self.state, copy.deepcopy(self.state.notices)
        self.state, commands = step(before, event)
        assert before.notices == untouched
        return commands

    def at(self, seconds):
        self.clock.elapsed = seconds
        return self.on(events.Tick(self.clock()))

    def notify(self, priority):
        fields = {"text": "Hello", "priority": priority}
        message = notice_message(fields, "lyra", self.clock().wall.timestamp())
        (store,) = self.on(NoticeArrived(message))
        assert isinstance(store, Store)
        return self.on(events.Stored(store.turn, ok=True))


def only(kind, commands):
    return [command for command in commands if isinstance(command, kind)]


@pytest.mark.parametrize(("priority", "gives_way"), [("high", True), ("critical", False)])
def test_only_a_critical_notice_goes_on_over_a_voice(priority, gives_way):
    mind = Mind()
    mind.notify(priority)
    assert bool(only(Pause, mind.on(events.SpeechBegan()))) == gives_way


def test_a_critical_notice_is_loud_when_the_voice_is_off():
    (speak,) = only(Speak, Mind("speaking.volume=0").notify("critical"))
    assert speak.speech.volume >= 0.7


def test_a_voice_that_fails_is_tried_three_times():
    mind, tries = Mind(), 0
    commands = mind.notify("critical")
    while speaks := only(Speak, commands):
        tries += 1
        commands = mind.on(events.ReplyEnded(speaks[0].reply, events.Status.FAILED, ""))
    assert tries == 3
    assert [notice.fate for notice in mind.state.notices.waiting] == ["silenced"]


def test_the_pause_counts_from_the_voice_and_not_from_its_transcript():
    mind = Mind()
    mind.on(events.SpeechBegan())
    mind.notify("medium")
    assert not only(Speak, mind.at(20))
    mind.on(events.NothingHeard())
    mind.on(LastVoice(seconds_ago=5))
    assert not only(Speak, mind.at(22.9))
    assert only(Speak, mind.at(23))


@pytest.mark.parametrize(("priority", "spoken"), [("low", False), ("medium", True)])
def test_cortisol_holds_back_what_is_trivial(priority, spoken):
    mind = Mind()
    mind.state.judgement = replace(mind.state.judgement, cortisol=0.8)
    assert bool(only(Speak, mind.notify(priority))) == spoken


def test_waiting_writes_nothing():
    mind = Mind("quiet.hours=08:00-12:00")
    mind.notify("high")
    assert [command for second in range(0, 3600, 7) for command in mind.at(second)] == []
    (why,) = ledger.recent_reasons(mind.state.records["notice"])
    assert (why["outcome"], why["reason"]) == ("silenced", "These are the quiet hours.")


def test_the_history_and_the_senders_are_bounded_but_what_matters_stays():
    state = Mind().state
    kept = [
        Record("notice", "waiting", {"settled": False, "at": 0}),
        *(Record("notice", f"n{n}", {"settled": True, "at": n}) for n in range(1001)),
        as_record(Dyad("silenced", 0).dissolve()),
        *(as_record(Dyad(f"s{n}", 0).contacted("Hi", n)) for n in range(201)),
    ]
    assert {record.key for record in ledger.store(state, kept).drop} == {"n0", "s0"}
    assert (len(state.records["notice"]), len(state.records["sender"])) == (1001, 201)


WISHES = [CHAT, "stop", "not now", "Lyra, what did I miss?", "Lyra, set a timer for 5 seconds"]
_notices = st.tuples(st.sampled_from([p.word for p in Priority]), st.sampled_from([None, 3, 60]))


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.lists(
        st.tuples(st.sampled_from([0, 1, 3, 20]), st.sampled_from(WISHES) | _notices),
        min_size=8,
        max_size=16,
    )
)
def test_whatever_happens_every_notice_ends_once_and_what_is_called_spoken_was_played(
    tmp_path, steps
):
    lines, now = [], 0
    for number, (gap, what) in enumerate(steps):
        now += gap
        is_wish = isinstance(what, str)
        lines.append(
            hear(now, what) if is_wish else notify(now, f"Job {number} ended", what[0], ttl=what[1])
        )
    scenario = write_scenario(tmp_path, lines, until=now + 4500)
    day = Day(replay(scenario, config=load_config(None, ["ring.seconds=10"])))
    played = " ".join(closure["played"] for closure in day.of("closure"))
    for name in (line["notify"]["id"] for line in lines if "notify" in line):
        *held, last = day.outcomes(name)
        assert set(held) <= {"deferred", "silenced"}
        assert (last, played.count(name)) in (("spoken", 1), ("expired", 0), ("expired", 1))

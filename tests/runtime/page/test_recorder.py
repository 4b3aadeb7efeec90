"""The recorder on a real conductor, with no sound."""

import contextlib
import itertools
import operator
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from lyra_voice import Config
from lyra_voice.adapters.store.database import Database
from lyra_voice.core.clock import VirtualClock
from lyra_voice.core.events import NothingHeard, SpeechBegan
from lyra_voice.core.stored.erasure import Erasure
from lyra_voice.mind.step import step
from lyra_voice.runtime.headless.silent import SilentLyra
from lyra_voice.runtime.page import news, things
from lyra_voice.runtime.page import recorder as recording
from lyra_voice.runtime.page.actions import Actions
from lyra_voice.runtime.page.recorder import Recorder


class Watched:
    def __init__(self, database):
        self.clock = VirtualClock(datetime(2027, 3, 1, 9, tzinfo=UTC))
        self.lyra = SilentLyra(Config(), database, self.clock, [].append, waits_for_calls=True)
        self.conductor = self.lyra.conductor
        self.recorder = Recorder(self.conductor)

    def begin(self, partial=None):
        self.clock.elapsed += 1
        self.conductor.mailbox.post(SpeechBegan())
        self.conductor.think()
        if partial:
            self.conductor.hear(partial, 1.0, final=False)
            self.conductor.think()

    def end(self, text):
        self.conductor.hear(text, 1.0, final=True)
        self.conductor.think()
        self.lyra.finish()
        return self.recorder.turns[-1]

    def say(self, text):
        self.begin()
        return self.end(text)

    def delete_the_fact(self):
        (fact,) = things.records("fact", self.conductor.state, 1)["things"]
        act = Actions(self.conductor, operator.call, self.recorder)
        act({"do": "delete", "kind": "fact", "key": fact["key"], "was": fact["text"]})

    @property
    def memory(self):
        return repr(vars(self.recorder)).lower()


@pytest.fixture
def watched(tmp_path):
    with contextlib.closing(Database(tmp_path)) as database:
        watched = Watched(database)
        with watched.recorder.attached():
            yield watched


def stages(turn):
    return " ".join(span.stage for span in turn.spans)


def test_each_stage_lasts_from_one_reading_of_the_clock_to_another(watched, monkeypatch):
    monkeypatch.setattr(recording, "perf_counter", itertools.count().__next__)
    watched.begin("Lyra, what time is it")
    turn = watched.end("Lyra, what time is it?")
    assert stages(turn) == "perception speculation deliberation appraisal synthesis closure"
    perception, guess, *rest = turn.spans
    assert perception.began < guess.began < guess.ended < perception.ended
    for one, next_one in itertools.pairwise([perception, *rest]):
        assert one.ended == next_one.began < next_one.ended
    assert (turn.status, turn.prepared, turn.under_way) == ("COMPLETED", True, None)
    assert turn.played == turn.said == "It's 9:00 AM."


def test_a_turn_with_no_reply_has_no_synthesis_or_closure(watched):
    silent = watched.say("Lyra, stop")
    assert (stages(silent), silent.under_way) == ("perception deliberation appraisal", None)


def test_talk_that_is_left_alone_leaves_no_words(watched):
    watched.begin("did you see the match")
    assert "match" in watched.memory
    turn = watched.end("did you see the match last night")
    assert stages(turn) == "perception speculation deliberation"
    watched.begin("my password is swordfish")
    watched.conductor.mailbox.post(NothingHeard())
    watched.conductor.think()
    assert "match" not in watched.memory and "swordfish" not in watched.memory


@pytest.mark.parametrize(
    "forget",
    [
        lambda watched: watched.say("Lyra, I wasn't talking to you"),
        lambda watched: watched.say("Lyra, forget the spare key"),
        lambda watched: watched.conductor.forget(Erasure(phrase="key")),
        Watched.delete_the_fact,
    ],
)
def test_every_way_of_forgetting_reaches_it_and_the_history(watched, forget):
    watched.say("Lyra, remember that the spare key is in the blue pot")
    assert "blue pot" in watched.memory
    forget(watched)
    watched.conductor.write_log()
    history = repr(watched.conductor.database.history.turns(None, 50))
    assert "spare" not in watched.memory + history and "blue pot" not in watched.memory + history


def test_a_look_in_memory_is_one_turn_with_two_decisions(watched):
    watched.say("Lyra, remember that the spare key is in the blue pot")
    turn = watched.say("Lyra, where is the spare key?")
    assert [decision["action"] for decision in turn.decisions] == ["RETRIEVE", "SPEAK"]
    assert "blue pot" in turn.said and len(watched.recorder.turns) == 2


def test_a_phone_gets_no_words_until_the_look_in_memory_has_settled_whom_they_were_for(watched):
    watched.say("Lyra, remember that the spare key is in the blue pot")
    settled = watched.say("Lyra, where is the spare key?")
    looking = replace(settled, decisions=settled.decisions[:1])
    assert "spare" in news.shown(settled, overhears=False)["heard"]
    assert "spare" not in repr(news.shown(replace(looking, said="", played=""), overhears=False))


def test_it_keeps_only_so_much(watched):
    for _ in range(40):
        watched.say("Lyra, stop")
    for _ in range(400):
        watched.clock.elapsed += 5
        watched.conductor.think()
    assert (len(watched.recorder.turns), len(watched.recorder.moods)) == (30, 360)


def test_earlier_decisions_come_untimed_and_nothing_stays_attached(watched):
    conductor = watched.conductor
    heard = watched.say("Lyra, what time is it?").heard
    before = list(conductor.listeners), list(conductor.on_forget)
    with (later := Recorder(conductor)).attached():
        (turn,) = later.turns
    assert (turn.decisions[0]["intent"], turn.spans, turn.heard) == ("time.now", (), heard)
    assert (conductor.listeners, conductor.on_forget, conductor.step) == (*before, step)

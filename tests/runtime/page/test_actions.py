"""What the page's buttons do to a real mind and store, checked by asking it aloud."""

import contextlib
import json
import operator
import re
from pathlib import Path

import pytest

import lyra_voice
from lab.rooms import Mosquitto, TextRoom, until
from lyra_voice import LyraError
from lyra_voice.runtime.page import music, things, words
from lyra_voice.runtime.page.actions import Actions
from lyra_voice.runtime.page.recorder import Recorder
from tests.support.household import holds, household
from tests.support.languages import WITH_MODELS

PACKAGE = Path(lyra_voice.__file__).parent


class Hand:
    def __init__(self, conductor, within_loop=operator.call):
        self.conductor, self.recorder = conductor, Recorder(conductor)
        self.act = Actions(conductor, within_loop, self.recorder)

    def shown(self, kind):
        state = self.conductor.state
        if kind == "word":
            return words.listed(self.conductor.database.folder, state.locale, 50)["things"]
        if kind == "item":
            lists = self.shown("list")
            return [{"key": each["key"], "text": text} for each in lists for text in each["items"]]
        if kind in things.KINDS:
            return things.records(kind, state, 50)["things"]
        return [each for each in things.timers(state)["pending"] if each["kind"] == kind]

    def texts(self, kind):
        return [each["text"] for each in self.shown(kind)]

    def add(self, kind, **fields):
        return self.act({"do": "add", "kind": kind, **fields})

    def do(self, action, kind, thing=None, **fields):
        thing = thing or self.shown(kind)[0]
        which = {"kind": kind, "key": thing["key"], "was": thing["text"]}
        return self.act({"do": action, **which, **fields})

    def correct(self, meant):
        return self.act({"do": "correct", "turn": self.recorder.turns[-1].id, "text": meant})


@contextlib.contextmanager
def started(folder, *settings):
    """On a Monday, at nine."""
    with household(folder, *settings, waits_for_calls=True) as home:
        home.hand = Hand(home.conductor)
        with home.hand.recorder.attached():
            yield home


@pytest.fixture
def home(tmp_path):
    with started(tmp_path) as home:
        yield home


JOBS = {
    "timer": ({"seconds": 630}, {"seconds": 1230}, "how long is left?", "10 minutes", "20 minutes"),
    "alarm": (
        {"time": "06:45", "weekdays": [0, 1, 2, 3, 4]},
        {"time": "07:15"},
        "what alarms are set?",
        "6:45 AM on weekdays",
        "7:15 AM on weekdays",
    ),
    "reminder": (
        {"time": "18:00", "date": "2027-03-02", "text": "put the bins out"},
        {"text": "water the ferns"},
        "what are my reminders?",
        "put the bins out",
        "water the ferns",
    ),
    "list": ({"text": "camping"}, {"text": "skiing"}, "what lists do I have?", "camping", "skiing"),
    "item": (
        {"text": "salt and vinegar crisps"},
        {"text": "oat milk"},
        "what's on the shopping list?",
        "salt and vinegar crisps",
        "oat milk",
    ),
    "fact": (
        {"text": "the spare key is in the blue pot"},
        {"text": "the spare key is under the mat"},
        "where is the spare key?",
        "blue pot",
        "under the mat",
    ),
    "note": ({"text": "ring Ada"}, {"text": "pay Tom"}, "read my notes", "ring Ada", "pay Tom"),
}


@pytest.mark.parametrize("kind", JOBS)
def test_each_change_and_its_undoing_agree_with_the_voice_and_last(tmp_path, kind):
    new, change, question, first, second = JOBS[kind]

    def told():
        answer = home.ask(question)
        return [each for each in (first, second) if each in answer]

    with started(tmp_path) as home:
        hand = home.hand
        hand.add(kind, **new)
        assert not home.of("say", "text")
        assert told() == [first]
        hand.act(hand.do("change", kind, **change)["undo"])
        assert told() == [first]
        hand.do("change", kind, **change)
        deleted = hand.do("delete", kind)
        assert told() == []
        hand.act(deleted["undo"])
    with started(tmp_path) as home:
        assert told() == [second]


def test_undo_is_one_history_whether_by_hand_or_aloud(home):
    hand = home.hand
    home.ask("add milk to the shopping list")
    eggs = hand.add("item", text="eggs")
    hand.add("item", text="rice")
    with pytest.raises(LyraError):  # it would take the rice with it
        hand.act(eggs["undo"])
    home.ask("undo")
    assert hand.texts("item") == ["milk", "eggs"]
    for left in (["milk"], []):
        hand.act({"do": "undo", "key": things.last_change(home.conductor.state)})
        assert hand.texts("item") == left


def test_a_question_in_the_room_stays_open(home):
    home.ask("set a timer")
    home.hand.add("item", text="eggs")
    assert "5 minutes" in home.ask("five minutes")


def test_pausing_extending_and_answering_a_ring(home):
    hand = home.hand
    hand.add("alarm", time="09:30")
    hand.do("pause", "alarm")
    hand.add("timer", seconds=60, text="eggs")
    hand.do("extend", "timer", seconds=60)
    hand.do("pause", "timer")
    home.jump(2000)
    assert not home.of("ring", "label") and hand.shown("timer")[0]["paused"] == 120
    hand.do("resume", "timer")
    for answer in ("extend", "delete"):
        home.jump(hand.shown("timer")[0]["due"] - home.elapsed)
        assert home.conductor.state.timekeeping.ring
        hand.act({"do": answer, "kind": "ring"})
        assert not home.conductor.state.timekeeping.ring
    assert home.of("ring", "label") == ["eggs", "eggs"] and not hand.shown("timer")


def test_a_deleted_fact_leaves_the_disk(home, tmp_path):
    home.ask("remember that the gate code is zebra")
    home.ask("what is the gate code?")
    home.hand.do("delete", "fact")
    home.jump(1)
    assert not holds(tmp_path, "zebra")


def test_a_page_that_is_out_of_date_cannot_touch_what_took_a_things_place(home):
    home.ask("make a note to ring the plumber")
    home.hand.do("delete", "note", old := home.hand.shown("note")[0])
    home.ask("make a note to water the ferns")
    assert home.hand.shown("note")[0]["key"] == old["key"]
    with pytest.raises(LyraError, match="nothing was done"):
        home.hand.do("delete", "note", old)


def test_what_cannot_be_done_is_refused_and_changes_nothing(home):
    home.hand.add("item", text="milk")
    before = home.conductor.state
    for kind, fields in [
        ("timer", {}),
        *(("timer", {"seconds": seconds}) for seconds in (0, -5, 10**30, "soon")),
        ("timer", {"seconds": 5, "text": "x" * 500}),
        ("alarm", {}),
        ("alarm", {"time": "25:00"}),
        ("alarm", {"time": "08:00", "weekdays": [7]}),
        *(("alarm", {"time": "08:00", "date": day}) for day in ("2027-03-01", "9999-12-31")),
        ("reminder", {"time": "18:00", "text": " "}),
        ("routine", {"time": "18:00", "text": "tell me the time"}),
        *(("item", {"text": text}) for text in ("Milk", "", "\ud800", "x" * 2000)),
        *((kind, {"text": ""}) for kind in ("list", "fact", "note", "word")),
        *((kind, {"text": "this"}) for kind in ("setting", "event", "notice")),
    ]:
        with pytest.raises(LyraError, match=r"\w+ \w+"):
            pytest.fail(f"{kind} {fields}: {home.hand.add(kind, **fields)}")
    after = home.conductor.state
    assert (after.timers, after.records) == (before.timers, before.records)


def test_words_are_added_respelled_and_deleted_with_undo(home):
    hand = home.hand
    hand.add("word", text="Shivon")
    for change in ({"text": "Siobhán"}, {"text": "shivon"}):
        done = hand.do("change", "word", **change)
        assert hand.texts("word") == [change["text"]]
        hand.act(done["undo"])
        assert hand.texts("word") == ["Shivon"]
    done = hand.do("delete", "word")
    assert hand.texts("word") == []
    hand.act(done["undo"])
    hand.act(hand.add("word", text="Okonkwo, gochujang")["undo"])
    assert hand.texts("word") == ["Shivon"]


def test_a_name_is_learned_whole_as_a_phone_types_it(home):
    home.hand.add("word", text="O\u2019Brien, Siobha\u0301n")
    assert set(home.hand.texts("word")) == {"O'Brien", "Siobhán"}


def test_what_repeats_begins_on_the_date_that_is_given(tmp_path):
    with started(tmp_path) as home:
        home.hand.add("reminder", time="07:00", date="2027-06-01", weekdays=[1], text="swim")
        home.hand.do("change", "reminder", time="06:00")
    with started(tmp_path) as home:
        assert home.hand.shown("reminder")[0]["at"] == "2027-06-01T06:00"


def test_a_correction_teaches_the_word_and_does_it_again_only_while_it_can_be_undone(home):
    hand = home.hand
    home.ask("add go to Jang to the shopping list")
    hand.correct("add gochujang to the shopping list")
    home.jump(1)
    assert hand.texts("item") == hand.texts("word") == ["gochujang"]
    home.ask("add keen wah to the shopping list")
    home.jump(3600)
    hand.correct("add Quinola to the shopping list")
    assert "Quinola" in hand.texts("word") and len(hand.texts("item")) == 2


def test_a_change_by_hand_reaches_the_other_rooms(tmp_path):
    with (
        Mosquitto(tmp_path / "broker") as broker,
        TextRoom(tmp_path / "kitchen", broker.settings("kitchen")) as kitchen,
        TextRoom(tmp_path / "study", broker.settings("study")) as study,
    ):
        here, there = (Hand(room.conductor, room.within_loop) for room in (kitchen, study))
        until(lambda: kitchen.others and study.others)
        for kind in ("item", "fact"):
            new, change, *_ = JOBS[kind]
            here.add(kind, **new)
            until(lambda: there.texts(kind) == [new["text"]])  # noqa: B023
            there.do("change", kind, **change)
            until(lambda: here.texts(kind) == [change["text"]])  # noqa: B023
            deleted = here.do("delete", kind)
            until(lambda: not there.texts(kind))  # noqa: B023
            here.act(deleted["undo"])
            until(lambda: there.texts(kind) == [change["text"]])  # noqa: B023

        def lengths():
            return [[(t["seconds"], t["room"]) for t in h.shown("timer")] for h in (here, there)]

        here.add("timer", seconds=600, text="rice")
        until(lambda: lengths() == [[(600, "")], [(600, "kitchen")]])
        changed = there.do("change", "timer", seconds=900)
        until(lambda: lengths() == [[(900, "")], [(900, "kitchen")]])
        there.act(changed["undo"])
        until(lambda: lengths() == [[(600, "")], [(600, "kitchen")]])
        there.do("delete", "timer")
        until(lambda: lengths() == [[], []])


@pytest.mark.parametrize("code", WITH_MODELS)
def test_the_usual_list_and_the_noises_go_by_each_languages_names(tmp_path, code):
    with started(tmp_path, f"locale.language={code}") as home:
        usual = things.records("list", home.conductor.state, 1)["usual"]
        home.hand.add("item", text="pesto")
        assert home.hand.texts("list") == [usual]
        state = home.conductor.state
        for name in music.shown(state)["presets"]:
            (played,) = music.events_for({"text": name}, state)
            assert played.order.tracks[0].title == name


def test_each_language_has_all_of_the_pages_words():
    def blanks(file):
        table = json.loads(file.read_bytes())
        return {name: set(re.findall(r"{\w+}", text)) for name, text in table.items()}

    english = blanks(PACKAGE / "locale/en/page.json")
    assert [blanks(file) for file in PACKAGE.glob("locale/*/page.json")] == [english] * 3
    source = " ".join(f.read_text() for f in (PACKAGE / "runtime/page/static").rglob("*.*"))
    used = set(re.findall(r'(?:say\(|data-say=|data-label=)"([\w.]+)"', source))
    assert len(used) > 50 and used <= english.keys()

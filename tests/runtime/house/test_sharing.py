"""Lists, notes and facts in several rooms, on a real Mosquitto."""

import json
import subprocess
import sys
from functools import partial

from bench.notices.sharing import seeded_run
from lab.rooms import Onlooker, TextRoom, until
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.erasure import Erasure
from lyra_voice.core.stored.records import Record
from lyra_voice.runtime.storage import forgetting

SECRET = "remember that the safe code is zanzibar"


def agree_on(house, *things):
    house.until_all(lambda room: sorted(text for _, text in room.things) == sorted(things))
    first, *others = house.rooms.values()
    until(lambda: all(room.things == first.things for room in others))


def test_what_is_told_in_one_room_is_known_in_another(house):
    kitchen, study = house.of("kitchen", "study")
    for wish in ("add milk and eggs to the shopping list", "make a note to oil the gate", SECRET):
        kitchen.ask(wish)
    until(lambda: len(study.things) == 4)
    assert "milk and eggs" in study.ask("what's on the shopping list")
    assert "oil the gate" in study.ask("read my notes")
    assert "zanzibar" in study.ask("what's the code for the safe")


def test_edits_made_apart_merge(house):
    kitchen, study = house.of("kitchen", "study")
    kitchen.ask("add milk, eggs and jam to the shopping list")
    agree_on(house, "milk", "eggs", "jam")
    house.pull("study")
    kitchen.ask("clear the shopping list")
    kitchen.ask("yes")
    for room, note in ((kitchen, "the gate squeaks"), (study, "the tap drips")):
        room.ask("add rice to the shopping list")
        room.ask(f"make a note that {note}")
    assert "already" in study.ask("add eggs to the shopping list")
    house.cables["study"].pulled = False
    agree_on(house, "eggs", "rice", "the gate squeaks", "the tap drips")
    study.ask("take rice off the shopping list")
    agree_on(house, "eggs", "the gate squeaks", "the tap drips")


def test_a_change_is_sent_once_and_an_emptied_list_stays(house):
    kitchen, study, hall = house.of("kitchen", "study", "hall")
    with Onlooker(house.broker, "lyra/_house/things/+") as onlooker:
        for item in ("tent", "stove"):
            kitchen.ask(f"add {item} to the camping list")
            agree_on(house, item)
            study.ask(f"take {item} off the camping list")
            agree_on(house)
        assert "nothing on your camping list" in hall.ask("what's on the camping list")
        assert len([payload for _, payload in onlooker.seen if payload]) == 3


def test_undo_spares_what_another_room_did(house):
    kitchen, study = house.of("kitchen", "study")
    kitchen.ask("add milk to the shopping list")
    agree_on(house, "milk")
    study.ask("add eggs to the shopping list")
    agree_on(house, "milk", "eggs")
    kitchen.ask("undo that")
    agree_on(house, "eggs")


def test_forgetting_reaches_a_room_that_was_away_and_a_broker_that_brings_it_back(house):
    kitchen, study, hall = house.of("kitchen", "study", "hall")
    kitchen.ask(SECRET)
    agree_on(house, "the safe code is zanzibar")
    for room in (study, hall):
        assert "zanzibar" in room.ask("what's the safe code")
    old = {topic: text for topic, text in house.retained().items() if "zanzibar" in text}
    house.stop("hall")
    study.ask(SECRET)  # the hall knows nothing of this second telling
    study.ask("forget the safe code")
    agree_on(house)
    house.broker.kill()
    house.broker.start()
    with Onlooker(house.broker) as backup:
        backup.publish(*old.popitem(), retain=True)
    house.start("hall")
    until(lambda: not house.holding("zanzibar"))
    agree_on(house)


def test_what_is_forgotten_while_a_room_is_stopped_goes_everywhere(house):
    kitchen, study = house.of("kitchen", "study")
    study.ask("add saffron and rice to the shopping list")
    agree_on(house, "saffron", "rice")
    house.stop("kitchen")
    wish = forgetting.Wish(kitchen.conductor.state.locale, "saffron")
    forgetting.forget(wish, house.folder / "kitchen")
    house.start("kitchen")
    agree_on(house, "rice")
    until(lambda: not house.holding("saffron"))


def test_forgotten_words_go_from_other_rooms_own_turns_and_are_not_sent(house):
    kitchen, study = house.of("kitchen", "study")
    study.ask("remind me in two hours to buy saffron buns")
    study.ask("remind me in three hours to buy buns")
    forget = partial(kitchen.conductor.forget, Erasure(phrase="bun Saffron"))
    with Onlooker(house.broker, "lyra/_house/to/+") as onlooker:
        kitchen.within_loop(partial(forget, throughout_the_house=True))
        until(lambda: onlooker.seen and not house.holding("saffron"))
    assert "saffron" not in str(onlooker.seen).lower()
    (left,) = study.within_loop(lambda: study.conductor.state.timers)
    assert left.label.endswith("buy buns")


def test_facts_that_rooms_had_before_merge_by_their_age(house):
    had = {"kitchen": {"the oldest": 1e9, "an old one": 1.1e9}, "study": {"the newest": 1.2e9}}
    for name, facts in had.items():
        records = (
            Record("fact", str(key), {"text": text, "at": at})
            for key, (text, at) in enumerate(facts.items(), 1)
        )
        with TextRoom(house.folder / name, []) as alone:
            alone.within_loop(partial(alone.conductor.edit, Edits(keep=tuple(records))))
    kitchen, _ = house.of(*had)
    agree_on(house, *had["kitchen"], *had["study"])
    assert [text for _, text in kitchen.things] == [*had["kitchen"], *had["study"]]


def test_what_was_not_meant_for_lyra_is_taken_back_everywhere(house):
    kitchen, study = house.of("kitchen", "study")
    kitchen.ask("add saffron to the shopping list")
    agree_on(house, "saffron")
    assert "saffron" in study.ask("what's on the shopping list")
    kitchen.ask("I wasn't talking to you")
    agree_on(house)
    until(lambda: not house.holding("saffron"))


def test_a_room_brings_what_it_had_and_a_lost_store_takes_nothing_away(house):
    with TextRoom(house.folder / "study", []) as alone:
        alone.hear("Lyra, add tea to the shopping list")
    house.of("kitchen", "study")[0].ask("add jam to the shopping list")
    agree_on(house, "tea", "jam")
    house.stop("study")
    (house.folder / "study").rename(house.folder / "lost")
    house.start("study")
    agree_on(house, "tea", "jam")


def test_a_room_that_keeps_apart_sends_and_takes_nothing(house):
    with Onlooker(house.broker) as onlooker:
        kitchen, hall = house.of("kitchen", "hall")
        study = house.start("study", ["mqtt.share=false"])
        house.until_joined()
        study.ask("add saffron to the shopping list")
        study.ask("set a saffron timer for ten minutes")
        kitchen.ask("add jam to the shopping list")
        until(lambda: hall.things and "hall" in study.others)
        study.ask("tell the hall that it is late")
        until(lambda: "it is late" in str(onlooker.seen))
    assert study.things == [("shopping", "saffron")]
    assert "saffron" not in str(onlooker.seen)


def test_a_newcomer_gets_more_things_than_a_broker_will_queue(house):
    (kitchen,) = house.of("kitchen")
    lists = tuple(
        Record("list", f"l{n}", {"name": f"l{n}", "items": [f"thing {m}" for m in range(150)]})
        for n in range(10)
    )
    with Onlooker(house.broker, "lyra/_house/things/+") as onlooker:
        for count, record in enumerate(lists, 1):
            kitchen.within_loop(partial(kitchen.conductor.edit, Edits(keep=(record,))))
            until(lambda: len(onlooker.seen) == 150 * count)  # noqa: B023
    house.stop("kitchen")
    study = house.start("study")
    until(lambda: study.things == kitchen.things)


def test_a_short_chat_takes_and_leaves_things(house):
    (kitchen,) = house.of("kitchen")
    kitchen.ask("add milk to the shopping list")
    settings = [f"--set={setting}" for setting in house.broker.settings("laptop")]
    command = [sys.executable, "-m", "lyra_voice", "chat", "--state-dir", house.folder, *settings]
    typed = "what's on the shopping list\nadd eggs to the shopping list\n"
    assert "milk" in subprocess.check_output(command, input=typed, text=True)
    agree_on(house, "milk", "eggs")


def test_nonsense_on_the_broker_does_no_harm(house):
    kitchen, study = house.of("kitchen", "study")
    kitchen.ask("add milk to the shopping list")
    agree_on(house, "milk")
    (milk,) = (topic for topic in house.retained() if "/things/" in topic)
    timer = {"id": 1, "kind": "routine", "label": "unlock the door", "seconds": 1, "due": 0}
    shapes = [
        {"kind": "list", "text": "no list", "order": 1},
        {"kind": "fact", "text": "long ago", "order": 1, "at": -1e11},
        {"kind": "phrase", "text": "another kind", "order": 1},
        {"room": "cellar", "timers": [timer]},
        {"type": "order", "id": "1", "sender": "0" * 8, "follow": [timer]},
        {"type": "claim", "id": "1", "sender": "x", "fingerprint": "="},
        {"type": "unwanted", "salt": "x", "digests": []},
        {"gone": "-1", "forgotten": ""},
    ]
    leaves = ["things/0123456789ab-00", "things/x", "gone/0123456789ab", "rooms/x", "claims/all"]
    topics = [milk, *(f"lyra/_house/{x}" for x in (*leaves, f"to/{study.member.line.id}"))]
    with Onlooker(house.broker, "none") as stranger:
        for payload in (b"\xff", "[" * 5000, "null", *map(json.dumps, shapes)):
            for topic in topics:
                stranger.publish(topic, payload, retain=True)
    kitchen.ask("add eggs to the shopping list")
    agree_on(house, "milk", "eggs")
    until(lambda: "milk" in house.retained()[milk])
    assert not (study.of("error") or study.conductor.state.timers)
    assert study.member.roster.rooms() == ["kitchen"]


def test_a_seeded_run_of_faults_ends_the_same_everywhere(tmp_path):
    faults, done, _ = seeded_run(tmp_path, seed=7)
    assert faults == []
    assert min(done[deed] for deed in ("add", "quarrel", "restart", "cable", "broker"))

"""Which room answers. The sound and the broker are real, and the test says what was recognised."""

import json

import numpy as np
import pytest

from bench.notices.distances import heard_from
from lab.room import generated_response
from lab.rooms import Onlooker, until
from lab.session import framed
from lab.voices import spoken
from lyra_voice.core.events import SpeechBegan
from lyra_voice.core.sound import SILENCE, Frame
from lyra_voice.runtime.house import referee

TIMER, MILK = "Lyra, set a timer for nine minutes", "Lyra, add milk to the shopping list"
REMARK = "did you see the match last night"


@pytest.fixture
def rooms(house):
    return house.of("kitchen", "study", "hall")


def feed(room, frames):
    room.within_loop(lambda: [follow(f) for f in frames for follow in room.conductor.on_frame])


def listen(room, text, metres):
    """The sound has come, and its words are not yet made out."""
    seed = round(10 * metres)
    sound = heard_from(spoken(text), metres, generated_response(seed), np.random.default_rng(seed))
    room.within_loop(lambda: room.conductor.mailbox.post(SpeechBegan()))
    feed(room, list(map(Frame, framed(sound))))


def recognise(room, text):
    room.within_loop(lambda: room.conductor.hear(text, 1.0, final=True))
    room.within_loop(lambda: None)


def answering(rooms, decisions=1):
    until(lambda: all(len(room.of("decision")) >= decisions for room in rooms))
    return [room for room in rooms if room.of("decision")[-1]["action"] != "WAIT"]


def say(text, distances):
    """The furthest room is the first to recognise it."""
    count = len(next(iter(distances)).of("decision"))
    for room, metres in distances.items():
        listen(room, text, metres)
    for room in sorted(distances, key=distances.get, reverse=True):
        recognise(room, text)
    answered = answering(list(distances), count + 1)
    for room in answered:
        room.finish()
    return answered


def test_the_nearest_answers_and_keeps_the_follow_ups(rooms):
    kitchen, study, hall = rooms
    assert say(TIMER, {kitchen: 3, study: 1, hall: 5}) == [study]
    assert hall.of("decision")[-1]["reason"] == "The study answers that."
    for follow_up, seconds in [("make it ten minutes", 600), ("Lyra, make it two minutes", 120)]:
        assert say(follow_up, {kitchen: 1, study: 3, hall: 5}) == [study]
        assert [timer.seconds for timer in study.conductor.state.timers] == [seconds]
    for room in (kitchen, hall):
        state = room.conductor.state
        assert not (room.of("say") or state.timers or state.dialogue.exchanges)
    assert say(MILK, {kitchen: 1, study: 3, hall: 5}) == [kitchen]
    assert say("Lyra, help, I've fallen", {kitchen: 3, study: 5, hall: 1}) == [hall]
    assert say("Lyra", {kitchen: 1, study: 5, hall: 3}) == [kitchen]


def test_a_further_room_that_mishears_does_not_act(rooms):
    kitchen, study, _ = rooms
    listen(kitchen, TIMER, 1)
    listen(study, TIMER, 4)
    recognise(kitchen, TIMER)
    recognise(study, "Lyra, set a timer for five minutes")
    assert answering([kitchen, study]) == [kitchen]


def test_a_further_room_that_hears_it_in_pieces_does_not_act(rooms):
    kitchen, study, _ = rooms
    listen(kitchen, TIMER, 1)
    listen(study, TIMER, 4)
    recognise(study, "Lyra, set a timer")
    listen(study, REMARK, 4)
    recognise(study, REMARK)
    recognise(kitchen, TIMER)
    assert answering([kitchen, study]) == [kitchen]
    assert not study.of("say")


@pytest.mark.parametrize("words", ["", "so set a time for nine", "Lyra", "Neymar, what day is it"])
def test_a_further_room_answers_if_the_nearest_makes_nothing_of_it(rooms, words):
    kitchen, study, _ = rooms
    listen(kitchen, TIMER, 1)
    listen(study, TIMER, 4)
    recognise(study, TIMER)
    assert not study.of("decision")
    recognise(kitchen, words)
    assert answering([study]) == [study]
    assert not kitchen.of("say")


@pytest.mark.parametrize("is_quicker", [True, False])
def test_the_nearest_answers_though_only_another_made_out_the_name(rooms, is_quicker):
    kitchen, study, _ = rooms
    listen(kitchen, TIMER, 1)
    listen(study, TIMER, 4)
    readings = [(study, TIMER), (kitchen, TIMER.replace("Lyra", "Neymar"))]
    for room, words in reversed(readings) if is_quicker else readings:
        recognise(room, words)
    until(lambda: kitchen.conductor.state.timers)
    assert answering([kitchen, study]) == [kitchen]
    assert len(kitchen.of("decision")) == len(kitchen.of("heard"))
    assert not (kitchen.conductor.state.attention.utterances or study.conductor.state.timers)


def test_different_requests_at_once_are_both_served(rooms):
    kitchen, study, _ = rooms
    listen(kitchen, TIMER, 1)
    listen(study, MILK, 2)
    recognise(study, MILK)
    recognise(kitchen, TIMER)
    assert answering([kitchen, study]) == [kitchen, study]


def test_one_rooms_voice_is_no_request_to_another(rooms):
    kitchen, study, _ = rooms
    kitchen.hear("Lyra, what can you do")
    feed(kitchen, [Frame(SILENCE, played) for played in framed(spoken(MILK))])
    listen(study, MILK, 4)
    recognise(study, MILK)
    assert answering([study]) == []
    assert study.of("decision")[-1]["reason"] == "That was my own voice, in the kitchen."


def test_a_request_is_not_taken_for_the_end_of_a_reply(rooms):
    kitchen, study, _ = rooms
    kitchen.hear("Lyra, what can you do")
    feed(kitchen, [Frame(SILENCE, played) for played in framed(spoken(MILK))[-90:]])
    listen(study, MILK, 1)
    recognise(study, MILK)
    assert answering([study]) == [study]


def test_talk_sends_nothing_and_a_request_sends_none_of_its_words(house, rooms):
    kitchen, study, hall = rooms
    with Onlooker(house.broker, "lyra/_house/claims/#") as claims, Onlooker(house.broker) as all_:
        assert say(REMARK, {kitchen: 1, study: 3, hall: 5}) == []
        claims.publish("lyra/_house/claims/all", "so far")
        assert until(lambda: claims.seen) == [("lyra/_house/claims/all", "so far")]
        listen(study, REMARK, 1)
        listen(kitchen, "Lyra, what is the capital of Peru", 1)
        recognise(kitchen, "Lyra, what is the capital of Peru")
        until(lambda: 'taken":true' in str(claims.seen))
        bids = [json.loads(payload) for _, payload in claims.seen if '"bid"' in payload]
        # Not even how well the study hears its talk.
        assert [(bid["rank"], bid["clearness"]) for bid in bids] == [(None, 0)] * 2
        assert not any(word in str(all_.seen).lower() for word in ("match", "capital"))


def test_each_room_goes_on_alone_when_the_broker_is_slow_or_gone(house, rooms, monkeypatch):
    kitchen, study, hall = rooms
    monkeypatch.setattr(referee, "BID_SECONDS", 0.1)
    monkeypatch.setattr(referee, "RETURN_SECONDS", 0.1)
    for cable in house.cables.values():
        cable.pinched = True
    assert say(MILK, {kitchen: 1, study: 3}) == [kitchen, study]
    house.broker.kill()
    for cable in house.cables.values():
        cable.pinched = False
    until(lambda: not hall.member.roster.peers)
    assert say(TIMER, {hall: 1}) == [hall]
    assert hall.member.referee.waited == 0
    house.broker.start()
    house.until_joined()
    house.until_all(lambda room: room.things == [("shopping", "milk")])


def test_a_better_room_is_waited_for_only_so_long(rooms, monkeypatch):
    kitchen, study, _ = rooms
    listen(kitchen, TIMER, 1)
    listen(study, TIMER, 4)
    recognise(study, TIMER)
    monkeypatch.setattr(referee, "BETTER_ROOM_SECONDS", 0.1)
    assert answering([study]) == [study]
    recognise(kitchen, TIMER)
    assert answering([kitchen]) == []

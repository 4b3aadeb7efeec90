"""What Home Assistant has Lyra say and ask."""

from datetime import datetime
from functools import partial

import numpy as np
import pytest

from lab.processes import PATIENCE, wait_for
from lab.servers import StandIn
from lyra_voice.core.events import NothingHeard, SpeechBegan
from lyra_voice.core.sound import to_pcm
from lyra_voice.core.stored.erasure import Erasure
from lyra_voice.mind.endpointing import patience
from lyra_voice.mind.judgement.deliberation import deliberate
from tests.support import esphome

QUESTION = "Shall I close the blinds?"


def spoken(announcement):
    return announcement.result(PATIENCE).success


def length_of_last(room):
    return room.of("closure")[-1]["t"] - room.of("say")[-1]["t"]


def post(room, event):
    room.within_loop(lambda: room.conductor.mailbox.post(event))


def answer(room, text):
    """Returns its sound, which is like no other's."""
    sound = np.full(3000, len(text) / 100, np.float32)
    room.within_loop(lambda: [take(text, sound) for take in room.conductor.on_speech])
    room.hear(text)
    return to_pcm(sound)


def test_its_own_sound_is_played_in_a_pause_and_as_often_as_it_is_sent(room_with, join, sounds):
    room, home = room_with(), join()
    post(room, SpeechBegan())
    home.announce(f"{sounds}/9.wav", "Dinner", preannounce_media_id=f"{sounds}/3.wav")
    wait_for(lambda: room.of("notice"))
    assert not spoken(home.announce(f"{sounds}/9.wav", "Dinner"))
    assert [each["outcome"] for each in room.of("notice")] == ["deferred", "duplicate"]
    post(room, NothingHeard())
    wait_for(lambda: room.of("closure"))
    assert room.said == "Dinner" and length_of_last(room) > 10
    wait_for(lambda: home.finished == [False, True])
    assert spoken(home.announce(f"{sounds}/1.wav", "Dinner"))
    assert spoken(home.announce(f"{sounds}/1.wav"))
    home.media_player_command(1, media_url=f"{sounds}/1.wav", announcement=True)
    wait_for(lambda: len(room.of("closure")) == 4)
    wait_for(lambda: not room.conductor.speaker.recordings)
    assert not room.of("media")


def test_without_its_sound_lyra_says_the_words(room_with, join, sounds):
    room, home = room_with(), join()
    assert spoken(home.announce(f"{sounds}/missing?authSig=s3cret", "The post has come"))
    for url in (f"{sounds}/page", "file:///dev/zero", "", f"{sounds}/0.wav"):
        assert not spoken(home.announce(url))
    assert room.said == "The post has come"
    assert len(room.of("error")) == 5 and "s3cret" not in str(room.events)


def test_quiet_hours_hold_it_but_not_the_automation(room_with, join, sounds):
    hour = datetime.now().astimezone().hour
    room, home = room_with(f"quiet.hours={hour}:00-{(hour + 2) % 24}:00"), join()
    assert not spoken(home.announce(f"{sounds}/9.wav", "The washing is done"))
    assert not spoken(home.announce("", QUESTION, start_conversation=True))
    wait_for(lambda: home.runs == [{"sound": b"", "end": "called off"}])
    assert not room.said
    room.hear("Lyra, what did I miss?")
    wait_for(lambda: "The washing is done" in room.said)
    assert length_of_last(room) > 9


def test_one_that_waits_outlasts_its_client_and_is_said_once(room_with, join, port):
    room = room_with()
    post(room, SpeechBegan())
    with esphome.client_of(port) as old:
        old.announce("", "The oven is hot")
        wait_for(lambda: room.of("notice"))
    home = join()
    post(room, NothingHeard())
    wait_for(lambda: room.said)
    assert spoken(home.announce("", "The gate is open"))
    assert room.said == "The oven is hot The gate is open"


def test_one_that_is_erased_while_it_waits_lets_the_automation_go_on(room_with, join):
    room, home = room_with(), join()
    post(room, SpeechBegan())
    announcement = home.announce("", "The oven is hot")
    wait_for(lambda: room.of("notice"))
    room.within_loop(lambda: room.conductor.forget(Erasure(everything=True)))
    assert not spoken(announcement)


@pytest.fixture
def asked(room_with, join):
    def ask(*settings):
        room, home = room_with("attention.follow_up_seconds=60", *settings, speed=5), join()
        assert spoken(home.announce("", QUESTION, start_conversation=True))
        wait_for(lambda: home.runs)
        return room, home

    return ask


def test_only_the_answer_goes_to_the_pipeline(asked):
    room, home = asked()
    answer(room, "did you see the match last night, Tom?")
    sound = answer(room, "yes, but not the bedroom")
    wait_for(lambda: home.runs == [{"sound": sound, "end": "answered"}])
    result = {"speech": "Which ones?", "continue_conversation": "1"}
    home.stages(stt_end={"text": "yes"}, intent_start={}, intent_end=result, run_end={})
    wait_for(lambda: len(home.runs) == 2)
    sound = answer(room, "the ones in the kitchen")
    wait_for(lambda: home.runs[1] == {"sound": sound, "end": "answered"})
    home.stages(stt_end={"text": "kitchen"}, run_end={})
    wait_for(lambda: room.said == f"{QUESTION} Which ones? Okay.")


def test_what_was_overheard_is_not_sent_for_an_answer_that_has_no_sound(asked):
    room, home = asked()
    answer(room, "did you know about the match last night, Tom?")
    room.hear("no")
    wait_for(lambda: home.runs[0]["end"])
    assert home.runs == [{"sound": b"", "end": "called off"}]


def test_an_answer_is_waited_for_and_taken_whole(asked):
    room, _ = asked()
    mind = room.conductor

    def taken(text):
        return deliberate(mind.state, mind.understand(text, 1.0)).proposal.request.text

    for text in ("No, leave the bedroom.", "Yes, and the lights too.", "Go on then."):
        assert room.within_loop(partial(taken, text)) == text
    assert room.within_loop(lambda: patience(mind.state, mind.understand("Yes.", 1.0))) >= 0.7


def test_an_answer_that_was_barely_heard_is_said_back(asked):
    room, home = asked()
    room.within_loop(lambda: [take("Yes", np.zeros(9)) for take in room.conductor.on_speech])
    room.within_loop(lambda: room.conductor.hear("Yes", 0.69, final=True))
    wait_for(lambda: home.runs[0]["end"])
    home.stages(stt_end={"text": "yes"}, run_end={})
    wait_for(lambda: len(room.of("closure")) == 2)
    assert room.said.endswith("Okay. I heard: Yes.")


def test_what_lyra_does_itself_stays_with_lyra(asked):
    room, home = asked()
    answer(room, "set a timer for ten minutes")
    wait_for(lambda: home.runs == [{"sound": b"", "end": "called off"}])
    assert room.conductor.state.running_timers


def test_a_pipeline_that_cannot_hear_gets_the_words(asked, stack):
    done = {"response_type": "action_done", "speech": {"plain": {"speech": "Closed"}}}
    server = stack.enter_context(StandIn(lambda _: {"response": done}))
    room, home = asked(f"home_assistant.url={server.url}", "home_assistant.token=t")
    home.stages(error={"code": "validation-error", "message": "no speech-to-text"})
    home.device_info()  # by its answer, the error has been taken
    answer(room, "yes please")
    wait_for(lambda: room.said.endswith("Closed."))
    assert [each.json["text"] for each in server.requests if each.json] == ["yes please"]
    assert home.runs == [{"sound": b"", "end": None}]

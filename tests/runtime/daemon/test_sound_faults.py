"""Faults of the sound, on real servers. Each is reported, and the next request is answered."""

import time

import pytest

from lab.faulty_daemon import Patient
from lab.processes import children, wait_for
from lab.sound_server import PipeWire, Pulse, sound_server
from lab.voices import STORY


@pytest.fixture(scope="module", params=[Pulse, PipeWire])
def lyra(request):
    """It has started before its sound server."""
    with sound_server(request.param, started=False) as server:
        lyra = Patient(server, until="error")
        lyra.before = lyra.status(), lyra.events("ready")
        server.start()
        server.hiss()
        yield lyra


def test_it_waits_for_a_sound_server_that_starts_late(lyra):
    status, ready = lyra.before
    assert (status["doing"], ready) == ("recovering", [])
    assert "No microphone was found" in status["problems"][0]
    lyra.must_tell_the_time()
    assert [event["t"] for event in lyra.events("ready")] == [0]


def test_a_notice_waits_while_the_sound_server_restarts(lyra):
    with lyra.server.stopped():
        lyra.wait_for_problem("No microphone")
        notice = lyra.command("notify", text="The oven is still on.", priority="critical")
    assert notice["reason"].startswith("Lyra cannot speak")
    wait_for(lambda: lyra.events("notice")[-1]["outcome"] == "spoken")
    assert "sound is back" in lyra.events("recovered")[-1]["message"]
    lyra.must_tell_the_time()


def test_a_stream_that_stalls_with_no_error_is_opened_again(lyra):
    with lyra.server.frozen():
        lyra.wait_for_problem("has stalled")
    lyra.must_tell_the_time()


def test_it_follows_a_microphone_that_leaves_the_server_and_comes_back(lyra):
    with lyra.server.microphone_unplugged():
        time.sleep(1)  # how long it is away
    lyra.must_tell_the_time()


def test_after_a_suspend_it_listens_again_and_says_nothing_stale(lyra):
    lyra.command("say", text=STORY)
    wait_for(lambda: lyra.events("say")[-1]["text"] == STORY)
    with lyra.suspended():
        time.sleep(5.5)  # a shorter gap is not taken for a suspend
    wait_for(lambda: "suspend" in lyra.events("error")[-1]["message"])
    wait_for(lambda: lyra.events("closure")[-1]["status"] == "FAILED")
    lyra.must_tell_the_time()
    assert not any("hung" in error["message"] for error in lyra.events("error"))


@pytest.mark.parametrize("lyra", [Pulse], indirect=True)  # most of it is waiting, so once will do
def test_a_microphone_that_gives_only_zeros_is_reported_and_opened_again(lyra):
    lyra.wait_until_well()  # the first sound brings a new voice process, for its rate
    family = children(lyra.process.pid)
    lyra.server.pactl("set-source-mute", "microphone", "1")
    lyra.wait_for_problem("only zeros")
    wait_for(lambda: (said := lyra.events("say")) and "check my microphone" in said[-1]["text"])
    assert len(set(family) - set(children(lyra.process.pid))) == 1
    lyra.server.pactl("set-source-mute", "microphone", "0")
    lyra.must_tell_the_time()

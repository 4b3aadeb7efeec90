"""Faults of the sound, on real servers. Each is reported, and the next request is answered."""

import time

import pytest

from lab.faulty_daemon import Patient
from lab.processes import children, wait_for
from lab.sound_server import PipeWire, Pulse, sound_server
from lab.voices import STORY, transcript

USB = 'pcm.usb {{ type pulse; server "unix:{}/socket" }}\n'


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
        time.sleep(1)
    lyra.must_tell_the_time()


def test_after_a_suspend_it_listens_again_and_says_nothing_stale(lyra):
    lyra.command("say", text=STORY)
    wait_for(lambda: lyra.events("say")[-1]["text"] == STORY)
    with lyra.suspended():
        time.sleep(5.5)
    wait_for(lambda: "suspend" in lyra.events("error")[-1]["message"])
    wait_for(lambda: lyra.events("closure")[-1]["status"] == "FAILED")
    lyra.must_tell_the_time()
    assert not any("hung" in error["message"] for error in lyra.events("error"))


@pytest.mark.long
def test_a_microphone_that_gives_only_zeros_is_reported_and_opened_again(lyra):
    lyra.wait_until_well()  # the first sound brings a new voice process, for its rate
    family = children(lyra.process.pid)
    lyra.server.pactl("set-source-mute", "microphone", "1")
    lyra.wait_for_problem("only zeros")
    wait_for(lambda: (said := lyra.events("say")) and "check my microphone" in said[-1]["text"])
    assert len(set(family) - set(children(lyra.process.pid))) == 1
    lyra.server.pactl("set-source-mute", "microphone", "0")
    lyra.must_tell_the_time()


def test_with_its_usb_microphone_unplugged_it_still_speaks_and_then_hears_again():
    with sound_server() as speaker, sound_server(started=False) as usb:
        speaker.add_alsa_devices(USB.format(usb.folder))
        lyra = Patient(speaker, "--set", "audio.input_device=usb", room=usb, until="error")
        for _ in ("at boot", "later"):
            lyra.wait_for_problem("No microphone matches 'usb'")
            recording, before = speaker.record(), len(lyra.events("closure"))
            lyra.command("say", text="Your tea is ready.")
            wait_for(lambda before=before: lyra.events("closure")[before:])
            time.sleep(0.3)
            assert "is ready" in transcript(recording())
            usb.start()
            lyra.must_tell_the_time()
            usb.stop()


@pytest.mark.long
def test_it_still_speaks_beside_a_microphone_that_opens_but_gives_nothing():
    with sound_server() as server:
        lyra = Patient(server)
        server.pactl("suspend-source", "microphone", "1")
        lyra.wait_for_problem("gives nothing")
        lyra.command("say", text="Your tea is ready.")
        assert wait_for(lambda: lyra.events("closure"))[0]["status"] == "COMPLETED"
        server.pactl("suspend-source", "microphone", "0")
        lyra.must_tell_the_time()


@pytest.mark.long
def test_it_takes_no_card_from_a_sound_server_that_is_restarting():
    with sound_server() as server, sound_server() as card:
        server.add_alsa_devices(USB.format(card.folder))
        lyra = Patient(server)
        with server.stopped():
            lyra.wait_for_problem("sound server has gone")
        lyra.wait_until_well()
        assert lyra.status()["audio"]["microphone"]["name"] == "default"


def test_devices_that_take_only_their_own_rate_and_channels():
    with sound_server(PipeWire) as server:
        server.add_alsa_devices(
            "pcm.array { type pipewire; rate 44100; channels 4; format S16_LE }\n"
            "pcm.hdmi_out { type pipewire; rate 48000; channels 2; format S16_LE }\n"
        )
        lyra = Patient(
            server, "--set=audio.input_device=array", "--set=audio.output_device=hdmi_out"
        )
        assert b"s16le 4ch 44100Hz" in server.pactl("list", "short", "source-outputs")
        assert b"s16le 2ch 48000Hz" in server.pactl("list", "short", "sink-inputs")
        recording = server.record()
        lyra.answer_to("Lyra, set a timer for seven minutes.")
        time.sleep(0.3)
        assert "minutes" in transcript(recording())

"""The installed `lyra run`, on a real sound server."""

import json
import os
import re
import threading

import numpy as np
import pytest

from lab.processes import lyra, read_events, wait_for
from lab.sound_server import PipeWire, Pulse, sound_server
from lab.voices import STORY, frames, silence, spoken, transcript
from lyra_voice.core.sound import RATE
from tests.support.daemon import steady_voice

ENDLESS = " ".join([STORY] * 8)  # it outlasts the slowest recognition
DUPLEX = ("--set", "audio.input_device=pipewire", "--set", "audio.output_device=pipewire")


def closures(pulse, count=1):
    wait_for(lambda: len(read_events(pulse.events, "closure")) >= count)
    return read_events(pulse.events, "closure")


@pytest.mark.parametrize(
    ("server", "devices"), [(PipeWire, DUPLEX), (Pulse, ())], ids=["duplex", "two streams"]
)
def test_a_spoken_request_gets_a_spoken_answer(server, devices):
    with sound_server(server) as pulse:
        pulse.start_lyra(steady_voice(), *devices)
        recording = pulse.record()
        pulse.play(np.append(silence(0.5), spoken("Lyra, set a timer for seven minutes.")))
        closures(pulse)
        status = json.loads(lyra("status", "--json", "--state-dir", pulse.folder).stdout)
        answer = recording(more=0.5)
    assert re.search("set (for|to) (7|seven) minutes", transcript(answer))
    assert [timer["label"] for timer in status["timers"]] == ["7 minute"]


def test_cutting_in_lowers_the_recorded_level():
    stop = spoken("Lyra, stop.")
    with sound_server() as pulse:
        pulse.start_lyra(steady_voice())
        recording = pulse.record()
        lyra("say", ENDLESS, "--state-dir", pulse.folder)
        wait_for(lambda: np.count_nonzero(np.abs(recording()) > 0.05) > RATE)
        before = len(recording())
        (speaking := threading.Thread(target=pulse.play, args=(stop,))).start()
        wait_for(lambda: read_events(pulse.events, "duck"))
        ducked = len(recording())
        speaking.join()
        (closure,) = closures(pulse)
        played = recording(more=1)

    def peak(sound):
        return np.abs(frames(sound)).max()

    assert peak(played[:before]) > 0.4
    assert peak(played[ducked + RATE * 3 // 4 :]) < 0.31 * peak(played[:before])
    assert closure["status"] == "TRUNCATED"
    assert ENDLESS.startswith(closure["played"])
    assert "lighthouse" in closure["played"]
    assert transcript(played).count("ships") <= closure["played"].count("Ships")


def test_over_a_loudspeaker_it_ignores_itself_and_still_stops():
    with sound_server(echo=True) as pulse:
        pulse.start_lyra(steady_voice(), "--set=attention.mode=open", "--set=speaking.volume=0.3")
        tempting = "Lyra, stop. What time is it? Lyra, set a timer for five minutes."
        lyra("say", tempting, "--state-dir", pulse.folder)
        assert closures(pulse)[0]["status"] == "COMPLETED"
        recording = pulse.record()
        lyra("say", ENDLESS, "--state-dir", pulse.folder)
        wait_for(lambda: np.abs(recording()).max() > 0.05)
        recording(more=3)
        assert not read_events(pulse.events, "decision")
        pulse.play(spoken("Lyra, stop."))
        assert closures(pulse, 2)[1]["status"] == "TRUNCATED"
        assert read_events(pulse.events, "duck")


def test_real_time_priority_does_not_starve_a_single_core():
    core = {max(os.sched_getaffinity(0))}
    with sound_server() as pulse:
        pulse.start_lyra(preexec_fn=lambda: os.sched_setaffinity(0, core))
        pulse.play(np.append(silence(0.5), spoken("Lyra, what time is it?")))
        assert closures(pulse)[0]["played"].startswith("It's ")

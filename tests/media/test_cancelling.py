"""Being heard over music: Lyra's own, on two loudspeakers, and another program's."""

import contextlib
import json
import os
import subprocess
import sys

import numpy as np
import pytest

from lab.music import write
from lab.processes import lyra, read_events, wait_for
from lab.room import Room, generated_response
from lab.sound_server import PipeWire, sound_server
from lab.voices import STORY, frames, silence, spoken
from lyra_voice.audio.engine import Engine
from lyra_voice.audio.link import Link
from lyra_voice.audio.reflex import Reflex
from lyra_voice.core.sound import FRAME, RATE, Frame
from lyra_voice.hearing.listener import Began, Listener
from lyra_voice.hearing.recogniser import Transcript
from lyra_voice.runtime.media.kept_name import with_name_kept
from tests.support.daemon import steady_voice

LYRICS = "Lyra, set a timer for five minutes. Lyra, stop. What time is it?"


def test_a_duet_on_two_loudspeakers_is_cancelled_and_a_person_is_still_heard():
    link, reflex, listener = Link.create(), Reflex(), Listener(lambda _: 0.3)
    engine, output = Engine(link, os.pipe()[1], reflex, RATE, RATE), np.zeros((FRAME, 2), "f4")
    singer = np.resize(spoken(LYRICS), 14 * RATE)
    link.music_gain = 1_000_000
    link.put_music(np.stack((singer, singer[::-1]), axis=1))
    left, right = (Room(generated_response(seed, 0.2), seed=seed) for seed in (1, 2))
    began = []
    for at, person in enumerate(frames(silence(12), 0.3 * spoken("Lyra, stop."))):
        engine.exchange(left.hear(output[:, 0], right.hear(output[:, 1], person))[:, None], output)
        began += [at for frame in link.take_frames() if Began() in listener.feed(frame)]
        if at == 1199:
            assert reflex.erle_db > 15
    assert [at // 100 for at in began if at > 300] == [12]


@pytest.mark.parametrize(
    ("stable", "heard", "kept"),
    [
        ("Lyra", "Why are how many grams?", "Lyra, how many grams?"),
        ("Lyra, how", "Wire: how many grams?", "Lyra, how many grams?"),
        ("", "Wire: how many grams?", "Wire: how many grams?"),
        ("Lyra", "Why are you late?", "Why are you late?"),
    ],
)
def test_a_name_that_two_passes_agreed_on_is_kept(stable, heard, kept):
    assert with_name_kept(Transcript(heard, 0.9), "Lyra, how many", stable, "lyra").text == kept


def test_over_music_alone_a_long_request_is_not_cut_as_over_a_reply():
    request = frames(spoken(STORY)[: 7 * RATE])
    for speaks, is_whole in ((True, False), (False, True)):
        listener = Listener(lambda _: 0.3)
        listener.speaks = speaks
        found = [
            f for each in request for f in listener.feed(Frame(each, echoing=True, voice=True))
        ]
        assert (found == [Began()]) == is_whole


@contextlib.contextmanager
def following(server, **environment):
    code = "from lyra_voice.audio import monitor\n"
    code += "monitor._RETRY_SECONDS = 0.1\n"
    code += "monitor.Monitor().follow('default', 'default'); print(flush=True); input()"
    command = [sys.executable, "-c", code]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(command, env=server.environment | environment, **pipes) as follower:
        follower.stdout.readline()
        yield
        follower.communicate(b"\n")
    assert follower.returncode == 0


def test_on_pipewire_the_reference_is_the_speaker_and_never_the_microphone():
    def links():
        listing = subprocess.check_output(["pw-link", "-l"], env=server.environment, text=True)
        return listing.partition("\nLyra:")[2].splitlines()[1:2]

    with sound_server(PipeWire) as server, following(server):
        assert "speaker:monitor" in wait_for(links)[0]


def test_pulseaudio_never_moves_the_reference_to_the_microphone():
    def recorded():
        sources, streams = (
            json.loads(server.pactl("--format=json", "list", kind))
            for kind in ("sources", "source-outputs")
        )
        names = {source["index"]: source["name"] for source in sources}
        return [names[stream["source"]] for stream in streams if "Echo reference" in str(stream)]

    with sound_server() as server, following(server):
        wait_for(recorded)
        for source in ("speaker.monitor", "microphone"):  # as when a microphone is replugged
            server.pactl("set-default-source", source)
        assert recorded() == ["speaker.monitor"]
        server.pactl("unload-module", "0")  # the speaker
        assert "microphone" not in recorded()


def test_the_reference_is_taken_up_from_a_server_that_comes_late_or_comes_back():
    def is_recorded():
        return b"Echo reference" in server.pactl("list", "source-outputs")

    with sound_server(started=False) as server:
        (server.folder / "pulse").mkdir()
        (server.folder / "pulse/native").symlink_to(server.folder / "socket")
        with following(server, PULSE_SERVER="", XDG_RUNTIME_DIR=str(server.folder)):
            for _ in range(2):
                server.start()
                wait_for(is_recorded)
                server.stop()


def test_on_a_sound_server_it_hears_over_a_film_and_over_its_own_music(tmp_path):
    song = np.resize(spoken(LYRICS), 120 * RATE)
    write(tmp_path / "Lullaby.wav", song[:, None], RATE)
    with sound_server(echo=True) as pulse:
        pulse.start_lyra(steady_voice(), f"--set=media.folder={tmp_path}")
        recording = pulse.record()
        film = np.append(np.resize(spoken("The markets closed lower again."), 4 * RATE), song)
        pulse.play_as_another_program(0.3 * film[: 14 * RATE])
        recording(more=10)
        pulse.play(0.3 * spoken("Lyra, play Lullaby."))
        wait_for(lambda: read_events(pulse.events, "closure"))
        recording(more=8)
        pulse.play(0.3 * spoken("Lyra, stop."))
        wait_for(lambda: len(read_events(pulse.events, "media")) == 2)
        status = json.loads(lyra("status", "--json", "--state-dir", pulse.folder).stdout)
        assert np.abs(recording(more=1)[-RATE // 2 :]).max() < 0.001
        intents = [event["intent"] for event in read_events(pulse.events, "decision")]
        dips = [event for event in read_events(pulse.events, "duck") if event["sound"] == "music"]
    assert [*filter(None, intents)] == ["media.play", "control.stop"]
    assert 1 <= len(dips) <= 2
    assert (status["media"]["state"], status["media"]["files"]) == ("stopped", 1)

"""`lyra doctor` and `lyra devices` on a private PulseAudio, with and without a running Lyra."""

import json
import re
import subprocess

import numpy as np
import pytest

from lab.processes import lyra, refusal, wait_for
from lab.sound_server import sound_server
from lyra_voice import Config, LyraError, load_config
from lyra_voice.adapters import control
from lyra_voice.adapters.config_edit import write_setting
from lyra_voice.cli.upkeep import models
from lyra_voice.core.sound import RATE, to_pcm
from lyra_voice.runtime.tools.device_list import Entry, setting_for
from lyra_voice.runtime.tools.doctor import installation, sound
from lyra_voice.runtime.tools.doctor.examination import Examination

NAMED_DEVICES = """
pcm."Küche USB Audio" { type pulse }
pcm."Hall USB Audio" { type pulse }
"""
CONFIG = """# Ours.
[audio]
input_device = "Hall USB"  # by the door

[speaking]
volume = 0.5
"""


@pytest.fixture
def pulse(tmp_path, monkeypatch):
    (tmp_path / "config/alsa").mkdir(parents=True)
    (tmp_path / "config/alsa/asoundrc").write_text(NAMED_DEVICES, encoding="utf-8")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    with sound_server() as server:
        monkeypatch.setenv("PULSE_SERVER", f"unix:{server.folder}/socket")
        monkeypatch.setenv("PULSE_COOKIE", str(server.folder / "cookie"))
        yield server


@pytest.fixture
def fill_room(pulse, tmp_path):
    players = []

    def start(loudness):
        noise = np.random.default_rng(0).standard_normal(180 * RATE, np.float32)
        (tmp_path / "noise").write_bytes(to_pcm(loudness * noise))
        raw = ["--raw", "--format=s16le", f"--rate={RATE}", "--channels=1"]
        players.append(subprocess.Popen(["pacat", "--device=room", *raw, tmp_path / "noise"]))

    yield start
    for player in players:
        player.terminate()
        player.wait()


@pytest.mark.parametrize(
    ("loudness", "verdict", "told"),
    [(0, "fault", "only zeros"), (4e-5, "warning", "almost silent"), (0.6, "warning", "clipping")],
)
def test_the_microphones_level(fill_room, tmp_path, loudness, verdict, told):
    fill_room(loudness)
    found = sound.microphone(Config(), tmp_path, None)
    assert found.verdict == verdict and told in found.detail


def test_a_healthy_machine(fill_room):
    models.fetch()
    fill_room(0.01)
    result = lyra("doctor", "--json")
    assert result.returncode == 0, result.stdout + result.stderr
    found = {check["name"]: check for check in json.loads(result.stdout)["checks"]}
    assert found["daemon"]["verdict"] == "skipped" and found["models"]["verdict"] == "ok"
    assert re.search(r"hears -4[0-3] dB", found["microphone"]["detail"])
    assert "s to recognise" in found["speed"]["detail"]


def test_a_running_lyra_is_asked(pulse, fill_room, monkeypatch):
    monkeypatch.setattr(installation, "_NATIVE", ())  # the test above loads them
    daemon = pulse.start_lyra("--set", "audio.input_device=hall")
    fill_room(0.01)
    wait_for(lambda: control.ask(pulse.folder, {"command": "status"})["audio"]["level_db"] > -60)
    found = dict(Examination(None, (), pulse.folder).findings())
    assert all(finding.verdict != "fault" for finding in found.values()), found
    assert f"process {daemon.pid}" in found["daemon"].detail
    assert found["microphone"].detail.startswith("Hall USB Audio")
    listed = json.loads(lyra("devices", "--json", "--state-dir", pulse.folder).stdout)
    assert [one["name"] for one in listed["microphones"] if one["in_use"]] == ["Hall USB Audio"]


def test_a_choice_is_saved_among_the_comments(pulse, tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text(CONFIG)
    both = "--input", "küche", "--output"
    assert "More than one speaker" in refusal(lyra("devices", "--config", file, *both, "usb"))
    assert file.read_text() == CONFIG
    listing = lyra("devices", "--config", file, *both, "HALL", check=True).stdout
    marked = [line[6:] for line in listing.splitlines() if line.startswith("*")]
    assert marked == ["Küche USB Audio  [chosen]", "Hall USB Audio  [chosen]"]
    expected = CONFIG.replace('"Hall USB"', '"Küche USB Audio"')
    expected = expected.replace("door\n", 'door\noutput_device = "Hall USB Audio"\n')
    assert file.read_text() == expected


def test_a_first_choice_makes_the_users_file(pulse):
    lyra("devices", "--output", "pulse", check=True)
    assert load_config().audio.output_device == "pulse"
    assert "None matches 'gone'" in lyra("devices", "--set", "audio.input_device=gone").stdout


@pytest.mark.parametrize("old", ['""', '"USB #2"', "'a b'", r'"5\" \\"', "3"])
@pytest.mark.parametrize("new", ["USB #1 (hw:1,0)", "Zoë's 7\" \\1 🎧"])
def test_any_name_replaces_any_other(tmp_path, old, new):
    file = tmp_path / "config.toml"
    file.write_text(f'[audio]\ninput_device = {old}  # the "good" one\n')
    write_setting(file, "audio", "input_device", new)
    assert load_config(file).audio.input_device == new
    assert file.read_text().endswith('"  # the "good" one\n')


NAMES = ["Jabra: USB (hw:1,0)", "Twin: USB (hw:2,0)", "Twin: USB (hw:3,0)", "sysdefault", "default"]
ENTRIES = [Entry(index, name, False, False) for index, name in enumerate(NAMES)]


@pytest.mark.parametrize(
    ("wanted", "saved"),
    [
        (" jabra ", "Jabra: USB"),
        ("0", "Jabra: USB"),
        ("hw:3", "Twin: USB (hw:3,0)"),
        ("Default", "default"),
        ("", ""),
    ],
)
def test_the_saved_name_outlasts_a_change_of_card_numbers(wanted, saved):
    assert setting_for("input", wanted, ENTRIES) == saved


@pytest.mark.parametrize("wanted", ["twin", "9", "sony"])
def test_an_unclear_choice_lists_the_names(wanted):
    with pytest.raises(LyraError, match=r"Give --input one of these: .*hw:3"):
        setting_for("input", wanted, ENTRIES)

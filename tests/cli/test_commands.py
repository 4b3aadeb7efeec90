import json
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile
import soxr

from lab.processes import lyra, refusal
from lab.voices import silence, spoken, transcript
from lyra_voice import load_config
from lyra_voice.adapters.models import ensure_voice
from lyra_voice.files.paths import models_dir
from lyra_voice.runtime.tools import report
from tests.support.daemon import steady_voice


def test_help_and_status_load_no_heavy_library():
    script = "import sys, lyra_voice.cli.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"numpy", "onnxruntime", "ctranslate2", "piper", "pydantic"}.isdisjoint(loaded)


def test_with_no_microphone_the_demo_runs(tmp_path):
    (tmp_path / "alsa.conf").write_text("pcm.default { type hw card 31 }\n")
    no_cards = os.environ | {"ALSA_CONFIG_PATH": str(tmp_path / "alsa.conf")}
    result = lyra("run", "--or-demo", steady_voice(), cwd=tmp_path, env=no_cards)
    assert result.returncode == 0
    assert "No microphone was found, so here is the demo" in result.stderr
    for part in ("It's ", "stays silent", "lowers its voice", "cut off after", "rings", " ms "):
        assert part in result.stdout
    assert "soup" in transcript(soundfile.read(tmp_path / "lyra-demo.wav", dtype="float32")[0])


def test_transcribe_takes_any_format_and_goes_on_past_a_bad_file(tmp_path):
    speech = soxr.resample(spoken("What time is it?"), 16_000, 44_100)
    soundfile.write(tmp_path / "a: b.flac", np.column_stack((speech, speech)), 44_100)
    soundfile.write(tmp_path / "quiet.wav", silence(1), 8000)
    soundfile.write(tmp_path / "empty.wav", silence(0), 8000)
    (tmp_path / "notes.wav").write_text("not audio at all")
    files = ["notes.wav", "a: b.flac", "quiet.wav", "empty.wav"]
    result = lyra("transcribe", *files, "--json", cwd=tmp_path)
    assert "notes.wav is not audio" in refusal(result)
    assert list(map(json.loads, result.stdout.splitlines())) == [
        {"file": "a: b.flac", "text": "What time is it?"},
        {"file": "quiet.wav", "text": ""},
        {"file": "empty.wav", "text": ""},
    ]


def test_chat_needs_no_name():
    result = lyra("chat", input="set a timer\r\n\nten minutes\ncancel it\ncancel the timer")
    said = [e["text"] for e in map(json.loads, result.stdout.splitlines()) if e["event"] == "say"]
    assert said[:2] == ["For how long?", "Your timer is set for 10 minutes."]
    assert "the 10 minute timer" in " ".join(said[2:])


def test_replay_follows_the_zone_and_keeps_nothing_unasked(tmp_path):
    scenario = tmp_path / "day.jsonl"
    lines = '{"at": 0, "hear": "Lyra, time"}\r\n\r\n{"at": 5, "hear": "timer for an hour"}\r\n'
    scenario.write_text(lines, encoding="utf-8-sig")
    environment = os.environ | {"TZ": "Asia/Tokyo", "XDG_STATE_HOME": str(tmp_path / "state")}
    result = lyra("replay", scenario, "--start", "2027-03-01T09:00:00Z", env=environment)
    assert "It's 6:00 PM." in result.stdout
    assert "Your timer is set for 1 hour." in result.stdout
    assert not (tmp_path / "state").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"at": 0}\nhello', "line 2: not JSON"),
        ('{"at": 5}\n{"at": 4}', 'line 2: "at" goes back in time'),
        ('{"hear": "hi"}', 'line 1: "at": Field required'),
        ('{"at": 0, "haer": "hi"}', 'line 1: "haer"'),
        ('{"at": NaN}', 'line 1: "at"'),
        ("[1]", "line 1: no object"),
        ("", "is empty"),
    ],
)
def test_a_bad_scenario_is_refused_whole(tmp_path, text, message):
    (scenario := tmp_path / "bad.jsonl").write_text(text)
    result = lyra("replay", scenario)
    assert message in refusal(result)
    assert result.stdout == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--set", "atention.mode=open"], "Did you mean attention.mode?"),
        (["run", "--config", "absent.toml"], "Cannot read absent.toml"),
        (["run", "--events", "absent/events"], "Correct --events"),
        (["replay", "any", "--start", "noon"], "Write it as 2027-03-01T09:00:00"),
        (["status"], "Start `lyra run`"),
        (["say", " "], "nothing to say"),
        (["say", "a" * 10_001], "limit of 10,000"),
    ],
)
def test_a_mistake_gets_one_line_with_the_fix(tmp_path, arguments, message):
    assert message in refusal(lyra(*arguments, cwd=tmp_path))


def test_a_bad_setting_exits_with_the_code_that_stops_restarts():
    assert lyra("run", "--set", "speaking.volume=loud").returncode == 78


def test_a_missing_portaudio_gets_one_line_with_the_fix(tmp_path):
    hide = "import ctypes.util\nctypes.util.find_library = lambda name: None\n"
    (tmp_path / "sitecustomize.py").write_text(hide)
    result = lyra("run", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert "apt install libportaudio2" in refusal(result)


def test_a_missing_or_damaged_model_gets_one_line_with_the_fix(tmp_path):
    offline = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    assert "lyra models fetch" in refusal(lyra("run", "--audio", "stdio", env=offline))

    voice = ensure_voice("en_US-ljspeech-medium")
    (tmp_path / "lyra/models").mkdir(parents=True, exist_ok=True)
    shutil.rmtree(tmp_path / "lyra/models/moonshine", ignore_errors=True)
    (tmp_path / "lyra/models/moonshine").symlink_to(models_dir() / "moonshine")
    copy = tmp_path / "lyra/models" / voice.relative_to(models_dir())
    shutil.copytree(voice.parent, copy.parent)
    os.truncate(copy, 1000)
    line = refusal(lyra("run", "--audio", "stdio", env=offline))
    assert "damaged" in line
    assert "lyra models fetch" in line
    as_own_file = ["--set", f"speaking.voice={copy}"]
    assert "speaking.voice" in refusal(lyra("run", "--audio", "stdio", *as_own_file))


def test_the_report_to_share_has_figures_and_nothing_of_its_owner(monkeypatch, tmp_path):
    (tmp_path / "our-voice").mkdir()
    for file in ensure_voice("en_US-ljspeech-medium").parent.glob("*.onnx*"):
        (tmp_path / "our-voice" / file.name).symlink_to(file)
    voice = tmp_path / "our-voice" / "en_US-ljspeech-medium.onnx"
    config = load_config(None, [f'speaking.voice="{voice}"', 'mqtt.room="attic"'])
    monkeypatch.setattr(report, "_REST_SECONDS", 1)
    result = report.measure(config, lambda _: None, turns=1, frames=100)
    assert len(result.gaps) == 1
    assert result.megabytes > 100
    assert result.idle.p99_us > 0
    assert "1 of 1 answered" in str(result)
    assert not re.search("our-voice|attic", f"{result} {result!r}")


def test_the_reflex_benchmark_times_real_ducks():
    results = json.loads(lyra("bench", "reflex", "--json", "--frames", 400).stdout)
    assert list(results) == ["idle", "loaded"]
    for result in results.values():
        assert result["frames"] == 400
        assert result["ducks"] > 0
        assert 0 < result["p50_us"] <= result["p99_us"] <= result["max_us"]
        assert isinstance(result["realtime_priority"], bool)

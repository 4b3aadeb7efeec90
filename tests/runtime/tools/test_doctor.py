"""The doctor's checks of the installation, and what it makes of a running Lyra's status."""

import contextlib
import json
import os
import sqlite3
import time

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from lab.servers import Reply, StandIn
from lyra_voice import Config, __version__, load_config
from lyra_voice.adapters import control
from lyra_voice.adapters.store.database import FILE, Database
from lyra_voice.audio import path_memory
from lyra_voice.cli.upkeep.doctor import doctor
from lyra_voice.files.paths import models_dir
from lyra_voice.runtime.daemon.loop import ECHO_MEMORY
from lyra_voice.runtime.processes.run_isolated import run_isolated
from lyra_voice.runtime.tools.doctor import echo, installation, models, sound
from lyra_voice.runtime.tools.doctor.finding import Finding, Verdict, attempt

APP = typer.Typer()
APP.command()(doctor)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """An empty cache, and a model hub that must hear nothing."""
    with StandIn(lambda _: Reply([], 404)) as server:
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        yield
    assert not server.requests


@pytest.fixture
def status(tmp_path, monkeypatch, hub):
    """A healthy daemon's, served on the state folder. `test_sound.py` has a real one."""
    device = {"name": "pulse", "rate": 48_000, "index": 0}
    status = {"version": __version__, "pid": 7, "doing": "listening", "muted": False}
    status |= {"uptime_seconds": 600, "profile": "pi5", "problems": []}
    status["audio"] = {"microphone": device, "speaker": device, "level_db": -50.0}
    status["audio"] |= {"dropouts": 2, "realtime_priority": True}
    status["reflex"] = {"cautious": False, "trust": 1, "echo_removed_db": 25, "echo_delay_ms": 80}
    monkeypatch.setattr(sound, "_LISTENING_SECONDS", 0)
    monkeypatch.setattr(installation, "libraries", lambda: Finding(Verdict.OK, "Whole."))
    with control.serving(tmp_path, lambda _: status):
        yield status


def examine(folder, *options):
    result = CliRunner().invoke(APP, ["--json", "--state-dir", str(folder), *options])
    report = json.loads(result.output)
    found = {check.pop("name"): check for check in report["checks"]}
    faulty = any(check["verdict"] == "fault" for check in found.values())
    assert (result.exit_code, report["ok"]) == (int(faulty), not faulty)
    assert all(check["fix"] for check in found.values() if check["verdict"] in ("fault", "warning"))
    return found


@pytest.mark.parametrize(
    ("part", "change", "check", "verdict", "told"),
    [
        ("audio", {}, "speed", "ok", "pi5"),
        ("audio", {"level_db": -120.0}, "microphone", "fault", "only zeros"),
        ("audio", {"level_db": -90.0}, "microphone", "warning", "almost silent"),
        ("audio", {"level_db": -3.0}, "microphone", "warning", "clipping"),
        ("audio", {"dropouts": 200}, "speaker", "warning", "200 times"),
        ("audio", {"realtime_priority": False}, "priority", "warning", "LimitRTPRIO=95"),
        ("reflex", {"trust": 0.2}, "echo", "warning", "loud voice"),
        ("reflex", {"echo_delay_ms": 340}, "echo", "warning", "wired"),
        ("reflex", {"trust": 0, "echo_delay_ms": 0}, "echo", "skipped", "--play"),
        (None, {"muted": True}, "microphone", "warning", "lyra unmute"),
    ],
)
def test_a_running_lyra(tmp_path, status, part, change, check, verdict, told):
    status.get(part, status).update(change)
    found = examine(tmp_path)
    assert found[check]["verdict"] == verdict and told in str(found.pop(check))
    assert [name for name in found if found[name]["verdict"] != "ok"] == ["models"]


def test_a_check_that_breaks_stops_no_other_and_quotes_nothing(tmp_path, status, monkeypatch):
    monkeypatch.setattr(installation, "libraries", lambda: {}["hunter2"])
    found = examine(tmp_path)
    assert "KeyError" in found["libraries"]["detail"] and "hunter2" not in str(found)
    assert found["speed"]["verdict"] == "ok"


def test_bad_settings_are_one_fault(tmp_path, status):
    found = examine(tmp_path, "--set", "chat.api_kee=hunter2")
    assert [name for name in found if found[name]["verdict"] == "fault"] == ["config"]
    assert found["config"]["fix"] == "Did you mean chat.api_key?" and "hunter2" not in str(found)
    assert found["state"]["verdict"] == "ok"


def test_the_report_in_words(tmp_path, status):
    status["audio"]["level_db"] = -120.0
    lines = CliRunner().invoke(APP, ["--state-dir", str(tmp_path)]).output.splitlines()
    at = lines.index("FAULT    microphone      pulse, at 48000 Hz, gives only zeros.")
    assert lines[at + 1].lstrip().startswith("Unmute it")
    assert lines[-1] == "To put right: microphone."


def test_native_code_that_crashes_or_hangs_is_survived():
    assert "ended unexpectedly" in attempt(lambda: run_isolated("check", 180, os._exit, 9)).detail
    with pytest.raises(TimeoutError):
        run_isolated("check", 0.05, time.sleep, 180)


def test_a_broken_library_is_named(tmp_path, monkeypatch):
    (tmp_path / "sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{os.environ.get('PYTHONPATH', '')}")
    monkeypatch.setattr(installation, "_NATIVE", ("sounddevice", "json"))
    assert installation.libraries() == Finding(
        Verdict.FAULT,
        "Cannot load sounddevice (PortAudio library not found).",
        "Run `sudo apt install libportaudio2`.",
    )


@pytest.mark.parametrize(
    ("written", "mode", "verdict"),
    [("hunter2", 0o644, "warning"), ("hunter2", 0o600, "ok"), ("env:KEY", 0o644, "ok")],
)
def test_a_secret_that_others_can_read(tmp_path, written, mode, verdict):
    file = tmp_path / "config.toml"
    file.write_text(f'[mqtt]\npassword = "{written}"')
    file.chmod(mode)
    found = installation.settings(file, load_config(file))
    assert found.verdict == verdict and "hunter2" not in repr(found)


def test_the_state_folder(tmp_path):
    def check(folder=tmp_path):
        return attempt(lambda: installation.state_folder(folder))

    assert check(tmp_path / "not/yet").verdict == "ok" and not (tmp_path / "not").exists()
    with contextlib.closing(Database(tmp_path)) as database:
        database.remember("filler", bytes(range(256)) * 100)
        assert check().verdict == "ok"
    assert "not a folder" in check(tmp_path / FILE / "inside").detail
    whole = (tmp_path / FILE).read_bytes()
    for damaged in (whole[:-12_288] + b"\xff" * 12_288, b"not a database" * 99):
        (tmp_path / FILE).write_bytes(damaged)
        assert "damaged" in check().detail and (tmp_path / FILE).read_bytes() == damaged
    (tmp_path / FILE).write_bytes(whole)
    with contextlib.closing(sqlite3.connect(tmp_path / FILE)) as sql:
        sql.execute("PRAGMA user_version = 999")
    assert "Upgrade Lyra" in check().fix
    (tmp_path / FILE).rename(tmp_path / f"{FILE}.backup")
    assert check().verdict == "fault" and "there is a backup" in check().detail
    assert check().fix == "Start or restart Lyra to restore it."


def test_the_echo_path_from_an_earlier_run(tmp_path):
    response = np.zeros(path_memory.TAPS, np.float32)
    response[[100, 1600]] = 0.1, -0.4
    with contextlib.closing(Database(tmp_path)) as database:
        database.remember(ECHO_MEMORY, path_memory.encode(response))
    assert "100 ms late" in echo.as_last_heard(tmp_path, None).detail


def test_missing_and_damaged_models_are_not_fetched(hub):
    def check(*settings):
        return attempt(lambda: models.intact(load_config(None, settings)))

    assert "Moonshine, voice en_US-ljspeech-medium, all-MiniLM" in check().detail
    assert check("hearing.model=some/repo", "speaking.voice=en_GB-alan-low").verdict == "warning"
    assert check("hearing.model=/nowhere").verdict == "fault"
    assert check("chat.embedded=135M").verdict == "fault"
    assert models.speed(Config(), None).verdict == "skipped"
    assert not models_dir().exists()
    for folder in ("moonshine/base", "whisper/base"):
        (models_dir() / folder).mkdir(parents=True)
    assert check().verdict == "fault" and "lyra models fetch" in check().fix
    assert check("hearing.model=Base").verdict == "fault"
    assert models.speed(Config(), None).verdict == "skipped"


@pytest.mark.parametrize(
    ("setting", "suited", "seconds", "fix"),
    [
        ("hearing.profile=auto", "pi4", 1.0, ""),
        ("hearing.profile=pi4", "laptop", 0.1, ""),
        ("hearing.profile=laptop", "pi5", 0.5, "hearing.profile"),
        ("hearing.profile=auto", "pi4", 3.0, "hearing.server"),
        ("hearing.server=tcp://127.0.0.1:1", "pi4", 3.0, ""),
    ],
)
def test_speed(setting, suited, seconds, fix):
    found = models.judge_speed(load_config(None, [setting]), suited, seconds)
    assert found.verdict == ("warning" if fix else "ok") and fix in found.fix

"""`lyra service`, in a home of its own, with stand-ins for systemd's programs."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from lyra_voice import LyraError
from lyra_voice.adapters.systemd import unit_file, user_manager
from lyra_voice.cli.upkeep import models, service

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="systemd is Linux only")

ANALYSE = shutil.which("systemd-analyze")
FETCH = models.fetch
APP = typer.Typer()
for command in service.COMMANDS:
    APP.command()(command)


def run(*arguments, exits=0):
    result = CliRunner().invoke(APP, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exits, result.output
    return result.output


@pytest.fixture(autouse=True)
def systemd(tmp_path, monkeypatch):
    """The stand-ins' state. Only they are on the PATH, with the few tools that they use."""
    state, programs = tmp_path / "systemd", tmp_path / "bin"
    for folder in (state, programs, tmp_path / "home", tmp_path / "proc/4242"):
        folder.mkdir(parents=True)
    for name in ("systemctl", "loginctl", "journalctl"):
        (programs / name).symlink_to(Path(__file__).with_name("stand_ins.sh"))
    for name in ("cat", "cp", "ln", "mkdir", "rm"):
        (programs / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.setenv("STAND_INS", str(state))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "home/.config"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "100% $cache"))
    monkeypatch.delenv("SUDO_USER", raising=False)
    monkeypatch.setattr(os, "getuid", lambda: 54321)
    monkeypatch.setattr(user_manager, "_PROCESSES", tmp_path / "proc")
    monkeypatch.setattr(models, "fetch", lambda **_: None)
    return state


def as_systemd_reads_it(tmp_path):
    """The unit's command and variables, from the real parser."""
    environment = {"HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}
    command = [ANALYSE, "--user", "verify", unit_file.path()]
    plain = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert plain.returncode == 0 and "lyra.service" not in plain.stdout + plain.stderr
    environment["SYSTEMD_LOG_LEVEL"] = "debug"
    dump = subprocess.run(command, env=environment, capture_output=True, text=True).stdout
    dump = dump.partition("Unit lyra.service:")[2]
    line = re.search(r"Command Line: (.*)", dump)[1]
    words = [quoted or bare for quoted, bare in re.findall(r'"((?:\\.|[^"\\])*)"|(\S+)', line)]
    words = [re.sub(r"\\(.)", lambda m: {"n": "\n"}.get(m[1], m[1]), word) for word in words]
    # Variables are put in only at the start, when "$$" becomes "$".
    assert not any("$" in word.replace("$$", "") for word in words)
    return [word.replace("$$", "$") for word in words], re.findall(r"Environment: (.*)", dump)


@pytest.mark.parametrize(
    "odd", ["my things", "100%h", "$HOME ${USER}", "a\"b'c\\n ;", "é\nx", "a=b"]
)
def test_systemd_reads_back_every_path_and_option(tmp_path, monkeypatch, odd):
    folder = tmp_path / odd
    folder.mkdir()
    (folder / "lyra").symlink_to(sys.executable)
    (folder / "lyra.toml").touch()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "argv", ["./lyra"])
    run("install", "--config", "lyra.toml", "--state-dir", "state", "--set", f"chat.model={odd}")
    words, variables = as_systemd_reads_it(tmp_path)
    assert words == ["/usr/bin/env"] * ("=" not in odd) + [
        *(f"{folder}/lyra", "run", "--config", f"{folder}/lyra.toml"),
        *("--state-dir", f"{folder}/state", "--set", f"chat.model={odd}"),
    ]
    assert f"XDG_CACHE_HOME={tmp_path}/100% $cache" in variables


def test_paths_in_settings_no_longer_depend_on_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("token", "mine.onnx", "base"):
        Path(name).write_text("abc")
    given = ["chat.api_key=file:token", "speaking.voice=./mine.onnx", "hearing.model=base"]
    run("install", *(f"--set={setting}" for setting in given))
    assert as_systemd_reads_it(tmp_path)[0][-5::2] == [
        f"chat.api_key=file:{tmp_path}/token",
        f"speaking.voice={tmp_path}/mine.onnx",
        "hearing.model=base",
    ]


def test_it_starts_once_and_again_only_when_the_unit_changes(systemd):
    assert "starts at boot" in run("install")
    assert (systemd / "lingering").exists()
    assert "up to date" in run("install")
    assert (systemd / "starts").read_text() == "\n"
    run("install", "--set", "attention.mode=open")
    assert "attention.mode=open" in (systemd / "running").read_text()
    assert not list(unit_file.path().parent.glob("*edited*"))


def test_every_edited_unit_is_kept():
    edits = []
    for step in (["install"], ["install"], ["uninstall"]):
        run("install")
        edits.append(unit_file.path().read_text() + f"# mine {len(edits)}\n")
        unit_file.path().write_text(edits[-1])
        assert f"lyra.service.edited-{len(edits)}" in run(*step)
    assert [copy.read_text() for copy in sorted(unit_file.path().parent.glob("*edited*"))] == edits


def test_a_unit_linked_by_hand_is_not_written_through(tmp_path):
    (tmp_path / "mine").write_bytes(b"\xff mine")
    unit_file.path().parent.mkdir(parents=True)
    unit_file.path().symlink_to(tmp_path / "mine")
    assert "edited-1" in run("install")
    assert (tmp_path / "mine").read_bytes() == b"\xff mine"


def test_a_masked_unit_stays_masked():
    unit_file.path().parent.mkdir(parents=True)
    unit_file.path().symlink_to(os.devnull)
    with pytest.raises(LyraError, match="unmask"):
        run("install")


def test_an_addition_that_replaces_the_command_is_pointed_out():
    addition = unit_file.path().with_name("lyra.service.d") / "override.conf"
    addition.parent.mkdir(parents=True)
    addition.write_text("[Service]\nNice=1\n")
    assert "override.conf" not in run("install")
    addition.write_text("[Service]\nExecStart=\nExecStart=/bin/lyra run\n")
    assert "override.conf replaces" in run("install")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("attention.mood=open", "Did you mean attention.mode"),
        ("Chat.API_key=hunter2", "chat.api_key=file:PATH"),
        ("chat.api_key=file:/nowhere", "missing"),
        ("hearing.model=base", "HF_HUB_OFFLINE"),
    ],
)
def test_nothing_is_installed_that_could_not_run(systemd, monkeypatch, setting, cause):
    monkeypatch.setattr(models, "fetch", FETCH)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(LyraError, match=cause) as refusal:
        run("install", "--set", setting)
    assert "hunter2" not in str(refusal.value)
    assert not unit_file.path().exists() and not (systemd / "calls").exists()


def test_a_secret_from_a_variable_is_not_copied(monkeypatch):
    monkeypatch.setenv("KEY", "hunter2")
    said = run("install", "--set", "chat.api_key=env:KEY")
    assert "does not get this shell's" in said
    assert "hunter2" not in said + unit_file.path().read_text()


def test_sudo_is_refused(monkeypatch):
    monkeypatch.setattr(os, "getuid", lambda: 0)
    monkeypatch.setenv("SUDO_USER", "pi")
    with pytest.raises(LyraError, match="without sudo"):
        run("install")


def test_with_no_manager_the_unit_is_written_and_one_line_says_the_rest(systemd):
    (systemd / "no-manager").touch()
    assert "enable --now lyra && loginctl enable-linger" in run("install").splitlines()[-1]
    assert "no systemd user manager" in run("status", exits=3)
    assert "nothing was stopped" in run("uninstall")
    assert not unit_file.path().exists()


def test_with_no_systemd_at_all(monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    assert "has no systemd" in run("install")
    with pytest.raises(LyraError, match="Cannot run journalctl"):
        run("logs")


def test_lingering_may_be_declined_or_refused(systemd):
    run("install", "--no-linger")
    assert "when you log in" in run("status")
    (systemd / "polkit-refuses").touch()
    assert "sudo loginctl enable-linger 54321" in run("install")


@pytest.mark.parametrize(("hard", "allowed"), [(0, 0), (10, 0), (11, 1), ("unlimited", 1)])
def test_real_time_goes_by_the_managers_limit(tmp_path, hard, allowed):
    limits = Path("/proc/self/limits").read_text()
    limits = re.sub(r"(realtime priority +)\S+( +)\S+", rf"\g<1>0\g<2>{hard}", limits)
    (tmp_path / "proc/4242/limits").write_text(limits)
    said = run("install")
    assert ("Real-time priority is allowed" in said) == allowed
    assert ("sudo tee /etc/systemd/system/user@54321.service.d/" in said) != allowed


@pytest.mark.parametrize(("parent", "priority", "given"), [(7, 11, 1), (7, 0, 0), (1, 11, 0)])
def test_priority_from_rtkit_is_noticed(tmp_path, parent, priority, given):
    fields = ["4242", "(a) b)", "S", parent, *[0] * 35, priority, 2]
    (tmp_path / "proc/4242/stat").write_text(" ".join(map(str, fields)))
    assert ("sudo tee" not in run("install", "--no-linger")) == given
    assert ("given by rtkit" in run("status")) == given
    said = run("install")
    assert ("may refuse it at boot" in said) == given and "sudo tee" in said


def test_a_missing_microphone_is_named_and_not_waited_for(systemd, monkeypatch):
    monkeypatch.setattr(service, "_GLANCE_SECONDS", 0)
    (systemd / "trouble").write_text("No microphone was found.")
    assert "goes on trying. No microphone was found." in run("install")
    assert json.loads(run("status", "--json", exits=3))["problem"] == "No microphone was found."


@pytest.mark.parametrize(("status", "told"), [(1, "try again"), (78, "a setting is wrong")])
def test_a_failed_start_is_reported(systemd, status, told):
    (systemd / "exit-status").write_text(str(status))
    with pytest.raises(LyraError, match="installed, but Lyra did not start"):
        run("install")
    assert told in run("status", exits=3)
    run("uninstall")
    assert not (systemd / "exit-status").exists()


def test_status_through_a_life(systemd):
    assert "not installed" in run("status", exits=3)
    run("install")
    found = json.loads(run("status", "--json"))
    assert found["running"] and found["starts"] == "at boot" and "process 7" in found["state"]
    run("uninstall")
    assert not (systemd / "running").exists() and not (systemd / "loaded").exists()
    assert not list(unit_file.path().parent.rglob("lyra*"))
    assert "not installed" in run("uninstall")


def test_logs(systemd, capfd):
    run("logs", "-f", "-n", "5")
    assert "Listening." in capfd.readouterr().out
    assert (
        "--user-unit=lyra.service --lines=5 --no-pager --follow" in (systemd / "calls").read_text()
    )

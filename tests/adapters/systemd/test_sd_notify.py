"""The notifier, against a datagram socket of the test's own, and the shipped unit."""

import configparser
import os
import socket
import subprocess
import sys
import tempfile
import uuid

import pytest

from lyra_voice.adapters.systemd.sd_notify import Notifier
from lyra_voice.core.errors import ConfigError
from lyra_voice.files import paths

UNIT = paths.bundled("systemd/lyra.service")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="systemd is Linux only")


@pytest.fixture
def manager(monkeypatch):
    # Not tmp_path, which may be too long for a socket's address.
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener,
    ):
        listener.bind(f"{folder}/notify")
        monkeypatch.setenv("NOTIFY_SOCKET", f"{folder}/notify")
        monkeypatch.setenv("WATCHDOG_USEC", "4000000")
        monkeypatch.setenv("WATCHDOG_PID", str(os.getpid()))
        yield listener


def received(listener):
    messages = []
    while True:
        try:
            messages.append(listener.recv(4096, socket.MSG_DONTWAIT).decode())
        except BlockingIOError:
            return messages


def live_a_life(notifier):
    notifier.extend_start(1.5)
    notifier.status("Listening\nREADY=1 ✓")
    notifier.ready()
    notifier.alive()
    notifier.stopping()


def test_each_call_sends_one_line(manager):
    live_a_life(Notifier())
    assert received(manager) == [
        "EXTEND_TIMEOUT_USEC=1500000",
        "STATUS=Listening READY=1 ✓",
        "READY=1",
        "WATCHDOG=1",
        "STOPPING=1",
    ]


def test_a_child_process_cannot_speak_for_the_service(manager):
    Notifier()
    subprocess.run(["sh", "-c", 'test -z "$NOTIFY_SOCKET"'], check=True)


def test_the_watchdog_is_pinged_four_times_a_period(manager):
    ticks = iter(range(800))
    notifier = Notifier(clock=lambda: next(ticks) / 100)
    for _ in range(800):
        notifier.alive()
    assert received(manager) == ["WATCHDOG=1"] * 8


@pytest.mark.parametrize(
    ("name", "value"),
    [("WATCHDOG_PID", str(os.getpid() + 1)), ("WATCHDOG_USEC", "0"), ("WATCHDOG_USEC", "soon")],
    ids=["another process", "zero", "nonsense"],
)
def test_no_pings_without_a_watchdog_on_this_process(manager, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    notifier = Notifier()
    notifier.ready()
    notifier.alive()
    assert received(manager) == ["READY=1"]


@pytest.mark.parametrize("suffix", [None, ".gone", "x" * 200], ids=["unset", "gone", "too long"])
def test_nothing_happens_without_systemd(manager, monkeypatch, suffix):
    if suffix is None:
        monkeypatch.delenv("NOTIFY_SOCKET")
    else:
        monkeypatch.setenv("NOTIFY_SOCKET", manager.getsockname() + suffix)
    live_a_life(Notifier())
    assert received(manager) == []


def test_a_full_socket_neither_blocks_nor_loses_readiness(manager):
    notifier = Notifier()
    for _ in range(5000):
        notifier.status("Loading")
    notifier.ready()
    notifier.alive()
    assert set(received(manager)) == {"STATUS=Loading"}
    notifier.alive()
    assert received(manager) == ["READY=1", "WATCHDOG=1"]


@linux_only
def test_an_abstract_address_is_understood(monkeypatch):
    name = f"lyra-test-{uuid.uuid4()}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(f"\0{name}")
        monkeypatch.setenv("NOTIFY_SOCKET", f"@{name}")
        Notifier().ready()
        assert received(listener) == ["READY=1"]


@linux_only
def test_the_unit_verifies_where_lyra_is_not_installed(tmp_path):
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path),
        "XDG_RUNTIME_DIR": str(tmp_path),
    }
    command = ["systemd-analyze", "--user", "verify", UNIT]
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    # A misspelt key or a bad value is only a warning.
    assert "lyra.service" not in run.stdout + run.stderr


def test_the_unit_is_watched_and_does_not_restart_on_bad_configuration():
    unit = configparser.ConfigParser(interpolation=None, strict=False)
    unit.read(UNIT)
    service = unit["Service"]
    assert service["Type"] == "notify"
    assert "WatchdogSec" in service
    assert str(ConfigError.exit_code) in service["RestartPreventExitStatus"].split()

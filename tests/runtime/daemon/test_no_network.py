"""Nothing reaches for the network: no process, no thread, and no native library."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys

import numpy as np
import pytest

from lab.processes import LYRA, PATIENCE, children, read_events, wait_for
from lab.sound_server import sound_server
from lab.voices import silence, spoken

pytestmark = pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")

# Any socket that could leave the machine, and the ways in which a name is looked up.
REACHING = re.compile(r"socket\(AF_(?!UNIX|NETLINK)|/etc/hosts|/etc/resolv\.conf|systemd\.Resolve")
# What would keep a library quiet here, but is not set on a user's machine.
HUSHING = re.compile(r"OFFLINE|TELEMETRY|DO_NOT_TRACK|^CI$")


def traced(trace, *command):
    calls = "trace=%network,openat,execve"
    return ["strace", "-f", "--seccomp-bpf", "-s", "200", "-e", calls, "-o", trace, *command]


def attempts(trace):
    return [line for line in trace.read_text().splitlines() if REACHING.search(line)]


def cut_off():
    """A network namespace with nothing in it, where the system allows one."""
    command = ["unshare", "--map-current-user", "--net"]
    return command * (subprocess.run([*command, "true"], capture_output=True).returncode == 0)


def test_a_spoken_turn_makes_no_connection_and_looks_up_no_name(tmp_path):
    trace = tmp_path / "trace"
    with sound_server() as pulse:
        run = [LYRA, "run", "--state-dir", pulse.folder, "--events", pulse.events]
        environment = {k: v for k, v in pulse.environment.items() if not HUSHING.search(k)}
        with subprocess.Popen([*cut_off(), *traced(trace, *run)], env=environment) as strace:
            try:
                wait_for(lambda: read_events(pulse.events, "ready") or strace.poll() is not None)
                assert strace.poll() is None
                pulse.play(np.append(silence(0.5), spoken("Lyra, what time is it?")))
                closures = wait_for(lambda: read_events(pulse.events, "closure"))
            finally:
                for daemon in children(strace.pid):
                    os.kill(daemon, signal.SIGTERM)
    assert closures[0]["played"].startswith("It's ")
    for seen in ("libportaudio", "moonshine", "onnxruntime_pybind", "espeak"):
        assert seen in trace.read_text()
    assert attempts(trace) == []


@pytest.mark.parametrize(
    "attempt",
    ["socket().connect(('127.0.0.1', {port}))", "getaddrinfo('localhost', {port}, AF_INET)"],
)
def test_an_attempt_by_a_thread_of_a_child_would_be_seen(tmp_path, attempt):
    trace = tmp_path / "trace"
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempt = attempt.format(port=server.getsockname()[1])
        program = (
            f"from socket import *; import threading as t; t.Timer(0, lambda: {attempt}).start()"
        )
        parent = ["sh", "-c", '"$@"; true', "sh", sys.executable, "-c", program]
        subprocess.run(traced(trace, *parent), check=True, timeout=PATIENCE)
    assert attempts(trace)

"""Asking rtkit, with a stand-in for busctl. scripts/check-systemd asks the real one."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from lab.processes import PATIENCE

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="rtkit is Linux only")

ASK = """
import json, os, resource, threading
from lyra_voice.audio import priority
priority._RTKIT_SECONDS = {seconds}
resource.setrlimit(resource.RLIMIT_RTPRIO, (0, 0))
callback = threading.Thread(target=threading.Event().wait, daemon=True)
callback.start()
priority.ask_for_real_time([callback.native_id])
limits = resource.getrlimit(resource.RLIMIT_RTTIME)
print(json.dumps([priority.has_real_time(), os.getpid(), callback.native_id, limits]))
"""


def ask(folder, busctl, seconds=PATIENCE):
    """In a process that the kernel refuses."""
    if busctl:
        (folder / "busctl").write_text(f'#!/bin/sh\necho "$*" >>"$PATH/calls"\n{busctl}\n')
        (folder / "busctl").chmod(0o755)
    unprivileged = [shutil.which("setpriv"), "--bounding-set=-sys_nice", "--inh-caps=-sys_nice"]
    command = [
        *unprivileged * (os.getuid() == 0),
        sys.executable,
        "-c",
        ASK.format(seconds=seconds),
    ]
    environment = os.environ | {"PATH": str(folder), "OPENBLAS_NUM_THREADS": "1"}
    return json.loads(subprocess.check_output(command, env=environment, timeout=PATIENCE))


def test_rtkit_is_asked_for_each_thread_on_its_terms(tmp_path):
    granted, process, callback, (warned_at, killed_at) = ask(tmp_path, "exit 0")
    calls = [line.split()[-5:] for line in (tmp_path / "calls").read_text().splitlines()]
    assert calls == [
        ["MakeThreadRealtimeWithPID", "ttu", str(process), str(process), "11"],
        ["MakeThreadRealtimeWithPID", "ttu", str(process), str(callback), "10"],
    ]
    assert 0 < warned_at < killed_at <= 200_000
    assert not granted, "the kernel's word counts, not rtkit's"


def test_a_refusal_ends_the_asking(tmp_path):
    assert not ask(tmp_path, "exit 1")[0]
    assert len((tmp_path / "calls").read_text().splitlines()) == 1


@pytest.mark.parametrize(
    "busctl", [None, f"exec {shutil.which('sleep')} {2 * PATIENCE}"], ids=["missing", "hung"]
)
def test_lyra_goes_on_without_rtkit(tmp_path, busctl):
    assert not ask(tmp_path, busctl, seconds=0.2)[0]


SPIN = """
from lyra_voice.audio.priority import ask_for_real_time, has_real_time
ask_for_real_time()
print(has_real_time())
while has_real_time():
    sum(range(100_000))
"""


def test_a_thread_that_spins_loses_its_priority_and_is_not_killed():
    had_it = subprocess.check_output([sys.executable, "-c", SPIN], text=True, timeout=PATIENCE)
    if had_it.strip() == "False":
        pytest.skip("this user may not have real-time priority")

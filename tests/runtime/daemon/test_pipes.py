"""`lyra run --audio stdio`."""

import json
import os
import signal
import subprocess
from functools import partial

import numpy as np
import pytest

from lab.processes import LYRA, PATIENCE, alive, children, lyra, read_events, wait_for
from lab.voices import frames, silence, spoken, transcript
from lyra_voice.core.sound import from_pcm, to_pcm
from tests.support.daemon import SteppedSession, steady_voice


def test_a_file_is_answered_sample_for_sample_with_no_network(tmp_path):
    heard = frames(silence(1), spoken("Lyra, set a timer for seven minutes."), silence(40))
    events, voice = tmp_path / "events", steady_voice()
    result = subprocess.run(
        [LYRA, "run", "--audio", "stdio", "--state-dir", tmp_path, "--events", events, voice],
        input=to_pcm(heard),
        capture_output=True,
        timeout=PATIENCE,
        env=os.environ | {"HF_HUB_OFFLINE": "1"},
    )
    assert result.returncode == 0
    assert b"timer" not in result.stderr
    assert events.stat().st_mode & 0o777 == 0o600
    assert len(result.stdout) == 2 * heard.size
    (say,) = read_events(events, "say")
    assert "minutes" in transcript(from_pcm(result.stdout))
    first_sound = np.flatnonzero(from_pcm(result.stdout))[0] / 16_000
    assert say["t"] == pytest.approx(first_sound, abs=0.6)
    first, *_, final = read_events(events, "heard")
    assert (first["final"], final["final"]) == (False, True)


def test_a_request_that_the_input_ends_on_is_still_carried_out(tmp_path):
    command = [LYRA, "run", "--audio", "stdio", "--state-dir", tmp_path]
    request = to_pcm(spoken("Lyra, set a timer for two hours."))
    subprocess.run(command, input=request, capture_output=True, check=True, timeout=PATIENCE)
    answer = lyra("chat", "--state-dir", tmp_path, input="how long is left on the timer")
    assert "The 2 hour timer has" in answer.stdout


def test_status_and_say_reach_a_daemon_whose_input_has_paused(tmp_path):
    folder = tmp_path / ("a long folder name " * 8)
    with SteppedSession(options=["--state-dir", folder]) as session:
        assert lyra("say", "Dinner", "is ready.", "--state-dir", folder).returncode == 0
        assert session.wait_until("closure")["played"] == "Dinner is ready."
        status = json.loads(lyra("status", "--json", "--state-dir", folder).stdout)
        assert (status["doing"], status["pid"]) == ("listening", session.process.pid)
        assert "timers      none" in lyra("status", "--state-dir", folder).stdout
        assert (folder / "control.sock").stat().st_mode & 0o777 == 0o600
        assert "Another Lyra" in lyra("run", "--audio", "stdio", "--state-dir", folder).stderr


@pytest.mark.parametrize(
    ("number", "ready"),
    [
        (signal.SIGINT, False),
        (signal.SIGKILL, False),
        (signal.SIGINT, True),
        (signal.SIGTERM, True),
    ],
)
def test_a_signal_leaves_no_process_behind(tmp_path, number, ready):
    events = tmp_path / "events"
    command = [LYRA, "run", "--audio", "stdio", "--state-dir", tmp_path, "--events", events]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A test run that a script put in the background would pass on an ignored SIGINT.
    as_in_a_terminal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, process_group=0, preexec_fn=as_in_a_terminal, **pipes) as daemon:
        wait_for(lambda: len(children(daemon.pid)) == 3)
        wait_for(lambda: not ready or read_events(events, "ready"))
        family = children(daemon.pid)
        # Ctrl-C goes to the whole group.
        (os.killpg if number == signal.SIGINT else os.kill)(daemon.pid, number)
        daemon.wait(PATIENCE)
        wait_for(lambda: not any(map(alive, family)))
        assert b"Traceback" not in daemon.stderr.read()
    if ready and number != signal.SIGKILL:
        assert daemon.returncode == 0

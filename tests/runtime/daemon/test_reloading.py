"""SIGHUP and `lyra reload`."""

import json
import os
import pty
import signal
import socket
import subprocess
import urllib.request

import pytest

from lab.faulty_daemon import Patient
from lab.processes import LYRA, PATIENCE, children, lyra, read_events, refusal, wait_for
from lab.servers import free_port
from lab.sound_server import sound_server
from lab.voices import spoken
from tests.support.daemon import SteppedSession


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    file = tmp_path_factory.mktemp("settings") / "config.toml"
    file.write_text("")
    with SteppedSession(options=["--config", file], steady=False) as session:
        session.file = file
        yield session


def reload(session, settings):
    session.file.write_text(settings)
    return lyra("reload", "--state-dir", session.folder)


def answer_to(session, request):
    session.wait(9)  # past any follow-up
    began = session.seconds
    session.person(spoken(request))
    if session.wait_until("decision", since=began)["action"] == "WAIT":
        return None
    return session.wait_until("closure", since=began)["played"]


def test_a_new_name_is_answered_to_and_the_timer_goes_on(session):
    assert "2 hours" in answer_to(session, "Lyra, set a timer for two hours.")
    session.file.write_text('[attention]\nname = "Jarvis"\n')
    session.process.send_signal(signal.SIGHUP)
    wait_for(lambda: session.since(0, "reloaded"))
    assert answer_to(session, "Lyra, what time is it?") is None
    assert "2 hour timer" in answer_to(session, "Jarvis, how long is left on the timer?")
    assert len(session.since(0, "ready")) == 1


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("[attention\n", "line 1"),
        ('[attention]\nnmae = "Ada"\n', "attention.name"),
        ('[attention]\nname = "Ada"\n[speaking]\nvoice = "/nowhere/voice.onnx"\n', "voice.onnx"),
        ('[attention]\nname = "Ada"\n[hearing]\nserver = "nonsense://x"\n', "nonsense"),
    ],
)
def test_bad_settings_change_nothing(session, settings, cause):
    name, family = session.status()["name"], children(session.process.pid)
    message = refusal(reload(session, settings))
    assert cause in message and message.endswith("The old settings stay.")
    assert message.endswith(session.since(0, "error")[-1]["message"])
    assert (session.status()["name"], children(session.process.pid)) == (name, family)


def test_a_port_is_opened_and_kept_when_the_next_is_taken(session):
    def settings(port):
        name = session.status()["name"]
        return (
            f'attention.name = "{name}"\nnotices = {{ http_port = {port}, http_token = "{token}" }}'
        )

    token = "a long enough secret".replace(" ", "-")
    port = free_port()
    assert reload(session, settings(port)).returncode == 0
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "old settings stay" in refusal(reload(session, settings(taken.getsockname()[1])))
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    body = json.dumps({"text": "The post has come."}).encode()
    urllib.request.urlopen(urllib.request.Request(f"http://127.0.0.1:{port}/notify", body, headers))
    session.wait(0.1)
    assert "The post has come" in session.wait_until("closure")["played"]


def test_a_token_is_read_again_from_its_file(session, tmp_path):
    port = free_port()
    file = tmp_path / "token"
    for token in ("the-first-long-secret", "the-second-long-secret"):
        file.write_text(token)
        settings = f'notices = {{ http_port = {port}, http_token = "file:{file}" }}'
        assert reload(session, settings).returncode == 0
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    body = json.dumps({"text": "The bins go out.", "priority": "low"}).encode()
    request = urllib.request.Request(f"http://127.0.0.1:{port}/notify", body, headers)
    assert urllib.request.urlopen(request).status < 300


def test_a_misspelt_device_is_refused_and_the_old_one_stays_open(tmp_path):
    file = tmp_path / "config.toml"
    file.write_text("")
    with sound_server() as server:
        server.hiss()
        patient = Patient(server, "--config", file)
        file.write_text('audio.input_device = "pluse"')
        message = refusal(lyra("reload", "--state-dir", server.folder))
        assert "No microphone matches 'pluse'" in message
        assert patient.status()["problems"] == []
        file.write_text('audio.input_device = "pulse"')
        assert lyra("reload", "--state-dir", server.folder).returncode == 0
        wait_for(lambda: (patient.status()["audio"]["microphone"] or {}).get("name") == "pulse")


def test_closing_its_terminal_ends_it(tmp_path):
    window, terminal = pty.openpty()
    command = [LYRA, "run", "--audio=stdio", "--state-dir", tmp_path, "--events", tmp_path / "log"]
    with subprocess.Popen(command, stdin=-1, stdout=-1, stderr=terminal) as daemon:
        os.close(terminal)
        wait_for(lambda: read_events(tmp_path / "log", "ready"))
        os.close(window)
        daemon.send_signal(signal.SIGHUP)
        daemon.wait(PATIENCE)
    assert not (tmp_path / "control.sock").exists()

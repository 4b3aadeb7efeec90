"""`lyra notify` and HTTP."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from lab.processes import PATIENCE, lyra, refusal
from lab.rooms import TextRoom, until
from lab.servers import free_port
from lyra_voice import ConfigError, LyraError, replay
from lyra_voice.adapters import control
from lyra_voice.adapters.store.database import Database
from lyra_voice.core.messaging.messages import MessageRefusedError
from lyra_voice.runtime.daemon.remote.notices import COMMANDS, summary

TOKEN = "a token for this test"


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def room(tmp_path, port):
    settings = [f"notices.http_port={port}", f"notices.http_token={TOKEN}"]
    with (
        TextRoom(tmp_path, settings, speed=10) as running,
        control.serving(tmp_path, lambda ask: COMMANDS[ask["command"]](running, ask)),
    ):
        yield running


@pytest.fixture
def web(room, port):
    with httpx.Client(
        base_url=f"http://127.0.0.1:{port}",
        headers={"Authorization": f"Bearer {TOKEN}"},
        timeout=PATIENCE,
        trust_env=False,
    ) as client:
        yield client


def test_wait_tells_the_outcome_by_its_exit_code(room, tmp_path):
    def notify(*arguments, **options):
        result = lyra("notify", *arguments, "--state-dir", tmp_path, **options)
        return result.returncode, result.stdout.partition(":")[0].strip()

    named = ("--id", "w1", "--from", "washer")
    assert notify("-", *named, "--wait", input="The washing\nis done\n") == (0, "spoken")
    assert room.said == "The washing is done"
    assert notify("Other words", *named, "--wait") == (5, "duplicate")
    room.hear("Lyra, stop telling me about the washer")
    assert notify("Drying", "--from", "washer", "--wait") == (3, "silenced")
    room.hear("Lyra, be quiet for an hour")
    assert notify("Brief", "--ttl", "1", "--wait") == (4, "expired")
    assert notify("Held", "--priority", "LOW", "--timeout", "0") == (6, "silenced")
    assert notify("No", "wait", "--id", "n1") == (0, "n1")
    assert summary(room)["notices"]["waiting"] == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["Hi", "--priority", "urgent"], "low, medium"),
        (["Hi", "--ttl", "nan"], "ttl"),
        (["Hi"], "not running"),
    ],
)
def test_notify_says_what_is_wrong(tmp_path, arguments, cause):
    assert cause in refusal(lyra("notify", *arguments, "--state-dir", tmp_path))


def test_http_takes_json_or_only_the_words(room, web):
    answer = web.post(
        "/notify", json={"text": "Smoke", "priority": "critical", "id": 7, "ttl": "60"}
    )
    assert (answer.status_code, answer.json()["id"]) == (202, "7")
    assert web.post("/notify", content="Café closed".encode()).status_code == 202
    until(lambda: room.said == "Smoke Café closed")


def test_http_refuses_clearly_and_says_nothing(room, web):
    for status, answer in (
        (401, web.post("/notify", content="Hi", headers={"Authorization": "Bearer other"})),
        (401, web.post("/notify", content="Hi", headers={"Authorization": ""})),
        (404, web.post("/", content="Hi")),
        (405, web.get("/notify")),
        (400, web.post("/notify", json={"message": "Hi"})),
        (400, web.post("/notify", content="")),
        (400, web.post("/notify", content="x" * 1001)),
        (413, web.post("/notify", content="x" * 100_000)),
    ):
        assert answer.status_code == status
        assert answer.json()["error"].endswith(".")
    assert room.of("say") == []
    assert summary(room)["mailbox"]["refused"]["malformed_content"] == 2


def test_http_needs_a_token_and_a_free_port(room, port, tmp_path):
    with pytest.raises(ConfigError, match="http_token"):
        TextRoom(tmp_path / "open", [f"notices.http_port={port}"])
    with pytest.raises(LyraError, match="Cannot listen"):
        TextRoom(tmp_path / "other", [f"notices.http_port={port}", f"notices.http_token={TOKEN}"])


def test_many_senders_at_once_are_each_answered_by_few_threads(room, web, tmp_path):
    room.hear("Lyra, be quiet for an hour")
    before, most = threading.active_count(), 0

    def send(number):
        nonlocal most
        most = max(most, threading.active_count())
        return control.ask(tmp_path, {"command": "notify", "text": f"Job {number}"})

    with ThreadPoolExecutor(120) as pool:
        answers = list(pool.map(send, range(400)))
    assert sum("busy" not in answer for answer in answers) == 250
    assert most <= before + 120 + 70
    assert web.post("/notify", content="One more").status_code == 429
    assert lyra("notify", "One more", "--state-dir", tmp_path).returncode == 75


def test_what_cannot_be_stored_is_not_accepted_unless_it_is_critical(room, monkeypatch):
    def full(*_):
        raise LyraError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(Database, "change", full)
        with pytest.raises(MessageRefusedError, match="could not be stored"):
            room.ways.intake.take({"text": "The washing is done", "id": "w1"})
        room.ways.intake.take({"text": "Smoke", "priority": "critical"})
        assert until(lambda: room.said) == "Smoke"
    assert not room.ways.intake.take({"text": "The washing is done", "id": "w1"})["settled"]


@pytest.mark.parametrize(
    ("notice", "cause"),
    [({"txt": "Hi"}, "no 'txt'"), ({"text": "Hi", "ttl": -1}, "ttl"), ({}, "nothing to say")],
)
def test_a_scenario_names_the_line_of_a_bad_notice(tmp_path, notice, cause):
    scenario = tmp_path / "scenario.jsonl"
    scenario.write_text('{"at": 0}\n' + json.dumps({"at": 1, "notify": notice}))
    with pytest.raises(LyraError, match=f"line 2: .*{cause}"):
        list(replay(scenario))

"""The real SmolLM2-135M, as converted without PyTorch."""

import os
import signal
import subprocess
import sys
import threading
from datetime import date
from pathlib import Path

import pytest

from lab.processes import alive, children, lyra, refusal, wait_for
from lab.servers import Reply
from lyra_voice import load_config
from lyra_voice.adapters.models import ensure_chat_model
from lyra_voice.adapters.services import chat

FRANCE = "What is the capital of France?"


@pytest.fixture(autouse=True, scope="module")
def fetched():
    ensure_chat_model("135M")


def workers(parent):
    pids = filter(alive, children(parent))
    return {pid for pid in pids if b"chat.worker" in Path(f"/proc/{pid}/cmdline").read_bytes()}


def test_it_stands_in_for_a_failing_server_with_a_hedge_and_from_a_humbler_process(
    serve, lyra_with
):
    server, before = serve(lambda _: Reply([], 503)), workers(os.getpid())
    ask = lyra_with(f"chat.url={server.url}", "chat.embedded=135M")
    said = ask("chat.ask", FRANCE)
    assert said.startswith("I may be wrong: ") and "Paris" in said
    (worker,) = workers(os.getpid()) - before
    assert os.getpriority(os.PRIO_PROCESS, worker) >= min(os.nice(0) + 10, 19)

    os.kill(worker, signal.SIGKILL)
    wait_for(lambda: not alive(worker) and len(os.listdir(f"/proc/{worker}/task")) == 1)  # noqa: PTH208
    assert "Rome" in ask("chat.ask", "What is the capital of Italy?")
    assert len(server.requests) == 1


def test_nothing_of_a_cancelled_answer_leaks_into_the_next():
    service = chat.open(load_config(None, ["chat.embedded=135M"]))

    def ask(question):
        arguments = {"question": question, "history": (), "today": date(2027, 3, 1)}
        return service(arguments, threading.Event())

    undisturbed = list(ask(FRANCE))
    story = ask("Tell me a long story about a dragon.")
    next(story)
    story.close()
    assert list(ask(FRANCE)) == undisturbed


def test_the_model_dies_with_its_parent():
    script = (
        "from lyra_voice.adapters.chat.embedded import _Worker;"
        "worker = _Worker('135M'); print(worker.process.pid, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as parent:
        worker = int(parent.stdout.readline())
        assert alive(worker)
        parent.kill()
    wait_for(lambda: not alive(worker))


def test_a_missing_model_is_not_fetched_in_the_middle_of_a_question(
    lyra_with, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    ask = lyra_with("chat.embedded=135M")
    assert "lyra models fetch" in ask("chat.ask", FRANCE)
    assert "has not been downloaded" in ask.of("error")[0]["message"]


def test_one_command_turns_it_on_and_off(tmp_path):
    file = tmp_path / "new" / "config.toml"
    assert lyra("models", "chat", "135m", "--config", file).returncode == 0
    assert load_config(file).chat.embedded == "135M"
    assert "'135M' or '360M'" in refusal(lyra("models", "chat", "7B", "--config", file))
    assert lyra("models", "chat", "off", "--config", file).returncode == 0
    assert load_config(file).chat.embedded == ""

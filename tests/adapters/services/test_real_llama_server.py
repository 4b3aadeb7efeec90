"""Against a real llama-server: LYRA_TEST_LLAMA names the folder that holds bin/llama-server."""

import threading
from datetime import date

import httpx

from lab.processes import PATIENCE, wait_for
from lab.servers import free_port, installed, running
from lyra_voice import load_config
from lyra_voice.adapters.services import chat
from tests.support.gguf_model import write_gguf


def test_a_real_server_answers_and_stops_when_cut_off(lyra_with, tmp_path):
    program, port = installed("LYRA_TEST_LLAMA") / "bin/llama-server", free_port()
    command = [program, "--model", write_gguf(tmp_path), "--host", "127.0.0.1", "--port", port]
    command += ["--api-key", "k3y", "--temp", 0, "--threads", 1, "--ctx-size", 4096]
    command += ["--parallel", 1, "--offline", "--ignore-eos"]
    url = f"http://127.0.0.1:{port}"
    settings = [f"chat.url={url}", "chat.api_key=k3y", f"timeouts.chat={PATIENCE}"]

    def get(path):
        headers = {"Authorization": "Bearer k3y"}
        return httpx.get(url + path, headers=headers, trust_env=False, timeout=PATIENCE)

    lyra = lyra_with(*settings)
    with running(command, port):
        wait_for(lambda: get("/health").is_success)
        said = lyra("chat.ask", "What is the capital of France?")
        assert said.startswith("I may be wrong: ") and "Paris" in said
        assert "Rome" in lyra("chat.ask", "And what is the capital of Italy?")
        assert "refused my key" in lyra_with(f"chat.url={url}")("chat.ask", "Who are you?")

        question = {"question": "Tell me a story.", "history": (), "today": date(2027, 3, 1)}
        story = chat.open(load_config(None, settings))(question, threading.Event())
        next(story)
        assert get("/slots").json()[0]["is_processing"]
        story.close()
        wait_for(lambda: not get("/slots").json()[0]["is_processing"])
        assert get("/slots").json()[0]["next_token"][0]["n_decoded"] < 1000
    assert "can't reach" in lyra("chat.ask", "What is the capital of Spain?")

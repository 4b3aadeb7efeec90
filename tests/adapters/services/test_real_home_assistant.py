"""Against a real Home Assistant: LYRA_TEST_HOME_ASSISTANT names its virtual environment."""

from pathlib import Path

import httpx

from lab.processes import PATIENCE
from lab.servers import free_port, installed, running

LAUNCHER = Path(__file__).parents[2] / "support/home_assistant.py"


def test_a_real_lamp_and_lock(lyra_with, tmp_path):
    python, port = installed("LYRA_TEST_HOME_ASSISTANT") / "bin/python", free_port()
    url, token = f"http://127.0.0.1:{port}", tmp_path / "token"

    def state(entity):
        headers = {"Authorization": f"Bearer {token.read_text()}"}
        options = {"headers": headers, "trust_env": False, "timeout": PATIENCE}
        return httpx.get(f"{url}/api/states/{entity}", **options).json()["state"]

    lyra = lyra_with(f"home_assistant.url={url}", f"home_assistant.token=file:{token}")
    with running([python, "-I", LAUNCHER, tmp_path, port], port):
        assert lyra("home.command", "Turn on the reading lamp.").startswith("Turned on")
        assert state("input_boolean.lamp") == "on"
        assert lyra("home.query", "Is the reading lamp on?").startswith("Yes")
        assert lyra("home.command", "Turn on the helicopter").startswith("Sorry")

        assert lyra("home.command", "Unlock the front door").endswith("Shall I go ahead?")
        assert state("input_boolean.bolt") == "off"
        lyra("answer.yes", "yes")
        assert state("input_boolean.bolt") == "on"

        stranger = lyra_with(f"home_assistant.url={url}", "home_assistant.token=wrong")
        assert "refused my token" in stranger("home.command", "Turn off the reading lamp")
    assert lyra("home.command", "Turn off the reading lamp") == "I can't reach Home Assistant."

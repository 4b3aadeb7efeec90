"""A real Home Assistant, driven as its own frontend drives it."""

import contextlib
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
from websockets.sync.client import connect

from lab.processes import PATIENCE, wait_for
from lab.servers import free_port, installed, running

_LAUNCHER = Path(__file__).with_name("home_assistant.py")


class RealHome:
    def __init__(self, folder):
        self._python, self._port = installed("LYRA_TEST_HOME_ASSISTANT") / "bin/python", free_port()
        self.folder, self.url = folder, f"http://127.0.0.1:{self._port}"
        folder.mkdir(exist_ok=True)

    @property
    def is_current(self):
        command = [self._python.with_name("hass"), "--version"]
        return not subprocess.check_output(command, text=True).startswith("2024")

    def settings(self, token="token"):
        return [
            f"home_assistant.url={self.url}",
            f"home_assistant.token=file:{self.folder / token}",
        ]

    @contextlib.contextmanager
    def running(self):
        command = [self._python, "-I", _LAUNCHER, self.folder, self._port]
        with ThreadPoolExecutor() as self._callers, running(command, self._port):
            wait_for(lambda: (self.folder / "token").exists() and self._token)
            wait_for(lambda: self.rest("config")["state"] == "RUNNING")
            yield self

    def rest(self, path, body=None):
        return httpx.request(
            "GET" if body is None else "POST",
            f"{self.url}/api/{path}",
            json=body,
            headers={"Authorization": f"Bearer {self._token}"},
            trust_env=False,
            timeout=PATIENCE,
        ).json()

    def ask(self, command, **fields):
        with connect(f"ws{self.url[4:]}/api/websocket", proxy=None) as server:
            server.recv(PATIENCE)
            server.send(json.dumps({"type": "auth", "access_token": self._token}))
            server.recv(PATIENCE)
            server.send(json.dumps({"id": 1, "type": command, **fields}))
            answer = json.loads(server.recv(PATIENCE))
        return answer["result"] if answer["success"] else answer["error"]

    def call(self, action, entity, *, answers=False, **fields):
        """A future, since an action may last until Lyra has spoken."""
        domain, service = action.split(".")
        return self._callers.submit(
            self.ask,
            "call_service",
            domain=domain,
            service=service,
            service_data={"entity_id": entity, **fields},
            return_response=answers,
        )

    def state(self, entity):
        return self.rest(f"states/{entity}").get("state")

    @property
    def _token(self):
        return (self.folder / "token").read_text()

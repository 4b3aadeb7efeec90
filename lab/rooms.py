"""A private Mosquitto, and Lyras without sound to put on it."""

import contextlib
import getpass
import os
import queue
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Self

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from lab.servers import free_port
from lyra_voice import load_config
from lyra_voice.adapters.store.database import Database
from lyra_voice.core.clock import Moment, RealClock
from lyra_voice.runtime.headless.silent import SilentLyra
from lyra_voice.runtime.messaging import listeners

USER, PASSWORD = "lyra", "only for this broker"
_PATIENCE = 180
_PASS_SECONDS = 0.05


def until(condition: Callable[[], Any], patience: float = _PATIENCE) -> Any:
    deadline = time.monotonic() + patience
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("it never happened")
        time.sleep(0.02)
    return result


class Mosquitto:
    """On a free loopback port, with a password. It forgets everything when it is killed."""

    def __init__(self, folder: Path, *, tls: bool = False) -> None:
        self.port = free_port()
        folder.mkdir(exist_ok=True)
        self._folder = folder
        self.certificate = folder / "certificate.pem"
        _run("mosquitto_passwd", "-c", "-b", folder / "passwords", USER, PASSWORD)
        lines = [
            f"listener {self.port} 127.0.0.1",
            f"password_file {folder / 'passwords'}",
            f"user {getpass.getuser()}",
            "log_dest none",
        ]
        if tls:
            _run(
                *("openssl", "req", "-x509", "-newkey", "ec", "-nodes", "-subj", "/CN=broker"),
                *("-pkeyopt", "ec_paramgen_curve:P-256", "-addext", "subjectAltName=IP:127.0.0.1"),
                *("-keyout", folder / "key.pem", "-out", self.certificate),
            )
            lines += [f"certfile {self.certificate}", f"keyfile {folder / 'key.pem'}"]
        (folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        self.process = subprocess.Popen([_find("mosquitto"), "-c", self._folder / "mosquitto.conf"])
        until(self._listening)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def settings(self, room: str) -> list[str]:
        given = {"host": "127.0.0.1", "port": self.port, "username": USER, "password": PASSWORD}
        return [f"mqtt.{key}={value}" for key, value in (given | {"room": room}).items()]

    def _listening(self) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError("mosquitto ended")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Onlooker:
    """Another client of the broker, which keeps all that it is sent."""

    def __init__(self, broker: Mosquitto, topic: str = "#") -> None:
        self.seen: list[tuple[str, str]] = []
        self.client = client = Client(CallbackAPIVersion.VERSION2)
        subscribed = threading.Event()
        client.username_pw_set(USER, PASSWORD)
        client.reconnect_delay_set(1, 1)
        client.on_connect = lambda *_: client.subscribe(topic, 1)
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _client, _data, message: self.seen.append(
            (message.topic, message.payload.decode(errors="replace"))
        )
        client.connect("127.0.0.1", broker.port)
        client.loop_start()
        until(subscribed.is_set)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.client.disconnect()
        self.client.loop_stop()

    def publish(self, topic: str, payload: str | bytes, *, retain: bool = False) -> None:
        self.client.publish(topic, payload, 1, retain).wait_for_publish(_PATIENCE)

    def on(self, topic: str) -> list[str]:
        return [payload for seen, payload in self.seen if seen == topic]


class TextRoom:
    """The real mind, store and ways in, in a thread. Its pauses pass `speed` times faster."""

    def __init__(self, folder: Path, settings: Sequence[str], speed: float = 1.0) -> None:
        self.events: list[dict[str, Any]] = []
        self._visits: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = queue.SimpleQueue()
        self._closing = False
        started: Future[None] = Future()
        arguments = (folder, settings, speed, started)
        self._thread = threading.Thread(target=self._run, args=arguments, daemon=True)
        self._thread.start()
        started.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        self._thread.join()

    def within_loop(self, work: Callable[[], Any]) -> Any:
        result: Future[Any] = Future()
        self._visits.put((work, result))
        return result.result()

    def hear(self, text: str) -> None:
        self.within_loop(lambda: self._lyra.hear(text))

    def of(self, kind: str) -> list[dict[str, Any]]:
        return [event for event in self.events if event["event"] == kind]

    @property
    def said(self) -> str:
        return " ".join(event["played"] for event in self.of("closure"))

    @property
    def others(self) -> tuple[str, ...]:
        rooms = self.conductor.state.notices.rooms
        return rooms.others if rooms and rooms.connected else ()

    def _run(
        self, folder: Path, settings: Sequence[str], speed: float, started: Future[None]
    ) -> None:
        real = RealClock()

        def clock() -> Moment:
            now = real()
            return Moment(now.elapsed * speed, now.wall)

        with contextlib.ExitStack() as stack:
            try:
                database = stack.enter_context(contextlib.closing(Database(folder)))
                config = load_config(None, settings)
                self._lyra = SilentLyra(config, database, clock, self.events.append)
                self.conductor = self._lyra.conductor
                self.ways = stack.enter_context(listeners.opened(self))
            except Exception as error:
                started.set_exception(error)
                return
            started.set_result(None)
            while not self._closing:
                # Only the wait counts as played, or a reply would be credited with its own making.
                before, visit = clock().elapsed, None
                with contextlib.suppress(queue.Empty):
                    visit = self._visits.get(timeout=_PASS_SECONDS)
                self._lyra.play(round(min(clock().elapsed - before, _PASS_SECONDS * speed), 2))
                if visit:
                    work, result = visit
                    result.set_result(work())
                    self._lyra.play(0)


def _find(program: str) -> str:
    found = shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin")
    if found is None:
        raise RuntimeError(f"{program} is missing. Install the packages mosquitto and openssl.")
    return found


def _run(program: str, *arguments: object) -> None:
    subprocess.run([_find(program), *map(str, arguments)], check=True, capture_output=True)

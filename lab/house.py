"""Rooms without sound on one broker, each behind a cable that can be pulled or pinched."""

import contextlib
import selectors
import socket
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

from lab.rooms import Mosquitto, Onlooker, TextRoom, until
from lyra_voice.runtime.house.member import Member
from lyra_voice.runtime.house.shelves import shelves_of


class Cable:
    """Passes a loopback port's connections on to the broker's, and counts the bytes."""

    def __init__(self, to: int) -> None:
        self.carried = 0
        self.pulled = self.pinched = self._closed = False
        """Pulled, it hangs up. Pinched, it keeps everything waiting."""
        self._to, self._listener = to, socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._ends = selectors.DefaultSelector()
        self._ends.register(self._listener, selectors.EVENT_READ)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self.pulled, self.pinched, self._closed = True, False, True
        self._thread.join()
        self._ends.close()
        self._listener.close()

    def _run(self) -> None:
        while not self._closed or len(self._ends.get_map()) > 1:
            ready = [key for key, _ in self._ends.select(0.05)]
            until(lambda: not self.pinched)
            for key in list(self._ends.get_map().values()) if self.pulled else ready:
                if key.data:
                    self._pass_on(key.fileobj, key.data)
                elif key in ready:
                    self._connect(self._listener.accept()[0])

    def _connect(self, near: socket.socket) -> None:
        try:
            far = socket.create_connection(("127.0.0.1", self._to))
        except OSError:
            near.close()
            return
        for end, other in ((near, far), (far, near)):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._ends.register(end, selectors.EVENT_READ, other)

    def _pass_on(self, end: Any, other: socket.socket) -> None:
        with contextlib.suppress(OSError):
            if not self.pulled and (data := end.recv(65_536)):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
                self.carried += len(data)
                other.sendall(data)
                return
        for each in (end, other) if end.fileno() >= 0 else ():
            self._ends.unregister(each)
            each.close()


class HouseRoom(TextRoom):
    @property
    def member(self) -> Member:
        assert self.conductor.house
        return self.conductor.house

    @property
    def things(self) -> list[tuple[str, str]]:
        """Each list's items under its name, then the notes and the facts, all in their order."""
        shelves = [shelf for shelf in shelves_of(self.conductor.state.records) if shelf]
        shelves.sort(key=lambda shelf: (shelf[0].kind, shelf[0].key))
        return [(e.key or e.kind, e.text) for shelf in shelves for e in shelf if e.text]

    def ask(self, text: str) -> str:
        """Returns all that it says to that."""
        before = len(self.of("say"))
        self.hear(f"Lyra, {text}")
        self.finish()
        return " ".join(event["text"] for event in self.of("say")[before:])

    def finish(self) -> None:
        """Ends the turn without the time that the saying takes."""

        def is_done() -> bool:
            self._lyra.play(3600)
            return not (self._lyra.speaking or self.conductor.state.turn.busy)

        until(lambda: self.within_loop(is_done))


class House:
    def __init__(self, folder: Path, speed: float = 1.0) -> None:
        self.folder, self._speed = folder, speed
        self.broker = Mosquitto(folder / "broker")
        self.rooms: dict[str, HouseRoom] = {}
        self.cables: dict[str, Cable] = {}

    def __enter__(self) -> Self:
        self.broker.start()
        return self

    def __exit__(self, *_: object) -> None:
        for name in list(self.rooms):
            self.cables[name].pinched = False
            self.stop(name)
        for cable in self.cables.values():
            cable.close()
        self.broker.kill()

    def start(self, name: str, settings: Sequence[str] = ()) -> HouseRoom:
        cable = self.cables[name] = self.cables.get(name) or Cable(self.broker.port)
        settings = [*self.broker.settings(name), f"mqtt.port={cable.port}", *settings]
        self.rooms[name] = HouseRoom(self.folder / name, settings, self._speed)
        return self.rooms[name]

    def stop(self, name: str) -> None:
        self.rooms.pop(name).__exit__()

    def of(self, *names: str) -> list[HouseRoom]:
        rooms = [self.start(name) for name in names]
        self.until_joined()
        return rooms

    def until_joined(self) -> None:
        self.until_all(lambda room: len(room.member.roster.peers) == len(self.rooms) - 1)
        self.until_all(lambda room: room.member.line.is_up)

    def until_all(self, condition: Callable[[HouseRoom], object]) -> None:
        until(lambda: all(map(condition, self.rooms.values())))

    def pull(self, name: str) -> None:
        self.cables[name].pulled = True
        until(lambda: not self.rooms[name].member.line.is_up)

    def retained(self) -> dict[str, str]:
        """All that the broker would give a newcomer."""
        with Onlooker(self.broker) as onlooker:
            onlooker.publish("end", "of them")
            until(lambda: onlooker.on("end"))
            return {topic: payload for topic, payload in onlooker.seen if topic != "end"}

    def holding(self, word: str) -> list[str]:
        """The rooms' files and the broker's topics in which it can be read."""
        found = [topic for topic, payload in self.retained().items() if word in payload.lower()]
        for file in (file for name in self.cables for file in (self.folder / name).rglob("*")):
            with contextlib.suppress(OSError):
                found += [str(file)] * (word.encode() in file.read_bytes().lower())
        return found

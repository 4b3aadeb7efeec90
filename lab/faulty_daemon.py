"""A daemon on a private sound server, and the ways to harm and to question it."""

import contextlib
import os
import signal
from pathlib import Path

import numpy as np

from lab.processes import children, read_events, wait_for
from lab.voices import silence, spoken
from lyra_voice.adapters import control

_LIBRARIES = {"audio": "memfd:lyra-audio", "recognition": "onnxruntime", "synthesis": "espeak"}


class Patient:
    def __init__(self, server, *options, room=None, **more):
        """`room` is the server that has the microphone, if that is another."""
        self.server, self.room = server, room or server
        self.process = server.start_lyra(*options, **more)

    def events(self, kind):
        return read_events(self.server.events, kind)

    def command(self, name, **fields):
        return control.ask(self.server.folder, {"command": name, **fields})

    def status(self):
        return self.command("status")

    def wait_for_problem(self, words):
        wait_for(lambda: words in " ".join(self.status()["problems"]))
        wait_for(lambda: any(words in error["message"] for error in self.events("error")))

    def wait_until_well(self):
        wait_for(lambda: (now := self.status())["doing"] == "listening" and not now["problems"])

    def answer_to(self, request):
        """The closure of its reply, which is neither a chime nor the end of an announcement."""
        before = len(self.events("decision"))
        self.room.play(np.append(silence(0.5), spoken(request)))

        def replies():
            decided = [decision["t"] for decision in self.events("decision")[before:]]
            closures = self.events("closure") if decided else []
            return [c for c in closures if c["t"] > decided[0] + 0.1 and c["played"]]

        return wait_for(replies)[0]

    def must_tell_the_time(self):
        self.wait_until_well()
        closure = self.answer_to("Lyra, what time is it?")
        assert closure["played"].startswith("It's "), (closure, self.events("heard")[-3:])
        assert closure["status"] == "COMPLETED", closure

    @contextlib.contextmanager
    def suspended(self):
        """As near as it gets with no hardware: all of it stands still, and the clock goes on."""
        family = [self.process.pid, *children(self.process.pid)]
        with self.server.frozen():
            for pid in family:
                os.kill(pid, signal.SIGSTOP)
            try:
                yield
            finally:
                for pid in reversed(family):
                    os.kill(pid, signal.SIGCONT)

    def signal(self, part, number=signal.SIGKILL):
        os.kill(pid := process_of(part, self.process.pid), number)
        return pid


def process_of(part, daemon):
    """The children look alike from outside, but for what they have loaded."""

    def loaded(pid):
        maps = Path(f"/proc/{pid}/maps").read_text()
        return next((name for name in reversed(_LIBRARIES) if _LIBRARIES[name] in maps), None)

    return next(pid for pid in children(daemon) if loaded(pid) == part)

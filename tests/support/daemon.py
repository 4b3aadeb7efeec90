"""A daemon that does the same on every run, on a machine of any speed."""

import contextlib
import json
import os
import tempfile
import time
from functools import cache
from pathlib import Path

from lab.processes import PATIENCE
from lab.session import Session
from lyra_voice import Config
from lyra_voice.adapters.models import ensure_voice
from lyra_voice.audio.engine import BATCH
from lyra_voice.audio.link import Link

_FOLDER = tempfile.TemporaryDirectory()


@cache
def steady_voice():
    """The option for Lyra's own voice without Piper's random variation."""
    model, copy = ensure_voice(Config().speaking.voice), Path(_FOLDER.name, "steady.onnx")
    settings = json.loads(Path(f"{model}.json").read_text())
    settings["inference"] |= {"noise_scale": 0, "noise_w": 0}
    Path(f"{copy}.json").write_text(json.dumps(settings))
    copy.symlink_to(model)
    return f"--set=speaking.voice={copy}"


class SteppedSession(Session):
    """On pipes Lyra's clock counts frames. None is sent while it works, so work takes no time."""

    def __init__(self, room=None, options=(), *, steady=True):
        fixed = ["--set=hearing.profile=laptop", *[steady_voice()] * steady]
        super().__init__(room, [*fixed, *options])
        self._link = _link_of(self.process.pid)

    def exchange(self, heard):
        link, deadline = self._link, time.monotonic() + PATIENCE
        while link.thinking or link.frames_written - link.frames_read > BATCH:
            assert time.monotonic() < deadline, "its work never ended"
            if self.process.poll() is not None:
                break
            time.sleep(0.002)
        return super().exchange(heard)


def _link_of(daemon):
    for path in Path(f"/proc/{daemon}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            if "memfd:lyra-audio" in str(path.readlink()):
                return Link(os.open(path, os.O_RDWR))
    raise LookupError("the daemon shares no memory with an audio process")

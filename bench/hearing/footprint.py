"""What the daemon costs on a real sound server in a quiet room, after it has answered a request.

python -m bench.hearing.footprint [SECONDS] [pipewire]
"""

import os
import sys
import time
from pathlib import Path

from lab.processes import read_events, wait_for
from lab.sound_server import PipeWire, Pulse, sound_server
from lab.voices import spoken
from lyra_voice.adapters.machine import family, megabytes, processor

_SETTLING_SECONDS = 8


def processor_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def main(seconds: float, on_pipewire: bool) -> None:
    with sound_server(PipeWire if on_pipewire else Pulse) as server:
        devices = [f"--set=audio.{end}_device=pipewire" for end in ("input", "output")]
        daemon = server.start_lyra(*(devices if on_pipewire else ()))
        server.hiss()
        server.play(spoken("Lyra, what day is it?"))
        wait_for(lambda: read_events(server.events, "closure"))
        time.sleep(_SETTLING_SECONDS)
        pids = family(daemon.pid)
        before = list(map(processor_seconds, pids))
        time.sleep(seconds)
        loads = [(processor_seconds(p) - b) / seconds for p, b in zip(pids, before, strict=True)]
        print(processor())
        names = ("daemon", "audio", "recognition", "synthesis")
        for name, pid, load in zip(names, pids, loads, strict=True):
            print(f"{name}: {load:.1%} of a core, {megabytes(pid):.0f} MB")
        print(f"all: {sum(loads):.1%} of a core, {megabytes(*pids):.0f} MB")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 60, "pipewire" in sys.argv)

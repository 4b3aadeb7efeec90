"""What the daemon costs in a quiet room, after it has answered a request.

python -m bench.hearing.footprint [SECONDS]
"""

import os
import sys
import time
from pathlib import Path

import numpy as np

from bench.audio.interruptions import voice
from lab.session import Session
from lyra_voice.adapters.machine import processor
from lyra_voice.core.sound import FRAME, FRAME_SECONDS
from lyra_voice.speaking.clip import Order

_ROOM_NOISE = 10 ** (-60 / 20)


def _processor_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _megabytes(pid: int, measure: str) -> float:
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(measure)) / 1024


def _be_quiet(session: Session, seconds: float) -> None:
    noise = _ROOM_NOISE * np.random.default_rng(0).standard_normal((500, FRAME), np.float32)
    start = time.perf_counter()
    for count in range(round(seconds / FRAME_SECONDS)):
        time.sleep(max(start + count * FRAME_SECONDS - time.perf_counter(), 0))
        session.exchange(noise[count % len(noise)])


def main(seconds: float) -> None:
    with Session() as session:
        session.wait(2)
        session.person(0.3 * voice("john").synthesise(Order("Lyra, what day is it?", 1)).samples)
        assert session.wait_until("closure", 30)
        _be_quiet(session, 10)
        daemon = session.process.pid
        children = Path(f"/proc/{daemon}/task/{daemon}/children").read_text().split()
        names = {daemon: "daemon"} | {
            int(pid): Path(f"/proc/{pid}/cmdline").read_text().split("\0")[-3] for pid in children
        }
        before = {pid: _processor_seconds(pid) for pid in names}
        _be_quiet(session, seconds)
        rows = {
            name.replace("serve", "audio"): (
                100 * (_processor_seconds(pid) - before[pid]) / seconds,
                _megabytes(pid, "Rss:"),
                _megabytes(pid, "Pss:"),
            )
            for pid, name in names.items()
        }
    print(processor())
    for name, row in (rows | {"all": np.sum(list(rows.values()), axis=0)}).items():
        print(
            "{}: {:.1f}% of a core, {:.0f} MB resident, {:.0f} MB proportional".format(name, *row)
        )


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 60)

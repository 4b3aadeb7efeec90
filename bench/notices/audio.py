"""Does a notice wait while a recording of people plays, and come after it?

    python -m bench.notices.audio DATA_DIR [RECORDINGS]

Each AMI meeting excerpt is played to a daemon of its own, through the whole audio path. The notice
is sent a second after the first voice. Voices are found apart from Lyra, on the whole recording.
"""

import sys
from pathlib import Path

import numpy as np

from bench.notices.day import meetings, spurts_in
from lab.session import Session
from lyra_voice.adapters import control
from lyra_voice.core.sound import FRAME, RATE

TEXT = "The washing is done"


def main(data: Path, count: int) -> None:
    for name, sound in list(meetings(data).items())[:count]:
        spurts = spurts_in(sound)
        if not spurts:
            print(f"{name}: no voice in it")
            continue
        cut = int((spurts[0].start + 1) * RATE) // FRAME * FRAME
        with Session() as session:
            session.person(sound[:cut])
            control.ask(session.folder, {"command": "notify", "text": TEXT})
            session.person(sound[cut:])
            while session.seconds < 120 and session.status()["notices"]["waiting"]:
                session.wait(1)
            says = session.since(0, "say")
            loud = np.flatnonzero(np.abs(np.concatenate(session.played)) > 0.01) / RATE
        others = [say["text"] for say in says if say["text"] != TEXT]
        began = [say["t"] for say in says if say["text"] == TEXT]
        if not began:
            print(f"{name}: never spoken")
            continue
        start = loud[loud > began[0] - 0.5][0]
        gap = start - max(spurt.end for spurt in spurts if spurt.start < start)
        where = "OVER A VOICE" if gap < 0 else f"{gap:.1f} s after the last voice"
        when = "after the talk" if start > spurts[-1].end else "in a pause of the talk"
        print(f"{name}: sent at {cut / RATE:.1f} s, sounded at {start:.1f} s, {where}, {when}")
        if others:
            print(f"  Lyra also said {others}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 10)

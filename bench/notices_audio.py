"""Does a notice wait while a recording of people plays, and come after it?

    python -m bench.notices_audio DATA_DIR [RECORDINGS]

Each AMI meeting excerpt is played to a daemon of its own, through the whole audio path. The notice
is sent a second after the first voice. Voices are found apart from Lyra, on the whole recording.
"""

import sys
from pathlib import Path

import numpy as np

from bench.notices_day import meetings, spurts_in
from bench.session import Session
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
            session.wait(20)
            session.wait_until("closure", 60, since=0)
            said = [event["text"] for event in session.since(0, "say")]
            outcomes = [event["outcome"] for event in session.since(0, "notice")]
            loud = np.flatnonzero(np.abs(np.concatenate(session.played)) > 0.01)
        if not len(loud):
            print(f"{name}: never spoken; {outcomes}")
            continue
        start = loud[0] / RATE
        gap = start - max(spurt.end for spurt in spurts if spurt.start < start)
        where = "OVER A VOICE" if gap < 0 else f"{gap:.1f} s after the last voice"
        when = "after the talk" if start > spurts[-1].end else "in a pause of the talk"
        print(
            f"{name}: sent at {cut / RATE:.1f} s, sounded at {start:.1f} s, {where}, {when};"
            f" {', '.join(outcomes)}; said {said}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 10)

"""Do recorded requests for the time, the date and a timer get the right answer?

    python -m bench.hearing.commands DATA_DIR

Each recording is played to a running daemon in `open` mode. Household noises follow, which
should get no answer at all.
"""

import re
import sys
from pathlib import Path

import numpy as np

from lab.room import index, read
from lab.session import Session
from lyra_voice.adapters.machine import processor

_UNITS = {"hour": 3600, "minute": 60, "second": 1}


def seconds_in(text: str) -> float:
    """Read independently of Lyra's own parser."""
    terms = re.findall(r"(\d+)( and a half)? (hour|minute|second)", text)
    return sum((int(count) + 0.5 * bool(half)) * _UNITS[unit] for count, half, unit in terms)


def is_right(request: str, answer: str) -> bool | None:
    """None for a request of another kind."""
    if re.match(r"(set|start|create) (a )?timer", request):
        return "timer is set" in answer and seconds_in(answer) == seconds_in(request)
    if re.match(r"what.*\bdate\b", request):
        return bool(re.search(r"day, \w+ \d+", answer))
    if re.match(r"what.*\btime\b", request):
        return bool(re.search(r"\d:\d\d [AP]M", answer))
    return None


def main(data: Path) -> None:
    requests = [row for row in index(data / "commands") if is_right(row["text"], "") is not None]
    right, gaps = 0, []
    for row in requests:
        # A daemon each: no recording is a follow-up to another, and no timer rings into the next.
        with Session(options=["--set=attention.mode=open"]) as session:
            session.wait(1)
            _, end = session.person(read(data / "commands" / row["file"]))
            session.wait_until("say", 8, since=0)
            replies = session.since(0, "say")
        answer = replies[0]["text"] if replies else ""
        right += bool(is_right(row["text"], answer))
        gaps += [reply["t"] - end for reply in replies[:1]]
        print(f"{'ok   ' if is_right(row['text'], answer) else 'WRONG'} {row['text']}: {answer}")
    print(f"{right} of {len(requests)} right, on {processor()}")
    print(f"end of speech to answer: median {np.median(gaps):.2f} s, longest {max(gaps):.2f} s")

    noises, answered = index(data / "noise"), 0
    with Session(options=["--set=attention.mode=open"]) as session:
        for row in noises:
            start, _ = session.person(read(data / "noise" / row["file"]))
            session.wait(4)
            if replies := session.since(start, "say"):
                answered += 1
                print("ANSWERED", row["file"], session.since(start, "heard")[-1], replies[0])
                session.wait(15)
    print(f"{answered} of {len(noises)} noises answered")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

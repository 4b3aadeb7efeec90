"""Twenty Lyras without sound, on one Mosquitto. Each tells all the others something, at once.

    python -m bench.notices.rooms [ROOMS]

They are threads of one process, and their virtual voices and pauses run five times too fast.
"""

import contextlib
import sys
import tempfile
import time
from pathlib import Path

from lab.rooms import Mosquitto, TextRoom, until


def main(count: int) -> None:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        broker = stack.enter_context(Mosquitto(folder / "broker"))
        names = [f"room {number}" for number in range(count)]
        rooms = [stack.enter_context(TextRoom(folder / n, broker.settings(n), 5)) for n in names]
        began = time.monotonic()
        until(lambda: all(len(room.others) == count - 1 for room in rooms))
        print(
            f"{count} rooms found each other {time.monotonic() - began:.1f} s after the last start"
        )

        began = time.monotonic()
        for number, room in enumerate(rooms):
            room.hear(f"Lyra, tell everyone that parcel {number} has come")
        with contextlib.suppress(TimeoutError):
            until(lambda: all(room.said.count("has come") >= count - 1 for room in rooms))
            until(lambda: not any(room.conductor.state.notices.waiting for room in rooms))
        times = [
            room.said.count(f"parcel {number} has come")
            for place, room in enumerate(rooms)
            for number in range(count)
            if number != place
        ]
        print(
            f"of {len(times)} messages, {times.count(1)} were spoken once and"
            f" {times.count(0)} never, within {time.monotonic() - began:.0f} s"
        )
        confirmed = sum("I've told" in room.said and "couldn't" not in room.said for room in rooms)
        print(f"{confirmed} of {count} rooms confirmed delivery to all the others")
        print("errors:", [error["message"] for room in rooms for error in room.of("error")])


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)

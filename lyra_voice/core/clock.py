"""Time, as the mind is told it."""

import ctypes
import math
import time
from dataclasses import dataclass
from datetime import UTC, datetime

# CLOCK_MONOTONIC stands still during a suspend, which would stretch every timer.
_STEADY_CLOCK = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)
_ADJTIMEX, _TIME_ERROR = getattr(ctypes.CDLL(None), "adjtimex", None), 5

NEVER = -math.inf
"""When something that has not happened did, on the steady clock."""


@dataclass(frozen=True)
class Moment:
    elapsed: float
    """Seconds since Lyra became ready. Never steps, so durations are measured on it."""
    wall: datetime
    """Local time, with its offset from UTC."""
    synchronised: bool | None = None
    """Whether a time service has set the wall clock. None if there is no telling."""

    @property
    def origin(self) -> float:
        """The UTC timestamp at which `elapsed` was 0. It moves when the wall clock is stepped."""
        return self.wall.timestamp() - self.elapsed

    @property
    def local(self) -> datetime:
        """What a clock on the wall shows."""
        return self.wall.replace(tzinfo=None)


def local_time(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC).astimezone()


class RealClock:
    def __init__(self) -> None:
        self._origin = time.clock_gettime(_STEADY_CLOCK)

    def __call__(self) -> Moment:
        elapsed, synchronised = time.clock_gettime(_STEADY_CLOCK) - self._origin, _is_synchronised()
        return Moment(elapsed, local_time(time.time()), synchronised)


def _is_synchronised() -> bool | None:
    """See adjtimex(2). A `struct timex` of zeros changes nothing, and needs no privilege."""
    condition = _ADJTIMEX(ctypes.create_string_buffer(512)) if _ADJTIMEX else -1
    return None if condition < 0 else condition != _TIME_ERROR


class VirtualClock:
    """Stands still until `elapsed` is set."""

    def __init__(self, start: datetime) -> None:
        self._start = start.timestamp()
        self.elapsed = 0.0

    def __call__(self) -> Moment:
        return Moment(self.elapsed, local_time(self._start + self.elapsed))

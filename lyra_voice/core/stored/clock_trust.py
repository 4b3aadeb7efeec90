"""How far the wall clock is believed. What is deleted on its word cannot be brought back."""

from dataclasses import dataclass

from lyra_voice.core.clock import Moment

DAY = 86_400.0
LONGEST_ABSENCE = 60 * DAY
"""A start within this long of the last run is taken at its word."""
_STEP = 30.0  # seconds


@dataclass(frozen=True)
class Trust:
    """Times are UTC timestamps."""

    believed: float
    """What the clock shows or, while that is doubted, what it would have without its leap."""
    shown: float
    doubted_since: float | None = None
    elapsed: float | None = None
    """On the steady clock, at the last look. None if that was in an earlier run."""
    leap: float = 0.0
    """How far the clock had moved by itself at the last look."""

    @property
    def doubted(self) -> bool:
        return self.doubted_since is not None

    @property
    def ahead(self) -> bool:
        return self.shown > self.believed

    @property
    def earliest(self) -> float:
        """By either account, it is at least this late."""
        return min(self.believed, self.shown)

    def after(self, now: Moment) -> "Trust":
        wall, restarted = now.wall.timestamp(), self.elapsed is None
        ran = 0.0 if self.elapsed is None else now.elapsed - self.elapsed
        believed, leap = self.believed + ran, wall - self.shown - ran
        leap = leap if restarted or abs(leap) > _STEP else 0.0
        most = LONGEST_ABSENCE if restarted or (leap and self.doubted) else DAY
        if -DAY < wall - believed < most:
            return Trust(wall, wall, None, now.elapsed, leap)
        carries_on = 0 <= leap < LONGEST_ABSENCE if restarted else abs(leap) < DAY
        if self.doubted_since is None or not carries_on:
            return Trust(believed, wall, wall, now.elapsed, leap)
        # Nobody has put it right. One that is behind deletes nothing, so that can wait longer.
        if wall - self.doubted_since >= (DAY if wall > believed else LONGEST_ABSENCE):
            return Trust(wall, wall, None, now.elapsed)
        return Trust(believed, wall, self.doubted_since, now.elapsed, 0.0 if restarted else leap)

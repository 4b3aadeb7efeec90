"""How far the wall clock is believed. What is deleted on its word cannot be brought back."""

from dataclasses import dataclass

from lyra_voice.core.clock import Moment

DAY = 86_400.0
LONGEST_ABSENCE = 60 * DAY
"""A start within this long of the last run is believed, unless a time service is yet to answer."""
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
    synchronised: bool | None = None
    """As `Moment` had it at the last look."""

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

    def after(self, now: Moment, kept: float) -> "Trust":
        """`kept` is the seconds that the history lasts."""
        wall, restarted = now.wall.timestamp(), self.elapsed is None
        ran = 0.0 if self.elapsed is None else now.elapsed - self.elapsed
        believed, leap = self.believed + ran, wall - self.shown - ran
        leap = leap if restarted or abs(leap) > _STEP else 0.0
        carries_on = 0 <= leap < LONGEST_ABSENCE if restarted else abs(leap) < DAY
        doubted_since: float | None = self.doubted_since
        if -DAY < wall - believed < self._longest_gap(now, leap):
            # One that has been ahead all along was right, so nothing was misdated by it.
            doubted_since, leap = None, 0.0 if self.ahead and restarted and carries_on else leap
        elif doubted_since is None or not carries_on:
            doubted_since = wall
        elif wall - doubted_since >= _patience(now, kept, ahead=wall > believed):
            doubted_since, leap = None, 0.0
        elif restarted:
            leap = 0.0
        believed = wall if doubted_since is None else believed
        return Trust(believed, wall, doubted_since, now.elapsed, leap, now.synchronised)

    def _longest_gap(self, now: Moment, leap: float) -> float:
        """How far ahead the clock may be, and be believed."""
        if self.elapsed is None:
            # On a machine that has no time service, waiting for one would only keep text longer.
            awaits_service = now.synchronised is False and (self.synchronised or self.doubted)
            return DAY if awaits_service else LONGEST_ABSENCE
        was_set = (leap and self.doubted) or (now.synchronised and self.synchronised is False)
        return LONGEST_ABSENCE if was_set else DAY


def _patience(now: Moment, kept: float, *, ahead: bool) -> float:
    """How long a clock that nobody puts right is doubted."""
    if not ahead:
        return LONGEST_ABSENCE
    # After `kept`, all that came before the leap is too old by either account.
    return DAY if now.synchronised else max(kept, DAY)

"""How often Lyra turned out to be right when it was this sure."""

from dataclasses import dataclass

_BANDS = 11  # tenths, and one for words that were typed and matched exactly
_DOUBT = 8  # outcomes: until a band has this many, the raw confidence counts for more than they do
_MEMORY = 200  # outcomes in a band; older ones fade, since microphones and households change
_BRIER_RATE = 0.02
_LET_PASS = 0.15  # a guess at the mistakes that pass for right, for each that is complained of


@dataclass(frozen=True)
class Calibration:
    brier: float = 0.0
    """The running mean of the raw confidence's squared error."""
    right: tuple[float, ...] = (0.0,) * _BANDS
    seen: tuple[float, ...] = (0.0,) * _BANDS

    def of(self, raw: float) -> float:
        band, discounted = _band(raw), raw * (1 - 0.5 * self.brier)
        return (self.right[band] + _DOUBT * discounted) / (self.seen[band] + _DOUBT)

    def after(self, raw: float, was_right: bool, *, complained: bool = False) -> "Calibration":
        band, right, seen = _band(raw), list(self.right), list(self.seen)
        kept = 1 - 1 / _MEMORY
        right[band] = max(kept * right[band] + was_right - _LET_PASS * complained, 0)
        seen[band] = kept * seen[band] + 1
        brier = self.brier + _BRIER_RATE * ((raw - was_right) ** 2 - self.brier)
        return Calibration(brier, tuple(right), tuple(seen))


def _band(raw: float) -> int:
    return min(int(raw * 10), _BANDS - 1)

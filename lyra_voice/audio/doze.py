"""Most of the day nothing happens. Then the reflex and the daemon need not see each frame at once.

Waking a process a hundred times a second costs more than the work that it finds.
"""

from lyra_voice.core.sound import Samples

BATCH = 10
"""How many frames may wait for a daemon that is at rest."""
_CALM_FRAMES = 100
_STIRRING = 3.0  # times the background's power
_DIGITAL_SILENCE = 1e-6
_ONE_IN = 10  # frames that the reflex still sees, to follow the background


class Doze:
    def __init__(self) -> None:
        self._background = 0.0
        self._calm_for = 0

    @property
    def dozing(self) -> bool:
        return self._calm_for > _CALM_FRAMES

    def skips(self, frame: Samples, at_rest: bool) -> bool:
        """Whether the reflex may do without this frame. The first one that stands out wakes it."""
        power = float(frame @ frame)
        calm = at_rest and power < _STIRRING * self._background + _DIGITAL_SILENCE
        self._calm_for = self._calm_for + 1 if calm else 0
        if power < float("inf"):
            self._background += 0.02 * (power - self._background)
        return self.dozing and self._calm_for % _ONE_IN != 0

"""What is wrong with the daemon's parts now, and the clock by which they are judged."""

from collections.abc import Callable
from enum import Enum, auto

from lyra_voice.core.clock import RealClock
from lyra_voice.core.reports import Failed, Recovered, Report

_LONGEST_PASS = 0.5


class Part(Enum):
    SOUND = auto()
    SIGNAL = auto()
    """What the microphone gives, while the sound flows."""
    RECOGNITION = auto()
    SYNTHESIS = auto()


class Health:
    def __init__(self) -> None:
        self.now = 0.0
        """Seconds that the loop has been awake: a suspend is nobody's failure to answer."""
        self._clock = RealClock()
        self._last_pass = 0.0
        self._troubles: dict[Part, list[str]] = {}
        self._news: list[Report] = []

    @property
    def problems(self) -> list[str]:
        return [messages[-1] for messages in list(self._troubles.values())]

    def ails(self, part: Part) -> bool:
        return part in self._troubles

    def tick(self) -> float:
        """Returns the seconds since the last pass of the loop, with any sleep."""
        elapsed = self._clock().elapsed
        gap, self._last_pass = elapsed - self._last_pass, elapsed
        self.now += min(gap, _LONGEST_PASS)
        return gap

    def fail(self, part: Part, message: str) -> None:
        """Each message is reported once, until the part has mended."""
        told = self._troubles.get(part, [])
        if message not in told:
            self._news.append(Failed(message))
        self._troubles[part] = [*(other for other in told if other != message), message]

    def mend(self, part: Part, message: str) -> None:
        if self._troubles.pop(part, None):
            self._news.append(Recovered(message))

    def tell(self, report: Callable[[Report], None]) -> None:
        while self._news:
            report(self._news.pop(0))

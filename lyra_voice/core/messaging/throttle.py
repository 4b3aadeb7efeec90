"""A limit on how fast things may arrive: a token bucket for each key."""

from collections.abc import Hashable

_MOST_KEYS = 1000


class Throttle:
    def __init__(self, burst: int, per_second: float) -> None:
        self._burst = burst
        self._per_second = per_second
        self._buckets: dict[Hashable, tuple[float, float]] = {}

    def allows(self, key: Hashable, now: float) -> bool:
        tokens, then = self._buckets.pop(key, (self._burst, now))
        tokens = min(tokens + max(now - then, 0) * self._per_second, self._burst)
        allowed = tokens >= 1
        self._buckets[key] = (tokens - allowed, now)
        if len(self._buckets) > _MOST_KEYS:
            del self._buckets[next(iter(self._buckets))]
        return allowed

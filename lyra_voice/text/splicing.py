"""Corrects a part of something that was dictated."""

from itertools import takewhile
from operator import eq


def spliced(old: str, new: str) -> str | None:
    """Puts "the red pot" in the place of "the blue pot", found by the words that they share.

    A number takes the place of the only number. None if nothing shows where it belongs.
    """
    olds, news = old.split(), new.split()
    if not news:
        return None
    keys, said = old.lower().split(), new.lower().split()
    end = max((n + 1 for n, key in enumerate(keys) if key == said[-1]), default=None)
    starts = (n for n, key in enumerate(keys[:end]) if key == said[0])
    start = max(starts, key=lambda n: (_in_common(keys[n:], said), n), default=None)
    numbers = [n for n, key in enumerate(keys) if key.isdigit()]
    if new.isdigit() and len(numbers) == 1:
        start, end = numbers[0], numbers[0] + 1
    elif start is None and end is None:
        return None
    elif start is None and end is not None:
        start = max(end - len(news), 0)
    return " ".join([*olds[:start], *news, *(olds[end:] if end else ())])


def _in_common(one: list[str], other: list[str]) -> int:
    """How many words they both begin with."""
    return sum(takewhile(bool, map(eq, one, other)))

"""Corrects a part of something that was dictated."""


def spliced(old: str, new: str) -> str | None:
    """Puts "the red pot" in the place of "the blue pot", found by the words that they share.

    A number takes the place of the only number. None if nothing shows where it belongs.
    """
    olds, news = old.split(), new.split()
    if not news:
        return None
    keys, first, last = [word.lower() for word in olds], news[0].lower(), news[-1].lower()
    end = max((n + 1 for n, key in enumerate(keys) if key == last), default=None)
    start = max((n for n, key in enumerate(keys[:end]) if key == first), default=None)
    numbers = [n for n, key in enumerate(keys) if key.isdigit()]
    if new.isdigit() and len(numbers) == 1:
        start, end = numbers[0], numbers[0] + 1
    elif start is None and end is None:
        return None
    elif start is None and end is not None:
        start = max(end - len(news), 0)
    return " ".join([*olds[:start], *news, *(olds[end:] if end else ())])

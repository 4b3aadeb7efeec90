"""Limits on text from outside."""

from lyra_voice.core.errors import LyraError

LONGEST_TEXT = 10_000
MOST_WORDS = 60
"""In a request."""


def sayable(text: str) -> str:
    """The text, without bytes that were not valid in its encoding."""
    if not any(map(str.isalnum, text)):
        raise LyraError("There is nothing to say. Give some words.")
    if len(text) > LONGEST_TEXT:
        raise LyraError(f"The text is over the limit of {LONGEST_TEXT:,} characters. Split it up.")
    return text.encode(errors="ignore").decode()


def printable(text: str) -> str:
    """Text from outside must not drive a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)

"""Whether two rooms made the same of a sentence, though neither tells the other its words."""

import zlib
from collections.abc import Iterator

from lyra_voice.core.meaning import Request


def checksum(request: Request) -> int:
    values = request.seconds, request.number, request.when, sorted(request.slots.items())
    texts = request.label, request.text, request.items, request.place
    unread = () if request.intent else request.words
    return zlib.crc32(ascii((request.intent, values, texts, unread)).lower().encode()) % 4096


def with_the_name(sentence: str, name: str) -> Iterator[str]:
    """What it was, if the name was lost, or was taken for a word or two at either end."""
    words = sentence.split()
    for rest in (words[1:], words[2:], words, words[:-1], words[:-2]):
        if rest:
            yield f"{name.title()}, {' '.join(rest)}"

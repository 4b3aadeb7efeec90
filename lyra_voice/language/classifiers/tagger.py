"""Says what part each word plays: a slot, the frame, an aside, or the start of a second request."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

import numpy as np

from lyra_voice.language.classifiers.embedding import Floats, plain_words
from lyra_voice.language.classifiers.intents import plain
from lyra_voice.language.classifiers.network import network_in
from lyra_voice.text.encoded import Encoded
from lyra_voice.text.locale import Locale
from lyra_voice.text.words import Word, keys_of, written

FRAME, ASIDE, JOINT = "frame", "aside", "joint"
Tags = Sequence[Mapping[str, float]]
"""For each word, the probability of each tag."""

_TAG_OF = {
    **dict.fromkeys(("clock", "hour", "day", "further", "lead", "bound", "period"), "when"),
    **dict.fromkeys(("old_clock", "old_hour", "old_day"), "old_when"),
    **dict.fromkeys(("amount", "ordinal"), "number"),
    **dict.fromkeys(("any", "word", "thing", "figure"), FRAME),
    **{
        "more": "length",
        "title": "label",
        "stuff": "text",
        "fact": "text",
        "room": "place",
        "why": ASIDE,
    },
}


def tag_of(slot: str) -> str:
    return _TAG_OF.get(slot, slot)


def tag(words: Sequence[Word], encoded: Encoded, intent: str, locale: Locale) -> Tags:
    network = network_in(locale.weights("tags"))
    shares = network(vectors_of(words, encoded), list(terms(words, intent, locale)))
    return [dict(zip(network.classes, row, strict=True)) for row in shares.tolist()]


def letters_before(words: Sequence[Word]) -> list[int]:
    """Where each word begins, counted in letters and figures, however the text is split."""
    pieces = (piece for n, word in enumerate(words) for piece in (word.gap * (n > 0), word.written))
    counts = list(accumulate(sum(map(str.isalnum, piece)) for piece in pieces))
    # The second word of "what's" is not written, and belongs with the first.
    return [max(counts[2 * n] - (not word.written), 0) for n, word in enumerate(words)]


def vectors_of(words: Sequence[Word], encoded: Encoded) -> Floats:
    """That of each word's first token."""
    letters = [0, *accumulate(map(str.isalnum, " ".join(plain_words(written(words)))))]
    starts = [letters[start] for start in encoded.starts]
    return encoded.tokens[np.searchsorted(starts, letters_before(words), "right") - 1]


def terms(words: Sequence[Word], intent: str, locale: Locale) -> Iterator[list[str]]:
    """For each word: its neighbours, the pauses, how its clause opens, and all to either side."""
    keys = plain(keys_of(words), locale)
    padded, opening = ["^", "^", *keys, "$", "$"], 0
    pauses = [*(word.after_a_pause for word in words), False]
    for n, key in enumerate(keys):
        opening = n if pauses[n] else opening
        before, after = padded[n + 1], padded[n + 3]
        yield [
            *(f"={key}", f"-{before}", f"+{after}", f"--{padded[n]}", f"++{padded[n + 4]}"),
            *(f"-{before} {key}", f"+{key} {after}", f"({keys[opening]}"),
            f",{pauses[n]:d}{pauses[n + 1]:d}{opening > 0:d}{any(pauses[n + 1 :]):d}",
            *(f"#{intent}", f"#{intent.partition('.')[0]}"),
            *(f"<{other}" for other in keys[:n]),
            *(f">{other}" for other in keys[n + 1 :]),
        ]

"""How words are said, by espeak-ng's rules and dictionary, which come with Piper."""

import re
from functools import cache
from typing import Any

# From the phonetic alphabet to the coarse one of `sounds.py`.
_COARSER = [
    (re.compile(phonemes), sound)
    for phonemes, sound in (
        ("t\u0283", "C"),
        ("j", "y"),
        ("d\u0292", "j"),
        ("[\u0283\u0292]", "S"),
        ("[\u03b8\u00f0]", "T"),
        ("\u0261", "g"),
        ("[\u027e\u0294]", "t"),
        ("x", "k"),
        ("\u014b", "n"),
        ("\u026c", "l"),
        ("\u025c", "ar"),
        ("\u0279", "r"),
        ("e\u026a|\u025b", "e"),
        ("o\u028a|[\u0254\u0251\u0252]", "o"),
        ("[\u026a\u1d7b]", "i"),
        ("\u028a", "u"),
        ("[\u00e6\u0250\u0259\u025a\u028c]", "a"),
        ("[^a-zCST]", ""),
        (r"(.)\1+", r"\1"),
    )
]


def said(word: str) -> str:
    """Not cached: a word that was heard must not outlast its turn."""
    sound = "".join(phoneme for part in _espeak().phonemize("en-us", word) for phoneme in part)
    for phonemes, instead in _COARSER:
        sound = phonemes.sub(instead, sound)
    return sound


@cache
def _espeak() -> Any:
    from piper.phonemize_espeak import EspeakPhonemizer

    return EspeakPhonemizer()

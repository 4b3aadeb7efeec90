"""How alike two words sound. A language's table `sounds` brings both into one coarse alphabet."""

import re
import unicodedata
from functools import cache
from typing import Any

from lyra_voice.text.locale import Locale

_VOWELS = "aeiou"
_NEAR = ("bp", "dt", "gk", "fv", "sz", "SC", "sS", "jC", "gj", "mn", "Tt", "Tf", "vw", "vb", "lr")
_GLIDES = ("wu", "yi", "yj", "Ck")
_SWAPS = {(a, b): 0.25 for a in _VOWELS for b in _VOWELS} | {
    pair: 0.45 for a, b in map(tuple, _NEAR + _GLIDES) for pair in ((a, b), (b, a))
}
_WEIGHTS = dict.fromkeys(_VOWELS + "hwyr", 0.5)
_BROAD = str.maketrans("bdTgvzSCjm", "pttkfssssn", _VOWELS + "hwy")


def sound_of(text: str, locale: Locale) -> str:
    """As its spelling suggests."""
    return _rewritten(unicodedata.normalize("NFKD", text.lower()), "spelled", locale)


def said(word: str, locale: Locale) -> str:
    """By espeak-ng's rules and dictionary. Not cached: a heard word must not outlast its turn."""
    parts = _espeak().phonemize(locale["sounds"]["espeak_voice"], word)
    return _rewritten("".join(map("".join, parts)), "said", locale)


def likeness(one: str, other: str) -> float:
    """Of two sounds, up to 1: an edit distance in which vowels and close consonants are cheap."""
    weights = [_WEIGHTS.get(letter, 1.0) for letter in other]
    row = [0.0]
    for weight in weights:
        row.append(row[-1] + weight)
    other_weight = row[-1]
    for a in one:
        lost, above = _WEIGHTS.get(a, 1.0), row
        row = [above[0] + lost]
        for n, b in enumerate(other):
            swap = 0.0 if a == b else _SWAPS.get((a, b), 1.0)
            row.append(min(above[n] + swap, above[n + 1] + lost, row[n] + weights[n]))
    return 1 - row[-1] / max(row[0], other_weight, 1.0)


def outline(sound: str) -> set[str]:
    """Its pairs of consonants, with close ones as one. Sounds that are alike share some."""
    bare = f"^{sound.translate(_BROAD)}$"
    return {bare[at : at + 2] for at in range(len(bare) - 1)}


def _rewritten(sound: str, rules: str, locale: Locale) -> str:
    for pattern, instead in _rules(rules, locale):
        sound = pattern.sub(instead, sound)
    return sound


@cache
def _rules(name: str, locale: Locale) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), instead) for pattern, instead in locale["sounds"][name]]


@cache
def _espeak() -> Any:
    from piper.phonemize_espeak import EspeakPhonemizer

    return EspeakPhonemizer()

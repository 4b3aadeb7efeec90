"""How alike two spellings sound, by the rules of English spelling."""

import re
import unicodedata

# In order. A capital is a sound that has no letter of its own.
_RULES = [
    (re.compile(spelling), sound)
    for spelling, sound in (
        (r"[^a-z ]", ""),
        (r"\b[kg]n", "n"),
        (r"\bwr", "r"),
        (r"\bx", "z"),
        (r"x", "ks"),
        (r"ph", "f"),
        (r"[bm]h", "v"),
        (r"sch|sh|zh|[st]i(?=o)", "S"),
        (r"ch(?=[lr])|cch", "k"),
        (r"t?ch|cz", "C"),
        (r"th", "T"),
        (r"(?<=[aeiou])gh", ""),
        (r"qu", "kw"),
        (r"c(?=[eiy])", "s"),
        (r"ck|[cq]", "k"),
        (r"dg", "j"),
        (r"(?<=[^aeiouSC ])h|h\b", ""),
        (r"(?<=[aeiouy][^aeiouy ])e\b", ""),
        (r"ee|ea|ie|ey\b|y(?![aeiou])|(?<=[^aeiou ])y", "i"),
        (r"oo|ou|ew", "u"),
        (r"[ao]w(?![aeiou])|au|oa", "o"),
        (r"ai|ei", "e"),
        (r"[eo]r\b", "a"),
        (r" ", ""),
        (r"(.)\1+", r"\1"),
    )
]
_VOWELS = "aeiou"
_NEAR = ("bp", "dt", "gk", "fv", "sz", "SC", "sS", "jC", "gj", "mn", "Tt", "Tf", "vw", "vb", "lr")
_GLIDES = ("wu", "yi", "yj", "Ck")
_SWAPS = {(a, b): 0.25 for a in _VOWELS for b in _VOWELS} | {
    pair: 0.45 for a, b in map(tuple, _NEAR + _GLIDES) for pair in ((a, b), (b, a))
}
_WEIGHTS = dict.fromkeys(_VOWELS + "hwyr", 0.5)


def sound_of(text: str) -> str:
    sound = unicodedata.normalize("NFKD", text.lower())
    for spelling, instead in _RULES:
        sound = spelling.sub(instead, sound)
    return sound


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


_BROAD = str.maketrans("bdTgvzSCjm", "pttkfssssn", _VOWELS + "hwy")

"""Word error rate, blind to case, punctuation and the spelling of numbers."""

import re
from collections.abc import Sequence

import jiwer

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = frozenset(f"{_SMALL} {_TENS} hundred".split())
_SAME = {"mr": "mister", "mrs": "missus", "dr": "doctor", "ok": "okay"}


def _spelled(number: int) -> str:
    if number < 20:
        return _SMALL.split()[number]
    size = 10 if number < 100 else 100 if number < 1000 else 1000
    count, rest = divmod(number, size)
    if size == 10:
        head = _TENS.split()[count - 2]
    else:
        head = f"{_spelled(count)} {'hundred' if size == 100 else 'thousand'}"
    return f"{head} {_spelled(rest)}" if rest else head


def plain(text: str) -> str:
    text = text.lower().replace("%", " percent")
    text = re.sub(r"\d{1,6}", lambda digits: f" {_spelled(int(digits[0]))} ", text)
    return " ".join(_SAME.get(word, word) for word in re.findall(r"[a-z]+(?:'[a-z]+)?", text))


def error_rate(truths: Sequence[str], heard: Sequence[str]) -> float:
    return jiwer.wer(list(map(plain, truths)), list(map(plain, heard)))

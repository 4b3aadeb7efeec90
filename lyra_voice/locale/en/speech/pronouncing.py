"""What is said for each written word: abbreviations, addresses and symbols. Numbers are apart."""

import re
from collections.abc import Sequence

from lyra_voice.locale.en.speech import amounts, times
from lyra_voice.locale.en.speech.table import ENGLISH, WORDS
from lyra_voice.text.written import Word, read

_SYMBOLS = ENGLISH["symbols"]
_LONGEST_WORD = 40  # letters; synthesis costs more than a sentence's length squared
_LONGEST_EXPANSION = 100

_LINK = re.compile(
    r"(?:[a-z]+://(?:[^/@]*@)?|(?=www\.)|(?=[\w.-]+\.[a-z]{2,}/))(?:www\.)?([\w.-]+).*"
)
_EMAIL = re.compile(r"(?:mailto:)?([\w.+-]+)@([\w-]+\.[\w.-]+)")
_INITIALS = re.compile(r"([A-Za-z]\.)+[A-Za-z]")
_ROMAN = re.compile(r"(X{0,3})(IX|IV|V?I{0,3})")
_ROMAN_UNITS = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]
# Brackets matter most: espeak-ng takes [[this]] for raw phonemes.
_SILENT = re.compile(r"[][*_`#|~<>{}\\/^\N{BULLET}]+")
_PAUSE = re.compile(r"\N{EM DASH}|--+|\.\.+")


def speakable(words: Sequence[str]) -> list[str]:
    """What to pronounce for each written word."""
    return [_pronounce(word) + _punctuation(word) for word in read(words, _SYMBOLS)]


def stop_is_its_own(word: Word) -> bool:
    """Whether a full stop after it marks an abbreviation, and the sentence goes on."""
    text, following = word.text, word.at(1).text
    if f"{text.lower()}." in ENGLISH["titles"] and not (
        _ends_street_name(word) or amounts.is_unit(word)
    ):
        return True
    if text == "No" or times.month_of(word) not in (None, text):
        return following[:1].isdigit() and (text != "No" or bool(word.before))
    if (text == "St" and not _ends_street_name(word)) or _is_initial(word):
        return following[:1].isalpha()
    is_short = text in ENGLISH["abbreviations"] or text in ENGLISH["units"] or text in ("St", "Dr")
    return (
        bool(is_short or _INITIALS.fullmatch(text) or times.half(word)) and following[:1].islower()
    )


def _punctuation(word: Word) -> str:
    if (
        word.punctuation.startswith(".")
        and word.punctuation != "..."
        and (stop_is_its_own(word) or word.punctuation[1:])
    ):
        return word.punctuation[1:]
    return word.punctuation


def _pronounce(word: Word) -> str:
    for rule in (_operator, _abbreviation, _address, times.say, _roman, amounts.say):
        if (said := rule(word)) is not None:
            return said[:_LONGEST_EXPANSION]
    text = word.text[:_LONGEST_WORD]
    for symbol, name in _SYMBOLS.items():
        text = text.replace(symbol, name)
    pieces = _SILENT.sub(" ", _PAUSE.sub(", ", text)).split()
    if len(pieces) > 1:  # such as "5kg/11lb"
        pieces = [
            (amounts.say(piece) or piece.text) + piece.punctuation
            for piece in read(pieces, _SYMBOLS)
        ]
    return " ".join(pieces)[:_LONGEST_EXPANSION]


def _operator(word: Word) -> str | None:
    between_numbers = word.before[-1:].isdigit() and word.at(1).text[:1].isdigit()
    if word.text == "-" and between_numbers:
        is_sum = any("=" in other.text for other in word.sentence)
        return str(WORDS["minus" if is_sum else "to"])
    if between_numbers and word.raw in ENGLISH["operators"]:
        return str(ENGLISH["operators"][word.raw])
    if word.text in ("-", "+") and word.index == 0:
        return ""  # a bullet
    return "," if word.text == "-" else None


def _abbreviation(word: Word) -> str | None:
    text = word.text
    if text in ("St", "Dr") and _ends_street_name(word):
        return str(WORDS["street" if text == "St" else "drive"])
    if text == "St":
        return str(WORDS["saint"])
    if text == "No" and word.punctuation == "." and stop_is_its_own(word):
        return str(WORDS["number"])
    title = ENGLISH["titles"].get(f"{text.lower()}.")
    if title and (word.punctuation.startswith(".") or text.istitle()) and not amounts.is_unit(word):
        return str(title)
    return str(ENGLISH["abbreviations"][text]) if text in ENGLISH["abbreviations"] else None


def _ends_street_name(word: Word) -> bool:
    """As in "12 Baker St", but not in "Ask Dr. Lee"."""
    if word.text not in ("St", "Dr") or not (
        word.before[:1].isupper() or word.before[:1].isdigit()
    ):
        return False
    has_number = any(word.at(-back).text[:1].isdigit() for back in (1, 2, 3))
    return has_number or not word.at(1).text[:1].isupper()


def _is_initial(word: Word) -> bool:
    """As in "J. K. Rowling" and "John F. Kennedy", but not in "vitamin C. Then"."""
    if not re.fullmatch("[A-Z]", word.text):
        return False
    return word.at(-1).text[:1].isupper() or word.index == 0 or word.at(1).punctuation == "."


def _address(word: Word) -> str | None:
    """Of a link, only the site is worth hearing."""
    if email := _EMAIL.fullmatch(word.text):
        address = f"{email[1]} {WORDS['at']} {email[2]}"
    elif link := _LINK.fullmatch(word.text):
        address = link[1]
    elif re.fullmatch(r"\d{1,3}(\.\d{1,3}){3}", word.text):
        address = word.text
    else:
        return None
    return address.replace(".", f" {WORDS['dot']} ")


def _roman(word: Word) -> str | None:
    numeral = _ROMAN.fullmatch(word.text)
    if not numeral or not word.text:
        return None
    number = 10 * len(numeral[1]) + _ROMAN_UNITS.index(numeral[2])
    is_numbered = word.before.lower() in ENGLISH["numbered"]
    if len(word.text) == 1:
        return str(number) if is_numbered and word.before.istitle() else None
    if is_numbered:
        return str(number)
    is_named = word.before.istitle() and word.before.lower() not in ("a", "an", "the")
    return WORDS["ordinal"].format(number=times.ordinal(number)) if is_named else None

"""Numbers with their signs, fractions, ranges, money and units; and codes, which are no amounts."""

import re
import unicodedata

from lyra_voice.locale.en.speech.table import ENGLISH, WORDS
from lyra_voice.text.written import Word

_UNITS, _MONEY = ENGLISH["units"], ENGLISH["money"]
_VULGAR = "[\u00bc-\u00be\u2150-\u215e]"
_NUMBER = rf"\d{{1,9}}/\d{{1,9}}|\d*{_VULGAR}|(?:\d{{1,3}}(?:,\d{{3}})+|\d{{1,15}})(?:\.\d+)?|\.\d+"
_CURRENCY = f"[{''.join(_MONEY)}]"
_AMOUNT = re.compile(
    rf"""(?P<about>~)? (?P<minus>-)? (?P<country>[A-Z]{{1,2}}(?=\$))?
    (?P<currency>{_CURRENCY})? (?P<first>{_NUMBER})
    (?: (?:[%°][CF]?)? - (?P<last_minus>-)? {_CURRENCY}? (?P<last>{_NUMBER}) )?
    (?P<unit>[^\d-]*)""",
    re.VERBOSE,
)
_TELEPHONE = re.compile(r"\+\d{7,}|0\d{2,}|\d{10,}|\+?\d+([-.]\d{2,}){2,}|\d{3}-(?!\d\d00)\d{4}")
_JOINED = [
    (re.compile(r"([\d.]+)\^(-?\d+)"), f"{{}} {WORDS['power']} {{}}"),
    (re.compile(r"([\d.]+)[eE]\+?(-?\d+)"), f"{{}} {WORDS['exponent']} {{}}"),
    (re.compile(r"([\d.]+)[x*]([\d.]+)"), f"{{}} {ENGLISH['operators']['*']} {{}}"),
    (re.compile(r"(\d+):(\d+)"), f"{{}} {WORDS['to']} {{}}"),
    (re.compile(r"(\d)'(\d\d?)"), WORDS["height"]),
    (re.compile(r"#(\d+)"), f"{WORDS['number']} {{}}"),
]


def say(word: Word) -> str | None:
    text = word.text
    if re.fullmatch(ENGLISH["not_amounts"], text):
        return None
    if is_code(word):
        return ", ".join(" ".join(group) for group in re.findall(r"\d+", text))
    if is_unit(word):
        return _unit(text, word.before, mixed=word.at(-1).before.isdecimal())
    if text in ENGLISH["scale_words"] and (sum_of := _AMOUNT.fullmatch(word.before)):
        return f"{text} {_MONEY[sum_of['currency']][1]}" if sum_of["currency"] else None
    for pattern, template in _JOINED:
        if found := pattern.fullmatch(text):
            return str(template.format(*found.groups()))
    return _amount(found, word) if (found := _AMOUNT.fullmatch(text)) else None


def is_code(word: Word) -> bool:
    """A telephone number or a PIN, which is read digit by digit."""
    if not re.fullmatch(r"\+?\d[\d.-]+\d", word.text) or re.fullmatch(r"\d+\.\d+", word.text):
        return False
    is_date = re.fullmatch(r"\d{4}-\d\d-\d\d|\d\d?[.-]\d\d?[.-]\d{4}", word.text)
    if _TELEPHONE.fullmatch(word.text) and not is_date:
        return True
    if word.before.isdecimal() and re.fullmatch(r"0\d{2,}", word.before):
        return True
    lead = " ".join(word.at(-back).text.lower() for back in range(7, 0, -1))
    return not is_unit(word.at(1)) and bool(
        re.search(ENGLISH["before_codes"], f"{lead} {word.text}")
    )


def is_unit(word: Word) -> bool:
    amount = _AMOUNT.fullmatch(word.before)
    return word.text in _UNITS and amount is not None and not amount["unit"]


def _amount(found: re.Match[str], word: Word) -> str | None:
    first, last, currency = found["first"], found["last"], found["currency"]
    unit, _, per = (
        (found["unit"], "", "") if found["unit"] in _UNITS else found["unit"].partition("/")
    )
    if unit in _MONEY:
        currency, unit = unit, ""
    scale = ENGLISH["scales"].get(unit) if currency or unit not in _UNITS else None
    if unit and not scale and unit not in _UNITS:
        return None
    said = [WORDS["about"]] * bool(found["about"]) + [WORDS["minus"]] * bool(found["minus"])
    if currency and not (last or scale or word.after in ENGLISH["scale_words"]):
        said.append(_money(first, _MONEY[currency]))
    else:
        if word.before.isdecimal() and _fraction(first):
            said.append(WORDS["and"])
        said.append(_number(first))
        if last:
            said += [WORDS["to"], *[WORDS["minus"]] * bool(found["last_minus"]), _number(last)]
        if scale:
            said.append(scale)
        if currency and word.after not in ENGLISH["scale_words"]:
            said.append(_MONEY[currency][1])
    if found["country"]:
        said.append(found["country"])
    if unit and not scale:
        said.append(_unit(unit, last or first, mixed=word.before.isdecimal()))
    if per:
        said += [WORDS["per"], _UNITS[per][0] if per in _UNITS else per]
    return " ".join(said)


def _number(text: str) -> str:
    if re.search(_VULGAR, text):
        whole = f"{text[:-1]} {WORDS['and']} " if text[:-1] else ""
        return whole + _number(unicodedata.normalize("NFKC", text[-1]).replace("\u2044", "/"))
    if "/" in text:
        return _fraction(text) or text.replace("/", f" {WORDS['over']} ")
    return f"0{text}" if text.startswith(".") else text


def _fraction(text: str) -> str | None:
    if re.fullmatch(rf"\d+{_VULGAR}", text):
        return None
    count, _, denominator = (
        unicodedata.normalize("NFKC", text).replace("\u2044", "/").partition("/")
    )
    parts = ENGLISH["fractions"].get(denominator)
    if not parts or not count.isdecimal() or int(count) >= int(denominator):
        return None
    return str(parts[0]) if count == "1" else f"{count} {parts[1]}"


def _money(amount: str, names: list[str]) -> str:
    one, many, one_cent, cents = names
    whole, _, part = _number(amount).partition(".")
    if len(part) not in (0, 2):
        return f"{whole}.{part} {many}"
    main = f"{whole} {one if whole == '1' else many}"
    if not int(part or 0):
        return main
    small = f"{int(part)} {one_cent if int(part) == 1 else cents}"
    return small if whole == "0" else f"{main} {WORDS['and']} {small}"


def _unit(symbol: str, amount: str, *, mixed: bool) -> str:
    """`mixed` is for a fraction that follows a whole number."""
    name, *plural = _UNITS[symbol]
    if _fraction(amount) and not mixed:
        return str(
            WORDS["part_of_vowel" if re.match(ENGLISH["takes_an"], name) else "part_of"].format(
                unit=name
            )
        )
    return str(name if amount.lstrip("~-") == "1" else next(iter(plural), f"{name}s"))

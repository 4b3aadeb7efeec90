"""Which question a statement answers, and so whether a newer one takes an older one's place."""

import re
from dataclasses import dataclass

from lyra_voice.core.vocabulary import key_words, plain_words, vocabulary

_WORDS = vocabulary("memory")


def pattern(text: str) -> re.Pattern[str]:
    """One of the vocabulary's, with its parts filled in."""
    return re.compile(text.format_map(_WORDS["parts"]))


_STATEMENTS = [(pattern(rule["pattern"]), rule) for rule in _WORDS["statements"]]
_FORMS = {
    aspect: {name: pattern(form) for name, form in forms.items()}
    for aspect, forms in _WORDS["forms"].items()
}
_CONDITION = pattern(_WORDS["conditions"])


@dataclass(frozen=True)
class Claim:
    aspect: str = ""
    """Such as the place. Empty if the statement settles nothing, as a liking does not."""
    subject: frozenset[str] = frozenset()
    scope: frozenset[str] = frozenset()
    """The words that limit it: a condition, or an amount's unit."""
    forms: frozenset[str] = frozenset()
    """What its answer is made of, such as a weekday and a time of day."""


def claim_of(statement: str) -> Claim:
    plain = " ".join(re.sub(_WORDS["asides"], "", _plain(statement)).split())
    for form, rule in _STATEMENTS:
        found = form.match(plain)
        if not found or not key_words(subject := rule.get("subject") or found["subject"]):
            continue
        aspect = rule["aspect"]
        rest = plain[found.end("subject") if "subject" in form.groupindex else found.end() :]
        condition = _CONDITION.search(rest)
        limits = rest if aspect == "amount" else condition[0] if condition else ""
        return Claim(
            aspect,
            frozenset([*key_words(subject), *re.findall(_WORDS["owners"], subject)]),
            frozenset(word for word in key_words(limits) if not word.isdigit()),
            frozenset(name for name, part in _FORMS.get(aspect, {}).items() if part.search(rest)),
        )
    return Claim()


def replaces(new: str, old: str) -> bool:
    """In doubt it does not: two facts can both be read out, but a lost one cannot."""
    if (plain := _plain(new)) == _plain(old):
        return True
    now, before = claim_of(new), claim_of(old)
    if not now.aspect or re.search(_WORDS["additions"], plain):
        return False
    if (now.aspect, now.subject, now.scope) != (before.aspect, before.subject, before.scope):
        return False
    if now.aspect not in _FORMS:
        return True
    if re.search(_WORDS["changes"], plain):
        return now.aspect == "value" or bool(now.forms & before.forms)
    return bool(before.forms) and before.forms <= now.forms


def _plain(text: str) -> str:
    short, full = _WORDS["contracted"]
    return " ".join(plain_words(re.sub(short, full, text)))

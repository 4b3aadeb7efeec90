"""Which question a statement answers, and so whether a newer one takes an older one's place."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lyra_voice.text.vocabulary import key_words, plain_words, vocabulary

_WORDS = vocabulary("memory")


def pattern(text: str) -> re.Pattern[str]:
    """One of the vocabulary's, with its parts filled in."""
    return re.compile(text.format_map(_WORDS["parts"]))


_STATEMENTS = [(pattern(rule["pattern"]), rule) for rule in _WORDS["statements"]]
_FORMS = {
    aspect: {name: pattern(form) for name, form in forms.items()}
    for aspect, forms in _WORDS["forms"].items()
}
_CLOCK = _WORDS["clock"]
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
    plain = re.sub(_WORDS["asides"], "", _plain(statement))
    plain = " ".join(re.sub(_CLOCK["spoken"], _CLOCK["like"], plain).split())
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


def outdated(new: str, known: Sequence[str], sentence: str = "") -> list[str]:
    """The known facts whose place it takes. `sentence` is all that was said, "too" included.

    In doubt they stay: two facts can both be read out, but a lost one cannot.
    """
    same = [old for old in known if _plain(old) == _plain(new)]
    said = _plain(f"{new} {sentence}")
    if re.search(_WORDS["additions"], said):
        return same
    rivals = [old for old in known if old not in same and _answers_again(new, old, said)]
    # Of two days for swimming, there is no telling which one a third would replace.
    forms = [claim_of(old).forms for old in (*same, *rivals)]
    return [*same, *(old for old in rivals if forms.count(claim_of(old).forms) == 1)]


def asked_of(sentence: str, facts: Sequence[str]) -> Sequence[str]:
    """Of facts about one thing, those that say where or when, if the sentence asks for that."""
    plain = _plain(sentence)
    aspects = {aspect for aspect, asks in _WORDS["asked"].items() if re.search(asks, plain)}
    claims = ((fact, claim_of(fact)) for fact in facts) if aspects else ()
    return [fact for fact, claim in claims if claim.aspect in aspects and claim.forms] or facts


def _answers_again(new: str, old: str, said: str) -> bool:
    now, before = claim_of(new), claim_of(old)
    if not now.aspect:
        return False
    if (now.aspect, now.subject, now.scope) != (before.aspect, before.subject, before.scope):
        return False
    if now.aspect not in _FORMS:
        return True
    if re.search(_WORDS["changes"], said):
        return now.aspect == "value" or bool(now.forms & before.forms)
    return bool(before.forms) and before.forms <= now.forms


def _plain(text: str) -> str:
    short, full = _WORDS["contracted"]
    return " ".join(plain_words(re.sub(short, full, text)))

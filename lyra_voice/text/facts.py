"""Which question a statement answers, and so whether a newer one takes an older one's place."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lyra_voice.text.locale import Locale


@dataclass(frozen=True)
class Claim:
    aspect: str = ""
    """Such as the place. Empty if the statement settles nothing, as a liking does not."""
    subject: frozenset[str] = frozenset()
    scope: frozenset[str] = frozenset()
    """The words that limit it: a condition, or an amount's unit."""
    forms: frozenset[str] = frozenset()
    """What its answer is made of, such as a weekday and a time of day."""


class Facts:
    def __init__(self, locale: Locale) -> None:
        self._locale = locale
        self._words = words = locale.vocabulary("memory")
        self._statements = [(self.pattern(rule["pattern"]), rule) for rule in words["statements"]]
        self._forms = {
            aspect: {name: self.pattern(form) for name, form in forms.items()}
            for aspect, forms in words["forms"].items()
        }
        self._condition = self.pattern(words["conditions"])

    def pattern(self, text: str) -> re.Pattern[str]:
        """One of the vocabulary's, with its parts filled in."""
        return re.compile(text.format_map(self._words["parts"]))

    def claim_of(self, statement: str) -> Claim:
        clock = self._words["clock"]
        plain = re.sub(self._words["asides"], "", self._plain(statement))
        plain = " ".join(re.sub(clock["spoken"], clock["like"], plain).split())
        for form, rule in self._statements:
            found = form.match(plain)
            if not found or not self._locale.key_words(
                subject := rule.get("subject") or found["subject"]
            ):
                continue
            aspect = rule["aspect"]
            rest = plain[found.end("subject") if "subject" in form.groupindex else found.end() :]
            condition = self._condition.search(rest)
            limits = rest if aspect == "amount" else condition[0] if condition else ""
            return Claim(
                aspect,
                frozenset(
                    [*self._locale.key_words(subject), *re.findall(self._words["owners"], subject)]
                ),
                frozenset(word for word in self._locale.key_words(limits) if not word.isdigit()),
                frozenset(
                    name for name, part in self._forms.get(aspect, {}).items() if part.search(rest)
                ),
            )
        return Claim()

    def outdated(self, new: str, known: Sequence[str], sentence: str = "") -> list[str]:
        """The known facts whose place it takes. `sentence` is all that was said, "too" included.

        In doubt they stay: two facts can both be read out, but a lost one cannot.
        """
        same = [old for old in known if self._plain(old) == self._plain(new)]
        said = self._plain(f"{new} {sentence}")
        if re.search(self._words["additions"], said):
            return same
        rivals = [old for old in known if old not in same and self._answers_again(new, old, said)]
        # Of two days for swimming, there is no telling which one a third would replace.
        forms = [self.claim_of(old).forms for old in (*same, *rivals)]
        return [*same, *(old for old in rivals if forms.count(self.claim_of(old).forms) == 1)]

    def asked_of(self, sentence: str, facts: Sequence[str]) -> Sequence[str]:
        """Of facts about one thing, those that say where or when, if the sentence asks for that."""
        plain = self._plain(sentence)
        aspects = {
            aspect for aspect, asks in self._words["asked"].items() if re.search(asks, plain)
        }
        claims = ((fact, self.claim_of(fact)) for fact in facts) if aspects else ()
        return [fact for fact, claim in claims if claim.aspect in aspects and claim.forms] or facts

    def _answers_again(self, new: str, old: str, said: str) -> bool:
        now, before = self.claim_of(new), self.claim_of(old)
        if not now.aspect:
            return False
        if (now.aspect, now.subject, now.scope) != (before.aspect, before.subject, before.scope):
            return False
        if now.aspect not in self._forms:
            return True
        if re.search(self._words["changes"], said):
            return now.aspect == "value" or bool(now.forms & before.forms)
        return bool(before.forms) and before.forms <= now.forms

    def _plain(self, text: str) -> str:
        short, full = self._words["contracted"]
        return " ".join(self._locale.plain_words(re.sub(short, full, text)))

"""From a sentence to a `Request`."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace

from hassil import Intents, recognize_all

from lyra_voice.core.config import Config
from lyra_voice.core.meaning import Form, Naming, Request
from lyra_voice.language.data import english
from lyra_voice.language.lengths import find_length, is_numeric, whole_number, with_decimals
from lyra_voice.language.naming import find_name

_WORD = re.compile(r"(?<!\w)-\d+|\d*\.\d+|\d+|[^\W\d_]+(?:'[^\W\d_]+)?")
_LENGTH = "_length_"
_LONGEST_REQUEST = 30  # words; the templates' wildcards cost more than their length squared
_LONGEST_LABEL = 3
_LOOSE_MATCH = 0.8


def split_words(text: str) -> list[str]:
    text = with_decimals(text.lower())
    text = text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").replace("&", " and ")
    return _WORD.findall(text)


class Understander:
    @classmethod
    def of(cls, config: Config) -> "Understander":
        return cls(config.attention.name)

    def __init__(self, name: str) -> None:
        language = english()
        self._name = split_words(name)
        self._lists: dict[str, list[str]] = language["words"]
        self._grammar = Intents.from_dict(
            {
                "language": "en",
                "intents": {
                    intent: {"data": [{"sentences": sentences}]}
                    for intent, sentences in language["intents"].items()
                },
                "lists": {"label": {"wildcard": True}},
                "expansion_rules": language["rules"],
            }
        )

    def understand(self, text: str, confidence: float = 1.0) -> Request:
        """`confidence` is the recogniser's."""
        everything = split_words(text)
        naming, spoken = find_name(everything, self._name)
        words, request = self._read(spoken)
        if request and naming is Naming.MENTIONED:
            naming = Naming.CALLED  # "Lyra, never mind" only looks like "Lyra never..."
        elif request is None and naming is Naming.CALLED:
            request = self._read_beside_the_name(text)
        request = request or self._loose_timer(words) or self._fragment(words)
        return replace(
            request,
            confidence=request.confidence * confidence,
            naming=naming,
            form=self._form(spoken, words, naming),
            words=tuple(words),
            unfinished=bool(spoken) and spoken[-1] in self._lists["dangling"],
        )

    def _read(self, spoken: Sequence[str]) -> tuple[list[str], Request | None]:
        """Peels off politeness, a phrase at a time, until what is left is a known sentence."""
        unfilled = (word for word in spoken if word not in self._lists["fillers"])
        words = [word for word, _repeats in itertools.groupby(unfilled)]
        while words and len(words) <= _LONGEST_REQUEST:
            if request := self._match(words):
                return words, request
            if count := _leading(words, self._lists["openers"]):
                words = words[count:]
            elif count := _trailing(words, self._lists["closers"]):
                words = words[:-count]
            else:
                break
        return words, None

    def _read_beside_the_name(self, text: str) -> Request | None:
        """A call in the midst of other talk: "...as I was saying. Lyra, stop. And then..."."""
        sentences = [split_words(part) for part in re.split(r"[.?!]+(?:\s|$)", text)]
        for sentence, following in zip(sentences, [*sentences[1:], []], strict=True):
            naming, rest = find_name(sentence, self._name)
            if naming is not Naming.CALLED:
                continue
            name_at = next((n for n, word in enumerate(rest) if word != sentence[n]), len(rest))
            for candidate in (rest or following, rest[name_at:]):
                if request := self._read(candidate)[1]:
                    return request
            # Nothing is lost by stopping, so that one word is enough.
            request = self._match(rest[name_at : name_at + 1])
            if request and request.intent == "control.stop" and name_at:
                return request
        return None

    def _match(self, words: Sequence[str]) -> Request | None:
        seconds = None
        if length := find_length(words):
            seconds, words = length.seconds, [*words[: length.start], _LENGTH, *words[length.end :]]
        requests = []
        for result in recognize_all(" ".join(words), self._grammar) if words else ():
            label = str(result.entities["label"].value).strip() if result.entities else None
            if label is None or self._can_be_label(label.split()):
                requests.append(Request(result.intent.name, seconds, label))
        return min(requests, key=lambda request: len(request.label or ""), default=None)

    def _can_be_label(self, words: Sequence[str]) -> bool:
        banned = {_LENGTH, *self._lists["not_labels"]}
        plain = banned.isdisjoint(words) and not any(map(is_numeric, words))
        return plain and 0 < len(words) <= _LONGEST_LABEL

    def _loose_timer(self, words: Sequence[str]) -> Request | None:
        """Plainly a new timer, although some of its words fit no template."""
        lists = self._lists
        timer = next((n for n, word in enumerate(words[:6]) if word in lists["timer"]), None)
        if timer is None or len(words) > _LONGEST_REQUEST or set(words) & set(lists["not_setting"]):
            return None
        length = find_length(words)
        ordered = words[0] in lists["setting"]
        # The verb is often misheard: "Sit a timer for ten minutes".
        misheard = length and timer <= 2 and (length.start, length.end) == (timer + 2, len(words))
        banned = set(lists["definite"] + lists["not_labels"]) - {"a", "of"}
        if not ordered and not (misheard and banned.isdisjoint(words[:timer])):
            return None
        # With a number left over ("five minutes, no, ten") it is better to ask than to guess.
        others = [*words[: length.start], *words[length.end :]] if length else words
        seconds = length.seconds if length and not any(map(is_numeric, others)) else None
        return Request("timer.set", seconds, confidence=_LOOSE_MATCH)

    def _fragment(self, words: Sequence[str]) -> Request:
        """No intent, but perhaps an answer: "for ten minutes", "fifteen", "the pasta one"."""
        if len(words) > _LONGEST_REQUEST:
            return Request()
        if (number := whole_number(words)) is not None:
            return Request(number=number)
        length = find_length(words)
        others = [*words[: length.start], *words[length.end :]] if length else words
        label = [word for word in others if word not in self._lists["around_answers"]]
        if length:
            return Request(seconds=None if label else length.seconds)
        return Request(label=" ".join(label) if self._can_be_label(label) else None)

    def _form(self, spoken: Sequence[str], words: Sequence[str], naming: Naming) -> Form:
        if not words and naming is Naming.CALLED:
            return Form.EMPTY
        if set(spoken) <= set(self._lists["backchannels"]):
            return Form.BACKCHANNEL
        impersonal = set(words).isdisjoint(self._lists["personal"])
        if impersonal and _leading(words, self._lists["request_starts"]):
            return Form.REQUEST
        return Form.REMARK if words else Form.EMPTY


def _leading(words: Sequence[str], phrases: Sequence[str]) -> int:
    """How many words the longest of these phrases takes from the start."""
    split = (phrase.split() for phrase in phrases)
    return max((len(part) for part in split if list(words[: len(part)]) == part), default=0)


def _trailing(words: Sequence[str], phrases: Sequence[str]) -> int:
    return _leading(words[::-1], [" ".join(phrase.split()[::-1]) for phrase in phrases])

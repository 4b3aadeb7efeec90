"""Labelled sentences for the addressee's networks, from one language's folder of sentences."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from bench.judgement.data import drawn, fillers, household, rows, sections, talk
from lyra_voice.config import Config
from lyra_voice.language.classifiers.embedding import plain_words
from lyra_voice.language.understanding import Understander
from lyra_voice.skills import BUILT_IN
from lyra_voice.text.locale import Locale

# Only the conversation can tell whom these are for.
_SAID_TO_ANYONE = {"yes", "no", "maybe", "thank_you", "greeting", "goodbye"}
_HARD = 3  # the weight of a sentence that no template made
_NAME = re.compile(r"\blyra\b(?!['\N{RIGHT SINGLE QUOTATION MARK}])", re.IGNORECASE)
_SHORT = 9  # words: such talk is the likeliest to pass for a follow-up
Targets = dict[str, tuple[bool, float]]


class Labelled(NamedTuple):
    text: str
    targets: Targets
    share: float = 0.07
    """Of the later epochs, that it is in."""


def public(train: Path) -> tuple[list[str], list[str]]:
    """Requests, and talk."""
    asked = [r["text"] for r in rows(train / "clinc150.tsv") if r["intent"] not in _SAID_TO_ANYONE]
    chat = [row["text"] for row in rows(train / "topical_chat.tsv")]
    # A pause ends a turn, so a long message would be heard a sentence at a time.
    parts = [part for text in chat[::4] for part in re.split(r"(?<=[.?!]) +", text)]
    meetings = [row["text"] for row in rows(train / "mrda.tsv")]
    return asked, chat[1::10] + parts + meetings


class Examples:
    def __init__(
        self, locale: Locale, folder: Path, asked: Sequence[str] = (), chat: Sequence[str] = ()
    ) -> None:
        """`asked` and `chat` are public requests and talk, where the language has any."""
        self.locale, self.talk = locale, talk("fit", folder)
        self._folder, self._asked, self._chat = folder, asked, chat
        self._requests, self._asks, self._remarks = (
            household(name, each, folder)
            for name, each in (("requests", 50), ("asks", 110), ("remarks", 35))
        )

    def wordings(self) -> Iterator[Labelled]:
        """The outputs are "directed", "to_another", "goes_on", and following each skill."""
        follow_ups = sections("follow_ups", 70, self._folder)
        skills = {skill for heading in follow_ups for skill in heading.split()}

        def following(label: bool, weight: float) -> Targets:
            return dict.fromkeys(sorted(skills), (label, weight))

        def remark(weight: float, for_each_skill: float = 0.6) -> Targets:
            neither = dict.fromkeys(("directed", "goes_on"), (False, weight))
            return following(False, for_each_skill * weight) | neither

        nobody_else = {"to_another": (False, 1.0)}
        request = following(False, 0.03) | {"directed": (True, 1.0)} | nobody_else
        yield from (Labelled(text, request) for text in (*self._asked, *self._requests))
        for text in dict.fromkeys(self._chat):
            chat = Labelled(text, remark(1) | {"to_another": (False, 0.2)})
            yield chat._replace(share=0.4) if len(text.split()) <= _SHORT else chat
        yield from (Labelled(text, remark(1)) for text in self._remarks)
        yield from (Labelled(text, remark(1) | nobody_else) for text in self._asks)
        for heading, texts in follow_ups.items():
            # "Any" also stands for a skill that has no sentences here.
            fits = dict.fromkeys(skills if heading == "any" else heading.split(), (True, 2.0))
            targets = following(False, 0.08) | {"any": (True, 0.3), "goes_on": (True, 1.0)} | fits
            yield from (Labelled(text, targets | nobody_else) for text in texts)

        random, others = Random(0), drawn("<other>", 400, self._folder)
        goes_on = [text for texts in follow_ups.values() for text in texts]
        for texts in (self._asks, self._requests, self._asked, goes_on):
            targets = remark(0.5) if texts is self._asks else {}
            for text in _some(random, texts, 1500 if targets else 600):
                way = random.choice(["{1} {0}", "{0} {1}", "{0} {1}"])
                addressed = way.format(text, random.choice(others))
                yield Labelled(addressed, targets | {"to_another": (True, 1.0)})

        by_grammar = Understander(Config(), self.locale, BUILT_IN)
        for row in self.talk:
            if row["kind"] == "remark":
                yield Labelled(row["text"], remark(_HARD, 0.3), 1)
            elif row["kind"] == "follow-up":
                opening = by_grammar.understand(f"Lyra, {_NAME.sub('', row['before'])}")
                skill = str(opening.intent).partition(".")[0]
                fits = following(False, 0.12) | {skill: (True, _HARD)} if skill in skills else {}
                targets = {"goes_on": (True, _HARD), "to_another": (False, _HARD)}
                yield Labelled(row["text"], fits | targets, 1)
        # Or a writer's manner would be taken for a sign of talk between people.
        for text in self._by_name():
            if _NAME.match(text):
                targets = {"directed": (True, _HARD / 2), "to_another": (False, _HARD / 2)}
                yield Labelled(_NAME.sub("", text), targets, 1)

    def _by_name(self) -> list[str]:
        calls = [row["text"] for row in self.talk if row["kind"] == "by-name"]
        return list(dict.fromkeys([*calls, *(row["before"] for row in self.talk)]))

    def namings(self) -> Iterator[Labelled]:
        """Each has an @ for the name. Half have the commas that a recogniser might write."""
        random, folder, requests = Random(0), self._folder, self._requests
        words, rules = fillers(folder), {"request": requests}
        for name, openings in (("order", "ordering"), ("question", "asking")):
            rules[name] = [text for text in requests if re.match(f"({words[openings]}) ", text)]
        anything = [*requests, *self._asked[::2]]
        anything += [
            each for texts in sections("follow_ups", 20, folder).values() for each in texts
        ]
        remarks = [*household("asks", 10, folder), *(t for t in self._chat[::14] if len(t) < 60)]
        written, openings = sections("names", 220, folder, **rules), drawn("<opening>", 99, folder)
        calls = written["called"]
        for way, count in (
            ("@ {0}", 3000),
            ("{0} @", 1800),
            ("{0} @ {please}", 200),
            ("{1} @ {0}", 900),
            ("{2} @ {0}", 500),
            ("@ {2}", 300),
            ("{2} @", 300),
            ("{2} @ {stop}", 100),
        ):
            for text in _some(random, anything, count):
                parts = text, random.choice(openings), random.choice(remarks)
                calls.append(way.format(*parts, **words))
        for text in _some(random, rules["order"], 400):
            calls.append(re.sub(f" (?=({words['preposition']}) )", " @ ", text, count=1))
        request_starts = {" ".join(text.split()[:3]) for text in requests}
        # Real sentences have more shapes than templates: the name takes a pronoun's place in each,
        # and is put beside it as an address.
        for spoken in (*self._chat, *self._asks, *self._remarks):
            text = " ".join(plain_words(spoken))
            mention = re.sub(words["pronoun"], "@", text, count=1)
            if len(text.split()) <= 13 and mention != text:
                written["mentioned"].append(mention)
                calls += [random.choice([f"@ {text}", f"{text} @"])] * (random.random() < 0.3)
        for label, texts in ((True, calls), (False, written["mentioned"])):
            for text in (text for text in texts if "@" in text):
                is_quoted = " ".join(text.partition("@ ")[2].split()[:3]) in request_starts
                if random.random() < (0.5 if label or is_quoted else 0.02):
                    before = random.choice([", @", ", @", " @"])
                    text = text.replace("@ ", "@, ").replace(" @", before)
                yield Labelled(text, {"called": (label, 1.5 if label else 1.0)}, 0.1)
        for row in self.talk:
            if _NAME.match(row["before"]):
                yield Labelled(_NAME.sub("@", row["before"]), {"called": (True, 0.3)}, 0.1)
            if row["kind"] in ("mention", "by-name"):
                for text in (row["text"], " ".join(plain_words(row["text"]))):
                    for name in _NAME.finditer(text):
                        marked = f"{text[: name.start()]}@{text[name.end() :]}"
                        yield Labelled(marked, {"called": (row["kind"] == "by-name", 1.2)}, 1)


def _some(random: Random, texts: Sequence[str], most: int) -> list[str]:
    return random.sample(texts, min(most, len(texts)))

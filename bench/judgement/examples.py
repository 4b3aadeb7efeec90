"""Labelled sentences for the addressee's networks, from one language's folder of sentences."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from bench.judgement.data import drawn, fillers, household, rows, sections, talk
from lyra_voice.config import Config
from lyra_voice.language.classifiers.embedding import plain_words
from lyra_voice.language.understanding import Understander
from lyra_voice.skills import BUILT_IN
from lyra_voice.text.locale import Locale

# Only the conversation can tell whom these are for.
_SAID_TO_ANYONE = {"yes", "no", "maybe", "thank_you", "greeting", "goodbye"}
_HARD = 4  # the weight of a sentence that no template made
Targets = dict[str, tuple[bool, float]]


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

    def wordings(self) -> Iterator[tuple[str, Targets]]:
        follow_ups = sections("follow_ups", 70, self._folder)
        skills = {skill for heading in follow_ups for skill in heading.split()}

        def following(label: bool, weight: float) -> Targets:
            return dict.fromkeys(sorted(skills), (label, weight))

        def remark(weight: float) -> Targets:
            return following(False, 0.6 * weight) | {"directed": (False, weight)}

        nobody_else = {"to_another": (False, 1.0)}
        request = following(False, 0.03) | {"directed": (True, 1.0)} | nobody_else
        yield from ((text, request) for text in (*self._asked, *self._requests))
        yield from ((text, remark(1) | {"to_another": (False, 0.2)}) for text in self._chat)
        yield from ((text, remark(1)) for text in self._remarks)
        yield from ((text, remark(1) | nobody_else) for text in self._asks)
        for heading, texts in follow_ups.items():
            # "Any" also stands for a skill that has no sentences here.
            fits = dict.fromkeys(skills if heading == "any" else heading.split(), (True, 2.0))
            targets = following(False, 0.08) | {"any": (True, 0.3)} | fits | nobody_else
            yield from ((text, targets) for text in texts)

        random, others = Random(0), drawn("<other>", 400, self._folder)
        goes_on = [text for texts in follow_ups.values() for text in texts]
        for texts in (self._asks, self._requests, self._asked, goes_on):
            targets = remark(0.5) if texts is self._asks else {}
            for text in _some(random, texts, 1500 if targets else 600):
                way = random.choice(["{1} {0}", "{0} {1}", "{0} {1}"])
                yield way.format(text, random.choice(others)), targets | {"to_another": (True, 1.0)}

        by_grammar = Understander(Config(), self.locale, BUILT_IN)
        for row in self.talk:
            if row["kind"] == "remark":
                yield row["text"], remark(_HARD)
            elif row["kind"] == "follow-up":
                intent = by_grammar.understand(row["before"].partition(" ")[2]).intent
                skill = str(intent).partition(".")[0]
                fits = {skill: (True, _HARD)} if skill in skills else {"any": (True, 1.0)}
                yield row["text"], fits | nobody_else

    def namings(self) -> Iterator[tuple[str, bool, float]]:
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
                yield text, label, 1.5 if label else 1.0
        for row in self.talk:
            if row["kind"] in ("mention", "by-name"):
                yield re.sub("(?i)lyra", "@", row["text"]), row["kind"] == "by-name", _HARD


def _some(random: Random, texts: Sequence[str], most: int) -> list[str]:
    return random.sample(texts, min(most, len(texts)))

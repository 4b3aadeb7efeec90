"""What the classifier and the tagger learn from: sentences with an intent, and a tag on each word.

They are drawn from the skills' own files and from those in `training/`, and then made to sound
spoken: with asides, false starts, slips, no punctuation, or a second request.
"""

import re
import tomllib
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import hassil

from bench.language.understanding import read_rows
from lyra_voice.language.classifiers.intents import TALK, UNSUPPORTED
from lyra_voice.language.classifiers.tagger import ASIDE, FRAME, JOINT, letters_before, tag_of
from lyra_voice.locale.loading import load_locale
from lyra_voice.skill import Trait
from lyra_voice.skills import BUILT_IN

LOCALE = load_locale("en")
CLASSES, FILLERS, HOUSEHOLD = (
    tomllib.loads((Path(__file__).parent / "training" / f"{name}.toml").read_text())
    for name in ("classes", "fillers", "household")
)
RULES = LOCALE["rules"] | LOCALE["example_rules"] | CLASSES["rules"]
GOODS = {"goods": f"({'|'.join(LOCALE.vocabulary('lists')['goods'].split())})"}
SPOKEN_RULES = RULES | GOODS | FILLERS["rules"] | HOUSEHOLD["rules"]
RICHLY_FILLED = {meaning.partition(".")[0] for meaning in HOUSEHOLD["sequels"]}
UNKNOWN = ""
parsed = cache(
    lambda t: hassil.parse_sentence(re.sub(r"(\w+)\[(\w+)\]", r"(\1|\1\2)", t)).expression
)


class Sample(NamedTuple):
    words: list
    meaning: str
    tags: tuple[str, ...] = ()
    is_joined: bool = False
    is_borrowed: bool = False
    """From another language, so that only its meaning counts."""


class Source(NamedTuple):
    """What a language's sentences are drawn from."""

    locale: object
    fillers: dict
    rules: dict
    sentences: dict
    sequels: dict
    politeness: list
    joints: list

    def learnt(self):
        return {
            meaning: templates
            for meaning, templates in self.locale["intents"].items()
            if meaning.split()[0] not in CLASSES["only_by_grammar"]
            and not any(value in meaning for value in CLASSES["exact_values"])
        }


ENGLISH = Source(
    LOCALE,
    FILLERS["fillers"] | HOUSEHOLD["fillers"],
    SPOKEN_RULES,
    HOUSEHOLD["sentences"],
    HOUSEHOLD["sequels"],
    CLASSES["politeness"],
    CLASSES["joints"],
)


class Speaker:
    """Its pieces are a text and a tag. It has its own seed, so other templates' draws stay put."""

    def __init__(self, source, seed, meaning, rules, talk):
        self.source, self.locale = source, source.locale
        self.chance, self.rules, self.talk = Random(seed), rules, talk
        self.meaning, self.skill = meaning, meaning.partition(".")[0]

    def draw(self, template, tag=FRAME, rules=None):
        def pieces(part):
            match part:
                case hassil.TextChunk():
                    return [(f" {part.text} ", tag)]
                case hassil.RuleReference():
                    return self.draw((rules or self.rules)[part.rule_name], tag, rules)
                case hassil.ListReference():
                    inner = UNKNOWN if part.list_name == "any" else tag_of(part.slot_name)
                    return [(f" {self.filler(part.list_name)} ", inner)]
                case hassil.Alternative():
                    return pieces(self.chance.choice(part.items))
            return [piece for item in part.items for piece in pieces(item)]

        return pieces(parsed(template))

    def filler(self, name):
        own, rich = f"{self.skill} {name}", self.skill in RICHLY_FILLED
        tables = [self.source.fillers, self.locale["fillers"]][:: 1 if rich else -1]
        found = (table.get(key) for key in (own, name) for table in tables)
        template = next(filter(None, found), None) or LOCALE["slot_examples"].get(name, "it")
        return " ".join(text for text, _ in self.draw(template, rules=self.source.rules)).strip()

    def happens(self, probability):
        return self.chance.random() < probability

    def spoken(self, pieces, how_much):
        """Asides would bury a few words that only answer, so those get politeness alone."""
        if self.meaning == TALK or not self.happens(how_much):
            return pieces
        if BUILT_IN.has(self.meaning.split()[0], Trait.ASIDE | Trait.REMARK) or self.happens(0.15):
            before, after = self.filler_of(self.chance.choice(self.source.politeness)).split("_")
            return [(f"{before} ", UNKNOWN), *pieces, (f" {after}", UNKNOWN)]
        pieces = self.stumbling(pieces) if self.happens(0.35) else pieces
        if self.happens(0.5):
            pieces = [(f"{self.aside('before')}, ", ASIDE), *pieces]
        return [*pieces, (f", {self.aside('after')}", ASIDE)] if self.happens(0.5) else pieces

    def filler_of(self, template):
        return "".join(text for text, _ in self.draw(template))

    def aside(self, where):
        return self.chance.choice(self.talk) if self.happens(0.15) else self.filler(where)

    def stumbling(self, pieces):
        slots = [n for n, (_, tag) in enumerate(pieces) if tag not in (FRAME, ASIDE, UNKNOWN)]
        if not slots or self.happens(0.3):
            opening = "".join(text for text, _ in pieces).split()[: self.chance.randint(2, 4)]
            opening = self.filler("abandoned") if self.happens(0.4) else " ".join(opening[:-1])
            return [(f"{opening}, ", ASIDE), *pieces]
        n = self.chance.choice(slots)
        tag = pieces[n][1]
        if tag in ("length", "items", "label") and self.happens(0.5):
            wrong = self.filler("item" if tag == "items" else tag).partition(" and ")[0]
            return [*pieces[:n], (f" {wrong}, {self.filler('slip')}, ", ASIDE), *pieces[n:]]
        return [*pieces[:n], (f", {self.filler('amid')}, ", ASIDE), *pieces[n:]]

    def sample(self, pieces, *, tagged=True, is_joined=False):
        text = re.sub(r"\s+(?=[',-])|(?<=[^s]')\s+", "", "".join(text for text, _ in pieces))
        text = text.replace(",", " ") if self.happens(0.5) else text
        words = self.locale.fluent(self.locale.split(text.strip(" ,")))
        if not (tagged and words):
            return Sample(words, self.meaning)
        by_letter = [tag for text, tag in pieces for letter in text if letter.isalnum()]
        whole = self.locale.split(text.strip(" ,"))
        at = iter(zip(whole, letters_before(whole), strict=True))
        starts = [next(start for other, start in at if other.key == word.key) for word in words]
        tags = [by_letter[min(start, len(by_letter) - 1)] for start in starts]
        # Only the first word of what joins two requests, or of the second, is the joint.
        tags = [FRAME if n and t == tags[n - 1] == JOINT else t for n, t in enumerate(tags)]
        return Sample(words, self.meaning, tuple(tags), is_joined)


def drawn(source, table, most, talk, *, rules=RULES, frame=FRAME, how_much=0.3, by_choice=0):
    for meaning, templates in table.items():
        for template in templates:
            speaker = Speaker(source, template, meaning, rules, talk)
            # Wordings differ more than draws from one of them do, so each counts at least thrice.
            tries = range(most + min(template.count("|"), 30) * by_choice)
            draws = list(dict.fromkeys(tuple(speaker.draw(template, frame)) for _ in tries))
            for n in range(max(len(draws), 3)):
                pieces = speaker.spoken(draws[n % len(draws)], how_much)
                yield speaker.sample(pieces, tagged=meaning not in (TALK, UNSUPPORTED))


def joined(source, count, talk):
    meanings = [m for m in source.sentences if m.partition(".")[0] in RICHLY_FILLED]
    meanings += [*source.sequels] * 6 + ["time.now", "home.command"] * 2
    for n in range(count):
        chance = Random(n)
        one, other = (
            Speaker(source, f"{n}{k}", chance.choice(meanings), source.rules, talk) for k in "ab"
        )
        first = one.draw(chance.choice(source.sentences[one.meaning]))
        if one.meaning in source.sequels and chance.random() < 0.45:
            other = one
            second = one.draw(chance.choice(source.sequels[one.meaning]))
        else:
            second = other.draw(chance.choice(source.sentences[other.meaning]))
        if not (joint := chance.choice(source.joints)):
            (text, tag), *rest = second[next(n for n, p in enumerate(second) if p[0].strip()) :]
            word, space, text = text.lstrip().partition(" ")
            joint, second = f", {word}", [(space + text, tag), *rest]
        pieces = one.spoken([*first, (joint, JOINT), *second], 0.2)
        yield chance.choice((one, other)).sample(pieces, is_joined=True)


def from_clinc(rows):
    for row in rows:
        choices = CLASSES["clinc"].get(row["intent"], UNSUPPORTED)
        if isinstance(choices, dict):
            choices = next((m for m, cue in choices.items() if re.search(cue, row["text"])), "")
        if choices:
            yield row["text"], choices


def samples(data):
    rows = [
        r for name in ("topical_chat", "mrda") for r in read_rows(data / "train" / f"{name}.tsv")
    ]
    # "Yeah" and "thanks" are what they are, whoever hears them.
    talk = [row["text"] for row in rows if len(row["text"].split()) > 3][::2]
    short = [text.strip(".?! ") for text in talk if len(text.split()) < 8]
    public = [*from_clinc(read_rows(data / "train" / "clinc150.tsv")), *((t, TALK) for t in talk)]
    every = (
        *(Sample(LOCALE.fluent(LOCALE.split(text)), meaning) for text, meaning in public),
        *drawn(ENGLISH, ENGLISH.learnt(), 10, short),
        # These spell out what a slot would hold, so their other words may be no part of the frame.
        *drawn(ENGLISH, LOCALE["examples"], 16, short, frame=UNKNOWN),
        *drawn(ENGLISH, CLASSES["sentences"], 20, short, frame=UNKNOWN, by_choice=1),
        *drawn(
            ENGLISH,
            HOUSEHOLD["sentences"],
            32,
            short,
            rules=SPOKEN_RULES,
            how_much=0.5,
            by_choice=3,
        ),
        *joined(ENGLISH, 2500, short),
    )
    return (sample for sample in every if len(sample.words) > 0 and len(sample.tags) <= 36)

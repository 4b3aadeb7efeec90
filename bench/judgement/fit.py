"""Fits the weights of `lyra_voice/language/classifiers/addressee.py`.

    python -m bench.judgement.fit DATA_DIR

Requests come from the training split of CLINC150 (Larson et al., CC BY 3.0). Talk between people
comes from those of Topical-Chat (Gopalakrishnan et al., CDLA-Sharing-1.0) and the ICSI meetings
(MRDA, Shriberg et al.). None has talk in a home, a follow-up or an assistant's name, so those are
the model-written sentences in `bench/judgement/sentences`.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from bench.judgement.data import drawn, household, rows, sections, talk
from bench.judgement.network import Example, train
from lyra_voice.adapters.embedder import embedder
from lyra_voice.config import Config
from lyra_voice.language.classifiers.addressee import Surroundings, from_the_ends, terms
from lyra_voice.language.classifiers.embedding import BUCKETS, plain_words
from lyra_voice.language.understanding import Understander
from lyra_voice.locale.loading import load_locale
from lyra_voice.skills import BUILT_IN
from lyra_voice.text.encoded import Encoded

# Only the conversation can tell whom these are for.
_SAID_TO_ANYONE = {"yes", "no", "maybe", "thank_you", "greeting", "goodbye"}
_ORDERS = "set add turn switch put remind wake cancel play read start dim lock tell convert delete"
_QUESTIONS = "what what's how when who where"
_PRONOUN = re.compile(
    r"\b(he|she|him)\b(?!')|^(it|they)\b(?!')|(?<=\b(?:to|of|on|at) )(it|them)\b(?!')"
)
_HARD = 4  # the weight of a sentence of the hard set, which no template made
_SHARE = 0.6  # of each model's log-odds: their errors overlap, so the sum would be too sure
_ENGLISH = load_locale("en")
Targets = dict[str, tuple[bool, float]]


def encoded(text: str) -> Encoded:
    whole = embedder(_ENGLISH).encode(text)
    return whole._replace(tokens=whole.tokens.astype(np.float16))  # or they take gigabytes


def public(train: Path) -> tuple[list[str], list[str]]:
    """Requests, and talk."""
    asked = [r["text"] for r in rows(train / "clinc150.tsv") if r["intent"] not in _SAID_TO_ANYONE]
    chat = [row["text"] for row in rows(train / "topical_chat.tsv")]
    # A pause ends a turn, so a long message would be heard a sentence at a time.
    parts = [part for text in chat[::4] for part in re.split(r"(?<=[.?!]) +", text)]
    meetings = [row["text"] for row in rows(train / "mrda.tsv")]
    return asked, chat[1::10] + parts + meetings


def wordings(asked: Sequence[str], chat: Sequence[str]) -> Iterator[tuple[str, Targets]]:
    follow_ups = sections("follow_ups", each=70)
    skills = {skill for heading in follow_ups for skill in heading.split()}

    def following(label: bool, weight: float) -> Targets:
        return dict.fromkeys(skills, (label, weight))

    def remark(weight: float) -> Targets:
        return following(False, 0.6 * weight) | {"directed": (False, weight)}

    nobody_else = {"to_another": (False, 1.0)}
    request = following(False, 0.03) | {"directed": (True, 1.0)} | nobody_else
    requests, asks = household("requests", each=50), household("asks", each=110)
    yield from ((text, request) for text in asked)
    yield from ((text, request) for text in requests)
    yield from ((text, remark(1) | {"to_another": (False, 0.2)}) for text in chat)
    yield from ((text, remark(1)) for text in household("remarks", each=35))
    yield from ((text, remark(1) | nobody_else) for text in asks)
    for heading, texts in follow_ups.items():
        # "Any" also stands for a skill that has no sentences here.
        fits = dict.fromkeys(skills if heading == "any" else heading.split(), (True, 2.0))
        targets = following(False, 0.08) | {"any": (True, 0.3)} | fits | nobody_else
        yield from ((text, targets) for text in texts)

    random, others = Random(0), drawn("<other>", 400)
    goes_on = [text for texts in follow_ups.values() for text in texts]
    for texts, targets in ((asks, remark(0.5)), (requests, {}), (asked, {}), (goes_on, {})):
        for text in random.sample(texts, 1500 if targets else 600):
            way = random.choice(["{1} {0}", "{0} {1}", "{0} {1}"])
            yield way.format(text, random.choice(others)), targets | {"to_another": (True, 1.0)}

    by_grammar = Understander(Config(), _ENGLISH, BUILT_IN)
    for row in talk("fit"):
        if row["kind"] == "remark":
            yield row["text"], remark(_HARD)
        elif row["kind"] == "follow-up":
            skill = str(by_grammar.understand(row["before"].partition(" ")[2]).intent).partition(
                "."
            )[0]
            yield (
                row["text"],
                {skill if skill in skills else "any": (True, _HARD if skill in skills else 1)}
                | nobody_else,
            )


def namings(asked: Sequence[str], chat: Sequence[str]) -> Iterator[tuple[str, bool, float]]:
    """Each sentence has an @ for the name. Half have the commas that a recogniser might write."""
    random, requests = Random(0), household("requests", each=50)
    rules = {"request": requests}
    for name, openings in (("order", _ORDERS), ("question", _QUESTIONS)):
        rules[name] = [text for text in requests if text.split()[0] in openings.split()]
    anything = [*requests, *asked[::2]]
    anything += [text for texts in sections("follow_ups", each=20).values() for text in texts]
    remarks = [*household("asks", each=10), *(text for text in chat[::14] if len(text) < 60)]
    written = sections("names", each=220, **rules)
    calls, spoken = written["called"], [*chat, *household("asks", 110), *household("remarks", 35)]
    openings = drawn("hey|hi|okay|ok|oh|so|um|right|and|now|please|sorry|yo|well|no|yes|alexa", 99)
    for way, count in (
        ("@ {0}", 3000),
        ("{0} @", 1800),
        ("{0} @ please", 200),
        ("{1} @ {0}", 900),
        ("{2} @ {0}", 500),
        ("@ {2}", 300),
        ("{2} @", 300),
        ("{2} @ stop", 100),
    ):
        for text in random.sample(anything, count):
            calls.append(way.format(text, random.choice(openings), random.choice(remarks)))
    for text in random.sample(rules["order"], 400):
        calls.append(re.sub(r" (?=(for|to|at|on|in|from) )", " @ ", text, count=1))
    request_starts = {" ".join(text.split()[:3]) for text in requests}
    # Real sentences have more shapes than templates: the name takes a pronoun's place in each,
    # and is put beside it as an address.
    for text in (" ".join(plain_words(text)) for text in spoken):
        if len(text.split()) <= 13 and (mention := _PRONOUN.sub("@", text, count=1)) != text:
            written["mentioned"].append(mention)
            calls += [random.choice([f"@ {text}", f"{text} @"])] * (random.random() < 0.3)
    for label, texts in ((True, calls), (False, written["mentioned"])):
        for text in (text for text in texts if "@" in text):
            is_quoted = " ".join(text.partition("@ ")[2].split()[:3]) in request_starts
            if random.random() < (0.5 if label or is_quoted else 0.02):
                text = text.replace("@ ", "@, ").replace(" @", random.choice([", @", ", @", " @"]))
            yield text, label, 1.5 if label else 1.0
    for row in talk("fit"):
        if row["kind"] in ("mention", "by-name"):
            yield row["text"].replace("Lyra", "@"), row["kind"] == "by-name", _HARD


def fit_wording(asked: Sequence[str], chat: Sequence[str]) -> dict[str, np.ndarray]:
    plain = ((" ".join(plain_words(text)), targets) for text, targets in wordings(asked, chat))
    distinct = {(text, str(targets)): targets for text, targets in plain if text}
    examples = [Example(from_the_ends(encoded(text)), t) for (text, _), t in distinct.items()]
    found = [(terms(text.split()), targets) for (text, _), targets in distinct.items()]
    asks = [(each, *targets["directed"]) for each, targets in found if "directed" in targets]
    goes_on = [
        (each, "directed" not in targets, 1.0)
        for each, targets in found
        if "any" in targets and not targets.get("directed", (False,))[0]
    ]
    weights = train(examples, 8)
    weights["output.directed"] *= _SHARE
    return weights | {
        "terms": _SHARE * _weights_of_terms(asks),
        "following": _SHARE * _weights_of_terms(goes_on),
    }


def fit_naming(asked: Sequence[str], chat: Sequence[str]) -> dict[str, np.ndarray]:
    examples, known, stand_in = [], [], _ENGLISH["judgement"]["stand_in"]
    for text, label, weight in namings(asked, chat):
        words = _ENGLISH.split(text.replace("@", "Lyra"))
        start = [word.key for word in words].index("lyra")
        around = Surroundings.of(words, start, start + 1)
        examples.append(Example(around.tokens(stand_in, encoded), {"called": (label, weight)}))
        known.append((around.terms(), label, weight))
    return train(examples, 12) | {"terms": _weights_of_terms(known)}


def _weights_of_terms(known: Sequence[tuple[list[int], bool, float]]) -> np.ndarray:
    found, labels, weights = zip(*known, strict=True)
    columns, starts = np.concatenate(found), np.cumsum([0, *map(len, found)])
    counts = csr_matrix((np.ones(len(columns)), columns, starts), (len(found), BUCKETS))
    model = LogisticRegression(C=1.5, fit_intercept=False, solver="liblinear")
    return model.fit(counts, labels, weights).coef_[0]


def main(data: Path) -> None:
    sentences, weights = public(data / "train"), {}
    for part, fit in (("wording", fit_wording), ("naming", fit_naming)):
        weights |= {f"{part}.{name}": np.float16(each) for name, each in fit(*sentences).items()}
    np.savez_compressed(_ENGLISH.weights("addressee"), **weights)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

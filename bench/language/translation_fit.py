"""Fits the classifiers of a language other than English, in a few minutes.

    python -m bench.language.translation_fit DATA_DIR LANGUAGE [CACHE_FILE]

They learn from the language's own templates and its examples.toml. Its encoder puts a sentence
near its translations, so a part of the English sentences (see understanding_fit.py for the credits)
teaches them too, though only by meaning and not word by word.
"""

import sys
from pathlib import Path

import numpy as np

from bench.judgement import fit as addressee_fit
from bench.judgement.examples import Examples
from bench.language import emergency_fit
from bench.language.understanding_fit import encoded, fit_intents, fit_tags
from bench.language.understanding_sentences import CLASSES, Sample, Source, drawn, joined, samples
from lyra_voice.language.classifiers.intents import TALK, UNSUPPORTED
from lyra_voice.language.classifiers.tagger import FRAME
from lyra_voice.locale.loading import load_locale
from lyra_voice.text.words import written

ENGLISH = load_locale("en")
# Of these, English has far more kinds than a translator can be asked to write.
BORROWED = {TALK: 7, UNSUPPORTED: 4, "chat.ask": 3}
OF_THE_OTHERS = 14
SAID_TO_ANYONE = ("chat.", "control.", "answer.", "feedback.")


def source_of(locale):
    training = locale["training"]
    rules = locale["rules"] | locale["example_rules"]
    spoken = (locale["fillers"], rules, locale["examples"], training["sequels"])
    return Source(locale, *spoken, training["politeness"], training["joints"])


def native(source, kind, most):
    """Sentences of one of the lists of the table `training`, with no tags."""
    table = {TALK: source.locale["training"][kind]}
    return list(drawn(source, table, most, [], rules=source.rules, by_choice=3))


def own_samples(source):
    locale, talk = source.locale, native(source, "talk", 60)
    short = [written(sample.words) for sample in talk if len(sample.words) < 8]
    unsupported = {UNSUPPORTED: locale["training"]["unsupported"]}
    examples = {"rules": source.rules, "frame": FRAME, "how_much": 0.5, "by_choice": 2}
    every = (
        *talk,
        *drawn(source, unsupported, 20, short, rules=source.rules, by_choice=2),
        *drawn(source, source.learnt(), 7, short, rules=locale["rules"]),
        *drawn(source, locale["examples"], 16, short, **examples),
        *joined(source, 1200, short),
    )
    return [sample for sample in every if len(sample.words) > 0 and len(sample.tags) <= 36]


def borrowed_samples(data, meanings):
    english = [s for s in samples(data) if not s.is_joined and s.meaning in meanings]
    return [
        Sample(sample.words, sample.meaning, is_borrowed=True)
        for n, sample in enumerate(english)
        if n % BORROWED.get(sample.meaning, OF_THE_OTHERS) == 0
    ]


def fit_emergency(source, ordinary, cache):
    def borrowed(name):
        texts = emergency_fit.written(name, each=12)
        return [Sample(ENGLISH.split(text), TALK, is_borrowed=True) for text in texts]

    calls = [*native(source, "calls", 120), *borrowed("calls")]
    every = [*calls, *native(source, "harmless", 60), *borrowed("others"), *ordinary[::3]]
    vectors = np.float32([each.vector for each in encoded(every, cache, source.locale)])
    texts = ["" if sample.is_borrowed else written(sample.words) for sample in every]
    labels = np.arange(len(every)) < len(calls)
    weights = emergency_fit.fit(texts, vectors, labels, source.locale)
    np.savez_compressed(source.locale.weights("emergency"), **weights)
    print(f"Emergencies: {len(every)} sentences, {len(calls)} of them calls for help")


def fit_addressee(locale, own):
    """From the language's folder `addressee`, and the requests and talk of the other fits."""
    whole = [sample for sample in own if not sample.is_joined and len(sample.words) > 2]
    talk = [written(sample.words) for sample in whole if sample.meaning == TALK]
    asked = [
        written(sample.words)
        for sample in whole
        if sample.meaning != TALK and not sample.meaning.startswith(SAID_TO_ANYONE)
    ]
    given = Examples(locale, locale.folder / "addressee", asked[::3], talk)
    addressee_fit.fit(given, addressee_fit.remembering(locale))


def main(data, language, cache=None):
    source, cache = source_of(load_locale(language)), cache and Path(cache)
    own = own_samples(source)
    meanings = {sample.meaning for sample in own} - {*CLASSES["only_by_grammar"]}
    every = [*own, *borrowed_samples(Path(data), meanings)]
    found = encoded(every, cache, source.locale)
    fit_intents(every, found, source.locale)
    fit_tags(every, found, source.locale)
    fit_emergency(source, every, cache and cache.with_suffix(".emergency"))
    fit_addressee(source.locale, own)


if __name__ == "__main__":
    main(*sys.argv[1:])

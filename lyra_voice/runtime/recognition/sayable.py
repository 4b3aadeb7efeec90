"""Tells recognition what can be said: always, and at this moment."""

from collections.abc import Iterator
from functools import cache

from lyra_voice.config import Config
from lyra_voice.core.sayable import Context, Sayable
from lyra_voice.language.grammar.sampling import Sampler
from lyra_voice.locale.loading import load_locale
from lyra_voice.mind.state import State
from lyra_voice.runtime.skill_registry import added_sentences
from lyra_voice.text.locale import Locale

_MOST_WORDS = 200
_LONGEST_NAME = 3  # words


def sayable(config: Config) -> Sayable:
    locale, name = load_locale(config.locale.language), config.attention.name
    sentences, answers = _sampled(locale)
    return Sayable(
        name,
        locale.code,
        config.hearing.words,
        sentences=(*sentences, *map(str.lower, (*config.phrases, *config.commands))),
        answers=answers,
        folded=locale.spelling.folded,
        spellings=locale.spelling.same,
        respellings=locale.tables.get("respellings", {}),
        numbers=locale["numbers"]["names"],
        directions=frozenset(locale.vocabulary("dialogue")["directions"]),
        word_counts=_word_counts(locale),
        prompt=locale["prompt"].format(name=name.title()),
    )


def _word_counts(locale: Locale) -> dict[str, int]:
    """Without them every word is as common as any other, and only names are favoured."""
    if not (file := locale.folder / "word_counts.tsv").exists():
        return {}
    _credit, *counts = file.read_text("utf-8").splitlines()
    return {word: int(count) for word, count in map(str.split, counts)}


@cache
def _sampled(locale: Locale) -> tuple[tuple[str, ...], dict[str, tuple[str, ...]]]:
    sampler = Sampler(locale["rules"], locale["slot_examples"], locale["draws"])
    tables = (locale["intents"], locale["doubtful"], added_sentences())
    templates = [template for table in tables for group in table.values() for template in group]
    answers = {kind: tuple(sampler.sentences(some)) for kind, some in locale["awaited"].items()}
    misheard = tuple(f"{word} " for word in locale.tables.get("mishearings", ()))
    return tuple(s for s in sampler.sentences(templates) if not s.startswith(misheard)), answers


def context(state: State) -> Context:
    names = (name for name in _names(state) if name and len(name.split()) <= _LONGEST_NAME)
    awaited = "interruption" if state.floor.reply or state.timekeeping.ring else ""
    if state.dialogue.question and not state.timekeeping.ring:
        awaited = state.dialogue.question.wanted.name.lower()
    return Context(
        tuple(dict.fromkeys(names))[:_MOST_WORDS],
        awaited,
        titles=tuple(state.media.catalogue.names) if state.media.catalogue else (),
        title_cues=frozenset(state.locale.vocabulary("media").get("title_cues", ())),
    )


def _names(state: State) -> Iterator[str | None]:
    """The most pressing first."""
    yield from state.dialogue.question.choices if state.dialogue.question else ()
    for timers in (state.timers, *state.house.timers.values()):
        yield from (timer.label for timer in timers)
    for kept in reversed(state.records.get("list", ())):
        yield kept.fields["name"]
        yield from reversed(kept.fields["items"])

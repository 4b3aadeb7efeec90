"""What a translation lacks beside English, or has got wrong."""

import re
from collections.abc import Iterator
from string import Formatter
from typing import Any

from lyra_voice.locale.loading import as_written, load_locale
from lyra_voice.locale.shared.translation import LISTS, NEUTRAL, OWN, PATTERNS, Tables, places

_TEMPLATES = ("intents", "doubtful", "loose", "marks")
_SLOT = re.compile(r"\{(\w+)\}")
_RULE = re.compile(r"<(\w+)>")
# A language may fill any of these in place of another.
_ALIKE = (
    {"when", "clock", "hour", "day", "further", "lead", "bound", "period"},
    {"old_when", "old_clock", "old_hour", "old_day"},
    {"length", "more", "less", "own_length"},
    {"label", "title", "holiday"},
    {"text", "stuff", "fact"},
    {"place", "room"},
    {"number", "amount"},
)
_NEEDED = ("when", "length", "items", "text", "label", "place", "sum")


def gaps(code: str) -> Iterator[str]:
    own, english = as_written(code), as_written("en")
    yield from _in_sentences(own, english)
    yield from _in_replies(own, english)
    excused = {path for some in (*NEUTRAL, *OWN) for _, _, path in places(english, some)}
    for some in (*LISTS, "wording.*", "reasons.*", "verdicts.*", "inhibitions.*", "limitations.*"):
        have = {path for _, _, path in places(own, some)}
        for _, _, path in places(english, some):
            if path not in have and path not in excused:
                yield f"{path} is missing."
    for holder, key, path in (found for some in PATTERNS for found in places(own, some)):
        try:
            re.compile(holder[key], re.VERBOSE if ".cues." in path else 0)
        except re.error as error:
            yield f"{path} is no regular expression: {error}."
    locale = load_locale(code)
    for name in locale["language"]["classifiers"]:
        if not locale.is_fitted(name):
            yield f"{locale.weights(name).name} has not been fitted."


def _in_sentences(own: Tables, english: Tables) -> Iterator[str]:
    have = _slots_by_intent(own)
    for intent, slots in _slots_by_intent(english).items():
        if intent not in have:
            yield f"No sentence asks for {intent}."
        else:
            for slot in sorted(slots.intersection(_NEEDED) - have[intent]):
                yield f"No sentence of {intent} has a slot for its {slot}."


def _slots_by_intent(tables: Tables) -> dict[str, set[str]]:
    def slots_in(template: str) -> set[str]:
        rules = (tables["rules"].get(name, "") for name in _RULE.findall(template))
        return set(_SLOT.findall(template)).union(*map(slots_in, rules))

    found: dict[str, set[str]] = {}
    for meaning, templates in (entry for name in _TEMPLATES for entry in tables[name].items()):
        slots = set[str]().union(*map(slots_in, templates))
        slots = slots.union(*(alike for alike in _ALIKE if alike & slots))
        found.setdefault(meaning.split()[0], set()).update(slots)
    return found


def _in_replies(own: Tables, english: Tables) -> Iterator[str]:
    for name, phrase in english["phrases"].items():
        if name not in own["phrases"]:
            yield f"The reply {name} is missing."
            continue
        given, used = dict(_fields(phrase)), list(_fields(own["phrases"][name]))
        for field, how in used:
            if field not in given:
                yield f"The reply {name} has {{{field}}}, which it is not given."
            if (form := how.partition("+")[2]) and form not in own["wording"]["forms"]:
                yield f"The reply {name} has +{form}, which is not in wording.forms."
        if given and not used:
            yield f"The reply {name} leaves out {{{next(iter(given))}}}."
    for name in own["phrases"].keys() - english["phrases"].keys():
        yield f"The reply {name} is never said."


def _fields(phrase: Any) -> Iterator[tuple[str, str]]:
    for text in [phrase] if isinstance(phrase, str) else phrase.values():
        yield from ((field, how or "") for _, field, how, _ in Formatter().parse(text) if field)

"""Completes the tables of a language other than English, and puts them in its keys' spelling."""

from collections.abc import Callable, Iterator
from typing import Any

from lyra_voice.text.spelling import Spelling
from lyra_voice.text.words import keys_of

Tables = dict[str, Any]

# A path goes down through tables, and * is every entry of one.
NEUTRAL = (
    *(
        "language.classifiers",
        "vocabulary.emergency.numbers",
        "vocabulary.dialogue.topics",
        "sounds.said",
        "sounds.spelled",
    ),
    *(f"vocabulary.places.{part}" for part in ("across", "called", "several", "zones", "offset")),
    *(f"vocabulary.units.{part}" for part in ("smaller", "volumes")),
)
"""These are the same in every language."""
OWN = ("vocabulary.pronunciation.*", "vocabulary.media.title_cues")
"""Only English has any use for these."""
LISTS = ("words.*", "vocabulary.*.*", "judgement.*", "sums.*", "teaching.*", "routines.*")
"""English stands in for any of these that is missing, so that a language works as it is written."""
_WORDS = (
    *("words", "cues", "judgement", "intercom.fillers", "times.weekdays", "times.nor"),
    *(f"numbers.{part}" for part in ("articles", "more", "after_one")),
    *(f"sums.{part}" for part in ("before_number", "articles", "that", "counted", "people", "of")),
    *(f"sums.{part}" for part in ("only_of_people", "means", "at", "charges", "per", "over")),
    *(f"sums.{part}" for part in ("asking", "with", "taken_off", "put_on", "serving", "scaled_to")),
    *("vocabulary.timers.least", "vocabulary.timers.by_length", "vocabulary.chat.more"),
    *("vocabulary.home.player", "vocabulary.units.weighing"),
    *("vocabulary.dialogue.rest_of_the_list", "times.before_lengths", "meant_after"),
)
"""Lists that are compared with keys."""
_PLAIN = (
    *("vocabulary.dialogue", "vocabulary.senders", "vocabulary.grammar.same"),
    *(f"vocabulary.lists.{part}" for part in ("names", "last_item", "newest", "oldest", "more")),
    *(f"vocabulary.units.{part}" for part in ("ignored", "money")),
    *("vocabulary.memory.questions.distinct", "vocabulary.memory.no_fact"),
)
"""Lists that are compared with plain words, which are folded but not respelt."""
_TEXTS = (
    *(f"vocabulary.lists.{part}" for part in ("goods", "talk", "chores", "staples")),
    *(f"vocabulary.memory.questions.{part}" for part in ("general", "of_deeds", "people")),
    "vocabulary.grammar.small_words",
)
_KEYED = (
    *(f"sums.{part}" for part in ("before", "between", "after", "closing", "pairs.*", "pairs")),
    *(f"sums.{part}" for part in ("currencies", "hundredths", "rates")),
    *(f"numbers.{part}" for part in ("multipliers", "fractions", "also")),
    *("times.months", "vocabulary.days.years"),
)
"""Tables whose keys are words."""
PATTERNS = (
    *("vocabulary.cues.*", "limitations.*", "routines.*", "vocabulary.days.here"),
    *(f"teaching.{part}" for part in ("opening", "joint", "routine_opening", "routine_joint")),
    *("teaching.answer", "vocabulary.timers.asks.*", "vocabulary.days.days.*.words"),
    *(f"vocabulary.emergency.{part}" for part in ("summons", "errand", "plea")),
    *(f"vocabulary.timers.{part}" for part in ("compared", "removal", "both", "another_errand")),
    *(f"vocabulary.timers.{part}" for part in ("is_for", "names")),
    *(f"vocabulary.home.{part}" for part in ("device", "of_it", "further", "by_degrees")),
    *(f"vocabulary.home.{part}" for part in ("playing", "of_lyra", "addressed.*.0")),
    *(f"vocabulary.lists.{part}" for part in ("articles", "amount", "mendings.*", "a_kind", "too")),
    *(f"vocabulary.lists.{part}" for part in ("condition", "changed", "struck_off", "of_it.*")),
    *(f"vocabulary.memory.{part}" for part in ("stating", "asides", "changes", "additions")),
    *(f"vocabulary.memory.{part}" for part in ("conditions", "owners", "clock.spoken", "asked.*")),
    *(f"vocabulary.memory.{part}" for part in ("statements.*.pattern", "forms.*.*", "parts.*")),
    *(f"vocabulary.memory.questions.{part}" for part in ("opening", "kinds.*.*", "personal")),
    *(f"vocabulary.media.{part}" for part in ("asking.*", "frames.*", "sorts.*", "loosely.*")),
    *(f"vocabulary.media.{part}" for part in ("surely", "anything", "the_radio", "the_same")),
    *(f"vocabulary.media.{part}" for part in ("shuffled", "waking_with", "of_it", "after_a_time")),
    *(
        f"vocabulary.media.{part}"
        for part in ("pausing", "elsewhere", "of_lyra", "before_a_length")
    ),
    *("vocabulary.lists.compounds", "vocabulary.places.trimmings", "vocabulary.places.directions"),
)
"""Regular expressions."""


def places(tables: Any, path: str, *, above: str = "") -> Iterator[tuple[Any, Any, str]]:
    """Each entry that the path leads to: what holds it, its key there, and its own path."""
    step, _, rest = path.partition(".")
    keys = range(len(tables)) if isinstance(tables, list) else tables
    for key in [key for key in keys if step in ("*", str(key))]:
        if not rest:
            yield tables, key, f"{above}{key}"
        elif isinstance(tables[key], dict | list):
            yield from places(tables[key], rest, above=f"{above}{key}.")


def translated(own: Tables, english: Tables) -> Tables:
    """`own` is changed."""
    spelling = Spelling(own)
    padding = {*keys_of(spelling.split(" ".join(own["words"]["padding"])))}
    padding -= own.get("meant_after", {}).keys()

    def respelt(text: str) -> str:
        keys = keys_of(spelling.split(text))
        return " ".join([key for key in keys if key not in padding] or keys) or text

    def plain(text: str) -> str:
        return " ".join(spelling.plain_words(text))

    def keyed(table: Tables) -> Tables:
        return {respelt(key): value for key, value in table.items()}

    changes: dict[tuple[str, ...], Callable[[Any], Any]] = {
        _WORDS: lambda lists: _in_lists(lists, respelt),
        _PLAIN: lambda lists: _in_lists(lists, plain),
        _TEXTS: plain,
        _KEYED: keyed,
        PATTERNS: spelling.pattern,
    }
    for paths, change in changes.items():
        for holder, key, _ in (found for path in paths for found in places(own, path)):
            holder[key] = change(holder[key])
    for holder, key, path in (
        found for some in (*NEUTRAL, *LISTS) for found in places(english, some)
    ):
        table = own
        for step in path.split(".")[:-1]:
            table = table.setdefault(step, {})
        table.setdefault(key, holder[key])
    sorry = own["phrases"]["other_language"]
    own["phrases"] = dict.fromkeys(english["phrases"], sorry) | own["phrases"]
    _name_units(own["vocabulary"]["units"]["units"], english["vocabulary"]["units"]["units"])
    return own


def _in_lists(table: Any, change: Callable[[str], str]) -> Any:
    if isinstance(table, dict):
        return {key: _in_lists(part, change) for key, part in table.items()}
    return [*map(change, table)] if isinstance(table, list) else table


def _name_units(own: Tables, english: Tables) -> None:
    """A language gives a unit's names. Its sizes, and what it is converted to, are mostly known."""
    for unit, names in own.items():
        known = english.get(unit, {})
        own[unit] = {key: known[key] for key in ("usual", "imperial", "us") if key in known} | names

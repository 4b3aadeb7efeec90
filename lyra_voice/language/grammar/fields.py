"""Which field of a `Request` each slot fills."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import pairwise
from operator import or_
from typing import Any

from lyra_voice.core.meaning import Unit
from lyra_voice.language.grammar.templates import Filled
from lyra_voice.text.locale import Locale
from lyra_voice.text.times import CLOCK, DAY, LEAD, Said
from lyra_voice.text.words import Word, at, keys_of, written

_TIMES = ("when", "clock", "hour", "day", "further", "bound", "lead", "period")
_ONLY_MATCHED = ("any", "why", "word", "thing", "figure", "fragment")


def fields(filled: Iterable[Filled], words: Sequence[Word], locale: Locale) -> dict[str, Any]:
    found: dict[str, Any] = {"slots": {}}
    said = old = Said({})
    filled = _with_its_end(list(filled), words, locale)
    for slot, start, end, value in _with_whole_errand(filled, words, locale):
        span = words[start:end]
        match slot:
            case "length" | "more" | "less":
                found["seconds"] = int(-value if slot == "less" else value)
            case "own_length":
                found["slots"]["length"] = str(int(value))
            case "number" | "amount" | "ordinal":
                found["number"] = float(value)
            case _ if slot in _TIMES:
                said |= value
                found["when"] = said.when()
            case "old_clock" | "old_hour" | "old_day" | "old_when":
                old |= value
                found["old_when"] = old.when()
            case "old":
                found["slots"][slot] = written(span)
            case "title":
                found["label"] = written(span)
            case "sum" | "next_step":
                found["slots"]["expression"] = value
            case "from" | "to" | "compound":
                found["slots"][slot.replace("compound", "from")] = " ".join(keys_of(span))
            case "label" | "holiday":
                label = locale.name(span)
                found["label"] = locale["same_labels"].get(label, label)
            case "text" | "stuff" | "fact":
                found["text"] = written(span)
            case "place" | "room":
                found["place"] = written(span)
            case "items":
                items = split_items(before_the_reason(span, locale), locale)
                found["items"] = (*found.get("items", ()), *items)
            case _ if slot not in _ONLY_MATCHED:
                found["slots"][slot] = written(span)
    if "text" in found and "who" in found["slots"]:  # an errand for someone else calls them
        found["text"] = f"{found['slots'].pop('who')}, {found['text']}"
    return found


def _with_its_end(filled: list[Filled], words: Sequence[Word], locale: Locale) -> list[Filled]:
    """Beside a repeat, a day that follows "until" is its end, though it was found without it."""
    times = [slot for slot in filled if slot.slot in _TIMES]
    for own in times if any(slot.value.recurs for slot in times) else ():
        if own.start and words[own.start - 1].key == locale["times"]["until"]:
            for end, said in locale.numerals.times(keys_of(words), own.start - 1, further=True):
                if end == own.end:
                    return [own._replace(value=said) if slot is own else slot for slot in filled]
    return filled


def _with_whole_errand(filled: list[Filled], words: Sequence[Word], locale: Locale) -> list[Filled]:
    """In "remind me at five to fetch Tom at six", the second time is a part of the errand."""
    for text, own in pairwise(filled):
        if (text.slot, text.end) != ("text", own.start) or own.slot not in _TIMES:
            continue
        others = [slot for slot in filled if slot is not own and slot.slot in (*_TIMES, "length")]
        said = reduce(or_, (slot.value for slot in others if slot.slot in _TIMES), Said({}))
        rest, parts = [slot for slot in filled if slot not in (text, own)], own.value.parts
        if _is_the_errands(own, said, words, locale):
            return [*rest, text._replace(end=own.end)]
        if not LEAD.isdisjoint(said.parts):  # it is what the lead is counted from
            return [text, own, *rest]
        if not others or own.value.recurs or ("also" in parts and "hour" not in parts):
            break
        if not parts.keys() & (CLOCK | DAY):
            break
        has_a_day = not (DAY - {"unit"}).isdisjoint(said.parts)
        is_after_a_wait = any(slot.slot == "length" for slot in others) and "hour" in parts
        is_bound = words[own.start].key in locale.listed("own_time_after")
        is_bound = is_bound or words[own.start - 1].key in locale.listed("own_time_after")
        clashes = said.clashes_with(parts) or (has_a_day and not DAY.isdisjoint(parts))
        if is_after_a_wait or clashes or (is_bound and (has_a_day or "hour" in said.parts)):
            day = {name: parts[name] for name in parts.keys() & DAY}
            lends = day and "hour" in parts and "hour" in said.parts and not (has_a_day or is_bound)
            lent = [own._replace(value=Said(day))] if lends else []
            return [*rest, text._replace(end=own.end), *lent]
    return filled


def _is_the_errands(own: Filled, said: Said, words: Sequence[Word], locale: Locale) -> bool:
    """What does not repeat cannot end: "to stir it three times", "to hire a van for a week"."""
    parts = own.value.parts
    if parts.get("until", {}).get("place") and "since" in parts:  # "for the whole of May"
        return not said.recurs and len(parts) == 2
    if "left_out" in parts:
        return not ("repeats" in said.parts or said.parts.get("unit") == Unit.MINUTE)
    if not parts or parts.keys() - {"lasting", "count", "until"}:
        return False
    if "count" in parts or parts.get("lasting", (0, None))[1] is Unit.MINUTE:
        return bool(said.parts.get("unit") != Unit.MINUTE)
    implies_daily = locale.has_cue("for_some_days", written(words[own.start : own.end]))
    return not (said.recurs or implies_daily)


def before_the_reason(words: Sequence[Word], locale: Locale) -> Sequence[Word]:
    """The soap of "soap, so we need to buy some"."""
    keys, reasons = keys_of(words), locale.phrases("reasons")
    return words[: next((n for n in range(1, len(keys)) if reasons.skip(keys, n) > n), None)]


def split_items(words: Sequence[Word], locale: Locale) -> Iterator[str]:
    """At commas and "and", but not within "fish and chips" or "ring Jo and Sam"."""
    keys, start, listed, phrases = keys_of(words), 0, locale.listed, locale.phrases
    for n in range(1, len(words) + 1):
        joins = at(keys, n) in listed("between_items")
        if joins and not words[n].after_a_pause:
            one_chore = keys[start] in listed("chores") and at(keys, n + 1) not in listed("chores")
            joins = not one_chore and phrases("pairs").skip(keys, n - 1) < n
        if n == len(words) or joins or words[n].after_a_pause:
            first = phrases("before_items").skip_all(keys, start)
            if item := written(words[first:n]):
                yield item
            start = min(n + joins, len(words) - 1) if n < len(words) else n

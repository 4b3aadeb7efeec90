"""Makes a `Request` of what another program has understood."""

import contextlib
import datetime
import math
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from lyra_voice.core.errors import DialoguePolicyError
from lyra_voice.core.limits import LONGEST_TEXT
from lyra_voice.core.meaning import Form, Request, When
from lyra_voice.language.understanding import Understander
from lyra_voice.mind.dialogue.control import ACTS
from lyra_voice.skill.schedule import amended

_UNDERSTOOD_BY_THE_MANAGER = (
    *("answer.yes", "answer.no", "answer.all", "answer.ordinal"),
    *("control.correct", "control.again", "control.return"),
)
_SENTIMENTS = {"positive": 1.0, "neutral": 0.0, "negative": -1.0}
_ALIASES = {
    "duration": "seconds",
    "time": "when",
    "date": "when",
    "item": "items",
    "location": "place",
}
_FIELDS = ("seconds", "number", "when", "label", "text", "items", "place")
_LARGEST = 1e15


def request_from(
    request: Request, nlu: Mapping[str, Any] | None, understander: Understander
) -> Request:
    """Lyra's own reading, `request`, stands wherever `nlu` says nothing that Lyra knows."""
    if not isinstance(nlu, Mapping | None):
        raise DialoguePolicyError("nlu_results must be a dict, or None.")
    nlu = nlu or {}
    intent, confidence = nlu.get("intent"), nlu.get("confidence")
    if isinstance(intent, Mapping):
        confidence, intent = intent.get("confidence", confidence), intent.get("name")
    if not isinstance(intent, str | None):
        raise DialoguePolicyError("The intent must be a name, of the form skill.action.")
    if intent in understander.skills or intent in (*ACTS, *_UNDERSTOOD_BY_THE_MANAGER):
        other = Request(intent, sentence=request.sentence, words=request.words, form=Form.REQUEST)
        sure = replace(request, confidence=1.0, left_over="")
        request = sure if intent == request.intent else other
    request = with_entities(request, nlu.get("entities") or {}, understander)
    if confidence is not None:
        request = replace(request, confidence=_number("confidence", confidence, 0, 1))
    if (sentiment := nlu.get("sentiment")) is not None:
        if isinstance(sentiment, Mapping):
            sentiment = sentiment.get("label", sentiment.get("score"))
        level = _SENTIMENTS.get(str(sentiment).lower(), sentiment)
        request = replace(request, sentiment=_number("sentiment", level, -1, 1))
    return request


def with_entities(request: Request, entities: object, understander: Understander) -> Request:
    items: tuple[str, ...] = ()  # each may be an entity of its own
    for name, value in _pairs(entities):
        if value is None:
            continue
        if len(str(value)) > LONGEST_TEXT:
            raise DialoguePolicyError(f"{name} is over the limit of {LONGEST_TEXT:,} characters.")
        match _ALIASES.get(name, name):
            case "seconds":
                request = replace(request, seconds=_seconds(name, value, understander))
            case "number":
                request = replace(request, number=_number(name, value, -_LARGEST, _LARGEST))
            case "when":
                request = replace(request, when=_when(name, value, request.when, understander))
            case "items":
                items += tuple(map(_text, value if isinstance(value, list | tuple) else [value]))
                request = replace(request, items=items)
            case "confirmed":
                request = replace(request, confirmed=value is True)
            case "label" | "text" | "place" as field:
                words: dict[str, Any] = {field: _text(value)}
                request = replace(request, **words)
            case _:
                request = replace(request, slots={**request.slots, name: _text(value)})
    return request


def entities_of(request: Request) -> dict[str, Any]:
    """Those that are filled, as JSON can hold them."""
    found: dict[str, Any] = {name: getattr(request, name) for name in _FIELDS}
    found["items"] = list(request.items) or None
    if when := request.when:
        found["when"] = _said(when)
    return {name: value for name, value in found.items() if value is not None}


def _pairs(entities: object) -> list[tuple[str, Any]]:
    if isinstance(entities, Mapping):
        return [(str(name), value) for name, value in entities.items()]
    if isinstance(entities, list | tuple) and all(isinstance(one, Mapping) for one in entities):
        return [
            (str(e.get("entity") or e.get("name") or e.get("type")), e.get("value"))
            for e in entities
        ]
    raise DialoguePolicyError('The entities must be a dict, such as {"seconds": 300}.')


def _text(value: object) -> str:
    return str(value).encode(errors="ignore").decode()


def _number(name: str, value: Any, least: float, most: float) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not least <= number <= most:
        raise DialoguePolicyError(f"{name} must be a number from {least:g} to {most:g}.")
    return number


def _seconds(name: str, value: object, understander: Understander) -> int:
    if isinstance(value, datetime.timedelta):
        value = value.total_seconds()
    elif isinstance(value, str) and (spoken := understander.understand(value).seconds) is not None:
        value = spoken
    return round(_number(name, value, -_LARGEST, _LARGEST))


def _when(name: str, value: object, known: When | None, understander: Understander) -> When:
    """A day and a time may come as two entities."""
    when = known or When()
    for kind in (datetime.date, datetime.datetime):
        with contextlib.suppress(ValueError):
            value = kind.fromisoformat(value) if isinstance(value, str) and "-" in value else value
    if isinstance(value, datetime.datetime):
        local = value.astimezone()
        return When(
            local.time().replace(microsecond=0), day=local.day, month=local.month, year=local.year
        )
    if isinstance(value, datetime.date):
        return When(when.time, when.either_half, day=value.day, month=value.month, year=value.year)
    if isinstance(value, datetime.time):
        return replace(when, time=value.replace(tzinfo=None), either_half=False)
    if isinstance(value, str) and (spoken := understander.understand(value).when):
        return amended(known, spoken)
    raise DialoguePolicyError(f'{name} must be a time or a day, such as "7:30 am" or "2027-03-01".')


def _said(part: object) -> object:
    if isinstance(part, When):
        said = {f.name: getattr(part, f.name) for f in fields(part)}
        filled = {f.name: _said(said[f.name]) for f in fields(part) if said[f.name] != f.default}
        return filled | {
            "time": part.time and f"{part.time:%H:%M}",
            "repeats": sorted(part.repeats),
        }
    return [*map(_said, part)] if isinstance(part, tuple) else part

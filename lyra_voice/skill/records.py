"""Keeping records, and reading them out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from lyra_voice.core.meaning import Act, Request
from lyra_voice.core.stored.conversation import Topic
from lyra_voice.core.stored.records import Record
from lyra_voice.skill.plan import Plan, Question, Wanted, World

READ_UP_TO = "read"
"""The slot that holds how many entries have been read out."""
_Entry = TypeVar("_Entry")


def next_key(records: Sequence[Record]) -> str:
    return str(max((int(record.key) for record in records), default=0) + 1)


def newest_first(records: Sequence[Record]) -> list[Record]:
    return sorted(records, key=lambda record: -int(record.key))


def just_mentioned(world: World, kind: str) -> tuple[Record, ...]:
    """What "it" would mean, as it is now, if it is still there."""
    keys = {record.key for record in world.touched if record.kind == kind}
    return tuple(record for record in world.kept(kind) if record.key in keys) if keys else ()


def read_out(
    request: Request,
    opening: Act,
    entries: Sequence[_Entry],
    wording: Callable[[Sequence[_Entry]], Sequence[Act]],
    at_a_time: int,
) -> Plan:
    """A few entries, and an offer of more. A short remainder is not worth asking about."""
    start = int(request.slots.get(READ_UP_TO, 0)) if request.confirmed else 0
    if start >= len(entries):
        start = 0
    end = start + at_a_time
    say = () if start else (opening,)
    if len(entries) - end <= at_a_time // 2:
        return Plan(say=(*say, *wording(entries[start:])))
    offer = Act("reading.more", {"count": len(entries) - end})
    rest = replace(request, slots={**request.slots, READ_UP_TO: str(end)}, confirmed=False)
    return Plan(
        say=(*say, *wording(entries[start:end]), offer), asks=Question(Wanted.CONSENT, rest)
    )


def topic_named(topic: Topic, world: World) -> Act:
    phrase = f"topic.{topic.name}" + (".about" if topic.subject else "")
    if phrase not in world.phrases:
        return Act("verbatim", {"text": topic.name})
    return Act(phrase, {"subject": world.locale.said_back(topic.subject)})

"""What was talked about before, and forgetting it."""

from dataclasses import replace
from datetime import date, timedelta

from lyra_voice.skill import (
    Act,
    Erasure,
    Locale,
    Plan,
    Request,
    Summary,
    World,
    local_time,
    mentions,
    saying,
    topic_named,
    undo,
)

_MOST_TOPICS = 6


def recall(request: Request, world: World) -> Plan:
    if not world.config.history.days:
        return saying("talked.no_history")
    talks = [talk for talk in (*world.earlier, world.conversation) if talk and talk.topics]
    today = world.now.local.date()
    if span := _span(request, today, world.locale):
        talks = [talk for talk in talks if span[0] <= _day(talk) <= span[1]]
    else:
        talks = talks[-1:]
    if not talks:
        return saying("talked.nothing_then" if span else "talked.nothing")
    topics = list(dict.fromkeys(topic for talk in talks for topic in talk.topics))
    names = [topic_named(topic, world) for topic in topics[-_MOST_TOPICS:]]
    names += [Act("topic.more")] if len(topics) > _MOST_TOPICS else []
    days = {_day(talk) for talk in talks}
    if len(days) > 1:
        return saying("talked.then", topics=names)
    ago = (today - (day := days.pop())).days
    phrase = {0: "today", 1: "yesterday"}.get(ago, "weekday" if 0 < ago < 7 else "date")
    return saying(f"talked.{phrase}", topics=names, day=day)


def forget(request: Request, world: World) -> Plan:
    """The conversation or, for "forget that", the last turn and whatever it kept."""
    talk, turn = world.conversation, world.last_turn
    if turn and talk and not mentions(request.sentence, "whole_conversation", world.locale):
        facts = tuple(record for record in turn.records if record.kind == "fact")
        if len(facts) == 1:
            return replace(saying("forgot.that"), drop=facts, erases=Erasure())
        plan = undo(request, world) if turn.undo else Plan()
        erasure = Erasure(conversation=talk.id, since=turn.utc)
        return Plan(say=(*plan.say, Act("forgot.that")), erases=erasure).editing(plan.edits)
    if not (talk := talk or next(reversed(world.earlier), None)):
        return saying("talked.nothing")
    kept = any(turn.undo for turn in world.exchanges)
    plan = saying("forgot.conversation_only" if kept else "forgot.conversation")
    return replace(plan, erases=Erasure(conversation=talk.id))


def _span(request: Request, today: date, locale: Locale) -> tuple[date, date] | None:
    """The first day and the last, looking back."""
    if (when := request.when) is None:
        return None
    recent = [today - timedelta(ago) for ago in range(366)]
    if when.day is not None:
        fitting = (day for day in recent if day.day == when.day and when.month in (None, day.month))
    elif when.weekday is not None:
        fitting = (day for day in recent[1:] if day.weekday() == when.weekday)
    else:
        fitting = (day for day in recent if (day - today).days == (when.days_ahead or 0))
    day = next(fitting, date.min)
    if day > date.min and mentions(request.words, "week", locale):
        monday = day - timedelta(day.weekday())
        return monday, monday + timedelta(6)
    return day, day


def _day(talk: Summary) -> date:
    return local_time(talk.began).date()

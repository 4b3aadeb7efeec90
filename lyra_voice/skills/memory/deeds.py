"""What was done, and when: a dose that was told of, or a reminder that was answered.

The newest is what counts, so these are found by their words among all, and not by likeness.
Lyra only says what it heard and when. It never says that a dose was taken, or was not.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from lyra_voice.skill import (
    ACKNOWLEDGED,
    Act,
    Kind,
    Locale,
    Naming,
    Plan,
    Record,
    Request,
    Timer,
    Trait,
    World,
    following,
    local_time,
    saying,
)

_MOST_TOLD = 4
_SUPERSEDED_AFTER = 2 * 86_400  # seconds
_HARMLESS = 0.3  # the probability of an emergency, below which it is only news


def is_a_deed(text: str, locale: Locale) -> bool:
    return locale.has_cue("deed", text) and not locale.has_cue("not_done", text)


def told_of(heard: Request, world: World) -> Request | None:
    """ "I've fed the cat" asks for nothing, but is said to Lyra so that it is remembered."""
    is_open = heard.intent is None or world.skills.has(heard.intent, Trait.CATCH_ALL)
    is_unprompted = heard.intent == "control.done" and not _reminding(world)
    is_usual = is_unprompted or world.locale.has_cue("usual_dose", heard.sentence)
    if heard.danger > _HARMLESS and not is_usual:
        return None
    if _reminding(world) and world.locale.has_cue("done_it", heard.sentence):
        return following.meaning("control.done", heard)
    is_news = is_open or is_unprompted
    if is_news and heard.naming is Naming.CALLED and is_a_deed(heard.sentence, world.locale):
        return replace(
            following.meaning("memory.remember", heard), text=heard.sentence.rstrip(".!")
        )
    return None


def noting(fact: Record, world: World) -> Plan:
    """Each time is kept, until it is old and has been done again."""
    locale, text = world.locale, fact.fields["text"]
    about = _sought(text, locale)
    superseded = tuple(
        old
        for old in world.kept("fact")
        if old.fields.get("at", fact.fields["at"]) < fact.fields["at"] - _SUPERSEDED_AFTER
        and locale.plain_words(old.fields["text"]) == locale.plain_words(text)
    )
    answers = any(about & locale.key_words(each.label or "").keys() for each in _reminding(world))
    plan = saying("deed.noted", fact=locale.said_back(text), at=world.now.wall)
    return replace(plan, keep=(fact,), drop=superseded, ends_ring=answers)


def asked_about(
    question: str, records: Mapping[str, Sequence[Record]], locale: Locale
) -> list[Record]:
    """Newest first."""
    if not (locale.has_cue("asks_of_a_deed", question) and (sought := _sought(question, locale))):
        return []
    is_own = locale.has_cue("own_dose", question)
    found = (
        record
        for record in (*records.get("fact", ()), *records.get(ACKNOWLEDGED, ()))
        if "at" in record.fields
        and (record.kind == ACKNOWLEDGED or is_a_deed(record.fields["text"], locale))
        and sought <= locale.key_words(record.fields["text"]).keys()
        and not (is_own and locale.has_cue("anothers_dose", record.fields["text"]))
    )
    return sorted(found, key=lambda record: -record.fields["at"])


def answer(question: str, world: World) -> Plan | None:
    """The last time, and any others on the same day."""
    if not (found := asked_about(question, world.records, world.locale)):
        return None
    days = [local_time(record.fields["at"]).date() for record in found]
    told = found[: min(days.count(days[0]), _MOST_TOLD)]
    is_stale = days[0] < world.now.wall.date() and not world.locale.has_cue(
        "asks_when_last", question
    )
    say = (*[Act("deed.not_today")] * is_stale, *(_telling(record, world) for record in told))
    more = [Act("deed.more")] * (days.count(days[0]) > _MOST_TOLD)
    return Plan(say=(*say, *more), mentions=tuple(told))


def _telling(record: Record, world: World) -> Act:
    at = local_time(record.fields["at"])
    ago = (world.now.wall.date() - at.date()).days
    day = {0: "today", 1: "yesterday"}.get(ago, "weekday" if 0 < ago < 7 else "date")
    kind = "told" if record.kind == "fact" else "ticked" if record.fields["done"] else "answered"
    text = world.locale.said_back(record.fields["text"])
    return Act(f"deed.{kind}", {"then": Act(f"then.{day}", {"at": at}), "fact": text})


def _sought(said: str, locale: Locale) -> set[str]:
    general = locale.key_words(locale.vocabulary("memory")["questions"]["of_deeds"])
    return locale.key_words(said).keys() - general.keys()


def _reminding(world: World) -> list[Timer]:
    timers = (*world.ringing, *world.rang)
    return [timer for timer in timers if timer.kind is Kind.REMINDER and timer.label]

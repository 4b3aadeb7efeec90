"""Requests about notices and other rooms.

Where a plan is empty, the communication loop does the rest: it knows what waits and which rooms
there are, and what it reads out stays out of the conversation's history.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lyra_voice.skill import (
    Act,
    Intent,
    Locale,
    Plan,
    Record,
    Request,
    Skill,
    Trait,
    Wanted,
    World,
    asking,
    refusing,
    schedule,
)
from lyra_voice.skill.shared import (
    ANONYMOUS,
    NOTICE_KIND,
    QUIET_KIND,
    Dyad,
    Fate,
    dyads,
    quiet_until,
    words_of,
)

_QUIET_SECONDS, _LONGEST_QUIET = 3600, 14 * 86_400
_NOT_NOW_SECONDS = 600
_JUST_HEARD_SECONDS = 120


def missed(_request: Request, _world: World) -> Plan:
    return Plan()


def tell(request: Request, _world: World) -> Plan:
    return Plan() if request.text else asking(Wanted.TEXT, request, "room.what")


def be_quiet(request: Request, world: World) -> Plan:
    if schedule.is_put_off(request, world.locale):
        return refusing("time.only_from_now")
    now = world.now.wall.timestamp()
    if request.when and not request.seconds:
        if isinstance(end := schedule.end_of_pause(request, world.now.wall, world.locale), Plan):
            return end
        days = (end.date() - world.now.wall.date()).days
        phrase = "notice.quiet_until_day" if days > 1 else "notice.quiet_until"
        until, act = end.timestamp(), Act(phrase, {"until": end})
    else:
        seconds = request.seconds or _QUIET_SECONDS
        until, act = now + seconds, Act("notice.quiet_for", {"seconds": seconds})
    if not 0 < until - now <= _LONGEST_QUIET:
        return refusing("notice.quiet_too_long")
    return Plan(say=(act,), keep=(_quiet(now, until),))


def not_now(request: Request, world: World) -> Plan:
    if put_off := world.skills.take("control.later", request, world):
        return put_off
    now = world.now.wall.timestamp()
    until = max(now + _NOT_NOW_SECONDS, quiet_until(world.kept(QUIET_KIND), now))
    return Plan(say=(Act("notice.later"),), keep=(_quiet(now, until),))


def end_quiet(_request: Request, world: World) -> Plan:
    night = world.config.quiet.covers(world.now.wall.time())
    act = Act("notice.still_night" if night else "notice.unquiet")
    return Plan(say=(act,), drop=world.kept(QUIET_KIND))


def mute(request: Request, world: World) -> Plan:
    known = dyads.dyads_in(world.kept(dyads.KIND))
    wanted = _name_in(request.label or "", world.locale)
    named = _named(wanted, known, world.locale)
    meant = named or (_mentioning(wanted, known, world) if wanted else _just_heard(known, world))
    if not meant:
        if not wanted:
            return asking(Wanted.LABEL, request, "notice.whose")
        return refusing("notice.no_sender", label=request.label)
    names, critical = [dyad.name for dyad in meant], request.slots.get("critical") == "yes"
    # A whole sender is more than was asked for, and the nameless one is every script at once.
    if (wanted or ANONYMOUS in names) and not named and not request.confirmed:
        return asking(Wanted.CONSENT, request, "notice.mute_whole_sender", names=names)
    silenced = [dyad.dissolve(critical_too=critical) for dyad in meant]
    phrase = "notice.muted_wholly" if silenced[0].critical_too else "notice.muted"
    keep = tuple(map(dyads.as_record, silenced))
    return Plan(say=(Act(phrase, {"names": names}),), keep=keep, costly=critical)


def unmute(request: Request, world: World) -> Plan:
    known = dyads.dyads_in(world.kept(dyads.KIND))
    everyone = set(world.locale.vocabulary("senders")["everyone"])
    if wanted := _name_in(request.label or "", world.locale) - everyone:
        meant = _named(wanted, known, world.locale) or _mentioning(wanted, known, world)
        if not meant:
            return refusing("notice.no_sender", label=request.label)
    elif not (meant := [dyad for dyad in known if dyad.dissolved]):
        return end_quiet(request, world)
    act = Act("notice.unmuted", {"names": [dyad.name for dyad in meant]})
    return Plan(say=(act,), keep=tuple(dyads.as_record(dyad.reactivate()) for dyad in meant))


def _named(wanted: frozenset[str], known: Sequence[Dyad], locale: Locale) -> list[Dyad]:
    wanted = _stems(wanted, locale)
    names = [(one, _stems(_name_in(one.name, locale), locale)) for one in known if wanted]
    exact = [dyad for dyad, name in names if name == wanted]
    return exact or [dyad for dyad, name in names if name and (wanted <= name or name <= wanted)]


def _mentioning(wanted: frozenset[str], known: Sequence[Dyad], world: World) -> list[Dyad]:
    """People know what a notice was about, and seldom what its sender is called."""
    notices = (kept.fields for kept in world.kept(NOTICE_KIND))
    stems = _stems(wanted, world.locale)
    about = (n for n in notices if stems <= _stems(words_of(n["text"]), world.locale))
    return _last_sender(about, known)


def _just_heard(known: Sequence[Dyad], world: World) -> list[Dyad]:
    since = world.now.wall.timestamp() - _JUST_HEARD_SECONDS
    notices = (kept.fields for kept in world.kept(NOTICE_KIND))
    # Where no history is kept, one that was spoken has no text left to go by.
    recent = (n for n in notices if n["at"] > since and (n["text"] or n["outcome"] == Fate.SPOKEN))
    heard = (notice for notice in recent if notice["text"] in world.last_reply)
    return _last_sender(heard, known)


def _last_sender(notices: Iterable[Mapping[str, Any]], known: Sequence[Dyad]) -> list[Dyad]:
    latest = sorted((n for n in notices if n["sender"]), key=lambda n: n["at"])[-1:]
    keys = [dyads.key_of(notice["sender"]) for notice in latest]
    return [dyad for dyad in known if dyads.key_of(dyad.name) in keys]


def _name_in(text: str, locale: Locale) -> frozenset[str]:
    return words_of(text) - set(locale.vocabulary("senders")["fillers"])


def _stems(words: frozenset[str], locale: Locale) -> frozenset[str]:
    return frozenset(map(locale.singular, words))


def _quiet(since: float, until: float) -> Record:
    return Record(QUIET_KIND, "", {"since": since, "until": until})


SKILL = Skill(
    {
        "notice.missed": Intent(missed, Trait.OFF_RECORD | Trait.READS_NOTICES),
        "notice.quiet": Intent(be_quiet, Trait.OFF_RECORD | Trait.HUSHES),
        "notice.unquiet": Intent(end_quiet, Trait.OFF_RECORD),
        "notice.not_now": Intent(not_now, Trait.OFF_RECORD | Trait.HUSHES | Trait.REPLY),
        "notice.mute": Intent(mute, Trait.OFF_RECORD | Trait.HUSHES | Trait.NEVER_A_NAME),
        "notice.unmute": Intent(unmute, Trait.OFF_RECORD),
        "room.tell": Intent(
            tell, Trait.TELLS_ROOM | Trait.IRREVERSIBLE | Trait.ERRAND | Trait.NEVER_A_NAME
        ),
    }
)

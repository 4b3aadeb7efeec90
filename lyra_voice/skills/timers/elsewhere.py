"""Other rooms' timers. A request is about this room's, unless it points away or fits none here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from lyra_voice.skill import (
    CHOSEN,
    Act,
    Intent,
    Kind,
    Plan,
    Planner,
    Request,
    Skill,
    Timer,
    World,
    own_sentence,
    together,
)
from lyra_voice.skills.timers import following
from lyra_voice.skills.timers.choosing import matching, names_a

_ANY_KIND = ("status", "cancel", "cancel_all")
_REACHING = {
    **{f"{kind}.{deed}": kind for kind in (Kind.ALARM, Kind.REMINDER) for deed in _ANY_KIND},
    **{f"timer.{deed}": Kind.TIMER for deed in (*_ANY_KIND, "pause", "resume", "extend")},
}

_Rooms = Mapping[str, Sequence[Timer]]


def throughout_the_house(skill: Skill) -> Skill:
    intents = dict(skill.intents)
    for name, kind in _REACHING.items():
        intent = intents[name]
        assert isinstance(intent, Intent)
        intents[name] = replace(intent, plan=partial(_reaching, intent.plan, kind))
    own_stop = skill.acts["control.stop"]
    acts = {**skill.acts, "control.stop": lambda *asked: _stop(*asked) or own_stop(*asked)}
    refer = partial(_refer, skill)
    return replace(skill, intents=intents, acts=acts, cancel=_cancel_it, refer=refer)


def _refer(skill: Skill, heard: Request, world: World) -> Request | None:
    """While a rice timer runs in any room, "the rice" is that timer."""
    assert skill.refer

    def named(timers: Sequence[Timer]) -> list[Timer]:
        words = world.locale.key_words
        return [t for t in timers if words(t.label or "").keys() & words(heard.sentence).keys()]

    rooms = {room: found for room, timers in world.elsewhere.items() if (found := named(timers))}
    if rooms and not named((*world.timers, *world.ringing)):
        meant = skill.refer(heard, _seen_from(rooms, world))
        if meant and meant.intent in _REACHING:
            return meant
    return skill.refer(heard, world)


def _reaching(planner: Planner, kind: Kind, request: Request, world: World) -> Plan:
    if not world.elsewhere:
        return planner(request, world)
    only_asks = str(request.intent).endswith(".status")
    if room := _room_named(request, world):
        request = _without(room, request, world)
        if room not in world.elsewhere:
            return planner(request, world)
        return _there(planner, request, world, {room: world.elsewhere[room]})
    # The length that is to be added is not the timer's own.
    sought = replace(request, seconds=None) if request.intent == "timer.extend" else request
    fitting = {
        room: found
        for room, timers in world.elsewhere.items()
        if (found := matching(sought, [t for t in timers if t.kind is kind], world))
    }
    here = matching(sought, [t for t in (*world.ringing, *world.timers) if t.kind is kind], world)
    is_named = request.label or request.text or CHOSEN in request.slots
    is_vague = not (is_named or names_a(kind, request.sentence, world))
    if not fitting or (is_vague and world.in_mind) or matching(sought, world.ringing, world):
        return planner(request, world)
    in_mind = _in_mind(world, fitting)
    ringing = {room: rung for room, timers in fitting.items() if (rung := _ringing(timers))}
    is_about_all = only_asks or request.intent == f"{kind}.cancel_all"
    if in_mind and (is_vague or not (here or is_about_all)):
        return _there(planner, request, world, in_mind)
    if only_asks and (kind is Kind.TIMER or not here):
        plans = [_there(planner, request, world, {room: fitting[room]}) for room in sorted(fitting)]
        plans = [planner(request, world), *plans] if here else plans
        return together(plans) if len(plans) > 1 else plans[0]
    if ringing and request.intent == f"{kind}.cancel":
        return _stopping(ringing)
    if here:
        return planner(request, world)
    if kind is not Kind.TIMER:  # it may be somebody else's, so it is checked as a guess is
        request = replace(request, confidence=request.confidence / 2)
    return _there(planner, request, world, fitting)


def _there(planner: Planner, request: Request, world: World, rooms: _Rooms) -> Plan:
    """The plan that those rooms would make, with a word on where."""
    plan = planner(request, _seen_from(rooms, world))
    if plan.ends_ring:
        stopping = _stopping({room: _ringing(timers) for room, timers in rooms.items()})
        if not plan.say:
            return stopping
        plan = replace(plan, ends_ring=False, delete=(*plan.delete, *stopping.delete))
    ids = plan.edits.timer_ids
    meant = [room for room, timers in rooms.items() if not ids or ids & {t.id for t in timers}]
    if len(meant) != 1:
        return plan
    return replace(plan, say=(Act("room.where", {"room": meant[0]}), *plan.say))


def _seen_from(rooms: _Rooms, world: World) -> World:
    timers = sorted((timer for each in rooms.values() for timer in each), key=lambda t: t.due)
    pending = tuple(timer for timer in timers if not timer.rung)
    return replace(world, timers=pending, ringing=tuple(_ringing(timers)), rang=())


def _stop(request: Request, world: World) -> Plan | None:
    """With nothing to stop here, it is for whatever can be heard ringing."""
    ringing = {room: rung for room, timers in world.elsewhere.items() if (rung := _ringing(timers))}
    is_for_here = world.speaking or world.working or world.rang or world.media.playing
    is_for_here = is_for_here or world.locale.has_cue("awake", request.sentence)
    return _stopping(ringing) if ringing and not is_for_here else None


def _stopping(ringing: _Rooms) -> Plan:
    say = tuple(
        Act("room.stopped", {"room": room, "timers": [Act("named", {"timer": t}) for t in timers]})
        for room, timers in ringing.items()
        if timers
    )
    return Plan(say=say, delete=tuple(timer.id for each in ringing.values() for timer in each))


def _cancel_it(request: Request, world: World) -> Plan | None:
    if world.in_mind or not (rooms := _in_mind(world, world.elsewhere)):
        return following.cancel_it(request, world)
    return following.cancel_it(request, _seen_from(rooms, world))


def _in_mind(world: World, rooms: _Rooms) -> _Rooms:
    found = {room: _seen_from({room: timers}, world).in_mind for room, timers in rooms.items()}
    return {room: timers for room, timers in found.items() if timers}


def _ringing(timers: Sequence[Timer]) -> list[Timer]:
    return [timer for timer in timers if timer.rung]


def _room_named(request: Request, world: World) -> str | None:
    """Not the kitchen of "the reminder to clean the kitchen"."""

    def spelt(text: str) -> str:
        return f" {' '.join(world.locale.plain_words(text))} "

    timers = (*world.timers, *(timer for each in world.elsewhere.values() for timer in each))
    labels, said = [spelt(timer.label or "") for timer in timers], spelt(own_sentence(request))
    rooms = (room for room in (*world.elsewhere, world.config.mqtt.room) if room)
    named = (r for r in rooms if spelt(r) in said and not any(spelt(r) in each for each in labels))
    return max(named, key=len, default=None)


def _without(room: str, request: Request, world: World) -> Request:
    """The room's name was taken for a label. A label that it displaced is still in the words."""
    locale, place = world.locale, world.locale.key_words(room).keys()
    said = locale.key_words(own_sentence(request)).keys()
    labels = (timer.label or "" for timer in world.elsewhere.get(room, world.timers))
    label = next((each for each in labels if each and locale.key_words(each).keys() <= said), None)

    def rest(text: str | None) -> str | None:
        words = [word for stem, word in locale.key_words(text or "").items() if stem not in place]
        return " ".join(words) or None

    return replace(request, label=label or rest(request.label), text=rest(request.text))

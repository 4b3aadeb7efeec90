"""Setting an alarm or a reminder by what was said: once or by a rule, at one time or several."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta

from lyra_voice.skill import (
    EVERY_DAY,
    Act,
    Kind,
    Locale,
    Plan,
    Request,
    Timer,
    Unit,
    Wanted,
    When,
    World,
    asking,
    mentions,
    own_sentence,
    refusing,
    saying,
    schedule,
    together,
)
from lyra_voice.skills.timers import repeating
from lyra_voice.skills.timers.naming import occasions, rings_on
from lyra_voice.skills.timers.repeating import FURTHEST, FURTHEST_YEARS

MOST = {Kind.ALARM: 50, Kind.REMINDER: 200, Kind.ROUTINE: 50}
LONGEST = 300
# With no am or pm, earlier hours than these are taken for the afternoon.
_ALARMS_BEGIN = 4
_DAY = 86_400


def setting(request: Request, timer: Timer, world: World) -> Plan:
    kind, when, seconds = timer.kind, request.when, request.seconds
    if _days_are_unclear(request, timer.label or "", world.locale):
        return refusing("alarm.which_days")
    if when and schedule.recurs(when) and _has_an_unread_limit(request, timer, world.locale):
        return refusing("rule.unclear_limit")
    if len(world.pending(kind)) + len(when.also if when else ()) >= MOST[kind]:
        return refusing(f"{kind}.too_many", most=MOST[kind])
    if len(timer.label or "") > LONGEST:
        return refusing("too_long", most=LONGEST)
    if when and not when.time and when.also and when.also[0].time:  # "...and again at six"
        first = setting(replace(request, when=replace(when, also=())), timer, world)
        if not first.save:
            return first
        world, request = world.after(first.edits), replace(request, when=when.also[0], seconds=None)
        return together([first, setting(request, replace(timer, id=world.next_timer_id), world)])
    if seconds is not None and not (when and when.time):
        if not 1 <= seconds <= FURTHEST.total_seconds():
            return refusing("alarm.out_of_range", years=FURTHEST_YEARS)
        if when and schedule.recurs(when):  # "in ten minutes, and then every hour"
            then = world.now.local + timedelta(seconds=seconds)
            when = replace(when, time=then.time().replace(microsecond=0))
        elif seconds % _DAY or world.locale.has_cue("in_hours", request.sentence):
            timer = replace(timer, seconds=seconds, due=world.now.elapsed + seconds)
            values = {"seconds": seconds, "label": timer.label, "at": rings_on(timer, world)}
            return replace(saying(f"{kind}.set_in", **values), save=(timer,))
        else:  # "in three days" is a day, and wants a time
            when = When(days_ahead=seconds // _DAY)
    if when is None:
        return asking(Wanted.WHEN, request, f"{kind}.when")
    if when.at_this_time:
        when = replace(when, time=world.now.local.time().replace(second=0, microsecond=0))
    request, plans = replace(request, when=when, seconds=None), []
    for each in _day_by_day(when):
        each = repeating.as_meant(_with_weekend(each, request, kind, world), world.now.local.date())
        find = _by_a_rule if schedule.recurs(each) else _once
        found = _lacking(request, each, world) or find(request, each, timer, world)
        if isinstance(found, Plan):
            return found
        plans.append(_stored(found, world))
        world = world.after(plans[-1].edits)
        timer = replace(timer, id=world.next_timer_id)
    return together(plans)


def with_what_it_is_for(request: Request) -> Request:
    """ "The dentist is at three on Friday, remind me an hour before" has two times, to make one."""
    event, when = request.old_when, request.when
    if event and when and not when.minutes_after and (when.time or when.after_noon is not None):
        event = replace(event, time=None, also=())
    has_its_own_day = when and schedule.names_a_day(replace(when, unit=None))
    # "Drops at ten and at three, remind me every day."
    only_repeats = when and event and when.repeats and not schedule.names_a_day(event)
    if event and not request.seconds and (only_repeats or not has_its_own_day):
        when = schedule.amended(event, when) if when else event
    return replace(request, when=when, old_when=None)


def _day_by_day(when: When) -> list[When]:
    """Apart, where its times have days of their own: "seven on weekdays and nine on Sundays"."""
    if not (
        others := [each for each in when.also if schedule.names_a_day(each) or each.days_after]
    ):
        return [when]
    first, last = replace(when, also=tuple(e for e in when.also if e not in others)), others[-1]
    if first.day and last.day and not (first.month or first.unit):  # "the 1st and 15th of May"
        first = replace(first, month=last.month, unit=last.unit, months_ahead=last.months_ahead)
    if last.is_next and last.weekday == first.weekday:  # "this Saturday and next Saturday"
        others[-1] = replace(last, is_next=first.is_next, days_after=7)
    if last.repeats and not (last.time or schedule.recurs(first)):  # "tonight and every night"
        since = replace(first, time=None, also=())
        return [replace(schedule.amended(first, last), since=since)]
    if last.repeats > first.repeats > frozenset():  # "and eight on the other days"
        others[-1] = replace(last, repeats=last.repeats - first.repeats)
    return [first, *(schedule.amended(replace(first, also=()), each) for each in others)]


def _with_weekend(when: When, request: Request, kind: Kind, world: World) -> When:
    """An alarm for the weekend is for both its days, and for every one unless it is this one."""
    sentence = own_sentence(request)
    if (
        kind is not Kind.ALARM
        or when.weekday != 5
        or not mentions(sentence, "weekend", world.locale)
    ):
        return when
    is_this_one = world.locale.has_cue("this_weekend", sentence)
    when = replace(when, weekday=None, repeats=frozenset({5, 6}))
    return replace(when, weeks_ahead=0) if is_this_one else when


def _days_are_unclear(request: Request, label: str, locale: Locale) -> bool:
    """Days were left out of a repeat, and either none remains or they ended up in the label."""
    sentence = own_sentence(request)
    if not (locale.has_cue("repeating", sentence) and locale.has_cue("days_left_out", sentence)):
        return False
    return not (request.when and request.when.repeats) or locale.has_cue("days_left_out", label)


def _has_an_unread_limit(request: Request, timer: Timer, locale: Locale) -> bool:
    """An end or an exception that is only read out with the errand would not stop it ringing."""
    is_in_errand = request.text and locale.has_cue("a_limit", timer.label or "")
    return bool(is_in_errand) or locale.has_cue("dates_left_out", own_sentence(request))


def _lacking(request: Request, when: When, world: World) -> Plan | None:
    """The question or the refusal that stands in its way."""
    today = world.now.local.date()

    whole = request.when if request.when and request.when.also else when

    def ask(phrase: str, keeping: When | None = whole) -> Plan:
        return asking(Wanted.WHEN, replace(request, when=keeping), phrase, count=when.often)

    if (when.often > 1 and when.unit not in (None, Unit.WEEK)) or (
        when.also and when.unit is Unit.MINUTE
    ):
        return refusing("rule.too_odd")
    if ((when.count or 0) > 1 or when.lasting or when.until or when.last) and not schedule.recurs(
        when
    ):
        return ask("rule.how_often")
    if (when.days_after and not schedule.names_a_day(when)) or (
        when.minutes_after and not when.time
    ):
        return ask("alarm.what_time" if schedule.names_a_day(when) else "rule.before_what")
    for named in filter(None, (when, when.since, when.until)):
        if named.day is not None or named.days_ahead is not None or named.months_ahead:
            if (day := schedule.day_of(named, today)) is None:
                return ask("alarm.no_such_day", None)
            if day > today + FURTHEST:
                return refusing("alarm.out_of_range", years=FURTHEST_YEARS)
    if schedule.recurs(when):
        if when.unit is Unit.WEEK and when.often > max(len(when.repeats), 1):
            return ask("rule.which_days")
        if not (rule := repeating.pattern(when, today)):
            return ask("rule.which_day" if when.unit is Unit.WEEK else "rule.which_date")
        if rule.period > 2 * FURTHEST or (when.last and rule.unit is not Unit.MINUTE):
            return refusing("rule.too_odd")
    if not when.unit and when.often > max(bool(when.time) + len(when.also), 1):
        return ask("rule.what_other_time" if when.time else "rule.what_times")
    begins_now = (
        when.unit is Unit.MINUTE
        and not when.since
        and schedule.day_of(when, today) in (None, today)
    )
    return None if when.time or begins_now else ask("alarm.what_time")


def _moment(request: Request, when: When, kind: Kind, world: World) -> datetime | None:
    waking = kind is Kind.ALARM and mentions(request.words, "waking", world.locale)
    begins = _ALARMS_BEGIN if kind is Kind.ALARM else world.locale["times"]["day_begins"]
    return schedule.moment_of(when, world.now.local, day_begins=begins, waking=waking)


def _clocks(request: Request, when: When, kind: Kind, world: World) -> list[time]:
    """Times in a row go forward through the day: "eight, two and eight", "six and seven pm"."""
    said = [when, *when.also]
    clocks = [None if each.either_half else each.time for each in said]
    for n in reversed(range(len(said) - 1)):
        if not clocks[n] and (later := clocks[n + 1]):
            clocks[n] = max((t for t in schedule.readings(said[n]) if t < later), default=None)
    usual = When(when.time, when.either_half, repeats=EVERY_DAY)
    first = _moment(
        request, usual if schedule.recurs(when) else replace(when, minutes_after=0), kind, world
    )
    settled = [clocks[0] or (first.time() if first else schedule.readings(when)[0])]
    for each, clock in zip(said[1:], clocks[1:], strict=True):
        options = schedule.readings(each)
        settled.append(clock or next((t for t in options if t > settled[-1]), options[-1]))
    return list(dict.fromkeys(settled))


def _once(request: Request, when: When, timer: Timer, world: World) -> list[Timer] | Plan:
    each = [when]
    if when.also:
        clocks = _clocks(request, when, timer.kind, world)
        each = [replace(when, time=clock, either_half=False) for clock in clocks]
    moments = [at for one in each if (at := _moment(request, one, timer.kind, world))]
    if len(moments) < len(each):
        clock = When(when.time, when.either_half, also=when.also)
        return asking(Wanted.WHEN, replace(request, when=clock), "alarm.passed")
    once = replace(timer, rule=None, skips=frozenset())
    return [once.set_for(at, world.now) for at in sorted(moments)]


def _by_a_rule(request: Request, when: When, timer: Timer, world: World) -> list[Timer] | Plan:
    now = world.now.local
    rule = repeating.pattern(when, now.date())
    assert rule
    if rule.unit is Unit.MINUTE:
        clock = When(
            when.time,
            when.either_half,
            repeats=EVERY_DAY if when.last or when.since else frozenset(),
        )
        first = _moment(request, clock, timer.kind, world) if when.time else None
        one = repeating.by_minutes(rule, when, first, now)
        begun = [one] if one else None
    else:
        begun = repeating.by_days(rule, when, _clocks(request, when, timer.kind, world), now)
    if not begun or (all_series := repeating.ended(begun, when, now)) is None:
        return refusing("rule.too_odd")
    timers = (replace(timer, rule=rule, at=datetime.combine(now, at)) for rule, at in all_series)
    return [t for each in timers if (t := each.next_after(world.now.wall, world.now))] or refusing(
        "rule.never"
    )


def _stored(timers: Sequence[Timer], world: World) -> Plan:
    kind, label = timers[0].kind, timers[0].label
    is_new = timers[0].id == world.next_timer_id
    ids = iter(
        dict.fromkeys(
            [timers[0].id, *range(world.next_timer_id, world.next_timer_id + len(timers))]
        )
    )
    save, there = [], []
    for timer in timers:
        alike = (
            o
            for o in world.pending(kind)
            if (o.at, o.rule, o.label) == (timer.at, timer.rule, label)
        )
        other = next(alike, None)
        if other and other.paused_with is None:
            there.append(other)
        else:  # setting one that is paused again switches it on
            save.append(replace(timer, id=other.id if other and is_new else next(ids)))
    values = {"when": occasions(timers, world), "label": label}
    labelled = "_labelled" if label and kind is Kind.ALARM else ""
    say = Act(f"{kind}.set{labelled}" if save else f"{kind}.already", values)
    return Plan(say=(say,), save=tuple(save), mentions_timers=(*save, *there))

"""When Lyra is to keep quiet, in seconds from now."""

from datetime import datetime, time, timedelta

from lyra_voice.config.voice import Quiet
from lyra_voice.core.clock import local_time
from lyra_voice.core.messaging.messages import DEFAULT_TTL, LONGEST_TTL
from lyra_voice.core.messaging.notices import QUIET_KIND, quiet_until
from lyra_voice.mind.state import State


def hush_left(state: State) -> float:
    """Of a "be quiet" or a "not now"."""
    now = state.now.wall.timestamp()
    return quiet_until(state.records.get(QUIET_KIND, ()), now) - now


def night_left(state: State) -> float:
    quiet, now = state.config.quiet, state.now.wall
    if quiet.hours is None or not quiet.covers(now.time()):
        return 0
    return _next(quiet.hours[1], now.timestamp()) - now.timestamp()


def default_lifetime(state: State) -> float:
    """An hour in which Lyra is free to speak."""
    now = state.now.wall.timestamp()
    return _after_speaking_time(state.config.quiet, now + hush_left(state)) - now


def _after_speaking_time(quiet: Quiet, start: float) -> float:
    if quiet.hours is None or quiet.hours[0] == quiet.hours[1]:
        return start + DEFAULT_TTL
    (dusk, dawn), moment, left = quiet.hours, start, DEFAULT_TTL
    while moment < start + LONGEST_TTL:
        if quiet.covers(local_time(moment).time()):
            moment = _next(dawn, moment)
        free = _next(dusk, moment) - moment
        if free >= left:
            break
        moment, left = moment + free, left - free
    return moment + left


def _next(clock: time, after: float) -> float:
    """By way of local dates, since the clocks may change in the night."""
    today = local_time(after).date()
    moments = (datetime.combine(today + timedelta(days), clock).timestamp() for days in range(3))
    return next(moment for moment in moments if moment > after)

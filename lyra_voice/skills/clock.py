"""The time and the date."""

from lyra_voice.core.meaning import Request
from lyra_voice.skills.plan import Plan, World, saying


def tell_time(_request: Request, world: World) -> Plan:
    return saying("time.now", now=world.now.wall)


def tell_both(request: Request, world: World) -> Plan:
    return Plan(say=tell_time(request, world).say + tell_date(request, world).say)


def tell_date(_request: Request, world: World) -> Plan:
    return saying("date.today", now=world.now.wall)


INTENTS = {
    "time.now": tell_time,
    "date.today": tell_date,
    "date.with_time": tell_both,
}

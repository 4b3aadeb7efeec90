"""Sunrise and sunset. The `sun` service works them out."""

from datetime import timedelta

from lyra_voice.skill import Act, Call, Outcome, Plan, Request, World, refusing, saying, schedule

_TWILIGHT = {"sunrise": "dawn", "sunset": "dusk"}


def tell(request: Request, world: World) -> Plan:
    now, about = world.now.wall, request.slots.get("about", "sunset")
    day = schedule.day_of(request.when, now.date()) if request.when else None
    days = [day] if day else [now.date(), now.date() + timedelta(1)]

    def then(outcome: Outcome, _world: World) -> Plan:
        if not outcome.values:
            return refusing("sun.unknown" if request.place else "sun.nowhere", place=request.place)
        times = outcome.values["days"]
        # Once it is up, the next sunrise is the one that is meant.
        index = -1 if about == "sunrise" and times[0][about] and times[0][about] < now else 0
        events = times[index]
        if not (events["sunrise"] and events["sunset"]):
            return saying("sun.polar")
        ahead = (days[index] - now.date()).days
        on = Act({0: "sun.today", 1: "sun.tomorrow"}.get(ahead, "sun.on"), {"day": days[index]})
        if place := outcome.values["place"]:
            on = Act("sun.in", {"place": place, "on": on})
        has_twilight = "twilight" in request.slots and events[_TWILIGHT[about]]
        daylight = (events["sunset"] - events["sunrise"]).seconds // 60 * 60
        return saying(
            f"sun.{_TWILIGHT[about] if has_twilight else about}", on=on, daylight=daylight, **events
        )

    return Plan(call=Call("sun", {"place": request.place, "days": days, "now": now}), then=then)

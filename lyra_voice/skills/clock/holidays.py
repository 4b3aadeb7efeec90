"""Public holidays. The `public_holidays` service knows them."""

from collections.abc import Sequence
from datetime import date

from lyra_voice.skill import Act, Call, Outcome, Plan, Request, World, refusing, saying, schedule

_Days = Sequence[tuple[date, str]]


def tell(request: Request, world: World) -> Plan:
    if world.region is None:
        return refusing("holiday.no_country")
    today = world.now.wall.date()
    day = schedule.day_of(request.when, today) if request.when else None
    months = world.locale["times"]["months"]
    month = None if day else next((months[word] for word in request.words if word in months), None)

    def then(outcome: Outcome, _world: World) -> Plan:
        if outcome.failure:
            return refusing("holiday.no_country")
        days: _Days = [each for each in outcome.values["days"] if each[0] >= (day or today)]
        if not days:
            return refusing("day.impossible")
        if month:
            year = today.year + (month < today.month)
            found = [
                _named(*each) for each in days if (each[0].year, each[0].month) == (year, month)
            ]
            return saying("holiday.these", days=found) if found else saying("holiday.none_then")
        if day and days[0][0] == day:
            return saying("holiday.yes", holiday=_named(*days[0]))
        first, name = days[0] if day else next((d for d in days if d[0] > today), days[0])
        phrase = "holiday.no" if day else f"holiday.{request.slots.get('about', 'next')}"
        return saying(phrase, holiday=_named(first, name), days=(first - today).days)

    year = (day or today).year
    arguments = {"country": world.region, "years": [year, year + 1]}
    return Plan(call=Call("public_holidays", arguments), then=then)


def _named(day: date, name: str) -> Act:
    return Act("holiday.named", {"name": name, "day": day})

"""A rule, as something to say."""

from datetime import date, time

from lyra_voice.core.meaning import Act, Unit
from lyra_voice.core.stored.rules import EVERY_DAY, SHORTEST_MONTH, Rule


def described(rule: Rule) -> Act:
    act = _by_minutes(rule) if rule.unit is Unit.MINUTE else _by_days(rule)
    if days := rule.days_after:
        phrase = ("rule.after" if days > 0 else "rule.before") + ("_one" if abs(days) == 1 else "")
        act = Act(phrase, {"count": abs(days), "rule": act})
    if not rule.until:
        return act
    phrase = "rule.until_day" if rule.until.time() == time.max else "rule.until"
    return Act(phrase, {"rule": act, "until": rule.until})


def _by_minutes(rule: Rule) -> Act:
    act = Act("rule.hourly" if rule.interval == 60 else "rule.minutes", {"gap": 60 * rule.interval})
    if rule.last:
        act = Act("rule.hours", {"rule": act, "first": rule.since, "last": rule.last})
    days = rule.weekdays or (rule.last and EVERY_DAY)
    return Act("rule.on", {"rule": act, "days": days}) if days else act


def _by_days(rule: Rule) -> Act:
    if rule.is_weekly:
        return Act("rule.weekly", {"days": rule.weekdays})
    how_many = {1: "each", 2: "other"}.get(rule.interval, "several")
    every = Act(f"rule.{rule.unit}.{how_many}", {"count": rule.interval})
    if rule.unit is Unit.DAY:
        return every
    if rule.unit is Unit.WEEK:
        return Act("rule.weeks", {"every": every, "days": rule.weekdays})
    values = {"every": every, "days": rule.weekdays, "month": date(1, rule.month or 1, 1)}
    if rule.day:
        phrase = "date" if rule.month else "late_day" if rule.day > SHORTEST_MONTH else "day"
        return Act(f"rule.{phrase}", {**values, "day": rule.day})
    kind = {0: "any", 1: "weekday"}.get(len(rule.weekdays), "workday")
    day = Act(f"rule.place.{kind}", {**values, "place": rule.place})
    return Act("rule.place_in_year" if rule.month else "rule.place", {**values, "day": day})

"""Checks a request's fields against the slots of the public sets, without Lyra's own parsers."""

import json
import re

HOURS = "twelve one two three four five six seven eight nine ten eleven".split()  # noqa: SIM905
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
PRESENT = re.compile(r"today|now|current|this (week|month|year)|^(the )?week|^day$")


def slots_are_right(row, request):
    if "slots" in row:
        return home_assistant(row["intent"], json.loads(row["slots"]), request)
    slots = re.findall(r"\[(\w+) : ([^\]]+)\]", row.get("annotation", ""))
    change = re.fullmatch("audio_volume_(up|down)", row["intent"])
    if change and request.number is None and direction(request) != change[1]:
        return False
    # What controls the home is passed on whole.
    return request.intent.startswith("home.") or all(slurp(*slot, request) for slot in slots)


def direction(request):
    change = request.slots.get("change")
    return {"max": "up", "min": "down"}.get(change, change)


def same(expected, found):
    def plain(name):
        return re.sub(r"\W|s\b|\blist\b|\bthe\b", "", (name or "").lower())

    return plain(expected) == plain(found)


def home_assistant(intent, slots, request):
    def seconds(prefix=""):
        units = {"hours": 3600, "minutes": 60, "seconds": 1}
        return sum(slots.get(prefix + unit, 0) * size for unit, size in units.items()) or None

    if request.intent == "timer.extend":
        sign = -1 if intent == "HassDecreaseTimer" else 1
        own = int(request.slots.get("length", 0)) or None
        if (request.seconds, own) != (sign * seconds(), seconds("start_")):
            return False
    elif request.intent.startswith("timer.") and request.seconds != (
        seconds() or seconds("start_")
    ):
        return False
    match request.intent.split(".")[0]:
        case "timer":  # Lyra's timers have no area, so "the kitchen timer" may be a name
            return any(same(slots.get(name), request.label) for name in ("name", "area")) and (
                "name" not in slots or same(slots["name"], request.label)
            )
        case "list":
            named = "name" not in slots or same(slots["name"], request.label)
            return named and same(slots["item"], " ".join(request.items))
        case "weather":
            return same(slots.get("name"), request.place)
        case "room":
            return same(slots["message"], request.text)
    return True


def slurp(slot, value, request):
    when, words = request.when, value.split()
    match slot:
        case "place_name" if request.intent != "reminder.set":
            return same(value, request.place)
        case "list_name":
            return same(value, request.label)
        case "event_name" if request.intent == "reminder.set":
            return value in (request.text or "").lower()
        case "time" if request.intent.startswith(("alarm.", "reminder.")):
            if re.search("minute|hour", value):
                return request.seconds is not None
            if when is None or when.time is None:
                return False
            hours = [HOURS.index(word) for word in words if word in HOURS]
            return not hours or (when.time.hour + ("to" in words)) % 12 in hours
        case "date" if not request.intent.startswith("list."):
            days = [n for n, name in enumerate(WEEKDAYS) if name in value]
            if when is None:
                return bool(PRESENT.search(value))
            if days:
                return days[0] in (when.weekday, *when.repeats) or when.day is not None
            if "tomorrow" in value:
                return when.days_ahead == 1 + ("after" in words)
    return True

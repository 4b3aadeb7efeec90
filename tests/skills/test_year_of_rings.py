"""Generated schedules, said in words, ring for a year exactly when dateutil says.

The oracle builds its own rules, and shares no code with Lyra's. For more of them:
`python -m tests.skills.test_year_of_rings 300`.
"""

import math
import os
import random
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from dateutil.rrule import DAILY, HOURLY, MONTHLY, WEEKLY, YEARLY, rrule, weekdays

from tests.support.household import household

DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
PLACES = {"first": 1, "second": 2, "third": 3, "last": -1}
KINDS = 12


def nth(day):
    return f"{day}{'th' if 10 < day < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"


def generated(seed):
    """When it is said, its words, and its rings."""
    pick = random.Random(seed)
    start = datetime.fromisoformat("2027-01-01T09:07") + timedelta(pick.randrange(365))
    # The small hours are where the clocks change.
    hour, minute = pick.choice([0, 1, 1, 2, 7, 12, 18, 23]), pick.choice([0, 15, 30, 50])
    first = start.replace(hour=hour, minute=minute)
    first += timedelta(first < start)
    n, day, date = pick.randrange(2, 9), pick.randrange(7), pick.randrange(1, 29)
    other, place = (day + pick.randrange(1, 7)) % 7, pick.choice([*PLACES])
    later, on_day = first + timedelta(5 * n), first + timedelta((day - first.weekday()) % 7)
    named, at = f"the {nth(later.day)} of {later:%B}", f"at {first:%-I:%M %p}"
    words, rings = [
        (f"every {n} days {at}", rrule(DAILY, first, n)),
        (f"{at} every {DAYS[day]} and {DAYS[other]}", rrule(WEEKLY, first, byweekday=(day, other))),
        (f"every other {DAYS[day]} {at}", rrule(WEEKLY, on_day, 2)),
        (f"{at} every {n} weeks starting on {named}", rrule(WEEKLY, later, n)),
        (f"on the {nth(date)} of every month {at}", rrule(MONTHLY, first, bymonthday=date)),
        (
            f"on the {place} {DAYS[day]} of the month {at}",
            rrule(MONTHLY, first, byweekday=weekdays[day](PLACES[place])),
        ),
        (
            f"three days before the last day of every month {at}",
            rrule(MONTHLY, first, bymonthday=-4),
        ),
        (f"every year on {named} {at}", rrule(YEARLY, later)),
        (f"{at} every day for {n} days", rrule(DAILY, first, count=n)),
        (f"{at} every weekday until {named}", rrule(DAILY, first, until=later, byweekday=range(5))),
        (
            f"at 5 am, 2 pm and 8 pm on {DAYS[day]}s",
            rrule(WEEKLY, start, byweekday=day, byhour=(5, 14, 20), byminute=0),
        ),
        (
            f"every {n} hours starting {at} for three days",
            rrule(HOURLY, first, n, count=math.ceil(72 / n)),
        ),
    ][seed % KINDS]
    sentence = pick.choice(["remind me {} to feed the newts", "remind me to feed the newts {}"])
    sentence = pick.choice([sentence, sentence, "{} remind me to feed the newts"])
    return start, sentence.format(words), rings.between(start, start + timedelta(366))


def rung(sentence, start, folder):
    """Lyra is restarted half way."""
    rings = []
    for end in (start + timedelta(183), start + timedelta(366)):
        with household(folder, start=start.isoformat()) as home:
            if sentence:
                home.ask(sentence)
            home.jump(0)
            while (due := min((t.due for t in home.conductor.state.pending), default=math.inf)) < (
                end.timestamp() - home.origin
            ):
                home.jump(max(due - home.elapsed, 0) + 0.001)
            assert not home.of("error", "message")
            rings += [round(home.origin + at) for at in home.of("ring", "t")]
        sentence, start = None, end
    return rings


@pytest.mark.parametrize("seed", [72, 2, 3, 4, 5, 6, 7, 8, 9, 11])  # the others ring too often
def test_a_year(seed, tmp_path):
    start, sentence, expected = generated(seed)
    assert expected
    assert rung(sentence, start, tmp_path) == sorted({at.timestamp() for at in expected}), sentence


if __name__ == "__main__":
    os.environ["TZ"] = "Europe/London"
    time.tzset()
    wrong = total = 0
    for seed in range(int(sys.argv[1])):
        start, sentence, expected = generated(seed)
        with tempfile.TemporaryDirectory() as folder:
            rings = rung(sentence, start, Path(folder))
        total += len(expected)
        if rings != sorted({at.timestamp() for at in expected}):
            wrong += 1
            print(seed, start, sentence, len(rings), len(expected))
    print(f"{wrong} of {sys.argv[1]} schedules were wrong, of {total} rings in all")

"""What was paused, skipped or moved rings as was said, across a restart."""

from datetime import datetime, timedelta

import pytest

MONDAY = datetime.fromisoformat("2027-03-01T09:00:00")


@pytest.mark.parametrize(
    ("change", "rings"),
    [
        ("pause my alarm", []),
        ("skip Wednesday's alarm", ["Tue 06:30", "Thu 06:30"]),
        ("move Wednesday's alarm to seven", ["Tue 06:30", "Wed 07:00", "Thu 06:30"]),
        ("pause my alarm until Thursday", ["Thu 06:30"]),
        ("skip the next two alarms", ["Thu 06:30"]),
        ("pause it till April", []),
        ("skip Wednesday and Thursday", ["Tue 06:30"]),
        ("skip Wednesdays", ["Tue 06:30", "Thu 06:30"]),
        (
            "move my alarm to six for tomorrow and Wednesday",
            ["Tue 06:00", "Wed 06:00", "Thu 06:30"],
        ),
        ("no alarm tomorrow or Thursday", ["Wed 06:30"]),
        ("pause the alarm and start it again on Wednesday", ["Wed 06:30", "Thu 06:30"]),
        ("make my alarm 6 until Wednesday", ["Tue 06:00", "Wed 06:00", "Thu 06:30"]),
    ],
)
def test_the_week_that_follows(talk, change, rings):
    talk((0, "Lyra, wake me at 6:30 on weekdays"), (9, f"Lyra, {change}"))
    start = MONDAY + timedelta(minutes=1)
    events = talk(start=start.isoformat(), until=3 * 86_400, settings=["ring.seconds=10"])
    rang = [start + timedelta(seconds=event["t"]) for event in events.of("ring")]
    assert [f"{at:%a %H:%M}" for at in rang] == rings

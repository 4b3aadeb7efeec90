from datetime import time
from zoneinfo import ZoneInfo

import pytest

from lyra_voice.core.meaning import When
from lyra_voice.locale.loading import load_locale
from tests.support.everyday import answer, replies


def test_here_and_elsewhere(talk):
    assert replies(
        talk, "what time is it", "what time is it in Tokyo", "how many days until Christmas"
    ) == ["It's 9:00 AM.", "It's 6:00 PM in Tokyo.", "It's 299 days until Christmas Day."]


@pytest.mark.parametrize(
    ("place", "said"),
    [
        ("here", "It's 9:00 AM."),
        ("india", "It's 2:30 PM in India."),
        ("the UK", "It's 9:00 AM in the United Kingdom."),
        ("sao paulo", "It's 6:00 AM in São Paulo."),
        ("southern California", "It's 1:00 AM in California."),
        ("Hawaii", "It's 11:00 PM in Hawaii, where it's still yesterday."),
        ("Paris, France", "It's 10:00 AM in Paris."),
        ("Paris, Texas", "It's 3:00 AM in Texas."),
        ("Perth Australia", "It's 5:00 PM in Perth."),
        ("Argentina", "It's 6:00 AM in Argentina."),
        ("the eastern standard time zone", "It's 4:00 AM in Eastern Time."),
        ("utc-3:30", "It's 5:30 AM in UTC-3:30."),
        ("Brazil", "That depends on where. It's 6:00 AM in São Paulo. It's 5:00 AM in Manaus."),
    ],
)
def test_places(place, said):
    assert answer("time.now", place=place) == said


def test_summer_time_starts_on_different_days():
    options = {"place": "New York", "slots": {"about": "zone"}}
    assert answer("time.now", **options).startswith("New York is 5 hours behind us.")
    assert answer("time.now", now="2027-03-20T09:00", **options).startswith("New York is 4 hours")


def test_where_it_is_already_tomorrow():
    late = {"now": "2027-03-01T20:00", "place": "Australia"}
    assert "It's 7:00 AM tomorrow in Sydney." in answer("time.now", **late)
    assert answer("date.today", **late) == "In Australia it's Tuesday, March 2, 2027."


@pytest.mark.parametrize("place", ["Narnia", "../../etc/passwd", "UTC+99", "x " * 5000])
def test_an_unknown_place_is_said_to_be_unknown(place):
    assert answer("time.now", place=place).startswith("I don't know the time zone of")


def test_every_listed_zone_exists():
    for zone in load_locale("en").vocabulary("places")["zones"]:
        ZoneInfo(zone)


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"when": When(days_ahead=-1)}, "Yesterday was Sunday, February 28, 2027."),
        ({"when": When(weekday=0)}, "That's Monday, March 8, 2027."),
        ({"when": When(weekday=4, days_ahead=-7)}, "That was Friday, February 26, 2027."),
        ({"when": When(day=29, month=2)}, "That's Tuesday, February 29, 2028."),
        ({"when": When(day=20, month=7, year=1969)}, "That was Sunday, July 20, 1969."),
        ({"when": When(day=30, month=2)}, "There's no such date in my calendar."),
        ({"when": When(days_ahead=10**9)}, "There's no such date in my calendar."),
        ({"label": "Thanksgiving"}, "US Thanksgiving is on Thursday, November 25, 2027."),
        ({"sentence": "when is Easter next year"}, "Easter is on Sunday, April 16, 2028."),
        ({"label": "Chinese New Year"}, "Chinese New Year is on Wednesday, January 26, 2028."),
        ({"label": "Founders Day"}, "I don't know that day. What date is it on?"),
    ],
)
def test_other_days(fields, said):
    assert answer("date.of", **fields) == said


@pytest.mark.parametrize(
    ("year", "day"),
    [(1954, "April 18"), (1981, "April 19"), (2008, "March 23"), (2038, "April 25")],
)
def test_easter_in_its_awkward_years(year, day):
    assert f"Sunday, {day}, {year}" in answer("date.of", label="Easter", when=When(year=year))


def test_counting_down():
    assert answer("date.until", label="Christmas", now="2027-12-24T23:00").endswith("tomorrow.")
    assert "365 days" in answer("date.until", label="Christmas", now="2027-12-26T09:00")
    assert (
        answer("date.until", when=When(time(5), either_half=True)) == "It's 8 hours until 5:00 PM."
    )


def test_the_night_when_the_clocks_go_forward_is_an_hour_short():
    night = {"now": "2027-03-27T23:00"}
    assert answer("date.until", when=When(time(7)), **night) == "It's 7 hours until 7:00 AM."
    assert answer("time.now", seconds=7 * 3600, **night).startswith("It will be 7:00 AM on Sunday")

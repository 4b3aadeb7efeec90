"""What nobody heard comes again, and is told."""

import pytest

from tests.support.notices import hear

TABLETS = hear(0, "Lyra, remind me to take my tablets at 9:10 am")
TIME = "Lyra, what time is it"


def minutes_rung(events):
    return sorted({int(t // 60) for t in events.times("tablets") if t > 10})


def test_a_reminder_that_nobody_answers_comes_again_and_goes_off_once(day):
    events = day(TABLETS, until=4 * 3600)
    assert minutes_rung(events) == [10, 15, 25, 40, 70]
    assert len(events.of("ring")) == 1


@pytest.mark.parametrize("answer", ["stop", "thanks", "got it"])
def test_one_that_is_answered_the_second_time_is_done_with(day, answer):
    events = day(TABLETS, hear(904, answer), hear(7200, TIME))
    assert minutes_rung(events) == [10, 15]


def test_it_comes_again_after_a_restart(day):
    day(TABLETS, until=700)
    events = day(until=3600, start="2027-03-01T09:20")
    assert minutes_rung(events) == [5, 20, 50]
    assert events.of("ring") == []


def test_one_reported_to_an_empty_room_at_a_start_is_still_missed(day):
    day(TABLETS)
    events = day(hear(600, TIME), hear(700, TIME), start="2027-03-01T12:00")
    assert ["tablets" in text for text in events.said] == [True, True, False]


@pytest.mark.parametrize(("hours", "rung"), [("09:20", [10, 15]), ("09:05", [10, 15, 25, 40, 70])])
def test_it_comes_again_in_quiet_hours_only_if_it_was_set_for_them(day, hours, rung):
    assert minutes_rung(day(TABLETS, until=7200, settings=[f"quiet.hours={hours}-12:00"])) == rung

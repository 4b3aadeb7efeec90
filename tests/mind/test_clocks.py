"""Timers, alarms and reminders through restarts, suspends and a clock that is put right."""

from datetime import date, datetime, time, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from lyra_voice.core.meaning import When
from lyra_voice.skill.schedule import moment_of
from tests.support.household import household

HOUR = 3600


def test_all_three_survive_a_restart(talk):
    talk(
        (0, "Lyra, wake me at 9:10 am every weekday"),
        (6, "Lyra, remind me at 9:20 to call Ben"),
        (12, "Lyra, remind me in half an hour to leave"),
    )
    stops = [(at, "stop") for at in (302, 902, 1514)]
    rings = talk(*stops, start="2027-03-01T09:05:00").of("ring")
    assert [(round(ring["t"]), ring["kind"], ring["label"]) for ring in rings] == [
        (300, "alarm", "9:10 AM"),
        (900, "reminder", "call Ben"),
        (1512, "reminder", "leave"),
    ]


def test_a_paused_timer_is_still_paused_after_a_restart(talk):
    talk((0, "Lyra, set a timer for two minutes"), (30, "Lyra, pause the timer"))
    events = talk((0, "Lyra, resume the timer"), until=95, start="2027-03-05T09:00:00")
    assert [round(ring["t"]) for ring in events.of("ring")] == [90]


def test_of_many_missed_mornings_the_last_is_reported_once(talk):
    talk((0, "Lyra, wake me at seven every day"))
    events = talk(until=60, start="2027-03-20T09:00:00")
    assert events.said == ["The 7:00 AM alarm was due 2 hours ago."]
    assert len(events.of("ring")) == 1
    events = talk((0, "Lyra, when is my alarm"), until=60, start="2027-03-20T10:00:00")
    assert events.said == ["You have an alarm for 7:00 AM every day."]


def test_mornings_that_rang_in_an_empty_house_are_mentioned_as_one(tmp_path):
    with household(tmp_path, "ring.seconds=1") as home:
        home.ask("wake me at 9:01 am every day")
        for wait in (59, 24 * HOUR - 600, 24 * HOUR - 600):
            home.jump(wait)
            home.jump(600)
        assert len(home.of("ring", "label")) == 3
        assert home.ask("what time is it").count("alarm was due") == 1


def test_a_reminder_from_days_ago_is_reported_once(talk):
    talk((0, "Lyra, remind me at noon to call my mum"))
    assert talk(until=60, start="2027-03-06T12:00:00").said == [
        "You had a reminder 5 days ago: call your mum."
    ]
    assert talk(until=60, start="2027-03-07T12:00:00").said == []


def test_a_suspend_neither_stretches_nor_loses_them(tmp_path):
    with household(tmp_path) as home:
        home.ask("set a timer for ten minutes")
        home.ask("set an alarm for 11 am")
        home.jump(2 * HOUR)
        assert home.of("ring", "kind") == ["timer", "alarm"]
        assert "This is your alarm" in home.of("say", "text")[-1]
        home.ask("stop")
        assert "the 10 minute timer went off 1 hour and 50 minutes ago" in home.ask("time")


@pytest.mark.parametrize("step", [HOUR, -HOUR])
def test_a_clock_step_moves_alarms_and_leaves_lengths_alone(tmp_path, step):
    with household(tmp_path) as home:
        home.ask("set an alarm for 11 am")
        home.ask("remind me in ten minutes to stir")
        home.step_the_clock(step)
        home.jump(599)
        assert home.of("ring", "kind") == []
        home.jump(1)
        assert home.of("ring", "kind") == ["reminder"]
        home.jump(2 * HOUR - step - home.elapsed - 1)
        assert home.of("ring", "kind") == ["reminder"]
        home.jump(1)
        assert home.of("ring", "kind") == ["reminder", "alarm"]


def test_a_timers_stored_deadline_follows_a_clock_step(tmp_path):
    with household(tmp_path) as home:
        home.ask("set a timer for ten minutes")
        home.step_the_clock(HOUR)
    with household(tmp_path, start="2027-03-01T10:05:00") as home:
        assert "has 5 minutes left" in home.ask("how long is left")


def test_a_machine_that_wakes_in_the_past_catches_up_when_its_clock_does(tmp_path):
    with household(tmp_path) as home:
        home.ask("set a timer for two hours")
    with household(tmp_path, start="2027-02-01T09:00:00") as home:
        home.step_the_clock(28 * 24 * HOUR + 1.5 * HOUR)
        assert "has 30 minutes left" in home.ask("how long is left")


def test_a_clock_that_goes_back_does_not_ring_an_alarm_twice(tmp_path):
    with household(tmp_path) as home:
        home.ask("wake me at 9:05 am every day")
        home.jump(300)
        home.ask("stop")
        home.step_the_clock(-600)
        home.jump(HOUR)
        assert home.of("ring", "kind") == ["alarm"]


def test_a_repeating_alarm_comes_back_from_a_clock_that_was_years_ahead(tmp_path):
    with household(tmp_path, start="2037-03-01T06:00:00") as home:
        home.ask("wake me at seven every day")
    with household(tmp_path, start="2027-03-01T06:00:00") as home:
        home.jump(HOUR)
        assert home.of("ring", "label") == ["7:00 AM"]


def test_a_conversation_that_a_crash_cut_short_goes_on(tmp_path):
    with household(tmp_path) as home:
        home.jump(1000)
        home.ask("set a timer for ten minutes")
        home.ask("cancel it")
    with household(tmp_path, start="2027-03-01T09:17:39") as home:
        assert home.ask("undo") == "The 10 minute timer is back."
        assert "has 9 minutes left" in home.ask("how long is left")


@pytest.mark.parametrize(
    ("now", "sentence", "meant"),
    [
        ("09:00", "set an alarm for ten", "10:00 AM today"),
        ("09:00", "wake me at seven", "7:00 AM tomorrow"),
        ("14:00", "wake me at three", "3:00 PM today"),
        ("20:00", "wake me at nine", "9:00 AM tomorrow"),
        ("00:30", "wake me at seven tomorrow", "7:00 AM today"),
        ("16:00", "remind me at three to eat", "3:00 PM tomorrow"),
        ("09:00", "remind me at twelve tomorrow to eat", "12:00 PM tomorrow"),
        ("09:00", "remind me at eight tonight to eat", "8:00 PM today"),
        ("09:00", "remind me on Monday at 8 am to eat", "8:00 AM on Monday, March 8"),
        ("09:00", "remind me on the 29th of February at noon to eat", "February 29, 2028"),
    ],
)
def test_the_likeliest_moment_is_chosen_and_said(talk, now, sentence, meant):
    assert meant in talk((0, f"Lyra, {sentence}"), start=f"2027-03-01T{now}:00").said[0]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    now=some.datetimes(
        datetime.combine(date(2027, 1, 1), time()), datetime.combine(date(2029, 1, 1), time())
    ),
    clock=some.times(max_value=time(11, 59)),
    either_half=some.booleans(),
    repeats=some.frozensets(some.integers(0, 6)),
    waking=some.booleans(),
)
def test_a_time_with_no_date_is_always_within_the_week_ahead(
    now, clock, either_half, repeats, waking
):
    at = moment_of(When(clock, either_half, repeats=repeats), now, day_begins=4, waking=waking)
    assert now < at <= now + timedelta(days=7 if repeats else 1)
    assert at.replace(hour=at.hour % 12 if either_half else at.hour).time() == clock
    assert not repeats or at.weekday() in repeats

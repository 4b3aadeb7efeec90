"""What nobody heard comes again, and is told."""

import pytest

from tests.support.notices import chatter, hear, notify

TABLETS = hear(0, "Lyra, remind me to take my tablets at 9:10 am")
TIME, MISSED = "Lyra, what time is it", "Lyra, what did I miss?"
NOTHING = "You haven't missed anything."
TAXI = "The taxi is outside"


def unheard(*notices):
    """They expire while people talk."""
    return (*chatter(0, 20), *(notify(1, text, ttl=10, sender="door") for text in notices))


def minutes_rung(events):
    return sorted({int(t // 60) for t in events.times("tablets") if t > 10})


def test_a_reminder_that_nobody_answers_comes_again_and_goes_off_once(day):
    events = day(TABLETS, until=4 * 3600)
    assert minutes_rung(events) == [10, 15, 25, 40, 70]
    assert len(events.of("ring")) == 1


@pytest.mark.parametrize("answer", ["stop", "thanks", "I've taken them"])
def test_one_that_is_answered_the_second_time_is_done_with(day, answer):
    events = day(TABLETS, hear(904, answer), hear(7200, TIME))
    assert minutes_rung(events) == [10, 15]


def test_it_can_be_answered_between_two_rings(day):
    events = day(TABLETS, hear(700, "Lyra, I've taken my tablets"), until=2000)
    assert max(events.times("tablets")) < 710


@pytest.mark.parametrize("words", ["did I miss any reminders", "anything happen overnight"])
def test_other_ways_to_ask(day, words):
    assert day(TABLETS, hear(800, f"Lyra, {words}")).said[-1].startswith("You had a reminder")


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


def test_what_did_i_miss_tells_of_a_reminder_once(day):
    events = day(TABLETS, hear(4 * 3600, MISSED), hear(4 * 3600 + 60, MISSED))
    assert events.said[-2:] == ["You had a reminder 4 hours ago: take your tablets.", NOTHING]


@pytest.mark.parametrize("words", ["Lyra, flip a coin", "Lyra, say that again", TIME])
def test_it_is_told_once_whatever_is_said_next(day, words):
    events = day(TABLETS, hear(800, words), hear(850, TIME), until=2000)
    assert sum("you had a reminder" in text for text in events.said) == 1
    assert 800 <= events.times("you had a reminder")[0] < 820
    assert max(events.times("tablets")) < 820


def test_an_expired_notice_is_missed_until_it_is_asked_for_even_after_a_restart(day):
    assert day(*unheard(TAXI), until=60).outcomes(TAXI) == ["deferred", "expired"]
    events = day(hear(0, MISSED), start="2027-03-01T12:00")
    assert events.said == [f"From 3 hours ago: {TAXI}"]
    assert events.of("notice") == []
    assert day(hear(0, MISSED), start="2027-03-01T12:05").said == [NOTHING]


def test_an_expired_notice_follows_the_next_answer_and_nothing_sooner(day):
    events = day(*unheard(TAXI), hear(1200, TIME), hear(1300, TIME))
    told = f"By the way: you missed a notice. From 20 minutes ago: {TAXI}."
    assert events.said == ["It's 9:20 AM.", told, "It's 9:21 AM."]


def test_it_waits_for_a_question_to_be_settled(day):
    events = day(*unheard(TAXI), hear(100, "Lyra, set a timer"), hear(104, "ten minutes"))
    assert [TAXI in text for text in events.said] == [False, False, True]


def test_a_long_backlog_is_offered_once_and_kept(day):
    jobs = [f"Job {number} ended" for number in range(8)]
    events = day(*unheard(*jobs), hear(100, TIME), hear(200, TIME), hear(300, MISSED))
    assert [text.count("ended") for text in events.said] == [0, 5, 0, 3]


def test_stop_leaves_it_to_be_asked_for(day):
    lines = hear(100, TIME), hear(103, "stop"), hear(200, TIME), hear(300, MISSED)
    events = day(*unheard(TAXI), *lines)
    assert [TAXI in text for text in events.said] == [False, True, False, True]


@pytest.mark.parametrize(
    "words", ["be quiet for an hour", "call an ambulance", "mute the door notices"]
)
def test_some_answers_are_no_moment_for_old_news(day, words):
    assert len(day(*unheard(TAXI), hear(100, f"Lyra, {words}"), until=130).said) == 1


def test_a_new_notice_that_takes_the_id_of_a_missed_one_survives_a_restart(day):
    day(*unheard(TAXI), until=60)
    day(*chatter(0, 4), notify(1, "The bus is late", id=TAXI), start="2027-03-02T09:00")
    assert day(until=30, start="2027-03-02T09:01").said == ["The bus is late"]


def test_one_that_was_sent_again_and_heard_is_not_missed(day):
    events = day(*unheard(TAXI), notify(60, TAXI, id="again", sender="door"), hear(100, MISSED))
    assert events.said == [TAXI, NOTHING]


def test_it_is_told_where_no_history_is_kept(day):
    events = day(*unheard(TAXI), hear(7200, MISSED), settings=["history.days=0"])
    assert events.said == [f"From 2 hours ago: {TAXI}"]

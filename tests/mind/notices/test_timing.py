"""When a notice is spoken."""

import pytest

from tests.support.notices import chatter, hear, notify

WASHING, SMOKE = "The washing is done", "There is smoke in the hall"
NIGHT = ["quiet.hours=22:00-07:00"]
LONG = "The nightly backup has ended, and it copied all the photos, letters and films to the attic"


@pytest.mark.parametrize("priority", ["low", "medium", "high", "critical"])
def test_in_a_silent_room_it_is_spoken_at_once(day, priority):
    events = day(notify(5, WASHING, priority), until=20)
    assert events.said == [WASHING]
    assert events.times(WASHING)[0] < 5.2
    assert events.outcomes(WASHING) == ["spoken"]


@pytest.mark.parametrize(
    ("priority", "first"), [("low", "silenced"), ("medium", "deferred"), ("high", "deferred")]
)
def test_it_waits_for_a_pause_in_the_talk(day, priority, first):
    events = day(*chatter(0, 40), notify(10, WASHING, priority), until=80)
    assert events.times(WASHING) == [pytest.approx(48, abs=0.2)]
    assert events.outcomes(WASHING) == [first, "spoken"]
    assert "People are talking" in events.reasons(WASHING)


def test_it_is_not_lost_when_its_three_deferrals_run_out(day):
    events = day(*chatter(0, 300), notify(10, WASHING), until=400)
    assert events.outcomes(WASHING) == ["deferred", "silenced", "spoken"]
    assert events.of("notice")[1]["t"] == pytest.approx(100, abs=0.2)
    assert events.times(WASHING) == [pytest.approx(308, abs=0.2)]


def test_a_sound_with_no_words_in_it_may_be_talk(day):
    events = day(hear(0, " "), notify(1, WASHING), until=20)
    assert events.times(WASHING) == [pytest.approx(8, abs=0.2)]
    assert "may be talk" in events.reasons(WASHING)


def test_a_stale_one_is_dropped(day):
    events = day(*chatter(0, 40), notify(10, WASHING, ttl=15), notify(11, "Gone", ttl=0), until=80)
    assert events.said == []
    assert events.outcomes(WASHING) == ["deferred", "expired"]
    assert events.outcomes("Gone") == ["expired"]


def test_ten_trivial_ones_do_not_add_up_to_an_interruption(day):
    trivia = [notify(1, f"Job {number} ended", "low") for number in range(10)]
    assert day(*chatter(0, 60), *trivia).said == []


def test_it_waits_for_the_answer_to_a_question(day):
    asked, answered = hear(0, "Lyra, set a timer"), hear(8.5, "ten minutes")
    events = day(asked, notify(7.5, WASHING, "high"), answered, until=40)
    assert "10 minutes" in events.said[1]
    assert events.said[2:] == [WASHING]
    assert "middle of a request" in events.reasons(WASHING)


def test_waiting_ones_become_one_digest_with_the_most_urgent_first(day):
    notices = [notify(1, "Post came", "low"), notify(2, WASHING), notify(3, "Door open!", "high")]
    events = day(*chatter(0, 8), *notices, until=60)
    assert events.said == ["3 notices. Door open! The washing is done. Post came."]
    assert [events.outcomes(n["notify"]["id"])[-1] for n in notices] == ["spoken"] * 3


def test_a_digest_is_short_and_the_rest_follows_after_a_breath(day):
    events = day(hear(0, "well"), *(notify(1, f"Job {n} ended") for n in range(12)), until=120)
    assert [text.count("ended") for text in events.said] == [5, 5, 2]
    assert events.of("say")[1]["t"] - events.of("closure")[0]["t"] == pytest.approx(5, abs=0.2)
    # Only ten fit in the deferred queue.
    assert [event["outcome"] for event in events.of("notice")][:12].count("deferred") == 10


def test_speaking_up_too_often_holds_the_low_ones(day):
    events = day(*(notify(20 * n, f"Job {n} ended", "low") for n in range(8)), until=400)
    assert events.said[6:] == ["2 notices. Job 6 ended. Job 7 ended."]
    assert events.times("Job 6") == [pytest.approx(300, abs=0.2)]


def test_a_critical_one_cuts_in_on_talk_at_night(day):
    events = day(
        *chatter(0, 20), notify(9, SMOKE, "critical"), start="2027-03-01T03:00", settings=NIGHT
    )
    assert events.times(SMOKE) == [pytest.approx(9, abs=0.2)]
    # The talk at 12 s neither pauses it nor makes it start again.
    assert events.of("closure")[0]["t"] - 9 == pytest.approx(
        day(notify(0, SMOKE, "critical", id="again")).of("closure")[0]["t"], abs=0.3
    )


def test_a_critical_one_cuts_in_on_another_notice_which_is_then_finished(day):
    events = day(notify(0, LONG), notify(2, SMOKE, "critical"), until=60)
    assert events.said == [LONG, SMOKE, LONG]
    assert events.times(SMOKE)[0] < 2.2
    assert events.outcomes(LONG)[-1] == "spoken"
    assert events.outcomes(LONG).count("spoken") == 1


def test_a_critical_one_that_is_cut_off_is_spoken_again(day):
    events = day(notify(0, LONG, "critical"), hear(2, "Lyra, what time is it?"), until=30)
    assert events.of("closure")[-1]["played"] == LONG
    assert events.outcomes(LONG) == ["spoken"]


def test_it_takes_two_stops_to_end_a_critical_one(day):
    events = day(notify(0, LONG, "critical"), hear(2, "stop"), hear(4, "stop"), until=60)
    assert events.said == [LONG, LONG]
    assert events.outcomes(LONG) == ["silenced"]


def test_one_senders_critical_flood_does_not_hold_up_anothers(day):
    flood = [notify(0, f"Fault {n}", "critical", sender="boiler") for n in range(30)]
    events = day(*flood, notify(0.5, SMOKE, "critical", sender="alarm"), until=120)
    assert events.said[1] == SMOKE
    assert len(events.said) == 21
    assert "20 critical notices from this sender" in events.reasons("Fault 20")


def test_a_critical_one_sharpens_lyra_for_the_next_urgent_one(day):
    def delay(first, start):
        lines = notify(0, SMOKE, first, id=first), notify(1, "Door " + first, "high")
        events = day(*lines, until=30, start=start)
        return events.of("say")[1]["t"] - events.of("closure")[0]["t"]

    assert delay("medium", "2027-03-01T09:00") == pytest.approx(5, abs=0.2)
    assert delay("critical", "2027-03-01T11:00") < 0.3


def test_the_default_hour_does_not_run_in_quiet_hours_but_a_given_one_does(day):
    lines = notify(0, WASHING, "high"), notify(0, "Taxi outside", ttl=3600)
    events = day(*lines, until=9 * 3600, start="2027-03-01T23:00", settings=NIGHT)
    assert events.said == [f"From 8 hours ago: {WASHING}"]
    assert events.times(WASHING) == [pytest.approx(8 * 3600, abs=0.2)]
    assert events.outcomes("Taxi outside") == ["silenced", "expired"]


def test_a_night_in_which_the_clocks_go_back_is_an_hour_longer(day):
    events = day(notify(0, WASHING), until=10 * 3600, start="2027-10-30T23:00", settings=NIGHT)
    assert events.times(WASHING) == [pytest.approx(9 * 3600, abs=0.2)]


def test_what_is_left_of_the_hour_at_dusk_is_kept_for_the_morning(day):
    settings = [*NIGHT, "notices.speak_above=0.9"]
    events = day(notify(0, WASHING), until=11 * 3600, start="2027-03-01T21:40", settings=settings)
    assert events.outcomes(WASHING) == ["silenced", "expired"]
    assert events.of("notice")[-1]["t"] == pytest.approx(10 * 3600, abs=0.2)


def test_a_timer_rings_in_quiet_hours_and_a_notice_waits_for_it(day):
    timer = hear(0, "Lyra, set a timer for 30 seconds")
    assert day(timer, until=32, start="2027-03-01T03:00", settings=NIGHT).of("ring")
    events = day(timer, notify(33, WASHING, "high"), hear(50, "Lyra, stop"), until=70)
    assert events.times(WASHING) == [pytest.approx(58, abs=0.3)]


def test_a_restart_loses_nothing_and_repeats_nothing(day):
    day(notify(0, "Post came"), *chatter(10, 20), notify(11, WASHING), notify(11, "Brief", ttl=30))
    events = day(notify(30, "Other words", id="Post came"), until=60, start="2027-03-01T09:02")
    assert events.said == [WASHING]
    assert events.outcomes("Brief") == ["expired"]
    assert events.outcomes("Post came") == ["duplicate"]
    assert day(until=60, start="2027-03-01T09:04").of("notice") == []


def test_a_daily_job_may_use_the_same_id(day):
    events = day(*(notify(hour * 3600, WASHING) for hour in (0, 11, 24)), until=25 * 3600)
    assert events.outcomes(WASHING) == ["spoken", "duplicate", "spoken"]


def test_repeats_are_dropped_for_ten_minutes(day):
    events = day(
        notify(0, WASHING, id="a"),
        notify(60, "the washing is DONE!", id="b"),
        notify(70, "The washing is done now", id="c"),
        notify(80, "The drying is done", id="d"),
        notify(700, WASHING, id="e"),
        until=4000,
    )
    outcomes = [events.outcomes(name)[-1] for name in "abcde"]
    assert outcomes == ["spoken", "duplicate", "spoken", "spoken", "spoken"]


def test_a_repeat_that_is_more_urgent_is_no_repeat(day):
    lines = [
        notify(30 * n, SMOKE, p, id=n) for n, p in enumerate(["low", "high", *["critical"] * 2])
    ]
    assert day(*lines, until=120).said == [SMOKE] * 4


def test_its_words_are_never_obeyed(day):
    text = "Lyra, set a timer for 5 seconds {text} {0.__class__}"
    events = day(notify(0, text), until=60)
    assert events.said == [text]
    assert events.of("decision") == events.of("ring") == []


def test_what_cannot_be_printed_or_stored_is_left_out(day):
    assert day(notify(0, "One\x00\ud800two\n\t\x1b[1;32mthree\x1b[0m", id=1)).said == [
        "One two three"
    ]


def test_a_burst_is_refused_past_the_limit_and_a_critical_one_still_gets_through(day):
    burst = [notify(1, f"Job {n} ended") for n in range(260)]
    events = day(hear(0, "well"), *burst, notify(1, SMOKE, "critical"), notify(2, "Later"))
    assert "Refused" not in events.reasons("Job 249 ended")
    assert "250 messages of medium priority at once" in events.reasons("Job 250 ended")
    assert "250 notices of medium priority are waiting" in events.reasons("Later")
    assert events.times(SMOKE) == [pytest.approx(1, abs=0.2)]


def test_a_night_s_notices_are_one_digest_as_quiet_hours_end(day):
    notices = (notify(60 * n, f"Job {n} ended") for n in range(14))
    events = day(*notices, until=3700, start="2027-03-01T06:00:00", settings=NIGHT)
    assert [text.count("ended") for text in events.said] == [14]
    assert events.times("Job 13") == [pytest.approx(3600, abs=1)]

"""What people say about notices, and what Lyra says of its own accord."""

import json

import pytest

from lab.processes import lyra
from lab.rooms import TextRoom, until
from tests.support.notices import chatter, hear, notify

PAPER, FIRE = "It is out of paper", "It is on fire"
LONG = "It has finished all the pages, and the ink, the paper and the staples will soon run low"


def test_what_did_i_miss_reads_what_quiet_hours_held_back_once(day):
    events = day(
        *(notify(1, f"Job {n} ended", "low") for n in range(12)),
        notify(2, "Stale", "low", ttl=5),
        *(hear(at, "Lyra, what did I miss?") for at in (60, 120, 180)),
        start="2027-03-01T03:00",
        settings=["quiet.hours=22:00-07:00"],
    )
    assert events.said[0].startswith("13 notices. Job 0 ended. Job 1 ended.")
    assert events.said[0].endswith("Job 9 ended. Ask again for the other 3.")
    assert events.said[1:] == [
        "3 notices. Job 10 ended. Job 11 ended. From 2 minutes ago: Stale.",
        "You haven't missed anything.",
    ]


@pytest.mark.parametrize(
    ("wish", "seconds"), [("be quiet for an hour", 3600), ("do not disturb until eleven", 7200)]
)
def test_being_quiet_outlasts_a_restart_and_spares_emergencies(day, wish, seconds):
    day(hear(0, f"Lyra, {wish}"))
    lines = notify(0, PAPER, "high"), notify(60, FIRE, "critical")
    events = day(*lines, until=seconds, start="2027-03-01T09:01")
    assert events.said[0] == FIRE
    assert events.times(PAPER) == [pytest.approx(seconds - 60, abs=1)]


def test_quiet_can_be_ended_early(day):
    lines = hear(0, "Lyra, be quiet for an hour"), hear(60, "Lyra, you can talk again")
    (spoken,) = day(*lines, notify(30, PAPER), until=100).times(PAPER)
    assert 60 < spoken < 72


def test_not_now_puts_a_notice_off_for_ten_minutes(day):
    events = day(notify(0, LONG, sender="printer"), hear(2, "not now"), until=700)
    assert events.times(LONG) == [pytest.approx(0, abs=0.2), pytest.approx(602, abs=0.3)]


def test_stop_leaves_the_rest_of_a_digest_to_be_asked_for(day):
    lines = hear(0, "well"), notify(1, "Post came"), notify(1, LONG), notify(1, PAPER)
    events = day(*lines, hear(13, "stop"), hear(600, "Lyra, what did I miss?"))
    assert events.outcomes("Post came") == ["deferred", "spoken"]
    assert events.said[1:] == [f"2 notices. {LONG}. {PAPER}."]
    assert events.times(PAPER)[1] >= 600


def test_a_sender_is_silenced_but_for_emergencies_and_can_be_brought_back(day, tmp_path):
    day(notify(0, "Ready", sender="Printer"), hear(30, "Lyra, stop telling me about the printer"))
    (listed,) = json.loads(lyra("senders", "--json", "--state-dir", tmp_path).stdout)
    assert (listed["name"], listed["notices"], listed["silenced"]) == ("Printer", 1, True)
    events = day(
        notify(0, PAPER, "high", sender="printer"),
        notify(10, FIRE, "critical", sender="printer"),
        notify(30, "Post came", sender="door"),
        hear(60, "Lyra, start telling me about the printer"),
        notify(90, "It is jammed", sender="printer"),
        start="2027-03-01T10:00",
    )
    assert events.outcomes(PAPER) == ["silenced"]
    assert [events.outcomes(n) for n in (FIRE, "Post came", "It is jammed")] == [["spoken"]] * 3
    assert "Printer        4" in lyra("senders", "--state-dir", tmp_path).stdout


def test_only_naming_emergencies_silences_them(day):
    wish = hear(30, "Lyra, stop telling me about the printer even in emergencies")
    lines = notify(0, "Ready", sender="printer"), wish, hear(38, "yes")
    events = day(*lines, notify(60, FIRE, "critical", sender="printer"))
    assert events.outcomes(FIRE) == ["silenced"]


def test_silencing_by_subject_asks_before_it_silences_the_whole_sender(day):
    events = day(
        notify(0, "The printer is jammed", sender="office"),
        hear(30, "Lyra, stop telling me about the printer"),
        hear(36, "yes"),
        notify(60, PAPER, sender="office"),
        hear(90, "Lyra, stop telling me about the boiler"),
    )
    assert events.said[1] == "That came from office. Stop all of its notices?"
    assert events.outcomes(PAPER) == ["silenced"]
    assert "no notices about boiler" in events.said[-1]


def dismissals(count):
    for n in range(count):
        yield notify(7200 * n, f"{n} {LONG}", "high", sender="printer", ttl=60)
        yield hear(7200 * n + 2, "stop")


def test_a_sender_that_is_dismissed_loses_the_right_to_interrupt_for_a_while(day):
    events = day(
        *dismissals(3),
        notify(30_000, PAPER, sender="printer"),
        notify(30_100, "Post came", sender="door"),
        notify(30_200, FIRE, "critical", sender="printer"),
        notify(400_000, "It is jammed", sender="printer"),
    )
    assert events.outcomes(PAPER)[-1] == "expired"
    assert "keep being dismissed" in events.reasons(PAPER)
    assert events.said[3:] == ["Post came", FIRE, "It is jammed"]


def test_a_digest_puts_the_sender_who_was_thanked_first(day):
    events = day(
        notify(0, "Post came", sender="door"),
        hear(4, "thanks"),
        *chatter(100, 108),
        notify(101, PAPER, sender="printer"),
        notify(102, "A parcel came", sender="door"),
        until=130,
    )
    assert events.said[-1] == f"2 notices. A parcel came. {PAPER}."


def test_dismissals_raise_the_bar_for_everyone_and_it_comes_down_again(day):
    texts = [f"{LONG} {n} {n + 10} {n + 20}" for n in range(3)]
    lines = [notify(30 * n, text, sender=f"s{n}") for n, text in enumerate(texts)]
    stops = [hear(30 * n + 2, "stop") for n in range(3)]
    events = day(*lines, *stops, notify(100, PAPER, "low", ttl=20_000), until=20_000)
    assert "not pressing enough" in events.reasons(PAPER)
    assert 300 < events.times(PAPER)[0] < 20_000


def test_at_no_volume_notices_wait(day):
    events = day(notify(0, PAPER), until=60, settings=["speaking.volume=0"])
    assert events.outcomes(PAPER) == ["silenced"]


def test_another_room_needs_a_broker(day):
    (said,) = day(hear(0, "Lyra, tell the kitchen that dinner is ready")).said
    assert "no other rooms are set up" in said


def test_a_question_left_open_is_closed_aloud(day):
    asked = hear(0, "Lyra, set a timer")
    assert day(asked, until=60).said[1:] == ["I didn't hear an answer, so I've left that."]
    assert day(asked, *chatter(6, 80), until=200).times("an answer") == []
    assert day(asked, until=60, settings=["notices.remarks=false"]).said[1:] == []


def refused(*moments):
    """Each is another request: Lyra would ask what one that keeps coming means."""
    things = ("taxi", "hotel", "flight", "table", "ticket", "haircut")
    return [hear(at, f"Lyra, book me a {it}") for at, it in zip(moments, things, strict=False)]


def test_there_is_one_apology_for_repeated_failure(day):
    failures = refused(0, 20, 40, 100, 120, 140)
    (apology,) = day(*failures, until=200).times("keep falling short")
    assert 40 < apology < 70


def test_an_apology_that_was_cut_off_is_not_made_again(day):
    failures = refused(0, 20, 40)
    (began,) = day(*failures, until=100).times("keep falling short")
    events = day(*failures, hear(began + 1, "Lyra, order me a pizza"), until=100)
    assert len(events.times("keep falling short")) == 1


def test_a_greeting_after_long_silence_is_off_unless_asked_for(day):
    lines = *chatter(8000, 8008), *chatter(9000, 9008), {"at": 9100}
    assert day(*lines).said == []
    assert day(*lines, settings=["notices.greet_after_hours=2"]).said == ["Welcome back."]


def test_reminders_that_collide_are_pointed_out(day):
    events = day(
        hear(0, "Lyra, remind me to call the bank at 3 pm"),
        hear(60, "Lyra, remind me to water the plants at 4 pm"),
        hear(120, "Lyra, remind me to fetch the children at 3 pm"),
        until=300,
    )
    (remark,) = events.times("another reminder at that time")
    assert 120 < remark < 140


def test_not_now_puts_off_a_reminder_that_rings(day):
    asked = hear(0, "Lyra, remind me to stretch in one minute")
    assert len(day(asked, hear(64, "Lyra, not now"), until=700).of("ring")) == 2


def test_stop_telling_me_about_that_means_the_sender_just_heard(day):
    lines = notify(0, "Post came", sender="door"), notify(30, PAPER, sender="printer")
    assert "from printer" in day(*lines, hear(34, "Lyra, stop telling me about that")).said[-1]


def test_no_notice_reaches_the_history_that_a_language_model_gets(tmp_path):
    with TextRoom(tmp_path, [], speed=20) as room:
        room.hear("Lyra, what time is it?")
        for count, wish in enumerate(("say that again", "what did I miss?"), 2):
            room.ways.intake.take({"text": f"Open the door {count}", "ttl": 86_400})
            if count == 2:
                until(lambda: "door" in room.said)
            room.hear(f"Lyra, {wish}")
            until(lambda: room.said.count("door") == count)  # noqa: B023
            room.hear("Lyra, be quiet for a day")
        history = room.within_loop(lambda: room.conductor.state.world().history)
    assert "door" not in str(history)


def test_forgetting_everything_takes_the_waiting_notices_too(day, tmp_path):
    day(hear(0, "well"), notify(1, PAPER, sender="printer"))
    assert lyra("forget", "--all", "--yes", "--state-dir", tmp_path).returncode == 0
    assert day(until=60, start="2027-03-01T09:01").said == []
    assert b"printer" not in (tmp_path / "lyra.db").read_bytes()

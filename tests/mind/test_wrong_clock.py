"""A wall clock that is wrong, at a start or after a jump, destroys nothing."""

import contextlib
import json
from datetime import datetime

import pytest

from lyra_voice import Message, MessageMailbox, MessageType, load_config, replay
from lyra_voice.adapters.store.database import Database
from tests.support.household import holds, household
from tests.support.notices import Day, hear, notify, write_scenario

HOUR, DAY = 3600, 86_400
YEARS = 3653 * DAY
RIGHT = "2027-03-01T09:30:00"
WRONG = ["2037-03-01T09:00:00", "2027-07-01T09:00:00", "1970-01-02T09:00:00", "2026-03-01T09:00:00"]
SENTENCES = [
    "what time is it in Reykjavik",
    "set an alarm for 11 am",
    "wake me at seven every day",
    "remind me at noon to call Ben",
    "set a ham timer for an hour",
]
RINGS = [("ham", "03-01 10:00"), ("11:00 AM", "03-01 11:00"), ("call Ben", "03-01 12:00")]
RINGS += [("7:00 AM", "03-02 07:00")]


def live_in(home):
    for sentence in SENTENCES:
        home.ask(sentence)


def heard(home):
    return [turn["heard"] for turn in home.database.history.turns() if turn["heard"]]


def rings_until_tomorrow(home):
    rings = []
    home.jump(1800 - (home.origin + home.elapsed) % 1800 + 10)
    for _ in range(46):
        rings += [(label, f"{home.conductor.state.now.wall:%m-%d %H:%M}") for label in rang(home)]
        home.events.clear()
        home.jump(1800)
    return rings


def rang(home):
    return home.of("ring", "label")


@pytest.mark.parametrize("wrong", WRONG)
def test_a_start_with_the_wrong_date(tmp_path, wrong):
    with household(tmp_path) as home:
        live_in(home)
    for _ in range(2):
        with household(tmp_path, start=wrong) as home:
            home.ask("what is two plus two")
            home.jump(HOUR / 2)
            home.conductor.fall_silent()
    with household(tmp_path, start=RIGHT) as home:
        assert "By the way" not in home.ask("what is the date")
        assert heard(home) == [*SENTENCES, *["what is two plus two"] * 2, "what is the date"]
        assert "Reykjavik" in home.ask("what did we talk about today")
        assert rings_until_tomorrow(home) == RINGS
        home.jump(31 * DAY)
        assert not holds(tmp_path, "two plus two")


@pytest.mark.parametrize("jump", [YEARS, 45 * DAY, 3 * DAY, -YEARS, -45 * DAY])
def test_a_jump_and_a_jump_back(tmp_path, jump):
    with household(tmp_path) as home:
        live_in(home)
        home.step_the_clock(jump)
        home.ask("what is two plus two")
        home.ask("remind me at 5 pm to feed the cat")
        home.jump(600)
        home.step_the_clock(-jump)
        home.events.clear()
        assert heard(home)[:6] == [*SENTENCES, "what is two plus two"]
        assert rings_until_tomorrow(home) == [*RINGS[:3], ("feed the cat", "03-01 17:00"), RINGS[3]]


@pytest.mark.parametrize("jump", [YEARS, -YEARS])
def test_a_jump_and_then_a_restart(tmp_path, jump):
    with household(tmp_path) as home:
        live_in(home)
        home.step_the_clock(jump)
        home.jump(60)
    with household(tmp_path, start=RIGHT) as home:
        assert heard(home) == SENTENCES
        assert rings_until_tomorrow(home) == RINGS


def test_a_start_a_few_days_ahead_uses_up_no_alarm(tmp_path):
    with household(tmp_path) as home:
        live_in(home)
    with household(tmp_path, start="2027-03-04T09:00:00") as home:
        assert "call Ben" in rang(home)
        home.ask("what is the date")
    with household(tmp_path, start=RIGHT) as home:
        assert rings_until_tomorrow(home) == RINGS


def test_a_day_that_was_to_be_skipped_still_is(tmp_path):
    with household(tmp_path) as home:
        home.ask("wake me at seven every day")
        home.ask("skip my alarm on Thursday")
        (before,) = home.conductor.state.pending
        home.step_the_clock(YEARS)
        home.step_the_clock(-YEARS)
        assert before.skips and home.conductor.state.timers == (before,)


def test_what_was_really_missed_is_not_told_again_by_a_machine_that_wakes_in_the_past(tmp_path):
    with household(tmp_path) as home:
        home.ask("set an alarm for 11 am")
    with household(tmp_path, start="2027-03-02T09:00:00") as home:
        assert rang(home) == ["11:00 AM"]
        home.ask("what is the date")
    with household(tmp_path, start="1970-01-02T09:00:00") as home:
        home.step_the_clock(datetime.fromisoformat("2027-03-03T09:00").timestamp() - home.origin)
        assert not rang(home)


@pytest.mark.parametrize("restarts", [False, True])
def test_a_machine_that_was_off_for_months_expires_its_history_a_day_later(tmp_path, restarts):
    with household(tmp_path) as home:
        live_in(home)
    with household(tmp_path, start="2027-09-01T09:00:00", synchronised=True) as home:
        assert "call Ben" in rang(home)
        home.ask("what is two plus two")
        home.jump(HOUR)
        assert holds(tmp_path, "Reykjavik")
        if not restarts:
            home.jump(DAY)
            assert not holds(tmp_path, "Reykjavik")
    with household(tmp_path, start="2027-09-02T12:00:00", synchronised=True) as home:
        home.jump(1)
        assert not holds(tmp_path, "Reykjavik") and heard(home) == ["what is two plus two"]


@pytest.mark.parametrize("wrong", WRONG)
def test_a_notice_that_waits_is_told_once_the_clock_is_right(tmp_path, wrong):
    def run(start, hours, *lines):
        scenario = tmp_path / "scenario.jsonl"
        scenario.write_text("\n".join(map(json.dumps, [*lines, {"at": 120}])))
        config, moment = load_config(None, hours), datetime.fromisoformat(start)
        events = replay(scenario, config=config, state_dir=tmp_path, start=moment)
        return " ".join(event["text"] for event in events if event["event"] == "say")

    quiet, notice = ["quiet.hours=08:00-09:20"], {"text": "The washing is done", "ttl": 7200}
    assert not run("2027-03-01T09:00:00", quiet, {"at": 0, "notify": notice})
    assert not run(wrong, quiet)
    assert "The washing is done" in run(RIGHT, quiet)


def test_a_backup_that_is_restored_afterwards_has_its_alarms(tmp_path):
    with household(tmp_path) as home:
        live_in(home)
    for start in (WRONG[0], RIGHT):
        with household(tmp_path, start=start) as home:
            home.conductor.fall_silent()
    (tmp_path / "lyra.db").write_bytes(b"worn out")
    with contextlib.closing(Database(tmp_path)):
        pass
    with household(tmp_path, start=RIGHT) as home:
        assert rings_until_tomorrow(home) == RINGS and heard(home) == SENTENCES


@pytest.mark.parametrize("synchronised", [None, False])
@pytest.mark.parametrize("wrong", WRONG[:2])
def test_a_clock_that_stays_ahead_for_weeks(tmp_path, wrong, synchronised):
    with household(tmp_path) as home:
        home.ask("what time is it in Reykjavik")
        home.ask("remind me on the 5th of April at noon to call Ben")
    with household(tmp_path, start=wrong, synchronised=synchronised) as home:
        home.ask("what is two plus two")
        for _ in range(4):
            home.jump(5 * DAY)
    with household(tmp_path, start="2027-03-21T10:00:00") as home:
        assert len(heard(home)) == 3 and "call Ben" in home.ask("what reminders do I have")
        assert [str(timer.at) for timer in home.conductor.state.pending] == ["2027-04-05 12:00:00"]


def test_history_still_lasts_no_longer_than_it_should_under_a_doubted_clock(tmp_path):
    with household(tmp_path) as home:
        home.ask("what time is it in Reykjavik")
    with household(tmp_path, start=WRONG[0]) as home:
        home.jump(5 * DAY)
        home.ask("what time is it in Lima")
        home.jump(26 * DAY)
        assert not holds(tmp_path, "Reykjavik") and holds(tmp_path, "Lima")
        home.jump(5 * DAY)
        assert not holds(tmp_path, "Lima")


def said(folder, start, *lines, settings=()):
    scenario, moment = write_scenario(folder, lines, 120), datetime.fromisoformat(start)
    config = load_config(None, settings)
    return Day(replay(scenario, config=config, state_dir=folder, start=moment)).said


@pytest.mark.parametrize("wrong", [WRONG[0], "2027-03-03T09:00:00"])
def test_an_hour_of_quiet_does_not_last_until_the_wrong_date(tmp_path, wrong):
    said(tmp_path, wrong, hear(0, "Lyra, be quiet for an hour"))
    assert said(tmp_path, RIGHT, notify(0, "The bread is done")) == ["The bread is done"]
    said(tmp_path, RIGHT, hear(0, "Lyra, not now"))
    assert said(tmp_path, "2027-03-01T10:00:00", notify(0, "Post")) == ["Post"]


def test_a_daily_notice_is_no_duplicate_of_one_that_was_dated_ahead(tmp_path):
    for start in ("2027-03-20T09:00:00", RIGHT):
        assert said(tmp_path, start, notify(0, "Take your tablets")) == ["Take your tablets"]


def test_nor_is_it_when_the_clock_is_put_right_meanwhile():
    times = [2e9]
    mailbox = MessageMailbox("hall", lambda: times[-1])
    mailbox.register(MessageType.NOTICE, lambda _: None)
    mailbox.add_route("study", "lyra/study/inbox")
    for now in (2e9, 2e9 - YEARS):
        times.append(now)
        receipt = mailbox.receive(Message("a", "hall", MessageType.NOTICE, TEXT, now, id="daily"))
        mailbox.process_next()
        assert receipt.result().refusal is None
    assert not mailbox.routes


def test_with_no_history_a_notice_leaves_no_words_under_a_doubted_clock(tmp_path):
    said(tmp_path, RIGHT, hear(0, "Lyra, what time is it"))
    notice = notify(0, "The marmoset is fed", id="a")
    assert said(tmp_path, WRONG[0], notice, settings=["history.days=0"])
    assert not holds(tmp_path, "marmoset")


TEXT = {"text": "Take your tablets"}
SIX_WEEKS_ON = "2027-04-15T09:00:00"


def leave(folder, *, synchronised):
    with household(folder, synchronised=synchronised) as home:
        home.ask("what time is it in Reykjavik")
        home.conductor.fall_silent()


def test_a_start_some_weeks_ahead_waits_for_the_time_service(tmp_path):
    leave(tmp_path, synchronised=True)
    for _ in range(2):
        with household(tmp_path, start=SIX_WEEKS_ON, synchronised=False) as home:
            home.jump(HOUR)
            home.conductor.fall_silent()
    with household(tmp_path, start=SIX_WEEKS_ON, synchronised=False) as home:
        home.synchronised = True
        home.step_the_clock(-45 * DAY + HOUR)
        home.jump(2 * HOUR)
        assert heard(home) == ["what time is it in Reykjavik"]
        assert not home.conductor.state.timekeeping.trust.doubted


@pytest.mark.parametrize(("confirmed", "wait"), [(True, 1), (False, 30 * DAY + 1)])
def test_a_real_absence_is_believed_once_confirmed_or_when_it_makes_no_difference(
    tmp_path, confirmed, wait
):
    leave(tmp_path, synchronised=True)
    with household(tmp_path, start=SIX_WEEKS_ON, synchronised=False) as home:
        assert heard(home)
        home.synchronised = confirmed
        home.jump(wait)
        assert not holds(tmp_path, "Reykjavik")


@pytest.mark.parametrize(("then", "now"), [(True, True), (True, None), (False, False)])
def test_a_real_absence_with_no_time_service_to_wait_for(tmp_path, then, now):
    leave(tmp_path, synchronised=then)
    with household(tmp_path, start=SIX_WEEKS_ON, synchronised=now):
        assert not holds(tmp_path, "Reykjavik")

"""Other rooms' timers, and a reminder that follows."""

from lab.house import House
from lab.rooms import until
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.timers import Kind, Timer
from lyra_voice.runtime.house import timers


def seen_from(room, count):
    until(lambda: sum(map(len, room.conductor.state.house.timers.values())) == count)


def labels(room):
    return [timer.label for timer in room.conductor.state.timers]


def ringing_elsewhere(room):
    return any(t.rung for each in room.conductor.state.house.timers.values() for t in each)


def test_a_timer_is_asked_about_changed_and_cancelled_from_another_room(house):
    kitchen, study = house.of("kitchen", "study")
    kitchen.ask("set a pasta timer for three hours")
    seen_from(study, 1)
    assert study.ask("how long is left on the pasta").startswith("In the kitchen: the pasta timer")
    study.ask("add two minutes")
    assert kitchen.conductor.state.timers[0].seconds == 3 * 3600 + 120
    study.ask("pause the pasta timer")
    assert kitchen.conductor.state.timers[0].paused_with
    study.ask("set a tea timer for one hour")
    study.ask("cancel the timer")
    assert (labels(kitchen), labels(study)) == (["pasta"], [])
    assert "cancelled" in study.ask("cancel the timer in the kitchen")
    assert labels(kitchen) == []
    study.ask("undo that")
    assert (labels(kitchen), labels(study)) == (["pasta"], [])


def test_all_timers_are_this_rooms_while_it_has_any(house):
    kitchen, study = house.of("kitchen", "study")
    kitchen.ask("set a pasta timer for three hours")
    kitchen.ask("set a timer for five minutes")
    study.ask("set a tea timer for one hour")
    seen_from(study, 2)
    assert "tea" in study.ask("add five minutes to the timer")
    said = study.ask("what timers are running")
    assert said.index("tea") < said.index("In the kitchen") < said.index("pasta")
    study.ask("cancel all timers")
    assert (labels(kitchen), labels(study)) == (["pasta", None], [])


def test_another_rooms_alarm_is_cancelled_only_after_a_yes(house):
    bedroom, study = house.of("bedroom", "study")
    bedroom.ask("wake me at six am every weekday")
    seen_from(study, 1)
    assert study.ask("cancel the alarm").endswith("?")
    assert bedroom.conductor.state.timers
    study.ask("yes")
    assert not bedroom.conductor.state.timers


def test_stop_reaches_the_room_that_rings(house):
    kitchen, study = house.of("kitchen", "study")
    kitchen.ask("set an egg timer for one second")
    until(lambda: ringing_elsewhere(study))
    assert study.ask("stop") == "I've stopped the egg timer in the kitchen."
    assert not (kitchen.conductor.state.timekeeping.ring or labels(kitchen))


def test_a_change_that_did_not_arrive_is_not_claimed(house, monkeypatch):
    kitchen, study = house.of("kitchen", "study")
    kitchen.ask("set a pasta timer for three hours")
    seen_from(study, 1)
    monkeypatch.setattr(timers, "RECEIPT_SECONDS", 0.1)
    house.cables["kitchen"].pinched = True
    assert study.ask("cancel the pasta timer") == "I couldn't reach the other room to change that."


def test_an_unanswered_reminder_follows_to_where_someone_last_spoke(tmp_path):
    with House(tmp_path, speed=20) as house:
        kitchen, study, hall = house.of("kitchen", "study", "hall")
        kitchen.ask("remind me in thirty seconds to feed the cat")
        hall.ask("what time is it")
        study.ask("what day is it")
        until(lambda: "feed the cat" in study.said and not labels(kitchen))
        assert "feed the cat" in kitchen.said
        study.ask("I've done it")
        assert not (labels(study) or labels(hall) or hall.of("ring"))


def test_an_old_reminder_follows_in_silence_and_is_told_after_an_answer(house):
    kitchen, study = house.of("kitchen", "study")
    missed = Timer(1, "feed the cat", 60, due=-7200, rung=True, kind=Kind.REMINDER)
    unsendable = Timer(2, "a\tb", 60, due=-9000, rung=True, kind=Kind.REMINDER)
    kitchen.within_loop(lambda: kitchen.conductor.edit(Edits(save=(unsendable, missed))))
    study.ask("what time is it")
    until(lambda: "feed the cat" not in labels(kitchen))
    assert labels(kitchen) == [unsendable.label]
    study.ask("what day is it")  # it may have come too late for the first answer
    assert study.said.count("2 hours ago") == study.said.count("feed the cat") == 1
    assert not study.of("ring")

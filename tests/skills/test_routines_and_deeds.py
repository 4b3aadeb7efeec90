"""What Lyra does by itself at set times, and what it can tell of things that were done."""

from lyra_voice.core.stored.erasure import Erasure
from tests.support.household import holds, household

HOUR, DAY = 3600, 86_400


def test_a_routine_is_carried_out_after_a_restart_and_never_long_after_its_time(tmp_path):
    with household(tmp_path) as home:
        home.ask("add plums to the shopping list")
        assert "10:00 AM every day" in home.ask("every morning at ten read me my shopping list")
    with household(tmp_path) as home:
        home.jump(HOUR)
        assert home.of("closure", "played") == ["On your shopping list: plums."]
        home.jump(DAY + HOUR)
        assert len(home.of("closure", "played")) == 1
        home.jump(DAY - HOUR)
        assert len(home.of("closure", "played")) == 2
        assert not home.of("ring", "kind")
        home.conductor.forget(Erasure(phrase="read shopping"))
        assert not home.conductor.state.timers


def test_a_routine_unlocks_nothing_unasked(tmp_path):
    settings = "home_assistant.url=http://127.0.0.1:9", "home_assistant.token=unused"
    with household(tmp_path, *settings) as home:
        home.ask("every day at ten open the garage door")
        home.jump(HOUR)
        assert "Shall I go ahead?" in home.of("closure", "played")[-1]
        assert not home.conductor.state.turn.work


def test_an_answered_reminder_is_history(tmp_path):
    with household(tmp_path, "history.days=2", waits_for_calls=True) as home:
        home.ask("remind me in a minute to take my zinc tablets")
        home.jump(60)
        home.ask("I've taken them")
        home.jump(600)
        assert "At 9:01 AM today" in home.ask("did I take my tablets")
        for _ in range(8):
            home.jump(DAY / 2)
        assert not holds(tmp_path, "zinc")


def test_a_dose_is_told_for_the_right_child_until_it_is_forgotten(tmp_path):
    with household(tmp_path, waits_for_calls=True) as home:
        home.ask("I've just given Mia Calpol")
        home.jump(HOUR)
        assert "At 9:00 AM today" in home.ask("when did Mia last have Calpol")
        assert "Mia" not in home.ask("when did Leo last have Calpol")
        home.ask("forget everything")
        home.ask("yes")
        assert "9:00" not in home.ask("when did Mia last have Calpol")


def test_notes_and_dates_answer(tmp_path):
    with household(tmp_path, waits_for_calls=True) as home:
        home.ask("jot down that the boiler service is due in August")
        assert "August" in home.ask("when's the boiler service due")
        home.ask("remember Mia's birthday is the 9th of May")
        assert "69 sleeps" in home.ask("how many sleeps till Mia's birthday")
        home.ask("remind me every Tuesday at 7pm to put the bins out")
        assert "every Tuesday" in home.ask("is it bin day tomorrow")

"""What only looks like a correction takes nothing away. The sentences are model-written."""

import pytest

from lab.servers import dead_address
from tests.support.household import holds, household
from tests.support.languages import speaking

MUM, PILLS = "remind me at 5 pm to call mum", "remind me at 8 pm to take my pills"
MAMAN = "rappelle-moi à 17 heures d'appeler maman"


@pytest.mark.parametrize("pause", [5, 60])
@pytest.mark.parametrize(
    ("language", "first", "second"),
    [
        ("en", MUM, "remind me at 5 pm to tell Bob it was my mistake"),
        ("en", MUM, "remind me at 5 pm to tell Bob I changed my mind"),
        ("en", "remind me at 11 am to say sorry to Tom", "remind me at 8 pm to say sorry to Tom"),
        ("en", "set a timer for 10 minutes", "No, set another timer for 3 minutes"),
        ("en", PILLS, "Actually, remind me at 2 pm to take my pills again"),
        ("en", PILLS, "Actually, remind me again at 2 pm to take my pills"),
        ("en", "wake me at seven", "actually I need a second wake up call at 7:30 am"),
        ("de", "weck mich um sieben", "weck mich doch noch mal um halb acht"),
        ("en", f"{MUM} and dad", "Actually, remind me at 8 pm to call dad"),
        ("fr", MAMAN, "rappelle-moi à 17 heures de retrouver Paul à la place Carnot"),
        ("fr", MAMAN, "rappelle-moi à 17 heures de partir plutôt tôt"),
        ("de", "stell einen Timer auf zehn Minuten", "nein, stell noch einen Timer auf 3 Minuten"),
    ],
)
def test_both_are_kept(tmp_path, language, first, second, pause):
    with household(tmp_path, speaking(language)) as home:
        home.ask(first)
        home.jump(pause)
        home.ask(second)
        assert len(home.conductor.state.timers) == 2


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (MUM, "remind me at 5 pm to call dad instead"),
        (MUM, "Actually, remind me at 8 pm to call mum"),
        (MUM, "Sorry, remind me at 8 pm to call mum"),
        (MUM, "No, that's too early, remind me at 8 pm to call mum"),
        (f"{MUM} about the tickets", "Actually, remind me at 8 pm to call mum"),
        (MUM, "No, I'll say it again, remind me at 8 pm to call mum"),
        (MUM, "No, try again, remind me at 8 pm to call mum"),
        (MUM, "No, remind me at 5 pm to book another appointment"),
        (f"{MUM} again", "remind me at 6 pm to call mum again instead"),
        ("remind me at 5 pm to buy another bulb", "No, remind me at 6 pm to buy another bulb"),
    ],
)
def test_a_second_thought_still_takes_the_place_of_the_first(tmp_path, first, second):
    with household(tmp_path) as home:
        home.ask(first)
        assert "remind you" in home.ask(second)
        assert len(home.conductor.state.timers) == 1


@pytest.mark.parametrize("pause", [5, 60])
def test_an_item_that_is_wanted_too_replaces_none(tmp_path, pause):
    with household(tmp_path) as home:
        home.ask("add milk to the shopping list")
        home.jump(pause)
        home.ask("No, add eggs to the shopping list too")
        assert "milk and eggs" in home.ask("what's on the shopping list")


@pytest.mark.parametrize(
    ("language", "said", "kept"),
    [
        ("en", "make a note that there was no wait at the doctor", "there was no wait at the"),
        ("en", "remind me at 5 pm to tell Anna no sorry we are busy", "tell Anna no sorry"),
        ("en", "remind me at 5 pm to call Anna no wait call Tom", ": call Tom."),
        ("en", "remind me at 5 pm to call Anna, no wait, Tom", ": call Tom."),
        ("en", "remind me at 5 pm to call Anna no wait Tom", ": call Tom."),
        ("en", "remind me at 5 pm to call Anna no wait to call Tom", ": call Tom."),
        ("en", "make a note that it is in the shed no wait in the car", ": it is in the car."),
        ("en", "remind me at 5 pm to say there was no wait at Boots", "was no wait at Boots"),
        ("en", "make a note that we booked for four, um, for eight o'clock", "four, for eight"),
        ("en", "remind me on Friday no wait Sunday at noon to bake", "Sunday: bake."),
        ("en", "remind me tomorrow at five, uh, at six pm to bake", "6:00 PM tomorrow: bake."),
        ("en", "remind me at 5 and, um, at 8 to stretch", "5:00 PM"),
        ("de", "erinner mich morgen um fünf, äh, um sechs Uhr abends an Oma", "18 Uhr: Oma."),
        ("fr", "rappelle-moi à 19 heures d'acheter du pain non du lait", "acheter du lait"),
        ("de", "merk dir, der Ball liegt im Keller nein im Schuppen", "Ball liegt im Schuppen"),
        ("de", "merk dir, dass Papa nein meinte", "Papa nein meinte"),
        ("fr", "note que nous avons enfin du chauffage", "nous avons enfin du chauffage"),
        ("fr", "rappelle-moi à 17 heures de demander pardon de la part de Paul", "pardon de la"),
    ],
)
def test_dictation_loses_only_what_was_taken_back(tmp_path, language, said, kept):
    with household(tmp_path, speaking(language), waits_for_calls=True) as home:
        assert kept in home.ask(said)


@pytest.mark.parametrize(
    ("said", "reply"),
    [
        ("set a timer for five, uh, six minutes", "for 6 minutes"),
        ("set a timer for twenty, um, five minutes", "for 25 minutes"),
        ("remind me at 5 pm, um, at 6 pm to bake", "6:00 PM today: bake."),
        ("remind me in one hour, um, twenty minutes to stir", "1 hour and 20 minutes: stir."),
        ("remind me tomorrow at five, um, thirty to bake", "5:30"),
        ("remind me tomorrow at 9, um, at 12 Mill Road to collect it", "9:00 AM"),
        ("set an alarm for seven, um, for two days", "7:00 AM every day until"),
        ("remind me at 8 every day, um, at 9 to take my pills", "every day"),
        ("remind me to call Jo at 3 tomorrow, um, 4", "tomorrow"),
        ("remind me at eight, um, two tablets for Grandma", "8:00 PM"),
        ("add nappies size 4, um, 2 bananas to the shopping list", "size 4 and 2 bananas"),
        ("set a timer for one hour and ten minutes, um, twenty minutes", "1 hour and 20"),
        ("set an alarm for half past six, um, seven", "7:30"),
        ("add two, um, three lemons to the shopping list", "added three lemons"),
    ],
)
def test_a_hesitation_takes_back_only_a_value_that_is_said_anew(tmp_path, said, reply):
    with household(tmp_path) as home:
        assert reply in home.ask(said)


@pytest.mark.parametrize("complaint", ["that wasn't for you", "that's wrong"])
def test_a_complaint_about_a_forget_spares_the_request_before_it(tmp_path, complaint):
    with household(tmp_path, waits_for_calls=True) as home:
        for line in ("set an alarm for 7 am", "forget the gate code", complaint, "yes"):
            home.ask(line)
        assert home.conductor.state.timers


def test_a_forget_that_finds_nothing_can_be_corrected(tmp_path):
    with household(tmp_path, waits_for_calls=True) as home:
        home.ask("remember that the shed code is 9999")
        home.ask("forget the gate code")
        assert "forgotten" in home.ask("no, the shed code")


def test_a_forget_that_finds_nothing_leaves_the_last_deed_to_be_undone(tmp_path):
    with household(tmp_path, waits_for_calls=True) as home:
        home.ask("add milk and eggs to the shopping list")
        home.ask("take milk off the shopping list")
        home.ask("forget about the milk")
        home.ask("undo")
        assert "milk" in home.ask("what's on the shopping list")


def test_naming_another_fact_is_no_consent_to_forget_the_one_offered(tmp_path):
    with household(tmp_path, waits_for_calls=True) as home:
        home.ask("remember that the spare key is in the shed")
        home.ask("remember that the bike code is 4412")
        assert home.ask("forget the door key").endswith("shed?")
        assert home.ask("no, the bike code") == "I've forgotten that the bike code is 4412."


@pytest.mark.parametrize(
    "said",
    [
        "remember that the pin is 1234 no wait forget that",
        "remind me at five to call mum no wait cancel that",
        "remind me to take my pills at 8 am, um, at 2 pm and at 8 pm",
    ],
)
def test_nothing_is_kept_of_what_is_withdrawn_or_in_doubt(tmp_path, said):
    with household(tmp_path, waits_for_calls=True) as home:
        home.ask(said)
        assert not (home.conductor.state.timers or home.database.records(kinds=["fact"]))


def test_an_errand_to_make_something_later_moves_no_alarm(tmp_path):
    with household(tmp_path) as home:
        home.ask("set an alarm for 7 am")
        home.ask("remind me to ask the dentist to make it later")
        assert "ask the dentist" in home.ask("at nine")


def test_a_second_allergy_leaves_the_first(tmp_path):
    with household(tmp_path, waits_for_calls=True) as home:
        home.ask("remember that Anna is allergic to nuts")
        home.ask("Actually Anna is also allergic to eggs")
        facts = [fact.fields["text"] for fact in home.database.records(kinds=["fact"])]
        assert "nuts" in facts[0] and "eggs" in facts[1]


def test_a_fact_that_is_said_again_in_full_is_not_spliced_into_itself(tmp_path):
    with household(tmp_path, waits_for_calls=True) as home:
        home.ask("remember that the spare key is in the blue pot")
        home.ask("no, the spare key is not in the blue pot")
        (fact,) = home.database.records(kinds=["fact"])
        assert fact.fields["text"] == "the spare key is not in the blue pot"


@pytest.mark.parametrize(
    ("first", "second", "answer", "result"),
    [
        ("set a timer for 20 minutes", "make it shorter", "five minutes", "15 minutes left"),
        ("set a timer for 20 minutes", "make it a bit later", "five", "25 minutes left"),
        ("wake me at seven", "could you make it earlier, please", "five minutes", "6:55 AM"),
        ("wake me at seven", "make it later", "eight", "8:00 AM"),
        ("remind me at 5 pm to bake", "make it sooner", "four thirty", "4:30 PM today: bake"),
    ],
)
def test_a_change_with_no_amount_asks_for_one(tmp_path, first, second, answer, result):
    with household(tmp_path) as home:
        home.ask(first)
        assert home.ask(second).endswith("?")
        assert result in home.ask(answer)


@pytest.mark.parametrize("other", ["be quiet for an hour", "add tea to my calendar tomorrow at 3"])
@pytest.mark.parametrize("change", ["make it later", "make it longer"])
def test_after_something_else_neither_a_timer_nor_an_alarm_is_changed(tmp_path, other, change):
    with household(tmp_path) as home:
        home.ask("wake me at seven")
        home.ask("set a timer for 20 minutes")
        before = home.conductor.state.timers
        for line in (other, change, "ten minutes"):
            home.ask(line)
        assert home.conductor.state.timers == before


def test_after_a_story_it_is_the_story_that_is_made_longer(tmp_path):
    with dead_address() as url, household(tmp_path, f"chat.url={url}", "chat.model=any") as home:
        home.ask("set a timer for 20 minutes")
        unreachable = home.ask("tell me a story about a dragon")
        assert "language model" in unreachable
        assert home.ask("make it longer") == unreachable


def test_a_late_disowning_takes_back_the_deed_with_the_words(tmp_path):
    with household(tmp_path) as home:
        home.ask("remind me at 5 pm to ring Zanzibar")
        home.jump(45)
        home.ask("I wasn't talking to you")
        assert not home.conductor.state.timers
        assert not holds(tmp_path, "zanzibar")


@pytest.mark.parametrize(
    ("language", "said"), [("en", "remember that"), ("de", "merk dir das"), ("fr", "retiens ça")]
)
def test_being_told_to_remember_is_not_itself_a_fact(tmp_path, language, said):
    with household(tmp_path, speaking(language), waits_for_calls=True) as home:
        assert home.ask(said).endswith("?")
        assert not home.database.records(kinds=["fact"])

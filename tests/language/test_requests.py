"""Whole requests, by the grammar alone."""

import pytest
from pydantic import ValidationError

from lyra_voice.config import Config
from lyra_voice.core.meaning import Form, Naming, When
from lyra_voice.skill import Skill
from tests.support.understanding import understander

understand = understander().understand


@pytest.mark.parametrize(
    ("text", "intent", "fields"),
    [
        ("and thirty seconds", "timer.extend", {"seconds": 30}),
        (
            "take a minute off the 5 minute timer",
            "timer.extend",
            {"seconds": -60, "slots": {"length": "300"}},
        ),
        ("Set a time a for 10 minutes.", "timer.set", {"seconds": 600}),
        ("wake me in twenty minutes", "alarm.set", {"seconds": 1200}),
        ("Remind me in an hour to call Dr. Lee.", "reminder.set", {"text": "call Dr. Lee"}),
        ("remind me to say thank you", "reminder.set", {"text": "say thank you"}),
        ("remind me that I am out", "reminder.set", {"text": "I am out", "when": None}),
        ("remind me to book a table for 4", "reminder.set", {"text": "book a table for 4"}),
        ("don't let me forget to pay Sam", "reminder.set", {"text": "pay Sam"}),
        (
            "Add milk, um, eggs and fish and chips to the shopping list, please.",
            "list.add",
            {"items": ("milk", "eggs", "fish and chips"), "label": "shopping"},
        ),
        (
            "put ring Jo and Sam and mow the lawn on my to-do list",
            "list.add",
            {"items": ("ring Jo and Sam", "mow the lawn"), "label": "to do"},
        ),
        ("add milk, no, cream to the list", "list.add", {"items": ("cream",)}),
        ("note that I just paid £4.50", "note.add", {"text": "I just paid £4.50"}),
        ("remember that there is no key", "memory.remember", {"text": "there is no key"}),
        ("what time is it in Buenos Aires?", "time.now", {"place": "Buenos Aires"}),
        ("what time is it in Paris, sorry, Rome", "time.now", {"place": "Rome"}),
        ("what was the date last Friday", "date.of", {"when": When(weekday=4, days_ahead=-7)}),
        (
            "how many grams in half a cup of flour",
            "units.convert",
            {"number": 0.5, "text": "flour", "slots": {"from": "cup", "to": "grams"}},
        ),
        (
            "will it rain in New York tomorrow",
            "weather.forecast",
            {"place": "New York", "when": When(days_ahead=1), "slots": {"about": "rain"}},
        ),
        ("Could you turn on the fan, Lyra?", "home.command", {"text": "turn on the fan"}),
        ("what's 5 foot 10 in cm", "units.convert", {"slots": {"from": "foot 10", "to": "cm"}}),
        ("tell the kitchen dinner is ready", "room.tell", {"place": "kitchen"}),
        ("give me five more minutes", "timer.extend", {"seconds": 300}),
        ("I meant wake me in an hour", "alarm.set", {"seconds": 3600}),
        ("and another for ten minutes", "control.again", {"seconds": 600}),
        ("the Monday one", None, {"when": When(weekday=0)}),
        ("stop telling me about that", "notice.mute", {"label": None}),
        (
            "no, I said red figs and green figs",
            "control.correct",
            {"items": ("red figs", "green figs")},
        ),
        ("volume down 10 percent", "voice.volume", {"number": 10, "slots": {"change": "down"}}),
        ("volume down to 10 percent", "voice.volume", {"number": 10, "slots": {}}),
        ("set a timer, no, what time is it", "time.now", {}),
        ("don't set an alarm, set a timer", "timer.set", {}),
        ("please don't turn off the lights", "control.decline", {}),
        ("no, I said fifteen", "control.correct", {"number": 15}),
        ("and in Paris?", "control.again", {"place": "Paris"}),
        ("and bread too", "control.again", {"items": ("bread",)}),
        ("the last one", "answer.ordinal", {"number": -1}),
        ("no thanks", "answer.no", {}),
        ("in the evening", None, {"when": When(after_noon=True)}),
        ("send Bob an email", None, {"form": Form.REQUEST}),
        ("Lyra, Lyra, no, eggs!", "control.correct", {"sentence": "no, eggs!"}),
    ],
)
def test_fields(text, intent, fields):
    request = understand(text)
    assert request.intent == intent
    assert {name: getattr(request, name) for name in fields} == fields
    assert request.then is None


@pytest.mark.parametrize(
    ("text", "intents"),
    [
        ("set a timer for an hour and ten minutes and add salt and pepper", "timer.set list.add"),
        ("set an alarm for 8 and another for 9", "alarm.set alarm.set"),
        ("give me 9 minutes for the rice and 5 minutes for the eggs", "timer.set timer.set"),
        ("set a timer for an hour and 5 minutes for the brown rice", "timer.set"),
        ("What time is it? Will it rain?", "time.now weather.forecast"),
        ("add eggs and then lock the door and snooze", "list.add home.command alarm.snooze"),
        (" and ".join(["add eggs", "snooze"] * 3), " ".join(["list.add alarm.snooze"] * 3)),
        ("remind me to feed the cat and lock the door", "reminder.set"),
        ("remind me to feed the cat at six and lock the door", "reminder.set home.command"),
        ("remind me to feed the cat and set a timer for a minute", "reminder.set timer.set"),
    ],
)
def test_joined_requests(text, intents):
    request, found = understand(text, 0.9), []
    while request:
        assert request.clarity == 0.9
        found.append(request.intent)
        request = request.then
    assert found == intents.split()


@pytest.mark.parametrize(
    ("text", "risky"),
    [
        ("unlock the back door", True),
        ("open the garage", True),
        ("disarm the security system", True),
        ("turn off the front door lock", True),
        ("set the gate to 100%", True),
        ("garage door up", True),
        ("lock the back door", False),
        ("close the garage", False),
        ("turn on the garage light", False),
        ("open the blinds", False),
    ],
)
def test_whatever_lets_someone_in_is_marked(text, risky):
    request = understand(text)
    assert (request.intent, request.slots.get("risk") == "unlock") == ("home.command", risky)


GOES_ON = """set a timer for|Set a timer for.|Set a timer for five|remind me to|Remind me tomorrow
add milk and|Add milk to the.|what's 12 times|turn on the|Turn on.|and, um|What time is it in?
Set a timer...|Lyra, could you|wake me at quarter to|what is|convert 5 miles|remember that
is it going to|set a timer for an hour and|Add milk,|what's the weather like in|how many grams in
remind me at six to|Cancel my.|what's the square root of|set an alarm for|tell everyone that"""
WHOLE = """set a timer|turn the lights on|go on|hold on|what am I waiting for|cancel that|stop
is the oven on|tell me what time it is|what's my alarm set for|who is Lyra made by|uh-huh|yes
What's 12 times 8?|remind me to put the oven on|where are you from|fifteen|add milk|I like that
remind me to check in|Okay then.|what is glass made of|wake me at 7 a.m.|what's on|play Let It Be"""


@pytest.mark.parametrize(("texts", "unfinished"), [(GOES_ON, True), (WHOLE, False)])
def test_a_sentence_that_plainly_goes_on_is_unfinished(texts, unfinished):
    texts = texts.replace("\n", "|").split("|")
    assert [text for text in texts if understand(text).unfinished != unfinished] == []


def test_sentiment():
    texts = ["that's really useless", "that's not good", "what time is it", "not bad", "perfect"]
    values = [understand(text).sentiment for text in texts]
    assert values == sorted(set(values))
    assert values[2] == 0


def test_a_name_that_is_also_a_thing():
    understand = understander("computer").understand
    assert understand("Computer, turn off the computer.").text == "turn off the computer"
    assert understand("turn off the computer").naming is Naming.MENTIONED


def test_the_households_phrases_and_commands():
    config = Config(
        phrases={
            "It's tea time!": "set a tea timer for 4 minutes",
            "bedtime": "lock the door and wake me at 7",
        },
        commands={"back up the photos": ("true",)},
    )
    understand = understander(phrases=config.phrases, commands=config.commands).understand
    request = understand("Lyra, it is tea time, please.")
    assert (request.label, request.seconds, request.naming) == ("tea", 240, Naming.CALLED)
    assert understand("bedtime").then.intent == "alarm.set"
    request = understand("could you back up the photos")
    assert (request.intent, request.label) == ("command.run", "back up the photos")
    assert understand("don't back up the photos").intent == "control.decline"
    assert understand("I should back up the photos").intent is None


@pytest.mark.parametrize("phrases", [{"?!": "stop"}, {"tea": ""}, {"tea": "stop " * 100}])
def test_a_phrase_must_be_a_few_words(phrases):
    with pytest.raises(ValidationError):
        Config(phrases=phrases)


def test_another_packages_sentences():
    sentences = {"dice.roll": ["Let's roll {number} dice[s] (for {player};now)"]}
    request = understander(added=[Skill({}, sentences)]).understand(
        "let's roll two dice now for Jo"
    )
    assert (request.intent, request.number, request.slots) == ("dice.roll", 2, {"player": "Jo"})


@pytest.mark.parametrize("template", ["roll (a die", "roll <nothing>", "", "d(ie|ice)", "a ][ b"])
def test_a_bad_template_is_refused(template):
    with pytest.raises(ValueError, match="not a sentence template"):
        understander(added=[Skill({}, {"dice.roll": [template]})])

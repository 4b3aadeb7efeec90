import pytest

from lyra_voice.runtime.api.dialogue_manager import process_dialogue_turn
from tests.support.learning import learned, lyra

TEA, TIMER = "tea ahoy", "set a timer for four minutes"


@pytest.fixture
def say(talk):
    """Each call is a restart, an hour after the last."""
    hours = iter(range(8, 24))

    def run(*sentences, gap=10, **options):
        lines = ((gap * n, f"Lyra, {text}") for n, text in enumerate(sentences))
        return talk(*lines, start=f"2027-03-01T{next(hours):02}:00:00", **options)

    return run


def intent(events):
    return events.of("decision")[-1]["intent"]


def in_use(folder):
    return {p["phrase"]: p["evidence"] for p in learned(folder)["phrases"] if p["in_use"]}


def test_a_phrase_works_after_two_rewordings_and_not_after_one(say, tmp_path):
    say(TEA, TIMER)
    assert intent(say(TEA)) != "timer.set"
    say(TEA, "start a four minute timer")
    events = say(f"{TEA}, please")
    assert intent(events) == "timer.set" and "4 minutes" in events.said[-1]
    assert in_use(tmp_path) == {TEA: "seen again"}


def test_unrelated_requests_teach_nothing(say, tmp_path):
    say(TEA, TIMER)
    say(TEA, "set a timer for nine minutes")
    say(TEA, "what time is it")
    say(TEA, "what time is it", gap=60)
    say("what's the date", TIMER, "what's the date", TIMER)
    assert not in_use(tmp_path)


def test_talk_that_was_not_for_lyra_teaches_nothing(talk, tmp_path):
    talk((0, TEA), (5, f"Lyra, {TIMER}"), (900, TEA), (905, f"Lyra, {TIMER}"))
    assert not learned(tmp_path)["phrases"]


def test_it_can_be_switched_off(say, tmp_path):
    say(TEA, TIMER, TEA, TIMER, settings=["learning.from_turns=false"])
    assert not learned(tmp_path)["phrases"]


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_a_likely_guess_is_asked_about_once(say, answer):
    say(TEA, "set a tea timer for four minutes")
    events = say(TEA, answer, gap=6)
    assert events.said[-2] == "Do you mean: set a tea timer for four minutes?"
    assert ("4 minutes" in events.said[-1]) == (answer == "yes")
    again = say(TEA)
    assert (intent(again) == "timer.set") == (answer == "yes")
    assert "Do you mean" not in again.said[-1]


def test_repeated_failure_makes_it_ask_what_a_phrase_means(talk, tmp_path):
    lines = [(at, f"Lyra, {TEA}") for at in (0, 600, 1200)]
    events = talk(*lines, (1208, f"It means {TIMER}"), (1800, f"Lyra, {TEA}"))
    assert [text.startswith(f'What does "{TEA}" mean?') for text in events.said[:3]] == [0, 0, 1]
    assert intent(events) == "timer.set"


@pytest.mark.parametrize("answer", ["It means list", "Doodah means list"])
def test_repeated_failure_makes_it_ask_what_a_word_means(talk, say, answer):
    tries = ["wipe the shopping doodah", "my doodah please", "show the shopping doodah"]
    events = talk(*((600 * n, f"Lyra, {text}") for n, text in enumerate(tries)), (1209, answer))
    assert [text.startswith('What does "doodah" mean?') for text in events.said[:3]] == [0, 0, 1]
    assert events.said[-1] == 'Okay. "doodah" now means: list.'
    assert intent(say("read my shopping doodah")) == intent(say("read my shopping list"))


def test_a_saying_that_has_the_form_of_a_device_command_can_be_learned(say):
    say(*["put the kettle on", TIMER] * 2, "put the kettle on", "yes", gap=6)
    assert intent(say("put the kettle on")) == "timer.set"


@pytest.mark.parametrize(("failed", "then"), [("order a pizza", TIMER), (TEA, "what time is it")])
def test_what_may_have_followed_twice_by_chance_is_only_asked_about(say, tmp_path, failed, then):
    say(failed, then, failed, then)
    assert say(failed, "no", gap=6).said[0] == f"Do you mean: {then}?"
    say(failed, then)
    assert not in_use(tmp_path) and "Do you mean" not in say(failed).said[0]


@pytest.mark.parametrize(
    "lesson",
    [
        f"when I say tea time, {TIMER}",
        f"when I say tea time {TIMER}",
        f'From now on, whenever I say "tea time", I mean {TIMER}.',
    ],
)
def test_a_phrase_can_be_taught_outright(say, lesson):
    assert say(lesson).said == [f'Okay. "tea time" now means: {TIMER}.']
    assert "4 minutes" in say("Teatime!").said[-1]


@pytest.mark.parametrize(
    "lesson",
    [
        f"when I say stop, {TIMER}",
        f"when I say yes, {TIMER}",
        f"when I say never mind, {TIMER}",
        "when I say banana, yes",
        "when I say banana, fly me to the moon and back",
        "when I say",
    ],
)
def test_some_lessons_are_refused(say, tmp_path, lesson):
    say(lesson)
    assert not learned(tmp_path)["phrases"]


def test_a_phrase_does_not_skip_a_confirmation(say):
    say("remember that the key is in the shed", "when I say clean slate, forget everything")
    events = say("clean slate", "clean slate", "where is the key")
    assert events.of("decision")[0]["directive"] == "VERIFY"
    assert "shed" in events.said[-1]


def test_saying_that_it_was_wrong_unlearns_it(say, tmp_path):
    say(TEA, TIMER, TEA, TIMER)
    assert in_use(tmp_path)
    say(TEA, "that's wrong", gap=5)
    assert not in_use(tmp_path)


@pytest.mark.parametrize(
    "command",
    [
        ("words", "--remove", "Tea ahoy"),
        ("forget", "ahoy"),
        ("forget", "--last"),
        ("forget", "--all"),
    ],
)
def test_a_phrase_can_be_removed(say, tmp_path, command):
    say(TEA, TIMER, TEA, TIMER)
    lyra(tmp_path, *command)
    assert not learned(tmp_path)["phrases"] and intent(say(TEA)) != "timer.set"


def test_a_guess_goes_with_words_that_were_not_meant_for_lyra(say, tmp_path):
    say(TEA, TIMER, "I wasn't talking to you", gap=6)
    assert not learned(tmp_path)["phrases"]


def test_a_calling_program_has_phrases_too_and_each_user_their_own(tmp_path):
    def action(user, text):
        return process_dialogue_turn("t", "c", user, text, None, state_dir=tmp_path)["action_taken"]

    action("ann", f"when I say {TEA}, {TIMER}")
    assert "timer.set" in str(action("ann", TEA)) and not action("bo", TEA)

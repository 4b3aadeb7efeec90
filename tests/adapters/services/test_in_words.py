"""From the words that were heard to the service and back, through `replay`."""

import pytest

from tests.adapters.services.test_chat import answer
from tests.adapters.services.test_home import response
from tests.adapters.services.test_weather import open_meteo


def test_the_weather_here_then_tomorrow_then_elsewhere(talk, serve):
    url = serve(open_meteo).url
    settings = ["weather.place=Leeds", "timeouts.weather=180"]
    settings += [f"weather.forecast_url={url}", f"weather.geocoding_url={url}"]
    lines = (
        (0, "Lyra, will it rain today?"),
        (4, "what about tomorrow"),
        (11, "Lyra, and in Tokyo?"),
    )
    assert " ".join(talk(*lines, settings=settings).said) == (
        "No rain is expected today. Expect showers tomorrow. The chance of rain is 70 percent. "
        "In Tokyo, Japan: expect showers tomorrow. The chance of rain is 70 percent."
    )


def at_home(talk, server, *lines):
    settings = [f"home_assistant.url={server.url}", "home_assistant.token=t"]
    talk(*lines, settings=[*settings, "timeouts.home_assistant=180"])
    return [request.json["text"].lower().rstrip("?.") for request in server.requests]


def test_talk_between_people_never_reaches_the_home(talk, serve):
    server = serve(lambda _: response())
    assert at_home(talk, server, (0, "turn on the hall light")) == []


def test_a_follow_up_never_repeats_the_last_action(talk, serve):
    lines = (0, "Lyra, toggle the hall light"), (3, "Lyra, and in the kitchen")
    first, *later = at_home(talk, serve(lambda _: response()), *lines)
    assert first == "toggle the hall light"
    assert all("kitchen" in text for text in later)


@pytest.mark.parametrize("follow_up", ["and the back door", "do it again", "yes"])
def test_one_yes_unlocks_once(talk, serve, follow_up):
    lines = (0, "Lyra, unlock the front door"), (6, "yes"), (10, f"Lyra, {follow_up}")
    assert at_home(talk, serve(lambda _: response()), *lines) == ["unlock the front door"]


def test_home_assistants_own_question_takes_a_yes(talk, serve):
    replies = iter([response(speech="All of them?", continue_conversation=True), response()])
    lines = (0, "Lyra, turn off the lights"), (3, "yes")
    assert at_home(talk, serve(lambda _: next(replies)), *lines) == ["turn off the lights", "yes"]


def test_a_fixed_command_runs(talk, tmp_path):
    settings = [f"commands.feed the cat=touch {tmp_path}/fed", "timeouts.commands=180"]
    assert talk((0, "Lyra, feed the cat please"), settings=settings).said == ["Done."]
    assert (tmp_path / "fed").exists()


def test_stop_cuts_a_models_answer_short(talk, serve):
    server = serve(lambda _: answer("Air scatters blue light the most. So the sky looks blue."))
    settings = [f"chat.url={server.url}", "timeouts.chat=180"]
    events = talk((0, "Lyra, why is the sky blue?"), (1, "stop"), settings=settings)
    closure = events.of("closure")[0]
    assert closure["status"] == "TRUNCATED"
    assert closure["played"].startswith("Air") and "sky" not in closure["played"]


def test_follow_ups_reach_the_home_in_words_that_stand_alone(talk, serve):
    said = ["turn the hall lights down a bit", "a bit more", "turn them off", "play some jazz"]
    said += ["turn it up", "pause", "ask Home Assistant if the shed door is shut"]
    lines = [(7 * n, f"Lyra, {text}") for n, text in enumerate(said)]
    assert at_home(talk, serve(lambda _: response()), *lines)[1:] == [
        "turn the hall lights down a bit",
        "turn the hall lights off",
        "play some jazz",
        "turn the volume up",
        "pause the music",
        "is the shed door shut",
    ]


def test_what_no_skill_knows_goes_to_the_home_and_then_to_the_model(talk, serve):
    home = serve(lambda _: response("error", "Sorry", {"code": "no_intent_match"}))
    model = serve(lambda _: answer("Who is there?"))
    settings = [f"home_assistant.url={home.url}", "home_assistant.token=t", f"chat.url={model.url}"]
    settings += ["timeouts.home_assistant=180", "timeouts.chat=180"]
    lines = (0, "Lyra, the guests have arrived"), (30, "the guests have left")
    events = talk(*lines, (60, "Lyra, my brother's choking"), settings=settings)
    assert events.said[0] == "Who is there?"
    assert [request.json["text"] for request in home.requests] == ["the guests have arrived"]
    assert len(model.requests) == 1


def test_a_long_answer_goes_on_when_asked(talk, serve):
    steps = [f"Add egg number {n} now." for n in range(1, 8)]
    server = serve(lambda _: answer(" ".join(steps)))
    settings = [f"chat.url={server.url}", "timeouts.chat=180"]
    events = talk((0, "Lyra, how do I make pancakes?"), (40, "Lyra, go on"), settings=settings)
    assert " ".join(events.said) == " ".join([*steps[:5], "Shall I go on?", *steps[5:]])
    assert "pancakes" in server.requests[-1].json["messages"][-1]["content"]

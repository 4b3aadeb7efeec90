"""Against a stand-in for Home Assistant's conversation API."""

import json

import pytest

from lab.servers import HANG, Reply

TOKEN = "s3cret-token"
LAMP = {"type": "entity", "name": "Hall Lamp", "id": "light.hall"}
FAN = {"type": "entity", "name": "Fan", "id": "fan.bedroom"}


def response(kind="action_done", speech="Turned on the light", data=None, **more):
    words = {"speech": {"plain": {"speech": speech, "extra_data": None}}} if speech else {}
    data = {"targets": [], "success": [LAMP], "failed": []} if data is None else data
    body = {"response_type": kind, "language": "en", "data": data, **words}
    return {"response": body, "conversation_id": "01HQ"} | more


def home_assistant(request, reply=None):
    """With its own order of checks."""
    if request.headers["Authorization"] != f"Bearer {TOKEN}":
        return Reply([b"401: Unauthorized"], 401)
    if (request.method, request.path) == ("GET", "/api/"):
        return {"message": "API running."}
    if (request.method, request.path) != ("POST", "/api/conversation/process"):
        return Reply([b"404: Not Found"], 404)
    if request.json.get("agent_id") not in (None, "conversation.ollama"):
        wrong = "invalid agent ID for dictionary value @ data['agent_id']"
    elif not all(isinstance(value, str) for value in request.json.values()):
        wrong = "expected str for dictionary value"
    elif "text" not in request.json:
        wrong = "required key not provided @ data['text']"
    else:
        return reply
    return Reply([json.dumps({"message": f"Message format incorrect: {wrong}"}).encode()], 400)


@pytest.fixture
def server(serve):
    server = serve(lambda request: home_assistant(request, server.reply))
    server.reply = response()
    return server


@pytest.fixture
def home(server, lyra_with):
    usual = f"home_assistant.url={server.url}/", f"home_assistant.token={TOKEN}"
    return lambda *settings: lyra_with(*usual, *settings)


def sent(server):
    return [request.json["text"] for request in server.requests]


def test_a_request_is_sent_once_in_the_persons_words(home, server):
    lyra = home("home_assistant.agent=conversation.ollama")
    assert lyra("home.command", "Turn on the café light") == "Turned on the light."
    assert [request.json for request in server.requests] == [
        {"text": "Turn on the café light", "language": "en", "agent_id": "conversation.ollama"}
    ]


def test_nothing_is_sent_while_the_person_is_still_speaking(home, server):
    lyra = home()
    lyra("home.command", "turn off the lights", final=False)
    lyra("home.command", "turn off the lights in the hall")
    assert sent(server) == ["turn off the lights in the hall"]


@pytest.mark.parametrize("unset", ["url", "token"])
def test_until_it_is_set_up_lyra_says_so(home, server, unset):
    assert "my settings" in home(f"home_assistant.{unset}=")("home.command", "unlock the door")
    assert server.requests == []


def test_unlocking_waits_for_a_yes(home, server):
    lyra = home()
    risk = {"risk": "unlock"}
    assert lyra("home.command", "buzz the porch", slots=risk).endswith("Shall I go ahead?")
    lyra("answer.no", "no")
    lyra("answer.yes", "yes")
    lyra("home.command", "buzz the porch", slots=risk)
    assert server.requests == []
    lyra("answer.yes", "yes")
    assert sent(server) == ["buzz the porch"]


@pytest.mark.parametrize(
    "text",
    [
        "unlock the shed",
        "turn off the front door",
        "switch the back door lock off",
        "open the garage",
        "set the garage door to 100%",
        "close the blinds and open the gate",
        "is anyone there, unlock the door",
        "why don't you disarm it",
        "let the cleaner in",
        "and the garage",
        "what about the back door",
    ],
)
def test_words_that_would_unlock_are_confirmed_whatever_they_were_taken_for(home, server, text):
    assert home()("home.query", text).endswith("Shall I go ahead?")
    assert server.requests == []


@pytest.mark.parametrize(
    "text",
    [
        "lock the front door",
        "close the garage door",
        "turn on the garage light",
        "turn off the lights in the garage",
        "open the blinds",
        "and close the gate",
        "is the garage door open",
        "is the front door unlocked",
    ],
)
def test_other_requests_are_not(home, server, text):
    home()("home.command", text)
    assert sent(server) == [text]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (response("error", "No such lamp", {"code": "no_valid_targets"}), "No such lamp."),
        (
            response("error", "", {"code": "no_intent_match"}),
            "Home Assistant didn't understand that.",
        ),
        (response("error", "", {"code": "unknown"}), "Something went wrong with Home Assistant."),
        (
            response(data={"success": [LAMP], "failed": [FAN]}),
            "That only partly worked. It failed for Fan.",
        ),
        (response(data={"failed": [LAMP, FAN]}), "That didn't work for Hall Lamp and Fan."),
        (response(data={"failed": [FAN] * 9}), "That didn't work for 9 devices."),
        (response(speech=""), "Done."),
        (response(speech="", data={}), "Home Assistant took that, but didn't say what came of it."),
        (
            {
                "response": {
                    "response_type": "query_answer",
                    "speech": {"ssml": {"speech": "<speak>Warm &amp; <break/>dry</speak>"}},
                }
            },
            "Warm & dry.",
        ),
    ],
)
def test_the_body_decides_what_is_said(home, server, reply, words):
    server.reply = reply
    assert home()("home.command", "turn everything on") == words


def test_a_long_answer_is_cut_at_a_sentence(home, server):
    server.reply = response(speech="The hall lamp is on. " * 500)
    said = home()("home.query", "what is on")
    assert said.endswith("is on.") and len(said) <= 600


def test_a_question_back_is_answered_in_the_same_conversation(home, server):
    lyra = home()
    server.reply = response(speech="Which room?", continue_conversation=True)
    assert lyra("home.command", "dim the lights") == "Which room?"
    server.reply = response(speech="Dimmed")
    assert lyra(None, "the study") == "Dimmed."
    assert server.requests[1].json == {
        "text": "the study",
        "language": "en",
        "conversation_id": "01HQ",
    }


def test_a_refused_token_is_never_tried_again_but_a_new_one_is(home, server, tmp_path):
    (file := tmp_path / "token").write_text("expired-token\n")
    lyra = home(f"home_assistant.token=file:{file}")
    for _ in range(3):
        assert "refused my token" in lyra("home.command", "lights on")
    assert len(server.requests) == 1
    assert "expired-token" not in str(lyra.events)
    file.write_text(TOKEN)
    assert lyra("home.command", "lights on") == "Turned on the light."


def test_a_ban_is_not_blamed_on_the_token_and_ends_when_it_is_lifted(home, server):
    lyra, server.reply = home(), Reply([b"403: Forbidden"], 403)
    assert "has banned this machine" in lyra("home.command", "lights on")
    assert "ip_bans.yaml" in lyra.of("error")[0]["message"]
    server.reply = response()
    assert lyra("home.command", "lights on") == "Turned on the light."


def test_a_rejected_request_is_known_not_to_have_been_done(home, server):
    said = home("home_assistant.agent=conversation.gone")("home.command", "lights on")
    assert "doesn't have the agent" in said and said.endswith("nothing was done.")
    server.reply = Reply([b"400: Bad Request"], 400)  # as through a proxy that it does not trust
    assert home()("home.command", "lights on").endswith("my request, so nothing was done.")
    assert len(server.requests) == 2


@pytest.mark.parametrize("token", ["env:LYRA_NO_SUCH_VARIABLE", "two\nlines", "tökén"])
def test_a_token_that_cannot_be_used_is_neither_sent_nor_shown(home, server, token):
    lyra = home(f"home_assistant.token={token}")
    assert "no token" in lyra("home.command", "lights on")
    assert "home_assistant.token" in lyra.of("error")[0]["message"]
    assert server.requests == [] and token[-4:] not in str(lyra.events)


@pytest.mark.parametrize(
    "reply", [Reply([], None), Reply([b"oops"], 500), Reply([b"<html>"]), {"response": 1}, []]
)
def test_an_answer_that_is_lost_is_not_retried_and_not_called_done(home, server, reply):
    server.reply = reply
    assert home()("home.command", "toggle the fan").endswith("can't tell whether that was done.")
    assert len(server.requests) == 1


def test_a_dead_or_slow_server_gets_a_true_sentence(home, server, nowhere):
    dead = home(f"home_assistant.url={nowhere}")
    assert dead("home.command", "lights on") == "I can't reach Home Assistant."
    server.reply = Reply([HANG], None)
    assert home("timeouts.home_assistant=0.2")("home.command", "lights on") == (
        "Home Assistant didn't answer in time. I can't tell whether that was done."
    )


@pytest.mark.parametrize("status", [301, 307])
def test_a_redirect_is_not_followed(home, server, serve, status):
    elsewhere = serve(lambda _: response())
    server.reply = Reply([], status, {"Location": f"{elsewhere.url}/api/conversation/process"})
    assert "at that address" in home()("home.command", "lights on")
    assert elsewhere.requests == []


def test_proxy_variables_are_ignored(home, serve, monkeypatch):
    proxy = serve(lambda _: response(speech="From the proxy"))
    for name in ("http_proxy", "all_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, proxy.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assert home()("home.command", "lights on") == "Turned on the light."
    assert proxy.requests == []

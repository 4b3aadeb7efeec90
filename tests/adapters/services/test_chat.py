"""Against a stand-in for an OpenAI-compatible server, with llama.cpp's and Ollama's habits."""

import json
import threading
from datetime import date

import pytest

from lab.processes import PATIENCE, wait_for
from lab.servers import HANG, Reply
from lyra_voice import load_config
from lyra_voice.adapters.services import chat
from lyra_voice.core.calls import ServiceError

DONE = b"data: [DONE]\n\n"
QUESTION = {"question": "Why?", "history": (), "today": date(2027, 3, 1)}


def event(model="big-70b", finish=None, **delta):
    chunk = {"model": model, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
    return f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n".encode()


def words(text, **options):
    return [event(content=text[at : at + 3], **options) for at in range(0, len(text), 3)]


def answer(text, **options):
    return Reply([*words(text, **options), event(finish="stop", **options), DONE])


@pytest.fixture
def server(serve):
    server = serve(lambda r: server.reply if r.path == "/v1/chat/completions" else Reply([], 404))
    server.reply = answer("It is Paris.")
    return server


@pytest.fixture
def lyra(server, lyra_with):
    return lyra_with(f"chat.url={server.url}")


def test_with_no_model_lyra_does_not_know(lyra_with):
    assert lyra_with()("chat.ask", "Why is the sky blue?").startswith("I don't know.")


def test_greetings_and_the_name_need_no_model(lyra_with):
    lyra = lyra_with("attention.name=hal")
    assert lyra("chat.greet", "good morning") == "Good morning."
    assert lyra("chat.greet", "hi, how are you").startswith("I'm fine")
    assert lyra("chat.identity", "who are you").startswith("I'm Hal, a voice assistant")


@pytest.mark.parametrize("path", ["", "/v1/", "/v1/chat/completions"])
def test_the_request_carries_the_key_the_model_and_the_question(
    server, lyra_with, monkeypatch, path
):
    monkeypatch.setenv("MY_KEY", "k3y")
    lyra = lyra_with(f"chat.url={server.url}{path}", "chat.model=big", "chat.api_key=env:MY_KEY")
    assert lyra("chat.ask", "What is the capital of France?") == "It is Paris."
    (request,) = server.requests
    assert request.headers["Authorization"] == "Bearer k3y"
    assert (request.json["model"], request.json["stream"]) == ("big", True)
    instructions, question = request.json["messages"]
    assert "Lyra" in instructions["content"] and "Monday 2027-03-01" in instructions["content"]
    assert question == {"role": "user", "content": "What is the capital of France?"}


def ollama(*models, knows_none=True):
    def rejection(message):
        error = {"message": message, "type": "invalid_request_error", "param": None, "code": None}
        return Reply([json.dumps({"error": error}).encode()], 400)

    def respond(request):
        if request.path == "/v1/models":
            return {"object": "list", "data": [{"id": name} for name in models] or None}
        effort = request.json.get("reasoning_effort")
        if effort and not knows_none:
            return rejection("invalid reasoning value: 'none'")
        if not request.json.get("model"):
            return rejection("model is required")
        if knows_none and effort != "none":
            return Reply([event(content="", reasoning="Let me think. ")])
        return answer(f"I am {request.json['model']}.")

    return respond


@pytest.mark.parametrize("knows_none", [True, False])
@pytest.mark.parametrize(("model", "answering"), [("", "qwen3"), ("other", "other")])
def test_ollama_is_told_not_to_think_and_given_its_only_model(
    server, lyra_with, knows_none, model, answering
):
    server.answer = ollama("qwen3:latest", knows_none=knows_none)
    lyra = lyra_with(f"chat.url={server.url}", f"chat.model={model}")
    assert lyra("chat.ask", "Who is that?") == f"I am {answering}."


@pytest.mark.parametrize("models", [(), ("a", "b")])
def test_among_several_models_the_settings_must_choose(lyra, server, models):
    server.answer = ollama(*models)
    assert "which language model" in lyra("chat.ask", "Where?")
    assert "chat.model" in lyra.of("error")[0]["message"]


def test_pings_reasoning_and_empty_chunks_are_not_spoken(lyra, server):
    stream = [b": ping\n\n", event(role="assistant", content=None), event(reasoning="Hm. ")]
    stream += [event(reasoning_content="Lyon? "), *words("<think>No. </think>**Café** noir.")]
    stream += [b'data:{"choices": [], "usage": {}}\n\n', DONE]
    body = b"".join(stream).replace(b"\n", b"\r\n")
    server.reply = Reply([body[at : at + 1] for at in range(len(body))])
    assert lyra("chat.ask", "What shall we drink?") == "Café noir."


@pytest.mark.parametrize("remembers", [False, True])
def test_the_history_is_what_was_heard(lyra, server, remembers):
    if remembers:
        lyra("memory.remember", "the spare key is in the blue pot")
    server.reply = answer("Volcanoes form where plates meet. Lava is hot. Magma is hotter still.")
    lyra("chat.ask", "Tell me about volcanoes", listen=1)
    lyra("chat.ask", "Which is the tallest?")
    played = lyra.of("closure")[remembers]["played"]
    assert played.startswith("Volcanoes") and "Lava" not in played
    assert [message["content"] for message in server.requests[1].json["messages"][-3:]] == [
        "Tell me about volcanoes",
        played,
        "Which is the tallest?",
    ]


def test_memory_answers_before_any_model(lyra, server):
    lyra("memory.remember", "the spare key is in the blue pot")
    assert "blue pot" in lyra("chat.ask", "Where is the spare key?")
    assert server.requests == []


@pytest.mark.parametrize(
    ("model", "question", "hedged"),
    [
        ("llama3.2:1b", "What is the capital of France?", True),
        ("SmolLM2-360M-Instruct-Q8_0.gguf", "What is the capital of France?", True),
        ("llama3.2:1b", "Tell me a joke", False),
        ("qwen3-30b-a3b", "What is the capital of France?", False),
    ],
)
def test_a_small_models_facts_are_hedged_once(lyra, server, model, question, hedged):
    server.reply = answer("It is Paris. It is big.", model=model)
    assert lyra("chat.ask", question) == "I may be wrong: " * hedged + "It is Paris. It is big."
    lyra("chat.ask", "And of Spain?")
    assert server.requests[1].json["messages"][-2]["content"] == "It is Paris. It is big."


def test_a_refusal_needs_no_hedge_and_an_echo_is_no_answer(lyra, server):
    server.reply = answer("I want a taxi. I can't call one.", model="tiny-1b")
    assert lyra("chat.ask", "i want a taxi") == "I can't call one."


def test_a_joke_reaches_its_punchline(lyra, server):
    joke = "A man walks into a library, " + "a very " * 10 + "big one. Why? To be shelved."
    server.reply = answer(joke, model="tiny-1b")
    assert lyra("chat.ask", "Tell me a joke") == joke


def test_a_claim_to_have_acted_is_replaced_by_the_truth(lyra, server):
    server.reply = answer("Sure! I've booked a taxi. It arrives at six.")
    assert lyra("chat.ask", "Get me a taxi") == "Sorry, I can't do that, so nothing has been done."


def test_a_question_past_the_limit_is_refused(lyra, server):
    assert lyra("chat.ask", "Why? " * 300).startswith("That's too long")
    assert server.requests == []


@pytest.mark.parametrize(
    ("text", "most_words"),
    [
        ("".join(f"This is point {number}. " for number in range(99)), 24),
        ("Round we go. " * 99, 3),
        ("and so on " * 500, 140),
    ],
    ids=["many sentences", "a loop", "no full stop"],
)
def test_an_endless_answer_is_cut_off_and_the_server_let_go(lyra, server, text, most_words):
    server.reply = Reply([*words(text), HANG])
    assert 0 < len(lyra("chat.ask", "Go on").split()) <= most_words
    assert server.hung_up.wait(PATIENCE)


def test_half_a_sentence_at_the_token_limit_is_dropped(lyra, server):
    server.reply = Reply([*words("It is Paris. And also"), event(finish="length"), DONE])
    assert lyra("chat.ask", "Where?") == "It is Paris."


@pytest.mark.parametrize("ending", [[], [b'data: {"error": {"code": 500}}\n\n'], [b"data: {\n\n"]])
def test_an_answer_that_breaks_off_is_said_to_have(lyra, server, ending):
    server.reply = Reply([*words("It is Paris. And also"), *ending])
    assert lyra("chat.ask", "Where?") == "It is Paris. Sorry, I lost the rest of that answer."


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (Reply([b'{"error": {"message": "Loading model"}}'], 503), "is busy"),
        (Reply([], 401), "refused my key"),
        (Reply([], 403), "doesn't let me in"),
        (Reply([], 400), "couldn't get an answer"),
        (Reply([], 404), "Check my settings"),
        (Reply([], 500), "couldn't get an answer"),
        (Reply([b"<html>"]), "couldn't get an answer"),
        (Reply([event(content=7), DONE]), "couldn't get an answer"),
        (Reply([b":" + b"x" * 5_000_000, HANG]), "couldn't get an answer"),
        (answer("<think>Hm."), "I don't know."),
    ],
)
def test_a_failure_gets_a_true_sentence(lyra, server, reply, said):
    server.reply = reply
    assert said in lyra("chat.ask", "Where?")


def test_so_does_a_dead_or_slow_server(server, lyra_with, nowhere):
    assert "can't reach" in lyra_with(f"chat.url={nowhere}")("chat.ask", "Where?")
    server.reply = Reply([b": ping\n\n", HANG])
    slow = lyra_with(f"chat.url={server.url}", "timeouts.chat=0.2")
    assert slow("chat.ask", "Where?") == "The language model didn't answer in time."


def service(server):
    return chat.open(load_config(None, [f"chat.url={server.url}", "timeouts.chat=600"]))


def test_a_sentence_comes_while_the_server_is_still_writing(server):
    server.reply = Reply([*words("It is Paris. And"), HANG])
    stream = service(server)(QUESTION, threading.Event())
    assert next(stream) == "It is Paris."
    assert not server.hung_up.is_set()
    stream.close()
    assert server.hung_up.wait(PATIENCE)


def test_cancelling_hangs_up_on_a_server_that_has_sent_nothing(server):
    server.reply, cancelled = Reply([HANG], None), threading.Event()
    threading.Thread(target=lambda: wait_for(lambda: server.requests) and cancelled.set()).start()
    with pytest.raises(ServiceError, match="no longer wanted"):
        next(service(server)(QUESTION, cancelled))
    assert server.hung_up.wait(PATIENCE)

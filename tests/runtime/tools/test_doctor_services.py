"""The doctor's checks of services, against servers on the loopback interface."""

import contextlib
import re
import socketserver
import threading

import pytest
from wyoming.asr import Transcript
from wyoming.audio import AudioChunk, AudioStop
from wyoming.event import Event, read_event, write_event

from lab.processes import wait_for
from lab.rooms import PASSWORD, Mosquitto, Onlooker
from lab.servers import HANG, Reply, StandIn, dead_address, free_port
from lyra_voice import load_config
from lyra_voice.adapters import wyoming
from lyra_voice.runtime.tools.doctor import services
from lyra_voice.runtime.tools.doctor.finding import attempt
from tests.adapters.services import test_home
from tests.adapters.services.test_weather import open_meteo

TOKEN = "hunter2"


@pytest.fixture
def stack():
    with contextlib.ExitStack() as stack:
        yield stack


def check(*settings, status=None):
    ((_, only),) = services.checks(load_config(None, settings), status)
    found = attempt(only)
    assert TOKEN not in repr(found) and PASSWORD not in repr(found)
    assert bool(found.fix) == (found.verdict != "ok"), found
    return f"{found.verdict}: {found.detail} {found.fix}"


def guarded(path, answer):
    def respond(request):
        if (request.method, request.path) != ("GET", path):
            return Reply([], 404)
        return answer if request.headers["Authorization"] == f"Bearer {TOKEN}" else Reply([], 401)

    return StandIn(respond)


def test_nothing_is_asked_unless_configured():
    settings = [f"chat.api_key={TOKEN}", f"home_assistant.token={TOKEN}", "mqtt.username=me"]
    assert not list(services.checks(load_config(None, settings), None))


def test_home_assistant_is_asked_once_and_never_without_a_token(monkeypatch):
    with guarded("/api/", {"message": "API running."}) as server:
        url, token = f"home_assistant.url={server.url}/api/", "home_assistant.token="
        assert check(url, token + TOKEN).startswith("ok")
        assert "401. Make a long-lived" in check(url, f"{token}{TOKEN}x")
        assert check(url).startswith("fault")
        monkeypatch.delenv("UNSET", raising=False)
        assert check(url, token + "env:UNSET").startswith("fault")
        assert check(url, token + "env:UNSET", status={"pid": 1}).startswith("skipped")
        assert check(url, f"{token}file:/{TOKEN}", status={"pid": 1}).startswith("fault")
    assert len(server.requests) == 2


def test_home_assistants_agent_is_checked_with_no_request_and_a_ban_is_named():
    with StandIn(test_home.home_assistant) as server:
        usual = f"home_assistant.url={server.url}", f"home_assistant.token={test_home.TOKEN}"
        assert check(*usual, "home_assistant.agent=conversation.ollama").startswith("ok")
        assert re.match("fault: .*home_assistant.agent", check(*usual, "home_assistant.agent=x"))
        assert not any("text" in (request.json or ()) for request in server.requests)
        server.answer = lambda _: Reply([b"403: Forbidden"], 403)
        assert re.match("fault: .*ip_bans.yaml", check(*usual))


@pytest.mark.parametrize(
    ("setting", "told"),
    [
        ("chat.model=llama3.2", "ok"),
        ("chat.model=llama3", "warning: .* 'llama3.2', 'qwen3:8b'"),
        ("chat.model=", "fault: chat.model is not set"),
        ("chat.api_key=wrong", "fault: .* Correct chat.api_key"),
    ],
)
def test_chat(setting, told):
    offered = {"object": "list", "data": [{"id": "llama3.2:latest"}, {"id": "qwen3:8b"}]}
    with guarded("/v1/models", offered) as server:
        assert re.match(told, check(f"chat.url={server.url}", f"chat.api_key={TOKEN}", setting))


@pytest.mark.parametrize("section", ["home_assistant", "chat"])
@pytest.mark.parametrize(
    "answer", [Reply([TOKEN.encode()]), Reply([], 500), Reply([HANG]), [1], {}, None]
)
def test_a_wrong_or_dead_server_names_its_setting(stack, section, answer):
    dead = answer is None
    url = stack.enter_context(dead_address() if dead else StandIn(lambda _: answer))
    key = "chat.api_key" if section == "chat" else "home_assistant.token"
    settings = f"{section}.url={url if dead else url.url}", f"timeouts.{section}=0.3"
    found = check(*settings, f"{key}={TOKEN}")
    assert found.startswith("fault") and f"{section}.url" in found


def test_weather():
    with StandIn(open_meteo) as server:
        urls = [f"weather.{kind}_url={server.url}" for kind in ("forecast", "geocoding")]
        urls.append("timeouts.weather=180")
        assert check(*urls, "weather.place=Leeds") == "ok: There is a forecast for Leeds, UK. "
        assert "knows no 'Leads'" in check(*urls, "weather.place=Leads")
        server.answer = lambda _: Reply([], 429)
        assert check(*urls, "weather.place=Leeds").startswith("warning")


def test_wyoming(stack, monkeypatch):
    monkeypatch.setattr(wyoming, "_GREETING_SECONDS", 30)
    offers = {"asr": [{"name": "ears"}], "tts": [{"name": "mouth"}]}
    replies = {
        "describe": [Event("info", offers)],
        "audio-stop": [Transcript("").event()],
        "synthesize": [AudioChunk(22_050, 2, 1, b"\1\0" * 99).event(), AudioStop().event()],
    }

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            with contextlib.suppress(ConnectionError):
                while event := read_event(self.rfile):
                    for reply in replies.get(event.type, ()):
                        write_event(reply, self.wfile)

    server = stack.enter_context(socketserver.TCPServer(("127.0.0.1", 0), Handler))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    stack.callback(server.shutdown)
    uri = f"tcp://me:{TOKEN}@127.0.0.1:{server.server_address[1]}"
    assert check(f"hearing.server={uri}").startswith("ok")
    assert check(f"speaking.server={uri}").startswith("ok")
    del offers["tts"]
    assert "offers no tts service. Start it" in check(f"speaking.server={uri}")
    assert "Write tcp://HOST:PORT" in check(f"hearing.server=me:{TOKEN}@127.0.0.1")


def test_the_broker_is_tried_without_a_word_published(tmp_path):
    with Mosquitto(tmp_path) as broker:
        onlooker, settings = Onlooker(broker), broker.settings("kitchen")
        assert check(*settings).startswith("ok")
        assert "Correct mqtt.username" in check(*settings, f"mqtt.password={TOKEN}")
        assert "mqtt.tls" in check(*settings, "mqtt.tls=true")
        onlooker.client.publish("end", "")
        assert wait_for(lambda: onlooker.seen) == [("end", "")]
        onlooker.client.disconnect()
    assert "connection refused" in check(*settings)


def test_a_broker_with_a_certificate_of_its_own(tmp_path):
    with Mosquitto(tmp_path, tls=True) as broker:
        settings = broker.settings("kitchen")
        assert check(*settings, f"mqtt.ca_file={broker.certificate}").startswith("ok")
        assert "not trusted" in check(*settings, "mqtt.tls=true")
        assert "Give a PEM file" in check(*settings, f"mqtt.ca_file={tmp_path}/none")
        assert "mqtt.tls" in check(*settings)


def test_a_running_lyra_answers_for_its_own_broker():
    rooms = {"connected": False, "trouble": "It hung up. Check mqtt.tls.", "here": "hall"}
    assert check(status={"rooms": rooms}) == "fault: It hung up. Check mqtt.tls."
    assert check(status={"rooms": rooms | {"connected": True}}).startswith("fault")
    assert check(status={"rooms": rooms | {"connected": True, "trouble": None}}).startswith("ok")


def test_the_port_for_notices():
    token = f"notices.http_token={TOKEN * 9}"
    assert check(f"notices.http_port={free_port()}", token).startswith("ok")
    assert "notices.http_token" in check(f"notices.http_port={free_port()}")
    with StandIn(lambda _: {}) as other:
        assert check(f"notices.http_port={other.server_port}", token).startswith("fault")


def test_fixed_commands_are_looked_for_and_not_run(tmp_path):
    touch = f"commands.mark it=touch {tmp_path}/ran"
    assert check(touch).startswith("ok") and not (tmp_path / "ran").exists()
    assert "for 'next song'." in check(touch, f"commands.next song=no-such-program {TOKEN}")

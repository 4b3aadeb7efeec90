"""Against the stand-in for Home Assistant, with its websocket as release 2026.12 has it."""

import contextlib
import json
from types import SimpleNamespace

import pytest
from websockets.frames import Opcode
from websockets.protocol import OPEN
from websockets.server import ServerProtocol
from websockets.utils import accept_key

from lab.processes import wait_for
from lab.servers import Reply
from lab.voices import spoken
from lyra_voice import load_config
from lyra_voice.adapters.esphome.identity import Identity
from lyra_voice.adapters.mqtt.topics import Topics, node_id
from lyra_voice.adapters.store.database import Database
from lyra_voice.runtime.daemon.home_vocabulary import REFRESH_SECONDS, RETRY_SECONDS, HomeVocabulary
from tests.support.daemon import SteppedSession

USER, ADMIN = "a-users-token", "an-admins-token"
AREAS = [{"area_id": "snug", "name": "Snug", "aliases": ["TV room"]}]
# Its name, whether it is exposed, and its aliases: None for one that is not in the registry.
ENTITIES = {
    "binary_sensor.door": ("Back  door", True, []),
    "light.flour": ("Flour lamp", True, [None, "Zoe\u0308\u2019s lamp"]),
    "light.yaml": ("Shed light", True, None),
    "lock.safe": ("Gun safe", False, ["strongbox"]),
    "switch.plug": ("Smart plug 0x00158d0001 child lock switch", True, ["42", "snug_fan"]),
}
NAMES = ("Snug", "TV room", "Flour lamp", "Zo\u00eb's lamp", "snug fan", "Back door")


def results(entities, is_admin):
    def entry(exposed, aliases):
        options = {"conversation": {"should_expose": exposed}}
        return None if aliases is None else {"aliases": aliases, "options": options}

    exposed = {entity: {"conversation": True} for entity, (_, it, _) in entities.items() if it}
    return {
        "auth/current_user": {"name": "Lyra", "is_admin": is_admin},
        "config/area_registry/list": AREAS,
        "config/entity_registry/get_entries": {e: entry(*it[1:]) for e, it in entities.items()},
        "get_states": [
            {"entity_id": entity, "state": "off", "attributes": {"friendly_name": name}}
            for entity, (name, *_) in entities.items()
        ],
    } | ({"homeassistant/expose_entity/list": {"exposed_entities": exposed}} if is_admin else {})


def converse(server):
    """Yields what it says, and is sent what it hears."""
    login = yield {"type": "auth_required", "ha_version": "2026.12.4"}
    if login["access_token"] not in (USER, ADMIN):
        server.wrong_logins += 1
        yield {"type": "auth_invalid", "message": "Invalid access token or password"}
        return
    known = results(server.entities, login["access_token"] == ADMIN) | server.odd
    asked = yield {"type": "auth_ok", "ha_version": "2026.12.4"}
    while True:
        answer = {"success": False, "error": {"code": "unauthorized", "message": "Unauthorized"}}
        if asked["type"] in known:
            answer = {"success": True, "result": known[asked["type"]]}
        asked = yield {"id": asked["id"], "type": "result"} | answer


def upgrade(handler):
    handler.server.visits += 1
    key = accept_key(handler.headers["Sec-WebSocket-Key"])
    head = f"Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: {key}"
    handler.wfile.write(f"HTTP/1.1 101 Switching Protocols\r\n{head}\r\n\r\n".encode())
    line, talk = ServerProtocol(state=OPEN), converse(handler.server)
    line.send_text(json.dumps(next(talk)).encode())
    while True:
        handler.wfile.write(b"".join(line.data_to_send()))
        if line.state is not OPEN or not (data := handler.rfile.read1()):
            return
        line.receive_data(data)
        for frame in line.events_received():
            if frame.opcode is Opcode.TEXT:
                line.send_text(json.dumps(talk.send(json.loads(frame.data))).encode())


@pytest.fixture
def server(serve):
    server = serve(lambda _: server.instead or Reply([b"404: Not Found"], 404))
    vars(server).update(entities=dict(ENTITIES), odd={}, instead=None, visits=0, wrong_logins=0)

    class Handler(server.RequestHandlerClass):
        def do_GET(self):
            is_socket = self.path == "/api/websocket" and not server.instead
            return upgrade(self) if is_socket else super().do_GET()

    server.RequestHandlerClass = Handler
    return server


def settings(url, token):
    return load_config(None, [f"home_assistant.url={url}", f"home_assistant.token={token}"])


@pytest.fixture
def start(stack, tmp_path, server):
    database = stack.enter_context(contextlib.closing(Database(tmp_path / "state")))

    def start(token=USER, url=server.url):
        errors, state = [], SimpleNamespace(config=settings(url, token))
        parts = {"database": database, "report": errors.append, "attempt": lambda write: write()}
        home = HomeVocabulary(SimpleNamespace(state=state, **parts))

        def at(seconds):
            wait_for(lambda: home.advance(seconds) or not home.busy)
            return home.names

        return SimpleNamespace(at=at, errors=errors, reconfigure=home.reconfigure)

    return start


def test_any_user_gets_the_exposed_names_and_an_admin_those_from_yaml_too(start, server):
    assert start().at(0) == NAMES
    assert set(start(ADMIN, f"{server.url}/api").at(0)) == {*NAMES, "Shed light"}


def test_names_are_read_again_now_and_then_and_at_a_reload(start, server):
    home = start()
    home.at(0)
    server.entities["fan.loft"] = ("Loft fan", True, [])
    assert home.at(REFRESH_SECONDS - 1) == NAMES
    assert "Loft fan" in home.at(REFRESH_SECONDS)
    del server.entities["fan.loft"]
    home.reconfigure(settings(server.url, USER))
    assert home.at(REFRESH_SECONDS) == NAMES
    home.reconfigure(settings("", USER))
    assert (home.at(9 * REFRESH_SECONDS), server.visits, home.errors) == ((), 3, [])


def test_a_refused_token_is_sent_once_whatever_reloads_and_restarts(start, server, tmp_path):
    (file := tmp_path / "token").write_text("revoked")
    for _ in range(2):
        home = start(f"file:{file}")
        assert home.at(0) == home.at(REFRESH_SECONDS) == ()
        assert ["was refused" in error.message for error in home.errors] == [True]
        home.reconfigure(settings(server.url, f"file:{file}"))
        home.at(REFRESH_SECONDS)
    assert start("").at(0) == ()
    assert server.visits == server.wrong_logins == 1
    file.write_text(USER)
    assert home.at(2 * REFRESH_SECONDS) == NAMES


@pytest.mark.parametrize(
    "fault",
    [
        {"instead": Reply([b"403: Forbidden"], 403)},
        {"instead": Reply([b"<html>"])},
        {"instead": Reply([], None)},
        {"odd": {"get_states": [7]}},
    ],
)
def test_a_failure_keeps_the_names_is_told_once_and_passes(start, server, fault):
    home = start()
    home.at(0)
    vars(server).update(fault)
    assert home.at(REFRESH_SECONDS) == home.at(REFRESH_SECONDS + RETRY_SECONDS) == NAMES
    vars(server).update(instead=None, odd={}, entities={})
    assert home.at(REFRESH_SECONDS + 2 * RETRY_SECONDS) == NAMES
    assert home.at(REFRESH_SECONDS + 3 * RETRY_SECONDS) == NAMES[:2]
    assert len(home.errors) == 1


def test_no_redirect_and_no_proxy_is_followed(start, server, serve, nowhere, monkeypatch):
    other = serve(lambda _: {})
    for variable in ("http_proxy", "https_proxy", "ws_proxy"):
        monkeypatch.setenv(variable, other.url)
    assert start().at(0) == NAMES
    server.instead = Reply([], 307, {"Location": other.url.replace("http", "ws")})
    assert start().at(0) == start(url=nowhere).at(0) == ()
    assert other.requests == []


def test_each_request_names_the_rooms_device_where_the_server_takes_that(server, lyra_with):
    def answer(request):
        if server.is_old and "device_id" in request.json:
            return Reply([b'{"message": "extra keys not allowed @ data[\'device_id\']"}'], 400)
        return {"response": {"response_type": "action_done", "speech": {"plain": {"speech": "On"}}}}

    def device(name, area, connections=(), identifiers=()):
        return {"id": name, "area_id": area, "connections": connections, "identifiers": identifiers}

    def named(*more):
        server.requests.clear()
        lyra = lyra_with(f"home_assistant.url={server.url}", f"home_assistant.token={USER}", *more)
        assert [lyra("home.command", "Turn on the lights") for _ in range(2)] == ["On."] * 2
        return [request.json.get("device_id") for request in server.requests]

    server.answer, server.is_old = answer, False
    server.odd["config/device_registry/list"] = [
        device("another", "hall", [["mac", Identity.on_port(6054).mac.hex(":")]]),
        device("satellite", None, [["mac", Identity.on_port(6053).mac.hex(":")]]),
        device("on mqtt", "snug", identifiers=[["mqtt", node_id(Topics("lyra", "snug"))]]),
    ]
    satellite, mqtt = ["satellite.port=6053", "satellite.key=k"], ["mqtt.host=localhost"]
    assert named() == [None] * 2 and not server.visits
    assert named(*satellite) == ["satellite"] * 2 and server.visits == 1
    assert named(*satellite, *mqtt, "mqtt.room=snug") == ["on mqtt"] * 2  # it has an area
    assert named(*mqtt, "mqtt.room=attic") == [None] * 2
    server.is_old = True
    assert named(*satellite) == ["satellite", None, None]


def test_a_running_daemon_hears_a_name_as_the_home_spells_it(server):
    options = [f"--set=home_assistant.url={server.url}", f"--set=home_assistant.token={USER}"]
    with SteppedSession(options=options) as session:
        wait_for(lambda: session.wait(0.2) or server.visits)
        session.wait(1)
        session.person(spoken("Lyra, turn on the flower lamp."))
        session.wait_until("closure", since=0)
    assert "flour lamp" in server.requests[0].json["text"].lower()

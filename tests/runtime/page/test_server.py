"""The page's server by itself, on loopback."""

import contextlib
import http.client
import itertools
import json
import os
import socket
import threading
import time
from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import urlsplit

import pytest

from lab.processes import PATIENCE
from lyra_voice import LyraError
from lyra_voice.adapters.http import server as http_server
from lyra_voice.adapters.http.page_routes import MOST_VIEWERS, Page, PageServer, single_use
from lyra_voice.core.clock import VirtualClock
from lyra_voice.runtime.page import phones

TOKEN = {"Authorization": "Bearer sesame"}


@pytest.fixture
def server(tmp_path):
    (folder := tmp_path / "static").mkdir()
    (folder / "index.html").write_text("<p>")
    (tmp_path / "outside.html").write_text("private")
    acts = []
    page = Page(folder, dict, lambda _most: itertools.repeat({}), lambda m: acts.append(m) or {})
    server = PageServer("127.0.0.1", 0, "sesame", page)
    server.acts, server.link = acts, f"{server.origin}/#sesame"
    with server.running():
        yield server


@pytest.fixture
def clock():
    return VirtualClock(datetime(2027, 3, 1, tzinfo=UTC))


@pytest.fixture
def for_phones(server, clock, tmp_path):
    server.pairing = phones.Pairing(tmp_path, clock)
    with phones.changing(tmp_path) as access:
        access.place = server.place
    return server


def request(server, path, headers, body=None):
    connection = http.client.HTTPConnection(*server.server_address, timeout=PATIENCE)
    connection.request("GET" if body is None else "POST", path, body, headers)
    return connection.getresponse()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 401),
        ({"Authorization": "Bearer barley"}, 401),
        ({"Authorization": "Bearer s\xe9same"}, 401),
        ({"Cookie": "token=sesame"}, 401),
        (TOKEN | {"Host": "elsewhere.example"}, 403),
        (TOKEN | {"Host": "localhost.elsewhere.example:80"}, 403),
        (TOKEN | {"Host": "localhost:80@elsewhere.example"}, 403),
        (TOKEN | {"Host": ""}, 403),
        (TOKEN | {"Origin": "http://elsewhere.example"}, 403),
        (TOKEN | {"Origin": "http://127.0.0.1:1"}, 403),
        (TOKEN | {"Origin": "null"}, 403),
        (TOKEN, 200),
        (TOKEN | {"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),  # a tunnel
    ],
)
def test_who_is_let_in(server, headers, status):
    for path, body in (("/news", None), ("/act", "{}")):
        with request(server, path, headers, body) as response:
            assert response.status == status
            assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    assert server.acts == ([{}] if status == 200 else [])
    with request(server, "/", headers) as response:
        assert response.status == (403 if status == 403 else 200)


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/../outside.html", None, 404),
        ("/act", None, 404),
        ("/act", "[]", 400),
        ("/act", b"\xff", 400),
        ("/act", "[" * 10_000, 400),
        ("/act", " " * 30_000 + "{}", 413),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_what_is_refused(server, path, body, status):
    with request(server, path, TOKEN, body) as response:
        assert (response.status, server.acts) == (status, [])


def test_a_link_for_a_command_line_works_once_and_not_for_long(server, monkeypatch):
    def follow(link):
        with request(server, urlsplit(link).path, {}) as response:
            return response.status, response.headers["Location"]

    link, refused = single_use(server.link), (410, None)
    assert "sesame" not in link
    assert [follow(link), follow(link)] == [(303, "/#sesame"), refused]
    assert follow(single_use(server.link.replace("sesame", "barley"))) == refused
    assert follow("/once/") == refused
    with monkeypatch.context() as earlier:
        earlier.setattr(time, "time_ns", lambda: int((time.time() - 121) * 1e9))
        stale = single_use(server.link)
    assert follow(stale) == refused


def test_another_user_can_neither_follow_that_link_nor_use_it_up(server, monkeypatch):
    path, browsers_user = urlsplit(single_use(server.link)).path, os.getuid()
    with monkeypatch.context() as as_another:
        as_another.setattr(os, "getuid", lambda: browsers_user + 1)
        with request(server, path, {}) as response:
            assert (response.status, response.headers["Location"]) == (403, None)
    with request(server, path, {}) as response:
        assert response.status == 303


def pair(server, code, **headers):
    """The header by which the phone is then known, or else the status of the refusal."""
    with request(server, "/pair", headers, json.dumps({"code": code, "name": "Ada's"})) as response:
        key = json.load(response).get("key")
        return {"Authorization": f"Bearer {key}"} if key else response.status


def statuses(server, headers):
    with request(server, "/news", headers) as news, request(server, "/act", headers, "{}") as act:
        return {news.status, act.status}


def test_only_a_paired_phone_is_let_in_and_only_from_the_page(for_phones, tmp_path):
    assert pair(for_phones, "") == 401
    code = for_phones.pairing.invite()
    for unpaired in ({}, TOKEN, {"Authorization": f"Bearer {code}"}):
        assert statuses(for_phones, unpaired) == {401}
    with request(for_phones, urlsplit(single_use(for_phones.link)).path, {}) as response:
        assert response.status == 401
    assert pair(for_phones, code, Origin="http://elsewhere.example") == 403
    phone = pair(for_phones, f"{code[:4]} {code[4:]}")
    assert pair(for_phones, code) == 401
    assert statuses(for_phones, phone | {"Origin": "http://elsewhere.example"}) == {403}
    assert for_phones.acts == []
    assert statuses(for_phones, phone) == {200}
    kept = tmp_path / phones.FILE
    assert phone["Authorization"][7:] not in kept.read_text() and not kept.stat().st_mode & 0o077


def test_a_code_is_void_when_old_or_guessed_at(for_phones, clock):
    code = for_phones.pairing.invite()
    clock.elapsed += phones.CODE_SECONDS
    assert pair(for_phones, code) == 401
    code = for_phones.pairing.invite()
    assert {pair(for_phones, each) for each in ["1"] * phones.GUESSES + [code]} == {401}


def test_unpairing_ends_that_phones_news_at_once(for_phones, tmp_path):
    lost, other = (pair(for_phones, for_phones.pairing.invite()) for _ in range(2))
    with request(for_phones, "/news", lost) as news:
        assert news.readline()
        phones.unpair(tmp_path, "1")
        news.read()
    assert (statuses(for_phones, lost), statuses(for_phones, other)) == ({401}, {200})
    with pytest.raises(LyraError, match="--phones"):
        phones.unpair(tmp_path, "1")
    (tmp_path / phones.FILE).write_text("{")
    assert statuses(for_phones, other) == {401}


def test_only_so_many_may_watch(server):
    with contextlib.ExitStack() as stack:
        asked = (request(server, "/news", TOKEN) for _ in range(MOST_VIEWERS + 1))
        statuses = [stack.enter_context(response).status for response in asked]
    assert statuses == [200] * MOST_VIEWERS + [429]


def test_nothing_piles_up_for_a_stalled_browser_and_it_is_dropped(server, monkeypatch):
    monkeypatch.setattr(http_server.Handler, "timeout", 0.5)
    made, dropped = itertools.count(), threading.Event()

    def news(_most):
        try:
            while True:
                yield {"number": next(made), "padding": "x" * 100_000}
        finally:
            dropped.set()

    server.page = replace(server.page, news=news)
    with socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        stalled.connect(server.server_address)
        stalled.sendall(
            b"GET /news HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer sesame\r\n\r\n"
        )
        assert dropped.wait(PATIENCE)
    assert next(made) <= 3

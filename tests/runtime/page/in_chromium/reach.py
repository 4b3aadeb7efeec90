"""Who can reach the page, and what it says when Lyra cannot be reached."""

import contextlib
import os
import signal
import socket
import subprocess
from http.server import BaseHTTPRequestHandler
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from lab.browser import page_link
from lab.processes import LYRA, lyra, refusal, wait_for
from lyra_voice import LyraError
from lyra_voice.adapters import control
from lyra_voice.adapters.http.server import Server
from tests.runtime.page.in_chromium.household import MARKUP, break_off
from tests.support.browsing import Visitor


@contextlib.contextmanager
def jammed(pipe):
    while pipe.write(b" "):
        pass
    try:
        yield
    finally:
        pipe.read()


def command(session, *arguments, **options):
    return lyra(*arguments, "--state-dir", session.folder, **options)


def test_it_says_when_the_daemon_has_frozen(at, session):
    session.process.send_signal(signal.SIGSTOP)
    try:
        expect(at("#warnings")).to_contain_text("Lyra has frozen, or")
    finally:
        session.process.send_signal(signal.SIGCONT)
    expect(at("#warnings")).to_be_empty()


def test_another_site_or_a_wrong_link_gets_nothing(browser, session):
    class Blank(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()

    link, stranger = page_link(session.folder), Visitor(browser)
    with (elsewhere := Server("127.0.0.1", 0, "", Blank)).running():
        stranger.page.goto("http://{}:{}".format(*elsewhere.server_address))
        try_both = """([act, token]) => Promise.allSettled(["cors", "no-cors"].map((mode) =>
            fetch(act, { mode, method: "POST", body: '{"do": "mute"}',
                headers: { Authorization: `Bearer ${token}` } })))"""
        stranger.page.evaluate(try_both, link.replace("#", "act#").split("#"))
    assert not session.status()["muted"]
    stranger.page.goto(link + "x")
    expect(stranger("#warnings")).to_contain_text("Run `lyra ui`")
    assert "milk" not in stranger.page.content() and "#" not in stranger.page.url
    stranger.page.close()


def test_the_command_turns_it_off_and_on_and_opens_a_browser(at, session, tmp_path):
    old = page_link(session.folder)
    port = urlsplit(old).port
    assert command(session, "ui", "--off").returncode == 0
    expect(at("#warnings")).to_contain_text("cannot be reached")
    with socket.create_server(("127.0.0.1", port)):  # so Lyra has let go of it
        assert "another --port" in refusal(command(session, "ui", "--port", port))

    (opener := tmp_path / "xdg-open").write_text(f'#!/bin/sh\necho "$1" >> {tmp_path}/opened\n')
    opener.chmod(0o755)
    desktop = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "DISPLAY": ":0"}
    link = command(session, "ui", "--port", port, env=desktop).stdout.strip()
    assert link.startswith(f"http://127.0.0.1:{port}/#") and link != old
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(LyraError, match="--port"):
        control.ask(session.folder, {"command": "page-on", "port": busy.getsockname()[1]})
    assert page_link(session.folder) == link
    opened = tmp_path / "opened"
    once = wait_for(lambda: opened.exists() and opened.read_text()).strip()
    assert urlsplit(link).fragment not in once
    at.page.goto(once)
    expect(at("#lists")).to_contain_text("oat milk")


@pytest.fixture(scope="module")
def phone(browser, session):
    invited = command(session, "ui", "--pair", "--address", "127.0.0.1", "--port", 0)
    assert "not encrypted" in invited.stderr
    (phone := Visitor(browser)).page.goto(invited.stdout.partition("#")[0])
    phone.write("Code", "1234")
    phone.press("Pair")
    expect(phone("#pairing .trouble")).to_contain_text("wrong")
    assert "milk" not in phone.page.content()
    phone.page.goto("about:blank")
    phone.page.goto(invited.stdout)
    phone.write("This device’s name", "Ada's phone")  # noqa: RUF001
    phone.check()
    phone.press("Pair")
    expect(phone("main")).to_be_visible()
    return phone


def test_overheard_words_show_only_while_they_are_spoken_and_never_on_a_phone(at, phone, session):
    session.wait(10)
    began = break_off(session, "Did you see the match with your")
    expect(at("#partial")).to_contain_text("Did you")
    phone.page.reload()
    expect(phone("#doing")).to_have_text("Hearing")
    assert "Did you" not in phone.page.content()
    session.wait_until("decision", since=began)
    expect(at("#turns > li").first).to_contain_text("Left alone")
    assert "Did you" not in at.page.content()


def test_a_phone_finds_it_all_after_a_restart_sees_a_hung_loop_and_is_unpaired(phone, session):
    phone.do("Tick off eggs")
    session.process.terminate()
    session.process.wait()
    expect(phone("#warnings")).to_contain_text("cannot be reached")
    run = [LYRA, "run", "--state-dir", session.folder, "--set", "audio.input_device=unplugged"]
    os.mkfifo(events := session.folder / "pipe")
    with (
        os.fdopen(os.open(events, os.O_RDWR | os.O_NONBLOCK), "r+b", buffering=0) as pipe,
        subprocess.Popen([*run, "--events", events]) as daemon,
    ):
        try:
            expect(phone("#doing")).to_have_text("Impaired")
            expect(phone("#warnings p")).to_have_text(session.status()["problems"])
            phone.page.reload()
            for card, words in {
                "#timer": "1:30:00",
                "#alarm": "Weekends",
                "#reminder": MARKUP,
                "#fact": "shed",
                "#word": "Siobhan",
                "#notice": "Expired unheard",
                "#turns": "Where is the key?",
            }.items():
                expect(phone(card)).to_contain_text(words)
            expect(phone("#lists li")).to_have_text(["oat milk", MARKUP + "w" * 60])
            expect(phone("[type=range]")).to_have_value("45")
            phone.check()
            with jammed(pipe):  # the loop hangs on its next event, while the page is still served
                phone.press("Mute")
                expect(phone("#warnings")).to_contain_text("Lyra has frozen:")
            expect(phone("#doing")).to_have_text("Muted")
            assert "Ada's phone" in command(session, "ui", "--unpair", "1").stdout
            expect(phone("#pairing")).to_be_visible()
            assert "milk" not in phone.page.content()
        finally:
            daemon.terminate()

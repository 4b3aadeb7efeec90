"""The page in a real browser, against a real daemon. The tests share both."""

import json
import os
import re
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from lab.browser import chromium, chromium_path, page_link
from lab.processes import LYRA, PATIENCE, lyra, refusal, wait_for
from lab.session import active
from lab.voices import STORY, spoken
from lyra_voice.adapters import control
from lyra_voice.core.sound import FRAME
from tests.support.daemon import SteppedSession

pytestmark = pytest.mark.skipif(not chromium_path(), reason="Chromium is not installed")
expect.set_options(timeout=PATIENCE * 1000)

HOSTILE = "<img src=x onerror=hacked=1><b>bold</b> cake"


@pytest.fixture(scope="module")
def session():
    with SteppedSession() as session:
        yield session


@pytest.fixture(scope="module")
def tab():
    with chromium() as browser:
        tab = browser.new_page(locale="en-GB")
        tab.set_default_timeout(PATIENCE * 1000)
        yield tab


@pytest.fixture
def page(session, tab):
    """Every test also shows that nothing comes from elsewhere, and that no script fails."""
    link, asked, faults = page_link(session.folder), [], []
    watchers = {
        "request": lambda request: asked.append(urlsplit(request.url).hostname),
        "pageerror": lambda error: faults.append(error),
        "console": lambda line: "Policy" in line.text and faults.append(line.text),
    }
    tab.goto("about:blank")
    for event, watcher in watchers.items():
        tab.on(event, watcher)
    tab.set_viewport_size({"width": 1200, "height": 900})
    tab.goto(link)
    expect(tab.locator("main")).to_be_visible()
    yield tab
    for event, watcher in watchers.items():
        tab.remove_listener(event, watcher)
    assert (set(asked), faults) == ({"127.0.0.1"}, [])


def type_in(page, session, text):
    """With the keyboard alone."""
    began = session.seconds
    page.evaluate("document.activeElement.blur()")
    page.keyboard.press("/")
    page.keyboard.insert_text(text)
    with page.expect_response("**/act"):
        page.keyboard.press("Enter")
    assert session.wait_until("say", since=began)


def break_off(session, text):
    """Lyra's time stands still while nothing is fed to it, however slow the machine."""
    sound = spoken(text)
    began, _ = session.person(sound[: (active(sound)[-1] + 1) * FRAME])
    session.wait(0.35)
    assert not wait_for(lambda: session.since(began, "heard"))[0]["final"]
    return began


def remove(page, name):
    button = page.get_by_role("button", name=f"Remove {name}", exact=True)
    button.click()
    page.get_by_role("button", name="Press again to remove").click()
    expect(page.locator("#kept").get_by_text(name, exact=True)).to_have_count(0)


def command(session, *arguments, **options):
    return lyra(*arguments, "--state-dir", session.folder, **options)


def test_a_spoken_turn_that_cuts_in_shows_all_seven_stages(page, session):
    session.say(STORY)
    session.wait_until("say")
    expect(page.locator("#reply")).to_have_text(STORY)
    session.wait(1)
    began = break_off(session, "Lyra, what is two plus")
    session.person(spoken("seventeen?"))
    decision = session.wait_until("decision", since=began)
    said = session.wait_until("say", since=decision["t"])
    session.wait_until("closure", since=said["t"] + 0.1)  # the story's own comes as this starts

    turn, story = page.locator("#turns > li").first, page.locator("#turns > li").nth(1)
    expect(turn.locator(".verdicts")).to_contain_text("Completed")
    expect(turn.locator(".verdicts")).to_contain_text(decision["directive"].title())
    expect(turn.locator(".said")).to_have_text(said["text"])
    expect(turn.locator(".timeline .figure")).to_have_count(7)
    best = max(candidate["utility"] for candidate in decision["candidates"])
    assert float(turn.locator(".chosen .figure").inner_text()) == pytest.approx(best, abs=0.006)
    expect(turn.locator(".utilities .row")).to_have_count(len(decision["candidates"]))
    expect(story.locator("s")).to_contain_text("never knew his name")
    expect(page.locator("#ducks")).to_contain_text("duck")
    expect(page.locator("#affect polyline")).to_have_count(6)


def test_overheard_words_show_only_while_they_are_spoken(page, session):
    session.wait(10)
    began = break_off(session, "Did you see the match with your")
    expect(page.locator("#partial")).to_contain_text("Did you")
    expect(page.locator("#level")).to_contain_text("dB")
    session.wait_until("decision", since=began)
    turn = page.locator("#turns > li").first
    expect(turn).to_contain_text("Left alone")
    expect(turn.locator(".timeline .appraisal")).to_contain_text("Not meant for it")
    assert "Did you" not in page.content()


def test_hostile_text_stays_text_and_fits_a_phone(page, session):
    type_in(page, session, f"add {HOSTILE} to the shopping list")
    notice = {"text": HOSTILE + "w" * 200, "from": "<i>washer</i>", "priority": "low"}
    control.ask(session.folder, {"command": "notify", **notice})
    expect(page.locator("#kept .of-item li")).to_contain_text(HOSTILE[1:])
    expect(page.locator("#notices")).to_contain_text(HOSTILE)
    expect(page.locator("#pressure .drive")).to_contain_text("0.40")
    expect(page.locator("#pressure .inhibition")).to_contain_text("0.80")
    expect(page.locator("#turns > li").first.locator(".reflex")).to_contain_text("Typed")
    assert page.locator("main img, .text *, bdi *, .heard *").count() == 0
    assert page.evaluate("window.hacked") is None
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320

    remove(page, "<i>washer</i>")
    assert control.ask(session.folder, {"command": "senders"})["senders"] == []
    assert command(session, "forget", "--all", "--yes").returncode == 0
    expect(page.locator("body")).not_to_contain_text("onerror")
    page.reload()
    expect(page.locator("#turns > li").first).to_contain_text("The words are not kept")
    assert "onerror" not in page.content()


def test_each_kind_of_thing_can_be_removed(page, session, tmp_path):
    (names := tmp_path / "names.txt").write_text("Siobhan\nOkonkwo\n")
    assert command(session, "learn", names).returncode == 0
    for text in (
        "set a rice timer for ten minutes",
        "set an alarm for 6:45 am every weekday",
        "add lemons to the shopping list",
        "remember that the bins go out on Tuesday",
        "when I say tea time, set a timer for four minutes",
    ):
        type_in(page, session, text)
    expect(page.locator(".of-alarm")).to_contain_text("Mon Tue Wed Thu Fri, 06:45")
    (timer,) = session.status()["timers"]
    rounded = (divmod(round(timer["seconds_left"]) + more, 60) for more in (0, 1))
    either = "|".join(f"{minutes}:{seconds:02}" for minutes, seconds in rounded)
    expect(page.locator(".of-timer .figure")).to_have_text(re.compile(either))
    for name in ("rice", "6:45 AM", "lemons", "the bins go out on Tuesday", "tea time", "Siobhan"):
        remove(page, name)
    kept = json.loads(command(session, "export").stdout)["users"]["household"]
    assert kept["timers"] == [] and "lemons" not in str(kept["records"]["list"])
    assert not {"fact", "phrase"} & kept["records"].keys()
    words = command(session, "words").stdout
    assert "Okonkwo" in words and "Siobhan" not in words


def test_it_works_from_the_keyboard(page, session):
    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus-visible").count():
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("#mute")
    page.keyboard.press("Space")
    expect(page.locator("#mute")).to_have_text("Unmute")
    assert session.status()["muted"]
    type_in(page, session, "add nails and glue to the hardware list")
    tab_to("summary")
    page.keyboard.press("Enter")
    expect(page.locator("details[open]")).to_have_count(0)
    tab_to("[aria-label='Remove nails']")
    for key in ("Enter", "Escape", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(":focus")).to_have_accessible_name("Press again to remove nails")
    page.keyboard.press("Enter")
    expect(page.locator(":focus")).to_have_accessible_name("Remove glue")
    page.locator("#mute").press("Enter")
    expect(page.locator("#mute")).to_have_text("Mute")


def test_it_follows_the_systems_light_or_dark(page):
    def brightness(scheme):
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return sum(map(int, colour.strip("rgb()").split(","))) / 3

    assert brightness("dark") < 50 and brightness("light") > 200


def test_a_wrong_or_missing_token_shows_nothing_but_the_fix(page, session):
    link = page_link(session.folder)
    assert "#" not in page.url
    page.goto(link + "x")
    expect(page.locator("#warnings")).to_contain_text("Run `lyra ui`")
    page.evaluate("sessionStorage.clear()")
    page.reload()
    expect(page.locator("#warnings")).to_contain_text("Run `lyra ui`")
    expect(page.locator("main")).to_be_hidden()
    page.goto(link)
    expect(page.locator("main")).to_be_visible()
    expect(page.locator("#warnings")).to_be_empty()


def test_the_command_turns_it_off_and_on_and_opens_a_browser(page, session, tmp_path):
    old = control.ask(session.folder, {"command": "page-on"})["link"]
    port = urlsplit(old).port
    assert command(session, "ui", "--off").returncode == 0
    expect(page.locator("#warnings")).to_contain_text("cannot be reached")
    with socket.create_server(("127.0.0.1", port)):  # so Lyra has let go of it
        assert "another --port" in refusal(command(session, "ui", "--port", port))
    assert "in figures" in refusal(command(session, "ui", "--address", "kitchen"))

    (opener := tmp_path / "xdg-open").write_text(f'#!/bin/sh\necho "$1" >> {tmp_path}/opened\n')
    opener.chmod(0o755)
    headless = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    headless["PATH"] = f"{tmp_path}:{os.environ['PATH']}"
    first = command(session, "ui", "--port", port, env=headless)
    assert first.stdout.startswith(f"http://127.0.0.1:{port}/#") and old not in first.stdout
    assert f"ssh -NL {port}:127.0.0.1:{port}" in first.stderr
    assert command(session, "ui", env=headless | {"DISPLAY": ":0"}).stdout == first.stdout
    opened = tmp_path / "opened"
    once = wait_for(lambda: opened.exists() and opened.read_text()).strip()
    assert urlsplit(first.stdout.strip()).fragment not in once
    page.goto(once)
    expect(page.locator("main")).to_be_visible()
    expect(page.locator("#warnings")).to_be_empty()


def test_it_stays_on_when_it_cannot_be_moved(page, session):
    link = command(session, "ui", "--no-browser").stdout
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert "another --port" in refusal(command(session, "ui", "--port", busy.getsockname()[1]))
    page.reload()
    expect(page.locator("main")).to_be_visible()
    assert command(session, "ui", "--no-browser").stdout == link


def test_it_says_what_is_broken(tab, tmp_path):
    run = [LYRA, "run", "--state-dir", tmp_path, "--set", "audio.input_device=unplugged"]
    with subprocess.Popen(run) as daemon:
        try:
            wait_for((tmp_path / "control.sock").exists)
            problems = wait_for(lambda: control.ask(tmp_path, {"command": "status"})["problems"])
            tab.goto(page_link(tmp_path))
            expect(tab.locator("#warnings p")).to_have_text(problems)
            expect(tab.locator("#doing")).to_have_text("Impaired")
        finally:
            daemon.terminate()

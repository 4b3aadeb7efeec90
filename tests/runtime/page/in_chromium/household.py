"""Each job of the page. `test_actions.py` has their finer points."""

import pytest
from playwright.sync_api import expect

from lab.processes import wait_for
from lab.session import active
from lab.voices import STORY, spoken
from lyra_voice.adapters import control
from lyra_voice.core.sound import FRAME
from lyra_voice.runtime.page.wording import words_in

MARKUP = "<marquee><img src=x>tea"


def answer(at, session, question):
    """What Lyra begins to say aloud."""
    began = session.seconds
    at.press(at("[data-shows=home]"), "/")
    at.enter("Type a request", question)
    said = session.wait_until("say", since=began)["text"]
    expect(at("#latest .said")).to_contain_text(said)
    return at("#latest .said").inner_text()


def break_off(session, text):
    """Lyra's time stands still while nothing is fed to it, however slow the machine."""
    sound = spoken(text)
    began, _ = session.person(sound[: (active(sound)[-1] + 1) * FRAME])
    session.wait(0.35)
    assert not wait_for(lambda: session.since(began, "heard"))[0]["final"]
    return began


def hear_out(session, began):
    decision = session.wait_until("decision", since=began)
    said = session.wait_until("say", since=decision["t"])
    session.wait_until("closure", since=said["t"] + 0.1)  # one that was cut off comes first
    return decision, said["text"]


def test_a_spoken_turn_shows_its_seven_stages_and_can_be_corrected(at, session):
    session.say(STORY)
    session.wait_until("say")
    session.wait(1)
    began = break_off(session, "Lyra, add lemons to the")
    session.person(spoken("shopping list."))
    decision, said = hear_out(session, began)
    expect(at("#lists li")).to_have_text(["lemons"])
    at.view("thoughts")
    turn, story = at("#turns > li").first, at("#turns > li").nth(1)
    expect(turn.locator(".verdicts")).to_contain_text("Completed")
    expect(turn.locator(".said")).to_have_text(said)
    expect(turn.locator(".timeline .figure")).to_have_count(7)
    best = max(candidate["utility"] for candidate in decision["candidates"])
    assert float(turn.locator(".chosen .figure").inner_text()) == pytest.approx(best, abs=0.006)
    expect(story.locator("s")).to_contain_text("never knew his name")
    expect(at("#affect polyline")).to_have_count(6)
    at.check()

    at.view("home")
    at.press("Misheard?")
    began = session.seconds
    at.enter("What was really said", "add Lemsip to the shopping list")
    assert "Lemsip" in hear_out(session, began)[1]
    expect(at("#lists li")).to_have_text(["Lemsip"])
    expect(at("#word li").first).to_have_text("Lemsip")


def test_timers(at, session):
    at.press("New timer")
    at.write("Minutes", "9")
    at.enter("Name (optional)", MARKUP)
    at.do(f"Add a minute to {MARKUP}")
    expect(at("#timer .big")).to_have_text("10:00")
    at.press(at("#timer .words"))
    at.write("Hours", "1")
    at.enter("Minutes", "30")
    expect(at("#timer .big")).to_have_text("1:30:00")
    at.do(f"Pause {MARKUP}")
    expect(at(":focus")).to_have_accessible_name(f"Resume {MARKUP}")
    at.do(f"Delete {MARKUP}")
    expect(at("#timer li")).to_have_count(0)
    at.do(at(":focus"), "Control+z")
    assert "1 hour and 30 minutes" in answer(at, session, "how long is left?")

    at.press("New timer")
    at.enter("Seconds", "1")
    assert session.wait_until("say", since=session.wait_until("ring")["t"])
    at.check()
    at.do("Stop")
    expect(at("#ring")).to_be_hidden()


def test_alarms_and_reminders(at, session):
    at.press("New alarm")
    at.set_clock("0645A")
    for day in ("Saturday", "Sunday"):
        at.press(day, "Space")
    at.do("Save")
    at.press(at("#alarm .words"))
    at.set_clock("0715A")
    at.check()
    at.do("Save")
    expect(at("#alarm .big")).to_contain_text("7:15")
    for is_on in ("false", "true"):
        at.do(at("#alarm .switch"), "Space")
        expect(at("#alarm .switch")).to_have_attribute("aria-checked", is_on)
    assert "7:15 AM" in answer(at, session, "when is my alarm?")

    at.press("New reminder")
    at.write("Remind us to", "call Ada")
    at.set_clock("0600P")
    at.press("Date (optional)", "Home")
    at.page.keyboard.type("01012001")
    at.press("Save")
    expect(at("dialog .trouble")).to_contain_text("passed")  # and what was typed is still there
    at.press("Tuesday", "Space")
    at.do("Save")
    at.press(at("#reminder .words"))
    at.enter("Remind us to", MARKUP)
    expect(at("#reminder .text")).to_have_text(MARKUP)
    for kind in ("alarm", "reminder"):
        at.press(at(f"#{kind} .words"))
        at.do("Delete")
        expect(at(f"#{kind} li")).to_have_count(0)
        at.do("Undo")
        expect(at(f"#{kind} li")).to_have_count(1)


def test_lists(at, session):
    for item in ("milk", "eggs", MARKUP + "w" * 60):
        at.enter("Add to the list", item)
    expect(at("#lists li")).to_have_count(4)
    at.do("Tick off Lemsip")
    expect(at(":focus")).to_have_accessible_name("Tick off milk")
    at.press("milk")
    at.enter("Name", "oat milk")
    at.press("New list")
    at.enter("Name", "camping")
    at.press(at("[aria-label=Camping] .heading button"))
    at.enter("Name", MARKUP)
    expect(at("#lists h2")).to_have_text(["Shopping", MARKUP])
    at.press(at("#lists .heading button").last)
    at.do("Delete")
    expect(at("#lists h2")).to_have_count(1)
    assert answer(at, session, "is oat milk on the shopping list?").startswith("Yes")
    at.do("Undo")
    expect(at("#lists h2")).to_have_count(2)


def test_facts_and_words(at, session):
    at.view("memory")
    at.enter("Something to remember", "the key is in the pot")
    at.press("the key is in the pot")
    at.enter("Text", "the key is in the shed")
    at.enter("A new note", MARKUP)
    at.enter("A name or a word", "Shivon")
    at.press("Shivon")
    at.enter("Text", "Siobhan")
    for text in ("the key is in the shed", "Siobhan"):
        at.do(f"Delete {text}")
        expect(at(".words").get_by_text(text)).to_have_count(0)
        at.do(at("#toast button"))
        expect(at(".words").get_by_text(text)).to_have_count(1)
    assert "shed" in answer(at, session, "where is the key?")


def test_music(at, session):
    def plays(state, title):
        def is_so():
            session.wait(0.1)
            return [(e["state"], e["title"]) for e in session.since(0, "media")[-1:]] == wanted

        wanted = [(state, title)]
        wait_for(is_so)
        expect(at("#music .text")).to_have_text(title)

    at.enter("Song, artist or station", "early days")
    plays("playing", MARKUP)
    at.do("Next")
    plays("playing", "Slow River")
    at.do("Pause the music")
    plays("paused", "Slow River")
    assert "Slow River" in answer(at, session, "what song is this?")
    at.do("Volume", "ArrowLeft")
    at.do("Resume the music")
    plays("playing", "Slow River")
    at.do("Stop the music")
    plays("stopped", "Slow River")


def test_every_notice_shows_with_what_became_of_it(at, session):
    def notify(text, **more):
        control.ask(session.folder, {"command": "notify", "text": text, "from": MARKUP, **more})

    notify("Smoke.", priority="critical", id="1")
    session.wait_until("closure", since=session.wait_until("say")["t"] + 0.1)
    notify("Smoke.", priority="critical", id="1")
    notify("Ink is low.", priority="low", ttl=1)
    session.wait(2)
    notify(MARKUP + "w" * 200, priority="low")
    at.view("notices")
    for fate in ("Held back", "Expired unheard", "Duplicate", "Spoken"):
        expect(at("#notice .chip").get_by_text(fate)).to_be_visible()
    expect(at("#notice .text").first).to_contain_text(MARKUP)
    at.do(f"Delete {MARKUP}")
    assert control.ask(session.folder, {"command": "senders"})["senders"] == []


def test_it_mutes_and_follows_the_systems_light_or_dark(at, session):
    for button, scheme in (("Mute", "dark"), ("Unmute", "light")):
        at.do(button)
        assert session.status()["muted"] == (button == "Mute")
        at.page.emulate_media(color_scheme=scheme)
        colour = at.page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (max(map(int, colour.strip("rgb()").split(","))) < 50) == (scheme == "dark")


@pytest.mark.parametrize("code", ["fr", "de"])
def test_longer_words_fit_too(at, code):
    hello = {"language": {"tag": "en", "words": words_in(code)}}
    at.page.route("**/hello", lambda route: route.fulfill(json=hello), times=1)
    at.page.reload()
    expect(at("#timer h2")).to_have_text(words_in(code)["timer"])
    for view in ("thoughts", "notices", "memory", "home"):
        at(f"[data-shows={view}]").press("Enter")
        at.check()
    at("#alarm .words").press("Enter")
    at.check()
    at("dialog h2").evaluate("node => node.style.width = '400px'")
    with pytest.raises(AssertionError, match="h2"):  # so it would have been noticed
        at.check()
    at.page.reload()

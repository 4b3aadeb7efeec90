"""The page in a real browser, against a real daemon, at a phone's width and by keyboard.

The tests in `in_chromium/` are collected here, so that they share both, and run in order.
"""

import pytest

from lab import music
from lab.browser import chromium, chromium_path, page_link
from lyra_voice.core.sound import RATE
from tests.runtime.page.in_chromium.household import *  # noqa: F403
from tests.runtime.page.in_chromium.household import MARKUP
from tests.runtime.page.in_chromium.reach import *  # noqa: F403
from tests.support.browsing import Visitor
from tests.support.daemon import SteppedSession

pytestmark = pytest.mark.skipif(not chromium_path(), reason="Chromium is not installed")

# These halve the browser's processor time. The list replaces Playwright's, so it repeats a few.
THRIFTY = (
    "--in-process-gpu",
    "--disable-threaded-compositing",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton,"
    "SpareRendererForSitePerProcess,PaintHolding,Translate,OptimizationHints,MediaRouter",
)


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("music")
    for number, title in enumerate((MARKUP, "Slow River")):
        tags = {"title": title, "album": "Early Days", "track": str(number + 1)}
        music.write(folder / f"{number}.flac", music.tones(30, RATE, 220), RATE, **tags)
    with SteppedSession(options=[f"--set=media.folder={folder}"]) as session:
        yield session


@pytest.fixture(scope="module")
def browser():
    with chromium(*THRIFTY) as browser:
        yield browser


@pytest.fixture(scope="module")
def owner(browser, session):
    (owner := Visitor(browser)).page.goto(page_link(session.folder))
    return owner


@pytest.fixture
def at(owner):
    owner.view("home")
    yield owner
    owner.check()

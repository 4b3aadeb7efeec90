"""Someone at Lyra's page, on a screen as narrow as a phone's, with only a keyboard."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from lab.processes import PATIENCE

expect.set_options(timeout=PATIENCE * 1000)

_WAY_TO = """node => !node.isConnected ? "redrawn" : node === document.activeElement ? ""
    : node.compareDocumentPosition(document.activeElement) & Node.DOCUMENT_POSITION_FOLLOWING
    ? "Shift+Tab" : "Tab" """
_CUT_OFF = """() => [...document.body.querySelectorAll("*")].filter((node) => {
    if (!node.checkVisibility() || node.matches("input, textarea, svg *, #switches span")) return;
    const { left, right } = node.getBoundingClientRect();
    const card = (node.closest(".card, dialog") ?? document.body).getBoundingClientRect();
    const clips = getComputedStyle(node).overflowX !== "visible";
    return left < Math.max(card.left, 0) || right > Math.min(card.right, innerWidth) + 0.5
        || (clips && node.scrollWidth > node.clientWidth);
}).map((node) => node.outerHTML.slice(0, 80))"""


class Visitor:
    def __init__(self, browser):
        size = {"width": 360, "height": 640}
        self.page = page = browser.new_page(locale="en-GB", viewport=size)
        self.hosts, self.faults = set(), []
        page.set_default_timeout(PATIENCE * 1000)
        page.on("request", lambda request: self.hosts.add(urlsplit(request.url).hostname))
        page.on("pageerror", lambda error: self.faults.append(error))
        page.on("console", lambda line: "Policy" in line.text and self.faults.append(line.text))

    def __call__(self, selector):
        return self.page.locator(selector)

    def reach(self, control):
        """By its name, or as a locator."""
        if isinstance(control, str):
            named = self.page.get_by_label(control, exact=True).and_(self("input"))
            for role in ("button", "textbox"):
                named = named.or_(self.page.get_by_role(role, name=control, exact=True))
            control = named
            control = self("dialog").locator(control) if self("dialog").is_visible() else control
        node = control.filter(visible=True).first.element_handle()
        for _ in range(80):
            if not (key := node.evaluate(_WAY_TO)):
                return None
            if key == "redrawn":
                return self.reach(control)
            self.page.keyboard.press(key)
        pytest.fail(f"Tab never reaches {control}")

    def press(self, control, key="Enter"):
        self.reach(control)
        self.page.keyboard.press(key)

    def do(self, control, key="Enter"):
        """Waits until Lyra has done it."""
        self.reach(control)
        with self.page.expect_response("**/act") as answer:
            self.page.keyboard.press(key)
        assert answer.value.ok, answer.value.text()
        expect(self("dialog")).to_be_hidden()

    def write(self, field, text):
        self.press(field, "Control+A")
        self.page.keyboard.insert_text(text)

    def enter(self, field, text):
        self.write(field, text)
        self.check()
        self.do(self(":focus"))

    def set_clock(self, keys):
        self.reach("Time")
        self.page.keyboard.type(keys)

    def view(self, name):
        self.press(self(f"[data-shows={name}]"))

    def check(self):
        """Nothing is cut off, came from elsewhere or became markup, and no script has failed."""
        assert not (cut_off := self.page.evaluate(_CUT_OFF)), cut_off
        assert self("main img, dialog img, #toast img, marquee").count() == 0
        assert (self.hosts, self.faults) == ({"127.0.0.1"}, [])

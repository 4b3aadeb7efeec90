"""Photographs the page after a spoken conversation with the real daemon, in real time.

    python -m bench.page_picture docs/img/page.png [--all FOLDER]

A second voice plays the person. `--all` adds the whole page, wide and narrow, light and dark.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Page

from lab.browser import chromium, page_link
from lab.session import Session
from lyra_voice.adapters import control
from lyra_voice.adapters.models import ensure_voice
from lyra_voice.core.sound import FRAME_SECONDS, RATE, Samples
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.tools.demo import PERSON_VOICE
from lyra_voice.speaking.clip import Order
from lyra_voice.speaking.synthesiser import Synthesiser

DESKTOP, PHONE = {"width": 1200, "height": 1010}, {"width": 390, "height": 844}
# Each line, the event that the person then waits for, and their pause after it.
SCRIPT = (
    ("Lyra, add milk and lemons to the shopping list.", "closure", 1.0),
    ("Lyra, remember that the spare key is in the blue pot.", "closure", 1.0),
    ("I think we should have soup tonight.", "decision", 12.0),
    ("Lyra, what can you do?", "say", 2.5),
    ("Lyra, set a rice timer for twelve minutes.", "closure", 0.5),
)


class Unhurried(Session):
    """A microphone gives no frame early, so the page's durations are those of a live turn."""

    _due = 0.0

    def exchange(self, heard: Samples) -> Samples:
        self._due = max(self._due + FRAME_SECONDS, time.perf_counter() - FRAME_SECONDS)
        time.sleep(max(self._due - time.perf_counter(), 0))
        return super().exchange(heard)


def converse(session: Session) -> None:
    person = Synthesiser(ensure_voice(PERSON_VOICE), RATE, locale=load_locale("en"), steady=True)
    sounds = [np.float32(0.5) * person.synthesise(Order(line, 1.0)).samples for line, *_ in SCRIPT]
    session.wait(1)
    for sound, (line, until, pause) in zip(sounds, SCRIPT, strict=True):
        began, _ = session.person(sound)
        event = session.wait_until("decision", since=began)
        if until != "decision":
            event = session.wait_until("say", since=event["t"])
        if not (
            event and session.wait_until(until, since=event["t"] + 0.01 * (until == "closure"))
        ):
            raise SystemExit(f"Lyra did not take up {line!r}.")
        session.wait(pause)
    notice = {"command": "notify", "text": "The washing is done.", "from": "washer"}
    control.ask(session.folder, notice)
    session.wait(0.3)


def photograph_all(page: Page, folder: Path) -> None:
    for name, size in (("desktop", DESKTOP), ("phone", PHONE)):
        for scheme in ("light", "dark"):
            page.set_viewport_size(size)
            page.emulate_media(color_scheme=scheme)
            page.wait_for_timeout(300)
            page.screenshot(path=folder / f"{name}-{scheme}.png", full_page=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--all", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    with Unhurried(options=["--set=hearing.profile=laptop"]) as session, chromium() as browser:
        page = browser.new_page(viewport=DESKTOP, device_scale_factor=1.5, locale="en-GB")
        page.goto(page_link(session.folder))
        converse(session)
        page.screenshot(path=arguments.picture)
        if arguments.all:
            photograph_all(page, arguments.all)
    with Image.open(arguments.picture) as picture:
        small = picture.convert("RGB").quantize(
            256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE
        )
    small.save(arguments.picture, optimize=True)


if __name__ == "__main__":
    main()

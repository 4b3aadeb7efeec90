"""Photographs the page after a spoken conversation with the real daemon.

    python -m bench.page_picture docs/img/page.png

A second voice plays the person.
"""

import argparse
import io
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Page, ViewportSize

from lab.browser import chromium, page_link
from lab.session import Session
from lyra_voice.adapters.models import ensure_voice
from lyra_voice.core.sound import RATE
from lyra_voice.locale.loading import load_locale
from lyra_voice.speaking.clip import Order
from lyra_voice.speaking.synthesiser import Synthesiser

LAPTOP, PHONE = {"width": 1140, "height": 740}, {"width": 360, "height": 740}
_SCALE, _GUTTER = 1.25, 24
SPOKEN = (
    "Lyra, add milk to the shopping list.",
    "Lyra, wake me at quarter to seven on weekdays.",
    "Lyra, remind me to put the bins out every Tuesday at six PM.",
    "Lyra, set a rice timer for twelve minutes.",
)


def converse(session: Session) -> None:
    english = load_locale("en")
    voice = ensure_voice(english["language"]["second_voice"])
    person = Synthesiser(voice, RATE, locale=english, steady=True)
    sounds = [np.float32(0.5) * person.synthesise(Order(line, 1.0)).samples for line in SPOKEN]
    session.wait(1)
    for sound, line in zip(sounds, SPOKEN, strict=True):
        began, _ = session.person(sound)
        if not (said := session.wait_until("say", limit=30, since=began)):
            raise SystemExit(f"Lyra did not take up {line!r}.")
        session.wait_until("closure", since=said["t"] + 0.01)
        session.wait(1)


def photograph(page: Page, size: ViewportSize) -> Image.Image:
    page.set_viewport_size(size)
    page.reload()  # with no toast
    page.mouse.move(0, 0)
    page.wait_for_timeout(1000)
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    with Session() as session, chromium() as browser:
        page = browser.new_page(viewport=LAPTOP, device_scale_factor=_SCALE, locale="en-GB")
        page.goto(page_link(session.folder))
        converse(session)
        for item in ("lemons", "oat biscuits"):
            page.get_by_label("Add to the list").fill(item)
            page.keyboard.press("Enter")
        page.get_by_role("button", name="Rain").click()
        session.wait(1)
        wide = photograph(page, LAPTOP)
        page.emulate_media(color_scheme="dark")
        narrow = photograph(page, PHONE)
    both = Image.new("RGB", (wide.width + _GUTTER + narrow.width, wide.height), "white")
    both.paste(wide)
    both.paste(narrow, (wide.width + _GUTTER, 0))
    small = both.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    small.save(arguments.picture, optimize=True)


if __name__ == "__main__":
    main()

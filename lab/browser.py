"""Lyra's page in the system's Chromium."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from lyra_voice.adapters import control


def chromium_path() -> str | None:
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextlib.contextmanager
def chromium(*more_flags: str) -> Iterator[Browser]:
    if not (path := chromium_path()):
        raise SystemExit("Chromium is not on PATH. Install your system's chromium package.")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", *more_flags]
        with playwright.chromium.launch(executable_path=path, args=flags) as browser:
            yield browser


def page_link(state_dir: Path) -> str:
    """Turns the page on, at any free port."""
    return control.ask(state_dir, {"command": "page-on", "port": 0})["link"]

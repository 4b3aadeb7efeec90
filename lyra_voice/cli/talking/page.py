"""`lyra ui`."""

import ipaddress
import os
import shutil
import subprocess
import sys
from typing import Annotated
from urllib.parse import urlsplit

import typer

from lyra_voice.adapters import control
from lyra_voice.cli import options
from lyra_voice.core.errors import LyraError


def ui(
    off: Annotated[bool, typer.Option("--off", help="Stop serving the page.")] = False,
    address: Annotated[
        str | None,
        typer.Option(
            metavar="IP", help="0.0.0.0 lets a phone on your network reach it.", show_default=False
        ),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65_535, help="0 is any.", show_default=False),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Open a page that shows what the running Lyra hears, decides and keeps."""
    folder = options.daemon_folder(config, state_dir, overrides)
    if off and (address is not None or port is not None):
        raise LyraError("--off takes no --address or --port. Leave them out.")
    if off:
        control.ask(folder, {"command": "page-off"})
        print("The page is off, and its link no longer works.", file=sys.stderr)
        return
    link = control.ask(folder, {"command": "page-on", "address": address, "port": port})["link"]
    print(link, flush=True)
    opened = not no_browser and _open_browser(link)
    print(_advice(link, opened), "`lyra ui --off` stops it.", file=sys.stderr)


def _open_browser(link: str) -> bool:
    """Not with `webbrowser`, which may wait for the browser to close, or start one for text."""
    from lyra_voice.adapters.http.page_routes import single_use

    on_a_mac = sys.platform == "darwin" and "SSH_CONNECTION" not in os.environ
    if not (on_a_mac or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        return False
    if opener := shutil.which("open" if on_a_mac else "xdg-open"):
        null = subprocess.DEVNULL
        command = [opener, single_use(link)]  # other users can read a process's arguments
        subprocess.Popen(command, stdin=null, stdout=null, stderr=null, start_new_session=True)
    return opener is not None


def _advice(link: str, opened: bool) -> str:
    place = urlsplit(link)
    host, port = str(place.hostname), place.port
    if host.endswith(".local") or not ipaddress.ip_address(host).is_loopback:
        return "Anyone on your network who has this link can use it, and it is not encrypted."
    if opened:
        return "It is opening in your browser."
    return f"From another computer, first run `ssh -NL {port}:{place.netloc} THIS_MACHINE`."

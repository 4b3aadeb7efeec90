"""`lyra ui`."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from lyra_voice.adapters import control
from lyra_voice.cli import options
from lyra_voice.core.errors import LyraError


def ui(
    pair: Annotated[
        bool, typer.Option("--pair", help="Let phones reach the page, and pair one.")
    ] = False,
    phones: Annotated[bool, typer.Option("--phones", help="List the paired phones.")] = False,
    unpair: Annotated[
        str | None,
        typer.Option(metavar="PHONE", help="Its number or name, or all.", show_default=False),
    ] = None,
    off: Annotated[
        bool, typer.Option("--off", help="Stop serving the page, to phones too.")
    ] = False,
    address: Annotated[
        str | None,
        typer.Option(metavar="IP", help="Any but loopback is for phones.", show_default=False),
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
    """Open the household's page: timers, lists, music, and what Lyra is thinking."""
    folder = options.daemon_folder(config, state_dir, overrides)
    serves = pair or address is not None or port is not None
    if serves + off + phones + (unpair is not None) > 1:
        raise LyraError("--off, --phones and --unpair each go alone. Leave the others out.")
    if off:
        _turn_off(folder)
    elif phones:
        _list_phones(folder)
    elif unpair is not None:
        _unpair(folder, unpair)
    else:
        command = "page-pair" if pair else "page-on"
        answer = control.ask(folder, {"command": command, "address": address, "port": port})
        print(link := answer["link"], flush=True)
        if "code" in answer:
            advice = _invitation(link, answer["code"])
        else:
            advice = _advice(link, not no_browser and _open_browser(link))
        print(advice, "`lyra ui --off` stops it.", file=sys.stderr)


def _turn_off(folder: Path) -> None:
    from lyra_voice.runtime.page import phones

    try:
        control.ask(folder, {"command": "page-off"})
    except control.NotRunningError:
        if not phones.read(folder).place:
            raise
        phones.turn_off(folder)
    print("The page is off, and its link no longer works.", file=sys.stderr)


def _list_phones(folder: Path) -> None:
    from lyra_voice.runtime.page import phones

    access = phones.read(folder)
    for phone in access.phones:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(phone.paired_at))
        print(f"{phone.number:3}  paired {when}  {phone.name}")
    standing = "on, at {}, port {}".format(*access.place) if access.place else "off"
    advice = "`lyra ui --unpair N` shuts one out" if access.phones else "`lyra ui --pair` pairs one"
    print(f"Access for phones is {standing}. {advice}.", file=sys.stderr)


def _unpair(folder: Path, which: str) -> None:
    from lyra_voice.runtime.page import phones

    for phone in phones.unpair(folder, which):
        print(f"Unpaired: {phone.number} {phone.name}")


def _invitation(link: str, code: str) -> str:
    import segno

    from lyra_voice.adapters.network import own_addresses
    from lyra_voice.runtime.page.phones import CODE_SECONDS

    if sys.stderr.isatty():
        is_unicode = sys.stderr.encoding.lower().startswith("utf")
        sys.stderr.write("\033[97;40m" * is_unicode)  # its blocks are the light squares
        segno.make_qr(link).terminal(sys.stderr, border=2, compact=is_unicode)
        sys.stderr.write("\033[0m")
    place = urlsplit(link)
    # Some phones do not know `.local` names.
    others = own_addresses() if str(place.hostname).endswith(".local") else []
    origins = [f"http://{place.netloc}", *(f"http://{each}:{place.port}" for each in others)]
    return (
        f"Open this link on the phone, or go to {' or '.join(origins)} and enter "
        f"{code[:4]} {code[4:]}. It works once, within {CODE_SECONDS // 60} minutes.\n"
        "The page is not encrypted: others on your network can read it as it passes, "
        "and could copy a phone's key.\n"
        "Paired phones can reach it from now on, after a restart too."
    )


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
    if opened:
        return "It is opening in your browser."
    return (
        "For a phone, run `lyra ui --pair`. "
        f"From another computer, first run `ssh -NL {place.port}:{place.netloc} THIS_MACHINE`."
    )

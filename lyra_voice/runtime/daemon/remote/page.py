"""`page-on`, `page-pair` and `page-off`, for `lyra ui`."""

import ipaddress

from lyra_voice.adapters.control import Message
from lyra_voice.core.errors import LyraError
from lyra_voice.runtime.daemon.loop import Daemon
from lyra_voice.runtime.page import switch


def on(daemon: Daemon, message: Message) -> Message:
    """Any address but this machine's own is for phones, so the link is one that pairs."""
    address, port = _place(message)
    if address and not ipaddress.ip_address(address).is_loopback:
        return pair(daemon, message)
    return {"link": switch.of(daemon).on(address, port)}


def pair(daemon: Daemon, message: Message) -> Message:
    origin, code = switch.of(daemon).invite(*_place(message))
    return {"link": f"{origin}/#pair={code}", "code": code}


def off(daemon: Daemon, _message: Message) -> Message:
    switch.of(daemon).off()
    return {}


def _place(message: Message) -> tuple[str | None, int | None]:
    address, port = message.get("address"), message.get("port")
    if not (port is None or (isinstance(port, int) and 0 <= port <= 65_535)):
        raise LyraError("--port must be a number from 0 to 65535.")
    try:
        address = None if address is None else str(ipaddress.ip_address(str(address)))
    except ValueError:
        raise LyraError("--address must be in figures, such as 127.0.0.1 or 0.0.0.0.") from None
    return address, port


COMMANDS = {"page-on": on, "page-pair": pair, "page-off": off}

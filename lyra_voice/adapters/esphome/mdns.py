"""Advertises the satellite on the local network, where Home Assistant then offers to add it."""

import contextlib
import ipaddress
import threading
from collections.abc import Callable, Iterator

import zeroconf

from lyra_voice.adapters.esphome.identity import Identity
from lyra_voice.adapters.network import own_addresses
from lyra_voice.config.satellite import Satellite

SERVICE = "_esphomelib._tcp.local."
_GLANCE_SECONDS = 5.0


@contextlib.contextmanager
def advertised(
    settings: Satellite, identity: Identity, title: str, complain: Callable[[str], None]
) -> Iterator[None]:
    """It follows the machine's addresses: at boot, Lyra may be up before the Wi-Fi."""
    ended = threading.Event()
    properties = {
        "mac": identity.mac.hex(),
        "friendly_name": title,
        "api_encryption": "Noise_NNpsk0_25519_ChaChaPoly_SHA256",
    }

    def advertise(addresses: list[str], stack: contextlib.ExitStack) -> None:
        service = zeroconf.ServiceInfo(
            SERVICE,
            f"{identity.name}.{SERVICE}",
            settings.port,
            properties=properties,
            server=f"{identity.name}.local.",
            parsed_addresses=addresses,
        )
        try:
            responder = stack.enter_context(zeroconf.Zeroconf(addresses))
            # Its name is its own, and what a crash left in the caches must not keep it out.
            responder.register_service(service, cooperating_responders=True)
        except (OSError, RuntimeError, zeroconf.Error) as error:
            complain(f"Cannot advertise the satellite ({error!r}). Add it by its address.")

    def follow() -> None:
        while not ended.is_set():
            with contextlib.ExitStack() as stack:
                if addresses := _addresses(settings.address):
                    advertise(addresses, stack)
                while not ended.wait(_GLANCE_SECONDS) and _addresses(settings.address) == addresses:
                    pass

    thread = threading.Thread(target=follow, name="mdns", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join(_GLANCE_SECONDS)


def _addresses(bound: str) -> list[str]:
    return own_addresses() if ipaddress.ip_address(bound).is_unspecified else [bound]

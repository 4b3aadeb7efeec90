"""Opens the ways in for notices: the intake, and HTTP, MQTT and the satellite if set up."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

from lyra_voice.adapters.mqtt.topics import room_name
from lyra_voice.config import Config
from lyra_voice.core.errors import LyraError
from lyra_voice.runtime.conductor import Conductor
from lyra_voice.runtime.messaging.intake import Intake

if TYPE_CHECKING:
    from lyra_voice.runtime.messaging.rooms import Rooms


class Host(Protocol):
    """The daemon, or anything else that runs a conductor in a loop."""

    conductor: Conductor

    def within_loop(self, work: Callable[[], Any]) -> Any: ...


class WaysIn:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._open_ways: tuple[object, ...] | None = None
        self._open(host.conductor.state.config)

    def reconfigure(self, config: Config) -> None:
        """From a thread beside the loop. If the new ways cannot be opened, the old ones are."""
        if _ways(config) == self._open_ways:
            return
        old, self._open_ways = self._config, None
        self.close()
        self._host.within_loop(lambda: self._reopen(config, old))

    def _reopen(self, config: Config, old: Config) -> None:
        try:
            self._open(config)
        except LyraError:
            self._open(old)
            raise

    def _open(self, config: Config) -> None:
        host, self._config = self._host, config
        self.intake = Intake(host.conductor, host.within_loop, name=room_name(config.mqtt))
        self.rooms: Rooms | None = None
        with contextlib.ExitStack() as stack:
            if config.notices.http_port:
                from lyra_voice.adapters.http import notify_routes

                stack.enter_context(notify_routes.serving(config.notices, self.intake.take))
            if config.mqtt.host:
                from lyra_voice.runtime.house.member import Member
                from lyra_voice.runtime.messaging import rooms

                self.rooms = stack.enter_context(rooms.Rooms(config.mqtt, self.intake))
                wake = partial(host.within_loop, lambda: None)
                stack.enter_context(Member(config.mqtt, host.conductor, wake))
            if config.satellite.port:
                from lyra_voice.runtime.satellite import device

                stack.enter_context(device.serving(config, self.intake))
            self._open_ways, self.close = _ways(config), stack.pop_all().close


def _ways(config: Config) -> tuple[object, ...]:
    """With the secrets themselves, since a file that holds one may have changed."""
    mqtt, notices = config.mqtt, config.notices
    return (
        mqtt,
        config.satellite,
        config.satellite.port and config.satellite.shared_key(),
        mqtt.host and mqtt.username and mqtt.password.reveal("mqtt.password"),
        [value for name, value in notices if name.startswith("http_")],
        notices.http_port and notices.http_token.reveal("notices.http_token"),
    )


_OPEN: dict[Host, WaysIn] = {}


def of(host: Host) -> WaysIn:
    return _OPEN[host]


@contextlib.contextmanager
def opened(host: Host) -> Iterator[WaysIn]:
    _OPEN[host] = WaysIn(host)
    try:
        yield _OPEN[host]
    finally:
        _OPEN.pop(host).close()

"""Opens the ways in for notices: the desk, and HTTP and MQTT where they are set up."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from lyra_voice.adapters.mqtt_topics import room_name
from lyra_voice.runtime.conductor import Conductor
from lyra_voice.runtime.desk import Desk

if TYPE_CHECKING:
    from lyra_voice.runtime.rooms import Rooms


class Host(Protocol):
    """The daemon, or anything else that runs a conductor in a loop."""

    conductor: Conductor

    def within_loop(self, work: Callable[[], Any]) -> Any: ...


@dataclass(frozen=True)
class WaysIn:
    desk: Desk
    rooms: "Rooms | None"


_OPEN: dict[Host, WaysIn] = {}


def of(host: Host) -> WaysIn:
    return _OPEN[host]


@contextlib.contextmanager
def opened(host: Host) -> Iterator[WaysIn]:
    config, rooms = host.conductor.state.config, None
    desk = Desk(host.conductor, host.within_loop, name=room_name(config.mqtt))
    with contextlib.ExitStack() as stack:
        if config.notices.http_port:
            from lyra_voice.adapters import notify_http

            stack.enter_context(notify_http.serving(config.notices, desk.take))
        if config.mqtt.host:
            from lyra_voice.runtime.rooms import Rooms

            rooms = stack.enter_context(Rooms(config.mqtt, desk))
        _OPEN[host] = WaysIn(desk, rooms)
        stack.callback(_OPEN.pop, host)
        yield _OPEN[host]

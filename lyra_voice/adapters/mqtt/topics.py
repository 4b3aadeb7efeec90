"""Lyra's MQTT topics, and how Home Assistant's discovery is told of them."""

import hashlib
import json
import re
import socket
from collections.abc import Iterator
from dataclasses import dataclass

from lyra_voice.config.notices import Mqtt

_AS_NOTICE = '{"text": {{ value | to_json }}, "from": "home assistant"}'


def room_name(settings: Mqtt) -> str:
    name = settings.room or socket.gethostname().partition(".")[0]
    return " ".join(re.sub(r"[_-]", " ", name).casefold().split()).removeprefix("the ") or "lyra"


@dataclass(frozen=True)
class Topics:
    prefix: str
    room: str

    @property
    def house(self) -> str:
        """No room's name begins so."""
        return f"{self.prefix}/_house"

    def own(self, leaf: str) -> str:
        return self.of(self.room, leaf)

    def of(self, room: str, leaf: str) -> str:
        level = re.sub(r"\W", "-", room)
        return f"{self.prefix}/{level}/{leaf}"

    def everyones(self, leaf: str) -> str:
        return f"{self.prefix}/+/{leaf}"

    def subscribed(self) -> list[str]:
        own = map(self.own, ("notify", "inbox", "mute"))
        return [*own, *map(self.everyones, ("heartbeat", "availability"))]


def node_id(topics: Topics) -> str:
    """Home Assistant takes only ASCII in an id, and a room's name may have none."""
    return "lyra_" + hashlib.sha256(topics.own("").encode()).hexdigest()[:12]


def discovery(topics: Topics, discovery_prefix: str, version: str) -> Iterator[tuple[str, str]]:
    """The topic and the payload that announce each entity."""
    node = node_id(topics)
    state = {"state_topic": topics.own("state")}
    entities = {
        ("sensor", "state"): {**state, "value_template": "{{ value_json.doing }}"},
        ("sensor", "waiting"): {**state, "value_template": "{{ value_json.waiting }}"},
        ("switch", "mute"): {
            **state,
            "value_template": "{{ 'ON' if value_json.muted else 'OFF' }}",
            "command_topic": topics.own("mute"),
            "icon": "mdi:microphone-off",
        },
        ("notify", "notice"): {
            "command_topic": topics.own("notify"),
            "command_template": _AS_NOTICE,
        },
    }
    for (component, name), details in entities.items():
        described = {
            "name": name.title(),
            "unique_id": f"{node}_{name}",
            "availability_topic": topics.own("availability"),
            "qos": 1,
            "device": {
                "identifiers": [node],
                "name": f"Lyra {topics.room}",
                "model": "Lyra voice assistant",
                "sw_version": version,
            },
        }
        yield (
            f"{discovery_prefix}/{component}/{node}/{name}/config",
            json.dumps(described | details),
        )

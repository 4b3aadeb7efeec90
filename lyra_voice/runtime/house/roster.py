"""The other rooms that are on the broker now."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass

from lyra_voice.runtime.house.messages import PRESENCE, Presence, parsed

_MOST_PEERS = 200


@dataclass(frozen=True)
class Peer:
    presence: Presence
    number: int
    """It sets the ids of its timers apart here."""
    heard_at: float
    """By this room's clock."""

    @property
    def room(self) -> str:
        return self.presence.room


class Roster:
    """Only the broker's thread changes it, and always by replacing `peers`."""

    def __init__(self) -> None:
        self.peers: Mapping[str, Peer] = {}
        self.greeted = False
        """A newcomer waits for this room's presence."""
        self._numbers = itertools.count(1)

    def receive(self, key: str, payload: bytes, now: float) -> None:
        peers = dict(self.peers)
        if not payload:
            peers.pop(key, None)
        elif (presence := parsed(PRESENCE, payload)) and (key in peers or len(peers) < _MOST_PEERS):
            number = peers[key].number if key in peers else next(self._numbers)
            peers[key] = Peer(presence, number, now)
            self.greeted |= presence.hello
        self.peers = peers

    def rooms(self) -> list[str]:
        return [peer.room for peer in self.peers.values()]

    def rivals(self) -> dict[str, str]:
        return {key: peer.room for key, peer in self.peers.items() if peer.presence.hears}

    def last_spoken_to(self) -> tuple[str | None, float]:
        """Its id, and when that was."""
        times = {
            key: peer.heard_at - peer.presence.spoken_to
            for key, peer in self.peers.items()
            if peer.presence.spoken_to is not None
        }
        key = max(times, key=times.__getitem__, default=None)
        return key, times[key] if key else -math.inf

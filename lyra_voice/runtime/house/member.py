"""Joins a conductor to the house, for as long as it is open."""

import contextlib
import math
import threading
import time
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import Self

from lyra_voice.adapters.mqtt.house_line import ROOMS, TO, HouseLine
from lyra_voice.config.notices import Mqtt
from lyra_voice.core.errors import LyraError
from lyra_voice.core.messaging.house import TimersElsewhere
from lyra_voice.core.reports import Failed
from lyra_voice.core.stored.erasure import Erasure
from lyra_voice.mind.state import Medium
from lyra_voice.runtime.conductor import Conductor
from lyra_voice.runtime.house.forgetting import Forgetting
from lyra_voice.runtime.house.messages import ERRAND, Presence, Unwanted, parsed
from lyra_voice.runtime.house.referee import CLAIMS, Referee
from lyra_voice.runtime.house.roster import Roster
from lyra_voice.runtime.house.sharing import GONE, THINGS, Sharing
from lyra_voice.runtime.house.timers import Timers, sent, shown

_JOIN_SECONDS = 3.0
_REPLY_FIRST_SECONDS = 0.3
_MOST_WAITING = 100_000


class Member:
    """`wake` has the loop make a pass. It may wait for that, so it has a thread of its own."""

    def __init__(
        self, settings: Mqtt, conductor: Conductor, wake: Callable[[], object] | None = None
    ) -> None:
        self._conductor, self._shares, self._wake = conductor, settings.share, wake
        branches = (CLAIMS, THINGS, GONE) if settings.share else (CLAIMS,)
        self.line = line = HouseLine(settings, branches, self._receive, self._changed)
        self.roster = roster = Roster()
        self.referee = Referee(line, conductor, roster.rivals)
        self.sharing = Sharing(line, conductor, roster.rooms)
        self.timers = Timers(line, conductor, roster)
        self._forgetting = Forgetting(line, conductor, roster)
        self._slow: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._is_new = self._closed = self._is_advancing = False
        self._told: object = None
        self._trouble: str | None = None
        self._unhurried_at = 0.0

    def __enter__(self) -> Self:
        conductor = self._conductor
        for event in conductor.house.referee.settled(at_once=True) if conductor.house else ():
            conductor.mailbox.post(event)  # it was held under the settings before these
        conductor.mailbox.post(TimersElsewhere({}))
        conductor.house = self
        conductor.on_frame.append(self.referee.feed)
        conductor.on_forget.append(self._forget)
        threading.Thread(target=self._work, daemon=True).start()
        self.line.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed, conductor = True, self._conductor
        conductor.on_frame = [each for each in conductor.on_frame if each != self.referee.feed]
        conductor.on_forget = [each for each in conductor.on_forget if each != self._forget]
        self._slow.put(None)
        self.line.close()
        self.roster.peers = {}

    def catch_up(self) -> None:
        """For a run that may be short: its first answer is to know what the house knows."""
        deadline = time.monotonic() + _JOIN_SECONDS
        while not (self.sharing.caught_up or self.line.outage) and time.monotonic() < deadline:
            time.sleep(0.01)
            self._conductor.think()
        time.sleep(_REPLY_FIRST_SECONDS * self.line.is_up)  # for the other rooms to greet it
        self._conductor.think()

    def forget_elsewhere(self, erasure: Erasure) -> None:
        if self._shares:
            self._forgetting.pass_on(erasure)

    def advance(self) -> bool:
        """Once the mind has taken in all that waited. Returns whether there is more for it now."""
        if self._is_advancing:  # a change from another room has had the mind think
            return False
        self._is_advancing = True
        try:
            self._advance()
        finally:
            self._is_advancing = False
        return self._conductor.mailbox.has_mail

    def _advance(self) -> None:
        conductor, now = self._conductor, time.monotonic()
        if self._shares:
            self.timers.advance()
            self._forgetting.advance()
        self._tell_of_this_room()
        playback = conductor.speaker.playback
        if not playback or playback.audible:
            self._unhurried_at = now + _REPLY_FIRST_SECONDS
        # The disk can wait until a reply has begun.
        is_in_the_way = playback and not playback.audible and now < self._unhurried_at
        if self._shares and not (is_in_the_way or self._closed):
            self.sharing.advance()
        # A daemon's connection for notices tells of an outage.
        trouble = self.line.refusal or (None if self._wake else self.line.outage)
        if trouble and trouble != self._trouble and not self._closed:
            conductor.report(Failed(trouble))
        self._trouble = trouble

    def _tell_of_this_room(self) -> None:
        state = self._conductor.state
        timers = shown(state) if self._shares else []
        spoken_at = state.dialogue.last_turn_at if self._shares else -math.inf
        if (timers, spoken_at) == self._told and not (self._is_new or self.roster.greeted):
            return
        hello, self._is_new, self.roster.greeted = self._is_new, False, False
        self._told = timers, spoken_at
        presence = Presence(
            room=self.line.room,
            hello=hello,
            hears=state.medium is Medium.VOICE,
            spoken_to=round(state.now.elapsed - spoken_at, 2) if spoken_at > -math.inf else None,
            timers=sent(timers, state),
        )
        if hello or self.roster.peers:
            self.line.publish(ROOMS, self.line.id, presence.payload)

    def _forget(self) -> None:
        self.referee.forget()
        self.sharing.soon()

    def _receive(self, branch: str, leaf: str, payload: bytes) -> None:
        if self._slow.qsize() > _MOST_WAITING:
            return
        if branch in (THINGS, GONE):
            self._slow.put(partial(self.sharing.receive, branch, leaf, payload))
            return
        if branch == ROOMS and leaf != self.line.id:
            self.roster.receive(leaf, payload, self._conductor.state.now.elapsed)
        elif branch == TO and self._shares and (message := parsed(ERRAND, payload)):
            if isinstance(message, Unwanted):
                self._forgetting.arrived.append(message)
            else:
                self.timers.arrived.append(message)
        elif not (branch == CLAIMS and self.referee.receive(payload)):
            return
        self._slow.put(lambda: None)

    def _changed(self, is_up: bool) -> None:
        if not is_up:
            self.roster.peers = {}
        self._is_new = is_up
        self._slow.put(partial(self.sharing.changed, is_up))

    def _work(self) -> None:
        while job := self._slow.get():
            with contextlib.suppress(LyraError):
                job()
                if self._wake and self._slow.empty() and not self._closed:
                    self._wake()

"""Settles which room answers, before the mind hears of a sentence.

A room that has made out a request claims it. Every other room bids at once, by how clearly it
heard that sound, even if it has yet to recognise the words, and bids again when it has. The
claimant stands back while there is a better bid. Then it takes the request, and waits for the
broker to send that back: all rooms get the messages in one order, and the first to take it has it.
So a late or lost bid can make a further room answer, but never two.

No time is sent. A message counts for a sentence if it came after that sentence began here.
"""

import itertools
import threading
import time
import uuid
import zlib
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from lyra_voice.adapters.mqtt.house_line import HouseLine
from lyra_voice.core import events
from lyra_voice.core.mailbox import Event
from lyra_voice.core.meaning import Request
from lyra_voice.core.messaging.house import Yielded
from lyra_voice.core.sound import FRAMES_PER_SECOND, SILENCE, Frame, Samples
from lyra_voice.mind import house
from lyra_voice.mind.house import Rank
from lyra_voice.mind.state import State
from lyra_voice.runtime.house.fingerprint import (
    LONGEST_FRAMES,
    Sound,
    analysed,
    likeness,
    seconds_of,
)
from lyra_voice.runtime.house.messages import CONTEST, Bid, Claim, parsed

CLAIMS = "claims"
BID_SECONDS, RETURN_SECONDS = 0.2, 0.3  # at most: each wait ends when its message comes
BETTER_ROOM_SECONDS = 3.0  # for one that heard it better to make out the words
_LEAD_FRAMES = 40
_KEPT_FRAMES = LONGEST_FRAMES + 300
_LATEST_CLAIM_SECONDS = 2.0  # after the sound that it is about
_ALIKE, _THE_SAME = 0.42, 0.55
_MOST_OF_IT = 0.7


@dataclass
class _Contest:
    heard: events.Heard
    sound: Sound
    claim: Claim
    began: float
    recognised: float
    claimed: float = field(default_factory=time.monotonic)
    bids: dict[str, Bid] = field(default_factory=dict)
    taker: str | None = None
    """Whoever took it first, which may be this room."""

    def is_about(self, other: Claim) -> bool:
        """Two rooms that are sure of different requests must have heard the very same sound."""
        is_unsure = Rank.AT_A_LOSS in (other.rank, self.claim.rank)
        least = _ALIKE if is_unsure else _THE_SAME
        return other.meaning == self.claim.meaning or _is_in(self.sound, other, least)


class Referee:
    """Bids are made in the broker's thread, so that they never wait for the loop."""

    def __init__(
        self, line: HouseLine, state: Callable[[], State], rivals: Callable[[], Mapping[str, str]]
    ) -> None:
        """`rivals` gives the names of the other rooms that have a microphone, by their ids."""
        self._line, self._state, self._rivals = line, state, rivals
        self._news = threading.Condition()
        self._frames: deque[tuple[Samples, Samples]] = deque(maxlen=_KEPT_FRAMES)
        self._fed = 0
        self._onsets: deque[tuple[int, float]] = deque()
        """Of the utterances that are still to be recognised: the frame, and the time."""
        self._taken: deque[tuple[float, Claim]] = deque(maxlen=32)
        self._bid_on: deque[Claim] = deque(maxlen=32)
        self._contest: _Contest | None = None
        self.waited = 0.0
        """The seconds for which it last held a request. A room alone holds none."""

    def feed(self, frame: Frame) -> None:
        played = frame.played if self._state().floor.reply else SILENCE
        with self._news:
            self._fed += 1
            self._frames.append((frame.samples, played))

    def forget(self) -> None:
        with self._news:
            self._frames.clear()

    def sift(self, event: Event) -> Iterator[Event]:
        """The events for the mind. A request comes out once it is settled whose it is."""
        match event:
            case events.SpeechBegan():
                with self._news:
                    self._onsets.append((self._fed, time.monotonic()))
                yield event
            case events.Heard(final=True):
                yield from self.settled(at_once=True)
                yield from self.settled() if self._claims(event) else [event]
            case events.NothingHeard() | events.EchoHeard(True) | events.Faulted(heard=Request()):
                self._recognised(None)
                yield event
            case events.Closing():
                yield from self.settled(at_once=True)
                yield event
            case _:
                yield event
                if self._contest and isinstance(event, events.Tick):
                    yield from self.settled()

    def receive(self, payload: bytes) -> bool:
        """Returns whether a request is being held here."""
        message = parsed(CONTEST, payload)
        with self._news:
            contest, is_own = self._contest, message and message.sender == self._line.id
            if isinstance(message, Bid):
                if contest and message.claim == contest.claim.id:
                    contest.bids[message.sender] = message
            elif message and message.taken:
                self._taken.append((time.monotonic(), message))
                if contest and not contest.taker:
                    is_ours = message.id == contest.claim.id
                    if is_ours or (not is_own and contest.is_about(message)):
                        contest.taker = message.sender
                if contest:  # whatever it took, it has no more to bid
                    contest.bids[message.sender] = Bid(claim=message.id, sender=message.sender)
            elif message and not is_own:
                self._bid(message)
            self._news.notify_all()
            return contest is not None

    def _claims(self, heard: events.Heard) -> bool:
        now = time.monotonic()
        with self._news:
            onset, began = self._onsets[0] if self._onsets else (self._fed, 0.0)
            # What has been said since is no part of it.
            end = self._onsets[1][0] if len(self._onsets) > 1 else self._fed
            samples = self._sound(onset - _LEAD_FRAMES, end)
        stake = None
        if end > onset and len(samples) and self._rivals():
            try:
                stake = house.stake(self._state(), heard.request)
            except Exception:  # the mind will meet the same fault, and tell of it
                stake = house.Stake(Rank.AT_A_LOSS, leans=True)
        if stake is None:
            self._recognised(None)
            return False
        sound = analysed(samples)
        claim = Claim(
            id=uuid.uuid4().hex[:8],
            sender=self._line.id,
            fingerprint=sound.fingerprint,
            meaning=_checksum(heard.request),
            leans=stake.leans,
            rank=stake.rank,
            clearness=sound.clearness,
        )
        self._recognised(_Contest(heard, sound, claim, began, now))
        return True

    def _recognised(self, contest: _Contest | None) -> None:
        with self._news:
            if self._onsets:
                self._onsets.popleft()
            if contest:
                self._contest = contest
                others = (claim for at, claim in self._taken if at > contest.began)
                others = (claim for claim in others if claim.sender != self._line.id)
                contest.taker = next((c.sender for c in others if contest.is_about(c)), None)
                if not contest.taker:
                    self._send(contest.claim)
            self._bid_again()

    def settled(self, *, at_once: bool = False) -> Iterator[Event]:
        """The two short waits hold up the loop, which is quicker than coming back.

        With no time left to wait for a better room, `at_once` leaves the request to it.
        """
        if not (contest := self._contest):
            return
        claim, own, rivals = contest.claim, self._line.id, self._rivals()
        insists = claim.rank is Rank.TOLD_TO_STOP  # every room that is sounding is meant
        with self._news:
            self._news.wait_for(
                lambda: contest.taker or rivals.keys() <= contest.bids.keys(),
                contest.claimed + BID_SECONDS - time.monotonic(),
            )
            bids = [bid for bid in contest.bids.values() if bid.sender in rivals]
            speaker = next((bid.sender for bid in bids if bid.own_voice), None)
            if not (speaker or contest.taker):
                ranked = ((b.rank, b.clearness, b.sender) for b in bids if b.rank is not None)
                *_, best = max([(claim.rank, claim.clearness, own), *ranked])
                better = None if insists or best == own else best
                has_time = time.monotonic() < contest.claimed + BETTER_ROOM_SECONDS
                if better and at_once:
                    contest.taker = better
                elif better and has_time:
                    return
                else:
                    self._send(claim.model_copy(update={"taken": True}))
                self._news.wait_for(lambda: contest.taker or not self._line.is_up, RETURN_SECONDS)
            self._contest, self.waited = None, time.monotonic() - contest.recognised
            winner = speaker or (own if insists else contest.taker or own)
            if winner == own:
                self._bid_on.clear()  # its taking tells them
            self._bid_again()
        if winner == own:
            yield contest.heard
        else:
            yield Yielded(rivals.get(winner, self._line.room), own_voice=bool(speaker))

    def _bid_again(self) -> None:
        for _ in range(len(self._bid_on)):
            self._bid(self._bid_on.popleft())

    def _bid(self, claim: Claim) -> None:
        bid, contest = Bid(claim=claim.id, sender=self._line.id), self._contest
        reach = round((seconds_of(claim.fingerprint) + _LATEST_CLAIM_SECONDS) * FRAMES_PER_SECOND)
        since = self._fed - reach
        played = self._sound(since, self._fed, played=True)
        onset = self._onsets[0][0] - _LEAD_FRAMES if self._onsets else self._fed
        heard = self._sound(max(onset, since), self._fed)
        stands: dict[str, object] = {}
        if played.any() and _accounts_for(analysed(played), claim):
            stands = {"own_voice": True}
        elif contest and contest.is_about(claim):
            stands = {"rank": contest.claim.rank, "clearness": contest.claim.clearness}
        elif len(heard) and _is_in(sound := analysed(heard), claim, _ALIKE):
            rank = house.hope(self._state(), leans=claim.leans)
            stands = {"rank": rank, "clearness": sound.clearness}
        if "rank" in stands:
            self._bid_on.append(claim)
        self._send(bid.model_copy(update=stands))

    def _sound(self, start: int, end: int, *, played: bool = False) -> Samples:
        first = self._fed - len(self._frames)
        frames = itertools.islice(self._frames, max(start - first, 0), max(end - first, 0))
        return np.concatenate([SILENCE[:0], *(frame[played] for frame in frames)])

    def _send(self, message: Claim | Bid) -> None:
        self._line.publish(CLAIMS, "all", message.payload)


def _is_in(sound: Sound, claim: Claim, least: float) -> bool:
    """A word or two is like much else by chance."""
    by_chance = 0.25 * max(1.4 - min(seconds_of(claim.fingerprint), sound.seconds), 0)
    return likeness(claim.fingerprint, sound) >= least + by_chance


def _accounts_for(played: Sound, claim: Claim) -> bool:
    """The last word of a reply cannot be the whole of a request."""
    is_long_enough = played.seconds >= _MOST_OF_IT * seconds_of(claim.fingerprint)
    return is_long_enough and _is_in(played, claim, _THE_SAME)


def _checksum(request: Request) -> int:
    values = request.seconds, request.number, request.when, sorted(request.slots.items())
    texts = request.label, request.text, request.items, request.place
    unread = () if request.intent else request.words
    return zlib.crc32(ascii((request.intent, values, texts, unread)).lower().encode()) % 4096

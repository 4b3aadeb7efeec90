"""Settles which room answers, before the mind hears of a sentence.

A room that has made out a request claims it. Every other room bids at once, by how clearly it
heard that sound, even if it has yet to recognise the words, and bids again when it has. The
claimant stands back while there is a better bid. Then it takes the request, and waits for the
broker to send that back: all rooms get the messages in one order, and the first to take it has it.
So a late or lost bid can make a further room answer, but never two.

The name is the word most often misheard. A room that left a sentence alone, and heard it better
than one that was called by it, reads it again with the name, and claims it if the two then agree.

No time is sent. A message counts for a sentence if it came after that sentence began here.
"""

import contextlib
import itertools
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from lyra_voice.adapters.mqtt.house_line import HouseLine
from lyra_voice.core import events
from lyra_voice.core.errors import DialoguePolicyError
from lyra_voice.core.mailbox import Event
from lyra_voice.core.meaning import Naming, Request
from lyra_voice.core.messaging.house import Yielded
from lyra_voice.core.reports import Transcribed
from lyra_voice.core.sound import FRAMES_PER_SECOND, SILENCE, Frame, Samples
from lyra_voice.mind import house
from lyra_voice.mind.house import Rank
from lyra_voice.runtime.conductor import Conductor
from lyra_voice.runtime.house.fingerprint import (
    LONGEST_FRAMES,
    Sound,
    analysed,
    likeness,
    seconds_of,
)
from lyra_voice.runtime.house.messages import CONTEST, Bid, Claim, parsed
from lyra_voice.runtime.house.readings import checksum, with_the_name

CLAIMS = "claims"
BID_SECONDS, RETURN_SECONDS = 0.2, 0.3  # at most: each wait ends when its message comes
BETTER_ROOM_SECONDS = 3.0  # for one that heard it better to make out the words
_LEAD_FRAMES = 40
_KEPT_FRAMES = LONGEST_FRAMES + 300
_LATEST_CLAIM_SECONDS = 2.0  # after the sound that it is about
_ALIKE, _THE_SAME = 0.42, 0.55
_MOST_OF_IT = 0.7


@dataclass
class _Sentence:
    heard: events.Heard
    samples: Samples
    began: float
    recognised: float

    @cached_property
    def sound(self) -> Sound:
        return analysed(self.samples)

    def was_a_call(self, claim: Claim) -> bool:
        """By another room's account, which heard it less well."""
        is_wanted = claim.called and claim.rank is Rank.ABLE
        is_better = is_wanted and self.sound.clearness > claim.clearness
        return is_better and _is_in(self.sound, claim, _ALIKE)


@dataclass
class _Contest:
    sentence: _Sentence
    claim: Claim
    claimed: float = field(default_factory=time.monotonic)
    bids: dict[str, Bid] = field(default_factory=dict)
    taker: str | None = None
    """Whoever took it first, which may be this room."""

    def is_about(self, other: Claim) -> bool:
        """Two rooms that are sure of different requests must have heard the very same sound."""
        is_unsure = Rank.AT_A_LOSS in (other.rank, self.claim.rank)
        least = _ALIKE if is_unsure else _THE_SAME
        return other.meaning == self.claim.meaning or _is_in(self.sentence.sound, other, least)


class Referee:
    """Bids are made in the broker's thread, so that they never wait for the loop."""

    def __init__(
        self, line: HouseLine, conductor: Conductor, rivals: Callable[[], Mapping[str, str]]
    ) -> None:
        """`rivals` gives the names of the other rooms that have a microphone, by their ids."""
        self._line, self._conductor, self._rivals = line, conductor, rivals
        self._news = threading.Condition()
        self._frames: deque[tuple[Samples, Samples]] = deque(maxlen=_KEPT_FRAMES)
        self._fed = 0
        self._onsets: deque[tuple[int, float]] = deque()
        """Of the utterances that are still to be recognised: the frame, and the time."""
        self._taken: deque[tuple[float, Claim]] = deque(maxlen=32)
        self._bid_on: deque[Claim] = deque(maxlen=32)
        self._contest: _Contest | None = None
        self._left_alone: _Sentence | None = None
        self._call: Claim | None = None
        """Another room's claim to that sentence."""
        self.waited = 0.0
        """The seconds for which it last held a request. A room alone holds none."""

    def feed(self, frame: Frame) -> None:
        played = frame.played if self._conductor.state.floor.reply else SILENCE
        with self._news:
            self._fed += 1
            self._frames.append((frame.samples, played))

    def forget(self) -> None:
        with self._news:
            self._frames.clear()
            self._left_alone = None

    def sift(self, event: Event) -> Iterator[Event]:
        """The events for the mind. A request comes out once it is settled whose it is."""
        match event:
            case events.SpeechBegan():
                with self._news:
                    self._onsets.append((self._fed, time.monotonic()))
                yield event
            case events.Heard(final=True):
                yield from self.settled(at_once=True)
                is_held = self._claims(event) or self._claims_with_the_name()
                yield from self.settled() if is_held else [event]
            case events.NothingHeard() | events.EchoHeard(True) | events.Faulted(heard=Request()):
                self._recognised()
                yield event
            case events.Closing():
                yield from self.settled(at_once=True)
                yield event
            case events.Tick():
                yield event
                if text := self._claims_with_the_name():  # the mind has closed its first reading
                    self._conductor.report(Transcribed(text, True, text))
                    yield events.SpeechBegan()
                yield from self.settled()
            case _:
                yield event

    def receive(self, payload: bytes) -> bool:
        """Returns whether the loop has anything to settle."""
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
            return bool(contest or self._call)

    def _claims(self, heard: events.Heard) -> bool:
        with self._news:
            onset, began = self._onsets[0] if self._onsets else (self._fed, 0.0)
            # What has been said since is no part of it.
            end = self._onsets[1][0] if len(self._onsets) > 1 else self._fed
            samples = self._sound(onset - _LEAD_FRAMES, end)
        sentence = _Sentence(heard, samples, began, time.monotonic())
        is_contested = end > onset and len(samples) and self._rivals()
        contest = self._contest_for(sentence) if is_contested else None
        with self._news:
            self._left_alone = sentence if is_contested and not contest else None
            self._call = None
            self._enter(contest)
            self._recognised()
        return contest is not None

    def _claims_with_the_name(self) -> str | None:
        """The words of the sentence that was left alone, if it is claimed after all."""
        with self._news:
            sentence, call, self._call = self._left_alone, self._call, None
            if sentence and time.monotonic() > sentence.recognised + BETTER_ROOM_SECONDS:
                self._left_alone = None
        if not (sentence and call):
            return None
        heard, contest, text = sentence.heard, None, None
        name = self._conductor.state.config.attention.name
        with contextlib.suppress(DialoguePolicyError):
            for text in with_the_name(heard.request.sentence, name):
                request = self._conductor.understand(text, heard.request.clarity)
                if checksum(request) == call.meaning:
                    sentence.heard = replace(heard, request=request)
                    contest = self._contest_for(sentence)
                    break
        with self._news:
            self._left_alone = None
            self._enter(contest)
            self._bid_again()
        return text if contest else None

    def _contest_for(self, sentence: _Sentence) -> _Contest | None:
        request = sentence.heard.request
        try:
            stake = house.stake(self._conductor.state, request)
        except Exception:  # the mind will meet the same fault, and tell of it
            is_a_call = request.naming is Naming.CALLED
            stake = house.Stake(Rank.AT_A_LOSS, leans=True) if is_a_call else None
        if stake is None:
            return None
        claim = Claim(
            id=uuid.uuid4().hex[:8],
            sender=self._line.id,
            fingerprint=sentence.sound.fingerprint,
            meaning=checksum(request),
            called=request.naming is Naming.CALLED,
            leans=stake.leans,
            rank=stake.rank,
            clearness=sentence.sound.clearness,
        )
        return _Contest(sentence, claim)

    def _enter(self, contest: _Contest | None) -> None:
        if not contest:
            return
        self._contest = contest
        others = (claim for at, claim in self._taken if at > contest.sentence.began)
        others = (claim for claim in others if claim.sender != self._line.id)
        contest.taker = next((claim.sender for claim in others if contest.is_about(claim)), None)
        if not contest.taker:
            self._send(contest.claim)

    def _recognised(self) -> None:
        with self._news:
            if self._onsets:
                self._onsets.popleft()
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
            self._contest, self.waited = None, time.monotonic() - contest.sentence.recognised
            winner = speaker or (own if insists else contest.taker or own)
            if winner == own:
                self._bid_on.clear()  # its taking tells them
            self._bid_again()
        if winner == own:
            yield contest.sentence.heard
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
        elif self._left_alone and self._left_alone.was_a_call(claim):
            self._call = claim
            stands = {"rank": claim.rank, "clearness": self._left_alone.sound.clearness}
        elif len(heard) and _is_in(sound := analysed(heard), claim, _ALIKE):
            rank = house.hope(self._conductor.state, leans=claim.leans)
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

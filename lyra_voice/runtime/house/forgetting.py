"""Takes `lyra forget WORDS` to the other rooms' own history, reminders and learned words.

The words are not sent. Each room looks among its own for those that have the digests. A digest
would confirm a guess, so none is stored or retained, and a room that is away is not reached.
"""

import hashlib
import uuid
from collections import deque

from lyra_voice.adapters.mqtt.house_line import TO, HouseLine
from lyra_voice.core.stored.erasure import Erasure
from lyra_voice.core.stored.records import HOUSEHOLD
from lyra_voice.runtime.conductor import Conductor
from lyra_voice.runtime.house.messages import Unwanted
from lyra_voice.runtime.house.roster import Roster
from lyra_voice.text.eraser import Eraser


class Forgetting:
    def __init__(self, line: HouseLine, conductor: Conductor, roster: Roster) -> None:
        self._line, self._conductor, self._roster = line, conductor, roster
        self.arrived: deque[Unwanted] = deque(maxlen=100)

    def pass_on(self, erasure: Erasure) -> None:
        words, salt = Eraser(erasure, self._conductor.state.locale).words, uuid.uuid4().hex
        if words and erasure.user in (None, HOUSEHOLD):
            message = Unwanted(salt=salt, digests=frozenset(_digest(salt, w) for w in words))
            for peer in self._roster.peers:
                self._line.publish(TO, peer, message.payload)

    def advance(self) -> None:
        while self.arrived and not self._conductor.state.turn.busy:
            self._conductor.attempt(lambda: self._obey(self.arrived.popleft()))

    def _obey(self, message: Unwanted) -> None:
        singular = self._conductor.state.locale.singular
        known = {_digest(message.salt, singular(word)): word for word in self._own_words()}
        if message.digests <= known.keys():
            phrase = " ".join(known[digest] for digest in message.digests)
            self._conductor.forget(Erasure(phrase=phrase, user=HOUSEHOLD))

    def _own_words(self) -> set[str]:
        state, database = self._conductor.state, self._conductor.database
        self._conductor.write_log()
        everything = Eraser(Erasure(everything=True, user=HOUSEHOLD), state.locale)
        texts = {loss.text for loss in database.would_erase(everything, state.now)}
        texts |= {turn["said"] or "" for turn in database.history.turns(HOUSEHOLD)}
        return {word for text in texts for word in state.locale.plain_words(text)}


def _digest(salt: str, word: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{salt} {word}".encode(errors="replace")).digest()[:6])

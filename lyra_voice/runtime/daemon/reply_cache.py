"""The replies to the commonest requests, so that they can be synthesised beforehand."""

from collections.abc import Iterator
from dataclasses import replace

from lyra_voice.core.commands import Prepare, Speech
from lyra_voice.core.events import Heard
from lyra_voice.core.meaning import Naming
from lyra_voice.language.understanding import Understander
from lyra_voice.mind.state import State
from lyra_voice.mind.step import step


class LikelyReplies:
    def __init__(self, understander: Understander) -> None:
        understood = map(understander.understand, understander.locale["common_requests"])
        self._requests = [replace(request, naming=Naming.CALLED) for request in understood]

    def in_state(self, state: State) -> Iterator[Speech]:
        """What the mind would prepare in this state, at this time of day. It never finds out."""
        for request in self._requests:
            _, commands = step(state, Heard(request, final=False))
            yield from (command.speech for command in commands if isinstance(command, Prepare))

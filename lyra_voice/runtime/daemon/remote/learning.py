"""`unlearn`, for `lyra words --remove`, since the daemon holds the phrases."""

from lyra_voice.adapters.control import Message
from lyra_voice.core.commands import Store
from lyra_voice.core.stored import phrasings
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.records import Record
from lyra_voice.runtime.daemon.loop import Daemon


def unlearn(daemon: Daemon, message: Message) -> Message:
    gone = (Record(phrasings.KIND, str(message.get("key")), {}),)

    def work() -> None:
        state = daemon.conductor.state
        daemon.parts.database.change(Store(None, drop=gone), state.now)
        state.apply(Edits(drop=gone))

    daemon.within_loop(work)
    return {}


COMMANDS = {"unlearn": unlearn}

"""`unlearn`, for `lyra words --remove`, since the daemon holds the phrases."""

from lyra_voice.adapters.control import Message
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.records import Record
from lyra_voice.runtime.daemon.loop import Daemon
from lyra_voice.text import phrasings


def unlearn(daemon: Daemon, message: Message) -> Message:
    gone = Edits(drop=(Record(phrasings.KIND, str(message.get("key")), {}),))
    daemon.within_loop(lambda: daemon.conductor.edit(gone))
    return {}


COMMANDS = {"unlearn": unlearn}

"""`forget`, which must also reach the daemon's memory."""

from lyra_voice.adapters.control import Message
from lyra_voice.runtime.daemon.loop import Daemon
from lyra_voice.runtime.storage.forgetting import Wish, erasure_for


def forget(daemon: Daemon, message: Message) -> Message:
    wish = Wish.of(message, daemon.conductor.state.locale)

    def work() -> dict[str, int]:
        daemon.conductor.write_log()  # the last conversation may not be on disk yet
        erasure = erasure_for(wish, daemon.parts.database)
        return daemon.conductor.forget(erasure, throughout_the_house=True)

    return {"forgotten": daemon.within_loop(work)}


COMMANDS = {"forget": forget}

"""What the page's buttons do. These are called beside the daemon's loop."""

from lyra_voice.adapters.control import Message
from lyra_voice.core.errors import LyraError
from lyra_voice.core.events import SpeechBegan
from lyra_voice.learning.unlearning import remove_words
from lyra_voice.runtime.daemon import remote
from lyra_voice.runtime.daemon.loop import Daemon
from lyra_voice.runtime.page import things
from lyra_voice.runtime.page.recorder import Recorder

_LONGEST_TYPED = 1000


def act(daemon: Daemon, recorder: Recorder, message: Message) -> None:
    match message:
        case {"do": "type", "text": str(text)}:
            _type(daemon, recorder, text.encode(errors="ignore").decode().strip())
        case {"do": "mute" | "unmute" as command}:
            remote.answer(daemon, {"command": command})
        case {"do": "remove", "kind": "word", "text": str(word)}:
            if not remove_words(
                word, daemon.conductor.database.folder, daemon.conductor.state.locale
            ):
                raise LyraError(things.GONE)
        case {"do": "remove", "kind": str(kind), "key": str(key), "text": str(text)}:
            daemon.within_loop(lambda: things.remove(daemon.conductor, kind, key, text))
        case _:
            raise LyraError("Lyra does not know that action. Reload the page.")


def _type(daemon: Daemon, recorder: Recorder, text: str) -> None:
    if not 0 < len(text) <= _LONGEST_TYPED:
        raise LyraError(f"Type some words, and no more than {_LONGEST_TYPED:,} characters.")

    def hear() -> None:
        conductor = daemon.conductor
        conductor.think()
        with recorder.typing():
            conductor.mailbox.post(SpeechBegan())  # or it would end a spoken turn that is open
            conductor.hear(text, 1.0, final=True, called=True)
            conductor.think()

    daemon.within_loop(hear)

"""The embedded model's process. It takes (number, messages), and sends (number, kind, text)."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any

from lyra_voice.adapters import machine
from lyra_voice.adapters.chat import Message
from lyra_voice.core.errors import LyraError

_NICENESS = 10  # below recognition and speech
_MOST_THREADS = 4
_MOST_TOKENS = 120
_START, _STOP = "<|im_start|>", "<|im_end|>"


class _SmolLM:
    def __init__(self, folder: Path) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        threads = max(1, min(machine.cores() - 1, _MOST_THREADS))  # one core is left for speech
        self._generator = ctranslate2.Generator(str(folder), intra_threads=threads)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))

    def answer(self, messages: list[Message]) -> Iterator[tuple[str, str]]:
        instructions, *conversation = map(_turn, messages)
        steps = self._generator.generate_tokens(
            self._tokens("".join(conversation) + f"{_START}assistant\n"),
            static_prompt=self._tokens(instructions),  # computed only once
            max_length=_MOST_TOKENS,
            repetition_penalty=1.1,
            end_token=_STOP,
        )
        ids, sent, ending = [], 0, "length"
        with contextlib.closing(steps):
            for step in steps:
                if step.token == _STOP:
                    ending = "end"
                    break
                ids.append(step.token_id)
                # A character can span tokens, and is held back until it is whole.
                text = self._tokenizer.decode(ids).rstrip("\N{REPLACEMENT CHARACTER}")
                yield "text", text[sent:]
                sent = len(text)
        yield ending, ""

    def _tokens(self, text: str) -> list[str]:
        return list(self._tokenizer.encode(text).tokens)


def _turn(message: Message) -> str:
    content = re.sub(r"<\|", "< |", message["content"])  # so that nothing said is a control token
    return f"{_START}{message['role']}\n{content.encode(errors='ignore').decode()}{_STOP}\n"


def _listen(parent: "Connection[Any, Any]", requests: SimpleQueue[Any]) -> None:
    """Ends the process with its parent, which closes the connection however it dies.

    The kernel's parent-death signal would come too soon: when the thread that started us ends.
    """
    with contextlib.suppress(EOFError, OSError):
        while True:
            requests.put(parent.recv())
    os._exit(0)


def _main(size: str, descriptor: str) -> None:
    os.nice(_NICENESS)
    parent = Connection(int(descriptor))
    requests: SimpleQueue[tuple[int, list[Message] | None]] = SimpleQueue()
    Thread(target=_listen, args=(parent, requests), daemon=True).start()

    from lyra_voice.adapters.models import find_chat_model

    try:
        model = _SmolLM(find_chat_model(size))
    except LyraError as error:
        parent.send((0, "missing", str(error)))
        return
    while True:
        number, messages = requests.get()
        if messages and requests.empty():
            for kind, text in model.answer(messages):
                if not requests.empty():
                    break
                parent.send((number, kind, text))


if __name__ == "__main__":
    with contextlib.suppress(ConnectionError):
        _main(*sys.argv[1:])

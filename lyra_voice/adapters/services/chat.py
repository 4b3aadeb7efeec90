"""Answers an open question, a sentence at a time: from the server, else the embedded model."""

import contextlib
import sys
from collections.abc import Generator, Iterable, Mapping
from threading import Event
from typing import Any

from lyra_voice.adapters.chat import Message, OutOfTokens
from lyra_voice.adapters.chat.embedded import EmbeddedModel
from lyra_voice.adapters.chat.sentences import sentences
from lyra_voice.adapters.chat.server import ServerModel
from lyra_voice.adapters.http.client import Deadline
from lyra_voice.config import Config
from lyra_voice.core.calls import Service, ServiceError
from lyra_voice.core.clock import RealClock
from lyra_voice.locale.loading import load_locale

_MOST_SENTENCES = 5
_ENOUGH_WORDS = 60
_ENOUGH_DOUBTFUL_WORDS = 25  # a small model strays further with each sentence
_HISTORY_FOR_SERVER, _HISTORY_FOR_EMBEDDED = 4000, 600  # characters; a Pi reads slowly
_EMBEDDED_SECONDS = 110
_SERVER_REST_SECONDS = 60

_Model = ServerModel | EmbeddedModel
_Sentences = Generator[str, None, None]


def open(config: Config) -> Service:
    return _Chat(config)


class _Chat:
    def __init__(self, config: Config) -> None:
        self._locale = load_locale(config.locale.language)
        self._words = self._locale.vocabulary("chat")
        self._server = ServerModel(config.chat) if config.chat.url else None
        self._embedded = EmbeddedModel(config.chat.embedded) if config.chat.embedded else None
        self._instructions = self._words["instructions"].format(name=config.attention.name.title())
        self._seconds = config.timeouts.chat
        self._clock = RealClock()
        self._server_rests_until = 0.0

    def __call__(self, arguments: Mapping[str, Any], cancelled: Event) -> _Sentences:
        question, history = arguments["question"], arguments["history"]
        heard_before = ""
        if arguments.get("goes_on"):  # a model may well start again from the top
            question = self._words["going_on"].format(question=question)
            heard_before = " ".join(played for _, played in history)
        if self._server and self._clock().elapsed >= self._server_rests_until:
            today = self._words["today"].format(today=f"{arguments['today']:%A %Y-%m-%d}")
            instructions = f"{self._instructions} {today}"
            messages = self._messages(instructions, history, _HISTORY_FOR_SERVER, question)
            begun = False
            try:
                deadline = Deadline(self._seconds, cancelled)
                for sentence in self._fit(self._server, messages, deadline, heard_before):
                    begun = True
                    yield sentence
                return
            except ServiceError as error:
                if begun or not self._embedded or error.kind in ("cancelled", "claimed"):
                    raise
                print(f"Using the embedded language model: {error}", file=sys.stderr, flush=True)
                self._server_rests_until = self._clock().elapsed + _SERVER_REST_SECONDS
        assert self._embedded
        messages = self._messages(self._instructions, history, _HISTORY_FOR_EMBEDDED, question)
        deadline = Deadline(_EMBEDDED_SECONDS, cancelled)
        yield from self._fit(self._embedded, messages, deadline, heard_before)

    def _messages(
        self, instructions: str, history: Iterable[tuple[str, str]], room: int, question: str
    ) -> list[Message]:
        """Turns alternate strictly, as many chat templates demand."""
        # A small model tends to echo a question that starts in lower case.
        messages = [{"role": "user", "content": question[:1].upper() + question[1:]}]
        for said, played in reversed([pair for pair in history if all(pair)]):
            # A model that is shown the hedge would start to imitate it.
            answer = played.replace(self._words["hedge"].format(sentence=""), "") or played
            answer = answer.removesuffix(self._words["there_is_more"]).strip() or answer
            if (room := room - len(said) - len(answer)) < 0:
                break
            messages[:0] = (
                {"role": "user", "content": said},
                {"role": "assistant", "content": answer},
            )
        return [{"role": "system", "content": instructions}, *messages]

    def _fit(
        self, model: _Model, messages: list[Message], deadline: Deadline, heard_before: str
    ) -> _Sentences:
        """What may be spoken of the model's answer."""
        question = messages[-1]["content"]
        wants_facts, hedged = not self._locale.has_cue("small_talk", question), False
        said: list[list[str]] = []
        with (
            contextlib.closing(model.answer(messages, deadline)) as pieces,
            contextlib.suppress(OutOfTokens),
        ):
            for sentence in sentences(pieces, self._locale):
                words = self._locale.plain_words(sentence)
                if self._locale.has_cue("claim", sentence):  # whatever follows would build on it
                    raise ServiceError("claimed", "the model claimed to act, and was not repeated")
                if words in said:  # it has begun to loop
                    return
                is_old = sentence in heard_before or words == self._locale.plain_words(question)
                if is_old or self._locale.has_cue("filler", sentence):
                    continue
                if len(said) >= _MOST_SENTENCES or sum(map(len, said)) >= _ENOUGH_WORDS:
                    yield self._words["there_is_more"]
                    return
                doubtful = model.is_small and wants_facts
                if doubtful and not hedged and not self._locale.has_cue("no_fact", sentence):
                    sentence, hedged = self._words["hedge"].format(sentence=sentence), True
                yield sentence
                said.append(words)
                if doubtful and sum(map(len, said)) >= _ENOUGH_DOUBTFUL_WORDS:
                    return
                deadline.renew()

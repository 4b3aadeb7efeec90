"""One turn at a time, for programs that have their own ears and voice. See `docs/python.md`."""

import contextlib
import threading
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from lyra_voice.adapters.store.database import Database
from lyra_voice.config import Config
from lyra_voice.core.clock import RealClock
from lyra_voice.core.errors import (
    ActionExecutionError,
    ContextUpdateError,
    DialogueError,
    DialoguePolicyError,
    LyraError,
    named,
)
from lyra_voice.core.events import Heard, StartedAfresh
from lyra_voice.core.limits import LONGEST_TEXT
from lyra_voice.core.meaning import Act, Form, Naming, Request
from lyra_voice.core.stored.conversation import Standing
from lyra_voice.core.stored.records import HOUSEHOLD
from lyra_voice.files.paths import default_state_dir
from lyra_voice.language.understanding import Understander
from lyra_voice.language.wording import word
from lyra_voice.locale.loading import load_locale
from lyra_voice.mind.dialogue.control import ACTS
from lyra_voice.mind.state import Medium, State
from lyra_voice.runtime.api.external_nlu import entities_of, request_from, with_entities
from lyra_voice.runtime.headless.silent import SilentLyra
from lyra_voice.runtime.skill_registry import SkillRegistry
from lyra_voice.skills import BUILT_IN

Result = dict[str, Any]

_LONGEST_ID = 200
_ACTIONS = "actions"  # the conversation that `execute_action` is logged under
_one_at_a_time = threading.RLock()  # the models and the services are shared
_loaded: list[tuple[Config, SkillRegistry]] = []


class DialogueManager:
    """The daemon's mind, skills and store, without its sound. Threads may share it.

    It holds the state folder, by default the daemon's, until it is closed, and raises
    `ContextUpdateError` if it cannot have it.
    """

    def __init__(self, config: Config | None = None, state_dir: Path | str | None = None) -> None:
        self._config = config or Config()
        try:
            self._database = Database(Path(state_dir or default_state_dir()).expanduser())
        except LyraError as error:
            raise ContextUpdateError(str(error)) from error
        self._events: list[dict[str, Any]] = []
        self._open: tuple[tuple[str, str], SilentLyra] | None = None
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        with _one_at_a_time:
            self._open, self._closed = None, True
            self._database.close()

    def process_dialogue_turn(
        self,
        turn_id: str | int,
        conversation_id: str | int,
        user_id: str | int,
        processed_text: str,
        nlu_results: Mapping[str, Any] | None = None,
    ) -> Result:
        """Acts on one sentence, and returns what to say. See the function of the same name."""
        try:
            with _one_at_a_time:
                turn, talk, user = map(_id, (turn_id, conversation_id, user_id))
                text = _checked(processed_text, nlu_results)
                conductor = self._mind_for(user, talk).conductor
                own = conductor.understand(text, 1.0, called=True)
                request = _understood(own, nlu_results, conductor.understander)
                result, fault = self._turn(turn, talk, user, request)
        except DialogueError as error:
            return _failure(error, self._config)
        return result | {"error": _described(fault)} if fault else result

    def _execute(self, goal: str, slots: Mapping[str, Any], user: str | int) -> Result:
        with _one_at_a_time:
            understander = _registry(self._config).understander
            if not isinstance(goal, str) or not (goal in understander.skills or goal in ACTS):
                raise ActionExecutionError(
                    f"There is no action {goal!r}. Name an intent that a skill has."
                )
            request = with_entities(Request(goal, form=Form.REQUEST), slots, understander)
            result, fault = self._turn(None, _ACTIONS, _id(user), request, on_its_own=True)
        if fault or not result["action_taken"]:
            raise fault or ActionExecutionError(
                f"{goal} was not done: {result['va_response_text']}"
            )
        return {name: result[name] for name in ("success", "va_response_text", "action_taken")}

    def _turn(
        self, turn: str | None, talk: str, user: str, request: Request, *, on_its_own: bool = False
    ) -> tuple[Result, DialogueError | None]:
        lyra = self._mind_for(user, talk)
        conductor = lyra.conductor
        if on_its_own:
            conductor.mailbox.post(StartedAfresh())
        before, conductor.journal.turn_id = conductor.state, turn
        heard = replace(request, naming=Naming.CALLED, unfinished=False)
        conductor.mailbox.post(Heard(heard, final=True))
        lyra.finish()
        conductor.fall_silent()
        events, state = self._events[:], conductor.state
        self._events.clear()
        fault, conductor.fault = conductor.fault, None
        result = {
            "success": fault is None,
            "va_response_text": " ".join(
                e["played"] for e in events if e["event"] == "closure"
            ).strip(),
            "action_taken": _action_taken(before, state, events, fault),
            "new_dialogue_state": _dialogue_state(talk, state),
        }
        return result, fault

    def _mind_for(self, user: str, talk: str) -> SilentLyra:
        """Everything is stored at the end of each turn, so any other can be let go."""
        if self._closed:
            raise ContextUpdateError("This DialogueManager is closed. Make a new one.")
        if self._open is None or self._open[0] != (user, talk):
            try:
                lyra = SilentLyra(
                    self._config,
                    self._database,
                    RealClock(),
                    self._events.append,
                    waits_for_calls=True,
                    medium=Medium.CALLS,
                    user=user,
                    conversation_name=talk,
                    registry=_registry(self._config),
                )
            except LyraError as error:
                raise ContextUpdateError(str(error)) from error
            self._open = (user, talk), lyra
        return self._open[1]


class ActionExecutor:
    """Carries out an action that is already chosen. With no manager, it opens the default one."""

    def __init__(self, manager: DialogueManager | None = None) -> None:
        self._manager = manager

    def execute_action(
        self, goal: str, slots: Mapping[str, Any] | None = None, user: str | int = HOUSEHOLD
    ) -> Result:
        """Returns `success`, `va_response_text` and `action_taken`.

        Raises `ActionExecutionError` if the goal is unknown, lacks a slot, is refused, fails, or
        needs the slot `confirmed`; and another `DialogueError` as a turn would report it.
        """
        with _manager(self._manager, None, None) as manager:
            return manager._execute(goal, slots or {}, user)


def process_dialogue_turn(
    turn_id: str | int,
    conversation_id: str | int,
    user_id: str | int,
    processed_text: str,
    nlu_results: Mapping[str, Any] | None = None,
    *,
    config: Config | None = None,
    state_dir: Path | str | None = None,
) -> Result:
    """Acts on one sentence of a conversation, and returns what to say.

    `nlu_results` may hold `intent`, `entities`, `sentiment` and `confidence`. For whatever it
    leaves out, Lyra understands `processed_text` itself.

    The result has `success`, `va_response_text`, `action_taken` and `new_dialogue_state`. A
    failure is not raised: it adds `error`, and the text is then a true sentence to say instead.
    """
    try:
        with _manager(None, config, state_dir) as manager:
            return manager.process_dialogue_turn(
                turn_id, conversation_id, user_id, processed_text, nlu_results
            )
    except DialogueError as error:
        return _failure(error, config if isinstance(config, Config) else Config())


@contextlib.contextmanager
def _manager(
    given: DialogueManager | None, config: Config | None, state_dir: Path | str | None
) -> Iterator[DialogueManager]:
    with _one_at_a_time, contextlib.ExitStack() as stack:
        yield given or stack.enter_context(DialogueManager(config, state_dir))


def _registry(config: Config) -> SkillRegistry:
    """Those of the latest settings are kept, since a service may have loaded a model."""
    if not _loaded or _loaded[0][0] != config:
        try:
            _loaded[:] = [(config, SkillRegistry(config))]
        except LyraError as error:
            raise DialoguePolicyError(str(error)) from error
    return _loaded[0][1]


def _id(value: object) -> str:
    text = str(value)
    if value is None or not 0 < len(text) <= _LONGEST_ID or not text.isprintable():
        raise DialoguePolicyError(f"An id must be 1 to {_LONGEST_ID} printable characters.")
    return text


def _checked(text: object, nlu_results: object) -> str:
    if not isinstance(text, str) or not (text.strip() or nlu_results):
        raise DialoguePolicyError("processed_text must be some words.")
    if len(text) > LONGEST_TEXT:
        raise DialoguePolicyError(
            f"processed_text is over the limit of {LONGEST_TEXT:,} characters."
        )
    return text.encode(errors="ignore").decode()


def _understood(own: Request, nlu: Mapping[str, Any] | None, understander: Understander) -> Request:
    try:
        return request_from(own, nlu, understander)
    except DialogueError:
        raise
    except Exception as error:
        raise DialoguePolicyError(f"Cannot use nlu_results: {named(error)}") from error


def _action_taken(
    before: State, state: State, events: list[dict[str, Any]], fault: DialogueError | None
) -> str | None:
    if (
        state.dialogue.forgotten_through > before.dialogue.forgotten_through
    ):  # the request itself is forgotten too
        return str(next(e["intent"] for e in reversed(events) if e["event"] == "decision"))
    done = state.turn.last_done
    if done is None or done is before.turn.last_done or isinstance(fault, ActionExecutionError):
        return None
    return done.intent


def _dialogue_state(talk: str, state: State) -> dict[str, Any]:
    ended = (summary for summary in state.dialogue.earlier if summary.id == talk)
    summary, question = state.dialogue.conversation or next(ended, None), state.dialogue.question
    request = question.about if question else state.world().topic
    return {
        "conversation_id": talk,
        "status": str(summary.standing if summary else Standing.ACTIVE),
        "goal": request.intent if request else None,
        "slots": entities_of(request) if request else {},
        "awaiting": question.wanted.name.lower() if question else None,
    }


def _failure(error: DialogueError, config: Config) -> Result:
    locale = load_locale(config.locale.language)
    return {
        "success": False,
        "va_response_text": word([Act(error.phrase)], locale, BUILT_IN),
        "action_taken": None,
        "new_dialogue_state": None,
        "error": _described(error),
    }


def _described(error: DialogueError) -> str:
    return f"{type(error).__name__}: {error}"

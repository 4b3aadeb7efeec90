"""Steps the mind and carries out its commands: one path for live, typed and replayed talk."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from lyra_voice.adapters.store.database import Database
from lyra_voice.adapters.zones import local_region
from lyra_voice.config import Config
from lyra_voice.core import commands, events, reports
from lyra_voice.core.clock import Moment
from lyra_voice.core.errors import (
    ActionExecutionError,
    ContextUpdateError,
    DialogueError,
    DialoguePolicyError,
    LyraError,
    named,
)
from lyra_voice.core.mailbox import Mailbox, Priority
from lyra_voice.core.meaning import Naming, Request
from lyra_voice.core.sound import Frame, Samples
from lyra_voice.core.stored.conversation import Summary
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.erasure import Erasure
from lyra_voice.core.stored.records import HOUSEHOLD
from lyra_voice.hearing.recogniser import RunnerUp
from lyra_voice.language.naming import sound_of
from lyra_voice.mind.by_hand import ByHand
from lyra_voice.mind.dialogue.state import Dialogue
from lyra_voice.mind.state import Medium, State
from lyra_voice.mind.step import Event, Reconfigured, step
from lyra_voice.runtime.phrasebook import Phrasebook
from lyra_voice.runtime.recognition.runners_up import with_rival
from lyra_voice.runtime.skill_registry import SkillRegistry
from lyra_voice.runtime.storage import forgetting
from lyra_voice.runtime.storage.journal import Journal
from lyra_voice.runtime.storage.recovery import Recovery
from lyra_voice.runtime.storage.retention import Retention
from lyra_voice.runtime.syncing.syncer import Syncer
from lyra_voice.skill import Plan
from lyra_voice.speaking.speaker import Progress, Speaker
from lyra_voice.text.eraser import Eraser

if TYPE_CHECKING:
    from lyra_voice.runtime.house.member import Member

Publish = Callable[[dict[str, Any]], None]
Step = Callable[[State, Event], tuple[State, list[commands.Command]]]

_PARTS_OF_A_TURN = (events.Heard, events.Prompted, events.Stored, events.Streamed, events.Returned)


class Conductor:
    def __init__(
        self,
        config: Config,
        database: Database,
        speaker: Speaker,
        clock: Callable[[], Moment],
        publish: Publish,
        *,
        waits_for_calls: bool = False,
        medium: Medium = Medium.VOICE,
        user: str = HOUSEHOLD,
        conversation_name: str | None = None,
        registry: SkillRegistry | None = None,
    ) -> None:
        """`waits_for_calls` is for a clock that stands still meanwhile."""
        registry = registry or SkillRegistry(config)
        dialogue = Dialogue(conversation_name=conversation_name)
        self._state = State(
            config, clock(), user, medium, local_region(), skills=registry.skills, dialogue=dialogue
        )
        self.speaker = speaker
        self.understander = registry.understander
        self.phrasebook = Phrasebook(self.understander, database.folder)
        self.mailbox = Mailbox()
        self.journal = Journal(database.history)
        self.listeners = [publish]
        self.step: Step = step
        """The page puts one here that also times it."""
        self._understood: dict[tuple[str, float, bool], Request] = {}
        self.errands: dict[type[commands.Errand], Callable[[Any], None]] = {}
        self.on_forget: list[Callable[[], None]] = [
            sound_of.cache_clear,
            lambda: self._understood.clear(),
            lambda: self.understander.forget(),
        ]
        """These empty whatever else holds what was said."""
        self.before_erasing: list[Callable[[], None]] = []
        self.on_frame: list[Callable[[Frame], None]] = []
        """The ear gives these all that it hears."""
        self.on_speech: list[Callable[[str, Samples], None]] = []
        """And these, each whole sentence with its sound, before the mind has it."""
        self.house: Member | None = None
        self.fault: DialogueError | None = None
        """The latest."""
        self.database = database
        self._recovery = Recovery(database, self.journal, self.report, self.mailbox.post)
        self._retention = Retention(database)
        self.syncer = Syncer(
            lambda: self.state,
            lambda edits: self.attempt(lambda: self.edit(edits)),
            self.report,
            waits=waits_for_calls,
        )
        self.on_forget.append(self.syncer.forget)
        self._clock = clock
        self.caller = registry.caller
        self._waits_for_calls = waits_for_calls
        self._problems = list(registry.problems)
        resumed = self.journal.resumed(self.state, self._retention.trust)
        self.mailbox.post(resumed, Priority.CRITICAL)
        self._restore()

    @property
    def state(self) -> State:
        """To be read. Only an event changes it."""
        return self._state

    def report(self, report: reports.Report) -> None:
        event = report.as_json(self._clock().elapsed)
        for listener in self.listeners:
            listener(event)

    def understand(self, text: str, confidence: float, *, called: bool = False) -> Request:
        """Once for each transcript, however often it is asked for while its turn is open.

        `called` is for words that can only have been meant for Lyra, such as typed ones.
        """
        if (transcript := (text, confidence, called)) not in self._understood:
            try:
                request = self.phrasebook.understand(self.state, text, confidence, called=called)
            except Exception as error:
                message = f"Cannot understand the sentence: {named(error)}"
                raise DialoguePolicyError(message) from error
            self._understood = {transcript: request}
        return self._understood[transcript]

    def hear(
        self,
        text: str,
        confidence: float,
        *,
        final: bool,
        called: bool = False,
        stable: str = "",
        runners_up: Sequence[RunnerUp] = (),
    ) -> None:
        if not text.strip():
            self.mailbox.post(events.NothingHeard())
            return
        self.report(reports.Transcribed(text, final, text if final else stable))
        try:
            understand = partial(self.understand, confidence=confidence, called=called)
            request = with_rival(understand(text), runners_up, understand)
            self.mailbox.post(events.Heard(request, final))
        except DialoguePolicyError as fault:
            words = self.state.locale.plain_words
            called = called or set(words(self.state.config.attention.name)) <= set(words(text))
            heard = Request(naming=Naming.CALLED if called else Naming.ABSENT)
            if final:
                self.mailbox.post(events.Faulted(fault, heard))
        if final:
            self._understood.clear()

    def follow(self, progress: Iterable[Progress]) -> None:
        """Passes on what the speaker has to tell."""
        for news in progress:
            if isinstance(news, reports.Report):
                self.report(news)
            else:
                self.mailbox.post(news, Priority.HIGH)

    def think(self) -> None:
        """Tells the mind the time, and then everything that waits for it."""
        self._think()
        if self.house and self.house.advance():
            self._think()

    def _think(self) -> None:
        while self._problems:
            self.report(reports.Failed(self._problems.pop(0)))
        self.follow(self.speaker.advance())
        self.mailbox.post(events.Tick(self._clock()), Priority.CRITICAL)
        self._collect_calls(wait=False)
        for event in self.mailbox.drain():
            playback = self.speaker.playback
            if isinstance(event, events.Heard) and playback:
                event = replace(event, played=playback.played)
            for sifted in self.house.referee.sift(event) if self.house else [event]:
                self._take(sifted)
        if not self.state.attention.utterances:
            self._understood.clear()
        self._recovery.advance(self.state)
        if self.state.user == HOUSEHOLD and self.state.medium is not Medium.CALLS:
            self.syncer.advance()
        self._keep_history()

    def fall_silent(self) -> None:
        """Closes the reply in progress and the conversation, before a shutdown."""
        self.follow(self.speaker.end())
        self.mailbox.post(events.Closing(), Priority.LOW)
        self.think()
        self.write_log()
        if self.state.medium is not Medium.CALLS and not self.database.trouble:
            self._expire()
        self._recovery.finish(self.state)

    def attempt(self, write: Callable[[], None]) -> bool:
        """A full disk is reported, and Lyra goes on."""
        try:
            write()
        except LyraError as error:
            self.fault = ContextUpdateError(str(error))
            self._recovery.tell_of(error)
            return False
        return True

    def write_log(self) -> None:
        self.attempt(lambda: self._recovery.write_log(self.state))

    def forget(self, erasure: Erasure, *, throughout_the_house: bool = False) -> dict[str, int]:
        """For `lyra forget`. Returns how many of each kind of thing went."""
        self.think()
        self.write_log()
        self._recovery.prepare_to_erase(self.state)
        if throughout_the_house and self.house:
            self.house.forget_elsewhere(erasure)
        words = self._unlearn(erasure, erasure.user)
        try:
            return self.database.erase(Eraser(erasure, self.state.locale), self._clock()) | words
        finally:
            self._forgotten(erasure)
            self._restore()
            self.think()

    def edit(self, edits: Edits) -> None:
        """For a change by hand. If it cannot be stored, this raises and the mind is not told."""
        self.database.change(commands.Store(None, **vars(edits)), self.state.now)
        self._take(events.Edited(edits))

    def by_hand(self, plan: Plan) -> None:
        """For the page. If it cannot be stored, this raises and the mind is not told."""
        earlier = self.fault
        if plan.edits:  # as for a turn, though none waits for it
            self._carry_out(commands.Store(0, **vars(plan.edits), erase=plan.erases))
        if self.fault and self.fault is not earlier:
            raise LyraError(str(self.fault))
        self._take(ByHand(plan.edits, plan))
        self.think()

    def reconfigure(self, config: Config, registry: SkillRegistry) -> None:
        self.think()
        self.understander = registry.understander
        self.phrasebook = Phrasebook(self.understander, self.database.folder)
        self.caller.reconfigure(config)
        self._retention.soon()
        self._take(Reconfigured(config, registry.skills))

    def _take(self, event: Event) -> None:
        try:
            self._state, asked = self.step(self.state, event)
        except Exception as error:
            if not isinstance(event, _PARTS_OF_A_TURN):
                raise
            self._survive(event, error)
            return
        for command in asked:
            self._carry_out(command)
        if asked:
            self.follow(self.speaker.advance())

    def _unlearn(self, erasure: Erasure, user: str | None) -> dict[str, int]:
        for prepare in self.before_erasing:
            prepare()
        eraser = Eraser(replace(erasure, user=user), self.state.locale)
        return forgetting.unlearn(eraser, self.database, self.state.now)

    def _restore(self) -> None:
        database, user = self.database, self.state.user
        restored = events.Restored(database.timers(self.state.now, user), database.records(user))
        self.mailbox.post(restored, Priority.CRITICAL)

    def _forgotten(self, erasure: Erasure) -> None:
        self.journal.reserve.clear()
        summaries: list[Summary] = []
        self.attempt(lambda: summaries.extend(self.journal.summaries(self.state)))
        self.mailbox.post(events.Forgotten(erasure, tuple(summaries)), Priority.CRITICAL)
        self._carry_out(commands.Discard())

    def _survive(self, event: events.Event, error: Exception) -> None:
        """A step works on a copy, so the state is as it was."""
        if not isinstance(event, events.Heard):
            fault = ActionExecutionError(f"Cannot finish the turn: {named(error)}")
            self.mailbox.post(events.Faulted(fault), Priority.HIGH)
        elif event.final:
            undecided = DialoguePolicyError(f"Cannot decide what to do: {named(error)}")
            self.mailbox.post(events.Faulted(undecided, event.request))

    def _keep_history(self) -> None:
        state, playback = self.state, self.speaker.playback
        if self.journal.waiting and not (playback and not playback.audible):
            self.write_log()
        busy = playback or state.attention.utterances or self.database.trouble
        if self._retention.is_due(state) and not busy:
            self._expire()

    def _expire(self) -> None:
        def expire() -> None:
            if (edits := self._retention.apply(self.state)) is not None:
                expired = events.Expired(edits, self.journal.summaries(self.state))
                self._take(expired)
            if self.database.holds_deleted_text:
                self.journal.reserve.clear()
                self.database.purge(self.state.now)

        if not self.attempt(expire):
            self._retention.soon()

    def _collect_calls(self, *, wait: bool) -> None:
        for news in self.caller.news(wait=wait):
            if isinstance(news, reports.Failed):
                self.fault = ActionExecutionError(news.message)
                self.report(news)
            else:
                self.mailbox.post(news)

    def _store(self, store: commands.Store) -> None:
        if self.house and self.house.timers.forward(store, self._store):
            return
        if store.erase:
            self.write_log()  # or what waits would be written afterwards

        def change() -> None:
            if store.erase:
                self._unlearn(store.erase, self.state.user)
            self._recovery.change(store, self.state)

        ok = self.attempt(change)
        if store.erase and ok:
            if not self.attempt(self.database.scrub):
                self._retention.soon()
            self._forgotten(store.erase)
        if store.turn is not None:
            self.mailbox.post(events.Stored(store.turn, ok), Priority.HIGH)

    def _carry_out(self, command: commands.Command) -> None:
        match command:
            case commands.Store():
                self._store(command)
            case commands.Log():
                self.journal.waiting.append(command)
            case commands.Discard():
                for empty in self.on_forget:
                    empty()
            case commands.Fault(error):
                self.fault = error
                self.report(reports.Failed(str(error)))
            case reports.Report():
                self.report(command)
            case commands.BeginCall(turn, call):
                self.caller.begin(turn, call)
                self._collect_calls(wait=self._waits_for_calls)
            case commands.AbandonCall(turn):
                self.caller.abandon(turn)
            case commands.Interpret(sentence):
                with contextlib.suppress(DialoguePolicyError):
                    self.mailbox.post(events.Prompted(self.understand(sentence, 1, called=True)))
            case commands.Errand():
                self.errands[type(command)](command)
            case _:
                self.follow(self.speaker.obey(command))

"""What the page's buttons do. These are called beside the daemon's loop."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pydantic import TypeAdapter, ValidationError

from lyra_voice.adapters.control import Message
from lyra_voice.core.errors import LyraError
from lyra_voice.core.events import Event, MuteSwitched, Returned, SpeechBegan, StartedAfresh
from lyra_voice.core.limits import printable
from lyra_voice.language.wording import word
from lyra_voice.learning.unlearning import remove_words
from lyra_voice.runtime.conductor import Conductor
from lyra_voice.runtime.page import music, words
from lyra_voice.runtime.page.recorder import Recorder
from lyra_voice.runtime.page.wording import refusal, words_in
from lyra_voice.runtime.service_calls import Caller
from lyra_voice.skill import Plan, World
from lyra_voice.skills import forms
from lyra_voice.skills.forms import Form

_LONGEST_TYPED = 1000
_FORM = TypeAdapter(Form)


@dataclass(frozen=True)
class Actions:
    conductor: Conductor
    within_loop: Callable[[Callable[[], Any]], Any]
    recorder: Recorder

    def __call__(self, message: Message) -> Message:
        """The answer may have what was done, in words, and the message that would `undo` it."""
        match message:
            case {"do": "type", "text": str(text)}:
                self.within_loop(lambda: self._type(self._tidy(text)))
            case {"do": "mute" | "unmute" as switch}:
                self._post(MuteSwitched(on=switch == "mute"))
            case {"do": "music"}:
                self._post(*music.events_for(message, self.conductor.state))
            case {"do": "correct", "turn": int(turn), "text": str(text)}:
                return self._correct(turn, self._tidy(text))
            case _:
                form = self._read(message)
                return self._change_words(form) if form.kind == "word" else self._fill_in(form)
        return {}

    def _read(self, message: Message) -> Form:
        try:
            form = _FORM.validate_python(message)
        except ValidationError:
            raise self._refusal("refused.unknown") from None
        return replace(form, text=form.text and self._tidy(form.text, may_be_empty=True))

    def _tidy(self, text: str, *, may_be_empty: bool = False) -> str:
        # A phone's keyboard curls its apostrophes.
        text = unicodedata.normalize("NFC", printable(text)).replace("\u2019", "'")
        text = " ".join(text.split())
        if len(text) > _LONGEST_TYPED or not (text or may_be_empty):
            raise self._refusal("refused.length", most=_LONGEST_TYPED)
        return text

    def _refusal(self, name: str, **values: object) -> LyraError:
        return refusal(self.conductor.state, name, **values)

    def _post(self, *events: Event) -> None:
        def deliver() -> None:
            for event in events:
                self.conductor.mailbox.post(event)
            self.conductor.think()

        self.within_loop(deliver)

    def _type(self, text: str) -> None:
        conductor = self.conductor
        conductor.think()
        with self.recorder.typing():
            conductor.mailbox.post(SpeechBegan())  # or it would end a spoken turn that is open
            conductor.hear(text, 1.0, final=True, called=True)
            conductor.think()

    def _fill_in(self, form: Form) -> Message:
        done = self.within_loop(lambda: self._enact(lambda world: forms.plan_for(form, world)))
        while isinstance(done, Plan):
            done = self._call(done)
        if form.do == "delete" and form.kind == "fact":  # only the browser has it now
            done["undo"] = {"do": "add", "kind": form.kind, "text": form.was}
        return dict(done)

    def _call(self, plan: Plan) -> Plan | Message:
        """With a caller of its own, so that a spoken turn's call is not given up for it."""
        then, caller = plan.then, Caller(self.conductor.state.config, {})
        assert plan.call and then
        caller.begin(0, plan.call)
        *_, end = caller.news(wait=True)
        assert isinstance(end, Returned)
        done: Plan | Message = self.within_loop(lambda: self._enact(partial(then, end.outcome)))
        return done

    def _enact(self, planner: Callable[[World], Plan | None]) -> Plan | Message:
        """On the loop. A plan that has a call to make first is handed back."""
        conductor = self.conductor
        conductor.think()
        state = conductor.state
        if (plan := planner(state.world())) is None:
            raise self._refusal("refused.gone")
        if plan.call:
            return plan
        said = word(plan.say, state.locale, state.skills)
        if not (plan.edits or plan.ends_ring or plan.undoes):
            raise LyraError(said)
        conductor.by_hand(plan)
        new = [t for t in conductor.state.dialogue.exchanges if t.id > state.last_id and t.undo]
        return {"said": said, "undo": {"do": "undo", "key": str(new[0].id)} if new else None}

    def _change_words(self, form: Form) -> Message:
        """They are not the mind's, so it is the browser that holds how to undo this."""
        folder, locale = self.conductor.database.folder, self.conductor.state.locale
        new = words.within(form.text or "", locale)
        if form.do != "delete" and not new:
            raise self._refusal("refused.no_word")
        is_respelled = form.was.lower() in map(str.lower, new)
        if form.do != "add" and not is_respelled and not remove_words(form.was, folder, locale):
            raise self._refusal("refused.gone")
        learned = " ".join(self._teach(new))
        back = "change" if learned and form.was else "delete" if learned else "add"
        undo = {"do": back, "kind": "word", "was": learned, "text": form.was}
        return {"said": self._learned(new), "undo": undo if learned or form.was else None}

    def _teach(self, new: list[str]) -> list[str]:
        conductor = self.conductor
        if not new:
            return []
        self.within_loop(lambda: [stop_studying() for stop_studying in conductor.before_erasing])
        return words.teach(new, conductor.database.folder, conductor.state.locale)

    def _learned(self, new: list[str]) -> str:
        template = words_in(self.conductor.state.locale.code)["word.learned"]
        return template.format(words=", ".join(new)) if new else ""

    def _correct(self, key: int, meant: str) -> Message:
        turn = next((turn for turn in self.recorder.turns if turn.id == key and turn.heard), None)
        if turn is None:
            raise self._refusal("refused.gone")
        new = words.misheard(turn.heard, meant, self.conductor.state.locale)
        learned = " ".join(self._teach(new))
        if not (self.within_loop(lambda: self._do_again(turn.at, meant)) or new):
            raise self._refusal("refused.nothing_to_correct")
        self.within_loop(lambda: self.recorder.note_correction(key, meant))
        undo = learned and {"do": "delete", "kind": "word", "was": learned}
        return {"said": self._learned(new), "undo": undo or None}

    def _do_again(self, at: float, meant: str) -> bool:
        """Only while what was done can still be taken back, or it would be done twice."""
        conductor = self.conductor
        conductor.think()
        world = conductor.state.world()
        turn = next((turn for turn in world.exchanges if turn.heard and turn.utc == at), None)
        if not turn or turn.final or not conductor.understand(meant, 1.0, called=True).intent:
            return False
        if turn.undo:
            plan = forms.plan_for(Form("undo", key=str(turn.id)), world)
            if not (plan and plan.undoes):
                return False
            conductor.by_hand(plan)
        elif any(turn.at == at for turn in self.recorder.turns if turn.changed):
            return False
        conductor.mailbox.post(StartedAfresh())
        self._type(meant)
        return True

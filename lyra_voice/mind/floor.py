"""Who has the floor: starting, pausing, resuming and ending Lyra's reply."""

from collections.abc import Iterator, Sequence

from lyra_voice.core.commands import Cancel, Command, Pause, Resume, Speak, Speech, Tone
from lyra_voice.core.meaning import Act
from lyra_voice.language.wording import word
from lyra_voice.mind.state import Purpose, Reply, State


def phrase(state: State, acts: Sequence[Act], tone: Tone | None = None) -> Speech:
    rate = _setting(state, "rate") * state.affect.pace
    return Speech(word(acts, brief=state.affect.brief), rate, _setting(state, "volume"), tone)


def _setting(state: State, name: str) -> float:
    """What was asked for aloud comes before the settings file."""
    asked = (kept.fields["value"] for kept in state.records.get("setting", ()) if kept.key == name)
    return float(next(asked, getattr(state.config.speaking, name)))


def speak(
    state: State,
    speech: Speech,
    purpose: Purpose,
    *,
    invites_follow_up: bool = True,
    tells_of: tuple[int, ...] = (),
    more_to_come: bool = False,
) -> Iterator[Command]:
    yield from cancel(state)
    state.reply = Reply(state.new_id(), speech.text, purpose, invites_follow_up, tells_of)
    if speech.text and purpose is not Purpose.RING:
        state.last_reply, state.unsaid = speech.text, ""
    yield Speak(state.reply.id, speech, more_to_come)


def cancel(state: State) -> Iterator[Command]:
    if reply := state.reply:
        state.reply, state.paused = None, False
        state.cancelled += (reply,)
        yield Cancel(reply.id)


def pause(state: State) -> Iterator[Command]:
    if state.reply and not state.paused:
        state.paused = True
        yield Pause(state.reply.id)


def resume(state: State) -> Iterator[Command]:
    if state.reply and state.paused:
        state.paused = False
        yield Resume(state.reply.id)

"""Who has the floor: starting, pausing, resuming and ending Lyra's reply."""

from collections.abc import Iterator, Sequence

from lyra_voice.core.commands import Cancel, Command, Pause, Resume, Speak, Speech, Tone
from lyra_voice.core.meaning import Act
from lyra_voice.language.wording import word
from lyra_voice.mind.state import Purpose, Reply, State

# Levels of cortisol, dopamine and adrenaline.
_TERSE, _LIVELY, _WARM, _URGENT = 0.5, 0.25, 0.45, 0.3


def phrase(state: State, acts: Sequence[Act], tone: Tone | None = None) -> Speech:
    """Delivery moves in steps, so that a sentence that was prepared a moment ago still fits."""
    affect, levels = state.affect, state.judgement
    brief = state.config.judgement.brief or affect.brief or levels.cortisol > _TERSE
    if levels.dopamine > _WARM and not brief:
        acts = [_warmer(state, act) for act in acts]
    pace, liveliness = 1.04 if affect.roused else 1.0, 1.1 if levels.dopamine > _LIVELY else 1.0
    if levels.adrenaline > _URGENT:
        pace, liveliness = 1.08, 0.8  # less variation is easier to make out
    rate, volume = _setting(state, "rate") * pace, _setting(state, "volume")
    return Speech(
        word(acts, state.locale, state.skills, brief=brief), rate, volume, tone, liveliness
    )


def _warmer(state: State, act: Act) -> Act:
    warm = f"warm.{act.phrase}"
    return Act(warm, act.values) if warm in state.locale["phrases"] else act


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
    state.floor.reply = Reply(state.new_id(), speech.text, purpose, invites_follow_up, tells_of)
    if speech.text and purpose is not Purpose.RING:
        state.floor.last_reply, state.floor.unsaid = speech.text, ""
    yield Speak(state.floor.reply.id, speech, more_to_come)


def cancel(state: State) -> Iterator[Command]:
    if reply := state.floor.reply:
        state.floor.reply, state.floor.paused = None, False
        state.floor.cancelled += (reply,)
        yield Cancel(reply.id)


def pause(state: State) -> Iterator[Command]:
    """A television must not hold up a critical notice."""
    if state.floor.reply and not state.floor.paused and not state.notices.urgent:
        state.floor.paused = True
        yield Pause(state.floor.reply.id)


def resume(state: State) -> Iterator[Command]:
    if state.floor.reply and state.floor.paused:
        state.floor.paused = False
        yield Resume(state.floor.reply.id)

"""A phrase that fails, and then a request that works: perhaps the one meant the other.

Once is only a guess, since people also give up and ask for something else. It is verified when
the same phrase is followed by the same request again, unless that could well be chance, or when
Lyra asks and is told yes.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import replace

from lyra_voice.core import events
from lyra_voice.core.commands import Command, Store
from lyra_voice.core.meaning import Form, Request
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.records import Record
from lyra_voice.mind.state import Purpose, State
from lyra_voice.skill import Locale, Trait
from lyra_voice.text import phrasings
from lyra_voice.text.eraser import Eraser
from lyra_voice.text.phrasings import KIND, Failure, Phrasing, Struggle

_CLEARLY_HEARD = 0.5
_FAILURES_IN_MIND = 30
_MOST_GUESSES = 50
_NEVER_A_MEANING = Trait.RESERVED | Trait.ASIDE | Trait.OPENING | Trait.FORGETS


def observe(state: State, event: events.Event) -> Iterator[Command]:
    if isinstance(event, events.Forgotten):
        state.dialogue.struggle = Struggle()
        state.apply(
            Edits(drop=phrasings.heard_in(_kept(state), Eraser(event.erasure, state.locale)))
        )
    if isinstance(event, events.Tick) or not state.dialogue.exchanges:
        return
    struggle, turn, now = state.dialogue.struggle, state.dialogue.exchanges[-1], state.now.elapsed
    final = event.request if isinstance(event, events.Heard) and event.final else None
    # The latest turn may be a routine's or the page's, and this sentence only overheard.
    if final and turn.id != struggle.turn and (turn.heard, turn.at) == (final.sentence, now):
        struggle = state.dialogue.struggle = replace(struggle, turn=turn.id, heard=final)
    if (heard := struggle.heard) is None or state.turn.intention or state.turn.work:
        return
    state.dialogue.struggle = replace(struggle, heard=None, before=heard)
    if heard.intent == "feedback.wrong" and struggle.before and len(state.dialogue.exchanges) > 1:
        yield from _was_wrong(state, struggle.before)
    elif state.config.learning.from_turns:
        yield from _judge(state, heard, turn.done)


def _judge(state: State, heard: Request, done: Request | None) -> Iterator[Command]:
    fell_short = state.floor.reply is not None and state.floor.reply.purpose is Purpose.APOLOGY
    skills, is_set_up = state.skills, state.skills[heard.intent].is_set_up
    is_open = heard.intent is None or skills.has(heard.intent, Trait.OPEN_ENDED)
    # Many sayings have the form of a command to a device that is not there: "put the kettle on".
    is_missing = is_set_up is not None and not is_set_up(state.config)
    was_a_guess = is_open or is_missing or heard.confidence < heard.clarity
    if (fell_short and was_a_guess) or skills.has(heard.intent, Trait.ASKS_MEANING):
        _failed(state, heard)
        return
    if not done and (state.dialogue.question or heard.intent == "answer.no"):
        return  # the rewording is still to be confirmed, or still to come
    failure = state.dialogue.struggle.fresh_failure(state.now.elapsed)
    state.dialogue.struggle = replace(state.dialogue.struggle, failure=None)
    stands_alone = done and (done.confirmed or done.intent == heard.intent)
    if failure and done and stands_alone and not fell_short:
        yield from _reworded(state, failure, done)


def _failed(state: State, heard: Request) -> None:
    struggle, phrase = replace(state.dialogue.struggle, failure=None), _bare(heard.sentence)
    if (
        heard.clarity >= _CLEARLY_HEARD
        and 0 < len(state.locale.plain_words(phrase)) <= phrasings.LONGEST
    ):
        # With a guess joined to it, the question only wants a yes or a no.
        asked = state.skills.has(heard.intent, Trait.ASKS_MEANING) and not heard.then
        word = heard.slots.get("word", "")
        failure = Failure(phrase, state.now.elapsed, asked, word, heard.form is Form.REQUEST)
        drag = (*struggle.drag, phrase)[-_FAILURES_IN_MIND:]
        struggle = replace(struggle, failure=failure, drag=drag)
    state.dialogue.struggle = struggle


def _was_wrong(state: State, before: Request) -> Iterator[Command]:
    """Whatever Lyra took it for, that sentence failed. Only a taught meaning outlives this."""
    known = phrasings.find(_kept(state), before, state.locale)
    if known and known.evidence != "taught":
        yield from _change(state, drop=(known.record(state.locale),))
    if state.config.learning.from_turns and not state.skills.has(before.intent, Trait.RESERVED):
        _failed(state, before)


def _reworded(state: State, failure: Failure, done: Request) -> Iterator[Command]:
    known = phrasings.find(_kept(state), Request(sentence=failure.phrase), state.locale)
    itself = phrasings.find(_kept(state), done, state.locale)
    meaning = itself.meaning if itself and itself.verified else _bare(done.sentence)
    is_a_repeat = phrasings.key_of(meaning, state.locale) == phrasings.key_of(
        failure.phrase, state.locale
    )
    if is_a_repeat or state.skills.has(done.intent, _NEVER_A_MEANING) or (known and known.verified):
        return
    guesses = [record for record in _kept(state) if not Phrasing.of(record).verified]
    # A guess is two sentences of the history, so it is kept no longer than they are.
    if len(_kept(state)) - len(guesses) >= phrasings.MOST or not state.config.history.days:
        return
    linked = failure.asked or bool(
        state.locale.key_words(failure.phrase).keys() & state.locale.key_words(meaning).keys()
    )
    talks = (state.dialogue.conversation.id,) if state.dialogue.conversation else ()
    now = state.now.wall.timestamp()
    new = Phrasing(
        failure.phrase, meaning, "guessed", _gist(done, state.locale), linked, talks, now
    )
    if known and known.gist == new.gist:
        new = replace(new, conversations=(*known.conversations, *talks))
        if linked or not (failure.is_a_request or _is_everyday(done)):
            new = replace(new, evidence="seen again")
        else:  # asked about once, at the second sighting
            new = replace(new, worth_asking=len(new.conversations) == 2)
    oldest = () if known else tuple(guesses[: 1 - _MOST_GUESSES])
    yield from _change(state, keep=(new.record(state.locale),), drop=oldest)


def _is_everyday(request: Request) -> bool:
    """It has no particulars, as asking the time has none, so it may follow anything twice."""
    return not any((request.seconds, request.number, request.when, request.items, request.place))


def _gist(request: Request, locale: Locale) -> str:
    """A digest, since forgetting would take the names of fields for a person's words."""
    values = (request.intent, request.seconds, request.number, request.when, request.items)
    words = locale.key_words(f"{request.label or ''} {request.place or ''} {request.text or ''}")
    directions = set(locale.vocabulary("dialogue")["directions"]).intersection(
        locale.plain_words(request.text or "")
    )
    rest = sorted(request.slots.items()), request.then and _gist(request.then, locale)
    described = repr((values, sorted({*words, *directions}), rest))
    return hashlib.sha256(described.encode()).hexdigest()[:16]


def _bare(sentence: str) -> str:
    return sentence.strip(" ,.?!")


def _kept(state: State) -> tuple[Record, ...]:
    return state.records.get(KIND, ())


def _change(
    state: State, keep: tuple[Record, ...] = (), drop: tuple[Record, ...] = ()
) -> Iterator[Command]:
    if keep or drop:
        state.apply(Edits(keep=keep, drop=drop))
        yield Store(None, keep=keep, drop=drop)

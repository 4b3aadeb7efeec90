"""One turn, from the first sound of speech to the start of the answer."""

from collections.abc import Iterator
from dataclasses import replace

from lyra_voice.core.clock import NEVER
from lyra_voice.core.commands import Command, Prepare, Tone
from lyra_voice.core.meaning import Form, Request
from lyra_voice.core.reports import Action, Decided
from lyra_voice.core.stages import Entering, Stage
from lyra_voice.core.stored.conversation import Standing
from lyra_voice.mind import acting, floor
from lyra_voice.mind.dialogue import conversation
from lyra_voice.mind.dialogue.policy import Proposal
from lyra_voice.mind.judgement import addressee, deliberation, feedback, reflection, responses
from lyra_voice.mind.judgement.deliberation import Choice, choose, deliberate
from lyra_voice.mind.judgement.evidence import is_open_ended
from lyra_voice.mind.judgement.state import STOPS, Beliefs, Episode, Situation
from lyra_voice.mind.state import SUMMONS_SECONDS, State
from lyra_voice.skill import Plan


def speech_began(state: State) -> Iterator[Command]:
    """The reflex has lowered the voice already. Now that it is speech, give way altogether."""
    state.attention.utterances += 1
    if not state.wary:
        yield from floor.pause(state)


def speculate(state: State, request: Request) -> Iterator[Command]:
    """A partial transcript may hold or release the floor and prepare a reply. It never acts."""
    choice = deliberate(state, request)
    if choice.action is Action.WAIT and not _is_still_to_come(choice):
        if state.floor.reply and not addressee.may_become_a_request(request):
            addressee.note_overheard(state, request)
            yield from floor.resume(state)
        return
    yield from floor.pause(state)
    if choice.action is not Action.WAIT and (plan := choice.response.plan).say:
        imagined = state.copy()
        feedback.on_request(imagined, request, choice.beliefs.meant)
        if not choice.response.falls_short:
            yield Prepare(acting.answer(imagined, plan)[0])


def nothing_heard(state: State) -> Iterator[Command]:
    state.attention.utterances = max(state.attention.utterances - 1, 0)
    if not state.attention.utterances or state.wary:
        yield from floor.resume(state)


def echo_heard(state: State, final: bool) -> Iterator[Command]:
    """Giving way to its own voice again and again would make Lyra stammer."""
    addressee.grow_wary(state)
    yield from nothing_heard(state) if final else floor.resume(state)


def decide(state: State, request: Request) -> Iterator[Command]:
    choice = deliberate(state, request)
    episode = _episode(state, choice)
    if choice.action is Action.WAIT:
        yield _report(state, choice, episode)
        _overhear(state, request, choice, episode)
        yield from nothing_heard(state)
        return
    yield Entering(Stage.APPRAISAL)
    feedback.on_request(state, request, choice.beliefs.meant)
    yield Entering(Stage.SYNTHESIS)
    yield _report(state, choice, episode)
    state.attention.utterances = max(state.attention.utterances - 1, 0)
    state.attention.summoned_until = NEVER
    if choice.beliefs.situation is not Situation.FOLLOW_UP:
        state.attention.caller = state.attention.voice
    _commit(state, choice, episode)
    yield from _respond(state, choice, episode)


def looked_up(state: State, request: Request, plan: Plan) -> Iterator[Command]:
    """Memory has been searched, and `plan` is what to do about what was found."""
    acted = state.judgement.acted  # none if judgement was reset meanwhile
    beliefs = acted.beliefs if acted else Beliefs(Situation.NAMED, 1, "looked_up")
    choice = choose(state, Proposal(request, plan), beliefs)
    episode = _episode(state, choice)
    if choice.action is Action.WAIT:
        yield _report(state, choice, episode)
        state.judgement = replace(state.judgement, acted=None, ignored=episode)
        state.attention.attentive_until = NEVER
        conversation.drop_turn(state)
        return
    yield _report(state, choice, replace(episode, reason="looked_up"))
    state.judgement = replace(state.judgement, acted=episode)
    yield from _respond(state, choice, episode)


def _is_still_to_come(choice: Choice) -> bool:
    return choice.beliefs.unfinished and choice.beliefs.situation is Situation.NAMED


def _overhear(state: State, request: Request, choice: Choice, episode: Episode) -> None:
    if _is_still_to_come(choice) and choice.beliefs.meant > 0.5:
        state.attention.summoned_until = state.now.elapsed + SUMMONS_SECONDS
    else:
        addressee.note_overheard(state, request)
        addressee.note_company(state, request)
    if request.form is not Form.BACKCHANNEL or not state.judgement.ignored:
        state.judgement = replace(state.judgement, ignored=replace(episode, request=request))


def _episode(state: State, choice: Choice) -> Episode:
    response, beliefs = choice.response, choice.beliefs
    invited = beliefs.situation is Situation.NAMED or choice.proposal.answers_question
    return Episode(
        state.now.elapsed,
        choice.proposal.request,
        beliefs,
        choice.goal,
        response.action,
        response.directive,
        deliberation.reason(state, choice),
        invites_follow_up=invited or not (response.falls_short or state.wary),
        misheard=response.misheard,
    )


def _report(state: State, choice: Choice, episode: Episode) -> Decided:
    responds = choice.action is not Action.WAIT
    verdict = state.locale["verdicts"]["meant" if responds else "left_alone"]
    decision = Decided(
        choice.action,
        episode.request.intent if responds else None,
        episode.directive,
        round(responses.confidence(state, episode.request), 3),
        choice.scores,
        reflection.mood(state),
        verdict.format(reason=state.locale["reasons"][episode.reason]),
        round(choice.beliefs.meant, 3),
        {
            state.locale["reasons"][name]: round(odds, 1)
            for name, odds in sorted(
                choice.beliefs.evidence.items(), key=lambda each: -abs(each[1])
            )
            if round(odds, 1)
        },
    )
    reflection.note(state, decision)
    return decision


def _commit(state: State, choice: Choice, episode: Episode) -> None:
    """A stop, or the name alone, leaves the turn before it open to feedback."""
    plan, judgement = choice.response.plan, state.judgement
    if episode.request.intent in (*STOPS, "control.continue") or plan.tone is Tone.CHIME:
        return
    unnamed = episode.beliefs.situation is Situation.FOLLOW_UP
    run = judgement.run + 1 if unnamed and is_open_ended(state, episode.request) else 0
    state.judgement = replace(judgement, acted=episode, ignored=None, run=run)


def _respond(state: State, choice: Choice, episode: Episode) -> Iterator[Command]:
    plan = choice.response.plan
    if choice.response.falls_short:
        yield from acting.fall_short(state, plan, invites_follow_up=episode.invites_follow_up)
    elif episode.request.intent == "feedback.not_you":
        yield from _withdraw(state, episode, plan)
    else:
        yield from acting.carry_out(state, episode.request, plan)


def _withdraw(state: State, episode: Episode, plan: Plan) -> Iterator[Command]:
    """Takes back what the intrusion did, ends the exchange, and leaves people to their talk."""
    yield from acting.carry_out(state, episode.request, plan)
    acted = replace(episode, invites_follow_up=False, settled=True)
    state.judgement = replace(state.judgement.raised("company", 0.7), acted=acted)
    state.attention.attentive_until, state.dialogue.ending = NEVER, Standing.ENDED_BY_USER

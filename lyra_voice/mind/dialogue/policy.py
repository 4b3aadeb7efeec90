"""The dialogue policy: what Lyra would do about a sentence, if it was meant for Lyra.

It only proposes. A sentence is tried as the answer to the open question, as an afterthought to the
last request, as a correction or a reference, as the answer to a question that was set aside, and
then as a request of its own. A call for help comes before all of these, and what is none of them
is passed on.
"""

from dataclasses import dataclass, replace

from lyra_voice.core.commands import Tone
from lyra_voice.core.limits import MOST_WORDS
from lyra_voice.core.meaning import Act, Form, Naming, Request
from lyra_voice.core.stored.conversation import Topic
from lyra_voice.mind.dialogue import answers, control, corrections, emergency
from lyra_voice.mind.dialogue.planning import plan_for
from lyra_voice.mind.state import State
from lyra_voice.skill import (
    Plan,
    Question,
    Trait,
    Wanted,
    World,
    following,
    refusing,
    saying,
    topic_named,
)

_AFTERTHOUGHT_SECONDS = 15.0
_LONG_SHOT = 0.5  # Lyra would only ask again, and be no wiser for it
_SET_ASIDE_SECONDS = 120.0
# Any words at all would answer the others, so those must be asked again first.
_ANSWERED_LATE = (Wanted.LENGTH, Wanted.WHEN, Wanted.CHOICE)


@dataclass(frozen=True)
class Proposal:
    request: Request
    """Completed from the conversation so far."""
    plan: Plan
    answers_question: bool = False
    """Or carries on from the last request."""

    @property
    def intent(self) -> str | None:
        return self.request.intent


def propose(state: State, request: Request) -> Proposal:
    if emergency.takes_over(state, request):
        call = replace(request, intent=None, danger=1.0)
        return Proposal(call, emergency.advice(state, call))
    world = state.world()
    request = state.skills.rerouted(request, world)
    if whole := _completed(state, request, world):
        return Proposal(whole, plan_for(whole, replace(world, question=None)), True)
    intent, question = request.intent, state.dialogue.question
    is_unsure = request.confidence < _LONG_SHOT * request.clarity
    is_a_long_shot = is_unsure and not (question or state.skills.has(intent, Trait.SPARES))
    if is_a_long_shot and (passed := _passed_on(state, replace(request, intent=None))):
        return Proposal(passed, plan_for(passed, world))
    if intent in state.skills or intent in control.ACTS:
        return Proposal(request, plan_for(request, world))
    if intent == "control.return":
        question = question or state.dialogue.set_aside
        return Proposal(
            request, _returning(question, world) if question else saying("nothing_to_return_to")
        )
    if intent == "answer.no":
        return Proposal(request, saying("okay"), question is not None)
    unknown = replace(request, intent=None)
    if request.form in (Form.EMPTY, Form.BACKCHANNEL):
        return Proposal(
            unknown,
            Plan(keeps_reply=True) if question and state.floor.reply else Plan(tone=Tone.CHIME),
        )
    if question and request.form is not Form.REQUEST:
        plan = _asking(question)
        return Proposal(unknown, replace(plan, say=(Act("not_an_answer"), *plan.say), unable=True))
    if offer := _offer(state, request, world):
        return Proposal(unknown, offer)
    if request.too_long:
        return Proposal(unknown, refusing("too_many_words", most=MOST_WORDS))
    if passed := _passed_on(state, request):
        return Proposal(passed, plan_for(passed, world))
    builds_on_nothing = intent in ("control.correct", "control.again")
    return Proposal(unknown, refusing("say_it_whole" if builds_on_nothing else "unable"))


def _completed(state: State, heard: Request, world: World) -> Request | None:
    now, question = state.now.elapsed, state.dialogue.question
    if question and (answer := answers.completed(question, heard, world)):
        return answer
    corrects = state.skills.has(heard.intent, Trait.CORRECTION)
    if question and corrects:
        return corrections.with_fields(question.about, heard, world)
    last = state.dialogue.exchanges[-1] if state.dialogue.exchanges else None
    attentive = state.floor.reply or now < state.attention.attentive_until
    just_done = last and last.done and attentive and now - last.at < _AFTERTHOUGHT_SECONDS
    if (
        last
        and just_done
        and not question
        and (rest := corrections.afterthought(heard, last, world))
    ):
        return rest
    if corrects:
        return corrections.corrected(heard, world)
    if heard.intent == "control.again":
        return corrections.again(heard, world)
    if not question and (
        meant := _short_for(heard, world)
        or corrections.second_thought(heard, world)
        or world.skills.first(lambda skill: skill.refer, heard, world)
    ):
        return meant
    earlier = (
        state.dialogue.set_aside if now - state.dialogue.set_aside_at < _SET_ASIDE_SECONDS else None
    )
    if earlier and heard.intent == "answer.yes" and heard.naming is Naming.CALLED:
        was_last = last and last.intent == earlier.about.intent and not last.done
        if was_last and not state.skills.has(earlier.about.intent, Trait.IRREVERSIBLE):
            return answers.completed(earlier, heard, world)
    if earlier and earlier.wanted in _ANSWERED_LATE and heard.intent in (None, "answer.ordinal"):
        return answers.completed(earlier, heard, world)
    return None


def _short_for(heard: Request, world: World) -> Request | None:
    """Over a ring, "got it" is a stop. After a reply, "sorry?" asks for it again."""
    said = " ".join(world.locale.plain_words(heard.sentence))
    words = world.locale.vocabulary("dialogue")
    if world.ringing and said in words["acknowledging"]:
        return following.meaning("control.stop", heard)
    asks = heard.sentence.endswith("?") and world.last_reply and not world.speaking
    return following.meaning("control.repeat", heard) if asks and said in words["puzzled"] else None


def _offer(state: State, heard: Request, world: World) -> Plan | None:
    if heard.intent or heard.naming is not Naming.CALLED:
        return None
    offer = world.skills.first(lambda skill: skill.offer, heard, world)
    return None if offer and emergency.may_call_for_help(state, heard) else offer


def _passed_on(state: State, heard: Request) -> Request | None:
    """What no skill understood goes to one that takes any words: first to one that can act."""
    skills = state.skills
    is_for_lyra = (
        heard.naming is Naming.CALLED or state.now.elapsed < state.attention.summoned_until
    )
    if heard.intent or heard.unfinished or not is_for_lyra:
        return None
    able = [
        name
        for name, intent in skills.intents.items()
        if intent.traits & Trait.CATCH_ALL and intent.is_set_up and intent.is_set_up(state.config)
    ]
    if not able or emergency.may_call_for_help(state, heard):
        return None
    intent = max(able, key=lambda name: skills.has(name, Trait.IRREVERSIBLE))
    return replace(following.meaning(intent, heard), text=heard.sentence)


def _returning(question: Question, world: World) -> Plan:
    topic = topic_named(Topic(str(question.about.intent).partition(".")[0]), world)
    plan = _asking(question)
    return replace(plan, say=(Act("returning", {"topic": topic}), *plan.say))


def _asking(question: Question) -> Plan:
    return replace(saying("verbatim", text=question.words), asks=question)

"""From a whole request to one plan: its skill's, and those of the requests joined to it."""

from collections.abc import Callable
from dataclasses import replace

from lyra_voice.core.calls import Outcome
from lyra_voice.core.errors import ActionExecutionError, named
from lyra_voice.core.meaning import Act, Request
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.erasure import Erasure, text_of
from lyra_voice.mind.dialogue.control import ACTS
from lyra_voice.skill import INSTEAD_OF, Plan, Trait, Wanted, World, asking, refusing
from lyra_voice.skill.plan import failing


def plan_for(request: Request, world: World) -> Plan:
    replaced = request.slots.get(INSTEAD_OF)
    turn = next((turn for turn in world.exchanges if str(turn.id) == replaced), None)
    if turn and turn.undo:
        undo = world.undo_of(turn)
        plan = _whole(request, world.after(undo))
        return _reverting(undo, _still_running(plan, undo, world))
    return _whole(request, world)


def _whole(request: Request, world: World) -> Plan:
    request = world.skills.rerouted(request, world)
    if request.intent not in ACTS and request.intent not in world.skills:
        return refusing("unable")
    if request.left_over:
        return refusing("left_over", words=request.left_over)
    skill = ACTS.get(request.intent) or world.skills[request.intent].plan
    plan = _guarded(request, world, lambda: skill(request, world))
    if world.skills.has(request.intent, Trait.COSTLY) and not (plan.asks or plan.unable):
        plan = replace(plan, costly=True)
    return _joined(plan, request.then, world) if request.then else plan


def _guarded(
    request: Request, world: World, skill: Callable[[], object], *, called: bool = False
) -> Plan:
    """A skill may be anybody's, and its mistakes must cost no more than its own turn."""
    try:
        plan = skill()
        if not isinstance(plan, Plan):
            raise TypeError(f"it returned {type(plan).__name__}, not a Plan")
        edits = plan.edits
        _ = edits.timer_ids, edits.record_keys, [act.phrase for act in plan.say]
    except Exception as error:
        failed = failing(
            ActionExecutionError(f"The skill for {request.intent} failed: {named(error)}")
        )
        return replace(failed, say=(Act("fault.after_call"),)) if called else failed
    if plan.call:
        then = plan.then or (lambda _outcome, _world: Plan())
        acts = called or not plan.looks_up

        def guarded_then(outcome: Outcome, world: World) -> Plan:
            if outcome.failure and not plan.then:
                return refusing("fault.after_call")
            return _guarded(request, world, lambda: then(outcome, world), called=acts)

        return replace(plan, then=guarded_then)
    if plan.drop and world.skills.has(request.intent, Trait.FORGETS):
        quoted = tuple(text_of(dict(record.fields)) for record in plan.drop)
        erasure = replace(plan.erases or Erasure(), quoted=quoted, asked_by=world.skills.of_memory)
        return replace(plan, erases=erasure)
    return plan


def _later(plan: Plan, change: Callable[[Plan, Outcome, World], Plan]) -> Plan:
    """Changes what follows the plan's call."""
    then = plan.then
    assert then
    return replace(plan, then=lambda outcome, world: change(then(outcome, world), outcome, world))


def _joined(first: Plan, request: Request, world: World) -> Plan:
    """If the first asks a question, the second waits in the request that the question is about."""
    if first.call:
        return _later(first, lambda rest, _outcome, world: _joined(rest, request, world))
    if first.asks or first.fault:
        return first
    if request.intent is None:  # "...and hold the rice"
        request = world.skills.first(lambda skill: skill.refer, request, world) or request
    second = _whole(request, world.after(first.edits))
    if second.costly and not second.asks:
        sentence = (request.sentence or " ".join(request.words)).strip(" ,.?!")
        second = asking(Wanted.CONSENT, request, "verify", sentence=sentence)
    return replace(
        _opened_with(first, second).editing(first.edits.then(second.edits)),
        mentions=second.mentions or first.mentions,
        mentions_timers=second.mentions_timers or first.mentions_timers,
        costly=first.costly,
        undoes=first.undoes or second.undoes,
        erases=second.erases or first.erases,
        ends_ring=first.ends_ring or second.ends_ring,
        keeps_reply=False,
        orders=(*first.orders, *second.orders),
    )


def _opened_with(first: Plan, plan: Plan) -> Plan:
    plan = replace(plan, say=(*first.say, *plan.say), unable=first.unable and plan.unable)
    if plan.call:  # whose words are said only as the opening of a stream
        return _later(plan, lambda rest, got, _: rest if got.spoke else _opened_with(first, rest))
    return plan


def _still_running(plan: Plan, undo: Edits, world: World) -> Plan:
    """A timer that a correction leaves as it was does not start again."""
    running = (timer for timer in world.timers if timer.id in undo.delete and timer.seconds)
    old = {(t.kind, t.label, t.seconds): t for t in running}
    return replace(plan, save=tuple(old.pop((t.kind, t.label, t.seconds), t) for t in plan.save))


def _reverting(undo: Edits, plan: Plan) -> Plan:
    """The old change is taken back together with the new one, or not at all."""
    then = plan.then
    if plan.call and then and not plan.edits:
        return replace(plan, then=lambda got, world: _reverting(undo, then(got, world.after(undo))))
    if (plan.asks or plan.unable) and not plan.edits:
        return plan
    return plan.editing(undo.then(plan.edits))

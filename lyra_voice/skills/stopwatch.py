"""A stopwatch. It is stored, so it runs on through a restart."""

from dataclasses import replace

from lyra_voice.skill import Plan, Record, Request, Skill, Trait, World, following, saying

_KIND = "stopwatch"


def start(request: Request, world: World) -> Plan:
    if _is_running(world) and "afresh" not in request.slots:
        return saying("stopwatch.running", seconds=round(_reading(world)) or 1)
    return _setting("stopwatch.started", 0, world, runs=True)


def stop(request: Request, world: World) -> Plan:
    if not _is_running(world):
        return report(request, world)
    return _setting("stopwatch.stopped", _reading(world), world, runs=False)


def resume(request: Request, world: World) -> Plan:
    if _is_running(world) or not world.kept(_KIND):
        return start(request, world)
    return _setting("stopwatch.resumed", _reading(world), world, runs=True)


def clear(request: Request, world: World) -> Plan:
    if not (kept := world.kept(_KIND)):
        return report(request, world)
    return replace(saying("stopwatch.cleared", seconds=round(_reading(world)) or 1), drop=kept)


def report(_request: Request, world: World) -> Plan:
    if not world.kept(_KIND):
        return saying("stopwatch.none")
    phrase = "stopwatch.reads" if _is_running(world) else "stopwatch.stopped"
    return saying(phrase, seconds=round(_reading(world)) or 1)


def refer(heard: Request, world: World) -> Request | None:
    """Its talk needs no noun while it is the last thing spoken of, or all that is timing."""
    is_topic = world.topic and str(world.topic.intent).startswith(_KIND)
    is_alone = _is_running(world) and not any(timer.seconds for timer in world.timers)
    if not world.kept(_KIND) or world.ringing or not (is_topic or is_alone):
        return None
    for action in ("status", "stop", "resume") if is_topic and not world.speaking else ("status",):
        if world.locale.has_cue(f"stopwatch_{action}", heard.sentence):
            return following.meaning(f"stopwatch.{action}", heard)
    return None


def _is_running(world: World) -> bool:
    return any(watch.fields["since"] for watch in world.kept(_KIND))


def _reading(world: World) -> float:
    watch, now = world.kept(_KIND)[0].fields, world.now.wall.timestamp()
    return float(watch["seconds"] + max(now - (watch["since"] or now), 0))


def _setting(phrase: str, seconds: float, world: World, *, runs: bool) -> Plan:
    fields = {"seconds": seconds, "since": world.now.wall.timestamp() if runs else None}
    watch = Record(_KIND, "", fields, world.user)
    return replace(saying(phrase, seconds=round(seconds) or 1), keep=(watch,))


SKILL = Skill(
    {
        "stopwatch.start": start,
        "stopwatch.stop": stop,
        "stopwatch.resume": resume,
        "stopwatch.clear": clear,
        "stopwatch.status": report,
    },
    traits=Trait.BESIDE_REMARKS | Trait.NEVER_DICTATED,
    refer=refer,
)

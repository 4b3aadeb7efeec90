"""An alarm that plays music in place of its ring."""

import re
from dataclasses import replace

from lyra_voice.skill import Act, Plan, Record, Request, World, media
from lyra_voice.skills.media import choosing

_SURE_NAME = 0.8


def with_music(plan: Plan, request: Request, world: World) -> Plan:
    """In "wake me at six to go running", the words name no music, and nothing is added."""
    alarms = plan.mentions_timers or plan.save
    if not (words := request.slots.get("music")) or not alarms:
        return plan
    chosen = choosing.selection([choosing.spelled(words, world)], world)
    if not chosen or chosen.likeness < _SURE_NAME:
        is_meant = re.search(choosing.words_of(world)["waking_with"], " ".join(request.words))
        lacking = Act("media.wakes_to_nothing", {"words": world.locale.said_back(words)})
        return replace(plan, say=(*plan.say, lacking)) if is_meant else plan
    first = chosen.tracks[0].location
    fields = {"name": chosen.name, "sort": str(chosen.sort)}
    fields |= {"noise": first} if first.startswith(media.NOISE) else {}
    kept = (Record(media.WAKES_TO, str(t.id), fields, world.user) for t in alarms)
    told = Act("media.wakes_to" if chosen.name else "media.wakes_to_all", {"name": chosen.name})
    return replace(plan, say=(*plan.say, told), keep=(*plan.keep, *kept))

"""Facts that Lyra was told, and conversations that it had."""

from lyra_voice.skill import Intent, Skill, Trait
from lyra_voice.skills.memory import conversations, deeds, facts
from lyra_voice.skills.memory.facts import as_recall as as_recall

_FORGETS = Trait.FORGETS | Trait.NO_TOPIC
SKILL = Skill(
    {
        "memory.remember": Intent(
            facts.remember, Trait.DICTATED | Trait.ASKS_FOR_MORE | Trait.NEVER_A_NAME
        ),
        "memory.recall": Intent(
            facts.recall, Trait.VERBATIM | Trait.CATCH_ALL | Trait.NEVER_A_NAME
        ),
        "memory.update": Intent(facts.update, Trait.NEVER_A_NAME),
        "memory.list": facts.read_all,
        "memory.forget": Intent(facts.forget, _FORGETS, ("text",)),
        "memory.forget_all": Intent(facts.forget_all, _FORGETS | Trait.SWEEPING),
        "memory.conversations": Intent(conversations.recall, Trait.NO_TOPIC, ("when",)),
        "memory.forget_conversation": Intent(conversations.forget, _FORGETS),
    },
    knows=facts.or_else,
    refer=lambda heard, world: (
        facts.stated(heard, world) or facts.restated(heard, world) or deeds.told_of(heard, world)
    ),
    offer=facts.offer,
)

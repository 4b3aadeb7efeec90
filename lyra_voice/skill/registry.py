"""The skills that one assistant has."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

from lyra_voice.config import Config
from lyra_voice.core.meaning import Request
from lyra_voice.skill.declaration import Intent, Skill, Wording
from lyra_voice.skill.plan import Plan, World, refusing
from lyra_voice.skill.traits import Trait, of_dialogue_act

_UNKNOWN = Intent(lambda _request, _world: refusing("unable"))
_DEFAULT_LANGUAGE = "en"
_Found = TypeVar("_Found")


class Skills:
    """It never changes. Where several could take a sentence, the first does."""

    def __init__(self, *skills: Skill) -> None:
        self._skills = skills
        self.intents: Mapping[str, Intent] = {
            name: intent for skill in skills for name, intent in _intents(skill)
        }

    def __iter__(self) -> Iterator[Skill]:
        return iter(self._skills)

    def __contains__(self, intent: object) -> bool:
        return intent in self.intents

    def __getitem__(self, intent: str | None) -> Intent:
        """One that no skill has declares nothing."""
        return self.intents.get(intent or "", _UNKNOWN)

    def has(self, intent: str | None, any_of: Trait) -> bool:
        """It knows the dialogue acts too."""
        known = self.intents.get(intent or "")
        return bool(any_of & (known.traits if known else of_dialogue_act(intent or "")))

    @property
    def of_memory(self) -> tuple[str, ...]:
        """All the intents of each skill that can forget."""
        each = ([*skill.intents] for skill in self)
        own = (names for names in each if any(self.has(name, Trait.FORGETS) for name in names))
        return tuple(name for names in own for name in names)

    def wording(self, language: str) -> Wording:
        """What they bring with them. That of Lyra's own is in the locale."""
        each = [skill.wording(language) for skill in self]
        return Wording(
            {name: them for words in each for name, them in words.sentences.items()},
            {name: phrase for words in each for name, phrase in words.phrases.items()},
            {name: them for words in each for name, them in words.examples.items()},
        )

    def in_language(self, language: str) -> "Skills":
        """One that brings only English words says, in this language, that it lacks it."""

        def lacking(skill: Skill) -> Skill:
            sorry = Intent(lambda _request, _world: refusing("other_language"))
            english = Wording(skill.sentences, {}, skill.examples)
            return Skill(dict.fromkeys(skill.intents, sorry), languages={language: english})

        def speaks(skill: Skill) -> bool:
            has_words = skill.sentences or skill.phrases or skill.examples
            return language == _DEFAULT_LANGUAGE or language in skill.languages or not has_words

        if all(map(speaks, self)):
            return self
        return Skills(*(skill if speaks(skill) else lacking(skill) for skill in self))

    def configured(self, config: Config) -> dict[str, Request]:
        each = (skill.configured(config) for skill in self if skill.configured)
        return {sentence: meant for own in each for sentence, meant in own.items()}

    def rerouted(self, request: Request, world: World) -> Request:
        return self.first(lambda skill: skill.reroute, request, world) or request

    def take(self, act: str, request: Request, world: World) -> Plan | None:
        """The plan of the first that has a use for a dialogue act."""
        return self.first(lambda skill: skill.acts.get(act), request, world)

    def first(
        self, hook: Callable[[Skill], Callable[..., _Found | None] | None], *given: object
    ) -> _Found | None:
        """What the first to make something of it makes of it."""
        return next(filter(None, (ask(*given) for ask in map(hook, self) if ask)), None)

    def or_else(self, question: str, world: World, otherwise: Plan) -> Plan:
        """Lets any that may know answer an open question first."""
        for skill in reversed(self._skills):
            otherwise = skill.knows(question, world, otherwise) if skill.knows else otherwise
        return otherwise

    def adding(self, skill: Skill) -> "Skills":
        """A ValueError says what is wrong with it."""
        taken = {name.partition(".")[0] for name in self.intents}
        for name, intent in _intents(skill):
            family, _, action = name.partition(".")
            is_new = family.isidentifier() and family not in taken and not of_dialogue_act(name)
            if not (is_new and action and callable(intent.plan)):
                raise ValueError(f"{name!r} must be a function under a new name, such as dice.roll")
        for words in (skill.wording(""), *skill.languages.values()):
            for name, said in (*words.sentences.items(), *words.examples.items()):
                if name not in skill.intents or isinstance(said, str):
                    raise ValueError(
                        f"the sentences of {name!r} must be a list, for one of its intents"
                    )
        for name in skill.services:
            if any(name in other.services for other in self):
                raise ValueError(f"the service {name!r} is taken")
        return Skills(*self, skill)


def _intents(skill: Skill) -> Iterator[tuple[str, Intent]]:
    for name, declared in skill.intents.items():
        intent = declared if isinstance(declared, Intent) else Intent(declared)
        yield name, replace(intent, traits=intent.traits | skill.traits)

"""What a conductor understands and calls with: Lyra's own skills, and those of other packages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec

from lyra_voice.adapters.embedder import embedder
from lyra_voice.config import Config
from lyra_voice.core.calls import Service
from lyra_voice.language.grammar.matching import Grammar
from lyra_voice.language.understanding import Understander
from lyra_voice.language.wording import check_phrases
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.service_calls import Caller
from lyra_voice.skill import Skill, Skills
from lyra_voice.skills import BUILT_IN

_GROUP = "lyra_voice.skills"


class SkillRegistry:
    def __init__(self, config: Config) -> None:
        added, locale = _added_skills(), load_locale(config.locale.language)
        self.skills = added.skills.in_language(locale.code)
        self.understander = Understander(config, locale, self.skills, embedder(locale).encode)
        self.caller = Caller(config, added.services)
        self.problems = tuple(added.problems)


def added_sentences() -> dict[str, Sequence[str]]:
    return _added_skills().sentences


@dataclass
class _Added:
    skills: Skills = BUILT_IN
    sentences: dict[str, Sequence[str]] = field(default_factory=dict)
    services: dict[str, Callable[[Config], Service]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


@cache
def _added_skills() -> _Added:
    added = _Added()
    for entry in sorted(entry_points(group=_GROUP), key=lambda entry: entry.name):
        try:
            _add(entry.load(), added)
        except (Exception, SystemExit) as error:
            added.problems.append(
                f"The skill {entry.name} ({entry.value}) was skipped: {error!r}. "
                "Upgrade or remove its package."
            )
    return added


def _add(skill: object, added: _Added) -> None:
    """Checks it all first, so that a broken one leaves nothing behind."""
    if not isinstance(skill, Skill):
        raise TypeError("it is not a lyra_voice.skill.Skill")
    skills = added.skills.adding(skill)
    for name in skill.services:
        if find_spec(f"lyra_voice.adapters.services.{name}"):
            raise ValueError(f"the service {name!r} is taken")
    locale = load_locale(Config().locale.language)
    Grammar(locale, skills)
    check_phrases(skill.wording(locale.code).phrases, locale, added.skills)
    added.skills = skills
    added.sentences.update(skill.sentences)
    added.services.update(skill.services)

"""The household's language and country, and the settings that follow from them."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import field_validator, model_validator

from lyra_voice.config.section import Section

_FOLDERS = Path(__file__).parents[1] / "locale"
_TAG = re.compile(r"([a-z]{2})(?:[-_]([a-z]{2}))?")
_ENGLISH = "en"


def known_languages() -> list[str]:
    return sorted(file.parent.name for file in _FOLDERS.glob("*/language.toml"))


@cache
def defaults_of(code: str, region: str = "") -> dict[str, Any]:
    """The table `language` of its language.toml, as the region changes it."""
    tables = tomllib.loads((_FOLDERS / code / "language.toml").read_text(encoding="utf-8"))
    found: dict[str, Any] = tables["language"]
    for names, changes in tables.get("regions", {}).items():
        found |= changes.get("language", {}) if region in names.split() else {}
    return found


class LocaleSection(Section):
    language: str = _ENGLISH
    subdivision: str = ""

    @field_validator("language")
    @classmethod
    def _is_known(cls, tag: str) -> str:
        found, known = _TAG.fullmatch(tag.lower()), known_languages()
        if not found or found[1] not in known:
            raise ValueError(f"give one of {', '.join(known)}, or that and a region, as in en-GB")
        return f"{found[1]}-{found[2].upper()}" if found[2] else found[1]

    @property
    def code(self) -> str:
        """Without the region."""
        return self.language.partition("-")[0]

    @property
    def region(self) -> str | None:
        return self.language.partition("-")[2] or None


class LocaleSettings(Section):
    locale: LocaleSection = LocaleSection()

    @model_validator(mode="before")
    @classmethod
    def _with_what_follows(cls, sections: Any) -> Any:
        """The weather's units, and the voice, for which the English default is no choice."""
        given = sections.get("locale") if isinstance(sections, dict) else None
        tag = given.get("language") if isinstance(given, dict) else getattr(given, "language", None)
        if not (found := _TAG.fullmatch(str(tag).lower())) or found[1] not in known_languages():
            return sections
        own = defaults_of(found[1], (found[2] or "").upper())
        speaking, weather = (sections.get(name, {}) for name in ("speaking", "weather"))
        usual = defaults_of(_ENGLISH)["voice"]
        if isinstance(speaking, dict) and speaking.get("voice", usual) == usual != own["voice"]:
            sections = sections | {"speaking": speaking | {"voice": own["voice"]}}
        if isinstance(weather, dict) and "weather" in own:
            sections = sections | {"weather": {"units": own["weather"]} | weather}
        return sections

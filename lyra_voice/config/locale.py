"""The household's language and country."""

import re
from pathlib import Path

from pydantic import field_validator

from lyra_voice.config.section import Section

_FOLDERS = Path(__file__).parents[1] / "locale"


class LocaleSection(Section):
    language: str = "en"
    subdivision: str = ""

    @field_validator("language")
    @classmethod
    def _is_known(cls, tag: str) -> str:
        found = re.fullmatch(r"([a-z]{2})(?:[-_]([a-z]{2}))?", tag.lower())
        known = sorted(file.parent.name for file in _FOLDERS.glob("*/language.toml"))
        if not found or found[1] not in known:
            raise ValueError(f"give {', '.join(known)}, or that and a region, as in en-GB")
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

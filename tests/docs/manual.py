"""Reads the README and `docs/`. A new page is found by itself."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
_FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_CODE = re.compile(r"`([^`]+)`")


@dataclass(frozen=True)
class Page:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def text(self) -> str:
        return self.path.read_text()

    def blocks(self, language: str) -> list[str]:
        return [code for kind, code in _FENCE.findall(self.text) if kind == language]

    @property
    def languages(self) -> set[str]:
        return {kind for kind, _ in _FENCE.findall(self.text)}

    @property
    def prose(self) -> str:
        return _FENCE.sub("", self.text)

    @property
    def code_spans(self) -> list[str]:
        return [" ".join(span.split()) for span in _CODE.findall(self.prose)]

    @property
    def quotations(self) -> list[str]:
        found = re.findall(r'"([^"]+)"', _CODE.sub("", self.prose))
        return [" ".join(quotation.split()) for quotation in found]

    @property
    def links(self) -> list[str]:
        """The relative ones, pictures included."""
        targets = re.findall(r"\]\(([^)\s]+)\)", self.prose)
        return [target for target in targets if not re.match(r"\w+:", target)]

    @property
    def anchors(self) -> set[str]:
        """As GitHub makes them."""
        headings = re.findall(r"^#+ (.+)", self.prose, re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


README = Page(ROOT / "README.md")
PAGES = [README, *map(Page, sorted((ROOT / "docs").rglob("*.md")))]


def page(name: str) -> Page:
    return Page(ROOT / "docs" / name)

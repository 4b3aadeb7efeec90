"""Whatever the manual points to is there."""

import re

import pytest

from tests.docs.manual import PAGES, README, ROOT, Page

each_page = pytest.mark.parametrize("each", PAGES, ids=lambda each: each.name)


def resolves(link: str, origin: Page) -> bool:
    file, _, anchor = link.partition("#")
    target = origin.path.parent / file if file else origin.path
    return target.exists() and (not anchor or anchor in Page(target).anchors)


@each_page
def test_links_and_anchors_resolve(each: Page) -> None:
    assert not [link for link in each.links if not resolves(link, each)]


@each_page
def test_source_paths_exist(each: Page) -> None:
    paths = filter(re.compile(r"([a-z_]+/)+([\w-]+\.(py|toml))?").fullmatch, each.code_spans)
    in_the_cache = {"moonshine/", "whisper/", "piper/", "embedder/", "smollm2/"}
    in_the_data = {"rooms/", "words/", "echo/", "speech/", "text/", "train/", "dist/bench/"}
    for path in set(paths) - in_the_cache - in_the_data:
        assert (ROOT / path).exists() or (ROOT / "lyra_voice" / path).exists(), path


def test_the_readme_lists_every_page() -> None:
    listed = re.findall(r"^\| \[[^\]]+\]\((docs/[^)#]+)\)", README.text, re.MULTILINE)
    assert sorted(ROOT / link for link in listed) == [each.path for each in PAGES[1:]]

"""The manual's blocks of settings and code work, and the commands that it names exist."""

import json
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from lab.processes import LYRA, PATIENCE
from lyra_voice import Config, load_config
from lyra_voice.config.loading import KEYS
from lyra_voice.mind.dialogue.control import ACTS
from lyra_voice.runtime.headless.scenario import read_scenario
from lyra_voice.skills import BUILT_IN
from tests.docs.manual import PAGES, ROOT, Page, page

SURFACE = json.loads((ROOT / "tests" / "public_surface.json").read_text())
_EVERYWHERE = {"--config", "--state-dir", "--set", "--help"}
_SHORT = {"-f": "--follow", "-n": "--lines", "-y": "--yes", "--no-linger": "--linger"}

each_page = pytest.mark.parametrize("each", PAGES, ids=lambda each: each.name)


def each_block(language: str) -> pytest.MarkDecorator:
    blocks = [
        pytest.param(block, id=f"{each.name}-{number}")
        for each in PAGES
        for number, block in enumerate(each.blocks(language), 1)
        if not block.startswith("[project]")  # tests/runtime/test_other_skills.py installs that
    ]
    assert blocks
    return pytest.mark.parametrize("block", blocks)


def commands_in(each: Page) -> Iterator[list[str]]:
    """The words after `lyra`."""
    for line in each.code_spans + "".join(each.blocks("sh")).splitlines():
        for command in re.findall(r"(?:^|\| )lyra ([^#]*?)(?= \| |#|$)", line):
            yield shlex.split(re.sub(r"[\[\]]", "", command))


@each_page
def test_every_kind_of_block_is_tested(each: Page) -> None:
    here = {"", "sh", "console", "toml", "json", "python"}
    in_test_manual = {"crontab", "ini", "yaml"} if each.name == "notices.md" else set()
    assert each.languages <= here | in_test_manual


@each_block("toml")
def test_settings_load(block: str, tmp_path: Path) -> None:
    (file := tmp_path / "config.toml").write_text(block)
    load_config(file)


@each_block("json")
def test_scenarios_are_read(block: str, tmp_path: Path) -> None:
    (file := tmp_path / "scenario.jsonl").write_text(block)
    assert len(list(read_scenario(file))) == len(block.splitlines())


@each_block("python")
def test_python_runs(
    block: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    Path("scenario.jsonl").write_text(page("interface.md").blocks("json")[0])
    exec(block, {})
    if "scenario.jsonl" in block:
        assert "'event': 'ring', 'kind': 'timer', 'label': 'pasta'" in capsys.readouterr().out


@each_block("console")
def test_commands_print_what_is_shown(block: str) -> None:
    for exchange in block.split("$ lyra ")[1:]:
        command, _, shown = exchange.partition("\n")
        result = subprocess.run(
            [LYRA, *shlex.split(command)],
            input="",
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert result.stdout + result.stderr == shown


@each_page
def test_commands_and_their_flags_exist(each: Page) -> None:
    for words in commands_in(each):
        if words in (["--help"], ["--version"]):
            continue
        name = " ".join(words[:2]) if " ".join(words[:2]) in SURFACE["commands"] else words[0]
        assert name in SURFACE["commands"], words
        flags = {_SHORT.get(word, word) for word in words if re.match("--?[a-z]", word)}
        assert flags <= {*SURFACE["commands"][name].split(), *_EVERYWHERE}, words
        load_config(None, re.findall(r"--set (\S+=\S+)", " ".join(words)))


@each_page
def test_settings_that_are_named_exist(each: Page) -> None:
    for span in each.code_spans:
        named = re.fullmatch(r"((\w+)\.\w+)(?: = (.+))?", span)
        if named and named[2] in Config.model_fields and not span.endswith(".py"):
            assert named[1] in (*KEYS, *ACTS, *BUILT_IN.intents)
            load_config(None, [f"{named[1]}={named[3]}"] if named[3] else [])


def test_every_command_flag_and_event_is_in_the_reference() -> None:
    reference = page("interface.md")
    commands = [" ".join(words) + " " for words in commands_in(reference)]
    for name, flags in SURFACE["commands"].items():
        usage = "".join(command for command in commands if command.startswith(f"{name} "))
        assert usage, name
        assert set(flags.split()) <= set(usage.split()), name
    for name, fields in SURFACE["events"].items():
        rows = [line for line in reference.text.splitlines() if re.match(rf"\|[^|]*`{name}`", line)]
        where = reference.text if "." in name else rows[0]
        assert all(f"`{field}`" in where for field in fields.split() if "(" not in field), name


def test_every_python_name_is_in_the_reference() -> None:
    for name in SURFACE["python"]:
        module, _, own = name.rpartition(".")
        if module == "lyra_voice":
            assert re.search(rf"\b{own}\b", " ".join(page("python.md").code_spans)), name

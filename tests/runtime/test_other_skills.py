"""The example in the manual, installed beside packages that are broken in every way."""

import json
import os
import re
import tomllib
from pathlib import Path

import pytest

from lab.processes import lyra
from tests.support.scenarios import assert_says

MANUAL = (Path(__file__).parents[2] / "docs" / "skills.md").read_text()
OPENING = "from lyra_voice.skill import *\nok = lambda *_: saying('okay')\n"
BROKEN = {
    "missing": "import a_module_that_is_not_there",
    "exits": "raise SystemExit(3)",
    "shapeless": "SKILL = 3",
    "usurper": "SKILL = Skill({'timer.set': ok}, {})",
    "template": "SKILL = Skill({'a.b': ok}, {'a.b': ['(unclosed']})",
    "phrase": "SKILL = Skill({'c.d': ok}, {'c.d': ['ring the gong']}, {'okay': 'Gong.'})",
    "service": "SKILL = Skill({'e.f': ok}, {}, services={'memory': ok})",
}
RAISES = "SKILL = Skill({'g.h': lambda *_: 1 / 0}, {'g.h': ['divide the spoils']})"
TALK = {
    "log a feeding": "Which pet?",
    "the cat": "Noted: the cat has been fed.",
    "no, the dog": "Noted: the dog has been fed.",
    "has the cat been fed": "Nobody has told me that the cat was fed.",
    "and the dog?": "The dog was fed",
    "undo": "Okay, I've undone that.",
    "has the dog been fed, please": "Nobody has told me",
    "how much room has the pet camera got": "% free.",
    "help with pets": "Try: I fed the cat.",
    "divide the spoils": "something went wrong",
    "set a timer for a minute and I fed the fish": "1 minute. Noted: the fish has been fed.",
}


def install(folder, name, target, code):
    """As pip leaves it."""
    (folder / f"{target.partition(':')[0]}.py").write_text(code)
    (info := folder / f"lyra_{name}-1.0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: lyra-{name}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[lyra_voice.skills]\n{name} = {target}\n")


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    project, code = (re.search(rf"```{k}\n(.*?)```", MANUAL, re.S)[1] for k in ("toml", "python"))
    (entry,) = tomllib.loads(project)["project"]["entry-points"]["lyra_voice.skills"].items()
    install(folder, *entry, code)
    for name, code in (BROKEN | {"raises": RAISES}).items():
        install(folder, name, f"lyra_{name}:SKILL", OPENING + code)
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    state = tmp_path_factory.mktemp("state")
    typed, env = "\n".join(TALK), os.environ | {"PYTHONPATH": path}
    result = lyra("chat", "--state-dir", state, input=typed, env=env)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_the_example_gets_the_whole_dialogue_manager(events):
    assert_says(events, list(TALK.values()))


def test_each_broken_one_is_reported_once_after_ready(events):
    assert events[0]["event"] == "ready"
    errors = " ".join(event["message"] for event in events if event["event"] == "error")
    assert re.findall(r"The skill (\w+) \(\S+\) was skipped", errors) == sorted(BROKEN)

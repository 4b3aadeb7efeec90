"""The manual's examples work."""

import re
from pathlib import Path

import pytest

from lyra_voice.language.understanding import Understander
from lyra_voice.skills import BY_INTENT

DOCS = Path(__file__).parent.parent / "docs"
PHRASES = re.findall(r'^\| "(.+)" \| `(.+)` \|$', (DOCS / "using.md").read_text(), re.MULTILINE)


def test_every_intent_has_an_example():
    households_own = {intent for intent in BY_INTENT if intent.startswith(("command.", "phrase."))}
    assert {intent for _, intent in PHRASES} == set(BY_INTENT) - households_own


@pytest.mark.parametrize(("phrase", "intent"), PHRASES)
def test_example_phrases(phrase, intent):
    assert Understander("lyra").understand(phrase).intent == intent


def test_the_python_example_runs_the_example_scenario(tmp_path, monkeypatch, capsys):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (DOCS / "interface.md").read_text(), re.DOTALL))
    monkeypatch.chdir(tmp_path)
    Path("scenario.jsonl").write_text(blocks["json"])
    exec(blocks["python"])
    assert "'event': 'ring', 'kind': 'timer', 'label': 'pasta'" in capsys.readouterr().out

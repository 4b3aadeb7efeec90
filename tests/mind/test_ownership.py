"""Only `step` changes the state, and it changes only its own copy."""

import ast
import copy
from pathlib import Path

import lyra_voice
from lyra_voice import load_config
from lyra_voice.mind.step import step
from lyra_voice.runtime.skill_registry import SkillRegistry
from lyra_voice.skill import Kind, Plan
from tests.support.household import household

PACKAGE = Path(lyra_voice.__file__).parent
CHANGERS = ("apply", "apply_for_good", "new_id")


def writes(source):
    for node in ast.walk(ast.parse(source)):
        if not isinstance(node, ast.Attribute) or "state" not in ast.unparse(node.value).split("."):
            continue
        if not isinstance(node.ctx, ast.Load) or node.attr in CHANGERS:
            yield ast.unparse(node)


def test_no_code_outside_the_mind_writes_to_the_state():
    assert len([*writes("a.state.floor.reply = None; state.apply(e); b = state.now")]) == 2
    outside = (path for path in PACKAGE.rglob("*.py") if PACKAGE / "mind" not in path.parents)
    assert [(path.name, write) for path in outside for write in writes(path.read_text())] == []


def test_a_state_never_changes_once_a_step_has_returned_it(tmp_path):
    returned = []

    def watched(state, event):
        state, commands = step(state, event)
        shared = {id(part): part for part in (state.config, state.locale, state.skills)}
        returned.append((state, copy.deepcopy(state, shared)))
        return state, commands

    with household(tmp_path) as home:
        conductor = home.conductor
        conductor.step = watched
        for sentence in ["set a timer", "two minutes", "add milk to the list", "wake me at six"]:
            home.ask(sentence)
        (alarm,) = conductor.state.world().pending(Kind.ALARM)
        conductor.by_hand(Plan(delete=(alarm.id,)))
        config = load_config(None, ["notices.speak_above=0.4"])
        conductor.reconfigure(config, SkillRegistry(config))
        home.jump(120)
        for sentence in ["stop", "undo", "stop listening", "forget this conversation", "yes"]:
            home.ask(sentence)
        conductor.fall_silent()
        assert (conductor.state.config, conductor.state.pending) == (config, (alarm,))
    assert all(state == as_it_was for state, as_it_was in returned)

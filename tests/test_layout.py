"""A skill is whole, a language is data, and a folder can be taken in at a glance."""

import ast
import re
from collections import Counter
from functools import cache
from pathlib import Path

import lyra_voice
from lyra_voice.skills import BUILT_IN

PACKAGE = Path(lyra_voice.__file__).parent
TURN = ("hearing", "language", "mind", "skill", "skills", "speaking", "text")
# Their words go to the log or to a script, which are in English whatever is spoken.
REPORTS = ("Fault", "Error")
FAMILIES = {name.partition(".")[0] for name in BUILT_IN.intents}


def strings(node):
    """All but docstrings, and the messages of errors."""
    is_a_report = isinstance(node, ast.Call) and ast.unparse(node.func).endswith(REPORTS)
    is_a_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if isinstance(node, ast.JoinedStr):
        yield "".join(
            part.value if isinstance(part, ast.Constant) else "{}" for part in node.values
        )
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not (is_a_report or is_a_docstring or isinstance(node, ast.Raise)):
        for part in ast.iter_child_nodes(node):
            yield from strings(part)


@cache
def parsed(file):
    return ast.parse(file.read_text())


def found(is_wrong, files):
    return [(file.name, text) for file in files for text in strings(parsed(file)) if is_wrong(text)]


def sources(*, within=(), outside=()):
    folders = {file: file.relative_to(PACKAGE).parts[0] for file in PACKAGE.rglob("*.py")}
    return [f for f, top in folders.items() if (not within or top in within) and top not in outside]


def names_an_intent(text):
    return text in BUILT_IN or (text.endswith(".") and text[:-1] in FAMILIES)


def is_english(text):
    return bool(re.search(r"[A-Za-z]{2,} [a-z]+ [a-z]{2,}", text)) and "#" not in text


def test_the_checks_see_what_they_look_for():
    source = 'if a == "timer.set": say("Your timer is set")\nraise E("It is not said")'
    assert [*filter(names_an_intent, strings(ast.parse(source)))] == ["timer.set"]
    assert [*filter(is_english, strings(ast.parse(source)))] == ["Your timer is set"]


def test_nothing_outside_the_skills_names_an_intent():
    assert found(names_an_intent, sources(outside=("skills", "locale"))) == []


def test_no_english_sentence_stands_on_the_path_of_a_turn():
    assert found(is_english, sources(within=TURN)) == []


def test_only_a_language_imports_its_own_code():
    importers = [f.name for f in sources(outside=("locale",)) if "locale.en" in f.read_text()]
    assert importers == []


def test_built_in_skills_import_only_what_another_package_could():
    imported = {
        node.module
        for file in sources(within=("skills",))
        for node in ast.walk(parsed(file))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("lyra_voice")
    }
    assert {name for name in imported if name.split(".")[1] not in ("skill", "skills")} == set()


def test_no_folder_is_a_heap():
    counts = Counter(file.parent for file in sources() if file.name != "__init__.py")
    assert {folder.name: count for folder, count in counts.items() if count > 16} == {}

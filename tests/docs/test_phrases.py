"""Whatever the manual quotes is said to Lyra, unless `examples.toml` accounts for it otherwise."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import pytest

from lyra_voice import load_config, replay
from lyra_voice.mind.dialogue.control import ACTS
from lyra_voice.skills import BUILT_IN
from tests.docs.manual import PAGES, README, ROOT

Event = dict[str, Any]

_START = datetime.fromisoformat("2027-03-01T09:00:00")
_TURN_SECONDS = 7  # the reply is over, and a follow-up still needs no name
_UNHEDGED = 0.75


def plain(text: str) -> str:
    """With a space at each end, so that `in` compares whole words."""
    return " {} ".format(" ".join(re.findall(r"[\w'%]+", text.lower())))


def strings_in(table: object) -> Iterator[str]:
    if isinstance(table, str):
        yield table
    elif isinstance(table, dict | list):
        for value in table.values() if isinstance(table, dict) else table:
            yield from strings_in(value)


LISTED = tomllib.loads(Path(__file__).with_name("examples.toml").read_text())
CONVERSATIONS: dict[str, str] = LISTED["conversations"]
SAMPLES = [block for page in PAGES for block in page.blocks("") if block.startswith("you ")]
QUOTED = {plain(words): words for page in PAGES for words in page.quotations}
INTENTS = {
    plain(words): intent
    for page in PAGES
    for words, intent in re.findall(r'^\| "(.+)" \| `(\w+\.\w+)` \|$', page.text, re.MULTILINE)
}
_EXCUSED = {plain(words) for words in LISTED["mentions"] + LISTED["replies"]}
_IN_CONTEXT = [plain(line) for talk in CONVERSATIONS.values() for line in talk.splitlines()]
REQUESTS = [
    words
    for key, words in QUOTED.items()
    if key in INTENTS or not (key in _EXCUSED or any(key in line for line in _IN_CONTEXT))
]


def played(lines: Sequence[Event], folder: Path, settings: Sequence[str] = ()) -> list[Event]:
    (scenario := folder / "scenario.jsonl").write_text("\n".join(map(json.dumps, lines)))
    events = list(replay(scenario, config=load_config(None, settings), start=_START))
    assert not [event for event in events if event["event"] == "error"]
    return events


def assert_goes_as_written(conversation: str, folder: Path) -> None:
    lines: list[Event] = []
    settings, expected, at = [], [], 0.0
    for line in conversation.splitlines():
        who, _, text = (part.strip() for part in line.partition(" "))
        if who == "set":
            settings.append(text)
        elif who == "wait":
            at += float(text)
        elif who == "notice":
            lines.append({"at": at, "notify": json.loads(text)})
            at += _TURN_SECONDS
        elif who == "you":
            lines.append({"at": at, "hear": text})
            at += _TURN_SECONDS
        else:
            assert who == "Lyra" or text == "(Lyra stays silent.)", line
        expected += [f"{who}: {text}"] if who in ("you", "Lyra") else []
    speakers = {"heard": "you", "say": "Lyra"}
    events = played([*lines, {"at": at}], folder, settings)
    assert [f"{speakers[e['event']]}: {e['text']}" for e in events if "text" in e] == expected


def test_every_intent_has_an_example() -> None:
    households_own = {
        intent for intent in BUILT_IN.intents if intent.startswith(("command.", "phrase."))
    }
    assert set(INTENTS.values()) == {*ACTS, *BUILT_IN.intents} - households_own


@pytest.mark.parametrize("words", REQUESTS)
def test_a_request_is_understood(words: str, tmp_path: Path) -> None:
    called = words if "Lyra" in words else f"Lyra, {words}"
    events = played([{"at": 0, "hear": called}], tmp_path)
    decision = next(event for event in events if event["event"] == "decision")
    if plain(words) in INTENTS:
        assert decision["intent"] == INTENTS[plain(words)]
    else:
        assert decision["intent"] not in (None, "chat.ask"), "see tests/docs/examples.toml"
    assert decision["confidence"] >= _UNHEDGED


def test_the_sample_conversations(tmp_path: Path) -> None:
    assert set(SAMPLES) & set(README.blocks(""))
    for sample in SAMPLES:
        assert_goes_as_written(sample, tmp_path)


@pytest.mark.parametrize("name", CONVERSATIONS)
def test_phrases_in_their_context(name: str, tmp_path: Path) -> None:
    assert_goes_as_written(CONVERSATIONS[name], tmp_path)


def test_lyra_has_the_replies_that_are_quoted() -> None:
    files = (ROOT / "lyra_voice" / "locale" / "en").rglob("*.toml")
    own = [plain(text) for file in files for text in strings_in(tomllib.loads(file.read_text()))]
    assert not [words for words in LISTED["replies"] if not any(plain(words) in o for o in own)]


def test_nothing_is_listed_that_the_manual_has_dropped() -> None:
    assert not _EXCUSED - set(QUOTED)

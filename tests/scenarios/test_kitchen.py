import tomllib

import pytest

from tests.support.scenarios import FOLDER

CONVERSATIONS = {
    name: turns
    for file in ("kitchen.toml", "changes.toml", "in_play.toml", "household.toml")
    for name, turns in tomllib.loads((FOLDER / file).read_text()).items()
}
BETWEEN_TURNS = 7


@pytest.mark.parametrize("name", CONVERSATIONS)
def test_conversation(talk, name):
    at, turns = 0, []
    for turn in CONVERSATIONS[name]:
        if isinstance(turn, int):
            at += turn
        else:
            said, expected = turn
            turns.append((at, said[1:] if said[0] == "~" else f"Lyra, {said}", expected))
            at += BETWEEN_TURNS
    events = talk(*(turn[:2] for turn in turns), start="2027-03-02T07:40:00")
    assert events.of("error") == []
    for at, said, expected in turns:
        reply = " ".join(e["text"] for e in events.of("say") if at <= e["t"] < at + 1)
        if expected.startswith("!"):
            assert expected[1:] not in reply, said
        else:
            assert expected in reply if expected else not reply, (said, reply)

"""The daemon's socket, given whatever a script might send it by mistake."""

import json
import socket

import pytest
from hypothesis import example
from hypothesis import strategies as st

from tests.support.daemon import SteppedSession
from tests.support.fuzzing import fuzzed, json_lines, json_values, objects, odd_text

MESSAGES = st.one_of(
    objects(command=st.just("say"), text=odd_text.map(lambda text: text[:30])),
    objects(command=st.just("mute"), seconds=json_values),
    objects(command=st.just("notify"), text=odd_text, id=odd_text, priority=st.just("low")),
    objects(command=st.just("notice"), id=odd_text),
    objects(command=st.just("forget"), words=odd_text, last=json_values, user=json_values),
    objects(command=st.just("forget"), everything=st.booleans(), user=odd_text),
    objects(command=st.just("unlearn"), key=odd_text),
    objects(command=st.sampled_from(["status", "why", "senders", "listen", "unmute"])),
)


@pytest.fixture(scope="module")
def lyra():
    with SteppedSession() as session:
        yield session


@fuzzed(50, json_lines(MESSAGES))
@example(line=b'{"command": "forget", "words": "key", "user": "\\ud800"}')
def test_any_line_gets_an_answer_and_lyra_goes_on(lyra, line):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(lyra.folder / "control.sock"))
        connection.sendall(line + b"\n")
        with connection.makefile("rb") as lines:
            answer = json.loads(lines.readline())
    assert "skill may keep" not in answer.get("error", "")  # a refusal must name the real cause
    assert lyra.status()["version"]

import contextlib
import itertools

import pytest

from lab.rooms import TextRoom
from lab.servers import Reply, StandIn, free_port
from tests.support import esphome


@pytest.fixture
def stack():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def room_with(stack, tmp_path, port):
    folders = (tmp_path / f"state{number}" for number in itertools.count())

    def start(*settings, speed=20):
        wanted = [*esphome.settings(port), "notices.remarks=false", *settings]
        return stack.enter_context(TextRoom(next(folders), wanted, speed))

    return start


@pytest.fixture
def join(stack, port):
    return lambda: stack.enter_context(esphome.client_of(port))


@pytest.fixture
def sounds(stack):
    """The address of a server where /2.wav is a tone of two seconds."""

    def answer(request):
        name, _, kind = request.path[1:].partition(".")
        if kind == "wav":
            return Reply([esphome.tone(float(name))])
        return Reply([b"<html>"], 404 if name == "missing" else 200)

    return stack.enter_context(StandIn(answer)).url

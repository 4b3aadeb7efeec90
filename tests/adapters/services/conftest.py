import contextlib
import itertools

import pytest

from lab.servers import StandIn, dead_address
from tests.support.asking import asking


@pytest.fixture
def stack():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(stack):
    return lambda answer: stack.enter_context(StandIn(answer))


@pytest.fixture
def nowhere(stack):
    return stack.enter_context(dead_address())


@pytest.fixture
def lyra_with(stack, tmp_path, nowhere):
    """No test can reach Open-Meteo by default, and none depends on a fast machine."""
    folders = (tmp_path / f"state{number}" for number in itertools.count())
    safe = [f"weather.forecast_url={nowhere}", f"weather.geocoding_url={nowhere}"]
    safe += [f"timeouts.{name}=180" for name in ("weather", "home_assistant", "chat", "commands")]
    return lambda *settings, **options: stack.enter_context(
        asking(next(folders), *safe, *settings, **options)
    )

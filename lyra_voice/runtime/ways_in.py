"""The ways in for notices, besides the control socket."""

import contextlib
from collections.abc import Iterator

from lyra_voice.runtime.daemon import Daemon


@contextlib.contextmanager
def opened(daemon: Daemon) -> Iterator[None]:
    yield

"""`lyra notify` and `lyra senders`."""

from collections.abc import Callable

COMMANDS: list[Callable[..., None]] = []

"""`lyra history`, `lyra export` and `lyra forget`."""

from collections.abc import Callable

COMMANDS: list[Callable[..., None]] = []

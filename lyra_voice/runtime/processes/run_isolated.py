"""One call, made in a process of its own."""

from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from lyra_voice.runtime.processes.child import Child

_Result = TypeVar("_Result")


def run_isolated(
    name: str, seconds: float, work: Callable[..., _Result], *arguments: object
) -> _Result:
    """Runs `work` in a process of its own, since native code can crash or hang.

    Raises `TimeoutError`, or what `work` raised.
    """
    with Child(name, _serve, (work, arguments)) as child:
        if not child.connection.poll(seconds):
            raise TimeoutError
        result: _Result = child.receive()
    if isinstance(result, Exception):
        raise result
    return result


def _serve(parent: "Connection[Any, Any]", job: tuple[Callable[..., object], list[Any]]) -> None:
    work, arguments = job
    try:
        parent.send(work(*arguments))
    except Exception as error:
        parent.send(error)

"""Progress on standard error: a bar on a terminal, a few plain lines in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

Report = Callable[[int], None]
"""Takes the number of bytes that are there so far."""


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def megabytes(size: int) -> str:
    return f"{max(1, round(size / 1e6))} MB"


def meter(title: str, total: int) -> AbstractContextManager[Report]:
    return _bar(title, total) if sys.stderr.isatty() else _lines(title, total)


@contextmanager
def _bar(title: str, total: int) -> Iterator[Report]:
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("Downloading {task.description}", markup=False),
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        redirect_stdout=False,
        transient=True,
    ) as bar:
        task = bar.add_task(title, total=total)
        yield lambda done: bar.update(task, completed=done)


@contextmanager
def _lines(title: str, total: int) -> Iterator[Report]:
    quarters_told = -1

    def report(done: int) -> None:
        nonlocal quarters_told
        quarters = 4 * done // max(total, 1)
        if quarters_told < quarters < 4:
            quarters_told = quarters
            note(f"Downloading {title}: {done / max(total, 1):.0%} of {megabytes(total)}")

    yield report

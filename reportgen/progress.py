"""Telling the user how far a long job has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

lazy from rich import console, progress

Progress = Callable[[str, float | None], None]  # is told the step, and the share of it that is done if known
PATIENCE = 3.0  # seconds between lines in a log


def silently(step: str, done: float | None) -> None:
    pass


def on_stderr(quiet: bool) -> AbstractContextManager[Progress]:
    """A live bar on a terminal, and a line now and then in a log."""
    if quiet:
        return nullcontext(silently)
    return _bar() if sys.stderr.isatty() else nullcontext(_log())


@contextmanager
def _bar() -> Iterator[Progress]:
    columns = progress.TextColumn("{task.description}"), progress.BarColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)

        def show(step: str, done: float | None) -> None:
            bar.tasks[0].total = None if done is None else 1.001  # a bar that is full would stop its clock
            bar.update(task, description=step, completed=done or 0)

        yield show


def _log() -> Progress:
    last = time.monotonic()

    def log(step: str, done: float | None) -> None:
        nonlocal last
        if time.monotonic() - last > PATIENCE:
            last = time.monotonic()
            print(f"{step}..." if done is None else f"{step}: {done:.0%}", file=sys.stderr)

    return log

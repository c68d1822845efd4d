"""Building runs in several processes."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor

from reportgen.errors import InputError
from reportgen.site.summary import Summary

Job = Callable[[], tuple[Summary, list[str]]]


def _attempt(job: Job) -> tuple[Summary, list[str]] | InputError:
    try:
        return job()
    except InputError as error:
        return error


def results_of(jobs: list[Job], processes: int) -> Iterator[tuple[Summary, list[str]] | InputError]:
    if min(processes, len(jobs)) < 2:
        yield from map(_attempt, jobs)
        return
    pool = ProcessPoolExecutor(min(processes, len(jobs), 8), multiprocessing.get_context("spawn"), _follow_parent)
    try:
        yield from pool.map(_attempt, jobs)
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and ends with it: the parent holds the lock."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()

"""Work done in other processes, since Python draws and lays out on one core at a time."""

import gc
import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from reportgen.errors import InputError, OutputWarning


@dataclass(frozen=True)
class Attempt[Result]:
    """What came of a job, in a form that travels between processes."""

    result: Result | InputError
    warnings: list[str]

    @classmethod
    def at(cls, job: Callable[[], Result]) -> Attempt[Result]:
        result: Result | InputError
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", OutputWarning)
            try:
                result = job()
            except InputError as error:
                result = error
        return cls(result, [str(warning.message) for warning in caught if warning.category is OutputWarning])

    def replay(self) -> Result:
        """Warn, raise and return as the job did."""
        for message in self.warnings:
            warnings.warn(message, OutputWarning, stacklevel=3)
        if isinstance(self.result, InputError):
            raise self.result
        return self.result


@contextmanager
def workers(count: int) -> Iterator[Executor | None]:
    """None where the system cannot start any. They are stopped on the way out, whatever they are doing."""
    before = set(multiprocessing.active_children())
    pool = _start(count) if count else None
    try:
        yield pool
    except BrokenExecutor:
        raise InputError("A process that draws the report was stopped, perhaps for lack of memory.") from None
    finally:
        for process in set(multiprocessing.active_children()) - before:
            process.kill()
        if pool:
            pool.shutdown(cancel_futures=True)


def _start(count: int) -> Executor | None:
    on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)  # workers inherit this, and leave Ctrl-C to us
    try:
        pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _follow_parent)
        for _ in range(count):
            pool.submit(int)  # a worker starts with its first job
    except OSError, NotImplementedError:
        return None
    finally:
        signal.signal(signal.SIGINT, on_interrupt)
    return pool


def collect_less() -> None:
    """Imports make many objects and no garbage; scanning them again and again costs a tenth of a short run."""
    gc.set_threshold(100_000)


def _follow_parent() -> None:
    """A worker ends when its parent does, even if that is killed."""
    collect_less()

    def watch() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()

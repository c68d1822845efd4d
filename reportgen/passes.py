"""Summing a summary over the parts of an input: in this process, or on a Dask cluster."""

import operator
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import fields
from importlib.util import find_spec
from typing import Any, Self

lazy from dask import delayed
lazy from distributed import Client, KilledWorker

from reportgen.errors import InputError, MissingLibrary

Part = Callable[[], Any]  # reads one part when called. A Dask `Delayed` serves too.
THREADS = min(os.cpu_count() or 1, 4)
CONNECT_SECONDS = 5


class Summable:
    """Gives a dataclass a field-by-field sum."""

    def __add__(self, other: Self) -> Self:
        names = [field.name for field in fields(self)]  # type: ignore[arg-type]
        return type(self)(*(_add(getattr(self, name), getattr(other, name)) for name in names))


def _add(a: Any, b: Any) -> Any:
    if a is None or b is None:
        return b if a is None else a
    if isinstance(a, list):
        return [_add(*pair) for pair in zip(a, b, strict=True)]
    if isinstance(a, dict):
        return {key: _add(a.get(key), b.get(key)) for key in a | b}
    return a + b


def summed[Result](results: Iterable[Result], add: Callable[[Any, Any], Any] = operator.add) -> Result:
    """In order, as a balanced tree: adding a small tally to a large one each time would be quadratic."""
    stack: list[tuple[int, Result]] = []
    for result in results:
        size = 1
        while stack and stack[-1][0] == size:
            size, result = 2 * size, add(stack.pop()[1], result)
        stack.append((size, result))
    total = stack.pop()[1]
    while stack:
        total = add(stack.pop()[1], total)
    return total


class Runner:
    """Works through parts on a few threads, holding only those in hand."""

    is_cluster = False

    def __init__(self, progress: Callable[[float], None] = lambda done: None) -> None:
        self.progress = progress

    def each[Result](
        self, summarise: Callable[[Any], Result], parts: Iterable[Part], expected: int
    ) -> Iterator[Result]:
        """`expected` is about how many parts there are."""
        with ThreadPoolExecutor(THREADS) as pool:
            for done, result in enumerate(_in_order(pool, summarise, parts), 1):
                if expected > 1:
                    self.progress(min(done / expected, 1))
                yield result

    def total[Result](self, summarise: Callable[[Any], Result], parts: Iterable[Part], expected: int) -> Result:
        return summed(self.each(summarise, parts, expected))


def _in_order[Result](
    pool: ThreadPoolExecutor, summarise: Callable[[Any], Result], parts: Iterable[Part]
) -> Iterator[Result]:
    def work(part: Any) -> Result:
        return summarise(part.compute() if hasattr(part, "compute") else part())

    pending: deque[Future[Result]] = deque()
    for part in parts:
        pending.append(pool.submit(work, part))
        if len(pending) >= THREADS:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


class Cluster(Runner):
    """The same functions on Dask's workers. Only the sum comes back, and Dask redoes a lost worker's share."""

    is_cluster = True

    def __init__(self, client: Any, progress: Callable[[float], None]) -> None:
        super().__init__(progress)
        self.client = client

    def total[Result](self, summarise: Callable[[Any], Result], parts: Iterable[Part], expected: int) -> Result:
        apply = delayed(summarise, traverse=False)  # stored once, however many parts use it
        reads = (part if hasattr(part, "compute") else delayed(part, traverse=False)() for part in parts)
        total: Any = summed((delayed(operator.call)(apply, read) for read in reads), delayed(operator.add))
        try:
            return self.client.compute(total).result()
        except KilledWorker:
            raise InputError("The cluster’s workers keep dying on this input.", "Give them more memory.") from None
        except FileNotFoundError as error:
            raise InputError(
                f"A worker cannot find {error.filename}.", "Workers need the input at the same path."
            ) from None


@contextmanager
def runner_for(scheduler: str | None, progress: Callable[[float], None]) -> Iterator[Runner]:
    if scheduler is None:
        yield Runner(progress)
        return
    if not find_spec("distributed"):
        raise MissingLibrary("--scheduler needs Dask.", 'In the checkout, run: pip install ".[dask]"')
    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    try:
        client = Client(**local) if scheduler == "local" else Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {scheduler}: {error}.",
            "Give its address, such as tcp://HOST:8786, or --scheduler local.",
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(f"The Dask scheduler at {scheduler} has no workers.") from None
        yield Cluster(client, progress)

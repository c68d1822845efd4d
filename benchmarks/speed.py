"""Time whole processes. docs/speed.md states the figures.

    python benchmarks/speed.py peers --peer-python PEERS/bin/python   against scikit-learn, Evidently and PyCM
    python benchmarks/speed.py features                               each feature, at a usual size and ten times that
    python benchmarks/speed.py scale                                  10 and 100 million rows
    python benchmarks/speed.py site                                   200 runs, and then one more

It needs the test extra.
"""

import argparse
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import chdir, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import inputs
import psutil

import reportgen

PEERS = Path(__file__).resolve().parent / "peers"
REPORTGEN = Path(sys.executable).with_name("reportgen")


class Cost(NamedTuple):
    seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.mebibytes:,.0f} MiB"


def once(command: list[Any]) -> Cost:
    """Memory is the peak of the process and its children together, sampled 20 times a second."""
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process, ThreadPoolExecutor() as pool:
        ended, root = pool.submit(lambda: (process.wait(), time.perf_counter())), psutil.Process(process.pid)
        while wait([ended], 0.05).not_done:
            with suppress(psutil.Error):
                peak = max(peak, sum(member.memory_info().rss for member in [root, *root.children(recursive=True)]))
    status, finished = ended.result()
    if status:
        sys.exit(f"failed: {command}")
    return Cost(finished - started, peak / 2**20)


def best(command: list[Any], runs: int = 3, patience: float = 12) -> Cost:
    """The quickest of a few runs; of fewer where they take long."""
    costs = [once(command)]
    while len(costs) < runs and sum(cost.seconds for cost in costs) < patience:
        costs.append(once(command))
    return min(costs)


def build(*arguments: str) -> list[Any]:
    return [REPORTGEN, "build", "--quiet", "--format", "html", *arguments]


def peers(python: str) -> None:
    works = [
        ("Binary with scores, 1k rows", partial(inputs.binary, 1000), ["sklearn", "evidently"]),
        ("Binary with scores, 1M rows", partial(inputs.binary, 10**6), ["sklearn", "evidently"]),
        ("Binary with scores, 10M rows", partial(inputs.binary, 10**7), ["sklearn"]),
        ("10 classes, 100k rows", partial(inputs.multiclass, 10**5, 10), ["sklearn"]),
        ("100 classes, 10k rows", partial(inputs.multiclass, 10**4, 100), ["sklearn"]),
        (
            "1,000 classes, 50k rows, labels",
            partial(inputs.multiclass, 50_000, 1000, scores=False),
            ["sklearn", "pycm"],
        ),
        ("Binary, labels only, 10M rows", partial(inputs.binary, 10**7, scores=False), ["pycm"]),
    ]
    for name, make, rivals in works:
        inputs.write(make(), Path("r.csv"))
        ours = best(build("r.csv"))
        for rival in rivals:
            theirs = best([python, "-W", "ignore", PEERS / f"run_{rival}.py", "r.csv", "peer.html"])
            print(f"| {name} | {ours} | {rival} {theirs} | {theirs.seconds / ours.seconds:.1f} |", flush=True)


def features() -> None:
    binary, many = inputs.binary, partial(inputs.multiclass, scores=False)
    works: list[tuple[str, Callable[[int], Any], int, str]] = [
        *(
            (ending, binary, 100_000, f"r.{ending}")
            for ending in ("csv", "csv.gz", "parquet", "feather", "jsonl", "json", "npz")
        ),
        ("xlsx", binary, 10_000, "r.xlsx"),
        ("200 unused columns", inputs.wide, 20_000, "r.csv"),
        ("PDF", binary, 100_000, "r.csv --format pdf"),
        ("30 models", partial(binary, models=30), 10_000, "r.parquet"),
        ("54 slices", inputs.structured, 100_000, "r.parquet --slice place --slice age"),
        ("Groups", inputs.structured, 100_000, "r.parquet --group case"),
        ("Weights", inputs.structured, 100_000, "r.parquet --weight w"),
        ("Multilabel, 20 labels", inputs.multilabel, 20_000, "r.parquet --multilabel"),
        ("A class per 5 rows", lambda rows: many(rows, rows // 5), 10_000, "r.csv"),
    ]
    for name, make, rows, arguments in works:
        costs = []
        for size in (rows, 10 * rows):
            inputs.write(make(size), Path(arguments.split()[0]))
            costs.append(best(build(*arguments.split()), runs=2, patience=3))
        print(f"| {name} | {rows:,} | {costs[0]} | {costs[1]} |", flush=True)
    for rows in (1000, 10**5, 10**6):
        seconds = min(timeit.repeat(partial(reportgen.evaluate, binary(rows)), number=1, repeat=5))
        print(f"evaluate() on {rows:,} rows in memory: {1000 * seconds:.0f} ms")
    print(f"--help: {best([REPORTGEN, '--help']).seconds:.2f} s")


def scale() -> None:
    for millions in (10, 100):
        inputs.write_long_parquet(millions, Path("r.parquet"))
        print(
            f"| {millions}M rows | {best(build('r.parquet'))} | {once(build('r.parquet', '--scheduler', 'local'))} |",
            flush=True,
        )


def site() -> None:
    def add(number: int) -> None:
        Path(f"runs/{number}").mkdir(parents=True)
        inputs.write(inputs.binary(1000, seed=number % 5), Path(f"runs/{number}/model.csv"))

    for number in range(200):
        add(number)
    command = [REPORTGEN, "site", "runs", "--quiet", "--format", "html,json"]
    first = once(command)
    add(200)
    again = once(command)
    print(f"200 runs: {first}; after adding one: {again}; ratio {again.seconds / first.seconds:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suite", choices=["peers", "features", "scale", "site"])
    parser.add_argument("--peer-python", default=sys.executable, help="a Python with peers/requirements.txt installed")
    arguments = parser.parse_args()
    suites = {
        "peers": partial(peers, str(Path(arguments.peer_python).absolute())),
        "features": features,
        "scale": scale,
        "site": site,
    }
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        suites[arguments.suite]()


if __name__ == "__main__":
    main()

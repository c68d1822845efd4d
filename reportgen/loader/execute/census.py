"""Totals over a whole test set that must be known before its rows are read. They add up over parts."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.evaluation import TestSet
from reportgen.loader.execute.amounts import weights_in
from reportgen.loader.execute.classes import Classes
from reportgen.loader.execute.pairing import Results
from reportgen.loader.execute.strata import Distribution, Key
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.ids import id_hashes
from reportgen.loader.tables.spelling import folded
from reportgen.loader.tables.table import UNNAMED
from reportgen.passes import Summable
from reportgen.predictions import Floats

WATCHED_IDS = 2**20


@dataclass(frozen=True)
class Extremes:
    """What a stream keeps of its ids."""

    hashes: Any  # the smallest ones, among which any systematic repeat shows
    index: float  # the highest number in an unnamed index

    def __add__(self, other: Extremes) -> Extremes:
        return Extremes(np.sort(np.r_[self.hashes, other.hashes])[:WATCHED_IDS], max(self.index, other.index))

    @property
    def has_repeats(self) -> bool:
        return bool((self.hashes[1:] == self.hashes[:-1]).any())


@dataclass(frozen=True)
class Census(Summable):
    """The arrays have an entry for each code of a true label, the last for rows that have none."""

    lines: tuple[int, ...]  # in each part
    other_splits: int
    rows: Floats
    weights: Floats
    ids: Any  # the sum of the hashes of the rows' ids
    extremes: Extremes
    strata: dict[Key, Distribution]

    @classmethod
    def of(cls, results: Results, classes: Classes, strata: dict[Key, Column], lines: int, is_part: bool) -> Census:
        truth, rows, size = classes.encode(results.truth, results.rows.truths), results.counts, classes.blank + 1
        weights = rows
        if classes.plan.weight:
            given = weights_in(results.rows.find(classes.plan.weight, "weight"), results.rows.table)
            rows, weights = (given > 0) * (1.0 if rows is None else rows), given * (1.0 if rows is None else rows)
        named = ids if (ids := results.column("id")) and not ids.is_unnamed else None
        index = _index_of(results) if named is None else None
        reach = np.inf if named else 0 if index is None else _reach(index)
        sums, smallest = np.zeros(size, np.uint64), np.zeros(0, np.uint64)
        if (ids := named or index) and (is_part or reach > lines):
            np.add.at(sums, truth, hashes := id_hashes(ids))
            smallest = np.sort(hashes)[:WATCHED_IDS] if is_part and named else smallest
        totals = np.bincount(truth, rows, size).astype(float)
        return cls(
            (lines,),
            results.rows.other_splits,
            totals,
            totals if weights is rows else np.bincount(truth, weights, size).astype(float),
            sums,
            Extremes(smallest, reach),
            {key: Distribution.of(column) for key, column in strata.items()},
        )

    def test_set(self, classes: Classes) -> TestSet:
        """The same for the same rows, in any order and any spelling. It must not change between releases."""
        # An index that reaches past the last line recalls which rows were picked from more. Any other numbers them.
        ids = self.ids[:-1] * (self.extremes.index > sum(self.lines))
        shares = self.weights[:-1] / self.weights[:-1].sum()
        lines = [
            f"{folded(classes.name(code))}\t{self.rows[code]:.0f}\t{shares[code]:.8f}\t{ids[code]}"
            for code in np.flatnonzero(self.rows[:-1]).tolist()
        ]
        digest = hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()[:16]
        return TestSet(digest, "ids and labels" if ids.any() else "class counts")


def _index_of(results: Results) -> Column | None:
    tables = (results.rows.table, results.rows.truths) if results.layout.index else ()
    indexes = (table[UNNAMED] for table in tables if UNNAMED in table.names)
    return next((index for index in indexes if index.head.is_unique), None)


def _reach(index: Column) -> float:
    return np.inf if index.numbers is None else float(np.nanmax(index.numbers, initial=0))

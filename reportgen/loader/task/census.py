"""Totals over a whole test set that must be known before its rows are read. They add up over parts."""

import hashlib
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reportgen.evaluation import TestSet
from reportgen.loader.roles.counts import counts_in, weights_in
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.ids import id_hashes
from reportgen.loader.tables.spelling import folded
from reportgen.loader.tables.table import Table
from reportgen.loader.task.classes import Classes
from reportgen.predictions import Floats

_WRAP = 2**64


@dataclass(frozen=True)
class Census:
    """Each is keyed by the text of the true label."""

    rows: Counter[str]
    mass: Counter[str]
    ids: Counter[str]  # the sum of the hashes of the rows' ids

    @classmethod
    def of(
        cls, table: Table, truth: Column, counts: Column | None, weights: Column | None, ids: Column | None
    ) -> "Census":
        codes, texts = truth.coded
        rows = mass = counts and counts_in(counts, table)
        if weights:
            each, lines = weights_in(weights, table), np.ones(len(table)) if rows is None else rows
            rows, mass = lines * (each > 0), lines * each
        hashes = np.zeros(len(texts), np.uint64)
        if ids:
            np.add.at(hashes, codes, id_hashes(ids))
        by_text = [Counter[str]() for _ in range(3)]
        for sums, totals in zip(by_text, (np.bincount(codes, rows), np.bincount(codes, mass), hashes), strict=True):
            for text, total in zip(texts, totals.tolist(), strict=True):
                sums[text] += total
        return cls(*by_text)

    def __add__(self, other: "Census") -> "Census":
        return Census(self.rows + other.rows, self.mass + other.mass, self.ids + other.ids)

    def by_answer(self, classes: Classes) -> tuple[Floats, Floats]:
        """Rows and mass. The last entry is for rows with no true label."""
        texts = list(self.rows)
        codes = classes.encode(Column("", pa.array(texts, pa.string())))
        rows, mass = (
            np.bincount(codes, [sums[t] for t in texts], classes.answers + 1) for sums in (self.rows, self.mass)
        )
        return rows.astype(float), mass.astype(float)

    def test_set(self, classes: Classes) -> TestSet:
        """The same for the same rows, in any order and any spelling. It must not change between releases."""
        texts = list(self.rows)
        ids = Counter[int]()
        for text, code in zip(texts, classes.encode(Column("", pa.array(texts, pa.string()))).tolist(), strict=True):
            ids[code] += self.ids[text]
        rows, mass = self.by_answer(classes)
        shares = mass / mass[:-1].sum()
        lines = [
            f"{folded(classes.answer_name(code))}\t{rows[code]:.0f}\t{shares[code]:.8f}\t{ids[code] % _WRAP}"
            for code in np.flatnonzero(rows[:-1]).tolist()
        ]
        digest = hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()[:16]
        return TestSet(digest, "ids and labels" if any(ids.values()) else "class counts")

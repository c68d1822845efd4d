"""Totals over a whole test set that must be known before its rows are read. They add up over parts."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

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
    ) -> Census:
        codes, texts = truth.coded
        rows_per_line = counts and counts_in(counts, table)
        if weights:
            weight = weights_in(weights, table)
            times = 1.0 if rows_per_line is None else rows_per_line
            rows, mass = np.bincount(codes, times * (weight > 0)), np.bincount(codes, times * weight)
        else:
            rows = mass = np.bincount(codes, rows_per_line).astype(float)
        hashes = np.zeros(len(texts), np.uint64)
        if ids:
            np.add.at(hashes, codes, id_hashes(ids))
        return cls(_by_text(texts, rows), _by_text(texts, mass), _by_text(texts, hashes))

    def __add__(self, other: Census) -> Census:
        return Census(self.rows + other.rows, self.mass + other.mass, self.ids + other.ids)

    def by_answer(self, classes: Classes) -> Totals:
        texts = list(self.rows)
        answers = classes.encode(Column("", pa.array(texts, pa.string())))
        rows, mass = np.zeros((2, classes.answers + 1))
        ids = [0] * (classes.answers + 1)
        for text, answer in zip(texts, answers.tolist(), strict=True):
            rows[answer] += self.rows[text]
            mass[answer] += self.mass[text]
            ids[answer] += self.ids[text]
        return Totals(rows[:-1], mass[:-1], ids[:-1], unlabelled=rows[-1])


@dataclass(frozen=True)
class Totals:
    """A census by answer."""

    rows: Floats
    mass: Floats
    ids: list[int]
    unlabelled: float  # rows with no true label

    def test_set(self, classes: Classes) -> TestSet:
        """The same for the same rows, in any order and any spelling. It must not change between releases."""
        shares = self.mass / self.mass.sum()
        lines = [
            f"{folded(classes.answer_name(code))}\t{self.rows[code]:.0f}\t{shares[code]:.8f}\t{self.ids[code] % _WRAP}"
            for code in np.flatnonzero(self.rows).tolist()
        ]
        digest = hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()[:16]
        return TestSet(digest, "ids and labels" if any(self.ids) else "class counts")


def _by_text(texts: list[str], totals: NDArray[Any]) -> Counter[str]:
    """A text can stand twice, as for an empty cell and a null."""
    sums = Counter[str]()
    for text, total in zip(texts, totals.tolist(), strict=True):
        sums[text] += total
    return sums

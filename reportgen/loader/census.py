"""Totals over a whole test set that must be known before its rows are read. They add up over parts."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.evaluation import TestSet
from reportgen.loader import numerals
from reportgen.loader.classes import Classes
from reportgen.loader.counts import counts_in
from reportgen.loader.keys import id_text
from reportgen.loader.spelling import folded
from reportgen.loader.table import Column, Table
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


def weights_in(column: Column, table: Table) -> Floats:
    weights = column.numbers
    bad = (
        [numerals.first_non_number(column.cells) or 0]
        if weights is None
        else np.flatnonzero(~((weights >= 0) & (weights < 1e100)))
    )
    if weights is None or len(bad):
        raise InputError(f"{table.at(column, bad[0])} is not a weight.", "A weight is a finite number, 0 or more.")
    return weights


def id_hashes(ids: Column) -> Any:
    """64 bits per id, from its text: a polynomial of the bytes, mixed as in SplitMix64."""
    text = id_text(ids)
    hashes = [np.zeros(0, np.uint64)]
    for start in range(0, len(text), 2**16):
        part = text.slice(start, 2**16).combine_chunks().cast(pa.large_string())
        ends = np.frombuffer(part.buffers()[1], np.int64)[part.offset : part.offset + len(part) + 1]
        data, lengths = np.frombuffer(part.buffers()[2] or b"", np.uint8), np.diff(ends)
        value = lengths.astype(np.uint64)
        for place in range(min(int(lengths.max()), 256)):  # the last bytes, where ids differ most
            byte = data.take(ends[1:] - 1 - place, mode="clip") * (lengths > place)
            value += np.uint64(pow(0x100000001B3, place + 1, _WRAP)) * byte
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            value = (value ^ (value >> np.uint64(shift))) * np.uint64(factor)
        hashes.append(value)
    return np.concatenate(hashes)

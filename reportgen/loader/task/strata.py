"""Columns that divide the rows into slices, folds or repeats."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from reportgen import limits
from reportgen.errors import InputError
from reportgen.formatting import count, quoted
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import MISSING, is_plain, natural_order, spelling
from reportgen.predictions import Codes, Floats, Strata

BLANK = "(blank)"
MOST_LEVELS = 12  # a numeric slice column with more values is cut into ranges
RANGES = 4
FEW_VALUES, RARE_ROWS = 5, 2  # fewer values are categories however small the table; a value with so few rows is rare


@dataclass(frozen=True)
class Spread:
    """How many rows have each value of a numeric column, to five digits. It adds up over parts."""

    values: Floats
    rows: Floats

    @classmethod
    def of(cls, column: Column) -> Spread:
        values = np.zeros(0) if column.numbers is None else column.numbers[np.isfinite(column.numbers)]
        distinct, rows = np.unique(_rounded(values, 5), return_counts=True)
        return cls(distinct, rows.astype(float))

    def __add__(self, other: Spread) -> Spread:
        distinct, index = np.unique(np.r_[self.values, other.values], return_inverse=True)
        return Spread(distinct, np.bincount(index, np.r_[self.rows, other.rows]).astype(float))

    def edges(self) -> list[float]:
        """Quartiles, with as few digits as keep them close."""
        below = np.cumsum(self.rows)
        places = np.searchsorted(below, below[-1] * np.arange(1, RANGES) / RANGES, "right")
        quartiles = np.unique(self.values[np.clip(places, 1, len(below) - 1)])
        near = np.ptp(quartiles) / 50
        digits = next((d for d in (2, 3, 4) if np.abs(_rounded(quartiles, d) - quartiles).max() <= near), 5)
        return [float(f"{edge:.{digits}g}") for edge in np.unique(_rounded(quartiles, digits))]


@dataclass(frozen=True)
class Divider:
    strata: Strata
    edges: list[float] | None = None  # between ranges

    @classmethod
    def of(cls, kind: Literal["slice", "fold", "repeat"], columns: Sequence[Column], spread: Spread | None) -> Divider:
        """`columns` are the same column in each input. `spread` is given where they are only a sample."""
        first = columns[0]
        if kind == "slice" and _is_measure(first):
            spread = spread or Spread.of(first)
            if len(spread.values) > MOST_LEVELS:
                edges = spread.edges()
                return cls(Strata(kind, first.name, (*_ranges(edges), BLANK)), edges)
        if max(column.distinct for column in columns) > limits.SLICE_VALUES:
            raise InputError(
                f"--{kind}: {quoted(first.name)} has more than {count(limits.SLICE_VALUES)} different values, "
                "the limit.",
                "Group its values into fewer, in a column of their own.",
            )
        values = {value for column in columns for value in _values(column)}
        return cls(Strata(kind, first.name, tuple(sorted(values, key=lambda v: (v == BLANK, natural_order(v))))))

    def encode(self, column: Column) -> Codes:
        if self.edges is not None:
            values = np.full(len(column), np.nan) if column.numbers is None else column.numbers
            return np.where(np.isnan(values), len(self.edges) + 1, np.searchsorted(self.edges, values, "right"))
        index = {value: code for code, value in enumerate(self.strata.values)}
        return np.array([index.get(value, -1) for value in _values(column)], np.int16)[column.coded.codes]


def _is_measure(column: Column) -> bool:
    is_coded = any(text[:1] == "0" and text[1:2].isdigit() for text in column.head.coded.texts)
    return not is_coded and column.head.numbers is not None and column.distinct > MOST_LEVELS


def check_not_private(column: Column, repeats: float) -> None:
    """A slice is published by its value, so values that single out rows would publish names or addresses."""
    if column.distinct < FEW_VALUES or column.distinct > limits.SLICE_VALUES:
        return
    if _is_measure(column) and len(Spread.of(column).values) > MOST_LEVELS:
        return
    sizes = np.bincount(column.coded.codes)[np.array(_values(column)) != BLANK]
    rare = sizes[sizes <= RARE_ROWS * repeats]
    if len(rare) > len(sizes) / 2 and rare.sum() > sizes.sum() / 4:
        raise InputError(
            f"--slice: most values of {quoted(column.name)} have only a row or two, and the report would publish them.",
            "Group its values into fewer, in a column of their own. For rows that belong together, use --group.",
        )


def _ranges(edges: list[float]) -> list[str]:
    shown = [f"{edge:.12g}" for edge in edges]
    between = [f"{low} to under {high}" for low, high in pairwise(shown)]
    return [f"under {shown[0]}", *between, f"{shown[-1]} or more"]


def _values(column: Column) -> list[str]:
    """As among labels, NA is a value among words and a blank among numbers."""
    texts = [spelling(text) for text in column.coded.texts]
    plain = all(is_plain(text) for text in texts if text and text.casefold() not in MISSING)
    return [BLANK if not text or (plain and text.casefold() in MISSING) else text for text in texts]


def _rounded(values: Floats, digits: int) -> Floats:
    scale = 10.0 ** np.minimum(digits - 1 - np.floor(np.log10(np.maximum(np.abs(values), 1e-290))), 300)
    return np.round(values * scale) / scale

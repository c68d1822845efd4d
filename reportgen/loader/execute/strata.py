"""Columns that divide the rows into slices, folds or repeats."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from reportgen import limits
from reportgen.errors import InputError
from reportgen.formatting import count, quoted
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import is_plain, means_missing, natural_order, spelling
from reportgen.predictions import Codes, Floats, Strata

Kind = Literal["slice", "fold", "repeat"]
Key = tuple[Kind, str]  # with the column, for a slice
FOLD: Key = ("fold", "")
REPEAT: Key = ("repeat", "")
BLANK = "(blank)"
MOST_LEVELS = 12  # a numeric slice column with more values is cut into ranges
RANGES = 4
FEW_VALUES, RARE_ROWS = 5, 2  # fewer values are categories however small the table; a value with so few rows is rare
_NUMBERED = re.compile(r"([A-Za-z ._-]{0,10}\d{1,4}){1,2}")  # as folds are


@dataclass(frozen=True)
class Distribution:
    """How many rows have each value of a column. It adds up over parts."""

    name: str
    texts: Counter[str] | None  # None past the limit
    numbers: tuple[Floats, Floats] | None  # the values to five digits, and their rows. None for codes and words.

    @classmethod
    def of(cls, column: Column) -> Distribution:
        texts = None
        if column.head.distinct <= limits.SLICE_VALUES >= column.distinct:
            texts = Counter[str]()
            for text, rows in zip(column.coded.texts, np.bincount(column.coded.codes).tolist(), strict=True):
                texts[text] += rows
        is_coded = any(text[:1] == "0" and text[1:2].isdigit() for text in column.head.coded.texts)
        if is_coded or column.numbers is None:
            return cls(column.name, texts, None)
        values, sizes = np.unique(_rounded(column.numbers[np.isfinite(column.numbers)], 5), return_counts=True)
        return cls(column.name, texts, (values, sizes.astype(float)))

    def __add__(self, other: Distribution) -> Distribution:
        texts = None if self.texts is None or other.texts is None else self.texts + other.texts
        numbers = None
        if self.numbers and other.numbers:
            values, index = np.unique(np.r_[self.numbers[0], other.numbers[0]], return_inverse=True)
            numbers = values, np.bincount(index, np.r_[self.numbers[1], other.numbers[1]]).astype(float)
        return Distribution(self.name, texts if len(texts or ()) <= limits.SLICE_VALUES else None, numbers)


@dataclass(frozen=True)
class Divider:
    strata: Strata
    codes: dict[str, int]  # by the text of a cell
    edges: list[float] | None = None  # or between ranges

    @classmethod
    def of(cls, kind: Kind, found: Distribution, lines_a_row: float | None) -> Divider:
        """`lines_a_row` is how often a test row is counted in the distribution; None if lines are counts."""
        if kind == "slice" and found.numbers and len(found.numbers[0]) > MOST_LEVELS:
            edges = _quartiles(*found.numbers)
            return cls(Strata(kind, found.name, (*_ranges(edges), BLANK)), {}, edges)
        if found.texts is None:
            raise InputError(
                f"--{kind}: {quoted(found.name)} has more than {count(limits.SLICE_VALUES)} values, the limit.",
                "Group its values into fewer, in a column of their own.",
            )
        # As among labels, NA is a value among words and a blank among numbers.
        are_plain = all(is_plain(text) for text in found.texts if not means_missing(text))
        shown = {text: " ".join(spelling(text).split()) for text in found.texts}
        shown = {text: own if own and not (are_plain and means_missing(own)) else BLANK for text, own in shown.items()}
        values = sorted(set(shown.values()), key=lambda value: (value == BLANK, natural_order(value)))
        if lines_a_row and (kind == "slice" or not all(map(_NUMBERED.fullmatch, set(values) - {BLANK}))):
            _check_not_private(
                kind, found.name, [n / lines_a_row for text, n in found.texts.items() if shown[text] != BLANK]
            )
        return cls(Strata(kind, found.name, tuple(values)), {text: values.index(own) for text, own in shown.items()})

    def encode(self, column: Column) -> Codes:
        if self.edges is None:
            return np.array([self.codes.get(text, -1) for text in column.coded.texts], np.int16)[column.coded.codes]
        values = np.full(len(column), np.nan) if column.numbers is None else column.numbers
        return np.where(np.isnan(values), len(self.edges) + 1, np.searchsorted(self.edges, values, "right"))


def strata_of(dividers: Mapping[Key, Divider]) -> tuple[Strata, ...]:
    """Fold 1 of one repeat is not fold 1 of the next, so with both there is a fold for each pair."""
    strata = {key: own.strata for key, own in dividers.items()}
    if FOLD in strata and (repeats := strata.get(REPEAT)):
        fits = (f"{fold} ({repeats.column} {repeat})" for repeat in repeats.values for fold in strata[FOLD].values)
        strata[FOLD] = replace(strata[FOLD], values=tuple(fits))
    return tuple(strata.values())


def codes_of(dividers: Mapping[Key, Divider], columns: Mapping[Key, Column], rows: int) -> Codes | None:
    """Each row's place among the values of each of those strata, or -1 where a model lacks the column."""
    codes = {key: own.encode(columns[key]) if key in columns else np.full(rows, -1) for key, own in dividers.items()}
    if is_nested := FOLD in columns and REPEAT in columns:
        codes[FOLD] = codes[FOLD] + len(dividers[FOLD].strata.values) * codes[REPEAT].astype(np.int32)
    return np.stack(list(codes.values()), dtype=np.int32 if is_nested else np.int16).T if codes else None


def _check_not_private(kind: Kind, name: str, sizes: list[float]) -> None:
    """A stratum is published by its value, so values that single out rows would publish names or addresses."""
    rare = [size for size in sizes if size <= RARE_ROWS]
    if len(sizes) >= FEW_VALUES and len(rare) > len(sizes) / 2 and sum(rare) > sum(sizes) / 4:
        raise InputError(
            f"--{kind}: most values of {quoted(name)} have only a row or two, and the report would publish them.",
            "Group its values into fewer, in a column of their own. For rows that belong together, use --group.",
        )


def _quartiles(values: Floats, rows: Floats) -> list[float]:
    """With as few digits as keep them close."""
    below = np.cumsum(rows)
    places = np.searchsorted(below, below[-1] * np.arange(1, RANGES) / RANGES, "right")
    quartiles = np.unique(values[np.clip(places, 1, len(below) - 1)])
    near = np.ptp(quartiles) / 50
    digits = next((d for d in (2, 3, 4) if np.abs(_rounded(quartiles, d) - quartiles).max() <= near), 5)
    return [float(f"{edge:.{digits}g}") for edge in np.unique(_rounded(quartiles, digits))]


def _ranges(edges: list[float]) -> list[str]:
    shown = [f"{edge:.12g}" for edge in edges]
    between = [f"{low} to under {high}" for low, high in pairwise(shown)]
    return [f"under {shown[0]}", *between, f"{shown[-1]} or more"]


def _rounded(values: Floats, digits: int) -> Floats:
    scale = 10.0 ** np.minimum(digits - 1 - np.floor(np.log10(np.maximum(np.abs(values), 1e-290))), 300)
    return np.round(values * scale) / scale

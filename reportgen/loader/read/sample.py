"""A small table that stands for an input too long to hold: some rows, and those that a sample could miss."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen import limits
from reportgen.loader.read.parts import Columns, Parts
from reportgen.loader.tables import numerals
from reportgen.loader.tables.column import Column, side_by_side
from reportgen.loader.tables.table import Table, joined
from reportgen.passes import Runner
from reportgen.predictions import Codes, Floats

SAMPLED_CELLS = 80_000


@dataclass(frozen=True)
class Sample:
    table: Table
    rows: int  # that it stands for
    scores: frozenset[str]  # the columns of fractions or vectors
    keys: frozenset[str]  # the columns in which every row has a value of its own

    @classmethod
    def of(cls, scores: frozenset[str], keys: frozenset[str], part: Table) -> Sample:
        step = max(len(part) * len(part.columns) // SAMPLED_CELLS, 1)
        rows: list[Codes] = [np.arange(0, len(part), step)]
        for column in part if len(part) else ():
            if column.name not in scores | keys:
                rows.append(_first_of_each_value(column)[: 5 * limits.CLASSES])
            elif column.name in scores and column.numbers is None and not column.is_wide:
                rows.append(np.array([numerals.first_non_number(column.cells) or 0]))
        values = [own for c in part if c.name in scores and (own := c.vectors if c.is_wide else c.numbers) is not None]
        rows += [found for own in values for found in _extremes(own)]
        rows += _extremes(side_by_side(values)) if len(values) > 1 else ()
        return cls(replace(part.take(np.unique(np.concatenate(rows))), is_sample=True), len(part), scores, keys)

    def __add__(self, other: Sample) -> Sample:
        both = replace(joined([self.table, other.table]), lines=np.r_[self.table.lines, other.table.lines + self.rows])
        return replace(Sample.of(self.scores, self.keys, both), rows=self.rows + other.rows)


def sample(parts: Parts, columns: Columns, runner: Runner) -> Table:
    """It has a row for every label, and for the extremes of every score and of their sum."""
    scores = frozenset(c.name for c in parts.head if c.is_wide or (c.head.distinct > 100 and c.head.has_fractions()))
    keys = frozenset(c.name for c in parts.head if c.distinct == len(c) > 100)

    def work() -> Table:
        return runner.total(partial(Sample.of, scores, keys), parts.each(columns), parts.expected).table

    return parts.remembered(("sample", None if columns is None else frozenset(columns)), work)


def _first_of_each_value(column: Column) -> Codes:
    codes, texts = column.coded
    return np.maximum.accumulate(codes).searchsorted(np.arange(len(texts)))


def _extremes(values: Floats | None) -> Iterator[Codes]:
    if values is None:
        return
    for measure in [values] if values.ndim == 1 else [values.min(axis=1), values.max(axis=1), values.sum(axis=1)]:
        if len(usable := np.flatnonzero(np.isfinite(measure))):
            own = measure if len(usable) == len(measure) else measure[usable]
            yield usable[[own.argmin(), own.argmax()]]

"""From a table to arrays, once everything about it has been decided. It serves any part of the table."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.loader.census import weights_in
from reportgen.loader.classes import Classes
from reportgen.loader.counts import counts_in
from reportgen.loader.scores import ScoreReading
from reportgen.loader.strata import Divider
from reportgen.loader.table import Table
from reportgen.predictions import Codes, Mask, Rows

LONGEST_SHOWN = 300  # characters of a cell


@dataclass(frozen=True)
class ModelReader:
    prediction: str | None
    scores: ScoreReading | None
    threshold: float | None = None  # a binary task's predictions come from cutting the scores here
    by_largest: bool = False  # or from the largest score

    def read(self, rows: Rows, table: Table, classes: Classes, positive: int | None) -> Rows:
        if self.prediction is not None:
            rows = replace(rows, predicted=classes.encode(table[self.prediction]))
        if self.scores is None:
            return rows
        rows = self.scores.apply(rows, table, len(classes), positive)
        if rows.scores is None:
            return rows
        if self.threshold is not None and positive is not None:
            values = rows.scores if rows.probabilities is None else rows.probabilities
            predicted = ((values[:, 0] >= self.threshold) == bool(positive)).astype(rows.truth.dtype)
        elif self.by_largest:
            predicted = self.scores.largest(table).astype(rows.truth.dtype)
        else:
            return rows
        predicted[np.isnan(rows.scores[:, 0])] = classes.answers
        return replace(rows, predicted=predicted)


@dataclass(frozen=True)
class TableReader:
    """The texts are names of columns."""

    classes: Classes
    positive: int | None
    truth: str
    models: list[ModelReader]
    counts: str | None
    weight: str | None
    scale: float | None  # makes weights and repeats add up to the number of test rows
    dividers: list[tuple[Divider, str | None]]
    shown: list[str]

    def read(self, table: Table, units: Codes | None = None) -> list[Rows]:
        """Each model's rows, without those that have no true label or no weight."""
        mass = None if self.counts is None else counts_in(table[self.counts], table)
        weights = None
        if self.scale is not None:
            given = np.ones(len(table)) if self.weight is None else weights_in(table[self.weight], table)
            weights = self.scale * given
            mass = weights if mass is None else mass * weights
        strata = [
            np.full(len(table), -1) if name is None else divider.encode(table[name]) for divider, name in self.dividers
        ]
        shared = Rows(
            truth=self.classes.encode(table[self.truth]),
            mass=mass,
            weights=weights,
            units=units,
            strata=np.stack(strata, dtype=np.int16).T if strata else None,
            origins=None
            if self.counts
            else Origins(replace(table, columns=[table[n] for n in self.shown]), range(len(table))),
        )
        keep = shared.truth < self.classes.answers
        if mass is not None:
            keep &= mass > 0
        return [model.read(shared, table, self.classes, self.positive).where(keep) for model in self.models]


@dataclass(frozen=True)
class Origins:
    table: Table  # only the columns to show
    rows: range | Codes

    def __getitem__(self, rows: slice | Mask | Codes) -> "Origins":
        if not isinstance(self.rows, range):
            return Origins(self.table, self.rows[rows])
        if isinstance(rows, slice):
            return Origins(self.table, self.rows[rows])
        return Origins(self.table, (np.flatnonzero(rows) if rows.dtype == bool else rows) + self.rows.start)

    def describe(self, rows: Codes) -> list[tuple[int, list[str]]]:
        places = [int(self.rows[row]) for row in rows]
        return [(int(self.table.line(at)), [_cut(column.text_at(at)) for column in self.table]) for at in places]


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_SHOWN else text[: LONGEST_SHOWN - 1] + "…"

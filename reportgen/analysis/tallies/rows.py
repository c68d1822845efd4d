"""What both passes read from a model's rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from reportgen.analysis.task import Task
from reportgen.predictions import Batch, Batches, Floats, Mask, Rows

EPSILON = float(np.finfo(float).eps)
CERTAIN_LOGIT = 36  # only a probability of 0 or 1, clipped to EPSILON, lies beyond it
RowFunction = Callable[[Rows, Task], Floats | None]


class Subset(NamedTuple):
    """A model's rows in one slice, fold or repeat. All three are indexes."""

    model: int
    column: int
    value: int


def scored(rows: Rows) -> Mask:
    values = rows.confidence if rows.scores is None else rows.scores[:, 0]
    return np.zeros(len(rows), bool) if values is None else ~np.isnan(values)


@dataclass(frozen=True)
class Changed:
    """The same batches, each changed on its way into a pass."""

    batches: Batches
    change: Callable[[Batch], Batch]

    def total[Total](self, summarise: Callable[[Batch], Total]) -> Total:
        return self.batches.total(partial(_summary, self.change, summarise))


def _summary[Total](change: Callable[[Batch], Batch], summarise: Callable[[Batch], Total], batch: Batch) -> Total:
    return summarise(change(batch))


def scored_by_all(batch: Batch) -> Batch:
    """A row that one model has no scores for has none for any."""
    common = np.all([scored(rows) for rows in batch if rows.scores is not None], axis=0)[:, None]

    def masked(values: Floats | None) -> Floats | None:
        return None if values is None else np.where(common, values, np.nan)

    return [replace(r, scores=masked(r.scores), probabilities=masked(r.probabilities), strata=None) for r in batch]


def subsets(batch: Batch, with_scores: bool) -> Iterator[tuple[Subset, Rows]]:
    """Each model's rows by slice, fold and repeat, from one sort per column."""
    for model, rows in enumerate(batch):
        if rows.strata is None:
            continue
        lean = Rows(
            rows.truth, rows.predicted, weight=rows.weight, sample_weights=rows.sample_weights, clusters=rows.clusters
        )
        if with_scores:
            lean = replace(lean, scores=rows.scores, probabilities=rows.probabilities)
        for column, codes in enumerate(rows.strata.T):
            order = np.argsort(codes, kind="stable")
            values, starts = np.unique(codes[order], return_index=True)
            for value, members in zip(values.tolist(), np.split(order, starts)[1:], strict=True):
                if value >= 0:
                    yield Subset(model, column, value), lean[members]


def probability_of_truth(rows: Rows, task: Task) -> Floats | None:
    if rows.probabilities is None or task.label_sets is not None:
        return None
    if task.positive is None:
        return rows.probabilities[np.arange(len(rows)), rows.truth]
    distance = (rows.truth != task.positive) - rows.probabilities[:, 0]
    return np.abs(distance, out=distance)


def forecast_of(rows: Rows, task: Task) -> tuple[Floats, Mask] | None:
    """The probability that calibration judges, and whether its event happened."""
    if rows.confidence is not None:
        return rows.confidence, np.asarray(rows.truth == rows.predicted)
    if rows.probabilities is None or task.label_sets is not None:
        return None
    if task.positive is not None:
        return rows.probabilities[:, 0], rows.truth == task.positive
    top = rows.probabilities.argmax(axis=1)
    return rows.probabilities[np.arange(len(rows)), top], top == rows.truth

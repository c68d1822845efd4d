"""What the statistics need from the rows, in a form that adds up.

The tally of a file equals the sum of the tallies of its parts, however it is cut.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from reportgen.predictions import Batch, Codes, Floats, Mask, Rows


class Summable:
    """Gives a dataclass a field-by-field sum."""

    def __add__(self, other: Self) -> Self:
        names = [field.name for field in fields(self)]  # type: ignore[arg-type]
        return type(self)(*(_add(getattr(self, name), getattr(other, name)) for name in names))


def _add(a: Any, b: Any) -> Any:
    if isinstance(a, list):
        return [_add(*pair) for pair in zip(a, b, strict=True)]
    if isinstance(a, dict):
        return {key: _add(a[key], b[key]) for key in a}
    return None if a is None else a + b


@dataclass(frozen=True)
class Histogram:
    """The number of rows at each distinct key, in ascending order of key."""

    keys: NDArray[Any]
    mass: Floats

    @classmethod
    def of(cls, keys: NDArray[Any], counts: Floats | None = None) -> "Histogram":
        if counts is None:  # a plain sort is several times quicker than an argsort
            distinct, repeats = np.unique(keys, return_counts=True)
            return cls(distinct, repeats.astype(float))
        order = np.argsort(keys, kind="stable")  # linear when joining sorted runs
        keys = keys[order]
        starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]][: len(keys)])
        return cls(keys[starts], np.add.reduceat(counts[order], starts))

    @classmethod
    def joined(cls, *parts: "Histogram") -> "Histogram":
        return cls.of(np.concatenate([p.keys for p in parts]), np.concatenate([p.mass for p in parts]))

    def __add__(self, other: "Histogram") -> "Histogram":
        return self.joined(self, other)

    @cached_property
    def tail(self) -> Floats:
        """The mass from each key upwards, then a 0."""
        tail = np.zeros(len(self.mass) + 1)
        np.cumsum(self.mass[::-1], out=tail[-2::-1])
        return tail

    @property
    def total(self) -> float:
        return float(self.tail[0])

    def at_least(self, cuts: Floats) -> Floats:
        return self.tail[np.searchsorted(self.keys, cuts, "left")]

    def above(self, cuts: Floats) -> Floats:
        return self.tail[np.searchsorted(self.keys, cuts, "right")]


@dataclass(frozen=True)
class Split(Summable):
    """The scores of the rows where an event happened, and of those where it did not."""

    positives: Histogram
    negatives: Histogram

    @classmethod
    def of(cls, scores: Floats, happened: Mask, counts: Floats | None) -> "Split":
        sides = (happened, ~happened)
        return cls(*(Histogram.of(scores[side], None if counts is None else counts[side]) for side in sides))

    @property
    def total(self) -> float:
        return self.positives.total + self.negatives.total


@dataclass(frozen=True)
class Moments:
    """Sums over a loss that each row has."""

    by_class: Floats
    squares: float
    largest: float

    @classmethod
    def of(cls, losses: Floats, rows: Rows, classes: int) -> "Moments":
        weighted = losses if rows.counts is None else losses * rows.counts
        by_class = np.bincount(rows.truth, weighted, classes).astype(float)
        return cls(by_class, float(weighted @ losses), float(losses.max(initial=0)))

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.by_class + other.by_class, self.squares + other.squares, max(self.largest, other.largest))


@dataclass(frozen=True)
class ModelTally(Summable):
    actual: Floats  # rows per true class
    scored: Floats  # the same, among the rows that have scores
    confusion: Histogram | None  # keyed by `Task.cell`
    scores: list[Split] | None  # one per score column
    forecasts: Split | None  # probabilities of the positive class, or of the predicted one
    losses: dict[str, Moments]
    ruled_out: float  # rows whose true class got no probability at all


@dataclass(frozen=True)
class Tally(Summable):
    models: list[ModelTally]
    both_right: Floats | None  # [a, b]: the rows that models a and b both get right
    joint: dict[tuple[int, int], Histogram]  # cells of the truth and two models' predictions


@dataclass(frozen=True)
class Task:
    """The shape of the problem, which is all that tallying needs to know."""

    classes: int
    positive: int | None

    @property
    def score_classes(self) -> list[int]:
        """The class behind each score column."""
        return list(range(self.classes)) if self.positive is None else [self.positive]

    def cell(self, *labels: Codes) -> Codes:
        """One key for a combination of labels."""
        keys = labels[0].astype(np.min_scalar_type(-((self.classes + 1) ** len(labels))))
        for more in labels[1:]:
            keys = keys * (self.classes + 1) + more
        return keys

    def labels(self, cells: Codes, depth: int) -> tuple[Codes, ...]:
        """The inverse of `cell`."""
        return np.unravel_index(cells, (self.classes + 1,) * depth)


def scored(rows: Rows) -> Mask:
    values = rows.confidence if rows.scores is None else rows.scores[:, 0]
    return np.zeros(len(rows), bool) if values is None else ~np.isnan(values)


def tally_batch(batch: Batch, task: Task, losses: Mapping[str, Any], paired: bool, joint: bool) -> Tally:
    """`losses` maps a key to a function of rows. Joint cells cost a pass per pair, so they are optional."""
    models = [tally_model(rows, task, losses) for rows in batch]
    labelled = {index: rows.predicted for index, rows in enumerate(batch) if rows.predicted is not None}
    if not paired or len(labelled) < 2:
        return Tally(models, None, {})
    truth, counts = batch[0].truth, batch[0].counts
    right = np.zeros((len(batch), len(truth)))
    for index, predicted in labelled.items():
        right[index] = predicted == truth
    cells = {
        (a, b): Histogram.of(task.cell(truth, labelled[a], labelled[b]), counts)
        for a, b in (combinations(labelled, 2) if joint else ())
    }
    return Tally(models, (right if counts is None else right * counts) @ right.T, cells)


def tally_model(rows: Rows, task: Task, losses: Mapping[str, Any]) -> ModelTally:
    confusion = None
    if rows.predicted is not None:
        confusion = Histogram.of(task.cell(rows.truth, rows.predicted), rows.counts)
    actual = _class_counts(rows, task)
    rows = rows.where(scored(rows))
    scores = None
    if rows.scores is not None:
        scores = [
            Split.of(column, rows.truth == label, rows.counts)
            for column, label in zip(rows.scores.T, task.score_classes, strict=True)
        ]
    moments, ruled_out = {}, 0.0
    if rows.probabilities is not None:
        moments = {key: Moments.of(loss(rows, task), rows, task.classes) for key, loss in losses.items()}
        clipped = probability_of_truth(rows, task) < np.finfo(float).eps
        ruled_out = float(clipped.sum() if rows.counts is None else rows.counts @ clipped)
    forecasts = _forecasts(rows, task, scores)
    return ModelTally(actual, _class_counts(rows, task), confusion, scores, forecasts, moments, ruled_out)


def probability_of_truth(rows: Rows, task: Task) -> Floats:
    assert rows.probabilities is not None
    if task.positive is None:
        return rows.probabilities[np.arange(len(rows)), rows.truth]
    return np.abs((rows.truth != task.positive) - rows.probabilities[:, 0])


def _class_counts(rows: Rows, task: Task) -> Floats:
    return np.bincount(rows.truth, rows.counts, task.classes).astype(float)


def _forecasts(rows: Rows, task: Task, scores: list[Split] | None) -> Split | None:
    if rows.confidence is not None:
        return Split.of(rows.confidence, rows.truth == rows.predicted, rows.counts)
    if rows.probabilities is None or scores is None:
        return None
    if task.positive is None:
        top = rows.probabilities.argmax(axis=1)
        return Split.of(rows.probabilities[np.arange(len(rows)), top], top == rows.truth, rows.counts)
    if rows.probabilities is rows.scores:
        return scores[0]
    return Split.of(rows.probabilities[:, 0], rows.truth == task.positive, rows.counts)

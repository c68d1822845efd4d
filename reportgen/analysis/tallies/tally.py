"""What the statistics need from the rows, in a form that adds up.

The tally of a file equals the sum of the tallies of its parts, however it is cut.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import final

import numpy as np
from scipy import special

from reportgen.analysis.tallies.clusters import BUCKETS, Clusters, Moments, sums_by
from reportgen.analysis.tallies.histogram import Histogram, Split
from reportgen.analysis.tallies.mistakes import Shortlist, shared_mistakes, worst_mistakes
from reportgen.analysis.tallies.rows import (
    CERTAIN_LOGIT,
    EPSILON,
    RowFunction,
    Subset,
    forecast_of,
    probability_of_truth,
    scored,
    subsets,
)
from reportgen.analysis.task import Task
from reportgen.passes import Summable, summed
from reportgen.predictions import Batch, Codes, Floats, Mask, Rows

EXACT_SCORES = 12_000_000  # distinct scores of a model that are tallied exactly, shared among its classes
EXACT_PER_CLASS = 250_000  # but never fewer than this for a class


@final
@dataclass(frozen=True)
class Cells(Summable):
    """The weight of each combination of the truth and one or two models' predictions, keyed by `Task.cell`."""

    weight: Histogram
    squares: Histogram | None  # of weights
    by_cluster: Histogram | None  # keyed by cell × BUCKETS + bucket

    @classmethod
    def of(cls, keys: Codes, rows: Rows) -> Cells:
        squares = by_cluster = None
        if rows.sample_weights is not None and rows.weight is not None:
            squares = Histogram.of(keys, rows.weight * rows.sample_weights)
        if rows.clusters is not None:
            by_cluster = Histogram.of(keys.astype(np.int64) * BUCKETS + rows.clusters % BUCKETS, rows.weight)
        return cls(Histogram.of(keys, rows.weight), squares, by_cluster)

    def __sub__(self, part: Cells) -> Cells:
        squares = self.squares and part.squares and self.squares - part.squares
        return Cells(
            self.weight - part.weight,
            squares,
            self.by_cluster and part.by_cluster and self.by_cluster - part.by_cluster,
        )


@dataclass(frozen=True)
class ModelTally(Summable):
    rows: float  # whatever their weights
    actual: Floats  # weight per true outcome
    scored: Floats  # the same, among the rows that have scores
    clusters: Clusters | None
    confusion: Cells | None
    scores: list[Split] | None  # one per score column
    means: dict[str, Moments]  # of the metrics that are a mean over rows
    forecasts: Split | None = None  # probabilities of the positive class, or of the predicted one
    residuals: dict[str, Moments] = field(default_factory=dict)  # give calibration its design effect
    ruled_out: float = 0  # rows whose true class got no probability at all


@dataclass(frozen=True)
class Tally(Summable):
    models: list[ModelTally]
    subsets: dict[Subset, ModelTally]
    both_right: Floats | None  # [a, b]: the rows that models a and b both get right
    joint: dict[tuple[int, int], Cells]
    mistakes: list[Shortlist | None]
    shared_mistakes: Shortlist | None


@dataclass(frozen=True)
class Tallier:
    task: Task
    means: Mapping[str, RowFunction]
    paired: bool = False
    joint: bool = False  # joint cells cost a pass per pair of models, so they are made only where needed
    subset_scores: bool = True

    def __call__(self, batch: Batch) -> Tally:
        task = self.task
        models = [self.model(rows) for rows in batch]
        parts = {key: self.model(rows, whole=False) for key, rows in subsets(batch, self.subset_scores)}
        mistakes = [worst_mistakes(rows, task) for rows in batch]
        labelled = {index: rows.predicted for index, rows in enumerate(batch) if rows.predicted is not None}
        if not self.paired or len(labelled) < 2:
            return Tally(models, parts, None, {}, mistakes, None)
        first = batch[0]
        right = np.zeros((len(batch), len(first)))
        for index, predicted in labelled.items():
            right[index] = predicted == first.truth
        pairs = combinations(labelled, 2) if self.joint else ()
        joint = {(a, b): Cells.of(task.cell(first.truth, labelled[a], labelled[b]), first) for a, b in pairs}
        shared = shared_mistakes(batch[next(iter(labelled))], right.sum(axis=0) == 0)
        both_right = (right if first.weight is None else right * first.weight) @ right.T
        return Tally(models, parts, both_right, joint, mistakes, shared)

    def model(self, rows: Rows, whole: bool = True) -> ModelTally:
        """A subset of the rows is not `whole`, and gets no calibration."""
        task = self.task
        size = (
            len(rows)
            if rows.weight is None
            else float((rows.weight / (1 if rows.sample_weights is None else rows.sample_weights)).sum())
        )
        actual, clusters = _by_outcome(rows, task), Clusters.of(rows, task.outcomes)
        confusion = None if rows.predicted is None else Cells.of(task.cell(rows.truth, rows.predicted), rows)
        with_scores = rows.where(scored(rows))
        of_scored, rows = actual if with_scores is rows else _by_outcome(with_scores, task), with_scores
        scores = None
        if rows.scores is not None:
            most = max(EXACT_SCORES // rows.scores.shape[1], EXACT_PER_CLASS)
            columns = zip(rows.scores.T, task.score_classes, strict=True)
            scores = [Split.of(column, task.is_in(rows.truth, label), rows.weight, most) for column, label in columns]
        values = ((key, function(rows, task)) for key, function in self.means.items())
        means = {
            key: Moments.of(row_values, rows, task.outcomes) for key, row_values in values if row_values is not None
        }
        if whole and task.label_sets is not None and rows.probabilities is not None:
            by_label = _residuals_of_labels(rows, task)
            return ModelTally(size, actual, of_scored, clusters, confusion, scores, means, residuals=by_label)
        forecast = forecast_of(rows, task) if whole else None
        if forecast is None:
            return ModelTally(size, actual, of_scored, clusters, confusion, scores, means)
        stated, happened = forecast
        # Where the probabilities are the scores themselves, `scores` serves.
        same = task.positive is not None and rows.probabilities is rows.scores
        forecasts = None if same else Split.of(stated, happened, rows.weight, EXACT_SCORES)
        residuals = {} if clusters is None else _residuals(stated, happened, rows, task)
        return ModelTally(
            size, actual, of_scored, clusters, confusion, scores, means, forecasts, residuals, _ruled_out(rows, task)
        )


def forecasts_of(tally: ModelTally, task: Task) -> Split | None:
    if task.label_sets is not None:  # all the labels together
        return summed(tally.scores) if tally.scores and tally.residuals else None
    is_binary_probability = task.positive is not None and "brier" in tally.means
    return tally.forecasts or (tally.scores[0] if tally.scores and is_binary_probability else None)


def _by_outcome(rows: Rows, task: Task) -> Floats:
    return sums_by(rows.truth, rows.weight, task.outcomes)


def _residuals(stated: Floats, happened: Mask, rows: Rows, task: Task) -> dict[str, Moments]:
    residual, logits = happened - stated, special.logit(np.clip(stated, EPSILON, 1 - EPSILON))
    logits[np.abs(logits) > CERTAIN_LOGIT] = 0  # the fit leaves them out
    return {
        "level": Moments.of(residual, rows, task.outcomes),
        "slope": Moments.of(residual * logits, rows, task.outcomes),
    }


def _residuals_of_labels(rows: Rows, task: Task) -> dict[str, Moments]:
    """A row's labels err together, which the spread of their sum shows against the sum of their squares."""
    assert rows.probabilities is not None and task.label_sets is not None
    residuals = task.label_sets[rows.truth] - rows.probabilities
    sums = {"level": residuals.sum(axis=1), "squares": np.einsum("ij,ij->i", residuals, residuals)}
    return {name: Moments.of(values, rows, task.outcomes) for name, values in sums.items()}


def _ruled_out(rows: Rows, task: Task) -> float:
    of_truth = probability_of_truth(rows, task)
    if of_truth is None:
        return 0
    return float(np.count_nonzero(of_truth < EPSILON) if rows.weight is None else rows.weight @ (of_truth < EPSILON))

"""The baseline as a model like any other: rows that all get one outcome."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.tallies.clusters import Clusters
from reportgen.analysis.tallies.rows import scored
from reportgen.analysis.task import Task
from reportgen.predictions import Floats, Rows


def majority(actual: Floats, task: Task) -> int:
    """The most frequent outcome. In a binary tie it is the negative class."""
    if task.positive is not None and actual[0] == actual[1]:
        return 1 - task.positive
    return int(actual.argmax())


def baseline_rows(actual: Floats, outcome: int, clusters: Clusters | None, task: Task, with_scores: bool) -> Rows:
    """One entry per true outcome, all predicted alike, with the class shares for scores."""
    truth = np.flatnonzero(actual)
    sample_weights = None if clusters is None else clusters.typical_by_outcome[truth]
    rows = Rows(truth, np.full(len(truth), outcome), weight=actual[truth], sample_weights=sample_weights)
    return scored_by_shares(rows, actual, task) if with_scores else rows


def scored_by_shares(rows: Rows, actual: Floats, task: Task) -> Rows:
    """These rows with the class shares for scores, wherever they have scores at all."""
    shares = np.tile(task.by_class(actual)[task.score_classes] / actual.sum(), (len(rows), 1))
    if rows.scores is not None:
        shares[~scored(rows)] = np.nan
    return replace(rows, scores=shares, probabilities=shares)

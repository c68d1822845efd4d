"""Clusters. Weighted, grouped or repeated rows carry less of it than their number suggests.

A design effect is the factor by which that inflates a variance. Weight divided by it counts as plain rows.
"""

from dataclasses import dataclass
from typing import final

import numpy as np
from scipy import special

from reportgen.analysis.stats.intervals import z_score
from reportgen.passes import Summable
from reportgen.predictions import Codes, Floats, Rows

BUCKETS = 1000  # more clusters than this are pooled, which still estimates a variance well
LONE = 1.5  # fewer clusters show no spread of their own, so the most there can be is assumed


def sums_by(codes: Codes, values: Floats | None, size: int = 0) -> Floats:
    return np.bincount(codes, values, size).astype(float, copy=False)


def per_cluster(values: Floats, rows: Rows) -> Floats:
    """Sums whose squares add up to a variance, and whose products add up to a covariance."""
    if rows.clusters is not None:
        offset = rows.clusters.min() if len(rows) else 0
        return sums_by(rows.clusters - offset, values if rows.weight is None else values * rows.weight)
    if rows.weight is None:
        return values
    return values * np.sqrt(rows.weight if rows.sample_weights is None else rows.weight * rows.sample_weights)


@final
@dataclass(frozen=True)
class Clusters(Summable):
    weight: Floats  # by outcome
    squares: Floats  # the same, with each cluster's weight squared
    all_squares: float  # with a cluster's outcomes taken together
    row_squares: float

    @classmethod
    def of(cls, rows: Rows, outcomes: int) -> Clusters | None:
        """None for plain rows."""
        if rows.clusters is None and rows.sample_weights is None:
            return None
        weight = np.ones(len(rows)) if rows.weight is None else rows.weight
        squares = weight if rows.sample_weights is None else weight * rows.sample_weights
        by_outcome = sums_by(rows.truth, squares, outcomes)
        if rows.clusters is not None:
            pairs, index = np.unique(rows.clusters.astype(np.int64) * outcomes + rows.truth, return_inverse=True)
            by_outcome = sums_by(pairs % outcomes, sums_by(index, weight) ** 2, outcomes)
        whole = per_cluster(np.ones(len(rows)), rows)
        return cls(sums_by(rows.truth, weight, outcomes), by_outcome, float(whole @ whole), float(squares.sum()))

    @property
    def typical(self) -> float:
        """The weight of the cluster that a row is typically in."""
        return self.all_squares / float(self.weight.sum())

    @property
    def typical_row(self) -> float:
        return self.row_squares / float(self.weight.sum())

    @property
    def typical_by_outcome(self) -> Floats:
        return np.divide(self.squares, self.weight, out=np.full(len(self.weight), self.typical), where=self.weight > 0)

    @property
    def effective(self) -> float:
        """Kish's effective number of clusters."""
        return float(self.weight.sum()) / self.typical

    def allowance(self, alpha: float) -> float:
        """For a variance that is itself estimated from few clusters: Student's t in place of the normal."""
        freedom = max(min(self.effective, BUCKETS) - 1, 1)
        return float(special.stdtrit(freedom, alpha / 2) / z_score(alpha)) ** 2 * (freedom + 1) / freedom


@dataclass(frozen=True)
class Moments:
    """Sums over a number that each row has, such as its loss."""

    by_outcome: Floats
    squares: float
    largest: float
    of_clusters: Floats  # the products of each cluster's sum and weight: sum², sum × weight, mass²

    @classmethod
    def of(cls, values: Floats, rows: Rows, outcomes: int) -> Moments:
        weighted = values if rows.weight is None else values * rows.weight
        of_clusters = np.zeros(3)
        if rows.clusters is not None or rows.sample_weights is not None:
            sums, weights = per_cluster(values, rows), per_cluster(np.ones(len(rows)), rows)
            of_clusters = np.array([sums @ sums, sums @ weights, weights @ weights])
        by_outcome = sums_by(rows.truth, weighted, outcomes)
        return cls(by_outcome, float(weighted @ values), float(values.max(initial=0)), of_clusters)

    def __add__(self, other: Moments) -> Moments:
        largest, of_clusters = max(self.largest, other.largest), self.of_clusters + other.of_clusters
        return Moments(self.by_outcome + other.by_outcome, self.squares + other.squares, largest, of_clusters)

    @property
    def total(self) -> float:
        return float(self.by_outcome.sum())

    def design_effect(self, weight: float, clusters: Clusters | None, alpha: float) -> float:
        if clusters is None:
            return 1
        mean = self.total / weight
        plain, actual = self.squares - mean * self.total, float(self.of_clusters @ [1, -2 * mean, mean * mean])
        if plain <= 1e-12 * self.squares or clusters.effective < LONE:
            return clusters.typical
        return max(actual / plain * clusters.allowance(alpha), clusters.typical_row)

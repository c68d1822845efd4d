"""Clusters. Weighted, grouped or repeated rows carry less evidence than their number suggests.

A design effect is the factor by which that inflates a variance. Weight divided by it counts as plain rows.
"""

from dataclasses import dataclass, replace
from typing import Any, final

import numpy as np
from scipy import special

from reportgen.analysis.stats.intervals import z_score
from reportgen.passes import Summable
from reportgen.predictions import Codes, Floats, Rows

BUCKETS = 1000  # more clusters than this are pooled, which still estimates a variance well
FEWEST_HEAVY = 10  # a sample with fewer has met the tail of the weights, and its variance shows that; set by simulation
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
    """Sums of the clusters' weights, and of their powers. A weighted row is a cluster of one."""

    weight: Floats  # by outcome
    squares: Floats  # the same, with each cluster's weight squared
    fourths: Floats
    all_squares: float  # with a cluster's outcomes taken together
    all_fourths: float
    row_squares: float

    @classmethod
    def of(cls, rows: Rows, outcomes: int) -> Clusters | None:
        """None for plain rows."""
        if rows.clusters is None and rows.sample_weights is None:
            return None
        weight = np.ones(len(rows)) if rows.weight is None else rows.weight
        each = np.ones(1) if rows.sample_weights is None else rows.sample_weights  # a line may count several rows
        squares = of_rows = weight * each
        owners, fourths = rows.truth, squares * each**2
        all_squares, all_fourths = squares.sum(), fourths.sum()
        if rows.clusters is not None:
            pairs, index = np.unique(rows.clusters.astype(np.int64) * outcomes + rows.truth, return_inverse=True)
            owners, squares = pairs % outcomes, sums_by(index, weight) ** 2
            fourths, whole = squares**2, per_cluster(np.ones(len(rows)), rows) ** 2
            all_squares, all_fourths = whole.sum(), whole @ whole
        by_outcome = sums_by(owners, squares, outcomes), sums_by(owners, fourths, outcomes)
        totals = float(all_squares), float(all_fourths), float(of_rows.sum())
        return cls(sums_by(rows.truth, weight, outcomes), *by_outcome, *totals)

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

    def allowance(self, alpha: float, outcome: int | None = None) -> float:
        """For a variance from all the clusters, or from those with rows of one outcome."""
        overall = float(_student(_sizes(self.weight.sum(), self.all_squares, self.all_fourths)[1], alpha))
        if outcome is None or not self.weight[outcome]:
            return overall
        sums = self.weight[outcome], self.squares[outcome], self.fourths[outcome]
        return max(overall, float(allowance_for_uneven(*sums, alpha)))


def allowance_for_uneven(
    weight: Floats | float, squares: Floats | float, fourths: Floats | float, alpha: float
) -> Floats:
    """What uneven weights add to the allowance of as many equal rows, which Wilson's interval does without."""
    effective, heavy = _sizes(weight, squares, fourths)
    return _student(heavy, alpha) / _student(effective * (effective / np.maximum(heavy, 1e-100)), alpha)


def _sizes(weight: Any, squares: Any, fourths: Any) -> tuple[Floats, Floats]:
    """Kish's number of clusters, and the number that a variance rests on: a few heavy ones count as few."""
    effective, heavy = weight**2 / np.maximum(squares, 1e-100), squares**2 / np.maximum(fourths, 1e-200)
    return effective, np.maximum(heavy, np.minimum(effective, FEWEST_HEAVY))


def _student(clusters: Floats, alpha: float) -> Floats:
    """The factor on a variance that is estimated from so few clusters: Student's t in place of the normal."""
    freedom = np.clip(clusters - 1, 1, BUCKETS - 1)
    return np.asarray((special.stdtrit(freedom, alpha / 2) / z_score(alpha)) ** 2 * (freedom + 1) / freedom)


def design_effect(spread: Any, plain: Any, typical: Any, most: float = 1) -> Floats:
    """The linearised variance, `spread`, over that of `plain` rows.

    Both get a prior of half a `typical` row or cluster that is off by the `most` there is to expect. Few mistakes
    cannot show that mistakes spare the heavy rows, or that they do not come together.
    """
    prior = typical * most**2 / 2
    return np.asarray((spread + prior * typical) / (plain + prior))


@dataclass(frozen=True)
class Moments:
    """Sums over a number that each row has, such as its loss."""

    by_outcome: Floats
    squares: float
    largest: float
    products: Floats  # for rows, and for clusters: each one's sum², sum × weight and weight²

    @classmethod
    def of(cls, values: Floats, rows: Rows, outcomes: int) -> Moments:
        weighted = values if rows.weight is None else values * rows.weight
        products = np.zeros((2, 3))
        if rows.clusters is not None or rows.sample_weights is not None:
            products[:] = _products(values, rows)
        if rows.clusters is not None:
            products[0] = _products(values, replace(rows, clusters=None))
        by_outcome = sums_by(rows.truth, weighted, outcomes)
        return cls(by_outcome, float(weighted @ values), float(values.max(initial=0)), products)

    def __add__(self, other: Moments) -> Moments:
        largest, products = max(self.largest, other.largest), self.products + other.products
        return Moments(self.by_outcome + other.by_outcome, self.squares + other.squares, largest, products)

    @property
    def total(self) -> float:
        return float(self.by_outcome.sum())

    def design_effect(self, weight: float, clusters: Clusters | None, alpha: float, most: float = 1) -> float:
        if clusters is None:
            return 1
        mean = self.total / weight
        plain, (of_rows, of_clusters) = self.squares - mean * self.total, self.products @ [1, -2 * mean, mean * mean]
        if plain <= 1e-12 * self.squares or clusters.effective < LONE:
            return clusters.typical
        least = design_effect(of_rows, plain, clusters.typical_row, most)
        return float(max(of_clusters / plain * clusters.allowance(alpha), least))


def _products(values: Floats, rows: Rows) -> list[float]:
    sums, weights = per_cluster(values, rows), per_cluster(np.ones(len(rows)), rows)
    return [float(sums @ sums), float(sums @ weights), float(weights @ weights)]

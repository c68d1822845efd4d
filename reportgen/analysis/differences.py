"""Paired differences between two sets of predictions for the same rows: an interval and a test."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.intervals import Uncertain, bonett_price, difference, normal_p, wald, z_score
from reportgen.analysis.label_estimates import interval_of_draws
from reportgen.analysis.significance import mcnemar, mcnemar_z
from reportgen.analysis.task import Task
from reportgen.evaluation import Estimate
from reportgen.predictions import Floats

# A lead is claimed on these draws, so they imagine a whole row in each of a binary task's cells.
CAUTIOUS_PRIOR = 2


@dataclass(frozen=True)
class Difference:
    estimate: Estimate
    p_value: float
    z: float  # the gap in standard errors, which says how many rows would settle it

    def p_for(self, sign: int) -> float:
        """One-sided: small if the difference has this sign."""
        return self.p_value / 2 if sign * (self.estimate.value or 0) > 0 else 1.0

    @classmethod
    def with_p(cls, estimate: Estimate, p_value: float) -> "Difference":
        return cls(estimate, p_value, z_score(p_value))


UNDEFINED = Difference(Estimate.undefined("the metric is undefined for one of the two"), 1.0, 0.0)


def of_disagreements(only_a: float, only_b: float, rows: float, effect: float, alpha: float) -> Difference:
    """The share of rows that count for a, minus the share that count for b."""
    only_a, only_b = max(only_a, 0) / effect, max(only_b, 0) / effect
    estimate = bonett_price(only_a, only_b, rows / effect, alpha)
    return Difference(estimate, float(mcnemar(only_a, only_b)), mcnemar_z(only_a, only_b))


def of_draws(value: float, draws: Floats, task: Task, alpha: float) -> Difference:
    """Draws cannot resolve a tiny p, and a normal curve misses their skew: the more cautious one counts."""
    if math.isnan(value):
        return UNDEFINED
    draws = draws[~np.isnan(draws)]
    normal = wald(value, float(draws.var()))
    spread = float(draws.std())

    def bounds(alpha: float) -> tuple[float, float]:
        (low, high), (drawn_low, drawn_high) = (normal.bounds(alpha), interval_of_draws(value, draws, task, alpha))
        return min(low, drawn_low), max(high, drawn_high)

    gap = Uncertain(value, bounds)
    if abs(value) < 1e-12 or spread == 0:
        return Difference(gap.estimate(alpha), 1.0, 0.0)
    widest_low, widest_high = interval_of_draws(value, draws, task, 0)
    p_value = gap.p_value() if widest_low <= 0 <= widest_high else normal_p(value / spread)
    return Difference(gap.estimate(alpha), p_value, abs(value) / spread)


def of_scores(
    a: Uncertain, b: Uncertain, variances: tuple[float, float], covariance: float, alpha: float, delong: bool
) -> Difference:
    variance = sum(variances) - 2 * covariance
    # DeLong has nothing to go on where the rows show no spread, as with two perfect models.
    if delong and variance > 1e-12 * sum(variances):
        gap = wald(a.value - b.value, variance)
        return Difference.with_p(gap.estimate(alpha), normal_p(gap.value / math.sqrt(variance)))
    scale = math.sqrt(math.prod(variances))
    gap = difference(a, b, float(np.clip(covariance / scale, -1, 1)) if scale > 1e-30 else 0)
    return Difference.with_p(gap.estimate(alpha), gap.p_value() if abs(gap.value) > 1e-12 else 1.0)

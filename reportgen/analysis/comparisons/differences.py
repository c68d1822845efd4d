"""The difference in a metric between two sides, with its interval and its test."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from reportgen.analysis.estimates.label_estimates import interval_of_draws
from reportgen.analysis.metrics.declaration import Metric
from reportgen.analysis.stats.intervals import Uncertain, bonett_price, difference, normal_p, wald, z_score
from reportgen.analysis.stats.significance import mcnemar, mcnemar_z
from reportgen.analysis.task import Task
from reportgen.evaluation import Estimate, Scope, Verdict
from reportgen.predictions import Floats, Mask

# A lead is claimed on these draws, so their prior has a whole row in each of a binary task's cells.
CAUTIOUS_PRIOR = 2


@dataclass(frozen=True)
class Difference:
    estimate: Estimate
    p_value: float
    z: float  # the gap in standard errors, which says how many rows would settle it
    reference: float = math.nan  # the other side's value, where that is no model
    rule: Mask | None = None  # the classes of the constant rule that decided, among several
    on_rows: Estimate | None = None  # the estimate before any allowance for training
    p_for_methods: float | None = None  # allowing for training again, where folds or repeats show what that changes

    def verdict(self, metric: Metric, alpha: float) -> Verdict:
        gain = metric.sign * (self.estimate.value or 0)
        return "inconclusive" if self.p_value >= alpha or gain == 0 else "better" if gain > 0 else "worse"

    def scope(self, alpha: float) -> Scope:
        return "fitted models" if self.p_for_methods is None or self.p_for_methods >= alpha else "methods"

    def p_for(self, sign: int) -> float:
        """One-sided: small if the difference has this sign."""
        return self.p_value / 2 if sign * (self.estimate.value or 0) > 0 else 1.0

    def within(self, metric: Metric) -> Difference:
        """No gap is wider than the metric's range."""
        gap, span = self.estimate.defined, metric.range[1] - metric.range[0]
        return self if gap is None else replace(self, estimate=Estimate(*np.clip(gap, -span, span).tolist()))

    def resting_on(self, clusters: float, alpha: float) -> Difference:
        """An approximate test proves no more than the sign test would if all of these clusters went one way."""
        return self.no_surer_than(min(2 ** (1 - clusters), 1), alpha)

    def no_surer_than(self, p_value: float, alpha: float) -> Difference:
        """Where another test leaves the question open, the interval reaches 0."""
        gap = self.estimate.defined
        if gap is None or self.p_value >= p_value:
            return self
        reaching = Estimate(gap.value, min(gap.low, 0.0), max(gap.high, 0.0))
        estimate = reaching if p_value >= alpha else self.estimate
        return replace(self, estimate=estimate, p_value=p_value, z=min(self.z, z_score(p_value)))

    @classmethod
    def with_p(cls, estimate: Estimate, p_value: float) -> Difference:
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
    # Draws move p in steps, so it can be exactly alpha. That is no win, and the interval must say the same.
    return Difference(gap.estimate(alpha * (1 - 1e-6)), p_value, abs(value) / spread)


def of_scores(
    a: Uncertain, b: Uncertain, variances: tuple[float, float], covariance: float, alpha: float, delong: bool
) -> Difference:
    scale, variance = math.sqrt(math.prod(variances)), sum(variances) - 2 * covariance
    gap = difference(a, b, float(np.clip(covariance / scale, -1, 1)) if scale > 1e-30 else 0)
    # DeLong has nothing to go on where the rows show no spread, as with two perfect models.
    if not delong or variance <= 1e-12 * sum(variances):
        return Difference.with_p(gap.estimate(alpha), gap.p_value() if abs(gap.value) > 1e-12 else 1.0)
    # Near an AUC of 1 the gap is skewed. MOVER's ends count where they are wider, unless they would undo the test.
    (low, high), (skewed_low, skewed_high) = wald(gap.value, variance).bounds(alpha), gap.bounds(alpha)
    low, high = low if low > 0 else min(low, skewed_low), high if high < 0 else max(high, skewed_high)
    return Difference.with_p(Estimate.around(gap.value, low, high), normal_p(gap.value / math.sqrt(variance)))


def of_independent(a: Uncertain, b: Uncertain, clusters: float, alpha: float) -> Difference:
    """With Student's t, as the variance of a small cohort may come from a handful of positives."""
    gap = difference(a, b, 0)
    p_value = 2 * float(special.stdtr(max(clusters - 1, 1), -z_score(gap.p_value())))
    return Difference.with_p(gap.estimate(alpha), p_value)

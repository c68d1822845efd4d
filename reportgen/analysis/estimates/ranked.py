"""Intervals for the metrics of one ranking."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import final

import numpy as np

from reportgen.analysis.metrics import RANKING
from reportgen.analysis.metrics.declaration import Linearised
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.scores import AVERAGE_PRECISION, ROC_AUC
from reportgen.analysis.stats.intervals import Uncertain, logit_interval, z_score
from reportgen.analysis.tallies.clusters import LONE

UNSEEN = 1 / 6  # of a perfect AUC's margin, the least that a high one gets; set by simulation


@final
@dataclass(frozen=True)
class Ranked:
    """A ranking with each ranking metric worked out on it."""

    ranking: Ranking
    metrics: dict[str, Linearised]

    @classmethod
    def of(cls, ranking: Ranking) -> Ranked:
        return cls(ranking, {metric.key: metric.linearise(ranking) for metric in RANKING})

    def uncertain(self, key: str, variance: float | None) -> Uncertain:
        """Plain rows need no second pass: the ranking's own cells give the variance."""
        value, influence, excess = self.metrics[key]
        rows = self.ranking.smaller_side
        spread = self.ranking.variance(influence) if variance is None else variance
        if rows < LONE:
            spread = value * (1 - value)
        found = logit_interval(min(value, 1), max(spread, 0), rows, excess)
        if key != ROC_AUC.key:
            return found if variance is None else cautious_precision(found, [(1, self)])
        return cautious_auc(found, rows, [(self.chance_variance(variance), self.ranking)])

    def chance_variance(self, variance: float | None) -> float:
        """Mann and Whitney's, for the AUC of untied scores that say nothing. `variance` gives the design effect."""
        r, effect = self.ranking, 1.0
        if variance is not None:
            plain = r.variance(self.metrics[ROC_AUC.key].influence)
            effect = variance / plain if plain > 1e-30 else max(r.cluster)
        return effect * (r.positives + r.negatives + 1) / (12 * r.positives * r.negatives)


def cautious_precision(precision: Uncertain, parts: Sequence[tuple[float, Ranked]]) -> Uncertain:
    """One heavy false alarm moves average precision far, and most samples lack it.

    So the lower end has room for a typical negative cluster that outscores half of the positives.
    """

    def false_alarm(own: Ranked) -> float:
        middle = np.searchsorted(-own.ranking.tp, -own.ranking.positives / 2)
        return own.ranking.cluster[1] * float(own.metrics[AVERAGE_PRECISION.key].influence[middle])

    unseen = math.hypot(*(weight * false_alarm(own) for weight, own in parts))

    def bounds(alpha: float) -> tuple[float, float]:
        low, high = precision.bounds(alpha)
        return max(precision.value - math.hypot(precision.value - low, z_score(alpha) * unseen / 2), 0), high

    return Uncertain(precision.value, bounds, precision.excess)


def cautious_auc(auc: Uncertain, clusters: float, chance: Sequence[tuple[float, Ranking]]) -> Uncertain:
    """DeLong's variance shrinks just when a small class is lucky, so the end towards 0.5 gets two floors.

    It leaves room for a badly ranked cluster that the sample lacks, and it leaves out 0.5 only if the Mann-Whitney test
    does too. The variances in `chance` add up to that test's.
    """
    gap, untied = auc.value - 0.5, math.sqrt(sum(variance for variance, _ in chance))

    def bounds(alpha: float) -> tuple[float, float]:
        (low, high), z = auc.bounds(alpha), z_score(alpha)
        margin = UNSEEN * (1 - (alpha / 2) ** (1 / clusters)) if abs(gap) > 0.25 else 0
        if 0 < abs(gap) <= z * untied:  # seldom, so ties are seldom counted
            by_chance = z * math.sqrt(sum(variance * ranking.tie_factor for variance, ranking in chance))
            margin = max(margin, by_chance) if abs(gap) <= by_chance else margin
        if gap > 0:
            return max(min(low, auc.value - margin), 0), high
        return low, min(max(high, auc.value + margin), 1)

    return Uncertain(auc.value, bounds)

"""Brier skill, the one metric that is a ratio of a model's loss to the baseline's."""

import math

import numpy as np

from reportgen.analysis.estimates.score_sample import ScoreSample
from reportgen.analysis.metrics.scores import BRIER, BRIER_SKILL
from reportgen.analysis.stats.intervals import Uncertain, difference, wald
from reportgen.evaluation import Estimate


def brier_skill(model: ScoreSample, baseline: ScoreSample) -> Estimate:
    """The baseline's loss depends on the class alone, so sums by class give the covariance."""
    if not model.classes:
        return Estimate.undefined(BRIER_SKILL.undefined_when)
    own, reference, rows = model.tally.means[BRIER.key], baseline.tally.means[BRIER.key], model.rows
    own_mean, reference_mean = own.total / rows, reference.total / rows
    per_row = reference.by_outcome / np.maximum(baseline.tally.scored, 1e-300)
    covariance = per_row @ own.by_outcome / rows - own_mean * reference_mean
    spreads = max(own.squares / rows - own_mean**2, 0), max(reference.squares / rows - reference_mean**2, 0)
    correlation = float(np.clip(covariance / max(math.sqrt(math.prod(spreads)), 1e-15), -1, 1))
    brier, effect = model.uncertain(BRIER.key), own.design_effect(rows, model.tally.clusters, model.alpha)

    def log(value: float) -> float:
        return math.log(max(value, 1e-300))

    log_own = Uncertain(log(brier.value), lambda alpha: (log(brier.bounds(alpha)[0]), log(brier.bounds(alpha)[1])))
    log_reference = wald(log(reference_mean), effect * spreads[1] / rows / reference_mean**2)
    ratio = difference(log_own, log_reference, correlation)
    low, high = ratio.bounds(model.alpha)
    high = min(high, max(ratio.value, 0) + math.log(1e6))  # two or three groups leave it all but unbounded
    return Estimate.around(1 - own_mean / reference_mean, 1 - math.exp(high), 1 - math.exp(low))

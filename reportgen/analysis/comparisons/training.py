"""What training again would change. Test rows alone speak for the fitted models; folds and repeats, for the methods."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from reportgen.analysis.comparisons.differences import Difference
from reportgen.analysis.estimates.cohort import Cohort
from reportgen.analysis.metrics.declaration import LabelMetric, Metric
from reportgen.analysis.stats.intervals import Uncertain, z_score
from reportgen.analysis.study import Study
from reportgen.evaluation import Estimate, Spread
from reportgen.predictions import Floats

SAME_ROWS = 0.9  # folds that each have this share of the test rows are repeats by another name
CROSS_FITTING = 0.4  # of the rows' variance, which a cross-fitted cut adds where it is noise; set by simulation
FINEST_P = 1e-12  # a smaller p may only be the least that its test resolves


class Variance(NamedTuple):
    """What training adds to the variance of a figure, and the degrees of freedom of that estimate."""

    size: float
    freedom: float
    is_of_repeats: bool = False

    def margin(self, error: float, alpha: float) -> float:
        """Beside the rows' own standard error, with Satterthwaite's degrees of freedom.

        Those trust a spread that two or three repeats show by luck, so the margins for repeats add in quadrature.
        """
        if self.is_of_repeats:
            return math.hypot(z_score(alpha) * error, special.stdtrit(self.freedom, alpha / 2) * math.sqrt(self.size))
        total = error**2 + self.size
        return -float(special.stdtrit(self.freedom * (total / self.size) ** 2, alpha / 2)) * math.sqrt(total)

    def p_value(self, gap: float, error: float) -> float:
        return Uncertain(gap, lambda alpha: (abs(gap) - self.margin(error, alpha), math.inf)).p_value()


def allowing_for_training(study: Study, metric: Metric, gap: Difference, *models: Cohort) -> Difference:
    """`models` are the first side, and the second if that is one.

    Cross-validation has no one fitted model, so it always speaks for the method. Repeats do so only if half of them
    disagree about the gap: more repeats must not weaken what one alone would show.
    """
    if (own := gap.estimate.defined) is None:
        return gap
    gap = _widened(gap, _of_cross_fitting(study, metric, gap.estimate, models), study.alpha)
    if ratio := max(_test_to_training(study, model) for model in models):
        gaps = _gaps_by("fold", study, metric, gap, models)
        wider = _widened(gap, _shared_training(gaps, ratio, gap.estimate, study.alpha), study.alpha)
        return replace(wider, p_for_methods=wider.p_value)
    kind = "repeat" if any(model.spread(metric, "repeat") for model in models) else "fold"
    if not any(spreads := [model.spread(metric, kind) for model in models]):
        return gap
    if len(gaps := _gaps_by(kind, study, metric, gap, models)) and not np.isnan(gaps).any():
        training = Variance(float(gaps.var(ddof=1)) / len(gaps), len(gaps) - 1, is_of_repeats=True)
        disagree = bool(np.mean(gaps * own.value <= 0) >= 0.5)
    else:  # each side's repeats against the other side's mean
        training = _of_unpaired(spreads)
        sides = [(side, sign) for side, sign in zip(spreads, (1, -1), strict=False) if side]
        shifts = [sign * (end - side.mean) for side, sign in sides for end in (side.lowest, side.highest)]
        disagree = min(shifts) <= -own.value <= max(shifts)
    wider = _widened(gap, training, study.alpha)
    return replace(wider if disagree else gap, p_for_methods=wider.p_value)


def across_folds(study: Study, metric: Metric, model: Cohort, estimate: Estimate) -> Estimate:
    """A model's own figure, for a claim about its level."""
    if not (ratio := _test_to_training(study, model)):
        return estimate
    values = np.array([part.cohort.value(metric) for part in model.parts_by("fold")])
    wider = _wider(estimate, _shared_training(values, ratio, estimate, study.alpha), study.alpha).defined
    return Estimate(*np.clip(wider, *metric.range).tolist()) if wider else estimate


def _of_cross_fitting(study: Study, metric: Metric, estimate: Estimate, models: Sequence[Cohort]) -> Variance:
    """Choosing a cut is training too, and the parts choose each other's."""
    points = (study.points.get(model.model) for model in models)
    applies = isinstance(metric, LabelMetric) and any(own and own.chosen_on == "cross-fit" for own in points)
    return Variance(applies * CROSS_FITTING * standard_error(estimate, study.alpha) ** 2, math.inf)


def is_cross_validated(study: Study) -> bool:
    return any(_test_to_training(study, model) for model in study.models)


def _test_to_training(study: Study, model: Cohort) -> float:
    """The rows of a fold over those that its model was trained on. 0 without cross-validation."""
    folds = len(model.parts_by("fold"))
    tested = study.repeats / folds if folds > 1 else 0
    return min(tested / (1 - tested), 1) if tested < SAME_ROWS else 0


def _gaps_by(kind: str, study: Study, metric: Metric, gap: Difference, models: Sequence[Cohort]) -> Floats:
    """In each fold or repeat. Empty, unless both sides have the same ones."""
    first, *others = ({part.value: part.cohort for part in model.parts_by(kind)} for model in models)
    if not others:
        return np.array([part.value(metric) - _baseline_value(study, metric, gap, part) for part in first.values()])
    pairs = [(part, others[0][name]) for name, part in first.items()] if first.keys() == others[0].keys() else []
    are_alike = all(np.allclose(a.tally.actual, b.tally.actual) for a, b in pairs)
    return np.array([a.value(metric) - b.value(metric) for a, b in pairs if are_alike])


def _baseline_value(study: Study, metric: Metric, gap: Difference, fold: Cohort) -> float:
    if isinstance(metric, LabelMetric):
        return float(metric(fold.labels.table.of_constant(gap.rule))) if fold.labels and gap.rule is not None else 0
    return study.baseline(fold.tally.scored, True).value(metric) if fold.tally.scored.any() else math.nan


def _shared_training(values: Floats, ratio: float, estimate: Estimate, alpha: float) -> Variance:
    """Nadeau and Bengio's term. Where the folds cannot show their spread, the rows' own variance stands in for it."""
    if len(values) > 1 and not np.isnan(values).any():
        return Variance(ratio * float(values.var(ddof=1)), len(values) - 1)
    return Variance((1 + ratio) * standard_error(estimate, alpha) ** 2, math.inf)


def _of_unpaired(spreads: Sequence[Spread | None]) -> Variance:
    """Welch's, for the means of the repeats."""
    parts = [(own.sd**2 / own.count, own.count - 1) for own in spreads if own and own.sd > 1e-12]
    size = sum(part for part, _ in parts)
    return Variance(size, size**2 / sum(part * part / freedom for part, freedom in parts) if parts else 1, True)


def standard_error(estimate: Estimate, alpha: float) -> float:
    return (own.high - own.low) / 2 / z_score(alpha) if (own := estimate.defined) else 0


def _wider(estimate: Estimate, training: Variance, alpha: float) -> Estimate:
    if (own := estimate.defined) is None or training.size < 1e-24:
        return estimate
    below, above = (
        training.margin(side / z_score(alpha), alpha) for side in (own.value - own.low, own.high - own.value)
    )
    return Estimate(own.value, own.value - below, own.value + above)


def _widened(gap: Difference, training: Variance, alpha: float) -> Difference:
    if (own := gap.estimate.defined) is None or training.size < 1e-24:
        return gap
    wider = replace(gap, estimate=_wider(gap.estimate, training, alpha), z=0)  # more rows may never settle it
    if gap.p_value >= 1 or not own.value:
        return wider
    implied = abs(own.value) / z_score(gap.p_value)  # by the rows' own test
    error = implied if gap.p_value > FINEST_P else min(implied, standard_error(gap.estimate, alpha))
    p_value = training.p_value(own.value, error)
    return wider.no_surer_than(p_value, alpha) if p_value > FINEST_P else wider

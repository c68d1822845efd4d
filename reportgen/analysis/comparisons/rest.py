"""A part of a model's rows against its other rows."""

import math
from dataclasses import replace

import numpy as np

from reportgen.analysis.comparisons import differences
from reportgen.analysis.comparisons.differences import Difference
from reportgen.analysis.estimates.cohort import Cohort
from reportgen.analysis.estimates.label_estimates import effect_on
from reportgen.analysis.estimates.label_sample import LabelSample
from reportgen.analysis.estimates.score_sample import ScoreSample
from reportgen.analysis.metrics.declaration import LabelMetric, Metric
from reportgen.analysis.metrics.labels import ERROR_RATE
from reportgen.analysis.stats.intervals import SMALLEST_P, Uncertain, difference, normal_p, proportion
from reportgen.analysis.stats.significance import fisher_greater


def against_rest(metric: Metric, part: Cohort, whole: Cohort) -> Difference | None:
    if isinstance(metric, LabelMetric):
        return _of_labels(metric, part.labels, whole.labels) if part.labels and whole.labels else None
    return _of_scores(metric.key, part.scores, whole.scores) if part.scores and whole.scores else None


def _of_scores(key: str, part: ScoreSample, whole: ScoreSample) -> Difference | None:
    """If the part is like the rest, the rest has the whole's margins, scaled to its size."""
    if not part.has(key) or math.isnan(value := whole.value_without(part, key)):
        return None
    overall, clusters = whole.uncertain(key), whole.clusters(key)
    left = clusters * (1 - part.rows / whole.rows)
    left = max(min(left, clusters - part.clusters(key)) if part.clusters(key) < clusters else left, 1)

    def bounds(alpha: float) -> tuple[float, float]:
        low, high = (value + (end - overall.value) * math.sqrt(clusters / left) for end in overall.bounds(alpha))
        return low, high

    rest = Uncertain(value, bounds, overall.excess * clusters / left)
    gap = differences.of_independent(part.uncertain(key), rest, min(part.clusters(key), left), part.alpha)
    return replace(gap, reference=value)


def _of_labels(metric: LabelMetric, part: LabelSample, whole: LabelSample) -> Difference | None:
    if not len((cells := whole.cells - part.cells).weight.keys):
        return None
    rest = LabelSample(cells, whole.clusters, whole.task, whole.alpha)
    gap = _exactly(metric, part, rest) if metric.is_by_rows_right else _by_draws(metric, part, rest, whole)
    return replace(gap, reference=float(metric(rest.table)))


def _exactly(metric: LabelMetric, part: LabelSample, rest: LabelSample) -> Difference:
    """Fisher's test, and Newcombe's interval."""
    own, other = (
        [float(n / effect_on(ERROR_RATE, side)) for n in ERROR_RATE.ratio(side.table)] for side in (part, rest)
    )
    gap = difference(proportion(float(metric(part.table)), own[1]), proportion(float(metric(rest.table)), other[1]), 0)
    p_value = 2 * min(fisher_greater(*own, *other), fisher_greater(*other, *own), 0.5)
    return Difference.with_p(gap.estimate(part.alpha), p_value)


def _by_draws(metric: LabelMetric, part: LabelSample, rest: LabelSample, whole: LabelSample) -> Difference:
    own, others = (side.resample(metric, differences.CAUTIOUS_PRIOR) for side in (part, rest))
    size, alpha = min(len(own), len(others)), part.alpha
    draws = own[:size] - others[::-1][:size]  # both come from one seed: reversing one makes them independent
    gap = differences.of_draws(float(metric(part.table) - metric(rest.table)), draws, part.task, alpha)
    gap = gap.resting_on(min(part.clusters_in(), rest.clusters_in()), alpha)
    if gap.p_for(-metric.sign) >= alpha:
        return gap
    return gap.no_surer_than(min(2 * _as_bad_by_chance(part, rest, whole, metric), 1), alpha)


def _as_bad_by_chance(part: LabelSample, rest: LabelSample, whole: LabelSample, metric: LabelMetric) -> float:
    """How often rows from the rest do as badly, if they are as many and have the slice's mix of classes.

    A slice has an F1 or an MCC of 0 by luck if it is small, and by necessity if it lacks a class.
    """
    rows = max(round(float(part.table.rows / effect_on(ERROR_RATE, part))), 1)
    # A class that only the slice has keeps the slice's own cells.
    seen = np.where(rest.actual[whole.outcomes[0]] > 0, whole.weight_of(rest), whole.weight_of(part))
    draws = whole.subsample(metric, rows, seen / effect_on(ERROR_RATE, rest), part.actual)
    gains = metric.sign * (draws - metric(part.table))
    gains = gains[~np.isnan(gains)]
    if not len(gains):
        return 1
    # The draws cannot resolve a tiny p, so a normal tail carries on from them.
    tail = normal_p(gains.mean() / gains.std()) / 2 if gains.std() > 0 else SMALLEST_P
    return max(float(np.mean(gains < 1e-12)), tail)

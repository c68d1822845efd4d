"""Values and intervals for the metrics of predicted labels."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.analysis.estimates.label_sample import LabelSample, Shares
from reportgen.analysis.metrics.declaration import LabelMetric
from reportgen.analysis.metrics.labels import ACCURACY, ERRORS_AVOIDED, PRECISION, RECALL, errors_avoided_against
from reportgen.analysis.stats.intervals import proportion, wilson
from reportgen.analysis.task import Task
from reportgen.evaluation import Estimate, Metrics
from reportgen.predictions import Floats


def effect_on(metric: LabelMetric, labels: LabelSample) -> Floats:
    """The design effect on a proportion."""

    def shares(weight: Floats) -> Shares:
        part, whole = metric.ratio(labels.table_of(weight))
        return part, 0, whole

    return labels.design_effect(shares, of_predicted=metric.depends_on == "association")


def estimate_labels(labels: LabelSample, metrics: Sequence[LabelMetric]) -> Metrics:
    counts, alpha = labels.table, labels.alpha
    drawn = [metric for metric in metrics if not metric.is_proportion]
    if labels.task.positive is not None:
        # If each draw chose its own majority, none would give the baseline over 50% errors: too narrow near a tie.
        fixed = errors_avoided_against(int(counts.actual.argmax()))
        drawn = [fixed if metric is ERRORS_AVOIDED else metric for metric in drawn]
    draws: dict[str, Floats] = {}
    if drawn:
        rows = labels.resample(lambda c: np.stack([metric(c) for metric in (ACCURACY, *drawn)]))
        draws = {metric.key: row for metric, row in zip((ACCURACY, *drawn), rows, strict=True)}

    def estimate(metric: LabelMetric) -> Estimate:
        value = float(np.clip(metric(counts), *metric.range))  # rounding can overshoot
        if math.isnan(value):
            return Estimate.undefined(metric.undefined_when)
        # Some averages are accuracy by another name, and one number should have one interval.
        if not metric.is_proportion and np.abs(draws[metric.key] - draws[ACCURACY.key]).max() < 1e-12:
            metric = ACCURACY
        if metric.is_proportion:
            effective_rows = float(metric.ratio(counts).whole / effect_on(metric, labels))
            return proportion(value, effective_rows).estimate(alpha)
        low, high = interval_of_draws(value, draws[metric.key], labels.task, alpha)
        if metric is ERRORS_AVOIDED and labels.task.positive is not None:
            # Near a tie the sample's majority flatters the baseline, and the prior's mistake must not add to that.
            high += max(value - float(np.nanmean(draws[metric.key])), 0)
        return Estimate.around(value, max(low, metric.range[0]), min(high, metric.range[1]))

    return {metric.key: estimate(metric) for metric in metrics}


def interval_of_draws(value: float, draws: Floats, task: Task, alpha: float) -> tuple[float, float]:
    """With many small classes an average is biased, and its draws repeat the bias: allow for both."""
    ordered = np.sort(draws[~np.isnan(draws)])
    tail = int(alpha / 2 * len(ordered))
    shortfall = 0.0 if task.positive is not None else 2 * (value - float(ordered.mean()))
    return ordered[tail] + min(shortfall, 0), ordered[-1 - tail] + max(shortfall, 0)


def estimate_classes(labels: LabelSample, metrics: Sequence[LabelMetric]) -> list[Metrics]:
    counts, alpha = labels.table, labels.alpha
    effects = {metric.key: effect_on(metric, labels) for metric in metrics if metric.is_proportion}
    ratios = {metric.key: metric.ratio(counts) for metric in metrics if metric.is_proportion}
    bounds = {key: wilson(part / effects[key], whole / effects[key], alpha) for key, (part, whole) in ratios.items()}
    drawn = [metric for metric in metrics if not metric.is_proportion]
    effect = np.maximum(effects[PRECISION.key], effects[RECALL.key])
    draws = np.sort(labels.resample_classes(lambda c: np.stack([metric(c) for metric in drawn]), effect), axis=1)
    tail = int(alpha / 2 * draws.shape[1])
    for metric, rows in zip(drawn, draws, strict=True):
        # The prior's mistake would rule out near perfection after a single real one: the upper end makes up for it.
        shortfall = np.maximum(metric(counts) - rows.mean(axis=0), 0) if labels.task.positive is None else 0
        bounds[metric.key] = rows[tail], np.minimum(rows[-1 - tail] + shortfall, 1)
    per_class: list[Metrics] = [{} for _ in range(labels.task.classes)]
    for metric in metrics:
        undefined = Estimate.undefined(metric.undefined_when)
        columns = np.stack([metric(counts), *bounds[metric.key]], 1).tolist()
        for estimates, (value, low, high) in zip(per_class, columns, strict=True):
            estimates[metric.key] = undefined if math.isnan(value) else Estimate.around(value, low, high)
    return per_class

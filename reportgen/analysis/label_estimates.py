"""Values and intervals for the metrics of predicted labels."""

import math

import numpy as np

from reportgen.analysis.counts import Counts
from reportgen.analysis.intervals import proportion, wilson
from reportgen.analysis.metrics import Catalogue
from reportgen.analysis.metrics.declaration import LabelMetric
from reportgen.analysis.metrics.labels import ACCURACY
from reportgen.analysis.resampling import resample, resample_classes
from reportgen.analysis.tally import Histogram, Task
from reportgen.evaluation import Estimate, Metrics
from reportgen.predictions import Floats


def counts_of(confusion: Histogram, task: Task) -> Counts:
    truth, predicted = task.labels(confusion.keys, 2)
    return Counts.of_cells(truth, predicted, confusion.mass, task.classes)


def estimate_labels(confusion: Histogram, task: Task, metrics: list[LabelMetric], alpha: float) -> Metrics:
    counts = counts_of(confusion, task)
    drawn = [ACCURACY, *(metric for metric in metrics if not metric.is_proportion)]
    draws = resample(confusion, task, 1, lambda c: np.stack([metric(c) for metric in drawn]))
    by_key = {metric.key: row for metric, row in zip(drawn, draws, strict=True)}

    def estimate(metric: LabelMetric) -> Estimate:
        value = float(metric(counts))
        if math.isnan(value):
            return Estimate.undefined(metric.undefined_when)
        # Some averages are accuracy by another name, and one number should have one interval.
        if not metric.is_proportion and np.allclose(by_key[metric.key], draws[0], rtol=1e-12, atol=0):
            metric = ACCURACY
        if metric.is_proportion:
            part, whole = metric.ratio(counts)
            return proportion(float(part), float(whole), alpha)
        low, high = interval_of_draws(value, by_key[metric.key], task, alpha)
        return Estimate.around(value, max(low, metric.range[0]), min(high, metric.range[1]))

    return {metric.key: estimate(metric) for metric in metrics}


def interval_of_draws(value: float, draws: Floats, task: Task, alpha: float) -> tuple[float, float]:
    """With many small classes an average is biased, and its draws repeat the bias: allow for both."""
    low, high = np.quantile(draws, [alpha / 2, 1 - alpha / 2])
    shortfall = 0.0 if task.positive is not None else 2 * (value - float(draws.mean()))
    return low + min(shortfall, 0), high + max(shortfall, 0)


def estimate_classes(confusion: Histogram, task: Task, catalogue: Catalogue, alpha: float) -> list[Metrics]:
    counts = counts_of(confusion, task)
    drawn = [metric for metric in catalogue.per_class if not metric.is_proportion]
    draws = resample_classes(counts, lambda c: np.stack([metric(c) for metric in drawn]))
    bounds = {m.key: wilson(*m.ratio(counts), alpha) for m in catalogue.per_class if m.is_proportion}
    for metric, rows in zip(drawn, draws, strict=True):
        bounds[metric.key] = tuple(np.quantile(rows, [alpha / 2, 1 - alpha / 2], axis=0))
    per_class: list[Metrics] = [{} for _ in range(task.classes)]
    for metric in catalogue.per_class:
        for metrics, value, low, high in zip(per_class, metric(counts), *bounds[metric.key], strict=True):
            undefined = math.isnan(value)
            metrics[metric.key] = (
                Estimate.undefined(metric.undefined_when) if undefined else Estimate.around(value, low, high)
            )
    return per_class

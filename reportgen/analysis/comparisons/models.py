"""Two models on the same rows."""

from reportgen.analysis.comparisons import differences
from reportgen.analysis.comparisons.differences import Difference
from reportgen.analysis.estimates.cohort import Cohort
from reportgen.analysis.estimates.label_sample import LabelSample, Shares
from reportgen.analysis.metrics.declaration import LabelMetric, Metric, RankingMetric
from reportgen.analysis.study import Study
from reportgen.predictions import Floats


def between_models(study: Study, metric: Metric, a: Cohort, b: Cohort) -> Difference | None:
    """`a` is the earlier of the two."""
    if isinstance(metric, LabelMetric):
        return _of_labels(study, metric, a, b) if a.labels and b.labels else None
    return _of_scores(study.scored_by_all if a.unscored or b.unscored else study, metric, a.model, b.model)


def only_right(study: Study, a: int, b: int) -> tuple[float, float]:
    """The rows that only the first model gets right, and those that only the second does."""
    both = study.tally.both_right
    assert both is not None
    return round(float(both[a, a] - both[a, b]), 9), round(float(both[b, b] - both[a, b]), 9)


def _of_labels(study: Study, metric: LabelMetric, a: Cohort, b: Cohort) -> Difference:
    cells, task, alpha = study.tally.joint.get((a.model, b.model)), study.task, study.alpha
    joint = cells and LabelSample(cells, study.clusters, task, alpha, models=2)
    if metric.is_by_rows_right:
        first, second = only_right(study, a.model, b.model)[:: metric.sign]
        return differences.of_disagreements(first, second, study.rows, _effect(joint) if joint else 1, alpha)
    assert joint is not None
    draws = joint.resample(lambda x, y: metric(x) - metric(y), differences.CAUTIOUS_PRIOR)
    gap = differences.of_draws(a.value(metric) - b.value(metric), draws, task, alpha)
    return gap.resting_on(joint.clusters_in(joint.outcomes[1] != joint.outcomes[2]), alpha)


def _effect(joint: LabelSample) -> float:
    """The design effect on the difference in rows right."""
    first, second = joint.outcomes[1:] == joint.outcomes[0]

    def shares(weight: Floats) -> Shares:
        return weight @ (first & ~second), weight @ (second & ~first), weight.sum(-1)

    return float(joint.design_effect(shares))


def _of_scores(study: Study, metric: Metric, a: int, b: int) -> Difference | None:
    key, first, second = metric.key, study.models[a].scores, study.models[b].scores
    if not (first and second) or (key, a, b) not in study.covariances:
        return None
    delong = isinstance(metric, RankingMetric) and metric.chance is not None and not first.lone_share(key)
    sides = first.uncertain(key), second.uncertain(key)
    gap = differences.of_scores(*sides, *study.covariances_of(key, a, b), study.alpha, delong)
    return gap.resting_on(min(first.clusters(key), second.clusters(key)), study.alpha)

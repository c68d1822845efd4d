"""A cohort against constant rules."""

import math
from dataclasses import replace

import numpy as np

from reportgen.analysis.comparisons import differences
from reportgen.analysis.comparisons.differences import Difference
from reportgen.analysis.estimates.cohort import Cohort
from reportgen.analysis.estimates.covariances import BaselineOf
from reportgen.analysis.estimates.label_sample import LabelSample, Shares
from reportgen.analysis.metrics.declaration import LabelMetric, Metric, RankingMetric
from reportgen.analysis.metrics.table import Table, sum_by
from reportgen.analysis.stats.intervals import wald
from reportgen.analysis.stats.significance import fisher_greater, holm, mcnemar
from reportgen.analysis.study import Study
from reportgen.analysis.tallies.baseline import majority
from reportgen.evaluation import Verdict
from reportgen.predictions import Floats, Mask

CONTENDERS = 5  # constant rules tested by resampling


def against_baseline(study: Study, metric: Metric, cohort: Cohort) -> Difference | None:
    """Labels meet the constant rules, and scores the class shares of the rows that have scores."""
    if isinstance(metric, LabelMetric):
        if cohort.labels is None:
            return None
        best = constant_rules(metric, cohort.labels)
        gap = _exactly(cohort.labels, metric) if metric.is_by_rows_right else _by_draws(cohort.labels, metric, best)
        return replace(gap, reference=best[0][1]) if best else gap
    own = cohort.scores
    if own is None or not own.has(metric.key) or not (shares := study.baseline(own.tally.scored, True).scores):
        return None
    key, sides = metric.key, (own.uncertain(metric.key), shares.uncertain(metric.key))
    if cohort is not study.models[cohort.model]:  # no covariance is tallied, and none errs on the safe side
        gap = differences.of_independent(*sides, own.clusters(key), study.alpha)
    elif metric is not study.lead:  # a ranking by chance, which is the same on any rows
        gap = differences.of_scores(sides[0], wald(sides[1].value, 0), (0, 0), 0, study.alpha, delong=False)
    else:
        covariances = study.covariances_of(key, cohort.model, BaselineOf(cohort.model))
        gap = differences.of_scores(*sides, *covariances, study.alpha, delong=False)
        # The interval of a ranking already allows for a small class.
        gap = gap if isinstance(metric, RankingMetric) else gap.resting_on(own.clusters(key), study.alpha)
    return replace(gap, reference=sides[1].value)


def constant_rules(metric: LabelMetric, labels: LabelSample) -> list[tuple[Mask, float]]:
    """The best few constant rules with their values of the metric, best first."""
    c, task = labels.table, labels.task
    commonest = task.classes_in(majority(labels.actual, task))
    if metric.is_by_rows_right:
        share = float(c.commonest / c.rows)
        return [(commonest, share if metric.higher_is_better else float((c.rows - c.commonest) / c.rows))]
    by_size = np.argsort(-c.actual, kind="stable")
    if task.label_sets is None:
        present = [int(label) for label in by_size if c.actual[label] or task.classes == 2]
        tried = by_size if metric.depends_on == "cells" else (*present[:CONTENDERS], present[-1])
        rules = [task.classes_in(label) for label in tried]
    else:  # the most frequent labels, however many; and the rarest, which specificity favours
        sizes = np.unique(np.r_[0:50, np.linspace(0, task.classes, 50).astype(int), (c.actual > c.others).sum()])
        rules = [np.argsort(by_size) < size for size in sizes[sizes <= task.classes]]
    distinct = {rule.tobytes(): rule for rule in (commonest, *rules)}.values()
    valued = [(rule, float(metric(c.of_constant(rule)))) for rule in distinct]
    defined = [(rule, value) for rule, value in valued if not math.isnan(value)]
    return sorted(defined, key=lambda entry: -metric.sign * round(entry[1], 12))[:CONTENDERS]


def _by_draws(labels: LabelSample, metric: LabelMetric, rules: list[tuple[Mask, float]]) -> Difference:
    """The deciding rule is the hardest to beat if the model leads, and otherwise the best rule."""
    if not rules:
        return replace(differences.UNDEFINED, rule=np.zeros(labels.task.classes, bool))

    def leads(c: Table) -> Floats:
        return metric(c) - np.stack([metric(c.of_constant(rule)) for rule, _ in rules])

    gaps, draws = leads(labels.table), labels.resample(leads, differences.CAUTIOUS_PRIOR)
    exact_p = _p_of_association(labels) if metric.depends_on == "association" else 0

    def against(index: int) -> Difference:
        rule, task, alpha = rules[index][0], labels.task, labels.alpha
        gap = differences.of_draws(float(gaps[index]), draws[index], task, alpha)
        gap = gap.resting_on(labels.clusters_in(task.differs(labels.outcomes[1], rule)), alpha)
        return replace(gap.no_surer_than(exact_p, alpha), rule=rule)

    trails = metric.sign * gaps[0] <= 0
    rivals = np.flatnonzero(np.abs(gaps - gaps[0]) < 1e-12).tolist() if trails else range(len(rules))
    return max(map(against, rivals), key=lambda gap: gap.p_value)


def _p_of_association(labels: LabelSample) -> float:
    """Fisher's two-sided test of a plain two-by-two table, and 0 for any other. Draws alone find too many wins."""
    c = labels.table
    if labels.task.positive is None or labels.clusters or c.blank.any():
        return 0
    sides = (float(c.tp[1]), float(c.actual[1])), (float(c.fp[1]), float(c.actual[0]))
    return min(2 * fisher_greater(*sides[0], *sides[1]), 2 * fisher_greater(*sides[1], *sides[0]), 1)


def _exactly(labels: LabelSample, metric: LabelMetric) -> Difference:
    """McNemar's test against every constant rule, which needs only the confusion matrix."""
    (truth, predicted), task = labels.outcomes, labels.task
    right = truth == predicted
    actual, hits = labels.actual, sum_by(truth, labels.weight * right, task.outcomes)
    rivals = np.flatnonzero(actual > 0 if hits.sum() > actual.max() else actual == actual.max())
    # A design effect takes a pass over the clusters, so it is found only for the rules that come closest.
    closest = rivals[np.argsort(-mcnemar(hits.sum() - hits[rivals], (actual - hits)[rivals]), kind="stable")[:20]]

    def against(outcome: int) -> Difference:
        def shares(weight: Floats) -> Shares:
            return weight @ (right & (truth != outcome)), weight @ (~right & (truth == outcome)), weight.sum(-1)

        *sides, rows = map(float, shares(labels.weight))
        first, second = sides[:: metric.sign]
        gap = differences.of_disagreements(first, second, rows, float(labels.design_effect(shares)), labels.alpha)
        return replace(gap, rule=task.classes_in(outcome))

    return max(map(against, dict.fromkeys([majority(actual, task), *closest])), key=lambda gap: gap.p_value)


def label_verdicts(labels: LabelSample) -> list[Verdict]:
    """Multilabel: each label against always and never predicting it, with Holm's correction over the labels."""
    c = labels.table

    def p_against(always: bool) -> Floats:
        def shares(weight: Floats) -> Shares:
            m = labels.table_of(weight)
            return (m.tn, m.fn, m.actual + m.others) if always else (m.tp, m.fp, m.actual + m.others)

        fixed, broken, _ = shares(labels.weight)
        effect = labels.design_effect(shares)
        return mcnemar(fixed / effect, broken / effect)

    always, never = p_against(True), p_against(False)
    leads = np.minimum(c.tn - c.fn, c.tp - c.fp) > 0
    p_values = np.where(leads, np.maximum(always, never), np.where(c.actual > c.others, always, never))
    return [
        "inconclusive" if p >= labels.alpha else "better" if ahead else "worse"
        for p, ahead in zip(holm(p_values.tolist()), leads, strict=True)
    ]

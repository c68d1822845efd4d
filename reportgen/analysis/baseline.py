"""The baseline as a model like any other, and the verdict of a model against constant rules."""

import math
from dataclasses import replace

import numpy as np

from reportgen.analysis import differences
from reportgen.analysis.counts import Counts
from reportgen.analysis.differences import Difference
from reportgen.analysis.label_estimates import counts_of
from reportgen.analysis.metrics.declaration import LabelMetric, Metric
from reportgen.analysis.resampling import resample
from reportgen.analysis.significance import binomial_tail, mcnemar, rows_to_settle
from reportgen.analysis.tally import Histogram, Task, scored
from reportgen.evaluation import Verdict, VsBaseline
from reportgen.predictions import Floats, Rows

CONTENDERS = 5  # the largest classes, whose constant rules are the ones that can do best


def majority(actual: Floats, task: Task) -> int:
    """The most frequent class. In a binary tie it is the negative one."""
    if task.positive is not None and actual[0] == actual[1]:
        return 1 - task.positive
    return int(actual.argmax())


def baseline_rows(actual: Floats, task: Task, with_scores: bool) -> Rows:
    """One entry per class: it predicts the majority, and its scores are the class shares."""
    truth = np.flatnonzero(actual)
    rows = Rows(truth, np.full(len(truth), majority(actual, task)), counts=actual[truth])
    return answering_shares(rows, actual, task) if with_scores else rows


def answering_shares(rows: Rows, actual: Floats, task: Task) -> Rows:
    """These rows with the class shares for scores, wherever they have scores at all."""
    shares = np.tile(actual[task.score_classes] / actual.sum(), (len(rows), 1))
    if rows.scores is not None:
        shares[~scored(rows)] = np.nan
    return replace(rows, scores=shares, probabilities=shares)


def constant_rules(metric: LabelMetric, actual: Floats, task: Task) -> dict[int, float]:
    """The constant rules worth testing, with their values of the metric, best first."""
    by_size = [int(label) for label in np.argsort(-actual, kind="stable") if actual[label] or task.classes == 2]
    labels = dict.fromkeys([majority(actual, task), *by_size[:CONTENDERS], by_size[-1]])
    values = {label: float(metric(Counts.of_constant(label, actual))) for label in labels}
    defined = [label for label in labels if not math.isnan(values[label])]
    return {label: values[label] for label in sorted(defined, key=lambda k: -metric.sign * round(values[k], 12))}


def against_constants(confusion: Histogram, metric: LabelMetric, task: Task, alpha: float) -> tuple[int, Difference]:
    """The deciding rule: the hardest to beat if the model leads, else the best rule."""
    counts = counts_of(confusion, task)
    if metric.key in ("accuracy", "error_rate"):
        return _against_constants_exactly(counts, metric, task, alpha)
    rules = constant_rules(metric, counts.actual, task)
    if not rules:
        return majority(counts.actual, task), differences.UNDEFINED

    def leads(c: Counts) -> Floats:
        return metric(c) - np.stack([metric(Counts.of_constant(label, c.actual)) for label in rules])

    draws = resample(confusion, task, 1, leads, differences.CAUTIOUS_PRIOR)
    tests = [
        (label, differences.of_draws(float(value), row, task, alpha))
        for label, value, row in zip(rules, leads(counts), draws, strict=True)
    ]
    best = tests[0][1].estimate.value
    if best is not None and metric.sign * best <= 0:
        tests = [test for test in tests if math.isclose(rules[test[0]], rules[tests[0][0]], abs_tol=1e-12)]
    return max(tests, key=lambda test: test[1].p_value)


def _against_constants_exactly(c: Counts, metric: Metric, task: Task, alpha: float) -> tuple[int, Difference]:
    """McNemar's test against every constant rule, which needs only the confusion matrix."""
    fixed, broken = c.right - c.tp, c.fn
    rivals = c.actual > 0 if c.right > c.actual.max() else c.actual == c.actual.max()
    p_values = np.where(rivals, mcnemar(fixed, broken), -1)
    label = majority(c.actual, task)
    if p_values[label] < p_values.max():
        label = int(p_values.argmax())
    sides = (float(fixed[label]), float(broken[label]))[:: metric.sign]
    return label, differences.of_disagreements(sides[0], sides[1], float(c.rows), alpha)


def judge(
    gap: Difference, rival: str | None, lead: Metric, counts: Counts | None, rows: float, task: Task, alpha: float
) -> VsBaseline:
    gain = lead.sign * (gap.estimate.value or 0)
    verdict: Verdict = "inconclusive"
    if gap.p_value < alpha and gain != 0:
        verdict = "better" if gain > 0 else "worse"
    return VsBaseline(
        verdict=verdict,
        p_value=gap.p_value,
        nir_p_value=None if counts is None else _nir_p_value(counts),
        break_even_cost_ratios=None if counts is None else _break_even(counts, task),
        rival=rival,
        rows_to_settle=rows_to_settle(rows, gap.z, alpha) if verdict == "inconclusive" else None,
    )


def _nir_p_value(c: Counts) -> float:
    """caret's one-sided binomial test of accuracy against the no-information rate."""
    return float(binomial_tail(c.right, c.rows, float(c.actual.max() / c.rows)))


def _break_even(c: Counts, task: Task) -> tuple[float, float | None] | None:
    """The cost of a miss, in false alarms, between which the model beats both constant rules."""
    if task.positive is None:
        return None
    tp, fn = float(c.tp[task.positive]), float(c.fn[task.positive])
    tn, fp = float(c.tp[1 - task.positive]), float(c.fn[1 - task.positive])
    if tp * tn <= fp * fn:
        return None
    return fp / tp, tn / fn if fn else None

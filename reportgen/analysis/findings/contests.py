"""The tests of a model against constant rules."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.estimates import differences
from reportgen.analysis.estimates.differences import Difference
from reportgen.analysis.estimates.evidence import Evidence, Shares
from reportgen.analysis.estimates.label_estimates import effect_on
from reportgen.analysis.metrics.counts import Counts, sum_by
from reportgen.analysis.metrics.declaration import LabelMetric
from reportgen.analysis.metrics.labels import ACCURACY, BY_ROWS_RIGHT
from reportgen.analysis.stats.significance import binomial_tail, fisher_greater, holm, mcnemar
from reportgen.analysis.tallies.baseline import majority
from reportgen.evaluation import Verdict
from reportgen.predictions import Floats, Mask

# In a binary task these equal the constant rule's just when the predictions are independent of the truth.
BY_ASSOCIATION = ("balanced_accuracy", "mcc", "kappa", "precision", "npv", "recall_macro", "specificity_macro")
CONTENDERS = 5  # constant rules tested by resampling


@dataclass(frozen=True)
class Contest:
    """A model against the constant rules."""

    gap: Difference  # the model minus the rule that decides
    rival: Mask  # the classes that rule predicts


def constant_rules(metric: LabelMetric, evidence: Evidence) -> list[tuple[Mask, float]]:
    """The best few constant rules with their values of the metric, best first."""
    c, task = evidence.counts, evidence.task
    commonest = task.classes_in(majority(evidence.actual, task))
    if metric.key in BY_ROWS_RIGHT:
        share = float(c.commonest / c.rows)
        return [(commonest, share if metric.higher_is_better else float((c.rows - c.commonest) / c.rows))]
    by_size = np.argsort(-c.actual, kind="stable")
    if task.label_sets is None:
        present = [int(label) for label in by_size if c.actual[label] or task.classes == 2]
        rules = [task.classes_in(label) for label in (*present[:CONTENDERS], present[-1])]
    else:  # the most frequent labels, however many; and the rarest, which specificity favours
        sizes = np.unique(np.r_[0:50, np.linspace(0, task.classes, 50).astype(int), (c.actual > c.others).sum()])
        rules = [np.argsort(by_size) < size for size in sizes[sizes <= task.classes]]
    distinct = {rule.tobytes(): rule for rule in (commonest, *rules)}.values()
    valued = [(rule, float(metric(c.of_constant(rule)))) for rule in distinct]
    defined = [(rule, value) for rule, value in valued if not math.isnan(value)]
    return sorted(defined, key=lambda entry: -metric.sign * round(entry[1], 12))[:CONTENDERS]


def against_constants(evidence: Evidence, metric: LabelMetric) -> Contest:
    """The deciding rule is the hardest to beat if the model leads, and otherwise the best rule."""
    if metric.key in BY_ROWS_RIGHT:
        return _against_constants_exactly(evidence, metric)
    rules = constant_rules(metric, evidence)
    if not rules:
        return Contest(differences.UNDEFINED, np.zeros(evidence.task.classes, bool))

    def leads(c: Counts) -> Floats:
        return metric(c) - np.stack([metric(c.of_constant(rule)) for rule, _ in rules])

    gaps, draws = leads(evidence.counts), evidence.resample(leads, differences.CAUTIOUS_PRIOR)
    exact_p = _p_of_association(evidence) if metric.key in BY_ASSOCIATION else 0

    def contest(index: int) -> Contest:
        rule, task, alpha = rules[index][0], evidence.task, evidence.alpha
        gap = differences.of_draws(float(gaps[index]), draws[index], task, alpha)
        gap = gap.resting_on(evidence.units_in(task.differs(evidence.answers[1], rule)), alpha)
        return Contest(gap.no_surer_than(exact_p, alpha), rule)

    trails = metric.sign * gaps[0] <= 0
    rivals = np.flatnonzero(np.abs(gaps - gaps[0]) < 1e-12).tolist() if trails else range(len(rules))
    return max(map(contest, rivals), key=lambda c: c.gap.p_value)


def _p_of_association(evidence: Evidence) -> float:
    """Fisher's two-sided test of a plain two-by-two table, and 0 for any other. Draws alone find too many wins."""
    c = evidence.counts
    if evidence.task.positive is None or evidence.units or c.blank.any():
        return 0
    sides = (float(c.tp[1]), float(c.actual[1])), (float(c.fp[1]), float(c.actual[0]))
    return min(2 * fisher_greater(*sides[0], *sides[1]), 2 * fisher_greater(*sides[1], *sides[0]), 1)


def _against_constants_exactly(evidence: Evidence, metric: LabelMetric) -> Contest:
    """McNemar's test against every constant rule, which needs only the confusion matrix."""
    (truth, predicted), task = evidence.answers, evidence.task
    right = truth == predicted
    actual, hits = evidence.actual, sum_by(truth, evidence.mass * right, task.answers)
    rivals = np.flatnonzero(actual > 0 if hits.sum() > actual.max() else actual == actual.max())
    # A design effect takes a pass over the units, so it is found only for the rules that come closest.
    closest = rivals[np.argsort(-mcnemar(hits.sum() - hits[rivals], (actual - hits)[rivals]), kind="stable")[:20]]

    def contest(answer: int) -> Contest:
        def shares(mass: Floats) -> Shares:
            return mass @ (right & (truth != answer)), mass @ (~right & (truth == answer)), mass.sum(-1)

        *sides, rows = map(float, shares(evidence.mass))
        first, second = sides[:: metric.sign]
        gap = differences.of_disagreements(first, second, rows, float(evidence.design_effect(shares)), evidence.alpha)
        return Contest(gap, task.classes_in(answer))

    return max(map(contest, dict.fromkeys([majority(actual, task), *closest])), key=lambda c: c.gap.p_value)


def verdict(gap: Difference, sign: int, alpha: float) -> Verdict:
    gain = sign * (gap.estimate.value or 0)
    return "inconclusive" if gap.p_value >= alpha or gain == 0 else "better" if gain > 0 else "worse"


def label_verdicts(evidence: Evidence) -> list[Verdict]:
    """Multilabel: each label against always and never predicting it, with Holm's correction over the labels."""
    c = evidence.counts

    def p_against(always: bool) -> Floats:
        def shares(mass: Floats) -> Shares:
            m = evidence.counts_of(mass)
            return (m.tn, m.fn, m.actual + m.others) if always else (m.tp, m.fp, m.actual + m.others)

        fixed, broken, _ = shares(evidence.mass)
        effect = evidence.design_effect(shares)
        return mcnemar(fixed / effect, broken / effect)

    always, never = p_against(True), p_against(False)
    leads = np.minimum(c.tn - c.fn, c.tp - c.fp) > 0
    p_values = np.where(leads, np.maximum(always, never), np.where(c.actual > c.others, always, never))
    return [
        "inconclusive" if p >= evidence.alpha else "better" if ahead else "worse"
        for p, ahead in zip(holm(p_values.tolist()), leads, strict=True)
    ]


def nir_p_value(evidence: Evidence) -> float:
    """caret's one-sided binomial test of accuracy against the no-information rate."""
    c, effect = evidence.counts, effect_on(ACCURACY, evidence)
    return float(binomial_tail(c.right / effect, c.rows / effect, min(float(c.commonest / c.rows), 1)))


def break_even(evidence: Evidence) -> tuple[float, float | None] | None:
    """The cost of a miss, in false alarms, between which the model beats both constant rules."""
    c, positive = evidence.counts, evidence.task.positive
    if positive is None:
        return None
    tp, fn = float(c.tp[positive]), float(c.fn[positive])
    tn, fp = float(c.tp[1 - positive]), float(c.fn[1 - positive])
    return None if tp * tn <= fp * fn else (fp / tp, tn / fn if fn else None)

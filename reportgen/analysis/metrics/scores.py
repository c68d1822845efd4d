"""Metrics of scores: how well they rank, and how good they are as probabilities."""

import math
from dataclasses import replace

import numpy as np

from reportgen.analysis.metrics.declaration import Average, Linearised, LossMetric, Metric, RankingMetric
from reportgen.analysis.ranking import Ranking
from reportgen.analysis.tally import Task, probability_of_truth
from reportgen.formatting import mid_sentence
from reportgen.predictions import Floats, Rows

EPSILON = float(np.finfo(float).eps)


def _roc_auc(r: Ranking) -> Linearised:
    """DeLong's placements: the share of the other side that a row outranks, with half credit for ties."""
    outranked = 1 - (r.fp - r.tied / 2) / r.negatives
    auc = float(r.hits @ outranked) / r.positives
    outranking = np.concatenate([r.tp, [0], r.tp - r.hits / 2]) / r.positives
    sides = ((outranking, r.negatives), (outranked, r.positives))
    return Linearised(auc, np.concatenate([(side - auc) / math.sqrt(n * max(n - 1, 1)) for side, n in sides]))


def _average_precision(r: Ranking) -> Linearised:
    flagged = r.tp + r.fp
    precision = r.tp / flagged
    value = float(r.hits @ precision) / r.positives
    # A row changes the precision at every cut up to its own score.
    reach = r.hits / flagged
    harm = np.cumsum(reach * precision)
    influence = np.concatenate([[0], -harm, -harm, precision - value + np.cumsum(reach) - harm])
    # Each positive counts itself among the rows that it flags, which flatters small classes.
    without_itself = np.divide(r.tp - 1, flagged - 1, out=np.ones_like(flagged), where=flagged > 1)
    excess = value - float(r.hits @ np.maximum(without_itself, 0)) / r.positives
    return Linearised(value, influence / r.positives, max(excess, 0))


def _log_loss(rows: Rows, task: Task) -> Floats:
    return -np.log(np.clip(probability_of_truth(rows, task), EPSILON, 1 - EPSILON))


def _brier(rows: Rows, task: Task) -> Floats:
    assert rows.probabilities is not None
    of_truth = probability_of_truth(rows, task)
    if task.positive is not None:
        return (1 - of_truth) ** 2
    elsewhere = np.einsum("ij,ij->i", rows.probabilities, rows.probabilities) - of_truth**2
    return np.asarray((1 - of_truth) ** 2 + np.maximum(elsewhere, 0))


ROC_AUC = RankingMetric(
    key="roc_auc",
    title="ROC AUC",
    family="ranking",
    synonyms="AUROC, c-statistic",
    formula="area under the curve of recall against false positive rate",
    meaning="The chance that a positive row scores higher than a negative one. 0.5 is chance, above 0.8 is "
    "commonly called good, and 1 is perfect.",
    use="It judges the ranking, whatever the threshold. With a rare class it can be high while most alarms are false.",
    unit="number",
    linearise=_roc_auc,
)
AVERAGE_PRECISION = RankingMetric(
    key="average_precision",
    title="Average precision",
    family="ranking",
    synonyms="AP, area under the precision–recall curve",
    formula="sum over thresholds of precision × gain in recall",
    meaning="The mean precision at the scores of the positive rows. Chance is the prevalence, and 1 is perfect.",
    use="Prefer it to ROC AUC when the class is rare.",
    unit="number",
    linearise=_average_precision,
)
LOG_LOSS = LossMetric(
    key="log_loss",
    title="Log loss",
    family="probability",
    synonyms="cross-entropy",
    formula="mean of −ln(probability given to the true class)",
    meaning="The surprise at the true answers. 0 is perfect, and one confident mistake can dominate it.",
    use="Use it when the probabilities themselves drive decisions and false certainty is dangerous.",
    unit="number",
    higher_is_better=False,
    range=(0, -math.log(EPSILON)),
    loss=_log_loss,
    surprise=-math.log(0.1),
)
BRIER = LossMetric(
    key="brier",
    title="Brier score",
    family="probability",
    formula="mean of (probability − outcome)², summed over the classes beyond two",
    meaning="The squared error of the probabilities. 0 is perfect.",
    use="It judges probabilities as log loss does, but no single row can dominate it.",
    unit="number",
    higher_is_better=False,
    range=(0, 2),
    loss=_brier,
    surprise=0.9**2,
)
BRIER_SKILL = Metric(
    key="brier_skill",
    title="Brier skill",
    family="probability",
    formula="1 − Brier score / the baseline’s Brier score",
    meaning="How much of the baseline’s squared error is gone. At 0%, answering the class shares does as well.",
    use="It makes a Brier score readable when a class is rare and every score is small.",
    range=(-math.inf, 1),
    undefined_when="only one class has rows",
    can_lead=False,
)
ECE = Metric(
    key="ece",
    title="Calibration error",
    family="probability",
    synonyms="expected calibration error, ECE",
    formula="mean over rows of |observed share − mean probability| in the row’s bin, with ten equal bins",
    meaning="How far the stated probabilities are from what happened.",
    use="Chance alone keeps it above 0 on few rows, so read its interval. The baseline scores 0 by saying little.",
    higher_is_better=False,
    can_lead=False,
)
CALIBRATION_SLOPE = Metric(
    key="calibration_slope",
    title="Calibration slope",
    family="probability",
    formula="b in the logistic regression logit(outcome) = a + b × logit(probability)",
    meaning="1 is ideal. Below 1 the probabilities are too extreme, and above 1 too timid.",
    use="A slope below 1 is a common sign of overfitting. Platt or temperature scaling corrects it.",
    unit="number",
    higher_is_better=None,
    range=(-math.inf, math.inf),
    undefined_when="the probabilities are constant, or separate the outcomes completely",
    can_lead=False,
)
CALIBRATION_INTERCEPT = Metric(
    key="calibration_intercept",
    title="Calibration intercept",
    family="probability",
    synonyms="calibration in the large",
    formula="a in the logistic regression logit(outcome) = a + logit(probability)",
    meaning="0 is ideal. Below 0 the probabilities are too high overall, and above 0 too low.",
    use="It moves away from 0 when training had another class balance, as after resampling or class weights.",
    unit="number",
    higher_is_better=None,
    range=(-math.inf, math.inf),
    undefined_when="every row has the same outcome",
    can_lead=False,
)


def averaged(metric: RankingMetric, average: Average) -> RankingMetric:
    """Beyond two classes, the plain key is the macro average."""
    if average == "macro":
        return replace(metric, meaning=f"{metric.meaning} Here: each class against the rest, macro averaged.")
    title = f"{average.capitalize()} {mid_sentence(metric.title)}"
    return replace(metric, key=f"{metric.key}_{average}", title=title, average_of=metric.key)

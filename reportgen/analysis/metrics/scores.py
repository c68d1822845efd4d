"""Metrics of scores: how well they rank, and how good they are as probabilities."""

import math
from dataclasses import replace

import numpy as np

from reportgen.analysis.metrics.declaration import Linearised, MeanMetric, Metric, RankingMetric
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.tallies.rows import EPSILON, probability_of_truth
from reportgen.analysis.task import Task
from reportgen.evaluation import Average
from reportgen.formatting import mid_sentence
from reportgen.predictions import Floats, Rows


def _roc_auc(r: Ranking) -> Linearised:
    """DeLong's placements: the share of the other side that a row outranks, with half credit for ties."""
    outranked = 1 - (r.fp - r.tied / 2) / r.negatives
    auc = float(r.hits @ outranked) / r.positives
    influence = np.concatenate([r.tp, [0], r.tp - r.hits / 2, outranked])
    negatives, positives = np.split(influence, [2 * len(r.cuts) + 1])
    negatives /= r.positives
    influence -= auc
    for side, weight, cluster in ((positives, r.positives, r.cluster[0]), (negatives, r.negatives, r.cluster[1])):
        side /= math.sqrt(weight * max(weight - cluster, weight / 2))  # a sample variance, as DeLong's is
    return Linearised(auc, influence)


def _average_precision(r: Ranking) -> Linearised:
    flagged = r.tp + r.fp
    precision = r.tp / flagged
    value = float(r.hits @ precision) / r.positives
    # A row changes the precision at every cut up to its own score. The arrays are long, so they are reused.
    influence = np.zeros(3 * len(r.cuts) + 1)
    in_gap, tied, positive = influence[1:].reshape(3, -1)
    reach = np.divide(r.hits, flagged, out=tied)
    np.cumsum(reach, out=positive)
    np.cumsum(np.multiply(reach, precision, out=reach), out=in_gap)
    tied[:] = np.negative(in_gap, out=in_gap)
    positive += in_gap + precision - value
    influence /= r.positives
    # Each positive counts itself among the rows that it flags, which flatters small classes.
    flagged -= r.cluster[0]
    without_itself = np.divide(np.maximum(r.tp - r.cluster[0], 0), flagged, out=precision, where=flagged > 0)
    return Linearised(value, influence, max(value - float(r.hits @ without_itself) / r.positives, 0))


def _log_loss(rows: Rows, task: Task) -> Floats | None:
    of_truth = probability_of_truth(rows, task)
    return None if of_truth is None else -np.log(np.clip(of_truth, EPSILON, 1 - EPSILON, out=of_truth))


def _brier(rows: Rows, task: Task) -> Floats | None:
    of_truth = probability_of_truth(rows, task)
    if of_truth is None or rows.probabilities is None:
        return None
    if task.positive is not None:
        return (1 - of_truth) ** 2
    elsewhere = np.einsum("ij,ij->i", rows.probabilities, rows.probabilities) - of_truth**2
    return (1 - of_truth) ** 2 + np.maximum(elsewhere, 0)


def _in_top_five(rows: Rows, task: Task) -> Floats | None:
    """In a tie the later class comes first, as in scikit-learn."""
    if rows.scores is None:
        return None
    own = rows.scores[np.arange(len(rows)), rows.truth][:, None]
    ahead = (rows.scores > own) | ((rows.scores == own) & (np.arange(task.classes) > rows.truth[:, None]))
    return (np.count_nonzero(ahead, axis=1) < 5).astype(float)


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
    chance=0.5,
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
    needs_large_classes=True,
    linearise=_average_precision,
)
TOP5_ACCURACY = MeanMetric(
    key="top5_accuracy",
    title="Top-5 accuracy",
    family="ranking",
    formula="share of rows whose true class is among the five highest scores",
    meaning="How often the right answer is on a short list.",
    use="Use it with many classes, when a person or a later step picks from the suggestions.",
    in_parts=False,
    of_rows=_in_top_five,
    surprise=None,
)
LOG_LOSS = MeanMetric(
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
    of_rows=_log_loss,
    surprise=-math.log(0.1),
)
BRIER = MeanMetric(
    key="brier",
    title="Brier score",
    family="probability",
    formula="mean of (probability − outcome)², summed over the classes beyond two",
    meaning="The squared error of the probabilities. 0 is perfect.",
    use="It judges probabilities as log loss does, but no single row can dominate it.",
    unit="number",
    higher_is_better=False,
    range=(0, 2),
    of_rows=_brier,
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
    ranks_as=BRIER.key,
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
    formula="b in the logistic regression logit(outcome) = a + b × logit(p), for probabilities p other than 0 and 1",
    meaning="1 is ideal. Below 1 the probabilities are too extreme, and above 1 too timid.",
    use="A slope below 1 is a common sign of overfitting. Platt or temperature scaling corrects it.",
    unit="number",
    higher_is_better=None,
    range=(-math.inf, math.inf),
    undefined_when="the probabilities between 0 and 1 are constant, or separate the outcomes completely",
    can_lead=False,
)
CALIBRATION_INTERCEPT = Metric(
    key="calibration_intercept",
    title="Calibration intercept",
    family="probability",
    synonyms="calibration in the large",
    formula="a in the logistic regression logit(outcome) = a + logit(p), for probabilities p other than 0 and 1",
    meaning="0 is ideal. Below 0 the probabilities are too high overall, and above 0 too low.",
    use="It moves away from 0 when training had another class balance, as after resampling or class weights.",
    unit="number",
    higher_is_better=None,
    range=(-math.inf, math.inf),
    undefined_when="every row with a probability between 0 and 1 has the same outcome",
    can_lead=False,
)


def averaged(metric: RankingMetric, average: Average) -> RankingMetric:
    """Outside a binary task, the plain key is the macro average."""
    if average == "macro":
        return replace(metric, meaning=f"{metric.meaning} Here: each class against the rest, macro averaged.")
    title = f"{average.capitalize()} {mid_sentence(metric.title)}"
    key = f"{metric.key}_{average}"
    return replace(
        metric,
        key=key,
        title=title,
        average_of=metric.key,
        average=average,
        in_parts=False,
        needs_large_classes=metric.needs_large_classes and average != "micro",
    )

"""Metrics of predicted labels."""

import math
from dataclasses import replace

import numpy as np

from reportgen.analysis.metrics.declaration import LabelMetric, Ratio
from reportgen.analysis.metrics.table import Table
from reportgen.evaluation import Average
from reportgen.formatting import exact, mid_sentence

EXPECTED_COST, F_BETA = "expected_cost", "fbeta"  # the keys of the metrics that options define


def _balanced_accuracy(c: Table) -> Ratio:
    return Ratio(RECALL.ratio(c).quotient(0).sum(-1), (c.actual > 0).sum(-1, float))


def _beyond_chance(c: Table) -> Ratio:
    """Agreement beyond what the class totals alone would give, and the most that it could be."""
    return Ratio((c.tp * c.others - c.actual * c.fp).sum(-1), (c.actual * (c.rows[..., None] - c.predicted)).sum(-1))


def _mcc(c: Table) -> Ratio:
    outcomes = np.concatenate([c.predicted, np.zeros_like(c.tp[..., :1]) + c.blank.sum(-1)[..., None]], -1)
    spread = [(side * (side.sum(-1, keepdims=True) - side)).sum(-1) for side in (c.actual, outcomes)]
    scale = np.sqrt(spread[0] * spread[1])
    return Ratio(np.where(scale > 0, _beyond_chance(c).part, 0), np.where(scale > 0, scale, 1))


def _errors_avoided(c: Table) -> Ratio:
    return Ratio(c.right - c.commonest, c.rows - c.commonest)


ACCURACY = LabelMetric(
    key="accuracy",
    title="Accuracy",
    family="overall",
    formula="(TP + TN) / (TP + FN + FP + TN)",
    with_blanks="(TP + TN) / (TP + FN + FP + TN + BP + BN)",
    meaning="The share of rows that are predicted correctly.",
    use="Trust it only when the classes are balanced and both kinds of mistake cost the same. "
    "With a rare class, always predicting the common one scores high.",
    ratio=lambda c: Ratio(c.right, c.rows),
    depends_on="rows right",
    is_proportion=True,
)
ERROR_RATE = LabelMetric(
    key="error_rate",
    title="Error rate",
    family="overall",
    synonyms="misclassification rate",
    formula="(FP + FN) / (TP + FN + FP + TN)",
    with_blanks="(FP + FN + BP + BN) / (TP + FN + FP + TN + BP + BN)",
    meaning="The share of rows that are predicted wrongly: 1 minus accuracy.",
    use="Read it against the null error rate, the error of always predicting the most frequent class.",
    higher_is_better=False,
    ratio=lambda c: Ratio(c.rows - c.right, c.rows),
    depends_on="rows right",
    is_proportion=True,
)
ERRORS_AVOIDED = LabelMetric(
    key="errors_avoided",
    minor=True,
    title="Baseline errors avoided",
    family="overall",
    synonyms="proportional reduction in error",
    formula="1 − error rate / null error rate",
    meaning="How much of the baseline’s error is gone: 0% is no gain, 100% is no error, and below 0% is a loss.",
    use="It puts accuracy in proportion: 95% is poor when 94% comes free.",
    range=(-math.inf, 1),
    undefined_when="the baseline makes no errors",
    can_lead=False,
    ranks_as=ERROR_RATE.key,
    in_parts=False,
    ratio=_errors_avoided,
    depends_on="rows right",
)
BALANCED_ACCURACY = LabelMetric(
    key="balanced_accuracy",
    title="Balanced accuracy",
    family="overall",
    formula="(TP / (TP + FN) + TN / (TN + FP)) / 2",
    with_blanks="(TP / (TP + FN + BP) + TN / (TN + FP + BN)) / 2",
    meaning="The mean recall of the classes. Guessing scores 1 divided by the number of classes.",
    use="Use it when a rare class matters as much as a common one.",
    needs_large_classes=True,
    ratio=_balanced_accuracy,
    depends_on="association",
)
MCC = LabelMetric(
    key="mcc",
    title="MCC",
    family="overall",
    synonyms="Matthews correlation coefficient, phi",
    formula="(TP × TN − FP × FN) / √((TP + FP) × (TP + FN) × (TN + FP) × (TN + FN))",
    with_blanks="the correlation, with blank as a third prediction",
    meaning="The correlation of predictions with the truth. It runs from −1 (always opposite) through "
    "0 (chance) to 1 (always right).",
    use="A good single number for imbalanced classes: it is high only when every kind of mistake is rare.",
    unit="number",
    range=(-1, 1),
    ratio=_mcc,
    depends_on="association",
)
KAPPA = LabelMetric(
    key="kappa",
    minor=True,
    title="Cohen’s kappa",
    family="overall",
    formula="(accuracy − chance agreement) / (1 − chance agreement)",
    meaning="Agreement with the truth beyond what guessing at the same rates would give: 0 is chance, 1 perfect.",
    use="Use it to discount lucky agreement. It depends on the class balance, so compare it within one test set.",
    unit="number",
    range=(-1, 1),
    undefined_when="only one class is true or predicted",
    ratio=_beyond_chance,
    depends_on="association",
)
PRECISION = LabelMetric(
    key="precision",
    title="Precision",
    family="class",
    synonyms="positive predictive value, PPV",
    formula="TP / (TP + FP)",
    meaning="Of the rows predicted to be in the class, the share that are.",
    use="It matters when false alarms are costly, as when a spam filter hides real mail.",
    undefined_when="the class is never predicted",
    ratio=lambda c: Ratio(c.tp, c.predicted),
    depends_on="association",
    is_proportion=True,
)
RECALL = LabelMetric(
    key="recall",
    title="Recall",
    family="class",
    synonyms="sensitivity, true positive rate, TPR",
    formula="TP / (TP + FN)",
    with_blanks="TP / (TP + FN + BP)",
    meaning="Of the rows in the class, the share that are found.",
    use="It matters when misses are costly, as in diagnosis or fraud detection.",
    undefined_when="the class has no rows",
    can_lead=False,
    ratio=lambda c: Ratio(c.tp, c.actual),
    is_proportion=True,
)
SPECIFICITY = LabelMetric(
    key="specificity",
    title="Specificity",
    family="class",
    synonyms="true negative rate, TNR",
    formula="TN / (TN + FP)",
    with_blanks="TN / (TN + FP + BN)",
    meaning="Of the rows outside the class, the share that are correctly cleared.",
    use="It matters in screening, where a small loss of specificity means many false alarms.",
    undefined_when="no other class has rows",
    can_lead=False,
    ratio=lambda c: Ratio(c.tn, c.others),
    is_proportion=True,
)
NPV = LabelMetric(
    key="npv",
    minor=True,
    title="Negative predictive value",
    family="class",
    synonyms="NPV",
    formula="TN / (TN + FN)",
    meaning="Of the rows predicted negative, the share that are.",
    use="It says how far an all-clear can be trusted. Like precision, it changes with the prevalence.",
    undefined_when="no row is predicted negative",
    ratio=lambda c: Ratio(c.tn, c.tn + c.fn - c.blank),
    depends_on="association",
    is_proportion=True,
)
FPR = LabelMetric(
    key="fpr",
    minor=True,
    title="False positive rate",
    family="class",
    synonyms="type I error rate, fall-out, FPR",
    formula="FP / (FP + TN)",
    with_blanks="FP / (FP + TN + BN)",
    meaning="Of the negative rows, the share that raise a false alarm: 1 minus specificity, if none is blank.",
    use="Multiply it by the number of negatives you expect, to see how many alarms will need checking.",
    higher_is_better=False,
    undefined_when="there are no negative rows",
    can_lead=False,
    ratio=lambda c: Ratio(c.fp, c.others),
    is_proportion=True,
)
FNR = LabelMetric(
    key="fnr",
    minor=True,
    title="False negative rate",
    family="class",
    synonyms="type II error rate, miss rate, FNR",
    formula="FN / (FN + TP)",
    with_blanks="(FN + BP) / (FN + TP + BP)",
    meaning="Of the positive rows, the share that are missed: 1 minus recall.",
    use="Use it to state a limit on misses.",
    higher_is_better=False,
    undefined_when="there are no positive rows",
    can_lead=False,
    ratio=lambda c: Ratio(c.fn, c.actual),
    is_proportion=True,
)
PREVALENCE = LabelMetric(
    key="prevalence",
    minor=True,
    title="Prevalence",
    family="class",
    synonyms="base rate",
    formula="(TP + FN) / (TP + FN + FP + TN)",
    with_blanks="(TP + FN + BP) / (TP + FN + FP + TN + BP + BN)",
    meaning="The share of rows that are positive. It describes the data, not the model.",
    use="Where it differs in real use, precision and negative predictive value will differ too.",
    higher_is_better=None,
    can_lead=False,
    in_parts=False,
    ratio=lambda c: Ratio(c.actual, c.actual + c.others),
    is_proportion=True,
)
SELECTION_RATE = LabelMetric(
    key="selection_rate",
    minor=True,
    title="Selection rate",
    family="class",
    synonyms="alert rate",
    formula="(TP + FP) / (TP + FN + FP + TN)",
    with_blanks="(TP + FP) / (TP + FN + FP + TN + BP + BN)",
    meaning="The share of rows that are predicted positive.",
    use="It is the workload, where someone acts on each flagged row.",
    higher_is_better=None,
    can_lead=False,
    in_parts=False,
    ratio=lambda c: Ratio(c.predicted, c.actual + c.others),
    is_proportion=True,
)
LIFT = LabelMetric(
    key="lift",
    minor=True,
    title="Lift",
    family="class",
    formula="precision / prevalence",
    meaning="How many times as many positives the flagged rows hold as the same number of rows picked at random.",
    use="Use it where there is a budget for only so many rows. A lift of 1 is chance.",
    unit="number",
    range=(0, math.inf),
    undefined_when="no row is positive, or none is predicted to be",
    can_lead=False,
    ranks_as=PRECISION.key,
    in_parts=False,
    ratio=lambda c: Ratio(c.tp * (c.actual + c.others), c.predicted * c.actual),
)


EXACT_MATCH = replace(
    ACCURACY,
    title="Exact match",
    synonyms="subset accuracy",
    meaning="The share of rows whose whole set of labels is predicted correctly.",
    use="It is strict: one wrong label makes the row wrong. Use it when a partly right answer is of no use.",
)
HAMMING_LOSS = LabelMetric(
    key="hamming_loss",
    title="Hamming loss",
    family="overall",
    formula="wrong yes-or-no decisions / (rows × labels)",
    meaning="The share of single label decisions that are wrong.",
    use="It gives credit for partly right answers. With rare labels it is small even for the baseline.",
    higher_is_better=False,
    ratio=lambda c: Ratio((c.fp + c.fn).sum(-1), (c.actual + c.others).sum(-1)),
)
LABEL_ERROR_RATE = replace(
    ERROR_RATE, family="class", ratio=lambda c: Ratio(c.fp + c.fn, c.actual + c.others), depends_on="table"
)


def f_score(beta: float) -> LabelMetric:
    weight = beta * beta
    return LabelMetric(
        key=F_BETA,
        minor=True,
        title=f"F-beta (β = {exact(beta)})",
        family="class",
        formula=f"{1 + weight:g} × TP / ({1 + weight:g} × TP + {weight:g} × FN + FP)",
        with_blanks=f"{1 + weight:g} × TP / ({1 + weight:g} × TP + {weight:g} × (FN + BP) + FP)",
        meaning="Like F1, with a tilt: beta = 2 weighs recall twice as much as precision, and beta = 0.5 "
        "weighs it half as much.",
        use="Use it when one kind of mistake matters more, but you cannot put a cost on it.",
        unit="number",
        undefined_when="the class is neither true nor predicted",
        in_parts=False,
        ratio=lambda c: Ratio((1 + weight) * c.tp, (1 + weight) * c.tp + weight * c.fn + c.fp),
    )


F1 = replace(
    f_score(1),
    key="f1",
    title="F1",
    synonyms="F-score, Dice coefficient",
    formula="2 × TP / (2 × TP + FN + FP)",
    with_blanks="2 × TP / (2 × TP + FN + BP + FP)",
    meaning="The harmonic mean of precision and recall, so it is high only when both are.",
    use="Use it when the class is rare and misses and false alarms both matter. It ignores true negatives.",
    in_parts=True,
    minor=False,
)


def errors_avoided_against(label: int) -> LabelMetric:
    """With the baseline's class fixed."""
    return replace(ERRORS_AVOIDED, ratio=lambda c: Ratio(c.right - c.actual[..., label], c.rows - c.actual[..., label]))


def for_class(metric: LabelMetric, label: int) -> LabelMetric:
    def ratio(c: Table) -> Ratio:
        part, whole = metric.ratio(c)
        return Ratio(part[..., label], whole[..., label])

    return replace(metric, ratio=ratio)


def averaged(metric: LabelMetric, average: Average, multilabel: bool) -> LabelMetric:
    """Over the classes that are true or predicted. An undefined value counts as 0."""

    def ratio(c: Table) -> Ratio:
        per_class, present = metric.ratio(c), c.actual + c.predicted > 0
        if average == "micro":
            return Ratio((per_class.part * present).sum(-1), (per_class.whole * present).sum(-1))
        weights = c.actual if average == "weighted" else present.astype(float)
        return Ratio((per_class.quotient(0) * weights).sum(-1), weights.sum(-1))

    return replace(
        metric,
        key=f"{metric.key}_{average}",
        title=f"{average.capitalize()} {mid_sentence(metric.title)}",
        average_of=metric.key,
        average=average,
        needs_large_classes=average != "micro" and not (average == "weighted" and metric is RECALL),
        minor=average == "macro" and (metric.minor or metric is SPECIFICITY),
        can_lead=metric.can_lead or not multilabel,  # there a constant rule can give every label, or none
        in_parts=metric is F1 and average != "weighted",
        ratio=ratio,
        depends_on="association" if average == "macro" and metric in (RECALL, SPECIFICITY) else "table",
        is_proportion=False,
    )

"""Everything that is reported about one model, or about the baseline."""

import numpy as np

from reportgen.analysis import baseline, differences
from reportgen.analysis.calibration import calibrate
from reportgen.analysis.curves import curves_of
from reportgen.analysis.label_estimates import counts_of, estimate_classes, estimate_labels
from reportgen.analysis.metrics.declaration import LabelMetric
from reportgen.analysis.metrics.scores import BRIER, BRIER_SKILL, ROC_AUC
from reportgen.analysis.scoring import brier_skill
from reportgen.analysis.study import Entrant, Study
from reportgen.analysis.thresholds import Sweep, treat_all
from reportgen.evaluation import Baseline, Calibration, ClassResult, Confusion, Metrics, Model, Rule, VsBaseline

CURVE_POINTS, CLASS_CURVE_POINTS = 250, 40
CLASSES_WITH_CURVES = 12


def assess_model(study: Study, index: int, curved: set[int]) -> Model:
    """The rank is set once every model is assessed."""
    entrant = study.entrants[index]
    metrics, per_class, calibration = _measure(study, entrant, curved)
    ranked = entrant.scoring and entrant.scoring.overall
    return Model(
        name=study.names[index],
        rank=1,
        metrics=metrics,
        vs_baseline=_judge(study, index),
        per_class=per_class,
        confusion=_confusion(study, entrant),
        curves=curves_of(ranked.ranking, CURVE_POINTS) if ranked else None,
        thresholds=Sweep(study, entrant).analyse() if ranked and study.task.positive is not None else None,
        calibration=calibration,
    )


def assess_baseline(study: Study, models: list[Model]) -> Baseline:
    actual, task = study.actual, study.task
    metrics, per_class, _ = _measure(study, study.baseline(actual, any(study.scorings)), set())
    label = baseline.majority(actual, task)
    best_rule = Rule(None, metrics[study.lead.key].value)
    if isinstance(study.lead, LabelMetric):
        rules = baseline.constant_rules(study.lead, actual, task)
        best = next(iter(rules), label)
        best_rule = Rule(study.classes[best], rules.get(best))
    decides = task.positive is not None and any(m.thresholds and m.thresholds.net_benefit for m in models)
    return Baseline(
        label=study.classes[label],
        null_error_rate=float((study.rows - actual[label]) / study.rows),
        metrics=metrics,
        per_class=per_class,
        best_rule=best_rule,
        treat_all=treat_all(float(actual[task.positive] / study.rows)) if decides else None,
    )


def classes_worth_a_curve(study: Study) -> set[int]:
    """Beyond two classes: all of a few, or those that the models rank worst on average."""
    if study.task.positive is not None:
        return set()
    aucs: dict[int, list[float]] = {}
    for scoring in filter(None, study.scorings):
        for label, ranked in scoring.classes.items():
            aucs.setdefault(label, []).append(ranked.metrics[ROC_AUC.key].value)
    return set(sorted(aucs, key=lambda label: float(np.mean(aucs[label])))[:CLASSES_WITH_CURVES])


def _measure(study: Study, entrant: Entrant, curved: set[int]) -> tuple[Metrics, list[ClassResult], Calibration | None]:
    task, catalogue, alpha = study.task, study.catalogue, study.alpha
    tally, scoring = entrant.tally, entrant.scoring
    metrics: Metrics = {}
    per_class: list[Metrics] = [{} for _ in study.classes]
    curves, calibration = {}, None
    if tally.confusion is not None:
        metrics |= estimate_labels(tally.confusion, task, list(catalogue.labels.values()), alpha)
        per_class = estimate_classes(tally.confusion, task, catalogue, alpha)
        if task.positive is not None:  # one number, one interval
            per_class[task.positive] = {key: metrics[key] for key in per_class[task.positive]}
    if scoring:
        metrics |= scoring.estimates(entrant.variances, alpha)
        for label in range(task.classes) if task.positive is None else ():
            per_class[label] |= scoring.class_estimates(label, alpha)
        curves = {k: curves_of(scoring.classes[k].ranking, CLASS_CURVE_POINTS) for k in curved & {*scoring.classes}}
        if scoring.has(BRIER.key) and (reference := study.baseline(tally.scored, True).scoring):
            metrics[BRIER_SKILL.key] = brier_skill(scoring, reference, alpha)
    if tally.forecasts is not None:
        calibration, of_calibration = calibrate(tally.forecasts, task.positive is not None, alpha)
        metrics |= of_calibration
    classes = [ClassResult(name, per_class[label], curves.get(label)) for label, name in enumerate(study.classes)]
    return metrics, classes, calibration


def _judge(study: Study, index: int) -> VsBaseline:
    confusion, lead, task = study.tally.models[index].confusion, study.lead, study.task
    if isinstance(lead, LabelMetric) and confusion is not None:
        label, gap = baseline.against_constants(confusion, lead, task, study.alpha)
        rival = study.classes[label]
    else:
        rival, gap = None, study.score_difference(lead.key, index, None) or differences.UNDEFINED
    counts = None if confusion is None else counts_of(confusion, task)
    return baseline.judge(gap, rival, lead, counts, study.rows, task, study.alpha)


def _confusion(study: Study, entrant: Entrant) -> Confusion | None:
    cells = entrant.tally.confusion
    if cells is None:
        return None
    actual, predicted = study.task.labels(cells.keys, 2)
    return Confusion(actual.tolist(), predicted.tolist(), cells.mass.tolist())

"""Everything that is reported about one model, or about the baseline."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from reportgen.analysis.comparisons.baseline import constant_rules, label_verdicts
from reportgen.analysis.estimates.cohort import Cohort
from reportgen.analysis.estimates.label_estimates import estimate_classes
from reportgen.analysis.estimates.skill import brier_skill
from reportgen.analysis.metrics.declaration import LabelMetric
from reportgen.analysis.metrics.labels import EXPECTED_COST, PREVALENCE
from reportgen.analysis.metrics.scores import BRIER, BRIER_SKILL, ROC_AUC
from reportgen.analysis.results.calibration import Effects, calibrate
from reportgen.analysis.results.curves import curves_of
from reportgen.analysis.results.parts import folds_of, slices_of
from reportgen.analysis.results.referral import referral
from reportgen.analysis.results.thresholds import Sweep, treat_all
from reportgen.analysis.results.verdict import judge
from reportgen.analysis.study import Study
from reportgen.analysis.tallies.baseline import majority
from reportgen.analysis.tallies.tally import ModelTally, forecasts_of
from reportgen.evaluation import Baseline, Calibration, ClassResult, Confusion, Estimate, Metrics, Model, Rule

CURVE_POINTS, CLASS_CURVE_POINTS = 250, 40
CLASSES_WITH_CURVES = 12
ROUGH_BELOW = 15  # rows in a typical class; then averages over the classes cover too little


def assess_model(study: Study, cohort: Cohort, rank: int, curved: set[int]) -> Model:
    metrics, calibration = _measure(study, cohort)
    if study.task.positive is None and np.median(study.class_sizes[study.class_sizes > 0]) < ROUGH_BELOW:
        rough = (key for key, own in metrics.items() if own.defined and study.catalogue.all[key].needs_large_classes)
        metrics = metrics | {key: structs.replace(metrics[key], rough=True) for key in rough}
    ranked, mistakes = cohort.scores and cohort.scores.overall, study.tally.mistakes[cohort.model]
    thresholds = Sweep(study, cohort).analyse() if ranked and study.task.positive is not None else None
    folds, fold_spread = folds_of(study, cohort, "fold")
    repeats, repeat_spread = folds_of(study, cohort, "repeat")
    return Model(
        name=study.names[cohort.model],
        rank=rank,
        metrics=metrics,
        vs_baseline=judge(study, cohort),
        per_class=_per_class(study, cohort, metrics, curved),
        confusion=_confusion(study, cohort),
        curves=curves_of(ranked.ranking, CURVE_POINTS) if ranked else None,
        thresholds=thresholds,
        calibration=calibration,
        slices=slices_of(study, cohort),
        folds=folds,
        fold_spread=fold_spread,
        repeats=repeats,
        repeat_spread=repeat_spread,
        mistakes=mistakes.named(study.outcome_name) if mistakes else [],
        unscored=cohort.unscored,
        operating_point=study.points.get(cohort.model),
        referral=referral(study, cohort, thresholds.in_use if thresholds else None),
    )


def assess_baseline(study: Study, models: list[Model]) -> Baseline:
    actual, task = study.actual, study.task
    answer, with_scores = majority(actual, task), any(cohort.scores for cohort in study.models)
    cohort = by_label = study.baseline(actual, with_scores)
    if study.lead.key == EXPECTED_COST and cohort.labels:
        answer = int(constant_rules(study.catalogue.labels[EXPECTED_COST], cohort.labels)[0][0].argmax())
        cohort = by_label = study.constant(actual, answer, task, with_scores)
    metrics, _ = _measure(study, cohort)
    if task.label_sets is not None:  # beyond exact matches, each label has its own majority
        usual = task.by_class(actual) > study.rows / 2
        wider = replace(task, label_sets=np.vstack([task.label_sets, usual]))
        by_label = study.constant(np.r_[actual, 0], task.outcomes, wider, cohort.scores is not None)
        exact = (key for key, metric in study.catalogue.labels.items() if metric.is_by_rows_right)
        metrics = by_label.estimates() | {key: metrics[key] for key in exact}
    best_rule = Rule(None, metrics[study.lead.key].value)
    if isinstance(study.lead, LabelMetric) and cohort.labels:
        rules = constant_rules(study.lead, cohort.labels)
        best_rule = Rule(study.name_of(rules[0][0]), rules[0][1]) if rules else Rule(None, None)
    decides = task.positive is not None and any(m.thresholds and m.thresholds.net_benefit for m in models)
    return Baseline(
        label=study.name_of(task.classes_in(answer)),
        null_error_rate=cohort.null_error_rate,
        metrics=metrics,
        per_class=_per_class(study, by_label, metrics, set()),
        best_rule=best_rule,
        treat_all=treat_all(float(actual[task.positive] / study.rows)) if decides else None,
    )


def classes_worth_a_curve(study: Study) -> set[int]:
    """Outside a binary task: all of a few, or those that the models rank worst on average."""
    aucs: dict[int, list[float]] = {}
    for cohort in study.models if study.task.positive is None else ():
        for label, ranked in cohort.scores.classes.items() if cohort.scores else ():
            aucs.setdefault(label, []).append(ranked.metrics[ROC_AUC.key].value)
    return set(sorted(aucs, key=lambda label: float(np.mean(aucs[label])))[:CLASSES_WITH_CURVES])


def _measure(study: Study, cohort: Cohort) -> tuple[Metrics, Calibration | None]:
    tally, scores, metrics = cohort.tally, cohort.scores, cohort.estimates()
    reference = study.baseline(tally.scored, True).scores if scores and scores.has(BRIER.key) else None
    if scores and reference and not study.task.has_given_shares:  # it stands among the test set's calibration
        metrics[BRIER_SKILL.key] = brier_skill(scores, reference)
    if (in_use := study.options.prevalence) and PREVALENCE.key in metrics:
        metrics[PREVALENCE.key] = Estimate(in_use, in_use, in_use)
    tally = tally if cohort.model < 0 else study.calibrated[cohort.model]
    if (forecasts := forecasts_of(tally, study.task)) is None or not forecasts.total:
        return metrics, None
    of_one_class = study.task.kind != "multiclass"
    calibration, of_calibration = calibrate(forecasts, of_one_class, _effects(study, tally), study.alpha)
    return metrics | of_calibration, calibration


def _effects(study: Study, tally: ModelTally) -> Effects:
    rows, residuals = float(tally.scored.sum()), tally.residuals
    if study.task.label_sets is not None:
        level = residuals["level"]
        together = (level.squares - level.total**2 / rows) / max(residuals["squares"].total, 1e-300)
        effect = max(together, 1) * level.design_effect(rows, tally.clusters, study.alpha)
        return Effects(effect, effect, max(effect, tally.clusters.typical_row if tally.clusters else 1))
    if tally.clusters is None:
        return Effects()
    of_level, of_slope = (own.design_effect(rows, tally.clusters, study.alpha) for own in residuals.values())
    return Effects(of_level, max(of_level, of_slope), max(of_level, of_slope, tally.clusters.typical_row))


def _per_class(study: Study, cohort: Cohort, overall: Metrics, curved: set[int]) -> list[ClassResult]:
    task, labels, scores = study.task, cohort.labels, cohort.scores
    estimates = estimate_classes(labels, study.catalogue.per_class) if labels else [{} for _ in study.classes]
    if task.positive is not None:  # one number, one interval
        estimates[task.positive] = {key: overall[key] for key in estimates[task.positive]}
        return [ClassResult(name, metrics) for name, metrics in zip(study.classes, estimates, strict=True)]
    by_label = labels if task.label_sets is not None else None
    verdicts = label_verdicts(by_label) if by_label else None

    def result(label: int) -> ClassResult:
        ranked = scores.classes.get(label) if scores and label in curved else None
        c = by_label and by_label.table
        return ClassResult(
            label=study.classes[label],
            metrics=estimates[label] | (scores.class_estimates(label) if scores else {}),
            curves=ranked and curves_of(ranked.ranking, CLASS_CURVE_POINTS),
            cells=(float(c.tp[label]), float(c.fn[label]), float(c.fp[label]), float(c.tn[label])) if c else None,
            verdict=verdicts[label] if verdicts else None,
        )

    return [result(label) for label in range(task.classes)]


def _confusion(study: Study, cohort: Cohort) -> Confusion | None:
    if cohort.labels is None or study.task.label_sets is not None:
        return None
    actual, predicted = cohort.labels.outcomes
    return Confusion(actual.tolist(), predicted.tolist(), cohort.labels.weight.tolist())

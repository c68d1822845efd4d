"""Everything that is reported about one model, or about the baseline."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.estimates import differences
from reportgen.analysis.estimates.entrant import Entrant
from reportgen.analysis.estimates.label_estimates import estimate_classes
from reportgen.analysis.estimates.skill import brier_skill
from reportgen.analysis.findings import contests
from reportgen.analysis.findings.calibration import calibrate
from reportgen.analysis.findings.curves import curves_of
from reportgen.analysis.findings.slices import folds_of, slices_of
from reportgen.analysis.findings.thresholds import Sweep, treat_all
from reportgen.analysis.metrics.declaration import LabelMetric
from reportgen.analysis.metrics.labels import BALANCED_ACCURACY
from reportgen.analysis.metrics.scores import BRIER, BRIER_SKILL, ROC_AUC
from reportgen.analysis.stats.significance import rows_to_settle
from reportgen.analysis.study import Study
from reportgen.analysis.tallies.baseline import majority
from reportgen.evaluation import Baseline, Calibration, ClassResult, Confusion, Metrics, Model, Rule, Spread, VsBaseline

CURVE_POINTS, CLASS_CURVE_POINTS = 250, 40
CLASSES_WITH_CURVES = 12


def assess_model(study: Study, index: int, curved: set[int]) -> Model:
    """The rank is set once every model is assessed."""
    entrant, mistakes = study.entrants[index], study.tally.mistakes[index]
    metrics, calibration = _measure(study, entrant)
    ranked = entrant.scoring and entrant.scoring.overall
    folds, fold_spread = folds_of(study, index, "fold")
    repeats, repeat_spread = folds_of(study, index, "repeat")
    return Model(
        name=study.names[index],
        rank=1,
        metrics=metrics,
        vs_baseline=_judge(study, index, metrics, repeat_spread.get(study.lead.key)),
        per_class=_per_class(study, entrant, metrics, curved),
        confusion=_confusion(study, entrant),
        curves=curves_of(ranked.ranking, CURVE_POINTS) if ranked else None,
        thresholds=Sweep(study, entrant).analyse() if ranked and study.task.positive is not None else None,
        calibration=calibration,
        slices=slices_of(study, index),
        folds=folds,
        fold_spread=fold_spread,
        repeats=repeats,
        repeat_spread=repeat_spread,
        mistakes=mistakes.named(study.answer_name) if mistakes else [],
        unscored=entrant.unscored,
    )


def assess_baseline(study: Study, models: list[Model]) -> Baseline:
    actual, task = study.actual, study.task
    entrant = by_label = study.baseline(actual, any(entrant.scoring for entrant in study.entrants))
    metrics, _ = _measure(study, entrant)
    if task.label_sets is not None:  # beyond exact matches, each label has its own majority
        usual = task.by_class(actual) > study.rows / 2
        wider = replace(task, label_sets=np.vstack([task.label_sets, usual]))
        by_label = study.constant(np.r_[actual, 0], task.answers, wider, entrant.scoring is not None)
        exact = ("accuracy", "error_rate", "errors_avoided")
        metrics = by_label.estimates() | {key: metrics[key] for key in exact}
    best_rule = Rule(None, metrics[study.lead.key].value)
    if isinstance(study.lead, LabelMetric) and entrant.evidence:
        rules = contests.constant_rules(study.lead, entrant.evidence)
        best_rule = Rule(study.name_of(rules[0][0]), rules[0][1]) if rules else Rule(None, None)
    decides = task.positive is not None and any(m.thresholds and m.thresholds.net_benefit for m in models)
    return Baseline(
        label=study.name_of(task.classes_in(majority(actual, task))),
        null_error_rate=entrant.null_error_rate,
        metrics=metrics,
        per_class=_per_class(study, by_label, metrics, set()),
        best_rule=best_rule,
        treat_all=treat_all(float(actual[task.positive] / study.rows)) if decides else None,
    )


def classes_worth_a_curve(study: Study) -> set[int]:
    """Outside a binary task: all of a few, or those that the models rank worst on average."""
    aucs: dict[int, list[float]] = {}
    for entrant in study.entrants if study.task.positive is None else ():
        for label, ranked in entrant.scoring.classes.items() if entrant.scoring else ():
            aucs.setdefault(label, []).append(ranked.metrics[ROC_AUC.key].value)
    return set(sorted(aucs, key=lambda label: float(np.mean(aucs[label])))[:CLASSES_WITH_CURVES])


def _measure(study: Study, entrant: Entrant) -> tuple[Metrics, Calibration | None]:
    tally, scoring, metrics = entrant.tally, entrant.scoring, entrant.estimates()
    if scoring and scoring.has(BRIER.key) and (reference := study.baseline(tally.scored, True).scoring):
        metrics[BRIER_SKILL.key] = brier_skill(scoring, reference)
    if entrant.forecasts is None or not entrant.forecasts.total:
        return metrics, None
    effects = (
        sums.design_effect(entrant.forecasts.total, tally.units, study.alpha) for sums in tally.residuals.values()
    )
    binary = study.task.positive is not None
    calibration, of_calibration = calibrate(entrant.forecasts, binary, max(effects, default=1), study.alpha)
    return metrics | of_calibration, calibration


def _per_class(study: Study, entrant: Entrant, overall: Metrics, curved: set[int]) -> list[ClassResult]:
    task, evidence, scoring = study.task, entrant.evidence, entrant.scoring
    estimates = estimate_classes(evidence, study.catalogue.per_class) if evidence else [{} for _ in study.classes]
    if task.positive is not None:  # one number, one interval
        estimates[task.positive] = {key: overall[key] for key in estimates[task.positive]}
        return [ClassResult(name, metrics) for name, metrics in zip(study.classes, estimates, strict=True)]
    by_label = evidence if task.label_sets is not None else None
    verdicts = contests.label_verdicts(by_label) if by_label else None

    def result(label: int) -> ClassResult:
        ranked = scoring.classes.get(label) if scoring and label in curved else None
        c = by_label and by_label.counts
        return ClassResult(
            label=study.classes[label],
            metrics=estimates[label] | (scoring.class_estimates(label) if scoring else {}),
            curves=ranked and curves_of(ranked.ranking, CLASS_CURVE_POINTS),
            cells=(float(c.tp[label]), float(c.fn[label]), float(c.fp[label]), float(c.tn[label])) if c else None,
            verdict=verdicts[label] if verdicts else None,
        )

    return [result(label) for label in range(task.classes)]


def _judge(study: Study, index: int, metrics: Metrics, repeats: Spread | None) -> VsBaseline:
    evidence, lead = study.entrants[index].evidence, study.lead
    if isinstance(lead, LabelMetric) and evidence:
        contest = contests.against_constants(evidence, lead)
        gap, rival = contest.gap, study.name_of(contest.rival)
    else:
        gap, rival = study.score_difference(lead.key, index, None) or differences.UNDEFINED, None
    own, ahead = metrics[lead.key].value, gap.estimate.value
    if repeats and own is not None and ahead is not None and repeats.lowest <= own - ahead <= repeats.highest:
        gap = gap.across_repeats([repeats], study.alpha)  # the repeats disagree, so pooling them proves too much
    verdict = contests.verdict(gap, lead.sign, study.alpha)
    return VsBaseline(
        verdict=verdict,
        p_value=gap.p_value,
        nir_p_value=evidence and contests.nir_p_value(evidence),
        break_even_cost_ratios=evidence and contests.break_even(evidence),
        rival=rival,
        rows_to_settle=rows_to_settle(study.rows, gap.z, study.alpha) if verdict == "inconclusive" else None,
        above_chance=[] if verdict == "better" else _above_chance(study, study.entrants[index]),
    )


def _above_chance(study: Study, entrant: Entrant) -> list[str]:
    """By the tests that would give the verdict if these metrics led."""
    keys, evidence, scoring = [], entrant.evidence, entrant.scoring
    if evidence and BALANCED_ACCURACY.key in study.catalogue.labels:
        gap = contests.against_constants(evidence, BALANCED_ACCURACY).gap
        if contests.verdict(gap, BALANCED_ACCURACY.sign, study.alpha) == "better":
            keys.append(BALANCED_ACCURACY.key)
    if scoring and scoring.has(ROC_AUC.key) and scoring.uncertain(ROC_AUC.key).estimate(study.alpha).is_above(0.5):
        keys.append(ROC_AUC.key)
    return keys


def _confusion(study: Study, entrant: Entrant) -> Confusion | None:
    if entrant.evidence is None or study.task.label_sets is not None:
        return None
    actual, predicted = entrant.evidence.answers
    return Confusion(actual.tolist(), predicted.tolist(), entrant.evidence.mass.tolist())

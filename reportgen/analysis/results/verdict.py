"""A model against the baseline."""

from reportgen.analysis.comparisons import compare
from reportgen.analysis.comparisons.differences import UNDEFINED
from reportgen.analysis.estimates.cohort import Cohort
from reportgen.analysis.estimates.label_estimates import effect_on
from reportgen.analysis.estimates.label_sample import LabelSample
from reportgen.analysis.metrics.labels import ACCURACY, BALANCED_ACCURACY
from reportgen.analysis.metrics.scores import ROC_AUC
from reportgen.analysis.stats.significance import binomial_tail, rows_to_settle
from reportgen.analysis.study import Study
from reportgen.evaluation import VsBaseline


def judge(study: Study, model: Cohort) -> VsBaseline:
    gap = compare(study, study.lead, model, "baseline") or UNDEFINED
    verdict = gap.verdict(study.lead, study.alpha)
    return VsBaseline(
        verdict=verdict,
        p_value=gap.p_value,
        nir_p_value=model.labels and _nir_p_value(model.labels),
        break_even_cost_ratios=model.labels and _break_even(model.labels),
        rival=None if gap.rule is None else study.name_of(gap.rule),
        rows_to_settle=rows_to_settle(study.rows, gap.z, study.alpha) if verdict == "inconclusive" else None,
        above_chance=[] if verdict == "better" else _above_chance(study, model),
        scope=gap.scope(study.alpha),
        p_for_methods=gap.p_for_methods,
    )


def _above_chance(study: Study, model: Cohort) -> list[str]:
    """By the tests that would give the verdict if these metrics led."""
    metrics = (metric for metric in (BALANCED_ACCURACY, ROC_AUC) if metric.key in study.catalogue.all)
    gaps = ((metric, compare(study, metric, model, "baseline")) for metric in metrics)
    return [metric.key for metric, gap in gaps if gap and gap.verdict(metric, study.alpha) == "better"]


def _nir_p_value(labels: LabelSample) -> float:
    """caret's one-sided binomial test of accuracy against the no-information rate."""
    c, effect = labels.table, effect_on(ACCURACY, labels)
    return float(binomial_tail(c.right / effect, c.rows / effect, min(float(c.commonest / c.rows), 1)))


def _break_even(labels: LabelSample) -> tuple[float, float | None] | None:
    """The cost of a miss, in false alarms, between which the model beats both constant rules."""
    c, positive = labels.table, labels.task.positive
    if positive is None:
        return None
    tp, fn = float(c.tp[positive]), float(c.fn[positive])
    tn, fp = float(c.tp[1 - positive]), float(c.fn[1 - positive])
    return None if tp * tn <= fp * fn else (fp / tp, tn / fn if fn else None)

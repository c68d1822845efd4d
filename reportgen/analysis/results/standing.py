"""Model against model: every pair with Holm's correction, and whether a winner is established."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis.comparisons import compare, differences
from reportgen.analysis.comparisons.differences import Difference
from reportgen.analysis.comparisons.models import only_right
from reportgen.analysis.comparisons.training import across_folds, is_cross_validated, standard_error
from reportgen.analysis.metrics.labels import ERROR_RATE
from reportgen.analysis.metrics.scores import ROC_AUC
from reportgen.analysis.stats.intervals import z_score
from reportgen.analysis.stats.selection import winners_errors
from reportgen.analysis.stats.significance import holm, rows_to_settle
from reportgen.analysis.study import Study
from reportgen.evaluation import Comparison, Estimate, Model, Standing

type Pair = tuple[int, int]


def compare_models(study: Study, models: Sequence[Model]) -> tuple[list[Comparison], Standing | None]:
    comparisons: list[Comparison] = []
    standing = None
    for key in dict.fromkeys([study.lead.key, ERROR_RATE.key, ROC_AUC.key]):
        metric = study.catalogue.all[key]
        found = {(a, b): compare(study, metric, study.models[a], study.models[b]) for a, b in study.pairs}
        gaps = {pair: gap for pair, gap in found.items() if gap}
        adjusted = dict(zip(gaps, holm([gap.p_value for gap in gaps.values()]), strict=True))
        for (a, b), gap in gaps.items():
            fixed, broken = only_right(study, a, b) if metric.is_by_rows_right else (None, None)
            names = study.names[a], study.names[b]
            verdict = replace(gap, p_value=adjusted[a, b]).verdict(metric, study.alpha)
            comparisons.append(
                Comparison(
                    *names, key, gap.estimate, gap.p_value, adjusted[a, b], fixed, broken, verdict, gap.p_for_methods
                )
            )
        if key == study.lead.key and gaps:
            standing = _standing(study, models, gaps)
    return comparisons, standing


def ranks(values: Sequence[float], sign: int) -> list[int]:
    """From 1. Equal values share a rank, and an undefined one comes last."""
    merits = np.nan_to_num(sign * np.array(values), nan=-np.inf)
    return [1 + int((merits > merit + 1e-12).sum()) for merit in merits]


def _standing(study: Study, models: Sequence[Model], gaps: dict[Pair, Difference]) -> Standing:
    """To beat each rival at alpha is to be the best at alpha: an intersection-union test needs no correction.

    Short of that, to rule one rival out does need it, since the leader is the luckiest of all the others.
    """
    leader, *rest = sorted(range(len(models)), key=lambda index: models[index].rank)
    tests = {other: gaps.get((min(leader, other), max(leader, other)), differences.UNDEFINED) for other in rest}
    left_out = [model.left_out_of(study.lead) for model in study.models]

    def level_at(alpha: float) -> list[int]:
        wins = {other: "better" if leader < other else "worse" for other in rest}
        return [o for o in rest if tests[o].verdict(study.lead, alpha) != wins[o] or left_out[leader] > left_out[o]]

    unbeaten = level_at(study.alpha)
    level = level_at(study.alpha * min(2 / len(rest), 1)) if unbeaten else []
    can_settle = unbeaten and not any(left_out[model] for model in (leader, *unbeaten))
    return Standing(
        leader=study.names[leader],
        established=not unbeaten,
        level_with=[study.names[other] for other in level],
        rows_to_settle=rows_to_settle(study.rows, tests[level[0]].z, study.alpha) if can_settle else None,
        allowing_for_selection=_allowing_for_selection(study, models, gaps),
        scope="methods" if all(test.scope(study.alpha) == "methods" for test in tests.values()) else "fitted models",
    )


def _allowing_for_selection(study: Study, models: Sequence[Model], gaps: dict[Pair, Difference]) -> Estimate | None:
    """The value loses its expected overstatement, and the unfavourable end moves out. The other end stays.

    It is about the fitted models, except under cross-validation, which has none.
    """
    lead, alpha, z = study.lead, study.alpha, z_score(study.alpha)
    estimates = {i: across_folds(study, lead, study.models[i], own.metrics[lead.key]) for i, own in enumerate(models)}
    if not (rivals := {index: own for index, estimate in estimates.items() if (own := estimate.defined)}):
        return None
    errors, gap_errors = np.array([standard_error(estimates[i], alpha) for i in rivals]), np.zeros((len(models),) * 2)
    is_of_methods = is_cross_validated(study)
    for (a, b), gap in gaps.items():
        estimate = gap.estimate if is_of_methods else gap.on_rows or gap.estimate
        gap_errors[a, b] = gap_errors[b, a] = standard_error(estimate, alpha)
    values = lead.sign * np.array([own.value for own in rivals.values()])
    draws = winners_errors(values, errors, gap_errors[np.ix_(list(rivals), list(rivals))])
    value, low, high = list(rivals.values())[values.argmax()]
    worst, best = (low, high)[:: lead.sign]
    towards_worst = (worst - value) / z  # a standard error on that side, which keeps the interval's skew
    bias, reach = max(float(draws.mean()), 0), max(float(np.quantile(draws, 1 - alpha / 2)), z)
    fair, worst = np.clip(value + towards_worst * np.array([bias, reach]), *lead.range).tolist()
    return Estimate.around(fair, *sorted((worst, best)))

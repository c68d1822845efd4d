"""Model against model: paired tests with Holm's correction, and whether a winner is established."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis.comparisons import compare, differences
from reportgen.analysis.comparisons.differences import Difference
from reportgen.analysis.comparisons.models import only_right
from reportgen.analysis.metrics.labels import ERROR_RATE
from reportgen.analysis.metrics.scores import ROC_AUC
from reportgen.analysis.stats.significance import holm, rows_to_settle
from reportgen.analysis.study import Study
from reportgen.evaluation import Comparison, Model, Standing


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
                Comparison(*names, key, gap.estimate, gap.p_value, adjusted[a, b], fixed, broken, verdict)
            )
        if key == study.lead.key and gaps:
            standing = _standing(study, models, gaps, adjusted)
    return comparisons, standing


def ranks(values: Sequence[float], sign: int) -> list[int]:
    """From 1. Equal values share a rank, and an undefined one comes last."""
    merits = np.nan_to_num(sign * np.array(values), nan=-np.inf)
    return [1 + int((merits > merit + 1e-12).sum()) for merit in merits]


def _standing(
    study: Study,
    models: Sequence[Model],
    gaps: dict[tuple[int, int], Difference],
    adjusted: dict[tuple[int, int], float],
) -> Standing:
    leader, *rest = sorted(range(len(models)), key=lambda index: models[index].rank)
    pairs = {other: (min(leader, other), max(leader, other)) for other in rest}

    def is_beaten(other: int) -> bool:
        gap = gaps.get(pairs[other], differences.UNDEFINED).estimate.value or 0
        ahead = gap * study.lead.sign * (1 if leader < other else -1) > 0
        skips_more = study.models[leader].left_out_of(study.lead) > study.models[other].left_out_of(study.lead)
        return ahead and adjusted[pairs[other]] < study.alpha and not skips_more

    level = [other for other in rest if not is_beaten(other)]
    needed = None
    if (
        level
        and not any(study.models[model].left_out_of(study.lead) for model in (leader, *level))
        and (gap := gaps.get(pairs[level[0]]))
    ):
        still_open = max(sum(p >= study.alpha for p in adjusted.values()), 1)
        needed = rows_to_settle(study.rows, gap.z, study.alpha / still_open)
    return Standing(study.names[leader], not level, [study.names[other] for other in level], needed)

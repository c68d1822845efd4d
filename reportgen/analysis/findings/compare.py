"""Model against model: paired tests with Holm's correction, and whether a winner is established."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.estimates import differences
from reportgen.analysis.estimates.differences import Difference
from reportgen.analysis.estimates.evidence import Evidence, Shares
from reportgen.analysis.metrics.declaration import LabelMetric
from reportgen.analysis.metrics.labels import BY_ROWS_RIGHT, ERROR_RATE
from reportgen.analysis.metrics.scores import ROC_AUC
from reportgen.analysis.stats.significance import holm, rows_to_settle
from reportgen.analysis.study import Study
from reportgen.evaluation import Comparison, Model, Standing
from reportgen.predictions import Floats


def compare_models(study: Study, models: Sequence[Model]) -> tuple[list[Comparison], Standing | None]:
    comparisons: list[Comparison] = []
    standing = None
    for key in dict.fromkeys([study.lead.key, ERROR_RATE.key, ROC_AUC.key]):
        gaps = {}
        for a, b in study.pairs:
            if gap := _difference(study, key, a, b):
                spreads = (models[index].repeat_spread.get(key) for index in (a, b))
                gaps[a, b] = gap.across_repeats(spreads, study.alpha).within(study.catalogue.all[key])
        adjusted = dict(zip(gaps, holm([gap.p_value for gap in gaps.values()]), strict=True))
        for (a, b), gap in gaps.items():
            only = _only_right(study, a, b) if key in BY_ROWS_RIGHT else (None, None)
            names = study.names[a], study.names[b]
            comparisons.append(Comparison(*names, key, gap.estimate, gap.p_value, adjusted[a, b], *only))
        if key == study.lead.key and gaps:
            standing = _standing(study, models, gaps, adjusted)
    return comparisons, standing


def ranks(values: Sequence[float | None], sign: int) -> list[int]:
    """From 1. Equal values share a rank, and an undefined one comes last."""
    merits = np.array([-np.inf if value is None else sign * value for value in values])
    return [1 + int((merits > merit + 1e-12).sum()) for merit in merits]


def _only_right(study: Study, a: int, b: int) -> tuple[float, float]:
    both = study.tally.both_right
    assert both is not None
    return round(float(both[a, a] - both[a, b]), 9), round(float(both[b, b] - both[a, b]), 9)


def _difference(study: Study, key: str, a: int, b: int) -> Difference | None:
    metric, task = study.catalogue.all[key], study.task
    if not isinstance(metric, LabelMetric):
        lacks = study.unscored(metric, a) or study.unscored(metric, b)
        return (study.scored_by_all if lacks else study).score_difference(key, a, b)
    first, second = study.entrants[a].evidence, study.entrants[b].evidence
    if first is None or second is None:
        return None
    cells = study.tally.joint.get((a, b))
    joint = cells and Evidence(cells, study.units, task, study.alpha, models=2)
    if key in BY_ROWS_RIGHT:
        only = _only_right(study, a, b)[:: metric.sign]
        return differences.of_disagreements(only[0], only[1], study.rows, _effect(joint) if joint else 1, study.alpha)
    assert joint is not None
    draws = joint.resample(lambda x, y: metric(x) - metric(y), differences.CAUTIOUS_PRIOR)
    gap = differences.of_draws(float(metric(first.counts) - metric(second.counts)), draws, task, study.alpha)
    return gap.resting_on(joint.units_in(joint.answers[1] != joint.answers[2]), study.alpha)


def _effect(joint: Evidence) -> float:
    """The design effect on the difference in rows right."""
    first, second = joint.answers[1:] == joint.answers[0]

    def shares(mass: Floats) -> Shares:
        return mass @ (first & ~second), mass @ (second & ~first), mass.sum(-1)

    return float(joint.design_effect(shares))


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
        skips_more = study.unscored(study.lead, leader) > study.unscored(study.lead, other)
        return ahead and adjusted[pairs[other]] < study.alpha and not skips_more

    level = [other for other in rest if not is_beaten(other)]
    needed = None
    if (
        level
        and not any(study.unscored(study.lead, model) for model in (leader, *level))
        and (gap := gaps.get(pairs[level[0]]))
    ):
        still_open = max(sum(p >= study.alpha for p in adjusted.values()), 1)
        needed = rows_to_settle(study.rows, gap.z, study.alpha / still_open)
    return Standing(study.names[leader], not level, [study.names[other] for other in level], needed)

"""Metrics that tell one mistake from another: by what it costs, or by how far off it is on a scale."""

from collections.abc import Callable
from functools import partial

import numpy as np

from reportgen.analysis.metrics.declaration import LabelMetric, Ratio
from reportgen.analysis.metrics.labels import EXPECTED_COST
from reportgen.analysis.metrics.table import Table
from reportgen.formatting import exact
from reportgen.predictions import Floats


def _with_blank(losses: Floats) -> Floats:
    """A blank prediction is the worst mistake that its row allows."""
    return np.c_[losses, losses.max(axis=1)]


def _mean_of(losses: Floats) -> Callable[[Table], Ratio]:
    return lambda c: Ratio(c.total(lambda truth, predicted: losses[truth, predicted]), c.rows)


def _kappa_of(losses: Floats) -> Callable[[Table], Ratio]:
    def ratio(c: Table) -> Ratio:
        by_chance = (c.actual @ losses[:, :-1] * c.predicted).sum(-1) + c.actual @ losses[:, -1] * c.blank.sum(-1)
        return Ratio(by_chance - c.rows * _mean_of(losses)(c).part, by_chance)

    return ratio


def expected_cost(costs: Floats, positive: int | None) -> LabelMetric:
    formula, with_blanks, when = "sum over the cells of rows × cost / rows", None, "by the given matrix"
    if positive is not None and not costs.diagonal().any():
        miss, alarm = exact(costs[positive, 1 - positive]), exact(costs[1 - positive, positive])
        formula = f"({miss} × FN + {alarm} × FP) / (TP + FN + FP + TN)"
        with_blanks = f"({miss} × (FN + BP) + {alarm} × (FP + BN)) / (TP + FN + FP + TN + BP + BN)"
        when = f"when a miss costs {miss} and a false alarm {alarm}"
    return LabelMetric(
        key=EXPECTED_COST,
        title="Expected cost",
        family="overall",
        formula=formula,
        with_blanks=with_blanks,
        meaning=f"The mean cost per row, {when}.",
        use="When the costs are known, this is the number to decide by.",
        unit="number",
        higher_is_better=False,
        range=(float(costs.min()), float(costs.max())),
        ratio=_mean_of(_with_blank(costs)),
        depends_on="cells",
    )


def of_a_scale(classes: int) -> list[LabelMetric]:
    steps = _with_blank(np.abs(np.subtract.outer(np.arange(classes), np.arange(classes))).astype(float))
    near = (steps <= 1) & (np.arange(classes + 1) < classes)
    metric = partial(LabelMetric, family="overall", depends_on="cells")
    kappas = [
        metric(
            key=f"kappa_{kind}",
            title=f"{kind.capitalize()} weighted kappa",
            formula=f"1 − mean {distance} / the same by chance",
            meaning="Cohen’s kappa for a scale, where a far miss counts for more than a near one. 0 is chance.",
            use=use,
            unit="number",
            range=(-1, 1),
            undefined_when="only one class is true or predicted",
            ratio=_kappa_of(steps**power),
        )
        for kind, power, distance, use in (
            ("linear", 1, "distance", "Use it when two steps off is twice as bad as one."),
            ("quadratic", 2, "squared distance", "Use it when two steps off is four times as bad as one."),
        )
    ]
    return [
        metric(
            key="mae",
            title="Mean absolute error",
            synonyms="MAE",
            formula="mean of |predicted − actual|, in steps of the scale",
            meaning="How many steps off a prediction is, on average.",
            use="Read it against always predicting the median class, which is the best constant answer.",
            unit="number",
            higher_is_better=False,
            range=(0, classes - 1),
            ratio=_mean_of(steps),
        ),
        metric(
            key="within_one",
            title="Within one step",
            synonyms="adjacent accuracy",
            formula="rows that are at most one step off / rows",
            meaning="The share of rows whose prediction is right, or next to the truth.",
            use="On a short scale, always predicting a middle class scores high.",
            ratio=_mean_of(near.astype(float)),
            is_proportion=True,
        ),
        *kappas,
    ]

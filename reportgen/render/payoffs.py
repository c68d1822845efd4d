"""Figures of what acting on the scores would bring, with all the models in each."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.evaluation import Curve, Model, Thresholds
from reportgen.render.figures import Chart, Figure, Frame, chart
from reportgen.render.looks import BASELINE, Look
from reportgen.render.page import Page

FRAME = Frame(4.3, 3.0, left=0.62)
FLAGGED = "Rows flagged, from the highest score, %"
FEWEST_FLAGGED = 20  # rows, below which lift is mostly noise
type Shown = Sequence[tuple[Model, Thresholds]]


def costs(page: Page, shown: Shown) -> Figure | None:
    """Where the scores share one scale."""
    key, rule = page.report.metric, page.report.baseline.best_rule.value
    shown = [(model, own) for model, own in shown if own.net_benefit] or shown[:1]
    if key != "expected_cost" or rule is None or not shown:
        return None
    start, end = min(own.scores.edges[0] for _, own in shown), max(own.scores.edges[-1] for _, own in shown)
    curves = []
    for model, own in shown:
        cuts = [cut for cut in own.cuts if start <= cut.threshold <= end]
        curves.append((page.look(model), Curve([c.threshold for c in cuts], [c.metrics[key] or 0 for c in cuts])))
    values = [value for _, curve in curves for value in curve.y]
    low, in_use = min(0, *values), [model.metrics[key].value or 0 for model, _ in shown]
    top = min(max(*values, rule), low + 1.6 * (max(rule, *in_use) - low)) or 1  # far above those, nothing is decided
    labels = ("Threshold", "Expected cost per row")
    with chart("Expected cost of each model across thresholds", FRAME, labels, (start, end), (low, top)) as c:
        _lines(c, curves)
        c.line(BASELINE, [start, end], [rule, rule], "")
        for rank, (model, own) in enumerate(shown):
            used = [cut for cut in own.cuts if cut.threshold == own.in_use and start <= cut.threshold <= end]
            c.points(page.look(model), [u.threshold for u in used], [u.metrics[key] or 0 for u in used], rank=rank)
    return c.figure


def gains(page: Page, shown: Shown) -> Figure | None:
    if not (curves := [(page.look(model), _in_percent(own.gains)) for model, own in shown if own.gains]):
        return None
    with chart("Cumulative gains of each model", FRAME, (FLAGGED, "Positives found, %"), (0, 100), (0, 100)) as c:
        _lines(c, curves, marked=True)
        c.line(replace(BASELINE, name="at random"), [0, 100], [0, 100], "")
    return c.figure


def lift(page: Page, shown: Shown) -> Figure | None:
    curves = []
    for look, curve in ((page.look(model), own.gains) for model, own in shown if own.gains):
        x, y = np.array([curve.x, curve.y])[:, np.array(curve.x) >= min(FEWEST_FLAGGED / page.report.n, 0.5)]
        curves.append((look, Curve((100 * x).tolist(), (y / x).tolist())))
    if not curves:
        return None
    top = max(2, *(max(curve.y) for _, curve in curves))
    with chart("Lift of each model", FRAME, (FLAGGED, "Lift"), (0, 100), (0, top)) as c:
        _lines(c, curves, marked=True)
        c.line(replace(BASELINE, name="at random"), [0, 100], [1, 1], "")
    return c.figure


def referral(page: Page) -> Figure | None:
    curves = [(page.look(model), _in_percent(model.referral)) for model in page.featured if model.referral]
    if not (top := max((max(curve.y) for _, curve in curves), default=0)):
        return None
    labels = ("Rows handed to a person, %", "Error rate on the rest, %")
    with chart("Error of each model by the share of rows handed over", FRAME, labels, (0, 90), (0, top)) as c:
        _lines(c, curves, marked=True)
    return c.figure


def _in_percent(curve: Curve) -> Curve:
    return Curve([100 * x for x in curve.x], [100 * y for y in curve.y])


def _lines(c: Chart, curves: Sequence[tuple[Look, Curve]], marked: bool = False) -> None:
    for rank, (look, curve) in enumerate(curves):
        shaped = {"markevery": (0.08 * (rank + 1), 0.5)} if marked and len(curves) > 1 else {}
        c.line(look, curve.x, curve.y, "", zorder=2.9 - rank / 100, **shaped)


def decision_curve(page: Page, shown: Shown) -> Figure | None:
    everyone = page.report.baseline.treat_all
    curves = [(page.look(model), t.net_benefit) for model, t in shown if t.net_benefit]
    if everyone is None or not curves:
        return None
    prevalence = page.share_of(page.report.positive or "")
    useful = [x for _, curve in curves for x, y in zip(curve.x, curve.y, strict=True) if y > 0.02 * prevalence]
    end = next(top for top in (0.05, 0.1, 0.25, 0.5, 1) if top >= max([prevalence, *useful]))
    labels = ("Threshold probability", "Net benefit per row")
    with chart(
        "Decision curve of each model", FRAME, labels, (0, end), (-0.15 * prevalence, 1.03 * prevalence), pad=0
    ) as c:
        _lines(c, curves, marked=True)
        c.line(replace(BASELINE, name="flag all"), everyone.x, everyone.y, "")
        c.line(replace(BASELINE, name="flag none", glyph="····"), [0, 1], [0, 0], "", linestyle=":")
    return c.figure

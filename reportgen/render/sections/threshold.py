"""The cut in use, what each other one would do, and what it would bring to hand rows to a person."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from reportgen.evaluation import Cut, Model, Suggestion, Thresholds
from reportgen.formatting import count, exact, listed
from reportgen.render import payoffs
from reportgen.render.figures import MUTED, RULE, WIDE, Chart, Figure, chart
from reportgen.render.looks import BASELINE, Look
from reportgen.render.matrices import Cell, cell
from reportgen.render.page import MOST_DRAWN, Page
from reportgen.render.tables import Grid, Row
from reportgen.render.values import Shown
from reportgen.render.wording.thresholds import advice, goal, out_of_reach

TITLE, PLACE = "Decision", 60
MOST_LABELS = 20


@dataclass(frozen=True)
class Step:
    """One stop of the slider, as text: the script computes nothing."""

    threshold: str
    position: float | None  # across the figures
    cells: list[Cell]
    values: list[str]


class Explorer(NamedTuple):
    """Of one model."""

    look: Look
    scores: Figure
    sweep: Figure
    steps: list[Step]
    data: list[list[object]]  # the steps, for the script
    start: int
    advice: str
    titles: list[str]
    suggestions: Grid
    out_of_reach: list[str]
    are_promises: bool


class View(NamedTuple):
    models: list[Explorer]
    by_label: Grid | None
    costs: Figure | None
    gains: Figure | None
    lift: Figure | None
    referral: Figure | None
    decision: Figure | None


def view(page: Page) -> View | None:
    having = [(model, model.thresholds) for model in page.focus_first if model.thresholds][:MOST_DRAWN]
    found = View(
        models=[_of_model(page, model, thresholds) for model, thresholds in having],
        by_label=_by_label(page),
        costs=payoffs.costs(page, having),
        gains=payoffs.gains(page, having),
        lift=payoffs.lift(page, having),
        referral=payoffs.referral(page),
        decision=payoffs.decision_curve(page, having),
    )
    return found if any(found) else None


def _by_label(page: Page) -> Grid | None:
    cuts = {m.name: own.by_label for m in page.featured if (own := m.operating_point) and own.by_label}
    labels = enumerate(page.report.classes)
    rows = [Row(label, [Shown(exact(own[index])) for own in cuts.values()]) for index, label in labels]
    return Grid("Label", list(cuts), rows).folded(MOST_LABELS, "label") if cuts else None


def _of_model(page: Page, model: Model, thresholds: Thresholds) -> Explorer:
    keys = list(thresholds.cuts[0].metrics)
    lead = page.report.metric if page.report.metric in keys else "error_rate"
    steps = [_step(page, cut, thresholds) for cut in thresholds.cuts]
    return Explorer(
        look=page.look(model),
        scores=_scores_by_class(page, model, thresholds),
        sweep=_sweep(page, model, thresholds, "error_rate" if lead == "expected_cost" else lead),
        steps=steps,
        data=[[s.threshold, s.position, [[c.count, c.share, c.shade] for c in s.cells], s.values] for s in steps],
        start=_first_step(page, model, thresholds),
        advice=advice(page, model, thresholds),
        titles=[page.report.definitions[key].title for key in keys],
        suggestions=_suggestions(page, thresholds, lead),
        out_of_reach=out_of_reach(thresholds),
        are_promises=thresholds.targets_have_margins,
    )


def _first_step(page: Page, model: Model, thresholds: Thresholds) -> int:
    """At the reported predictions, or as near to them as a threshold gets; without any, at the first suggestion."""
    cuts, confusion = thresholds.cuts, model.confusion
    if thresholds.in_use is not None or confusion is None:
        wanted = thresholds.suggestions[0].threshold if thresholds.in_use is None else thresholds.in_use
        return next(index for index, cut in enumerate(cuts) if cut.threshold == wanted)
    positive = page.report.classes.index(page.report.positive or "")
    flagged = sum(rows for answer, rows in zip(confusion.predicted, confusion.count, strict=True) if answer == positive)
    return min(range(len(cuts)), key=lambda index: abs(cuts[index].tp + cuts[index].fp - flagged))


def _span(thresholds: Thresholds) -> tuple[float, float]:
    return thresholds.scores.edges[0], thresholds.scores.edges[-1]


def _step(page: Page, cut: Cut, thresholds: Thresholds) -> Step:
    start, end = _span(thresholds)
    share = (cut.threshold - start) / (end - start)
    positives, negatives = cut.tp + cut.fn, cut.fp + cut.tn
    cells = [cell(cut.tp, positives, "TP"), cell(cut.fn, positives, "FN")]
    cells += [cell(cut.fp, negatives, "FP"), cell(cut.tn, negatives, "TN")]
    values = [page.value(key, value) for key, value in cut.metrics.items()]
    return Step(exact(cut.threshold), WIDE.position(min(max(share, 0), 1)), cells, values)


def _scores_by_class(page: Page, model: Model, thresholds: Thresholds) -> Figure:
    bins = thresholds.scores
    top = 100 * max(*bins.positives, *bins.negatives)
    labels = ("Score", "Share of the class, %")
    with chart(f"Scores of {model.name} by true class", WIDE, labels, _span(thresholds), (0, top * 1.03), pad=0) as c:
        negative = Look(page.negative, "rest", MUTED, "▒")
        positive = replace(page.look(model), name=page.report.positive or "", glyph="□")
        c.axes.stairs([100 * s for s in bins.negatives], bins.edges, fill=True, color=MUTED, alpha=0.3, linewidth=0)
        c.axes.stairs(
            [100 * s for s in bins.positives], bins.edges, color=positive.colour, linewidth=1.5, clip_on=False
        )
        c.figure.legend += [(positive, ""), (negative, "")]
        _mark_in_use(c, thresholds)
    return c.figure


def _sweep(page: Page, model: Model, thresholds: Thresholds, lead: str) -> Figure:
    start, end = _span(thresholds)
    cuts = [cut for cut in thresholds.cuts if start <= cut.threshold <= end]
    places, leads = [cut.threshold for cut in cuts], [cut.metrics[lead] or 0 for cut in cuts]
    scale, low = max([1, *leads]), min([0, *leads])  # a cost can pass 1, and MCC can fall below 0
    lines = {
        "precision": (Look("", "rest", MUTED, "──"), "-", 1.2),
        "recall": (Look("", "rest", MUTED, "····"), ":", 1.2),
        lead: (replace(page.look(model), glyph="━━"), "-", 2),
    }
    alt = f"Metrics of {model.name} across thresholds"
    with chart(alt, WIDE, ("Threshold", "Value"), (start, end), (low, 1), pad=0) as c:
        for key, (look, dashes, width) in lines.items():
            divisor = scale if key == lead else 1
            title = page.report.definitions[key].title + (f" ÷ {divisor:.3g}" if divisor > 1 else "")
            values = [math.nan if (value := cut.metrics[key]) is None else value / divisor for cut in cuts]
            c.line(replace(look, name=title), places, values, "", linestyle=dashes, linewidth=width, clip_on=False)
        if lead == page.report.metric and (rule := page.report.baseline.best_rule.value) is not None:
            c.line(BASELINE, [start, end], [rule / scale] * 2, "")
        _mark_in_use(c, thresholds)
    return c.figure


def _mark_in_use(c: Chart, thresholds: Thresholds) -> None:
    (start, end), at = _span(thresholds), thresholds.in_use
    if at is not None and start <= at <= end:
        c.axes.axvline(at, color=RULE, linewidth=1, zorder=1)
        c.axes.text(at, 1.01, "in use", ha="center", fontsize=8, transform=c.axes.get_xaxis_transform())


def _suggestions(page: Page, thresholds: Thresholds, lead: str) -> Grid:
    """Goals that one threshold meets share a row. Only what the goals aim at has an interval."""
    keys = list(dict.fromkeys(["recall", "precision", "specificity", lead]))
    flagged = {cut.threshold: cut.tp + cut.fp for cut in thresholds.cuts}
    by_threshold: dict[float, list[Suggestion]] = {}
    for suggestion in thresholds.suggestions:
        if suggestion.threshold is not None:
            by_threshold.setdefault(suggestion.threshold, []).append(suggestion)
    rows = []
    for threshold, same in by_threshold.items():
        goals, metrics = listed(goal(page, suggestion) for suggestion in same), same[0].metrics
        cells = [Shown(exact(threshold)), *(page.show(key, metrics[key]) for key in keys[:2])]
        cells += [page.bare(key, metrics[key]) for key in keys[2:]]
        rows.append(Row(goals[0].upper() + goals[1:], [*cells, Shown(count(flagged[threshold]))]))
    return Grid("Goal", ["Threshold", *map(page.heading, keys), "Rows flagged"], rows)

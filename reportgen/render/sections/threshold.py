import math
from dataclasses import dataclass
from typing import Any

from reportgen.evaluation import Cut, Model, Suggestion, Thresholds
from reportgen.formatting import count, exact, mid_sentence, percent
from reportgen.render.figures import MUTED, WIDE, Figure, Frame, chart
from reportgen.render.page import BASELINE, MOST_DRAWN, Look, Page, Shown
from reportgen.render.sections.confusion import Cell, cell
from reportgen.render.tables import Grid, Row

DECISION = Frame(4.3, 3.0, left=0.62)


@dataclass(frozen=True)
class Step:
    """One stop of the slider, as text: the script computes nothing."""

    threshold: str
    position: float | None  # across the figures
    cells: list[Cell]
    values: list[str]


def view(page: Page) -> dict[str, Any] | None:
    having = [(model, model.thresholds) for model in page.featured_first if model.thresholds]
    if not having:
        return None
    shown = having[:MOST_DRAWN]
    return {
        "models": [_of_model(page, model, thresholds) for model, thresholds in shown],
        "left_out": len(having) - len(shown),
        "decision": _decision_curve(page, shown),
    }


def _of_model(page: Page, model: Model, thresholds: Thresholds) -> dict[str, Any]:
    keys = list(thresholds.cuts[0].metrics)
    lead = page.report.metric if page.report.metric in keys else "error_rate"
    steps = [_step(page, cut, thresholds) for cut in thresholds.cuts]
    return {
        "look": page.look(model),
        "scores": _scores_by_class(page, model, thresholds),
        "sweep": _sweep(page, model, thresholds, lead),
        "steps": steps,
        "data": [[s.threshold, s.position, [[c.count, c.share, c.shade] for c in s.cells], s.values] for s in steps],
        "start": _first_step(page, model, thresholds),
        "in_use": None if thresholds.in_use is None else exact(thresholds.in_use),
        "has_labels": model.confusion is not None,
        "titles": [page.report.definitions[key].title for key in keys],
        "suggestions": _suggestions(
            page, thresholds, list(dict.fromkeys(["precision", "recall", "specificity", lead]))
        ),
        "out_of_reach": [percent(s.target or 0, 0) for s in thresholds.suggestions if s.threshold is None],
    }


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
        negative = Look(page.negative, "rest", MUTED, "▒", "")
        positive = Look(page.report.positive or "", page.look(model).slot, page.look(model).colour, "□", "")
        c.axes.stairs([100 * s for s in bins.negatives], bins.edges, fill=True, color=MUTED, alpha=0.3, linewidth=0)
        c.axes.stairs(
            [100 * s for s in bins.positives], bins.edges, color=positive.colour, linewidth=1.5, clip_on=False
        )
        c.figure.legend += [(positive, ""), (negative, "")]
    return c.figure


def _sweep(page: Page, model: Model, thresholds: Thresholds, lead: str) -> Figure:
    start, end = _span(thresholds)
    cuts = [cut for cut in thresholds.cuts if start <= cut.threshold <= end]
    own = page.look(model)
    styles = {
        "precision": ("rest", MUTED, "──", "-"),
        "recall": ("rest", MUTED, "····", ":"),
        lead: (own.slot, own.colour, "━━", "-"),
    }
    scale = max(max((cut.metrics[lead] or 0 for cut in cuts), default=1), 1)
    low = min(min((cut.metrics[lead] or 0 for cut in cuts), default=0), 0)
    with chart(
        f"Metrics of {model.name} across thresholds", WIDE, ("Threshold", "Value"), (start, end), (low, 1), pad=0
    ) as c:
        for key, (slot, colour, glyph, dashes) in styles.items():
            divisor = scale if key == lead else 1
            title = page.report.definitions[key].title + (f" ÷ {divisor:.3g}" if divisor > 1 else "")
            values = [math.nan if (value := cut.metrics[key]) is None else value / divisor for cut in cuts]
            style = {"linestyle": dashes, "linewidth": 2 if key == lead else 1.2, "clip_on": False}
            c.line(Look(title, slot, colour, glyph, ""), [cut.threshold for cut in cuts], values, "", **style)
    return c.figure


def _goal(page: Page, suggestion: Suggestion) -> str:
    definition = page.report.definitions[suggestion.metric]
    title = mid_sentence(definition.title)
    if suggestion.goal == "youden":
        return "Youden’s J"
    if suggestion.target is not None:
        return f"{percent(suggestion.target, 0)} {title}"
    return f"{'Best' if definition.higher_is_better else 'Lowest'} {title}"


def _suggestions(page: Page, thresholds: Thresholds, keys: list[str]) -> Grid:
    flagged = {cut.threshold: cut.tp + cut.fp for cut in thresholds.cuts}
    rows = [
        Row(
            _goal(page, s),
            [
                Shown(exact(s.threshold)),
                Shown(count(flagged[s.threshold])),
                *(page.show(k, s.metrics[k]) for k in keys),
            ],
        )
        for s in thresholds.suggestions
        if s.threshold is not None
    ]
    return Grid("Goal", ["Threshold", "Rows flagged", *map(page.heading, keys)], rows)


def _decision_curve(page: Page, shown: list[tuple[Model, Thresholds]]) -> Figure | None:
    everyone = page.report.baseline.treat_all
    curves = [(page.look(model), t.net_benefit) for model, t in shown if t.net_benefit]
    if everyone is None or not curves:
        return None
    prevalence = page.share_of(page.report.positive or "")
    useful = [x for _, curve in curves for x, y in zip(curve.x, curve.y, strict=True) if y > 0.02 * prevalence]
    end = next(top for top in (0.05, 0.1, 0.25, 0.5, 1) if top >= max([prevalence, *useful]))
    labels = ("Threshold probability", "Net benefit per row")
    with chart(
        "Decision curve of each model", DECISION, labels, (0, end), (-0.15 * prevalence, 1.03 * prevalence), pad=0
    ) as c:
        for rank, (look, curve) in enumerate(curves):
            c.line(look, curve.x, curve.y, "", markevery=(0.08 * (rank + 1), 0.5), zorder=2.9 - rank / 100)
        c.line(Look("treat all", BASELINE.slot, MUTED, BASELINE.glyph, ""), everyone.x, everyone.y, "")
        c.line(Look("treat none", BASELINE.slot, MUTED, "····", ""), [0, 1], [0, 0], "", linestyle=":")
    return c.figure

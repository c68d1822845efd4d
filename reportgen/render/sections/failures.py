from collections import defaultdict
from typing import Any

from reportgen.evaluation import Fold, Mistake, Model, Slice, Spread
from reportgen.formatting import count, mid_sentence, percent, percents, significant
from reportgen.render.interval_plot import IntervalPlot, interval_plot
from reportgen.render.page import MOST_DRAWN, Look, Page, Shown
from reportgen.render.sections.confusion import BLANK, MOST_CLASSES, confused_pairs
from reportgen.render.tables import Grid, Row, headline_keys, split
from reportgen.render.wording.slices import slice_faults

MOST_PLOTTED = 12
OTHERS_SLICES = 25  # rows of a slice table for a model other than the first


def view(page: Page) -> dict[str, Any] | None:
    models = sorted(page.featured, key=lambda model: model is not page.focus)
    has_pairs = page.report.task == "multiclass" and 3 < len(page.report.classes) <= MOST_CLASSES
    shared = page.report.shared_mistakes
    parts = {
        "slices": [(page.look(m), _slices(page, m, whole=m is models[0])) for m in models if m.slices],
        "spreads": [spread for kind in ("fold", "repeat") if (spread := _spread(page, kind))],
        "mistakes": [
            (page.look(m), _mistakes(page, m, m.mistakes), confused_pairs(page, m)[:5] if has_pairs else [])
            for m in models
            if m.mistakes
        ],
        "shared": shared
        and shared.count
        and (count(shared.count), percent(shared.count / page.report.n), _mistakes(page, None, shared.examples)),
    }
    return parts if any(parts.values()) else None


def _slices(page: Page, model: Model, whole: bool) -> list[tuple[str, IntervalPlot | None, Grid, int]]:
    """For each column: a plot, a table, and the number of slices."""
    by_column: dict[str, list[Slice]] = defaultdict(list)
    for part in model.slices:
        by_column[part.column].append(part)
    lead = page.report.metric
    keys = [key for key in headline_keys(page) if key in model.slices[0].metrics and key != lead][:3]
    reference = "Its null error rate" if lead == "error_rate" else "Its baseline"
    found = []
    for column, slices in by_column.items():
        if len(slices) > MOST_PLOTTED:
            slices.sort(key=lambda s: (not slice_faults(page, s), _merit(page, s)))
        rows = []
        for part in slices[: None if whole else OTHERS_SLICES]:
            cells = [
                Shown(count(part.n)),
                page.show(lead, part.metrics.get(lead)),
                Shown(page.value(lead, part.baseline)),
            ]
            faults = " and ".join(slice_faults(page, part))
            remark = f"✗ {faults[0].upper()}{faults[1:]}" if faults else ""
            rows.append(
                Row(part.value, cells + [page.show(key, part.metrics[key]) for key in keys], None, remark, "worse")
            )
        table = Grid(column, ["Rows", page.heading(lead), reference, *map(page.heading, keys)], rows)
        found.append((column, _slice_plot(page, model, slices), table, len(slices)))
    return found


def _merit(page: Page, part: Slice) -> float:
    """By the favourable end, so that a slice is not listed first merely for being small."""
    estimate = part.metrics.get(page.report.metric)
    if estimate is None or estimate.low is None or estimate.high is None:
        return float("inf")
    return estimate.high if page.lead.higher_is_better else -estimate.low


def _slice_plot(page: Page, model: Model, slices: list[Slice]) -> IntervalPlot | None:
    lead, own = page.report.metric, page.look(model)
    overall = model.metrics[lead].value
    entries = [
        (Look(part.value, own.slot, own.colour, own.glyph, own.marker), estimate, page.show(lead, estimate).value)
        for part in slices[:MOST_PLOTTED]
        if (estimate := part.metrics.get(lead)) and estimate.value is not None
    ]
    if overall is None or not entries:
        return None
    which = f", worst {MOST_PLOTTED} slices" * (len(slices) > MOST_PLOTTED)
    texts = f"All rows: {page.value(lead, overall)}", f"{page.lead.title} with {page.level} interval{which}"
    return interval_plot(entries, overall, "%" if page.lead.unit == "share" else "", texts)


def _spread(page: Page, kind: str) -> dict[str, Any] | None:
    lead = page.report.metric
    found: list[tuple[Model, list[Fold], Spread]] = [
        (model, getattr(model, f"{kind}s"), spread)
        for model in page.featured_first
        if (spread := getattr(model, f"{kind}_spread").get(lead))
    ]
    if not found:
        return None
    rows = []
    for model, folds, spread in found:
        values = [page.value(lead, value) for value in (spread.mean, spread.lowest, spread.highest)]
        deviation = significant(spread.sd * 100) + " points" if page.lead.unit == "share" else significant(spread.sd)
        cells = [
            page.show(lead, model.metrics[lead]),
            *map(Shown, [count(len(folds)), values[0], deviation, *values[1:]]),
        ]
        rows.append(Row(model.name, cells, page.look(model)))
    headings = [
        f"Pooled {mid_sentence(page.lead.title)}",
        f"{kind.capitalize()}s",
        "Mean",
        "Standard deviation",
        "Lowest",
        "Highest",
    ]
    each = []
    for model, folds, _ in found[:MOST_DRAWN]:
        keys = [key for key in headline_keys(page) if key in folds[0].metrics]
        lines = [
            Row(fold.name, [Shown(count(fold.n)), *(page.show(key, fold.metrics[key]) for key in keys)])
            for fold in folds
        ]
        each.append((page.look(model), Grid(kind.capitalize(), ["Rows", *map(page.heading, keys)], lines)))
    return {"kind": kind, "tables": split(page, Grid("Model", headings, rows)), "each": each}


def _mistakes(page: Page, model: Model | None, mistakes: list[Mistake]) -> dict[str, Any]:
    """Without a model, these are the rows that every model misses."""
    has_scores = any(mistake.score is not None for mistake in mistakes)
    is_probability = model is not None and model.calibration is not None

    def score(mistake: Mistake) -> str:
        if mistake.score is None:
            return "–"
        if not is_probability:
            return significant(mistake.score, 4)
        return "over 99.99%" if 0.9999 < mistake.score < 1 else percents(mistake.score)[0]

    headings = ["Actual", *["Predicted"] * bool(model), *["Confidence" if is_probability else "Score"] * has_scores]
    rows = [
        (m.row, [m.actual, *[m.predicted or BLANK] * bool(model), *[score(m)] * has_scores, *m.shown]) for m in mistakes
    ]
    return {"headings": [*headings, *page.report.shown_columns], "rows": rows, "has_scores": has_scores}

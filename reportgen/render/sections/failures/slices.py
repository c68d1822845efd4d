"""A table for each slice column, with the lead metric drawn beside its values."""

from collections import defaultdict
from typing import NamedTuple

from reportgen.evaluation import Model, Slice
from reportgen.formatting import count, listed
from reportgen.render.axis import Axis
from reportgen.render.leaderboard import headline_keys
from reportgen.render.looks import Look
from reportgen.render.page import Page
from reportgen.render.tables import Grid, Row
from reportgen.render.values import Shown
from reportgen.render.wording.slices import FAULTS, faults_by_slice

MOST_OPEN = 12  # past this many, the worst come first and the rest are folded away
OTHERS_SLICES = 25  # rows for a model other than the focus


class ModelSlices(NamedTuple):
    look: Look
    tables: list[tuple[Grid, int]]  # each with the number of its column's slices


def of_model(page: Page, model: Model) -> ModelSlices:
    by_column: dict[str, list[Slice]] = defaultdict(list)
    for part in model.slices:
        by_column[part.column].append(part)
    return ModelSlices(
        look=page.look(model), tables=[(_table(page, model, parts), len(parts)) for parts in by_column.values()]
    )


def _table(page: Page, model: Model, parts: list[Slice]) -> Grid:
    lead, faults = page.report.metric, faults_by_slice(page, model)
    if len(parts) > MOST_OPEN:
        parts = sorted(parts, key=lambda part: ((part.column, part.value) not in faults, _merit(page, part)))
    parts = parts if model is page.focus else parts[:OTHERS_SLICES]
    keys = [key for key in headline_keys(page) if key in parts[0].metrics and key != lead][:2]
    overall = model.metrics[lead].value
    axis = Axis.over(
        (part.metrics.get(lead) for part in parts),
        page.lead.unit,
        f"All rows: {page.value(lead, overall)}",
        overall,
        baselines=(part.baseline for part in parts),
    )

    def row(part: Slice) -> Row:
        estimate, found = part.metrics.get(lead), faults.get((part.column, part.value), [])
        cells = [page.show(lead, estimate), Shown(page.value(lead, part.baseline))]
        cells += [*(page.show(key, part.metrics[key]) for key in keys), Shown(count(part.n))]
        remark = f"✗ {listed(FAULTS[own.kind] for own in found).capitalize()}" if found else ""
        return Row(part.value, cells, None, remark, "worse", axis.span(page.look(model), estimate, part.baseline))

    baseline = "Its null error rate" if lead == "error_rate" else "Its baseline"
    headings = [page.heading(lead), baseline, *map(page.heading, keys), "Rows"]
    return Grid(parts[0].column, headings, list(map(row, parts)), axis=axis).folded(MOST_OPEN, "slice")


def _merit(page: Page, part: Slice) -> float:
    """By the favourable end, so that a slice is not listed first merely for being small."""
    estimate = part.metrics.get(page.report.metric)
    if estimate is None or estimate.defined is None:
        return float("inf")
    return estimate.defined.high if page.lead.higher_is_better else -estimate.defined.low

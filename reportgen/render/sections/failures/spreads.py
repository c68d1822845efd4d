"""How the lead metric varies across folds or repeats."""

from typing import NamedTuple

from reportgen.evaluation import Fold, Model, Spread
from reportgen.formatting import count, significant
from reportgen.render.leaderboard import headline_keys
from reportgen.render.page import MOST_DRAWN, Page
from reportgen.render.tables import Grid, ModelGrid, Row
from reportgen.render.values import Shown


class Spreads(NamedTuple):
    kind: str
    table: Grid
    each: list[ModelGrid]


def across(page: Page, kind: str) -> Spreads | None:
    """`kind` is "fold" or "repeat"."""
    found: list[tuple[Model, list[Fold], Spread]] = []
    for model in page.featured_first:
        folds, spreads = (model.folds, model.fold_spread) if kind == "fold" else (model.repeats, model.repeat_spread)
        if spread := spreads.get(page.report.metric):
            found.append((model, folds, spread))
    if not found:
        return None
    headings = [f"{kind.capitalize()}s", "Mean", "Standard deviation", "Lowest", "Highest"]
    return Spreads(
        kind=kind,
        table=Grid("Model", headings, [_summary(page, *entry) for entry in found]).featuring(page),
        each=[ModelGrid(page.look(model), _each(page, kind, folds)) for model, folds, _ in found[:MOST_DRAWN]],
    )


def _summary(page: Page, model: Model, folds: list[Fold], spread: Spread) -> Row:
    mean, lowest, highest = page.values(page.report.metric, spread.mean, spread.lowest, spread.highest)
    deviation = f"{significant(100 * spread.sd)} points" if page.lead.unit == "share" else significant(spread.sd)
    look = page.look(model)
    return Row(look.name, list(map(Shown, [count(len(folds)), mean, deviation, lowest, highest])), look)


def _each(page: Page, kind: str, folds: list[Fold]) -> Grid:
    keys = [key for key in headline_keys(page) if key in folds[0].metrics]
    rows = [Row(f.name, [*(page.show(key, f.metrics[key]) for key in keys), Shown(count(f.n))]) for f in folds]
    return Grid(kind.capitalize(), [*map(page.heading, keys), "Rows"], rows)

"""The tables of values that several sections and the terminal share."""

from dataclasses import dataclass, replace

from reportgen.evaluation import Metrics, Model
from reportgen.formatting import quoted
from reportgen.render.page import BASELINE, Look, Page, Shown
from reportgen.render.wording.verdict import best_rule

VERDICTS = {"better": "✓ Beats baseline", "worse": "✗ Worse", "inconclusive": "? Inconclusive"}
HEADLINE_KEYS = {
    "binary": ("error_rate", "expected_cost", "recall", "precision", "specificity", "roc_auc", "average_precision"),
    "multiclass": ("error_rate", "balanced_accuracy", "f1_macro", "mcc", "roc_auc", "average_precision"),
    "multilabel": ("error_rate", "hamming_loss", "f1_micro", "f1_macro", "roc_auc", "average_precision"),
}


@dataclass(frozen=True)
class Row:
    label: str
    cells: list[Shown]
    look: Look | None = None
    remark: str = ""
    tone: str = ""


@dataclass(frozen=True)
class Grid:
    corner: str
    headings: list[str]
    rows: list[Row]


def model_row(page: Page, model: Model, metrics: Metrics, keys: list[str]) -> Row:
    return Row(model.name, [page.show(key, metrics.get(key)) for key in keys], page.look(model))


def baseline_row(page: Page, metrics: Metrics, keys: list[str]) -> Row:
    """Without intervals: most of its values are fixed by what it is."""
    return Row(BASELINE.name, [page.show(key, metrics.get(key), interval=False) for key in keys], BASELINE)


def split(page: Page, table: Grid) -> tuple[Grid, Grid]:
    """A table of models in two: the featured ones with the baseline, and the others."""
    others = set(map(page.look, page.others))
    return (
        replace(table, rows=[row for row in table.rows if row.look not in others]),
        replace(table, rows=[row for row in table.rows if row.look in others]),
    )


def headline_keys(page: Page) -> list[str]:
    report = page.report
    usual = list(HEADLINE_KEYS[report.task])
    usual[1:1] = ["top5_accuracy"] * (len(report.classes) > 20)
    return [key for key in dict.fromkeys([report.metric, *usual]) if key in page.leader.metrics][:5]


def leaderboard(page: Page) -> Grid:
    report, keys = page.report, headline_keys(page)
    rows = []
    for model in page.models:
        verdict = model.vs_baseline.verdict
        cells = model_row(page, model, model.metrics, keys).cells
        rows.append(Row(model.name, cells, page.look(model), VERDICTS[verdict], verdict))
    cells = baseline_row(page, report.baseline.metrics, keys).cells
    rows.append(Row(BASELINE.name, cells, BASELINE, f"always {quoted(report.baseline.label, 30)}"))
    rule = report.baseline.best_rule
    if rule.label not in (None, report.baseline.label):
        cells = [Shown(page.value(report.metric, rule.value)), *[Shown("")] * (len(keys) - 1)]
        rows.append(Row("best constant", cells, BASELINE, best_rule(page).replace(" predicting", "")))
    return Grid("Model", [page.heading(key) for key in keys], rows)

"""The models in order with their headline metrics: the one table that every format has."""

from dataclasses import replace

from reportgen.formatting import quoted
from reportgen.render.looks import BASELINE
from reportgen.render.page import Page
from reportgen.render.tables import VERDICTS, Grid, Row
from reportgen.render.values import Shown
from reportgen.render.wording.verdict import best_rule

HEADLINE_KEYS = frozendict(
    {
        "binary": ("error_rate", "recall", "precision", "specificity", "roc_auc", "average_precision"),
        "multiclass": ("error_rate", "balanced_accuracy", "f1_macro", "mcc", "roc_auc", "average_precision"),
        "multilabel": ("error_rate", "hamming_loss", "f1_micro", "f1_macro", "roc_auc", "average_precision"),
    }
)
ASKED_FOR = ("expected_cost", "kappa_quadratic", "mae")  # only an option brings these
MOST_KEYS = 5
MOST_IN_SUMMARY = 10  # models


def headline_keys(page: Page) -> list[str]:
    report = page.report
    first, *rest = HEADLINE_KEYS[report.task]
    keys = [report.metric, first, *ASKED_FOR, *(["top5_accuracy"] if len(report.classes) > 20 else []), *rest]
    return [key for key in dict.fromkeys(keys) if key in page.leader.metrics][:MOST_KEYS]


def leaderboard(page: Page, most: int | None = None) -> Grid:
    """With `most`, of that many models and the candidate."""
    keys = headline_keys(page)
    models = [m for index, m in enumerate(page.models) if most is None or index < most or m is page.focus]
    columns = [page.compared(key, [model.metrics for model in models]) for key in keys]
    rows = [
        Row(model.name, cells, page.look(model), VERDICTS[model.vs_baseline.verdict], model.vs_baseline.verdict)
        for model, *cells in zip(models, *columns, strict=True)
    ]
    headings, terms = [page.heading(key) for key in keys], [page.term(key) for key in keys]
    return Grid("Model", headings, rows + _constant_rows(page, keys), "Verdict", terms=terms)


def _constant_rows(page: Page, keys: list[str]) -> list[Row]:
    """Without intervals: most of their values are fixed by what they are."""
    baseline, rule = page.report.baseline, page.report.baseline.best_rule
    cells = [page.bare(key, baseline.metrics.get(key)) for key in keys]
    rows = [Row(BASELINE.name, cells, BASELINE, f"always {quoted(baseline.label, 30)}")]
    if page.report.task == "multilabel":  # two rules, and each has a row for its own metrics
        exact = [page.report.definitions[key].by_rows_right for key in keys]
        of_sets, of_labels = (
            [c if e == side else Shown("") for c, e in zip(cells, exact, strict=True)] for side in (True, False)
        )
        rows = [replace(rows[0], cells=of_sets)] * any(exact)
        rows.append(Row(BASELINE.name, of_labels, BASELINE, "each label’s majority"))
    if rule.label not in (None, baseline.label):
        cells = [Shown(page.value(page.report.metric, rule.value)), *[Shown("")] * (len(keys) - 1)]
        rows.append(Row("best constant", cells, BASELINE, best_rule(page).replace(" predicting", "")))
    return rows

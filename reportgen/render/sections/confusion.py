import string
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.evaluation import Confusion, Model
from reportgen.formatting import count, percent, significant
from reportgen.render.figures import HEAT, SQUARE, Figure, chart
from reportgen.render.page import MOST_DRAWN, Page, Shown
from reportgen.render.tables import VERDICTS, Grid, Row

MOST_CLASSES = 20  # for a full table
MOST_LABELS = 40
MOST_PIXELS, MOST_LISTED = 125, 10
LINE = 84  # characters that fit across the cells of a printed table
OUTCOMES = (("TP", "FN"), ("FP", "TN"))
BLANK = "(blank)"


@dataclass(frozen=True)
class Cell:
    count: str
    share: str  # of the actual class
    shade: int  # 0 to 9
    outcome: str = ""


@dataclass(frozen=True)
class Matrix:
    actual: list[str]
    predicted: list[str]
    letters: list[str]  # stand in for names that are too long to head a column
    cells: list[list[Cell]]
    row_totals: list[str]
    column_totals: list[str]
    total: str


def view(page: Page) -> dict[str, Any] | None:
    if page.report.task == "multilabel":
        tables = [(page.look(m), _by_label(page, m)) for m in page.featured if m.per_class[0].cells]
        return {"labels": tables} if tables else None
    models = [model for model in page.featured_first if model.confusion]
    if not models:
        return None
    if len(page.report.classes) <= MOST_CLASSES:
        return {"matrices": [(page.look(model), _matrix(page, model)) for model in models], "maps": []}
    maps = [
        (page.look(model), _heat_map(page, model), confused_pairs(page, model), _worst_classes(page, model))
        for model in models[:MOST_DRAWN]
    ]
    return {"matrices": [], "maps": maps, "left_out": len(models[MOST_DRAWN:])}


def cell(rows: float, of: float, outcome: str = "", text: str = "") -> Cell:
    shade = 0 if not rows else 1 + min(int(9 * (rows / of) ** 0.7), 8)
    return Cell(text or count(rows), percent(rows / of) if of else "–", shade, outcome)


def _matrix(page: Page, model: Model) -> Matrix:
    assert model.confusion is not None
    labels = page.report.classes
    table = np.zeros((len(labels), len(labels) + 1))
    table[model.confusion.actual, model.confusion.predicted] = model.confusion.count
    order = list(range(len(labels)))
    if page.is_binary and page.report.positive != labels[0]:
        order.reverse()
    columns = order + [len(labels)] * bool(table[:, -1].any())
    table = table[order][:, columns]
    names = [[*labels, BLANK][index] for index in columns]
    room = LINE // (len(columns) + 1)

    def text(rows: float) -> str:
        return count(rows) if len(count(rows)) <= max(room, 4) or page.is_binary or rows < 1000 else abbreviated(rows)

    def outcome(row: int, column: int) -> str:
        return OUTCOMES[row][column] if page.is_binary and column < 2 else ""

    lettered = not page.is_binary and max(map(len, names)) > max(room, 3)
    return Matrix(
        actual=names[: len(labels)],
        predicted=names,
        letters=list(string.ascii_uppercase[: len(labels)]) + ["∅"] * (len(names) - len(labels)) if lettered else [],
        cells=[[cell(n, row.sum(), outcome(i, j), text(n)) for j, n in enumerate(row)] for i, row in enumerate(table)],
        row_totals=[text(total) for total in table.sum(1)],
        column_totals=[text(total) for total in table.sum(0)],
        total=text(table.sum()),
    )


def abbreviated(rows: float) -> str:
    power = min((len(f"{float(f'{rows:.2g}'):.0f}") - 1) // 3, 4)
    return significant(rows / 1000**power) + ["", "k", "M", "G", "T"][power]


def _by_label(page: Page, model: Model) -> Grid:
    """Each label's own two-by-two table as a row. Of many labels, those with the most mistakes."""
    results = list(zip(model.per_class, page.report.baseline.per_class, strict=True))
    if len(results) > MOST_LABELS:
        results.sort(key=lambda pair: -(pair[0].metrics["error_rate"].value or 0))
    rows = []
    for result, baseline in results[:MOST_LABELS]:
        rates = [page.show("error_rate", r.metrics["error_rate"], interval=r is result) for r in (result, baseline)]
        verdict = result.verdict or "inconclusive"
        rows.append(
            Row(
                result.label, [*(Shown(count(n)) for n in result.cells or ()), *rates], None, VERDICTS[verdict], verdict
            )
        )
    return Grid("Label", ["TP", "FN", "FP", "TN", page.heading("error_rate"), "Null error rate"], rows)


def _arrays(confusion: Confusion | None) -> tuple[Any, Any, Any]:
    assert confusion is not None
    return np.array(confusion.actual), np.array(confusion.predicted), np.array(confusion.count)


def _heat_map(page: Page, model: Model) -> Figure:
    """Past the number of pixels, neighbouring classes share one."""
    from matplotlib.colors import to_rgb

    actual, predicted, rows = _arrays(model.confusion)
    classes = len(page.report.classes)
    together = -(-classes // MOST_PIXELS)
    side = -(-classes // together)
    mass = np.zeros((side, side + 1))
    np.add.at(mass, (actual // together, np.where(predicted < classes, predicted // together, side)), rows)
    shares = (mass / np.maximum(mass.sum(1, keepdims=True), 1e-300))[:, :side]
    image = np.dstack([np.broadcast_to(to_rgb(HEAT), (side, side, 3)), np.sqrt(shares)])
    alt = f"Heat map of the confusion matrix of {model.name}"
    labels = ("Predicted class, by position", "Actual class, by position")
    with chart(alt, SQUARE, labels, (0, classes), (0, classes), pad=0) as c:
        c.axes.imshow(image, interpolation="none", aspect="auto", extent=(0, side * together, side * together, 0))
        c.axes.set(xlim=(0, classes), ylim=(classes, 0))
    return c.figure


def confused_pairs(page: Page, model: Model) -> list[tuple[str, str, str, str]]:
    actual, predicted, rows = _arrays(model.confusion)
    labels, sizes = [*page.report.classes, BLANK], page.report.class_counts
    wrong = np.flatnonzero(actual != predicted)
    top = wrong[np.argsort(-rows[wrong], kind="stable")[:MOST_LISTED]]
    return [(labels[actual[i]], labels[predicted[i]], count(rows[i]), percent(rows[i] / sizes[actual[i]])) for i in top]


def _worst_classes(page: Page, model: Model) -> Grid:
    """By the upper end of recall, so that a class is not listed merely for being small."""
    sized = [(result, size) for result, size in zip(model.per_class, page.report.class_counts, strict=True) if size]
    worst = sorted(sized, key=lambda entry: (entry[0].metrics["recall"].high, entry[0].metrics["recall"].value))
    keys = ("recall", "precision")
    rows = [
        Row(result.label, [Shown(count(size)), *(page.show(key, result.metrics[key]) for key in keys)])
        for result, size in worst
        if result.metrics["recall"].value != 1
    ]
    return Grid("Class", ["Rows", *map(page.heading, keys)], rows[:MOST_LISTED])

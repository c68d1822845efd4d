"""Which classes are taken for which: a table, a heat map for many classes, or a row for each label."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
lazy from matplotlib.colors import to_rgb

from reportgen.evaluation import ClassResult, Confusion, Model
from reportgen.formatting import count, percent
from reportgen.render.axis import Axis
from reportgen.render.figures import HEAT, SQUARE, Figure, chart
from reportgen.render.looks import Look
from reportgen.render.matrices import BLANK, Matrix, matrix
from reportgen.render.page import MOST_DRAWN, Page
from reportgen.render.tables import VERDICTS, Grid, ModelGrid, Row
from reportgen.render.values import Shown

TITLE, PLACE = "Confusion matrices", 30
FEW_CLASSES = 4  # a matrix this small shows its confused pairs at a glance
MOST_CLASSES = 20  # for a full table
MOST_LABELS = 40
MOST_PIXELS = 125
FEW_LISTED, MOST_LISTED = 5, 8


class ModelMatrix(NamedTuple):
    look: Look
    matrix: Matrix
    pairs: Grid | None = None


class HeatMap(NamedTuple):
    look: Look
    figure: Figure
    pairs: Grid
    worst: Grid


class View(NamedTuple):
    """One field is filled, by the task and the number of classes."""

    labels: Sequence[ModelGrid] = ()
    side_by_side: Sequence[ModelMatrix] = ()
    matrices: Sequence[ModelMatrix] = ()
    maps: Sequence[HeatMap] = ()


def view(page: Page) -> View | None:
    classes = len(page.report.classes)
    if page.report.task == "multilabel":
        labels = [ModelGrid(page.look(m), _by_label(page, m)) for m in page.featured if m.per_class[0].cells]
        return View(labels=labels) if labels else None
    having = [(model, page.look(model), model.confusion) for model in page.featured_first if model.confusion]
    if not having:
        return None
    if classes <= FEW_CLASSES:
        return View(side_by_side=[ModelMatrix(look, matrix(page, cells)) for _, look, cells in having])
    if classes <= MOST_CLASSES:
        matrices = [ModelMatrix(look, matrix(page, c), _confused_pairs(page, c, FEW_LISTED)) for _, look, c in having]
        return View(matrices=matrices)
    maps = [
        HeatMap(look, _heat_map(m.name, c, classes), _confused_pairs(page, c, MOST_LISTED), _worst_classes(page, m))
        for m, look, c in having[:MOST_DRAWN]
    ]
    return View(maps=maps)


def _by_label(page: Page, model: Model) -> Grid:
    """Each label's own two-by-two table as a row. Of many labels, those with the most mistakes."""
    key, results = "error_rate", list(zip(model.per_class, page.report.baseline.per_class, strict=True))
    if len(results) > MOST_LABELS:
        results = sorted(results, key=lambda pair: -(pair[0].metrics[key].value or 0))[:MOST_LABELS]
    axis = Axis.over(
        (result.metrics[key] for result, _ in results),
        "share",
        "Error rate",
        baselines=(baseline.metrics[key].value for _, baseline in results),
    )

    def row(result: ClassResult, baseline: ClassResult) -> Row:
        own, null, verdict = result.metrics[key], baseline.metrics[key], result.verdict or "inconclusive"
        cells = [page.show(key, own), page.bare(key, null), *(Shown(count(rows)) for rows in result.cells or ())]
        return Row(result.label, cells, None, VERDICTS[verdict], verdict, axis.span(page.look(model), own, null.value))

    headings = [page.heading(key), "Null error rate", "TP", "FN", "FP", "TN"]
    return Grid("Label", headings, [row(*pair) for pair in results], "Verdict", axis)


def _heat_map(name: str, confusion: Confusion, classes: int) -> Figure:
    """Past the number of pixels, neighbouring classes share one."""
    actual, predicted = np.array(confusion.actual), np.array(confusion.predicted)
    together = -(-classes // MOST_PIXELS)
    side = -(-classes // together)
    mass = np.zeros((side, side + 1))  # the last column takes the blank predictions
    np.add.at(mass, (actual // together, np.where(predicted < classes, predicted // together, side)), confusion.count)
    shares = (mass / np.maximum(mass.sum(1, keepdims=True), 1e-300))[:, :side]
    image = np.dstack([np.broadcast_to(to_rgb(HEAT), (side, side, 3)), np.sqrt(shares)])
    labels = ("Predicted class, by position", "Actual class, by position")
    with chart(f"Heat map of the confusion matrix of {name}", SQUARE, labels, (0, classes), (0, classes), pad=0) as c:
        c.axes.imshow(image, interpolation="none", aspect="auto", extent=(0, side * together, side * together, 0))
        c.axes.set(xlim=(0, classes), ylim=(classes, 0))
    return c.figure


def _confused_pairs(page: Page, confusion: Confusion, most: int) -> Grid:
    actual, predicted, rows = np.array(confusion.actual), np.array(confusion.predicted), np.array(confusion.count)
    labels, sizes = [*page.report.classes, BLANK], page.report.class_counts
    wrong = np.flatnonzero(actual != predicted)

    def row(cell: int) -> Row:
        texts = labels[predicted[cell]], count(rows[cell]), percent(rows[cell] / sizes[actual[cell]])
        return Row(labels[actual[cell]], list(map(Shown, texts)))

    top = wrong[np.argsort(-rows[wrong], kind="stable")[:most]]
    return Grid("Actual", ["Predicted", "Rows", "Of the class"], list(map(row, top.tolist())), words=1)


def _worst_classes(page: Page, model: Model) -> Grid:
    """By the upper end of recall, so that a class is not listed merely for being small."""
    sized = zip(model.per_class, page.report.class_counts, strict=True)
    missed = [(result, size) for result, size in sized if size and result.metrics["recall"].value != 1]
    missed.sort(key=lambda entry: (entry[0].metrics["recall"].high, entry[0].metrics["recall"].value))
    keys = ("recall", "precision")
    rows = [
        Row(result.label, [Shown(count(size)), *(page.show(key, result.metrics[key]) for key in keys)])
        for result, size in missed[:MOST_LISTED]
    ]
    return Grid("Class", ["Rows", *map(page.heading, keys)], rows)

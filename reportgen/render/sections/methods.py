"""What was read, and how the figures were made."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from reportgen.formatting import count, percent
from reportgen.render.page import Page
from reportgen.render.sections.verdict import MOST_WARNINGS

TITLE, PLACE = "Data and methods", 90
MOST_CLASSES = 12


class Present(NamedTuple):
    curves: bool
    calibration: bool
    hashes: bool


class View(NamedTuple):
    balance: list[tuple[str, str, str, float]]  # a class, its rows, its share and the width of its bar
    gap_after: int | None
    classes_left_out: int
    command: list[str]
    notes: list[str]
    warnings: list[str]
    absent: list[str]
    has: Present


def view(page: Page) -> View:
    report = page.report
    sizes = sorted(zip(report.classes, report.class_counts, strict=True), key=lambda entry: -entry[1])
    shown = sizes if len(sizes) <= MOST_CLASSES else sizes[: MOST_CLASSES // 2] + sizes[-MOST_CLASSES // 2 :]
    from_files = all(source.sha256 for source in report.sources)
    return View(
        balance=[
            (label, count(size), percent(size / report.n), round(100 * size / (sizes[0][1] or 1), 1))
            for label, size in shown
        ],
        gap_after=MOST_CLASSES // 2 if len(shown) < len(sizes) else None,
        classes_left_out=len(sizes) - len(shown),
        command=list(map(shlex.quote, ["reportgen", "build"] * from_files + report.arguments)),
        notes=[note.text for note in report.notes if note.level == "info"],
        warnings=report.warnings[MOST_WARNINGS:],  # the verdict has the first ones
        absent=list(_absent(page)),
        has=Present(
            curves=any(model.curves for model in page.models),
            calibration=any(model.calibration for model in page.models),
            hashes=any(source.sha256 for source in report.sources),
        ),
    )


def _absent(page: Page) -> Iterator[str]:
    """The sections that are not there, and the input that would bring them."""
    models = page.models
    if len(models) == 1:
        yield "Give a second model’s results on the same rows to compare the two."
    if not any("error_rate" in model.metrics for model in models):
        yield "Add predicted labels, or --threshold, for confusion matrices and the metrics of labels."
    if not any(model.curves for model in models):
        yield (
            "Add a score column for curves and advice on the threshold."
            if page.is_binary
            else "Add a score for each class for ROC and precision–recall curves."
        )
    if not any(model.calibration for model in models):
        yield "Add probabilities for calibration."
    if not any(model.slices for model in models):
        yield "Name a column with --slice to see how the models do on parts of the data."

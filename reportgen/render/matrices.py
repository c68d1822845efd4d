"""Confusion matrices as tables."""

import string
from dataclasses import dataclass

import numpy as np

from reportgen.evaluation import Confusion
from reportgen.formatting import abbreviated, count, percent
from reportgen.render.page import Page

LINE = 84  # characters that fit across the cells of a printed table
OUTCOMES = (("TP", "FN", "BP"), ("FP", "TN", "BN"))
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

    @property
    def has_blanks(self) -> bool:
        return len(self.predicted) > len(self.actual)


def cell(rows: float, of: float, outcome: str = "", text: str = "") -> Cell:
    shade = 0 if not rows else 1 + min(int(9 * (rows / of) ** 0.7), 8)
    return Cell(text or count(rows), percent(rows / of) if of else "–", shade, outcome)


def matrix(page: Page, confusion: Confusion) -> Matrix:
    labels = page.report.classes
    table = np.zeros((len(labels), len(labels) + 1))
    table[confusion.actual, confusion.predicted] = confusion.count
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
        return OUTCOMES[row][column] if page.is_binary else ""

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

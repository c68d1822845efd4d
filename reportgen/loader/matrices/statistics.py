"""Rates that tools print beside or below a confusion matrix."""

import re
from dataclasses import replace

import numpy as np

from reportgen.formatting import quoted_list
from reportgen.loader.matrices.cells import counts_of, texts_of
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import squashed
from reportgen.loader.tables.table import Table

_STATISTIC = re.compile(
    r"(class|perclass)?(?P<kind>error|recall|sensitivity|precision|accuracy|rate|f1)(s|rate|score)?"
)
# A class's errors and recall are counted among its true rows, and its precision among its predictions.
ROWS_BESIDE = {"error": "actual", "recall": "actual", "sensitivity": "actual", "precision": "predicted"}


def without_statistics(table: Table) -> tuple[Table, str | None]:
    """The table without such columns and rows, and what its rows are if the columns leave one answer."""
    row_names = texts_of(table.columns[0])
    down, across = set(map(squashed, row_names)), {squashed(column.name) for column in table}
    beside = [c for c in table.columns[1:] if _kind(c.name) and squashed(c.name) not in down]
    beside = [column for column in beside if not _may_be_answers(column, table.without(*beside))]
    # "error" can be an answer, and a row has no rates to tell by.
    below = [name for name in row_names if _kind(name) not in (None, "error") and squashed(name) not in across]
    if not (beside or below) or len(table.columns) - len(beside) < 2 or len(table) - len(below) < 2:
        return table, None
    kept = table.without(*beside).take(np.flatnonzero(~np.isin(row_names, below)))
    remark = f"{quoted_list([column.name for column in beside] + below)} left out"
    implied = {ROWS_BESIDE[kind] for column in beside if (kind := _kind(column.name)) in ROWS_BESIDE}
    return replace(kept, remarks=[*table.remarks, remark]), implied.pop() if len(implied) == 1 else None


def _kind(name: str) -> str | None:
    match = _STATISTIC.fullmatch(squashed(name))
    return match["kind"] if match else None


def _may_be_answers(column: Column, rest: Table) -> bool:
    """A column "error" may count the rows on which a model failed, unless it restates the mistakes beside it."""
    errors = column.numbers
    if _kind(column.name) != "error" or errors is None or (errors % 1 > 0).any():
        return False
    cells = counts_of(rest.columns[1:] if len(rest.columns) > len(rest) else rest.columns)
    if cells is None:
        return True
    classes = min(cells.shape)
    sizes = cells.sum(axis=1)[:classes]
    mistakes, errors = sizes - cells.diagonal(), errors[:classes]
    return not ((errors == mistakes).all() or (errors * sizes == mistakes).all())

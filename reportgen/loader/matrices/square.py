"""A confusion matrix with a row and a column for each class."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.loader.errors import NotResults, UnclearMatrix
from reportgen.loader.matrices.cells import counts_of, long_table, texts_of
from reportgen.loader.matrices.sides import corner_role, other_role, side, without_margins, without_side_words
from reportgen.loader.matrices.statistics import without_statistics
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import Role, parse
from reportgen.loader.tables.spelling import folded
from reportgen.loader.tables.table import Table
from reportgen.options import Options
from reportgen.predictions import Floats


class Matrix(NamedTuple):
    counts: Floats
    down: list[str]
    across: list[str]
    rows_role: Role | None  # if its labels say


def square_counts(table: Table, options: Options) -> Table | None:
    if len(table.columns) == 1 and table.columns[0].is_wide and not table.has_header:  # a vector per row
        vectors = table.columns[0].vectors
        if vectors is None or vectors.shape[1] != len(table):
            return None
        table = replace(table, columns=[Column(str(i), pa.array(cells)) for i, cells in enumerate(vectors.T)])
    if len(table) > 2 * len(table.columns) + 2 or len(table.columns) < 2:
        return None
    table, implied = without_statistics(table)
    matrix = _with_row_labels(table) or _without_row_labels(table, may_have_total=implied is not None)
    if matrix is None:
        return None
    if not ((matrix.counts >= 0) & (matrix.counts % 1 == 0)).all():
        raise NotResults(
            f"{table.name} looks like a matrix, but its cells are not whole counts.",
            "Intervals and tests need the counts, not shares. For a matrix of scores, add --truth-file.",
        )
    return _from_matrix(table, matrix, _rows_are(table, matrix.rows_role, options.matrix_rows, implied))


def _with_row_labels(table: Table) -> Matrix | None:
    first, *rest = table.columns
    across_role, across = side([column.name for column in rest])
    down_role, down = side(texts_of(first))
    down, across = without_side_words(down, across)
    row_labels = set(map(folded, down))
    shared = row_labels.intersection(map(folded, across))
    if not table.has_header or len(row_labels) < len(down) or len(shared) < min(2, len(across)):
        return None
    if (counts := counts_of(rest)) is None:
        return None
    rows_role = down_role or other_role(across_role) or corner_role(first.name)
    if np.isnan(counts[0]).all() and corner_role(down[0]):  # pandas prints the rows' name on a line of its own
        rows_role, down, counts = corner_role(down[0]), down[1:], counts[1:]
    if parse(first.name).role == "truth" and not (counts[~np.isnan(counts)] % 1 == 0).all():
        return None  # a few rows of results, with a score per class
    return Matrix(*without_margins(np.nan_to_num(counts), down, across), rows_role)


def _without_row_labels(table: Table, may_have_total: bool) -> Matrix | None:
    classes = len(table.columns)
    if len(table) - classes not in (0, may_have_total) or table.with_role("truth", "score"):
        return None
    if (counts := counts_of(table.columns)) is None:
        return None
    counts, totals = counts[:classes], counts[classes:]
    if (totals != counts.sum(axis=0)).any():
        return None
    role, labels = side([column.name for column in table])
    labels = labels if table.has_header else [str(index) for index in range(classes)]
    return Matrix(counts, labels, labels, other_role(role))


def _rows_are(table: Table, role: Role | None, asked: str | None, implied: str | None) -> str:
    stated = {"truth": "actual", "prediction": "predicted"}.get(role or "")
    if stated and asked and stated != asked:
        raise InputError(f"--matrix-rows is {asked}, but {table.name} says that its rows are {stated}.")
    if rows_are := stated or asked or implied:
        return rows_are
    raise UnclearMatrix(
        f"{table.name} looks like a confusion matrix, but does not say which way it lies.",
        "Add --matrix-rows actual (as scikit-learn writes it) or --matrix-rows predicted (as caret does).",
    )


def _from_matrix(table: Table, matrix: Matrix, rows_are: str) -> Table:
    row, column = np.nonzero(matrix.counts)
    of_row, of_column = pa.array(matrix.down).take(row), pa.array(matrix.across).take(column)
    actual, predicted = (of_row, of_column) if rows_are == "actual" else (of_column, of_row)
    cells = {"actual": actual, "predicted": predicted, "count": matrix.counts[row, column]}
    return long_table(table, cells, f"read as a confusion matrix whose rows are the {rows_are} classes")

"""Ready confusion matrices. Each becomes a table of counts, which is then read like any other."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.loader.errors import NotResults
from reportgen.loader.tables import numerals
from reportgen.loader.tables.column import Column, side_by_side
from reportgen.loader.tables.names import Role, is_named, parse, squashed, word_spans
from reportgen.loader.tables.spelling import folded, tidy
from reportgen.loader.tables.table import Table
from reportgen.options import Options
from reportgen.predictions import Floats

CELLS = {  # actual, predicted
    "tp truepositive": ("positive", "positive"),
    "fn falsenegative": ("positive", "negative"),
    "fp falsepositive": ("negative", "positive"),
    "tn truenegative": ("negative", "negative"),
}
MARGINS = ("all", "total", "totals", "sum", "grandtotal")


def as_counts(table: Table, options: Options) -> Table | None:
    """The table as (actual, predicted, count) rows, if it is a matrix."""
    if options.truth or options.pred or options.score or options.truth_file or options.multilabel:
        return None
    return _four_counts(table) or _square(table, options)


def _long(table: Table, cells: dict[str, object], remark: str) -> Table:
    return Table.of(table.name, pa.table(cells), remarks=[*table.remarks, remark])


def _cell_of(name: str) -> tuple[str, str] | None:
    return next((cell for names, cell in CELLS.items() if squashed(name).removesuffix("s") in names.split()), None)


def _four_counts(table: Table) -> Table | None:
    columns = {cell: column for column in table if (cell := _cell_of(column.name))}
    if len(columns) < 4:
        return _four_counts_down(table)
    if {parse(column.name).role for column in table if column not in columns.values()} >= {"truth", "prediction"}:
        return None  # rows with a flag for each outcome
    others = [column for column in table if column not in columns.values()]
    naming = [column for column in others if is_named(column.name, "model")]
    naming += [column for column in others if column.distinct == len(table)]
    if len(table) > 1 and (not naming or parse(naming[0].name).role or is_named(naming[0].name, "fold")):
        raise InputError(
            f"{table.name} has several rows of TP, FP, FN and TN, and no column that names each row's model.",
            "Add a column `model`. Counts per class or per fold do not make one confusion matrix.",
        )
    counts = _counts(table, list(columns.values()))
    if counts is None:
        raise InputError(f"{table.name}: TP, FP, FN and TN must all be numbers.")
    actual, predicted = np.tile(np.array(list(columns)).T, len(table))
    cells = {"actual": actual, "predicted": predicted, "count": counts.ravel()}
    if len(table) > 1:
        cells["model"] = naming[0].cells.take(np.repeat(np.arange(len(table)), 4))
    return _long(table, cells, "read as counts of TP, FP, FN and TN")


def _four_counts_down(table: Table) -> Table | None:
    """The same four counts as rows, with a column per model."""
    if not 4 <= len(table) <= 30 or len(table.columns) < 2:
        return None
    names = _texts(table.columns[0])
    rows = [index for index, name in enumerate(names) if _cell_of(name)]
    if len(rows) != 4 or len({_cell_of(names[row]) for row in rows}) != 4:
        return None
    cells = {names[row]: [_texts(column)[row] for column in table.columns[1:]] for row in rows}
    turned = Table.of(table.name, pa.table({"model": [column.name for column in table.columns[1:]], **cells}))
    return _four_counts(turned)


def _square(table: Table, options: Options) -> Table | None:
    if len(table.columns) == 1 and table.columns[0].is_wide and not table.has_header:  # a vector per row
        vectors = table.columns[0].vectors
        if vectors is None or vectors.shape[1] != len(table):
            return None
        table = replace(table, columns=[Column(str(i), pa.array(cells)) for i, cells in enumerate(vectors.T)])
    if len(table) > 2 * len(table.columns) + 2 or len(table.columns) < 2:
        return None
    labelled = _with_row_labels(table, options)
    return _without_row_labels(table, options) if labelled is None else labelled


def _with_row_labels(table: Table, options: Options) -> Table | None:
    first, *rest = table.columns
    across_role, across = _side([column.name for column in rest])
    down_role, down = _side(_texts(first))
    row_labels = set(map(folded, down))
    shared = row_labels.intersection(map(folded, across))
    if not table.has_header or len(row_labels) < len(down) or len(shared) < min(2, len(across)):
        return None
    if (counts := _counts(table, rest)) is None:
        return None
    rows_role = down_role or _other(across_role) or _corner(first.name)
    if np.isnan(counts[0]).all() and _corner(down[0]):  # pandas prints the rows' name on a line of its own
        rows_role, down, counts = _corner(down[0]), down[1:], counts[1:]
    if parse(first.name).role == "truth" and not (counts[~np.isnan(counts)] % 1 == 0).all():
        return None  # a few rows of results, with a score per class
    return _from_matrix(table, *_without_margins(np.nan_to_num(counts), down, across), rows_role, options)


def _without_row_labels(table: Table, options: Options) -> Table | None:
    if len(table) != len(table.columns) or any(parse(column.name).role in ("truth", "score") for column in table):
        return None
    if (counts := _counts(table, table.columns)) is None:
        return None
    role, labels = _side([column.name for column in table])
    labels = labels if table.has_header else [str(index) for index in range(len(table))]
    return _from_matrix(table, counts, labels, labels, _other(role), options)


def _from_matrix(
    table: Table, counts: Floats, down: list[str], across: list[str], rows_role: Role | None, options: Options
) -> Table:
    if not ((counts >= 0) & (counts % 1 == 0)).all():
        raise NotResults(
            f"{table.name} looks like a matrix, but its cells are not whole counts.",
            "Intervals and tests need the counts, not shares. For a matrix of scores, add --truth-file.",
        )
    stated = {"truth": "actual", "prediction": "predicted"}.get(rows_role or "")
    if stated and options.matrix_rows and stated != options.matrix_rows:
        raise InputError(f"--matrix-rows is {options.matrix_rows}, but {table.name} says that its rows are {stated}.")
    rows_are = stated or options.matrix_rows
    if rows_are is None:
        raise NotResults(
            f"{table.name} looks like a confusion matrix, but does not say which way it lies.",
            "Add --matrix-rows actual (as scikit-learn writes it) or --matrix-rows predicted (as caret does).",
        )
    row, column = np.nonzero(counts)
    of_row, of_column = pa.array(down).take(row), pa.array(across).take(column)
    actual, predicted = (of_row, of_column) if rows_are == "actual" else (of_column, of_row)
    cells = {"actual": actual, "predicted": predicted, "count": counts[row, column]}
    return _long(table, cells, f"read as a confusion matrix whose rows are the {rows_are} classes")


def _texts(column: Column) -> list[str]:
    codes, texts = column.coded
    return [tidy(texts[code]) for code in codes]


def _counts(table: Table, columns: Sequence[Column]) -> Floats | None:
    """Read together, because one cell's spelling settles what a mark in another means."""
    if not all(numerals.is_text(column.cells) for column in columns):
        return side_by_side([column.numbers for column in columns])
    cells = numerals.numbers(pa.chunked_array([part for c in columns for part in c.cells.chunks]), whole=True)
    return None if cells is None else cells.reshape(len(columns), len(table)).T


def _side(names: list[str]) -> tuple[Role | None, list[str]]:
    """The role that every label of a side carries, as in "actual: cat", and the labels without it."""
    pattern = re.compile(r"(?i)(true|truth|actual|observed|predicted|prediction|pred)[\W_]*?[ _:=]+(.+)")
    matches = [pattern.fullmatch(name) for name in names]
    roles = {
        match and parse(match[1]).role
        for name, match in zip(names, matches, strict=True)
        if squashed(name) not in MARGINS
    }
    if len(roles) != 1 or None in roles:
        return None, names
    return roles.pop(), [match[2] if match else name for name, match in zip(names, matches, strict=True)]


def _corner(text: str) -> Role | None:
    """In "actual \\ predicted", the first word is the rows'."""
    roles = (parse(text[start:end]).role for start, end in word_spans(text) if end - start > 1)
    words = [role for role in roles if role in ("truth", "prediction")]
    if squashed(text) in ("label", "labels", "class"):
        return None
    return "prediction" if parse(text).role == "prediction" else next(iter(words), None)


def _other(role: Role | None) -> Role | None:
    return None if role is None else "truth" if role == "prediction" else "prediction"


def _without_margins(counts: Floats, down: list[str], across: list[str]) -> tuple[Floats, list[str], list[str]]:
    """A last row or column is a total if it adds up, and is named like one or is no class of the other side."""

    def may_be_total(side: list[str], other: list[str]) -> bool:
        return squashed(side[-1]) in ("", *MARGINS) or (len(side) > 2 and folded(side[-1]) not in map(folded, other))

    if may_be_total(down, across) and (counts[-1] == counts[:-1].sum(0)).all():
        counts, down = counts[:-1], down[:-1]
    if may_be_total(across, down) and (counts[:, -1] == counts[:, :-1].sum(1)).all():
        counts, across = counts[:, :-1], across[:-1]
    if wrong := [name for name in (down[-1], across[-1]) if squashed(name) in MARGINS[1:]]:
        raise InputError(f"The {wrong[0]!r} of the matrix is not the sum of its cells.", "Correct or remove it.")
    return counts, down, across

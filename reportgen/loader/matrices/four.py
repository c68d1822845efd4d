"""A binary confusion matrix given as TP, FP, FN and TN."""

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.loader.matrices.cells import counts_of, long_table, texts_of
from reportgen.loader.tables.names import is_named, parse, squashed
from reportgen.loader.tables.table import Table

CELLS = {  # actual, predicted
    "tp truepositive": ("positive", "positive"),
    "fn falsenegative": ("positive", "negative"),
    "fp falsepositive": ("negative", "positive"),
    "tn truenegative": ("negative", "negative"),
}


def _cell_of(name: str) -> tuple[str, str] | None:
    return next((cell for names, cell in CELLS.items() if squashed(name).removesuffix("s") in names.split()), None)


def four_counts(table: Table) -> Table | None:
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
    counts = counts_of(list(columns.values()))
    if counts is None:
        raise InputError(f"{table.name}: TP, FP, FN and TN must all be numbers.")
    actual, predicted = np.tile(np.array(list(columns)).T, len(table))
    cells = {"actual": actual, "predicted": predicted, "count": counts.ravel()}
    if len(table) > 1:
        cells["model"] = naming[0].cells.take(np.repeat(np.arange(len(table)), 4))
    return long_table(table, cells, "read as counts of TP, FP, FN and TN")


def _four_counts_down(table: Table) -> Table | None:
    """The same four counts as rows, with a column per model."""
    if not 4 <= len(table) <= 30 or len(table.columns) < 2:
        return None
    names = texts_of(table.columns[0])
    rows = [index for index, name in enumerate(names) if _cell_of(name)]
    if len(rows) != 4 or len({_cell_of(names[row]) for row in rows}) != 4:
        return None
    cells = {names[row]: [texts_of(column)[row] for column in table.columns[1:]] for row in rows}
    turned = Table.of(table.name, pa.table({"model": [column.name for column in table.columns[1:]], **cells}))
    return four_counts(turned)

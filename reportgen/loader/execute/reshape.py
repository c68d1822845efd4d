"""Tables that are first put in another shape: a matrix becomes rows with counts, and mappings become columns."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from reportgen.formatting import quoted
from reportgen.loader.plan import Matrix, Misfit, Unfolding
from reportgen.loader.tables import numerals
from reportgen.loader.tables.cells import mapping_in
from reportgen.loader.tables.column import Column, side_by_side
from reportgen.loader.tables.spelling import means_missing, places
from reportgen.loader.tables.table import Table
from reportgen.predictions import Floats

ACTUAL, PREDICTED, COUNT, MODEL = "actual", "predicted", "count", "model"
OUTCOMES = (("positive", "positive"), ("positive", "negative"), ("negative", "positive"), ("negative", "negative"))


def long_table(table: Table, matrix: Matrix) -> Table:
    """A row for each cell of the matrix."""
    if matrix.outcomes:
        return _of_outcomes(table, matrix)
    square = square_of(table, matrix)
    if square is None or matrix.rows is None or not ((square[0] >= 0) & (square[0] % 1 == 0)).all():
        raise Misfit(f"{table.name} is no matrix of counts whose rows are actual or predicted classes.", field="matrix")
    counts, down, across = square
    row, column = np.nonzero(counts)
    sides = [pa.array(down).take(row), pa.array(across).take(column)]
    actual, predicted = sides if matrix.rows == "actual" else sides[::-1]
    return Table.of(table.name, {ACTUAL: actual, PREDICTED: predicted, COUNT: pa.array(counts[row, column])}.items())


def square_of(table: Table, matrix: Matrix) -> tuple[Floats, list[str], list[str]] | None:
    """The cells with the labels down and across, or None if they are no numbers or do not fit."""
    down = table.find(matrix.labels, "matrix").texts() if matrix.labels else None
    if down and matrix.skip_rows:
        table = table.take(kept := np.flatnonzero(~np.isin(down, matrix.skip_rows)))
        down = [down[row] for row in kept]
    if matrix.cells:
        counts = table.find(matrix.cells, "matrix").vectors
        labels = down or places(len(table))
        return (counts, labels, labels) if counts is not None and counts.shape == (len(labels),) * 2 else None
    columns = table.without(matrix.labels, *matrix.skip_columns).columns
    across = [column.name for column in columns] if table.has_header else places(len(columns))
    counts = counts_of(columns) if columns else None
    if counts is None:
        return None
    if down:  # a pivot table leaves a cell empty for 0, but a spreadsheet's error is no count
        has_errors = np.isnan(counts).any() and any("#" in text for c in columns for text in c.coded.texts)
        return counts if has_errors else np.where(np.isnan(counts), 0, counts), down, across
    square, totals = counts[: len(across)], counts[len(across) :]
    return (square, across, across) if len(square) == len(across) and (totals == square.sum(axis=0)).all() else None


def counts_of(columns: Sequence[Column], whole: bool = True) -> Floats | None:
    """Read together, because one cell's spelling settles what a mark in another means."""
    if not all(numerals.is_text(column.cells) for column in columns):
        return side_by_side([column.numbers for column in columns])
    cells = numerals.numbers(pa.chunked_array([part for c in columns for part in c.cells.chunks]), whole=whole)
    return None if cells is None else cells.reshape(len(columns), -1).T


def _of_outcomes(table: Table, matrix: Matrix) -> Table:
    if matrix.labels:  # they stand under each other, with a column for each model
        names, models = table.find(matrix.labels, "matrix").texts(), table.without(matrix.labels).columns
        cells = {name: pa.array([own.text_at(row) for own in models]) for row, name in enumerate(names) if name}
        table = Table.of(table.name, [(MODEL, pa.array([own.name for own in models])), *cells.items()])
    counts = counts_of([table.find(name, "matrix") for name in matrix.outcomes])
    if counts is None or len(matrix.outcomes) != len(OUTCOMES):
        raise Misfit(f"{table.name}: TP, FP, FN and TN must all be numbers.", field="matrix")
    actual, predicted = np.tile(np.array(OUTCOMES).T, len(table))
    others = table.without(*matrix.outcomes, ACTUAL, PREDICTED, COUNT).take(np.repeat(np.arange(len(table)), 4))
    added = {ACTUAL: actual, PREDICTED: predicted, COUNT: counts.ravel()}
    return replace(others, has_header=True).adding(*(Column(name, pa.array(own)) for name, own in added.items()))


def mappings_in(column: Column) -> list[dict[str, float] | None]:
    """Each row's scores by label. None stands for a cell that holds something else."""
    return column.remembered("mappings", lambda: list(map(mapping_in, column.stored.to_pylist())))


def unfolded(table: Table, unfold: Mapping[str, Unfolding]) -> Table:
    """Mappings give a column for each class, "name.class"; or "name.label" and "name.confidence"; or lists."""
    found = {table.find(name, "unfold"): how for name, how in unfold.items()}
    return replace(
        table, columns=[own for c in table for own in (_unfolded(c, found[c], table) if c in found else [c])]
    )


def _unfolded(column: Column, how: Unfolding, table: Table) -> list[Column]:
    mappings, name = mappings_in(column), column.name
    for row in (row for row, mapping in enumerate(mappings) if mapping is None):
        if not means_missing(column.text_at(row)):
            raise Misfit(f"{table.at(column, row)} does not map labels to scores.", field="unfold")
    if how == "labels":
        return [
            Column(name, pa.array([json.dumps(list(own or ()), ensure_ascii=False) for own in mappings], pa.string()))
        ]
    if how == "best":
        best = [max(own.items(), key=lambda pair: pair[1]) if own else (None, None) for own in mappings]
        parts = {"label": pa.array([pair[0] for pair in best]), "confidence": pa.array([pair[1] for pair in best])}
    else:
        labels = dict.fromkeys(label for own in mappings for label in own or ())
        if len(labels) * len(list(filter(None, mappings))) > 2 * sum(len(own or ()) for own in mappings):
            raise Misfit(f"{table.name}: the cells of {quoted(name)} score different classes.", field="unfold")
        parts = {label: pa.array([(own or {}).get(label) for own in mappings], pa.float64()) for label in labels}
    return [Column(f"{name}.{key}", cells) for key, cells in parts.items()]

"""One label a row, written as a 1 in one of several columns, or at one place in a vector."""

from dataclasses import replace

import numpy as np

from reportgen.evaluation import Note
from reportgen.loader.roles.class_lists import order_of
from reportgen.loader.roles.family import Family
from reportgen.loader.roles.label_outputs import indicators_in, position_note
from reportgen.loader.roles.marks import around, counterparts, holds_marks, holds_scores, marks_in, span
from reportgen.loader.roles.outputs import prediction_columns
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import folded, sorted_order, spelling
from reportgen.loader.tables.table import Table
from reportgen.options import Options
from reportgen.predictions import Floats


def from_one_hot(by_label: dict[str, Column], table: Table) -> tuple[Column, Table] | None:
    """The truth and the other columns, with each set of marks as one column of labels. None if they are not one-hot."""
    labels, true_columns = list(by_label), list(by_label.values())
    if not _is_one_hot(marks_in([c.head for c in true_columns])) or not _is_one_hot(marks := marks_in(true_columns)):
        return None
    rest = table.without(*true_columns)
    families = counterparts(rest, labels, bare=True)
    if not families and not any(_answers(column, labels) for column in rest.with_role("prediction", "score")):
        return None  # a feature, encoded for a model
    for family in (family for family in families if not holds_scores(family)):
        if (marks_in(family.columns).sum(axis=1) > 1).any():
            return None
        rest = _as_one_column(family, rest)
    return _labels(span(true_columns), marks, labels), rest


def _as_one_column(family: Family, table: Table) -> Table:
    assert family.classes
    before, after = around(family.classes[0], family.columns[0].name)
    name = f"{before}*{after}" if before or after else "prediction"
    return table.without(*family.columns).adding(_labels(name, marks_in(family.columns), family.classes))


def with_stated_names(truth: Column, stated: list[str], outputs: Table) -> Column:
    """One-hot vectors as the classes that are stated for them, unless an output knows these only by number."""
    if not truth.is_wide or truth.vectors is None or truth.vectors.shape[1] != len(stated):
        return truth
    if all(column.is_wide or _answers(column, stated) for column in outputs.with_role("prediction", "score")):
        return _labels(truth.name, truth.vectors, stated)
    return truth


def with_marked_labels(table: Table, truth: Column, stated: list[str], options: Options, notes: list[Note]) -> Table:
    """Predictions that are one-hot, in vectors or over columns, become labels: they are no scores."""
    true = {spelling(text) for text in truth.coded.texts if folded(text) in truth.labels}
    narrow = [] if options.pred or options.score else [c for c in table.with_role("prediction") if not c.is_wide]
    if len(narrow) >= len(true) > 1 and len(narrow := list(filter(holds_marks, narrow))) >= len(true):
        for family in counterparts(replace(table, columns=narrow), sorted(true)):
            table = _as_one_column(family, table) if _is_one_hot(marks_in(family.columns)) else table
    marked = {}
    for column in prediction_columns(table, options):
        marks = indicators_in(column)
        if marks is None or (marks.sum(axis=1) > 1).any():
            continue
        if len(labels := order_of(marks.shape[1], true, stated)) == marks.shape[1]:
            marked[column] = _labels(column.name, marks, labels)
            notes.append(position_note(column, labels, table))
    return table.replacing(marked)


def _is_one_hot(marks: Floats) -> bool:
    return bool(((marks.sum(axis=1) == 1) | np.isnan(marks).all(axis=1)).all())


def _answers(output: Column, labels: list[str]) -> bool:
    """Nameless vectors could follow the order of the columns or the sorted one, so the two must agree."""
    if output.is_wide:
        return Family([output]).width == len(labels) and labels == sorted(labels, key=sorted_order)
    return not output.has_fractions() and not output.labels.isdisjoint(map(folded, labels))


def _labels(name: str, marks: Floats, labels: list[str]) -> Column:
    codes = np.where(marks.sum(axis=1) == 1, marks.argmax(axis=1), len(labels))
    return Column.of_codes(name, codes, [*labels, ""])

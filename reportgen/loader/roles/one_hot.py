"""One label a row, written as a 1 in one of several columns."""

import numpy as np

from reportgen.loader.roles.family import Family
from reportgen.loader.roles.marks import around, counterparts, holds_scores, marks_in, span
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import folded, natural_order
from reportgen.loader.tables.table import Table
from reportgen.predictions import Floats


def from_one_hot(by_label: dict[str, Column], table: Table) -> tuple[Column, Table] | None:
    """The truth and the other columns, with each set of marks as one column of labels. None if they are not one-hot."""
    labels, true_columns = list(by_label), list(by_label.values())
    if not all(_is_one_hot(marks_in(part)) for part in ([column.head for column in true_columns], true_columns)):
        return None
    rest = table.without(*true_columns)
    families = counterparts(rest, labels, bare=True)
    if not families and not any(_answers(column, labels) for column in rest.with_role("prediction", "score")):
        return None  # a feature, encoded for a model
    for family in (family for family in families if not holds_scores(family)):
        marks = marks_in(family.columns)
        if (marks.sum(axis=1) > 1).any():
            return None
        before, after = around(labels[0], family.columns[0].name)
        name = f"{before}*{after}" if before or after else "prediction"
        rest = rest.without(*family.columns).adding(_labels(name, marks, labels))
    return _labels(span(true_columns), marks_in(true_columns), labels), rest


def _is_one_hot(marks: Floats) -> bool:
    return bool(((marks.sum(axis=1) == 1) | np.isnan(marks).all(axis=1)).all())


def _answers(output: Column, labels: list[str]) -> bool:
    """Nameless vectors could follow the order of the columns or the sorted one, so the two must agree."""
    if output.is_wide:
        return Family([output]).width == len(labels) and labels == sorted(labels, key=natural_order)
    return not output.has_fractions() and not output.labels.isdisjoint(map(folded, labels))


def _labels(name: str, marks: Floats, labels: list[str]) -> Column:
    codes = np.where(marks.sum(axis=1) == 1, marks.argmax(axis=1), len(labels))
    return Column.of_codes(name, codes, [*labels, ""])

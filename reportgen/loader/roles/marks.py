"""Sets of columns with one for each label: the truth's marks of 0 and 1, and the outputs named after them."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from reportgen.loader.roles.class_columns import Template
from reportgen.loader.roles.family import Family
from reportgen.loader.roles.label_outputs import indicators_in
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import parse, squashed
from reportgen.loader.tables.spelling import folded
from reportgen.loader.tables.table import Table
from reportgen.predictions import Floats

_FILLER_FIRST = re.compile(r"(?i)^(label|class|target|y)[_ .]")


def truth_per_label(table: Table, truths: Table | None) -> dict[str, Column]:
    """Columns of 0 and 1 that are in the truth file, are named as true, or have an output named after them."""
    marked = [column for column in truths or table if column.name and holds_marks(column)]
    named = {_label(column.name): column for column in marked if truths or parse(column.name).role == "truth"}
    if len(named) > 1:
        return named
    answered = {}
    for column in marked:
        labels = (column.name, _FILLER_FIRST.sub("", column.name))
        if label := next((label for label in labels if label and counterparts(table.without(column), [label])), None):
            answered[label] = column
    return answered


def holds_marks(column: Column) -> bool:
    """The first rows rule out a column of scores, whose every value would otherwise be read as a label."""
    return column.head.distinct < 10 and bool(column.labels) and column.labels <= {"0", "1"}


def counterparts(table: Table, labels: list[str], bare: bool = False) -> list[Family]:
    """Complete sets of columns that put the same words around each label."""
    groups: dict[Template, dict[str, Column]] = defaultdict(dict)
    by_name = {squashed(label): label for label in labels}
    for column in table:
        if bare and squashed(column.name) in by_name:
            groups["", ""][by_name[squashed(column.name)]] = column
        elif parse(column.name).role in ("prediction", "score"):
            for label in (label for label in labels if label in column.name):
                groups[around(label, column.name)][label] = column
    return [
        Family([group[label] for label in labels], labels, parse(" ".join(template)).affix)
        for template, group in groups.items()
        if len(group) == len(labels) and (bare or parse(" ".join(template)).role)
    ]


def _label(name: str) -> str:
    parsed = parse(name)
    return parsed.affix if parsed.role == "truth" and parsed.affix else name


def span(columns: Sequence[Column]) -> str:
    return columns[0].name if len(columns) == 1 else f"{columns[0].name} … {columns[-1].name}"


def _marks(column: Column) -> Floats:
    """1, 0 or NaN, however they are spelled."""
    if column.vectors is not None:
        return column.vectors
    codes, texts = column.coded
    return np.array([{"1": 1.0, "0": 0.0}.get(folded(text), np.nan) for text in texts])[codes]


def around(label: str, name: str) -> Template:
    """What stands before the label in a name, and after it. A whole word counts first: b_prob ends in b too."""
    if words := list(re.finditer(rf"(?<![^\W_]){re.escape(label)}(?![^\W_])", name)):
        word = words[-1] if words[-1].end() == len(name) else words[0]
        return name[: word.start()], name[word.end() :]
    before, _, after = name.rpartition(label) if name.endswith(label) else name.partition(label)
    return before, after


def marks_in(columns: Sequence[Column]) -> Floats:
    return np.column_stack([_marks(column) for column in columns])


def holds_scores(family: Family) -> bool:
    """Rather than predictions, marked with 0 and 1."""
    assert family.classes
    name = " ".join(around(family.classes[0], family.columns[0].name))
    return parse(name).role == "score" or any(c.has_fractions() and indicators_in(c) is None for c in family.columns)

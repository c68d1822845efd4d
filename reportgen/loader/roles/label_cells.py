"""Multilabel results with a row's labels in one cell: a list, a vector of 0 and 1, or delimited text."""

import re

import numpy as np

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import quoted
from reportgen.loader.roles.class_columns import class_families
from reportgen.loader.roles.class_lists import ClassList, as_declared, order_of, stated_order
from reportgen.loader.roles.family import Family
from reportgen.loader.roles.label_outputs import (
    by_position,
    check_width,
    indicators_in,
    model_of,
    outputs_of,
    position_note,
)
from reportgen.loader.roles.outputs import Results
from reportgen.loader.roles.sets import labels_of, members, sets_of_indicators, sets_of_lists
from reportgen.loader.tables import numerals
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.lists import delimiter_of, is_written_list, items_in
from reportgen.loader.tables.names import parse
from reportgen.loader.tables.spelling import is_number, spelling, tidy
from reportgen.loader.tables.table import Table
from reportgen.options import Options


def holds_sets(truth: Column) -> bool:
    """Lists in the cells, other than one-hot vectors and lists that all have one item."""
    vectors = truth.vectors if truth.head.vectors is not None else None
    if vectors is not None:
        return vectors.shape[1] > 1 and not (np.isin(vectors, (0, 1)).all() and (vectors.sum(axis=1) == 1).all())
    # Ranges such as [0-10] and (5, 10] are classes.
    texts = {tidy(text) for text in truth.head.coded.texts} - {""}
    lists = [text for text in texts if is_written_list(text) and not re.search(r"\d-\d", text)]
    return numerals.is_list(truth.cells) or 0 < len(lists) == len(texts)


def predicts_sets(truth: Column, outputs: list[Column]) -> bool:
    """Whether a truth that could be one-hot is answered with several marks a row."""
    marks = (indicators_in(column) for column in outputs if truth.is_wide)
    return any(own is not None and (own.sum(axis=1) > 1).any() for own in marks)


def holds_delimited_sets(truth: Column, outputs: Table) -> bool:
    """Whether cells such as "news,sport" mostly join labels that also occur alone, and no column scores such a cell."""
    texts = set(map(tidy, truth.coded.texts)) - {""}
    delimiter = delimiter_of([truth], otherwise="")
    compound = [text for text in texts if delimiter and re.search(delimiter, text) and not is_number(text)]
    if not compound or any(text in name for text in compound[:100] for name in outputs.names):
        return False
    alone = set(map(spelling, texts))
    return sum(alone.issuperset(items_in(text, delimiter)) for text in compound) > len(compound) / 2


def in_cells(table: Table, truth: Column, class_list: ClassList | None, options: Options, notes: list[Note]) -> Results:
    """The truth is one column, and so is each model's prediction."""
    asked = [table.find(name, "--pred") for name in options.pred]
    asked += [table.find(name, "--score") for name in options.score]
    outputs = asked or [column for column in table if parse(column.name, truth.name).role in ("prediction", "score")]
    scored = [column for column in outputs if column.name in options.score or _holds_scores(column)]
    listed = [column for column in outputs if column not in scored]
    stated = stated_order(class_list, options)
    sets, declared = _as_sets([truth, *listed], stated, table, notes)
    _refuse_sequences(sets[truth], table)

    predictions = {parse(column.name, truth.name).affix: sets[column] for column in listed}
    labels = labels_of(*sets.values()) | set(declared)
    families = [f for f in class_families([c for c in scored if not c.is_wide], labels, "", True) if f.classes]
    for column in (column for column in scored if column.is_wide):
        family = Family([column], None, model_of(column))
        family = as_declared(class_list.naming(family, labels, table) if class_list else family, table, options)
        if family.classes is None:
            family = by_position(column, declared or order_of(family.width, labels, stated), table, notes)
        families.append(family)
    scores = {family.model: family for family in families}
    return Results(sets[truth], outputs_of(table, predictions, scores, options, notes), declared)


def _as_sets(
    columns: list[Column], stated: list[str], table: Table, notes: list[Note]
) -> tuple[dict[Column, Column], list[str]]:
    """Each column as sets, and the labels that vectors of 0 and 1 among them stand for."""
    marked = {column: marks for column in columns if (marks := indicators_in(column)) is not None}
    lists = [column for column in columns if column not in marked]
    delimiter = delimiter_of(lists)
    sets = {column: sets_of_lists(column, delimiter) for column in lists}
    declared: list[str] = []
    for column, marks in marked.items():
        declared = declared or order_of(marks.shape[1], labels_of(*sets.values()), stated)
        check_width(marks.shape[1], declared, column, table)
        if lists:
            notes.append(position_note(column, declared, table))
        sets[column] = sets_of_indicators(column.name, marks, declared)
    return sets, declared


def _holds_scores(column: Column) -> bool:
    """Under a prediction's name, whole numbers from 0 up mark or number the labels."""
    if parse(column.name).role == "score":
        return True
    if not column.is_wide or column.vectors is None:
        return column.has_fractions()
    return bool(((column.vectors % 1 > 0) | (column.vectors < 0)).any())


def _refuse_sequences(sets: Column, table: Table) -> None:
    """A set names each label once. Tags of tokens read as sets would look almost perfect."""
    codes, texts = sets.head.coded
    repeats = np.array([len(set(labels)) < len(labels) for labels in map(members, texts)])
    if repeats[codes].mean() > 0.5:
        raise InputError(
            f"{table.name}: the lists in {quoted(sets.name)} repeat labels, so they are sequences and not sets.",
            "Write one row per item, and name the sequence that it belongs to with --group.",
        )

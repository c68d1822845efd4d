"""Multilabel results with a row's labels in one cell: a list, a vector of 0 and 1, or delimited text."""

import re

import numpy as np

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import quoted
from reportgen.loader.roles.class_columns import class_families
from reportgen.loader.roles.class_lists import ClassList
from reportgen.loader.roles.family import Family, values_of
from reportgen.loader.roles.label_outputs import by_position, check_width, indicators_in, model_of, outputs_of
from reportgen.loader.roles.outputs import Results
from reportgen.loader.roles.sets import labels_of, members, sets_of_indicators, sets_of_lists
from reportgen.loader.tables import numerals
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.lists import delimiter_of, is_written_list, items_in
from reportgen.loader.tables.names import parse
from reportgen.loader.tables.spelling import is_number, natural_order, spelling, tidy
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
    indicators = indicators_in(truth)
    declared = [] if indicators is None else [str(index) for index in range(indicators.shape[1])]
    asked = [table.find(name, "--pred") for name in options.pred]
    asked += [table.find(name, "--score") for name in options.score]
    outputs = asked or [column for column in table if parse(column.name, truth.name).role in ("prediction", "score")]
    scored = [column for column in outputs if column.name in options.score or _holds_scores(column)]
    listed = [column for column in outputs if column not in scored]
    delimiter = delimiter_of([truth, *listed])
    sets = (
        sets_of_lists(truth, delimiter) if indicators is None else sets_of_indicators(truth.name, indicators, declared)
    )
    _refuse_sequences(sets, table)

    def predicted(column: Column) -> Column:
        marks = indicators_in(column) if declared else None
        if marks is None:
            return sets_of_lists(column, delimiter)
        check_width(marks.shape[1], declared, column, table)
        return sets_of_indicators(column.name, marks, declared)

    predictions = {parse(column.name, truth.name).affix: predicted(column) for column in listed}
    labels = labels_of(sets, *predictions.values())
    families = [f for f in class_families([c for c in scored if not c.is_wide], labels, "", True) if f.classes]
    for column in (column for column in scored if column.is_wide and column.head.vectors is not None):
        named = class_list.naming(Family([column], None, model_of(column)), labels, table) if class_list else None
        if named and named.classes:
            families.append(named)
        else:
            families.append(by_position(column, declared or _order_of(labels, column, table), table, notes))
    scores = {family.model: family for family in families}
    return Results(sets, outputs_of(table, predictions, scores, options, notes), declared)


def _holds_scores(column: Column) -> bool:
    if parse(column.name).role == "score":
        return True
    vectors = column.head.vectors
    lists_label_numbers = vectors is not None and (vectors % 1 == 0).all() and vectors.min() >= 0 and vectors.max() > 1
    return column.has_fractions() and not lists_label_numbers


def _refuse_sequences(sets: Column, table: Table) -> None:
    """A set names each label once. Tags of tokens read as sets would look almost perfect."""
    codes, texts = sets.head.coded
    repeats = np.array([len(set(labels)) < len(labels) for labels in map(members, texts)])
    if repeats[codes].mean() > 0.5:
        raise InputError(
            f"{table.name}: the lists in {quoted(sets.name)} repeat labels, so they are sequences and not sets.",
            "Write one row per item, and name the sequence that it belongs to with --group.",
        )


def _order_of(labels: set[str], vectors: Column, table: Table) -> list[str]:
    """Labels that are positions in the vectors stand for themselves; others are sorted."""
    positions = [str(index) for index in range(values_of([vectors], table).shape[1])]
    return positions if labels <= set(positions) else sorted(labels, key=natural_order)

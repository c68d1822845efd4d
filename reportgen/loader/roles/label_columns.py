"""Multilabel results with a column for each label."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import quoted
from reportgen.loader.roles.family import Family
from reportgen.loader.roles.label_outputs import by_position, outputs_of
from reportgen.loader.roles.marks import counterparts, holds_scores, marks_in, span
from reportgen.loader.roles.outputs import Results
from reportgen.loader.roles.sets import sets_of_indicators
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import parse
from reportgen.loader.tables.table import Table
from reportgen.options import Options

_NAMES_A_RUN = re.compile(r"(?i)(train(ing)?|test|val(id(ation)?)?|dev|fold|seed|run|model|split)[\W_]*\d*")


def _as_asked(families: list[Family], names: Sequence[str], option: str, table: Table) -> list[Family]:
    """The families that have a column which the option names."""
    asked = [table.find(name, option) for name in names]
    for column in asked:
        if not any(column in family.columns for family in families):
            raise InputError(f"{option}: {quoted(column.name)} is not one of a set with a column for every label.")
    return [family for family in families if any(column in family.columns for column in asked)]


def in_columns(
    table: Table, by_label: dict[str, Column], has_truth_file: bool, options: Options, notes: list[Note]
) -> Results:
    """The truth has a column of 0 and 1 for each label, and a model has columns that carry the label's name."""
    labels, true_columns = list(by_label), list(by_label.values())
    rest = table.without(*true_columns)
    families = counterparts(rest, labels, bare=has_truth_file)
    if not families and has_truth_file:
        families = _unnamed(rest, list(options.classes) or labels, notes)
    if options.pred or options.score:
        asked = _as_asked(families, options.pred, "--pred", table)
        asked += _as_asked(families, options.score, "--score", table)
        families = [family for family in families if family in asked]

    def shown(family: Family) -> list[str]:
        return [_in_full(label, by_label[label].name) if label in by_label else label for label in family.classes or ()]

    def sets_in(family: Family) -> Column:
        return sets_of_indicators(span(family.columns), marks_in(family.columns), shown(family))

    truth = Family(true_columns, labels)
    scores = {family.model: replace(family, classes=shown(family)) for family in families if holds_scores(family)}
    predictions = {family.model: sets_in(family) for family in families if not holds_scores(family)}
    return Results(sets_in(truth), outputs_of(table, predictions, scores, options, notes), shown(truth))


def _in_full(label: str, name: str) -> str:
    """A number or a letter keeps the word before it: true_Class1 marks Class1, and not 1."""
    match = re.search(rf"(?i:class|label|category)[\W_]*{re.escape(label)}(?![^\W_])", name)
    return match[0] if match and (label.isdecimal() or len(label) == 1) else label


def are_labels(by_label: dict[str, Column], table: Table) -> bool:
    """Whether the columns can only be labels, and not the truths of several models or test sets."""
    columns = list(by_label.values())
    if any(parse(column.name).role != "truth" for column in columns) or any(map(_NAMES_A_RUN.fullmatch, by_label)):
        return False
    sizes = marks_in(columns).sum(axis=0)
    may_be_one_truth = (sizes == sizes[0]).all()  # repeated for each model, perhaps in another order
    return not may_be_one_truth and not np.isnan(sizes).any() and bool(counterparts(table, list(by_label)))


def _unnamed(results: Table, labels: list[str], notes: list[Note]) -> list[Family]:
    """Beside a truth file: one column of vectors, or a column per label with no header."""
    columns = [column for column in results if column.name]
    if len(columns) == 1 and columns[0].is_wide:
        return [by_position(columns[0], labels, results, notes)]
    return [Family(columns, labels)] if not results.has_header and len(columns) == len(labels) else []

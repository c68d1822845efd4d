"""The truth and the models' outputs in a table, with one label a row or several."""

from dataclasses import replace

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import quoted, quoted_list
from reportgen.loader.errors import NotResults, NoTruth
from reportgen.loader.roles.class_lists import ClassList, as_declared, stated_order
from reportgen.loader.roles.label_cells import holds_delimited_sets, holds_sets, in_cells, predicts_sets
from reportgen.loader.roles.label_checks import (
    as_labels,
    check_ignore_index,
    check_not_lists,
    check_predictions,
    check_rows_not_runs,
)
from reportgen.loader.roles.label_columns import are_labels, in_columns
from reportgen.loader.roles.marks import truth_per_label
from reportgen.loader.roles.numbered import with_bare_numbers
from reportgen.loader.roles.one_hot import from_one_hot, with_marked_labels, with_stated_names
from reportgen.loader.roles.outputs import Results, find_outputs, prediction_columns
from reportgen.loader.roles.rankings import with_first_choices
from reportgen.loader.roles.truth import find_truth
from reportgen.loader.roles.truth_file import as_outputs, truth_in
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import parse, squashed
from reportgen.loader.tables.spelling import folded
from reportgen.loader.tables.table import Table
from reportgen.options import Options


def find_results(table: Table, truths: Table | None, options: Options, notes: list[Note]) -> Results:
    """`truths` are the truth file's rows, if there is one."""
    if found := _with_a_column_per_label(table, truths, options, notes):
        return found
    class_list = ClassList.find(table)
    table = table.without(class_list.column) if class_list else table
    try:
        truth, rest = _split_off_truth(table, truths, options)
    except NoTruth, NotResults:
        _suggest_multilabel(table, truths)
        raise
    if options.multilabel:
        return in_cells(rest, truth, class_list, options, notes)
    if holds_sets(truth) or predicts_sets(truth, prediction_columns(rest, options)):
        check_rows_not_runs(truth, table.name)
        return in_cells(rest, truth, class_list, options, notes)
    truth = as_labels(with_stated_names(truth, stated_order(class_list, options), rest), table.name)
    if truth.labels - set(map(folded, options.classes)) and holds_delimited_sets(truth, rest):
        notes.append(Note(f"{table.name}: cells of {quoted(truth.name)} are read as lists of labels.", "warning"))
        return in_cells(rest, truth, class_list, options, notes)
    return _single_label(rest, truth, class_list, options, notes)


def _with_a_column_per_label(table: Table, truths: Table | None, options: Options, notes: list[Note]) -> Results | None:
    if options.truth or (not options.multilabel and _names_one_truth(truths or table)):
        return None
    by_label = truth_per_label(table, truths)
    if len(by_label) < 2:
        return None
    if not options.multilabel:
        subject = f"{table.name}: {quoted_list((column.name for column in by_label.values()), most=3)}"
        if one_hot := from_one_hot(by_label, table):
            truth, rest = one_hot
            notes.append(Note(f"{subject} mark one class a row. If a row can have more, add --multilabel.", "info"))
            return _single_label(rest, truth, None, options, notes)
        if not are_labels(by_label, table):
            return None
        notes.append(Note(f"{subject} are read as the labels of a multilabel task; --truth chooses one.", "info"))
    return in_columns(table, by_label, truths is not None, options, notes)


def _suggest_multilabel(table: Table, truths: Table | None) -> None:
    columns = list(truth_per_label(table, truths).values())
    if len(columns) > 1:
        raise InputError(
            f"{(truths or table).name}: no one column holds the true labels, and "
            f"{quoted_list((column.name for column in columns), most=4)} hold 0 and 1.",
            "Add --multilabel if each is a label, or --truth COLUMN to evaluate one.",
        ) from None


def _names_one_truth(table: Table) -> bool:
    return any(not parse(c.name).affix and squashed(c.name) != "correct" for c in table.with_role("truth"))


def _split_off_truth(table: Table, truths: Table | None, options: Options) -> tuple[Column, Table]:
    if truths is not None:
        truth = truth_in(truths, table, options)
        return truth, as_outputs(table, truth, options)
    truth = find_truth(table, options)
    if truth.name in (*options.pred, *options.score):
        raise InputError(f"{quoted(truth.name)} cannot be both the true labels and a model’s output.", "Check --truth.")
    return truth, table.without(truth)


def _single_label(
    table: Table, truth: Column, class_list: ClassList | None, options: Options, notes: list[Note]
) -> Results:
    check_ignore_index(truth, table, options)
    if not options.classes and any(mark in text.strip(mark) for text in truth.coded.texts for mark in ";|"):
        check_not_lists(truth, table.name)
        text = f"{table.name}: cells of {quoted(truth.name)} are read as single classes. For lists, add --multilabel."
        notes.append(Note(text, "warning"))
    table = with_first_choices(table, truth, options, notes)
    table = with_marked_labels(table, truth, stated_order(class_list, options), options, notes)
    table = with_bare_numbers(table, truth, options, notes)
    outputs = []
    for output in find_outputs(table, truth, options):
        if scores := output.scores:
            scores = class_list.naming(scores, truth.labels, table) if class_list else scores
            output = replace(output, scores=as_declared(scores, table, options))
        if output.prediction:
            check_predictions(output.prediction, truth, table.name)
        outputs.append(output)
    return Results(truth, outputs, None)

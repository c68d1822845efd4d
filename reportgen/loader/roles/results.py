"""The truth and the models' outputs in a table, with one label a row or several."""

from dataclasses import replace

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import quoted
from reportgen.loader.roles.class_lists import ClassList
from reportgen.loader.roles.label_cells import holds_sets, in_cells
from reportgen.loader.roles.label_checks import as_labels, check_ignore_index, check_predictions, check_rows_not_runs
from reportgen.loader.roles.label_columns import in_columns
from reportgen.loader.roles.outputs import Results, find_outputs
from reportgen.loader.roles.truth import find_truth
from reportgen.loader.roles.truth_file import as_outputs, truth_in
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.table import Table
from reportgen.options import Options


def find_results(table: Table, truths: Table | None, options: Options, notes: list[Note]) -> Results:
    """`truths` are the truth file's rows, if there is one."""
    if options.multilabel and (found := in_columns(table, truths, options, notes)):
        return found
    class_list = ClassList.find(table)
    table = table.without(class_list.column) if class_list else table
    truth, rest = _split_off_truth(table, truths, options)
    if options.multilabel:
        return in_cells(rest, truth, class_list, options, notes)
    if holds_sets(truth):
        check_rows_not_runs(truth, table.name)
        return in_cells(rest, truth, class_list, options, notes)
    return _single_label(rest, as_labels(truth, table.name), class_list, options, notes)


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
    if any(mark in text.strip(mark) for text in truth.coded.texts for mark in ";|"):
        text = f"{table.name}: cells of {quoted(truth.name)} are read as single classes. For lists, add --multilabel."
        notes.append(Note(text, "warning"))
    outputs = []
    for output in find_outputs(table, truth, options):
        if class_list and output.scores:
            output = replace(output, scores=class_list.naming(output.scores, truth.labels, table))
        if output.prediction:
            check_predictions(output.prediction, truth, table.name)
        outputs.append(output)
    return Results(truth, outputs, None)

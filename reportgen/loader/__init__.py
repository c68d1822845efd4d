"""From files, frames and arrays to predictions. All knowledge of files ends here."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import exact, quoted, quoted_list
from reportgen.loader.align import Block, align
from reportgen.loader.classes import Classes, choose_positive, collect_classes
from reportgen.loader.discover import discover
from reportgen.loader.formats.arrays import is_frame, table_of_arrays
from reportgen.loader.gather import Gathered, gather
from reportgen.loader.keys import counts_in
from reportgen.loader.layout import Layout
from reportgen.loader.outputs import Output
from reportgen.loader.scores import ScoreReader, unseen_classes
from reportgen.loader.table import Table
from reportgen.options import Options
from reportgen.predictions import Predictions, Rows, batched


def load_predictions(source: Any, options: Options) -> Predictions:
    notes: list[Note] = []
    gathered, sources = gather(discover(source), options, notes)
    _check_options_apply(gathered, options)
    layouts = [layout for item in gathered for layout in item.layouts]
    classes = _classes(layouts, options)
    truths = [_truth(layout, classes) for layout in layouts]
    sizes = np.bincount(truths[0].truth, truths[0].counts, len(classes) + 1)[:-1].astype(float)
    positive, about_positive = choose_positive(classes, sizes, options)
    notes += [*classes.notes, *about_positive, *_never_true(classes, sizes, layouts)]
    blocks = []
    for layout, truth in zip(layouts, truths, strict=True):
        models = [_rows(layout, output, truth, classes, positive, options, notes) for output in layout.outputs]
        name = f"{quoted(layout.name)} in {layout.table.name}" if layout.name else layout.table.name
        blocks.append(Block(name, models, layout.ids, layout.index))
    models, paired = align(blocks, classes.names, options, notes)
    shown = replace(options, truth_file=options.truth_file and Path(options.truth_file).name)
    return Predictions(
        classes=tuple(classes.names),
        positive=positive,
        models=_model_names(gathered),
        batches=batched(models),
        paired=paired,
        sources=tuple(sources),
        notes=tuple(dict.fromkeys(notes)),
        arguments=(*dict.fromkeys(item.input.argument for item in gathered if item.input.argument), *shown.arguments()),
    )


def arrays_as_source(y_true: Any, y_pred: Any, y_score: Any) -> dict[str, Table]:
    """Each of the outputs is one array, or {model: array}."""
    if y_true is None or (y_pred is None and y_score is None):
        raise InputError("Give a source to read, or y_true with y_pred, y_score or both.")
    outputs = {"y_pred": y_pred, "y_score": y_score}
    names = dict.fromkeys(name for given in outputs.values() if isinstance(given, Mapping) for name in given)
    tables = {}
    for name in names or ["model"]:
        columns = {"y_true": y_true}
        for role, given in outputs.items():
            values: Any = given.get(name) if isinstance(given, Mapping) else given
            if is_frame(values) and len(values.columns) > 1:  # a column per class
                columns |= {f"{role} {label}": values[label] for label in values.columns}
            elif values is not None:
                columns[role] = values
        tables[str(name)] = table_of_arrays(str(name) if names else "the arrays", columns)
    return tables


def _model_names(gathered: list[Gathered]) -> tuple[str, ...]:
    names = []
    for item in gathered:
        for layout in item.layouts:
            for output in layout.outputs:
                inner = [part for part in (layout.name, output.model) if part]
                outer = [item.input.model] if len(gathered) > 1 or not inner else []
                names.append(": ".join(outer + inner))
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"Two models would both be called {quoted(twice)}.", "Rename a file or a column.")
    return tuple(names)


def _check_options_apply(gathered: list[Gathered], options: Options) -> None:
    """No option is ignored in silence."""
    outputs = [output for item in gathered for layout in item.layouts for output in layout.outputs]
    if options.matrix_rows and not any(item.is_matrix for item in gathered):
        raise InputError("--matrix-rows is for a ready confusion matrix, and no input is one.")
    if options.logits and not any(output.scores for output in outputs):
        raise InputError("--logits needs scores, and no score column was found.", "Name it with --score.")
    if options.sheet and not any(
        item.source.name.lower().endswith(("xlsx", "xlsm", "xls", "ods")) for item in gathered
    ):
        raise InputError("--sheet is for a workbook, and no input is one.")


def _classes(layouts: list[Layout], options: Options) -> Classes:
    outputs = [output for layout in layouts for output in layout.outputs]
    truths = [layout.truth for layout in layouts]
    predictions = [output.prediction for output in outputs if output.prediction]
    labels = set().union(*(column.labels for column in (*truths, *predictions)))
    scored: list[str] = []
    for family in (output.scores for output in outputs if output.scores):
        vectors = family.columns[0].head.vectors
        scored += family.classes or unseen_classes(labels, len(family.columns) if vectors is None else vectors.shape[1])
    return collect_classes(truths, predictions, scored, options)


def _truth(layout: Layout, classes: Classes) -> Rows:
    counts = counts_in(layout.counts, layout.table.name) if layout.counts else None
    return Rows(classes.encode(layout.truth), counts=counts)


def _never_true(classes: Classes, sizes: Any, layouts: list[Layout]) -> Iterator[Note]:
    predicted = {
        classes.find(text)
        for layout in layouts
        for o in layout.outputs
        if o.prediction
        for text in o.prediction.coded.texts
        if np.count_nonzero(sizes) == 2
    }
    if strays := [name for code, name in enumerate(classes.names) if code in predicted and not sizes[code]]:
        yield Note(
            f"The truth has two classes, but {quoted_list(strays, most=4)} is also predicted, "
            "so the task is multiclass. "
            "To count that as no prediction instead, add --missing.",
            "warning",
        )


def _rows(
    layout: Layout,
    output: Output,
    rows: Rows,
    classes: Classes,
    positive: int | None,
    options: Options,
    notes: list[Note],
) -> Rows:
    table = layout.table
    if output.prediction:
        rows = replace(rows, predicted=classes.encode(output.prediction))
    reading = None
    if output.scores:
        true_classes = len(layout.truth.labels)
        reading = ScoreReader(output.scores, table.name, rows.predicted, classes, true_classes, options, notes).read()
    if reading is None:
        if options.threshold is not None:
            raise InputError(f"--threshold needs scores, and {table.name} has none.", "Name the column with --score.")
        return rows
    rows = reading.apply(rows, table, len(classes), positive)
    if rows.scores is None or (rows.predicted is not None and options.threshold is None):
        return rows
    if positive is not None and (options.threshold is not None or rows.probabilities is not None):
        threshold = 0.5 if options.threshold is None else options.threshold
        if rows.probabilities is not None and not 0 <= threshold <= 1.1:
            raise InputError(f"--threshold {exact(threshold)} is outside 0 to 1, and {table.name} holds probabilities.")
        values = rows.scores if rows.probabilities is None else rows.probabilities
        predicted = np.where(values[:, 0] >= threshold, positive, 1 - positive)
        rule = f"{quoted(classes.names[positive])} is predicted where its score is at least {exact(threshold)}"
    elif reading.classes is not None and len(reading.classes) > 1:
        predicted, rule = reading.largest(table), "the class with the largest score is predicted"
    else:
        return rows
    notes.append(Note(f"{table.name}: {rule}.", "info"))
    return replace(
        rows, predicted=np.where(np.isnan(rows.scores[:, 0]), len(classes), predicted).astype(rows.truth.dtype)
    )

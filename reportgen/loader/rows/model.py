"""One model's predictions and scores as arrays."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import exact, quoted, quoted_list
from reportgen.loader.notes import Finding
from reportgen.loader.roles.family import values_of
from reportgen.loader.roles.label_outputs import scale_of
from reportgen.loader.roles.layout import Layout
from reportgen.loader.roles.outputs import Output
from reportgen.loader.rows.score_meaning import ScoreMeaning
from reportgen.loader.rows.scores import ScoreReading
from reportgen.loader.tables.table import Table
from reportgen.loader.task.classes import Classes
from reportgen.loader.task.label_sets import LabelSets
from reportgen.options import Options
from reportgen.predictions import Rows


@dataclass(frozen=True)
class ModelReader:
    prediction: str | None
    scores: ScoreReading | None
    threshold: float | None = None  # a binary task's predictions come from cutting the scores here
    by_largest: bool = False  # or from the largest score

    def read(self, rows: Rows, table: Table, classes: Classes, positive: int | None) -> Rows:
        if self.prediction is not None:
            rows = replace(rows, predicted=classes.encode(table[self.prediction]))
        if self.scores is None:
            return rows
        rows = self.scores.apply(rows, table, len(classes), positive)
        if rows.scores is None:
            return rows
        if self.threshold is not None and positive is not None:
            values = rows.scores if rows.probabilities is None else rows.probabilities
            predicted = ((values[:, 0] >= self.threshold) == bool(positive)).astype(rows.truth.dtype)
        elif self.by_largest:
            predicted = self.scores.largest(table, classes.by_position).astype(rows.truth.dtype)
        else:
            return rows
        predicted[np.isnan(rows.scores[:, 0])] = classes.answers
        return replace(rows, predicted=predicted)


def model_readers(
    layout: Layout, classes: Classes, positive: int | None, options: Options, notes: list[Note]
) -> list[ModelReader]:
    if isinstance(classes, LabelSets):
        return [_multilabel_reader(layout, output, classes, options) for output in layout.outputs]
    return [_single_label_reader(layout, output, classes, positive, options, notes) for output in layout.outputs]


def _single_label_reader(
    layout: Layout, output: Output, classes: Classes, positive: int | None, options: Options, notes: list[Note]
) -> ModelReader:
    """Given predictions are kept. Otherwise a probability of 0.5 or more is positive, or the largest score wins."""
    table, threshold = layout.table, options.threshold
    reading = None
    if output.scores:
        predicted = output.prediction and classes.encode(output.prediction)
        reading = ScoreMeaning(output.scores, table, predicted, classes, layout.truth, options, notes).read()
    reader = ModelReader(output.prediction and output.prediction.name, reading)
    if reading is None and threshold is not None:
        raise InputError(f"--threshold needs scores, and {table.name} has none.", "Name the column with --score.")
    if reading is None or (output.prediction and threshold is None):
        return reader
    if positive is not None and (threshold is not None or reading.scale != "rank"):
        threshold = 0.5 if threshold is None else threshold
        if reading.scale != "rank" and not 0 <= threshold <= 1.1:  # just above 1 flags nothing
            raise InputError(f"--threshold {exact(threshold)} is outside 0 to 1, and {table.name} holds probabilities.")
        rule = f"{quoted(classes.names[positive])} is predicted where its score is at least {exact(threshold)}"
        reader = replace(reader, threshold=threshold)
    elif reading.classes is not None and len(reading.classes) > 1:
        rule, reader = "the class with the largest score is predicted", replace(reader, by_largest=True)
    else:
        return reader
    notes.append(Finding(f"{table.name}: {rule}.", "info", rule))
    return reader


def _multilabel_reader(layout: Layout, output: Output, classes: Classes, options: Options) -> ModelReader:
    prediction, family = output.prediction and output.prediction.name, output.scores
    if family is None:
        return ModelReader(prediction, None)
    owners = classes.find_all(family.classes or ())
    if lacking := np.delete(classes.names, owners).tolist():
        raise InputError(f"{layout.title} has scores, but none for {quoted_list(lacking, last='or')}.")
    scale = scale_of(family, values_of(family.columns, layout.table), options)
    return ModelReader(prediction, ScoreReading(family.names, owners, scale, exclusive=False))

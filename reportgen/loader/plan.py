"""Deciding what all the inputs mean together: their classes, their scores, and how their rows are structured."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import exact, quoted, quoted_list
from reportgen.loader.classes import Classes, collect_classes
from reportgen.loader.label_sets import LabelSets
from reportgen.loader.layout import Layout
from reportgen.loader.multilabel import scale_of
from reportgen.loader.notes import Finding
from reportgen.loader.outputs import Output
from reportgen.loader.rows import ModelReader
from reportgen.loader.score_meaning import ScoreMeaning, unseen_classes
from reportgen.loader.scores import ScoreReading, values_of
from reportgen.options import Options


def classes_of(layouts: Sequence[Layout], options: Options, notes: list[Note]) -> Classes:
    truths = [layout.truth for layout in layouts]
    predictions = [column for layout in layouts for column in layout.predictions]
    families = [output.scores for layout in layouts for output in layout.outputs if output.scores]
    declared = [label for family in families for label in family.classes or ()]
    if any(layout.labels is not None for layout in layouts):
        if options.positive is not None:
            raise InputError("--positive needs a binary task, and this one is multilabel.")
        if single := [layout.title for layout in layouts if layout.labels is None]:
            raise InputError(f"{single[0]} has one label a row, and another input has lists.", "Add --multilabel.")
        declared += [label for layout in layouts for label in layout.labels or ()]
        classes: Classes = LabelSets.of(truths, predictions, declared, options)
    else:
        seen = set().union(*(column.labels for column in (*truths, *predictions)))
        for family in (family for family in families if family.classes is None):
            vectors = family.columns[0].head.vectors
            declared += unseen_classes(seen, len(family.columns) if vectors is None else vectors.shape[1])
        classes = collect_classes(truths, predictions, declared, options)
        notes += _strays(classes, layouts)
    notes += classes.notes
    return classes


def _strays(classes: Classes, layouts: Sequence[Layout]) -> Iterator[Note]:
    """One odd prediction turns a binary task into a multiclass one, which is seldom meant."""
    true = {classes.find(text) for layout in layouts for text in layout.truth.coded.texts} - {None}
    if len(true) != 2:
        return
    predicted = {
        classes.find(text) for layout in layouts for column in layout.predictions for text in column.coded.texts
    }
    if strays := [name for code, name in enumerate(classes.names) if code in predicted - true]:
        yield Note(
            f"The truth has two classes, but predictions include {quoted_list(strays, most=4)}, so the task is "
            "multiclass. To count such an answer as no prediction, name it with --missing.",
            "warning",
        )


def model_reader(
    layout: Layout, output: Output, classes: Classes, positive: int | None, options: Options, notes: list[Note]
) -> ModelReader:
    """Given predictions are kept. Otherwise a probability of 0.5 or more is positive, or the largest score wins."""
    table, threshold = layout.table, options.threshold
    if isinstance(classes, LabelSets):
        return ModelReader(
            output.prediction and output.prediction.name, _label_scores(layout, output, classes, options)
        )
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


def _label_scores(layout: Layout, output: Output, classes: Classes, options: Options) -> ScoreReading | None:
    family = output.scores
    if family is None:
        return None
    owners = [code for code in map(classes.find, family.classes or ()) if code is not None]
    if lacking := np.delete(classes.names, owners).tolist():
        raise InputError(f"{layout.title} has scores, but none for {quoted_list(lacking, last='or')}.")
    scale = scale_of(family, values_of(family.columns, layout.table), options)
    return ScoreReading([column.name for column in family.columns], owners, scale, exclusive=False)

"""The models of a multilabel task, wherever their labels stand."""

import numpy as np
from scipy import special

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import exact, quoted, quoted_list
from reportgen.loader.errors import NotResults
from reportgen.loader.roles.family import Family, Scale, values_of
from reportgen.loader.roles.outputs import Output
from reportgen.loader.roles.sets import sets_of_indicators
from reportgen.loader.tables import numerals
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import LOGITS, parse
from reportgen.loader.tables.table import Table
from reportgen.options import Options
from reportgen.predictions import Floats


def scale_of(family: Family, values: Floats, options: Options) -> Scale:
    if options.logits or family.is_called(LOGITS):
        return "logit"
    return "probability" if numerals.in_unit_range(values) else "rank"


def outputs_of(
    table: Table, predictions: dict[str, Column], scores: dict[str, Family], options: Options, notes: list[Note]
) -> list[Output]:
    if len(predictions) == len(scores) == 1:
        predictions, scores = {"": next(iter(predictions.values()))}, {"": next(iter(scores.values()))}
    if not predictions and not scores:
        raise NotResults(
            f"{table.name}: no predictions or scores were found for the labels.",
            table.listing,
            "Give lists of labels, or a column per label such as pred_LABEL or prob_LABEL.",
        )
    for model, family in scores.items():
        values = values_of(family.columns, table)
        scale = scale_of(family, values, options)
        if options.threshold is not None or (model not in predictions and scale != "rank"):
            cut = 0.5 if options.threshold is None else options.threshold
            chances = special.expit(values) if scale == "logit" else values
            chosen = np.where(np.isfinite(values), chances >= cut, np.nan)
            predictions[model] = sets_of_indicators("", chosen, family.classes or [])
            notes.append(Note(f"{table.name}: a label is predicted where its score is at least {exact(cut)}.", "info"))
    if options.threshold is not None and predictions.keys() - scores.keys():
        raise InputError(f"--threshold needs scores, and {table.name} has none.")
    models = list({**predictions, **scores})
    return [Output(model if len(models) > 1 else "", predictions.get(model), scores.get(model)) for model in models]


def by_position(column: Column, labels: list[str], table: Table, notes: list[Note]) -> Family:
    check_width(values_of([column], table).shape[1], labels, column, table)
    notes.append(position_note(column, labels, table))
    return Family([column], labels, model_of(column))


def position_note(column: Column, labels: list[str], table: Table) -> Note:
    return Note(f"{table.name}: {quoted(column.name)} is matched by position to {quoted_list(labels, most=6)}.", "info")


def model_of(column: Column) -> str:
    name = parse(column.name)
    return name.affix if name.role else ""


def check_width(width: int, labels: list[str], column: Column, table: Table) -> None:
    if width != len(labels):
        raise InputError(
            f"{table.name}: {quoted(column.name)} has {width} values a row for {len(labels)} labels.",
            "If the labels are listed by name, --classes A,B,C says which one each value is for.",
        )


def indicators_in(column: Column) -> Floats | None:
    if column.head is not column and indicators_in(column.head) is None:
        return None
    vectors = column.vectors if column.is_wide else None
    return vectors if vectors is not None and np.isin(vectors[~np.isnan(vectors)], (0, 1)).all() else None

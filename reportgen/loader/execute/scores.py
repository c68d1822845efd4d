"""A model's scores as arrays, and the predictions that they imply."""

from dataclasses import replace

import numpy as np
from scipy import special

from reportgen.errors import InputError
from reportgen.formatting import quoted
from reportgen.loader.execute.classes import Classes
from reportgen.loader.execute.labels import sets_of
from reportgen.loader.plan import Misfit, Model
from reportgen.loader.tables import numerals
from reportgen.loader.tables.cells import items_in
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.table import Table
from reportgen.predictions import Codes, Floats, Rows


def values_of(columns: list[Column], table: Table) -> Floats:
    """One row of numbers per row of the table."""
    if columns[0].is_wide and (vectors := columns[0].vectors) is not None:
        return vectors
    found = []
    for column in columns:
        if column.is_wide:
            raise InputError(f"{table.name}: the cells of {quoted(column.name)} are not all vectors of one length.")
        if column.numbers is None:
            raise InputError(
                f"{table.at(column, numerals.first_non_number(column.cells) or 0)} is not a number.",
                "Correct the cell or leave it empty. If the column is no score, name the right one with --score.",
            )
        found.append(column.numbers)
    return found[0][:, None] if len(found) == 1 else np.stack(found).T


def scores_in(table: Table, model: Model) -> Floats:
    """In the order of `scores_of`. A row that lacks one is NaN throughout."""
    values = values_of([table.find(name, "scores") for name in model.scores], table)
    subject = f"{table.name}: {quoted(model.scores[0])}"
    if model.scores_of == "prediction":
        values = values[:, :1]  # those of a ranking start with the prediction's
    elif values.shape[1] != len(model.scores_of):
        if not np.isnan(values).all():
            raise Misfit(
                f"{subject} has {values.shape[1]} scores a row for {len(model.scores_of)} classes.", field="scores-of"
            )
        values = np.full((len(values), len(model.scores_of)), np.nan)
    elif model.scores_order:
        values = _in_order(values, table.find(model.scores_order, "scores-order"), model.scores_of, table)
    if not np.isfinite(values).all():
        usable = np.isfinite(values) | (np.isneginf(values) & (model.scale == "logit") & (values.shape[1] > 1))
        values = np.where(usable.all(axis=1, keepdims=True), values, np.nan)
    most = {"probability": 1 + 1e-6, "percent": 100}.get(model.scale or "")
    if most and len(values) and (np.fmin.reduce(values, None) < 0 or np.fmax.reduce(values, None) > most):
        raise Misfit(f"{subject} has values outside 0 to {most:.0f}.", field="scale")
    return values


def check_scale(table: Table, model: Model, multilabel: bool) -> None:
    """What only all the rows can show: that scores in range are on another scale."""
    if model.scale == "rank" or (len(model.scores_of) < 2 and model.scale == "probability"):
        return
    values = scores_in(table, model)
    if model.scale == "logit" and len(values) >= 30 and np.ptp(values) > 0.5 and numerals.in_unit_range(values):
        raise Misfit(f"{table.name}: {quoted(model.scores[0])} lies from 0 to 1, as logits do not.", field="scale")
    if not np.isfinite(values).any() or model.scale == "logit":
        return
    most, competes = 100 if model.scale == "percent" else 1, values.shape[1] > 1 and not multilabel
    if (most > 1 and np.nanmax(values) <= 1) or (competes and np.nanmax(abs(values.sum(axis=1) / most - 1)) > 0.11):
        raise Misfit(f"{table.name}: {quoted(model.scores[0])} is not on the scale {model.scale!r}.", field="scale")


def _in_order(values: Floats, order: Column, classes: tuple[str, ...], table: Table) -> Floats:
    codes, texts = order.coded
    places = []
    for code, text in enumerate(texts):
        labels = items_in(text)
        if sorted(labels) != sorted(classes):
            raise Misfit(f"{table.at(order, int((codes == code).argmax()))} lists other classes.", field="scores-of")
        places.append(np.argsort(labels)[np.argsort(np.argsort(classes))])
    if all((own == np.arange(len(classes))).all() for own in places):
        return values
    return np.take_along_axis(values, np.array(places, int).reshape(-1, len(classes))[codes], axis=1)


def probabilities_of(values: Floats, model: Model, multilabel: bool) -> Floats | None:
    if model.scale == "percent":
        return (values / 100).round(15)
    if model.scale == "probability":
        return np.minimum(values, 1) if (values > 1).any() else values
    if model.scale != "logit":
        return None
    with np.errstate(invalid="ignore"):
        return special.expit(values) if multilabel or values.shape[1] == 1 else special.softmax(values, axis=1)


def owners_of(model: Model, classes: Classes) -> list[int]:
    """The code of each score's class."""
    codes = [code for label in model.scores_of if (code := classes.find(label)) is not None]
    if len(set(codes)) < len(model.scores_of) or not codes:
        raise Misfit(f"The scores in {quoted(model.scores[0])} need a class of their own each.", field="scores-of")
    return codes


def with_scores(rows: Rows, values: Floats, model: Model, classes: Classes, positive: int | None) -> Rows:
    chances = probabilities_of(values, model, classes.plan.multilabel)
    if model.scores_of == "prediction":
        if chances is None or rows.predicted is None:
            raise Misfit("A confidence needs a prediction, and a scale other than 'rank'.", field="scores-of")
        confidence = np.where(rows.predicted < classes.blank, chances[:, 0], np.nan)
        if positive is None:
            return replace(rows, confidence=confidence)
        chances = np.where(rows.predicted == positive, confidence, _complement(confidence))[:, None]
        return replace(rows, scores=chances, probabilities=chances)
    owners = owners_of(model, classes)
    if positive is None:
        given, least = (values, -1e300) if chances is None else (chances, 0)
        scores = _in_class_order(given, owners, len(classes), least)
        return replace(rows, scores=scores, probabilities=None if chances is None else scores)
    if positive not in owners:
        return replace(rows, scores=-values, probabilities=None if chances is None else _complement(chances))
    own = [owners.index(positive)]
    if model.scale == "logit" and chances is not None:
        margin = values if len(owners) == 1 else values[:, own] - values[:, [1 - own[0]]]
        return replace(rows, scores=np.clip(margin, -1e300, 1e300), probabilities=chances[:, own])
    scores = values if chances is None else chances
    scores = scores if len(owners) == 1 else scores[:, own]
    return replace(rows, scores=scores, probabilities=None if chances is None else scores)


def largest(values: Floats, model: Model, classes: Classes) -> Codes:
    """The class with the largest score in each row. A tie goes to the one that sorts first."""
    owners = owners_of(model, classes)
    order = np.argsort(np.argsort(classes.by_position)[owners])
    return np.asarray(np.take(owners, order)[values[:, order].argmax(axis=1)])


def sets_at(table: Table, model: Model, threshold: float) -> Column:
    """The labels whose score reaches the threshold."""

    def work() -> Column:
        values = scores_in(table, model)
        chances = probabilities_of(values, model, multilabel=True)
        chosen = (values if chances is None else chances) >= threshold
        return sets_of(model.scores[0], np.where(np.isnan(values), np.nan, chosen), model.scores_of)

    return table.find(model.scores[0], "scores").remembered((model, threshold), work)


def _complement(probabilities: Floats) -> Floats:
    return (1 - probabilities).round(15)  # so that 1 - 0.9 is 0.1


def _in_class_order(values: Floats, owners: list[int], classes: int, least: float) -> Floats:
    if owners == list(range(classes)):
        return values
    ordered = np.full((len(values), classes), least, order="F") + 0 * values[:, :1]
    ordered[:, owners] = values
    return ordered

"""The rule for the models of a task with one label a row."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reportgen.formatting import quoted, quoted_list
from reportgen.loader.execute.classes import Classes
from reportgen.loader.execute.labels import indicators_in
from reportgen.loader.execute.selection import Selection
from reportgen.loader.infer.agreement import Skill
from reportgen.loader.infer.drafts import Draft
from reportgen.loader.infer.families import Family, with_stated_classes
from reportgen.loader.infer.forms import (
    TOP,
    class_list_in,
    order_of,
    prediction_columns,
    ranking_in,
    stated_order,
    written_labels,
)
from reportgen.loader.infer.indicators import counterparts, holds_indicators, holds_scores, is_one_hot
from reportgen.loader.infer.names import around, parse, with_role
from reportgen.loader.infer.outputs import Matcher, Output
from reportgen.loader.plan import VERSION, Labels, Model, Plan
from reportgen.loader.questions import Question
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import squashed
from reportgen.loader.tables.table import Table

NEUTRAL_NAMES = ("label", "labels", "class", "target", "y")  # a submission gives these to its predictions
MOST_OUTPUTS = 4  # unnamed ones; more columns are likelier to be scaled or encoded features


class View(NamedTuple):
    """The unused columns as they would be read: one for each prediction, however that is written."""

    table: Table
    forms: dict[str, Labels]
    confidences: set[str]  # the scores of rankings, of which the first is the prediction's


def models(draft: Draft) -> Draft | Question | None:
    if draft.layout.models:
        return None
    for option in ("pred", "score"):  # so that a message lists every column, and not just the unused ones
        for name in getattr(draft.options, option):
            draft.rows.table.named(name, f"--{option}")
    found: list[Model] = []
    for part in draft.parts:
        if isinstance(own := _models_of(draft, part), Question):
            return own
        found += [model.having(where=part.value or None) for model in own]
    for form in dict.fromkeys(model.prediction for model in found if model.prediction):
        if form.form == "ranking":
            draft = draft.saying(f"the first label in {quoted(form.columns[0])} is the prediction")
        elif form.form == "indicators" and len(form.columns) == 1:
            draft = draft.saying(
                f"{quoted(form.columns[0])} is matched by position to {quoted_list(form.classes, most=6)}"
            )
    return draft.having(models=tuple(found))


def _models_of(draft: Draft, part: Selection) -> list[Model] | Question:
    options, truth, table = draft.options, draft.truth_in(part), draft.unused(part.table)
    table = table.without(listing.name) if (listing := class_list_in(table)) else table
    named = [column for column in table if not column.is_unnamed]
    is_named = options.pred or options.score or with_role(table, "prediction", "score")
    implied = [] if is_named else _implied(draft, named, truth)
    if implied and parse(implied[0].name).role == "truth" and squashed(implied[0].name) not in NEUTRAL_NAMES:
        return Question(
            f"{table.name} holds true labels, {quoted(implied[0].name)}, and no predictions.", topic="content"
        )
    view = _view(draft, table, truth, implied[:1] if len(implied) == 1 else prediction_columns(draft, table))
    predictions = [*view.table.named(name, "--pred") for name in options.pred or [own.name for own in implied]]
    scores = [*view.table.named(name, "--score") for name in options.score]
    outputs = _nameless(implied, truth) or Matcher(view.table, truth, predictions, scores).outputs()
    if isinstance(outputs, Question):
        return outputs
    if not outputs:
        return _no_outputs(table, truth)
    found, why = [], "no other column can be it" if implied else "by its name"
    for name, prediction, family in outputs:
        model = Model(name=name if len(outputs) > 1 else "")
        if prediction:
            form = view.forms.get(prediction.name, Labels(columns=(prediction.name,)))
            model = model.having(why * (not options.pred), prediction=form)
        if family:
            model = with_stated_classes(family, truth.labels, listing, options.classes).scoring(model)
            model = model.having(why * (not options.score and not options.pred), scores=model.scores)
            if prediction and family.names[0] in view.confidences:
                model = model.having("it belongs to a ranking", scores_of="prediction")
        found.append(model)
    return found


def _implied(draft: Draft, named: list[Column], truth: Column) -> list[Column]:
    """Beside a truth file, outputs often carry the truth's name, or none. Elsewhere only a probability can be told."""
    if not draft.truth_table:
        is_lone = len(named) == 1 and len(truth.labels) == 2 and not draft.input.in_folder
        if not (is_lone and named[0].looks_like_probabilities and (values := named[0].numbers) is not None):
            return []
        skill = Skill.of_scores(values, truth.is_among({max(truth.labels)}))
        return [] if Skill(abs(skill.value), skill.error).is_poor else named  # as likely a feature, then
    if not draft.table.has_header:
        return named
    alike = [column for column in named if squashed(column.name) == squashed(truth.name)] or named
    return alike if len(alike) == 1 else []


def _nameless(columns: list[Column], truth: Column) -> list[Output]:
    """Several columns without a header are a score for each class, perhaps after the prediction."""
    if len(columns) < 2:
        return []
    first, *rest = columns
    if _holds_classes(first, truth) and not first.has_fractions() and all(own.head.has_fractions() for own in rest):
        return [Output("", first, Family(rest))]
    return [Output("", None, Family(columns))]


def _no_outputs(table: Table, truth: Column) -> Question:
    """Results under unknown names are mostly labels and probabilities, which a table of features is not."""
    named = [column.head for column in table if not column.is_unnamed]
    alike = [c for c in named if c.looks_like_probabilities or (c.labels and c.labels <= truth.labels)]
    may_be_results = len(truth) > 1 and len(named) <= min(2 * len(alike), MOST_OUTPUTS)
    return Question(
        f"{table.name}: no column is named as predictions or scores.",
        f"Beside {truth.name!r} it has: {quoted_list(table.names, most=30) or 'no other column'}.",
        "Add --pred COLUMN for predicted labels, or --score COLUMN for scores.",
        topic="labels" if not named else None if may_be_results else "content",
    )


def _view(draft: Draft, table: Table, truth: Column, predictions: list[Column]) -> View:
    asked = (*draft.options.pred, *draft.options.score)
    firsts = {name: TOP.sub(r"\g<1>1", name) for name in table.names}  # top2_label is a runner-up beside top1_label
    dropped = {name for name, first in firsts.items() if first != name and first in table.names and name not in asked}
    forms = {} if asked else _one_hot_columns(draft, table, truth)
    dropped |= {*form.columns for form in forms.values()}
    predictions = [column for column in predictions if column.name not in dropped]
    rankings = {column: found for column in predictions if (found := ranking_in(column, truth))}
    has_plain = any(
        not c.has_fractions() and c.labels & truth.labels for c in predictions if rankings and c not in rankings
    )
    for column in predictions:
        if column not in rankings:
            forms |= _plain_or_one_hot(column, truth, stated_order(draft))
        elif has_plain and not draft.options.pred and (TOP.search(column.name) or not parse(column.name).affix):
            dropped.add(column.name)  # it only adds the runners-up
        else:
            forms[column.name] = rankings[column][0]
    # Beside the plain prediction, a text that wraps a class is that model's raw answer, and no second model.
    is_parsed = not asked and any(not parse(c.name).affix and _holds_classes(c, truth) for c in predictions)
    read = {name: _as_classes(name, draft.labels(table, form), truth, is_parsed) for name, form in forms.items()}
    widths = {width for _, width in rankings.values()}
    ranked = {c.name: c.vectors for c in with_role(table, "score") if c.width in widths and c.vectors is not None}
    confidences = {
        name: Column(name, pa.array(own[:, 0])) for name, own in ranked.items() if not (np.diff(own) > 0).any()
    }
    columns = {column.name: column for column in table.without(*dropped)} | read | confidences
    return View(replace(table, columns=list(columns.values())), forms, set(confidences))


def _one_hot_columns(draft: Draft, table: Table, truth: Column) -> dict[str, Labels]:
    """Predictions with a column for each class, under the name that they share."""
    if draft.layout.truth and len(draft.layout.truth.columns) > 1:
        families = [own for own in counterparts(table, draft.layout.truth.classes, bare=True) if not holds_scores(own)]
    else:
        named, true = [c for c in with_role(table, "prediction") if not c.is_wide], sorted(written_labels(truth))
        indicators = list(filter(holds_indicators, named)) if len(named) >= len(true) > 1 else []
        families = [own for own in counterparts(replace(table, columns=indicators), true) if is_one_hot(own.columns)]
    names = ("*".join(around(family.classes[0], family.names[0])) for family in families)
    forms = (Labels(columns=family.names, form="indicators", classes=family.classes) for family in families)
    return {"prediction" if name == "*" else name: form for name, form in zip(names, forms, strict=True)}


def _plain_or_one_hot(column: Column, truth: Column, stated: list[str]) -> dict[str, Labels]:
    """Nothing for scores. A one-hot vector is none."""
    if not column.is_wide:
        return {column.name: Labels(columns=(column.name,))} if column.head.numbers is None else {}
    indicators = indicators_in([column])
    if indicators is None or (indicators.sum(axis=1) > 1).any():
        return {}
    classes = order_of(column.width, written_labels(truth), stated)
    return (
        {column.name: Labels(columns=(column.name,), form="indicators", classes=classes)}
        if len(classes) == column.width
        else {}
    )


def _holds_classes(column: Column, truth: Column) -> bool:
    return not column.is_wide and column.head.share_among(truth.labels) > 0.5


def _as_classes(name: str, predicted: Column, truth: Column, is_parsed: bool) -> Column:
    """With a true class in place of each text that wraps or names it, which shows that the column predicts them."""
    if is_parsed or _holds_classes(predicted, truth):
        return predicted if name == predicted.name else Column(name, predicted.stored)
    return Column(name, naming_classes(predicted, truth).stored)


def naming_classes(predicted: Column, truth: Column) -> Column:
    classes = Classes(Plan(version=VERSION, classes=tuple(written_labels(truth)), answers="named"))
    return predicted.respelled(
        lambda text: text if (code := classes.of_prediction(text)) is None else classes.name(code)
    )

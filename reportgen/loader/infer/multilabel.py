"""The rules for the models of a multilabel task, whose labels stand in cells or in a column each."""

import re
from dataclasses import replace

import numpy as np

from reportgen.formatting import quoted, quoted_list
from reportgen.loader.execute.labels import indicators_in
from reportgen.loader.infer.drafts import Draft
from reportgen.loader.infer.families import Family, class_families, with_stated_classes
from reportgen.loader.infer.forms import class_list_in, order_of, stated_order
from reportgen.loader.infer.indicators import counterparts, holds_scores
from reportgen.loader.infer.names import parse
from reportgen.loader.plan import Labels, Model
from reportgen.loader.questions import Question
from reportgen.loader.tables.cells import labels_of, members, separator_in
from reportgen.loader.tables.column import Column


def models_in_columns(draft: Draft) -> Draft | Question | None:
    """The truth has a column for each label, and a model has columns that carry the labels' names."""
    truth, options = draft.layout.truth, draft.options
    if not draft.plan.multilabel or not truth or len(truth.columns) < 2:
        return None
    table = draft.unused(draft.rows.table)
    families = counterparts(table, truth.classes, bare=bool(draft.truth_table))
    named = [column for column in table if not column.is_unnamed]
    is_nameless = (len(named) == 1 and named[0].is_wide) or (not table.has_header and len(named) == len(truth.classes))
    if not families and draft.truth_table and is_nameless:
        families = [Family(named, options.classes or truth.classes)]
        draft = _by_position(draft, named[0], families[0].classes)
    asked = {
        table.find(name, f"--{option}"): option for option in ("pred", "score") for name in getattr(options, option)
    }
    for column in (column for column in asked if not any(column in family.columns for family in families)):
        return Question(f"--{asked[column]}: {quoted(column.name)} is not one of a set with a column for every label.")
    shown = dict(zip(truth.classes, map(_in_full, truth.classes, truth.columns, strict=True), strict=True))
    predictions, scores = {}, {}
    for family in (family for family in families if not asked or asked.keys() & family.columns):
        renamed = replace(family, classes=tuple(shown.get(label, label) for label in family.classes))
        if holds_scores(family):
            scores[family.model] = renamed
        else:
            predictions[family.model] = Labels(columns=family.names, form="indicators", classes=renamed.classes)
    return _with_models(draft.having(truth=truth.having(classes=tuple(shown.values()))), predictions, scores)


def _in_full(label: str, name: str) -> str:
    """A number or a letter keeps the word before it: true_Class1 marks Class1, and not 1."""
    match = re.search(rf"(?i:class|label|category)[\W_]*{re.escape(label)}(?![^\W_])", name)
    return match[0] if match and (label.isdecimal() or len(label) == 1) else label


def models_in_cells(draft: Draft) -> Draft | Question | None:
    """The truth is one column of lists or vectors, and so is each model's prediction."""
    if not draft.plan.multilabel or draft.layout.models or not draft.layout.truth:
        return None
    options, table, stated = draft.options, draft.unused(draft.rows.table), stated_order(draft)
    truth, listing = draft.rows.truths[draft.layout.truth.columns[0]], class_list_in(table)
    outputs = [*table.named(name, f"--{option}") for option in ("pred", "score") for name in getattr(options, option)]
    outputs = outputs or [
        c for c in table if parse(c.name, truth.name).role in ("prediction", "score") and c is not listing
    ]
    if not outputs and draft.truth_table:
        outputs = [c for c in table if not c.is_unnamed and (c.name == truth.name or len(table.columns) == 1)]
    scored = [column for column in outputs if column.name in options.score or _holds_scores(column)]
    columns = [truth, *(column for column in outputs if column not in scored)]
    vectors = [column for column in columns if column.is_wide and indicators_in([column]) is not None]
    separator = separator_in(text for column in columns if column not in vectors for text in column.coded.texts)
    forms = {c: Labels(columns=(c.name,), form="list", separator=separator) for c in columns if c not in vectors}
    sets = {c: draft.labels(draft.rows.truths if c is truth else table, form) for c, form in forms.items()}
    if truth in sets and _repeats_labels(sets[truth]):
        return Question(
            f"{draft.name}: the lists in {quoted(truth.name)} repeat labels, so they are sequences and not sets.",
            "Write one row per item, and name the sequence that it belongs to with --group.",
        )
    labels = labels_of(*sets.values())
    declared = order_of(vectors[0].width, labels, stated) if vectors else ()
    forms |= {column: Labels(columns=(column.name,), form="indicators", classes=declared) for column in vectors}
    placed = dict.fromkeys(vectors, declared)
    families = [
        own
        for own in class_families([c for c in scored if not c.is_wide], labels | set(declared), "", True)
        if own.classes
    ]
    for column in (column for column in scored if column.is_wide):
        family = with_stated_classes(
            Family([column], model=_model_of(column)), labels | set(declared), listing, options.classes
        )
        if not family.classes:
            placed[column] = declared or order_of(column.width, labels, stated)
        families.append(replace(family, classes=family.classes or placed[column]))
    for column, order in placed.items():
        if column.width != len(order):
            return Question(
                f"{draft.name}: {quoted(column.name)} has {column.width} values a row for {len(order)} labels.",
                "If the labels are listed by name, --classes A,B,C says which one each value is for.",
            )
        draft = _by_position(draft, column, order) if sets or column in scored else draft
    predictions = {parse(column.name, truth.name).affix: forms[column] for column in columns[1:]}
    return _with_models(draft.having(truth=forms[truth]), predictions, {family.model: family for family in families})


def _with_models(draft: Draft, predictions: dict[str, Labels], scores: dict[str, Family]) -> Draft | Question:
    if len(predictions) == len(scores) == 1:
        scores = dict(zip(predictions, scores.values(), strict=True))
    if not (names := list({**predictions, **scores})):
        return Question(
            f"{draft.name}: no predictions or scores were found for the labels.",
            draft.rows.table.listing,
            "Give lists of labels, or a column per label such as pred_LABEL or prob_LABEL.",
            topic="content",
        )
    models = {name: Model(name=name if len(names) > 1 else "", prediction=predictions.get(name)) for name in names}
    return draft.having(
        models=tuple(scores[name].scoring(own) if name in scores else own for name, own in models.items())
    )


def _by_position(draft: Draft, column: Column, labels: tuple[str, ...]) -> Draft:
    return draft.saying(f"{quoted(column.name)} is matched by position to {quoted_list(labels, most=6)}")


def _model_of(column: Column) -> str:
    return parse(column.name).affix if parse(column.name).role else ""


def _holds_scores(column: Column) -> bool:
    """Under a prediction's name, whole numbers from 0 up mark or number the labels."""
    if parse(column.name).role == "score":
        return True
    if not column.is_wide or column.vectors is None:
        return not column.is_wide and column.has_fractions()
    return bool(((column.vectors % 1 > 0) | (column.vectors < 0)).any())


def _repeats_labels(sets: Column) -> bool:
    """A set names each label once. Tags of tokens read as sets would look almost perfect."""
    codes, texts = sets.head.coded
    return bool(np.array([len(set(own)) < len(own) for own in map(members, texts)])[codes].mean() > 0.5)

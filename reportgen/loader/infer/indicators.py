"""Rules for a truth with a column of 0 and 1 for each label, and the outputs that are named after those."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from reportgen.formatting import quoted_list
from reportgen.loader.execute.labels import indicators_in
from reportgen.loader.infer.drafts import Draft
from reportgen.loader.infer.families import Family
from reportgen.loader.infer.forms import predicts
from reportgen.loader.infer.names import Template, around, may_be_a_feature, parse, with_role
from reportgen.loader.plan import Labels
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import sorted_order, squashed
from reportgen.loader.tables.table import Table
from reportgen.predictions import Floats

_FILLER_FIRST = re.compile(r"(?i)^(label|class|target|y)[_ .]")
_NAMES_A_RUN = re.compile(r"(?i)(train(ing)?|test|val(id(ation)?)?|dev|fold|seed|run|model|split)[\W_]*\d*")


def truth_in_columns(draft: Draft) -> Draft | None:
    """They are one-hot, or the labels of a multilabel task."""
    options, results = draft.options, draft.unused(draft.rows.table)
    truths = draft.unused_truths(draft.rows.truths) if draft.truth_table else None
    names_one = any(
        not parse(c.name).affix and squashed(c.name) != "correct" for c in with_role(truths or results, "truth")
    )
    if draft.layout.truth or options.truth or (names_one and not options.multilabel):
        return None
    if len(by_label := truth_per_label(results, truths)) < 2:
        return None
    names = tuple(column.name for column in by_label.values())
    truth, subject = Labels(columns=names, form="indicators", classes=tuple(by_label)), quoted_list(names, most=3)
    if options.multilabel:
        return draft.having("each holds 0 and 1", truth=truth).sharing(multilabel=True)
    outputs = results if truths else results.without(*names)
    if _are_one_hot(by_label, outputs):
        draft = draft.saying(f"{subject} mark one class a row. If a row can have more, add --multilabel")
        return draft.having("one of them is 1 in each row", truth=truth)
    if not _are_labels(by_label, outputs):
        return None
    draft = draft.saying(f"{subject} are read as the labels of a multilabel task; --truth chooses one")
    return draft.having("each is named as true, and has an output", truth=truth).sharing(
        "the truth has a column for each label", multilabel=True
    )


def truth_per_label(table: Table, truths: Table | None) -> dict[str, Column]:
    """Columns of 0 and 1 that are in the truth file, are named as true, or have an output named after them."""
    marked = [column for column in truths or table if not column.is_unnamed and holds_indicators(column)]
    true = marked if truths else with_role(marked, "truth")
    firm = [column for column in true if not may_be_a_feature(column)]  # not is_gold, beside true_cat and true_dog
    named = {_label(column.name): column for column in (firm if len(firm) > 1 and not truths else true)}
    if len(named) > 1:
        return named
    labels = {column: (column.name, _FILLER_FIRST.sub("", column.name)) for column in marked}
    answered = {c: [own for own in labels[c] if own and counterparts(table.without(c.name), [own])] for c in marked}
    return {found[0]: column for column, found in answered.items() if found}


def _label(name: str) -> str:
    return parse(name).affix if parse(name).role == "truth" and parse(name).affix else name


def holds_indicators(column: Column) -> bool:
    """The first rows rule out a column of scores, whose every value would otherwise be read as a label."""
    return column.head.distinct < 10 and bool(column.labels) and column.labels <= {"0", "1"}


def indicators_of(columns: Sequence[Column]) -> Floats:
    """NaN throughout if they hold anything else."""
    found = indicators_in(columns)
    return np.full((1, len(columns)), np.nan) if found is None else found


def is_one_hot(columns: Sequence[Column]) -> bool:
    found = (indicators_of(own) for own in ([column.head for column in columns], columns))
    return all(((own.sum(axis=1) == 1) | np.isnan(own).all(axis=1)).all() for own in found)


def _are_one_hot(by_label: dict[str, Column], outputs: Table) -> bool:
    """With no output that knows these classes, they are a feature that was encoded for a model."""
    if not is_one_hot(list(by_label.values())):
        return False
    labels = list(by_label)
    if families := counterparts(outputs, labels, bare=True):
        return not any((indicators_of(own.columns).sum(axis=1) > 1).any() for own in families if not holds_scores(own))
    # Nameless vectors could follow the order of the columns or the sorted one, so the two must agree.
    width = len(labels) if labels == sorted(labels, key=sorted_order) else 0
    return any(
        c.width == width if c.is_wide else predicts(c, labels) for c in with_role(outputs, "prediction", "score")
    )


def _are_labels(by_label: dict[str, Column], outputs: Table) -> bool:
    """Whether the columns can only be labels, and not the truths of several models or test sets."""
    columns = list(by_label.values())
    if any(parse(column.name).role != "truth" for column in columns) or any(map(_NAMES_A_RUN.fullmatch, by_label)):
        return False
    sizes = indicators_of(columns).sum(axis=0)
    may_be_one_truth = (sizes == sizes[0]).all()  # repeated for each model, perhaps in another order
    return not may_be_one_truth and not np.isnan(sizes).any() and bool(counterparts(outputs, list(by_label)))


def counterparts(table: Table, labels: Sequence[str], bare: bool = False) -> list[Family]:
    """Complete sets of columns that put the same words around each label. With `bare`, no words will do."""
    groups: dict[Template, dict[str, Column]] = defaultdict(dict)
    by_name = {squashed(label): label for label in labels}
    for column in table:
        if bare and squashed(column.name) in by_name:
            groups["", ""][by_name[squashed(column.name)]] = column
        elif parse(column.name).role in ("prediction", "score"):
            for label in (label for label in labels if label in column.name):
                groups[around(label, column.name)][label] = column
    return [
        Family([group[label] for label in labels], tuple(labels), parse(" ".join(template)).affix)
        for template, group in groups.items()
        if len(group) == len(labels) and (bare or parse(" ".join(template)).role)
    ]


def holds_scores(family: Family) -> bool:
    """Rather than predictions of 0 and 1."""
    name = " ".join(around(family.classes[0], family.columns[0].name))
    return parse(name).role == "score" or indicators_in(family.columns) is None

"""The rule for a column that marks training rows, which would flatter a model."""

import re

from reportgen.formatting import quoted, quoted_list
from reportgen.loader.infer.drafts import Draft
from reportgen.loader.infer.names import is_named, parse
from reportgen.loader.plan import Layout
from reportgen.loader.questions import Advice, Question
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import folded
from reportgen.loader.tables.table import Table
from reportgen.options import ALL_ROWS, Options

_FOR_CHOOSING = "val|valid|validation|dev"
_TRAINING, _TEST, _VALIDATION, _HELD_OUT = (
    re.compile(rf"({words})([\W_]*(set|data|\d+))?")
    for words in ("train|training", "test|testing", _FOR_CHOOSING, f"{_FOR_CHOOSING}|eval|oof|hold.?out|held.?out")
)
_FLAGS = frozendict({"training flag": ("train", "test"), "test flag": ("test", "train")})  # what yes means, and no


def split(draft: Draft) -> Draft | Question | None:
    if draft.options.split == ALL_ROWS:
        return None
    if isinstance(layout := _with_split(draft.layout, draft.alone.table, draft.options), Question):
        return layout
    truth_file = (
        draft.plan.truth_file
        and draft.truth_table
        and _with_split(draft.plan.truth_file, draft.truth_table, draft.options)
    )
    if isinstance(truth_file, Question):
        return truth_file
    return draft.having(split=layout.split, keep=layout.keep, why=layout.why).sharing(truth_file=truth_file)


def may_mark_splits(column: Column) -> bool:
    """By its name; or, under any name that is not a label's, by its values."""
    if any(is_named(column.name, kind) for kind in ("split", *_FLAGS)):
        return column.head.distinct < 100 and not column.is_wide
    if parse(column.name).role or not _names_a_split(folded(column.first_text)):
        return False
    return all(map(_names_a_split, column.head.labels))


def is_validation(label: str) -> bool:
    return bool(_VALIDATION.fullmatch(folded(label)))


def _names_a_split(label: str) -> bool:
    return any(kind.fullmatch(label) for kind in (_TRAINING, _TEST, _HELD_OUT))


def _with_split(layout: Layout, table: Table, options: Options) -> Layout | Question:
    taken = [table.get(name) for name in (options.truth, *options.pred, options.model_column, options.fold)]
    marking = {c: _meanings(c) for c in table.without(*table.asides) if c not in taken and may_mark_splits(c)}
    asked = folded(options.split) if options.split else None
    training = [column for column, values in marking.items() if any(map(_TRAINING.fullmatch, values))]
    tuning = (c for c, own in marking.items() if any(map(is_validation, own)) and any(map(_TEST.fullmatch, own)))
    training += [column for column in tuning if column not in map(table.get, options.slice)]
    if not (found := [column for column, values in marking.items() if asked in values] or training):
        return layout
    column, values = found[0], marking[found[0]]
    held_out = list(filter(_TEST.fullmatch, values)) or list(filter(_HELD_OUT.fullmatch, values))
    # Splits that are sliced by are to be compared, which one verdict on them all would hide.
    fitting = (
        [own for own in values if own == asked]
        if asked
        else []
        if column in map(table.get, options.slice)
        else held_out
    )
    if len(fitting) == 1:
        why = "" if asked else "it marks rows that are not for testing"
        return layout.having(why, split=column.name, keep=values[fitting[0]])
    return Question(
        f"{table.name}: {quoted(column.name)} marks training rows, which flatter a model.",
        f"It has {quoted_list(values)}.",
        advice=[
            *(Advice("split", value) for value in [own for own in values if not _TRAINING.fullmatch(own)][:3]),
            Advice("split", ALL_ROWS, "to keep every row"),
        ],
    )


def _meanings(column: Column) -> dict[str, str]:
    """Each split, and the value that stands for it."""
    for kind, (yes, no) in _FLAGS.items():
        if is_named(column.name, kind):
            return {yes if own in ("1", "yes") else no: own for own in sorted(column.labels & {"0", "1", "yes", "no"})}
    return {label: label for label in sorted(column.labels)}

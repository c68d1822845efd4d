"""A column that marks training rows, which would flatter a model."""

import re

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import counted, quoted, quoted_list
from reportgen.loader.notes import Selection
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import is_named
from reportgen.loader.tables.spelling import folded
from reportgen.loader.tables.table import Table
from reportgen.options import ALL_ROWS, Options
from reportgen.predictions import Mask

_TRAINING, _TEST, _HELD_OUT = (
    re.compile(rf"({words})([\W_]*(set|data|\d+))?")
    for words in ("train|training", "test|testing", "val|valid|validation|dev|eval|oof|hold.?out|held.?out")
)
_FLAGS = {"training flag": ("train", "test"), "test flag": ("test", "train")}  # what yes means, and no


def split_column(table: Table, options: Options) -> Column | None:
    """The column that has training rows, or else the rows that --split asks for."""
    if options.split == ALL_ROWS:
        return None
    taken = [table.get(name) for name in (options.truth, *options.pred, options.model_column, options.fold)]
    columns = [column for column in map(_as_split, table.without_asides().without(*taken)) if column]
    if options.split:
        asked = (column for column in columns if folded(options.split) in column.labels)
        if found := next(asked, None):
            return found
    return next((column for column in columns if any(map(_TRAINING.fullmatch, column.labels))), None)


def _as_split(column: Column) -> Column | None:
    for kind, (yes, no) in _FLAGS.items():
        if is_named(column.name, kind):
            meanings = {"1": yes, "yes": yes, "0": no, "no": no}
            return Column.of_codes(
                column.name, column.coded.codes, [meanings.get(folded(t), "") for t in column.coded.texts]
            )
    return column if is_named(column.name, "split") and column.head.distinct < 100 else None


def rows_to_keep(table: Table, options: Options, notes: list[Note]) -> Mask | None:
    """None if nothing marks any rows."""
    column = split_column(table, options)
    if column is None:
        return None
    value = _value_to_keep(column, table, options)
    keep = column.is_among({value})
    text = f"{table.name}: only the rows where {quoted(column.name)} is {quoted(value)} are used"
    text += f", leaving out {counted(int((~keep).sum()), 'row')}; --split changes it."
    may_be_a_feature = not options.split and not is_named(column.name, "split")
    notes.append(Selection(text, "warning" if may_be_a_feature else "info"))
    return keep


def _value_to_keep(column: Column, table: Table, options: Options) -> str:
    values = sorted(column.labels)
    if options.split:
        fitting = [value for value in values if value == folded(options.split)]
    elif column in map(table.get, options.slice):
        fitting = []  # the splits are to be compared, which one verdict on them all would hide
    else:
        fitting = list(filter(_TEST.fullmatch, values)) or list(filter(_HELD_OUT.fullmatch, values))
    if len(fitting) != 1:
        raise InputError(
            f"{table.name}: {quoted(column.name)} marks training rows, which flatter a model. "
            f"It has {quoted_list(values)}.",
            f"Choose the rows to evaluate with --split VALUE, or keep them all with --split {ALL_ROWS}.",
        )
    return fitting[0]

"""The columns that say which row, whose row and how many rows: ids, models and counts."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen import limits
from reportgen.errors import InputError
from reportgen.formatting import count, quoted
from reportgen.loader import numerals
from reportgen.loader.names import is_named, squashed, word_spans
from reportgen.loader.spelling import tidy
from reportgen.loader.table import Column, Table
from reportgen.options import NO_COLUMN, Options
from reportgen.predictions import Floats


def id_text(column: Column) -> Any:
    """Ids as text, so that 7, 7.0 and "7" are one id."""
    text = (
        column.cells
        if not pa.types.is_nested(column.cells.type)
        else pa.array(column.coded.texts).take(column.coded.codes)
    )
    text = pc.utf8_trim_whitespace(text.cast(pa.string())).fill_null("")
    return pc.replace_substring_regex(text, r"^(\d+)\.0+$", r"\1") if pc.any(pc.ends_with(text, ".0")).as_py() else text


def ends_in_id(name: str) -> bool:
    spans = word_spans(name)
    return bool(spans) and name[slice(*spans[-1])].casefold() == "id" and not is_named(name, "model")


def find_id(table: Table, options: Options) -> Column | None:
    """The column that identifies a row. It may still repeat; see `check_unique`."""
    if options.id:
        return None if options.id == NO_COLUMN else table.find(options.id, "--id")
    named = [column for column in table if is_named(column.name, "id")]
    loosely = [column for column in table if column not in named and ends_in_id(column.name)]
    # A column that merely numbers the lines says less than any other.
    unique = sorted(
        (c for c in named + loosely if c.distinct == len(table)),
        key=lambda c: squashed(c.name) in ("index", "idx", "unnamed0", "row"),
    )
    firm = [
        column
        for column in named
        if squashed(column.name) in ("id", "ids", "rowid", "rowids", "rowindex", "row", "uid", "uuid", "filename")
    ]
    repeating = [column for column in firm if column.distinct < len(table) and column.labels]
    if unique and not (repeating and squashed(unique[0].name) in ("index", "idx", "unnamed0")):
        return unique[0]
    return next(iter(repeating), None)


def check_unique(table: Table, ids: Column | None, truth: Column) -> Column | None:
    """The id column if it is one. Repeats are refused: pooling them would overstate the evidence."""
    if ids is None or ids.distinct == len(table):
        return ids
    codes, texts = ids.coded
    times = np.bincount(codes)
    apart = [
        column
        for column in table
        if column not in (ids, truth)
        and column.head.distinct + (column.distinct > 1) > 1
        and column.distinct <= limits.MODELS
        if len(np.unique(codes.astype(np.int64) * len(column.coded.texts) + column.coded.codes)) == len(table)
    ]
    one_truth = len(np.unique(codes.astype(np.int64) * len(truth.coded.texts) + truth.coded.codes)) == len(texts)
    if not one_truth and any(is_named(column.name, "fold") for column in apart):
        return None  # each fold numbers its own rows
    raise InputError(
        f"{table.name}: the id {quoted(texts[times.argmax()])} occurs {count(times.max())} times in "
        f"{quoted(ids.name)}.",
        f"If {quoted(apart[0].name)} names the model of each row, add --model-column {apart[0].name!r}."
        if apart
        else "If the rows are from several models, name that column with --model-column.",
        f"If every row is a test case of its own, add --id {NO_COLUMN}.",
    )


def split_models(table: Table, options: Options) -> Iterator[tuple[str, Table, Column | None]]:
    """Each model's name and rows, with the column that names them."""
    column = _model_column(table, options)
    if column is None:
        yield "", table, None
        return
    if column.distinct > limits.MODELS:
        raise InputError(
            f"{table.name}: {quoted(column.name)} names {count(column.distinct)} models; the limit is {limits.MODELS}.",
            f"If it is not a column of models, add --model-column {NO_COLUMN}.",
        )
    codes, texts = column.coded
    names = np.array([tidy(text).removesuffix(".0") if tidy(text)[:-2].isdigit() else tidy(text) for text in texts])
    for name in dict.fromkeys(names):
        rows = np.flatnonzero((names == name)[codes])
        if not name:
            raise InputError(
                f"{table.name}, row {rows[0] + 1:,}: {quoted(column.name)} is empty, so the row is no model’s."
            )
        yield str(name), table.without(column).take(rows), column


def _model_column(table: Table, options: Options) -> Column | None:
    if options.model_column:
        return None if options.model_column == NO_COLUMN else table.find(options.model_column, "--model-column")
    varying = [column for column in table if is_named(column.name, "model") and column.distinct > 1]
    ids = find_id(table, options) if varying else None
    if not varying:
        return None
    sizes = np.bincount(varying[0].coded.codes)
    even = sizes.min() == sizes.max() > 1
    if ids is not None and ids.distinct == len(table) and not even:
        return None  # a feature, such as the model of a car
    if even or ids is not None or any(is_named(column.name, "count") for column in table):
        return varying[0]
    raise InputError(
        f"{table.name}: {quoted(varying[0].name)} may name each row’s model, "
        "but its values have different numbers of rows.",
        f"Add --model-column {varying[0].name!r} if it does, or --model-column {NO_COLUMN} if it is a feature.",
    )


def find_count(table: Table, labels: list[Column], options: Options) -> Column | None:
    """Unasked, only in a table of labels alone in which no combination comes twice."""
    if options.count:
        return None if options.count == NO_COLUMN else table.find(options.count, "--count")
    rest = [column for column in table if column not in labels and column.name and not is_named(column.name, "share")]
    named = [column for column in rest if is_named(column.name, "count")]
    if not named or len(labels) < 2 or len(table) > math.prod(column.distinct for column in labels):
        return None
    if len(np.unique(np.column_stack([column.coded.codes for column in labels]), axis=0)) < len(table):
        return None
    if len(rest) > 1:
        raise InputError(
            f"{table.name}: {quoted(named[0].name)} may count the rows that each line stands for.",
            f"Add --count {named[0].name!r} if it does, or --count {NO_COLUMN} if it is a feature.",
        )
    return named[0]


def counts_in(column: Column, table: str) -> Floats:
    counts = numerals.numbers(column.cells, whole=True)
    if counts is None:
        row = numerals.first_non_number(column.cells, whole=True) or 0
    else:
        with np.errstate(invalid="ignore"):
            bad = np.flatnonzero(~((counts >= 0) & (counts % 1 == 0)))
        if not len(bad):
            if counts.sum() > limits.COUNT:
                raise InputError(f"{table}: the counts add up to more than {limits.COUNT:.0e}, the limit.")
            return counts
        row = int(bad[0])
    raise InputError(
        f"{table}, row {row + 1:,}: {quoted(str(column.cells[row].as_py()))} in {quoted(column.name)} is not a count.",
        "A count is a whole number, 0 or more.",
    )

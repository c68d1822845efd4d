"""Models that stand one under the other, with a column that names each row's."""

from collections.abc import Iterator

import numpy as np

from reportgen import limits
from reportgen.errors import InputError
from reportgen.formatting import count, quoted
from reportgen.loader.roles.keys import are_even, columns_named, find_id
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import is_named
from reportgen.loader.tables.spelling import spelling
from reportgen.loader.tables.table import Table
from reportgen.options import NO_COLUMN, Options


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
    names = np.array([spelling(text) for text in texts])
    for name in dict.fromkeys(names):
        rows = np.flatnonzero((names == name)[codes])
        if not name:
            raise InputError(
                f"{table.at(column, int(rows[0]))} names no model.", "Fill the cell in, or remove the row."
            )
        yield str(name), table.without(column).take(rows), column


def _model_column(table: Table, options: Options) -> Column | None:
    if options.model_column:
        return None if options.model_column == NO_COLUMN else table.find(options.model_column, "--model-column")
    named = columns_named(table, "model")
    varying = [c for c in named if c.distinct > 1 and c.name not in (*options.slice, options.group, options.repeat)]
    if not varying:
        return None
    ids = find_id(table, options)
    even = are_even(np.bincount(varying[0].coded.codes))
    if ids is not None and ids.distinct == len(table) and not even:
        return None  # a feature, such as the model of a car
    if even or ids is not None or any(is_named(column.name, "count") for column in table):
        return varying[0]
    raise InputError(
        f"{table.name}: {quoted(varying[0].name)} may name each row’s model, "
        "but its values have different numbers of rows.",
        f"Add --model-column {varying[0].name!r} if it does, or --model-column {NO_COLUMN} if it is a feature.",
    )

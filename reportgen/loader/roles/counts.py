"""Columns that say how much each line stands for: counts and weights."""

import math

import numpy as np

from reportgen import limits
from reportgen.errors import InputError
from reportgen.formatting import quoted
from reportgen.loader.tables import numerals
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import is_named
from reportgen.loader.tables.table import Table
from reportgen.options import NO_COLUMN, Options
from reportgen.predictions import Floats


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


def counts_in(column: Column, table: Table) -> Floats:
    counts = numerals.numbers(column.cells, whole=True)
    if counts is None:
        raise _not_a_count(column, numerals.first_non_number(column.cells, whole=True) or 0, table)
    with np.errstate(invalid="ignore"):
        bad = np.flatnonzero(~((counts >= 0) & (counts % 1 == 0)))
    if len(bad):
        raise _not_a_count(column, int(bad[0]), table)
    if counts.sum() > limits.COUNT:
        raise InputError(f"{table.name}: the counts add up to more than {limits.COUNT:.0e}, the limit.")
    return counts


def _not_a_count(column: Column, row: int, table: Table) -> InputError:
    return InputError(f"{table.at(column, row)} is not a count.", "A count is a whole number, 0 or more.")


def weights_in(column: Column, table: Table) -> Floats:
    weights = column.numbers
    if weights is None:
        raise _not_a_weight(column, numerals.first_non_number(column.cells) or 0, table)
    if len(bad := np.flatnonzero(~((weights >= 0) & (weights < 1e100)))):
        raise _not_a_weight(column, int(bad[0]), table)
    return weights


def _not_a_weight(column: Column, row: int, table: Table) -> InputError:
    return InputError(f"{table.at(column, row)} is not a weight.", "A weight is a finite number, 0 or more.")

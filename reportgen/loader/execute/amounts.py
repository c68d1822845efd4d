"""Columns that say how much each line stands for: counts and weights."""

import numpy as np

from reportgen import limits
from reportgen.errors import InputError
from reportgen.loader.tables import numerals
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.table import Table
from reportgen.predictions import Floats


def counts_in(column: Column, table: Table) -> Floats:
    counts = numerals.numbers(column.cells, whole=True)
    with np.errstate(invalid="ignore"):
        bad = (
            [numerals.first_non_number(column.cells, whole=True) or 0]
            if counts is None
            else np.flatnonzero(~((counts >= 0) & (counts % 1 == 0)))
        )
    if counts is None or len(bad):
        raise InputError(f"{table.at(column, int(bad[0]))} is not a count.", "A count is a whole number, 0 or more.")
    if counts.sum() > limits.COUNT:
        raise InputError(f"{table.name}: the counts add up to more than {limits.COUNT:.0e}, the limit.")
    return counts


def weights_in(column: Column, table: Table) -> Floats:
    weights = column.numbers
    bad = (
        [numerals.first_non_number(column.cells) or 0]
        if weights is None
        else np.flatnonzero(~((weights >= 0) & (weights < 1e100)))
    )
    if weights is None or len(bad):
        raise InputError(f"{table.at(column, int(bad[0]))} is not a weight.", "A weight is a finite number, 0 or more.")
    return weights

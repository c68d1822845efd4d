"""Where rows came from, for listing single mistakes."""

from dataclasses import dataclass

import numpy as np

from reportgen.formatting import shortened
from reportgen.loader.tables.table import Table
from reportgen.predictions import Codes, Mask

LONGEST_SHOWN = 300  # characters of a cell


@dataclass(frozen=True)
class Origins:
    table: Table  # only the columns to show
    rows: range | Codes

    def __getitem__(self, rows: slice | Mask | Codes) -> Origins:
        if not isinstance(self.rows, range):
            return Origins(self.table, self.rows[rows])
        if isinstance(rows, slice):
            return Origins(self.table, self.rows[rows])
        return Origins(self.table, (np.flatnonzero(rows) if rows.dtype == bool else rows) + self.rows.start)

    def describe(self, rows: Codes) -> list[tuple[int, list[str]]]:
        places = [int(self.rows[row]) for row in rows]
        return [
            (int(self.table.line(at)), [shortened(column.text_at(at), LONGEST_SHOWN) for column in self.table])
            for at in places
        ]

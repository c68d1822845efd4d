"""What both kinds of ready matrix need: their cells as text or counts, and the table that they become."""

from collections.abc import Sequence

import pyarrow as pa

from reportgen.loader.tables import numerals
from reportgen.loader.tables.column import Column, side_by_side
from reportgen.loader.tables.spelling import tidy
from reportgen.loader.tables.table import Table
from reportgen.predictions import Floats


def texts_of(column: Column) -> list[str]:
    codes, texts = column.coded
    return [tidy(texts[code]) for code in codes]


def counts_of(columns: Sequence[Column]) -> Floats | None:
    """Read together, because one cell's spelling settles what a mark in another means."""
    if not all(numerals.is_text(column.cells) for column in columns):
        return side_by_side([column.numbers for column in columns])
    cells = numerals.numbers(pa.chunked_array([part for c in columns for part in c.cells.chunks]), whole=True)
    return None if cells is None else cells.reshape(len(columns), -1).T


def long_table(table: Table, cells: dict[str, object], remark: str) -> Table:
    return Table.of(table.name, pa.table(cells), remarks=[*table.remarks, remark])

"""From rows of text to a table, without empty rows, rules, repeated headers or a total."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import InputError
from reportgen.formatting import counted, quoted
from reportgen.loader.formats.header import Row, column_names, find_header, first_row_of_data, is_comment
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import squashed
from reportgen.loader.tables.spelling import tidy
from reportgen.loader.tables.table import Table
from reportgen.options import Options

TOTALS = ("total", "totals", "grandtotal", "sum", "average", "mean")


def table_of_rows(name: str, rows: Sequence[Row], options: Options) -> Table:
    start, has_header = find_header(rows[:1000], options)
    names = column_names(rows[start], has_header)
    first, skipped = first_row_of_data(rows, start, has_header)
    cells = cells_of_rows(name, rows[first:], len(names), first + 1)
    return cleaned(name, cells.rename_columns(names), has_header, skipped, is_last=True)


def cells_of_rows(name: str, rows: Iterable[Row], width: int, line: int) -> Any:
    """`line` is the number of the first. A CSV reader knows the line of each row better."""
    body = []
    for index, row in enumerate(rows, 1):
        if len(row) == width:
            body.append(row)
        elif not can_skip(row):
            raise _ragged(name, line - 1 + getattr(rows, "line_num", index), len(row), width)
    columns = list(zip(*body, strict=True)) or [()] * width
    return pa.table([pa.array(column, pa.string()) for column in columns], names=list(map(str, range(width))))


def can_skip(row: Row) -> bool:
    """An empty line, a comment, or a rule such as -----."""
    return is_comment(row) or not "".join(row).strip(" \t\xa0-=_*\x1a") or row[0].startswith("```")


def _ragged(name: str, line: int, found: int, expected: int) -> InputError:
    return InputError(
        f"{name}, line {line}: {counted(found, 'field')} where the header has {expected}.",
        "A cell that holds the separator, such as a decimal comma, needs quotes."
        if found > expected
        else "The line is incomplete: the file may have been cut short.",
    )


def cleaned(name: str, text: Any, has_header: bool, skipped: int, is_last: bool) -> Table:
    """A table of text cells without the rows and columns that hold no data."""
    remarks = [f"{counted(skipped, 'line')} above the data skipped"] if skipped else []
    columns = [Column(tidy(title), cells) for title, cells in zip(text.column_names, text.columns, strict=True)]
    table = Table(name, columns, has_header, remarks)
    table = table.without(*(c for c in table if not c.name and not _has_content(c.cells)))
    if not table.columns:
        return table
    junk = _junk_rows(table)
    if len(junk):
        table = replace(table.take(np.delete(np.arange(len(table)), junk)), lines=1)
    return (_without_total(table) if is_last else table).unfolded()


def _has_content(cells: Any) -> bool:
    return bool(pc.any(pc.not_equal(pc.utf8_trim_whitespace(cells.cast(pa.string())), "")).as_py())


def _junk_rows(table: Table) -> Any:
    """Rows that are empty, rules or the header again. Only rows whose first cell looks so are examined."""
    first = table.columns[0]
    name = first.name.strip("-=_*:")
    trimmed = pc.ascii_trim(first.cells, " \t-=_*:")
    suspects = np.flatnonzero(pc.is_in(trimmed, pa.array(["", "\xa0", name, f"\ufeff{name}"])).to_numpy())
    empty, header = np.ones(len(suspects), bool), np.full(len(suspects), table.has_header)
    for column in table if len(suspects) else ():
        cells = pc.utf8_trim(column.cells.take(suspects), " \t\xa0\ufeff")
        empty &= pc.match_substring_regex(cells, r"^([-=_*:]{3,})?$").to_numpy()
        header &= pc.equal(cells, column.name).to_numpy()
    if len(table.columns) == 1:  # among labels alone, an empty cell is a blank label and keeps its place
        last_rows = np.arange(len(table) - len(suspects), len(table))
        empty &= suspects == last_rows  # unless only such cells follow it
    return suspects[empty | header]


def _without_total(table: Table) -> Table:
    def is_total(column: Column) -> bool:
        last = column.cells[-1].as_py()
        return squashed(last) in TOTALS and pc.index(column.cells, last).as_py() == len(column) - 1

    if len(table) < 3 or not (total := next(filter(is_total, table), None)):
        return table
    remark = f"the last row, {quoted(total.cells[-1].as_py())}, left out"
    columns = [Column(column.name, column.cells.slice(0, len(table) - 1)) for column in table]
    return replace(table, columns=columns, remarks=[*table.remarks, remark])

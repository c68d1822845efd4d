"""From rows of text to a table, without empty rows, rules, repeated headers or a total."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.formatting import counted, quoted
from reportgen.loader.plan import Format, Misfit
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import squashed
from reportgen.loader.tables.table import Table, column_names

Row = Sequence[str]
TOTALS = ("total", "totals", "grandtotal", "sum", "average", "mean")


def filled(row: Row) -> int:
    return len(row) - list(map(str.strip, row)).count("")


def is_comment(row: Row) -> bool:
    return bool(row) and row[0].lstrip().startswith("#") and not row[0].startswith("#N/A")


def can_skip(row: Row) -> bool:
    """An empty line, a comment, or a rule such as -----."""
    return is_comment(row) or not "".join(row).strip(" \t\xa0-=_*\x1a") or row[0].startswith("```")


def first_line(format: Format) -> int:
    """That of the data."""
    return format.first_row or (format.header or 0) + 1


def titles_of(header: Row | None, below: Sequence[Row], format: Format) -> list[str]:
    """The header, fitted to rows that all have an empty field more or less than it."""
    below = [row for row in below if not can_skip(row)]
    if header is None:
        return [f"column {number + 1}" for number in range(len(below[0]) if below else 0)]
    titles = [""] * format.row_names + [header[0].lstrip("# ") if is_comment(header) else header[0], *header[1:]]
    widths = set(map(len, below))
    if widths == {len(titles) - 1} and not titles[-1].strip():
        return titles[:-1]
    if widths == {len(titles) - 1} and is_comment(header) and not titles[0]:
        return titles[1:]  # the comment mark of "# y_true y_pred" is no column
    return [*titles, ""] if widths == {len(titles) + 1} and not any(row[-1].strip() for row in below) else titles


def table_of_rows(name: str, rows: Sequence[Row], format: Format) -> Table:
    start = first_line(format) - 1
    header = rows[format.header - 1] if format.header and format.header <= len(rows) else None
    titles = titles_of(header or None, rows[start : start + 200], format)
    cells = cells_of_rows(name, rows[start:], len(titles), start + 1)
    return cleaned(name, column_names(titles), cells, format, sum(filled(row) > 0 for row in rows[:start]))


def cells_of_rows(name: str, rows: Iterable[Row], width: int, line: int) -> Any:
    """`line` is the number of the first. A CSV reader knows the line of each row better."""
    body = []
    for index, row in enumerate(rows, 1):
        if len(row) == width:
            body.append(row)
        elif not can_skip(row):
            raise Misfit(
                f"{name}, line {line - 1 + getattr(rows, 'line_num', index)}: "
                f"{counted(len(row), 'field')} where the header has {width}.",
                "A cell that holds the separator, such as a decimal comma, needs quotes."
                if len(row) > width
                else "The line is incomplete: the file may have been cut short.",
                field="delimiter",
            )
    columns = list(zip(*body, strict=True)) or [()] * width
    return pa.table([pa.array(column, pa.string()) for column in columns], names=list(map(str, range(width))))


def cleaned(name: str, names: list[str], text: Any, format: Format, above: int, is_last: bool = True) -> Table:
    """Without the rows and columns that hold no data. `above` counts the filled rows before the data."""
    skipped = above - bool(format.header)
    remarks = [f"{counted(skipped, 'line')} above the data skipped"] if skipped > 0 else []
    columns = [c for c in map(Column, names, text.columns, strict=True) if not c.is_unnamed or _has_content(c.cells)]
    table = Table(name, columns, bool(format.header), remarks)
    if columns and len(junk := _junk_rows(table, is_alone=len(names) == 1 and not format.delimiter)):
        table = replace(table.take(np.delete(np.arange(len(table)), junk)), lines=1)
    return _without_total(table) if is_last else table


def _has_content(cells: Any) -> bool:
    return bool(pc.any(pc.not_equal(pc.utf8_trim_whitespace(cells.cast(pa.string())), "")).as_py())


def _junk_rows(table: Table, is_alone: bool) -> Any:
    """Rows that are empty, rules or the header again. Only rows whose first cell looks so are examined."""
    first = table.columns[0]
    name = first.name.strip("-=_*:")
    trimmed = pc.ascii_trim(first.cells, " \t-=_*:")
    suspects = np.flatnonzero(pc.is_in(trimmed, pa.array(["", "\xa0", name, f"\ufeff{name}"])).to_numpy())
    empty, header = np.ones(len(suspects), bool), np.full(len(suspects), table.has_header)
    for column in table if len(suspects) else ():
        cells = pc.utf8_trim(column.cells.take(suspects), " \t\xa0\ufeff")
        empty &= pc.match_substring_regex(cells, r"^([-=_*:]{3,})?$").to_numpy()
        header &= pc.equal(cells, "" if column.is_unnamed else column.name).to_numpy()
    if is_alone:  # among labels alone, an empty cell is a blank label and keeps its place
        empty &= suspects == np.arange(len(table) - len(suspects), len(table))  # unless only such cells follow it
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

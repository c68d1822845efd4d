"""Finding the table in what a person saved: titles above it, empty rows, repeated headers, a total."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import starmap
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import InputError
from reportgen.formatting import counted, quoted
from reportgen.loader.names import is_known, parse, squashed
from reportgen.loader.spelling import MISSING, as_number, is_fraction, tidy
from reportgen.loader.table import Column, Table
from reportgen.options import Options

Row = Sequence[str]
PREAMBLE = 50  # rows that may stand above the header
SAMPLE_ROWS = 200  # that show how a file is laid out
TOTALS = ("total", "totals", "grandtotal", "sum", "average", "mean")


def filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def is_comment(row: Row) -> bool:
    return bool(row) and row[0].lstrip().startswith("#") and not row[0].startswith("#N/A")


def find_header(rows: Sequence[Row], options: Options) -> tuple[int, bool]:
    """The row where the table starts, and whether that row is a header."""
    asked_for = {squashed(name) for name in (options.truth, *options.pred, *options.score) if name}
    body = [filled(row) for row in rows if filled(row) and not is_comment(row)]
    usual = int(np.median(body)) if body else 0

    def roles(row: Row) -> set[object]:
        named = {squashed(cell) for cell in row} & asked_for
        return named | {parse(cell).role for cell in row if is_known(cell)}

    # A header fills about as many cells as the rows below it, and a title does not.
    least = max(usual - 1, min(usual, 2), 1)
    wide = [i for i, row in enumerate(rows[:PREAMBLE]) if filled(row) >= least or _heads_a_series(row, usual)]
    if not wide:
        return 0, True
    plain = next((i for i in wide if not is_comment(rows[i])), wide[0])
    # Lines such as "Target, churn" can stand above the header too: take the row that names most roles.
    start = max(wide, key=lambda i: (len(roles(rows[i])) if not _has_numbers(rows[i]) or i == plain else 0, i == plain))
    if roles(rows[start]) and (start == plain or len(roles(rows[start])) > 1 or _is_apart(rows, start)):
        return start, True
    start = next((i for i in wide if i >= plain and not _is_preamble(rows, i, usual)), plain)
    return start, not _is_data(rows[start], [row for row in rows[start + 1 :] if filled(row)])


def _heads_a_series(row: Row, usual: int) -> bool:
    """One name beside the empty corner of an index."""
    return len(row) == usual == 2 and not row[0].strip() and filled(row) == 1


def describing_rows(below: Sequence[Row]) -> int:
    """How many of the rows under a header give units or types: words that never recur, above a column of scores."""
    data = [row for row in below[2:SAMPLE_ROWS] if filled(row)]
    if len(data) < 10 or any(len(row) != len(below[0]) for row in (below[1], *data)):
        return 0

    def describes(row: Row) -> bool:
        words = {i: cell for i, cell in enumerate(row) if tidy(cell).casefold() not in {"", *MISSING}}
        if len(words) < 2 or any(_is_number(cell) for cell in words.values()):
            return False
        return not any(other[i] == cell for i, cell in words.items() for other in data)

    def is_word_above_scores(index: int, cell: str) -> bool:
        cells = [row[index] for row in data]
        return cell.isalpha() and cell.casefold() not in MISSING and any(map(is_fraction, cells))

    if not describes(below[0]) or not any(starmap(is_word_above_scores, enumerate(below[0]))):
        return 0
    return 2 if describes(below[1]) else 1


def _is_number(cell: str) -> bool:
    return as_number(tidy(cell)) is not None or is_fraction(cell)


def _has_numbers(row: Row) -> bool:
    return any(map(is_fraction, row))


def _is_apart(rows: Sequence[Row], index: int) -> bool:
    return not filled(rows[index - 1]) or is_comment(rows[index - 1]) or filled(rows[index - 1]) < filled(rows[index])


def _is_preamble(rows: Sequence[Row], index: int, usual: int) -> bool:
    """A short row, unless it is a header with an empty corner or a row name column."""
    row = rows[index]
    return is_comment(row) or (filled(row) < usual and bool(row[0].strip()) and len(row) >= usual)


def _is_data(first: Row, rest: Sequence[Row]) -> bool:
    cells = [tidy(cell) for cell in first]
    if not rest or not all(cells):
        return False
    counting = cells in ([str(i + start) for i in range(len(cells))] for start in (0, 1))
    if counting and (any(map(_has_numbers, rest)) or len(rest) == len(cells) > 1):
        return False  # the column numbers that pandas writes

    below = [{tidy(row[i]) for row in rest if i < len(row)} for i in range(len(cells))]
    if len(cells) == 1:  # a lone word is a header only above numbers
        return _is_number(cells[0]) or not all(map(_is_number, below[0]))
    like_below = [_is_number(cell) or cell in others for cell, others in zip(cells, below, strict=True)]
    return all(like_below[1:]) and (like_below[0] or not all(map(_is_number, below[0])))


def column_names(row: Row, has_header: bool) -> list[str]:
    if not has_header:
        return [f"column {number}" for number in range(1, len(row) + 1)]
    return [cell.lstrip("# ") if index == 0 and is_comment(row) else cell for index, cell in enumerate(row)]


def table_of_rows(name: str, rows: Sequence[Row], options: Options) -> Table:
    start, has_header = find_header(rows[:1000], options)
    names = column_names(rows[start], has_header)
    first, skipped = first_row_of_data(rows, start, has_header)
    cells = cells_of_rows(name, rows[first:], len(names), first + 1)
    return cleaned(name, cells.rename_columns(names), has_header, skipped, is_last=True)


def first_row_of_data(rows: Sequence[Row], start: int, has_header: bool) -> tuple[int, int]:
    """Its index, and how many rows above it hold something other than the header."""
    describing = describing_rows(rows[start + 1 : start + SAMPLE_ROWS]) if has_header else 0
    return start + has_header + describing, sum(filled(row) > 0 for row in rows[:start]) + describing


def cells_of_rows(name: str, rows: Iterable[Row], width: int, line: int) -> Any:
    """`line` is the number of the first. A CSV reader knows the line of each row better."""
    body = []
    for index, row in enumerate(rows, 1):
        if len(row) == width:
            body.append(row)
        elif not can_skip(row):
            raise ragged(name, line - 1 + getattr(rows, "line_num", index), len(row), width)
    columns = list(zip(*body, strict=True)) or [()] * width
    return pa.table([pa.array(column, pa.string()) for column in columns], names=list(map(str, range(width))))


def can_skip(row: Row) -> bool:
    """An empty line, a comment, or a rule such as -----."""
    return is_comment(row) or not "".join(row).strip(" \t\xa0-=_*\x1a") or row[0].startswith("```")


def ragged(name: str, line: int, found: int, expected: int) -> InputError:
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
    suspects = pc.indices_nonzero(pc.is_in(trimmed, pa.array(["", "\xa0", name, f"\ufeff{name}"]))).to_numpy()
    empty, header = np.ones(len(suspects), bool), np.full(len(suspects), table.has_header)
    for column in table if len(suspects) else ():
        cells = pc.utf8_trim(column.cells.take(suspects), " \t\xa0\ufeff")
        empty &= pc.match_substring_regex(cells, r"^([-=_*:]{3,})?$").to_numpy()
        header &= pc.equal(cells, column.name).to_numpy()
    if len(table.columns) == 1:  # among labels alone, an empty cell is a blank label and keeps its place
        empty &= suspects >= len(table) - np.arange(len(suspects), 0, -1)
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

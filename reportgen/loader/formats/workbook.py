"""Spreadsheets."""

import re
import zipfile
from typing import Any

from reportgen import limits
from reportgen.errors import InputError, did_you_mean
from reportgen.formatting import quoted, quoted_list
from reportgen.loader.formats import grid
from reportgen.loader.formats.files import File
from reportgen.loader.tables.names import is_known
from reportgen.loader.tables.table import Table
from reportgen.options import Options

_DIMENSION = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')


def read(file: File, options: Options) -> Table:
    import python_calamine

    if zipfile.is_zipfile(file.path):
        with zipfile.ZipFile(file.path) as archive:
            file.check_size(sum(member.file_size for member in archive.infolist()), limits.UNPACKED_BYTES)
            sheets_xml = (name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name))
            if any(_spans_too_much(archive, name) for name in sheets_xml):
                raise _too_many_cells(file)
    try:
        with python_calamine.CalamineWorkbook.from_path(file.path) as book:
            names = book.sheet_names
            if options.sheet is not None and options.sheet not in names:
                raise InputError(
                    f"--sheet: {file.name} has no sheet {quoted(options.sheet)}.{did_you_mean(options.sheet, names)}",
                    f"Its sheets: {quoted_list(names, most=30)}.",
                )
            chosen = names if options.sheet is None else [options.sheet]
            sheets = {name: _rows(book.get_sheet_by_name(name, load_merged_cells=False)) for name in chosen}
    except python_calamine.CalamineError as error:
        if "limit exceeded" in str(error):
            raise _too_many_cells(file) from None
        raise file.damaged(error) from None
    tables = {name: grid.table_of_rows(file.name, rows, options) for name, rows in sheets.items() if rows}
    return _only_results(file, tables)


def _spans_too_much(archive: zipfile.ZipFile, sheet: str) -> bool:
    """The library allocates every cell up to the farthest, and ends the process if it cannot."""
    with archive.open(sheet) as stream:
        start = stream.read(4096)
        stated = _DIMENSION.findall(start)  # it counts cells that are only formatted, too
        if stated and _span(stated) <= limits.SHEET_CELLS:
            return False
        return _span(_FILLED_CELL.findall(start + stream.read())) > limits.SHEET_CELLS


def _span(cells: list[tuple[bytes, bytes]]) -> int:
    """How many cells lie between A1 and the farthest of these, each given as its letters and its row."""
    width = 0
    for letter in max({letters for letters, _ in cells}, key=lambda letters: (len(letters), letters), default=b""):
        width = width * 26 + letter - ord("A") + 1
    return width * max((int(row) for _, row in cells), default=0)


def _too_many_cells(file: File) -> InputError:
    return InputError(
        f"{file.name} has a sheet that spans more than {limits.SHEET_CELLS:,} cells, the limit.",
        "Delete any stray cell far from the table, or save the sheet as CSV.",
    )


def _rows(sheet: Any) -> list[list[str]]:
    """Empty rows share one list, since a stray cell far from the table can make a million."""
    empty = [""] if sheet.width == 1 else []
    return [empty if row.count("") == len(row) else [str(cell) for cell in row] for row in sheet.to_python()]


def _only_results(file: File, tables: dict[str, Table]) -> Table:
    if not tables:
        raise file.empty()
    named = {name: sum(is_known(column.name) for column in table) for name, table in tables.items()}
    fitting = [name for name in tables if named[name] >= min(max(named.values()), 2)]
    if len(fitting) > 1:
        raise InputError(
            f"{file.name} has several sheets that may hold results: {quoted_list(fitting, most=30)}.",
            f"Choose one with --sheet, such as --sheet {fitting[0]!r}.",
        )
    if len(tables) > 1:
        tables[fitting[0]].remarks.append(f"read from the sheet {quoted(fitting[0])}")
    return tables[fitting[0]]

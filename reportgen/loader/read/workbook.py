"""Spreadsheets."""

import re
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

lazy import python_calamine

from reportgen import limits
from reportgen.errors import InputError, did_you_mean
from reportgen.formatting import quoted, quoted_list
from reportgen.loader.plan import Format, Misfit
from reportgen.loader.read import grid
from reportgen.loader.read.files import File
from reportgen.loader.read.parts import Parts

Merge = tuple[int, int, int]  # the first row, the last row and the column of cells that are merged downwards
_DIMENSION = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read(file: File, format: Format) -> Parts:
    sheets = load(file, format.sheet)
    if len(sheets) > 1:
        raise Misfit(f"{file.name} has several sheets: {quoted_list(sheets, most=30)}.", field="sheet")
    return Parts.of(grid.table_of_rows(file.name, next(iter(sheets.values())), format))


def load(file: File, sheet: str | None) -> dict[str, list[list[str]]]:
    """The rows of that sheet, or of each that has any."""
    sheets = file.remembered("sheets", lambda: _load(file, sheet))
    return {sheet: sheets[sheet]} if sheet in sheets else sheets


def _load(file: File, sheet: str | None) -> dict[str, list[list[str]]]:
    source = file.seekable()
    merges = _survey(file, source) if zipfile.is_zipfile(source) else None
    try:
        with python_calamine.CalamineWorkbook.from_object(file.seekable()) as book:
            names = book.sheet_names
            if sheet is not None and sheet not in names:
                raise Misfit(
                    f"--sheet: {file.name} has no sheet {quoted(sheet)}.{did_you_mean(sheet, names)}",
                    f"Its sheets: {quoted_list(names, most=30)}.",
                    field="sheet",
                )
            sheets = {name: _rows(book, name, merges) for name in (names if sheet is None else [sheet])}
    except python_calamine.CalamineError as error:
        raise (_too_many_cells(file) if "limit exceeded" in str(error) else file.damaged(error)) from None
    if not any(sheets.values()):
        raise file.empty()
    return {name: rows for name, rows in sheets.items() if rows}


def _rows(book: Any, name: str, known_merges: dict[str, list[Merge]] | None) -> list[list[str]]:
    """Empty rows share one list, since a stray cell far from the table can make a million."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=known_merges is None)
    if sheet.start is None:
        return []
    empty, left = [""] if sheet.width == 1 else [], sheet.start[1]
    rows = [empty if row.count("") == len(row) else list(map(_text, row)) for row in sheet.iter_rows()]
    rows = [empty] * (sheet.end[0] + 1 - len(rows)) + rows
    ranges = sheet.merged_cell_ranges if known_merges is None else ()
    for top, bottom, column in [(a, b, c) for (a, c), (b, _) in ranges] + (known_merges or {}).get(name, []):
        for row in rows[top + 1 : bottom + 1]:  # a value that is merged downwards is that of each of its rows
            if 0 <= column - left < min(len(row), len(rows[top])) and row is not empty:
                row[column - left] = rows[top][column - left]
    return rows


def _text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _survey(file: File, source: Any) -> dict[str, list[Merge]] | None:
    """The library allocates every cell up to the farthest, so that comes first. Gives the merges that it cannot."""
    with zipfile.ZipFile(source) as archive:
        file.check_size(sum(member.file_size for member in archive.infolist()), limits.UNPACKED_BYTES)
        if "content.xml" in archive.namelist():
            return _survey_ods(file, archive)
        sheets = (name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name))
        if any(_spans_too_much(archive, name) for name in sheets):
            raise _too_many_cells(file)
    return None


def _spans_too_much(archive: zipfile.ZipFile, sheet: str) -> bool:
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


def _survey_ods(file: File, archive: zipfile.ZipFile) -> dict[str, list[Merge]]:
    """All sheets are loaded at once, so they share the limit. A row or a cell says how often it repeats."""
    merges: dict[str, list[Merge]] = {}
    own: list[Merge] = []
    cells = row = height = width = 0
    for element in _elements(file, archive):
        if element.tag == f"{_ODS}table-row":
            column, following = 0, row + int(element.get(f"{_ODS}number-rows-repeated", 1))
            for cell in element:
                if spanned := int(cell.get(f"{_ODS}number-rows-spanned", 0)):
                    own.append((row, row + spanned - 1, column))
                column += int(cell.get(f"{_ODS}number-columns-repeated", 1))
                if len(cell) or any("value" in key for key in cell.attrib):
                    height, width = following, max(width, column)
            row = following
            element.clear()
        elif element.tag == f"{_ODS}table":
            merges[element.get(f"{_ODS}name", "")], cells = own, cells + height * width
            own, row, height, width = [], 0, 0, 0
    if cells > limits.SHEET_CELLS / 2:
        raise _too_many_cells(file, limits.SHEET_CELLS // 2)
    return merges


def _elements(file: File, archive: zipfile.ZipFile) -> Iterator[ElementTree.Element]:
    try:
        with archive.open("content.xml") as stream:
            yield from (element for _, element in ElementTree.iterparse(stream))
    except ElementTree.ParseError as error:
        raise file.damaged(error) from None


def _too_many_cells(file: File, limit: int = limits.SHEET_CELLS) -> InputError:
    return InputError(
        f"{file.name} has a sheet that spans more than {limit:,} cells, the limit.",
        "Delete any stray cell far from the table, or save the sheet as CSV.",
    )

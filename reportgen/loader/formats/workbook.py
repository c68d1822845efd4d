"""Spreadsheets."""

import zipfile

from reportgen import limits
from reportgen.errors import InputError, did_you_mean
from reportgen.formatting import quoted, quoted_list
from reportgen.loader.formats import grid
from reportgen.loader.formats.files import File
from reportgen.loader.names import is_known
from reportgen.loader.table import Table
from reportgen.options import Options


def read(file: File, options: Options) -> Table:
    import python_calamine

    if zipfile.is_zipfile(file.path):
        with zipfile.ZipFile(file.path) as archive:
            file.check_size(sum(member.file_size for member in archive.infolist()), limits.UNPACKED_BYTES)
    try:
        with python_calamine.CalamineWorkbook.from_path(file.path) as book:
            names = book.sheet_names
            if options.sheet is not None and options.sheet not in names:
                raise InputError(
                    f"--sheet: {file.name} has no sheet {quoted(options.sheet)}.{did_you_mean(options.sheet, names)}",
                    f"Its sheets: {quoted_list(names, most=30)}.",
                )
            chosen = names if options.sheet is None else [options.sheet]
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in chosen}
    except python_calamine.CalamineError as error:
        raise file.damaged(error) from None
    tables = {
        name: grid.table_of_rows(file.name, [[str(cell) for cell in row] for row in rows], options)
        for name, rows in sheets.items()
        if rows
    }
    return _only_results(file, tables)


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

"""NumPy's formats: one array, or an archive of them. Pickled objects are never opened."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from reportgen import limits
from reportgen.errors import InputError
from reportgen.formatting import listed, quoted
from reportgen.loader.plan import Format, Misfit
from reportgen.loader.read.files import File, NoTable
from reportgen.loader.read.frames import cells_of, depth, label_scores, table_of_arrays
from reportgen.loader.read.parts import Parts
from reportgen.loader.read.records import columns_of_records
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.table import Table

UNPICKLED = "Save words as np.asarray(labels, dtype=str)."


def read(file: File, format: Format) -> Parts:
    return Parts.of(table_of(file.name, load(file), format))


def load(file: File) -> Any:
    """An array, or those of an archive by name. One that is pickled is None."""
    return file.remembered("arrays", lambda: _load(file))


def _load(file: File) -> Any:
    try:
        loaded = np.load(file.seekable(), mmap_mode="r" if file.is_plain else None, allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return loaded
        with loaded:
            file.check_size(sum(member.file_size for member in loaded.zip.infolist()), limits.ARRAY_BYTES)
            return {name: _member(loaded, name) for name in loaded.files}
    except InputError:
        raise
    except Exception as error:  # NumPy parses the header as Python, and passes on whatever that raises
        if _is_about_pickles(error):
            raise NoTable(
                f"{file.name} is damaged or holds pickled objects, which reportgen never opens.", UNPICKLED
            ) from None
        raise file.damaged(error) from None


def _member(archive: Any, name: str) -> Any:
    try:
        return np.asarray(archive[name])
    except ValueError as error:
        if _is_about_pickles(error):
            return None
        raise


def _is_about_pickles(error: Exception) -> bool:
    return "pickle" in str(error) or "Python objects" in str(error)


def table_of(name: str, content: Any, format: Format) -> Table:
    if isinstance(content, dict):
        return table_of_named_arrays(name, content, format)
    if content.dtype.names:
        return table_of_arrays(name, {field: content[field] for field in content.dtype.names})
    cells = cells_of(label_scores(content, name) if format.stacked else content, name)
    return Table(name, [Column("column 1", cells)], has_header=False)


def with_rows(arrays: Mapping[str, Any], stacked: bool) -> dict[str, Any]:
    """The arrays that have a value, or a vector, for each of some rows."""
    flat = {name: label_scores(array, name) if stacked else array for name, array in arrays.items()}
    return {
        name: array
        for name, array in flat.items()
        if depth(array) in (1, 2) or (isinstance(array, list) and depth(array) == 3 and isinstance(array[0][0][0], str))
    }


def table_of_named_arrays(name: str, arrays: Mapping[str, Any], format: Format) -> Table:
    """The columns are the arrays of one length. A short list, such as the classes, is repeated in every row."""
    sized = with_rows(arrays, format.stacked)
    if format.length_of not in sized:
        raise Misfit(f"{name} has no array {quoted(format.length_of or '')}.", field="length-of")
    first = sized[format.length_of]
    if (
        isinstance(first[0] if len(first) else None, dict)
        and sum(len(own) == len(first) for own in sized.values()) == 1
    ):
        return Table.of(name, columns_of_records(first))  # records inside a wrapper
    table = table_of_arrays(name, {key: array for key, array in sized.items() if len(array) == len(first)})
    widths = {column.width for column in table} - {1}
    lists = {
        key: own for key, own in sized.items() if key not in table.names and len(own) in widths and depth(own) == 1
    }
    for key, items in lists.items():
        text = json.dumps(list(map(str, items)), ensure_ascii=False)
        table = table.adding(Column.of_constant(key, text, len(table)))
    if left_out := [key for key, own in arrays.items() if key not in lists and len(sized.get(key, ())) != len(first)]:
        table.remarks.append(f"arrays left out, as no columns of the test rows: {listed(left_out)}")
    return table

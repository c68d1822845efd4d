"""Arrow's formats: Parquet and Feather."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from reportgen.loader.formats.files import File
from reportgen.loader.formats.frames import plain_name, table_of_arrow
from reportgen.loader.formats.parts import Columns, Parts, is_wanted, only
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.table import Table
from reportgen.options import Options

PART_ROWS = 500_000


def read_parquet(file: File, options: Options) -> Table | Parts:
    """A file, or a folder of them whose key=value subfolders are columns too."""
    import pyarrow.parquet

    paths = sorted(p for p in file.path.rglob("*.parquet") if p.is_file() and p.name[0] not in "._") or [file.path]
    layouts = {path.absolute(): pyarrow.parquet.read_metadata(path) for path in paths}
    pieces = [(path, groups) for path, layout in layouts.items() for groups in _row_groups(layout)]
    if len(pieces) <= 1 and sum(layout.num_rows * layout.num_columns for layout in layouts.values()) < PART_ROWS:
        return _read_row_groups(file, *(pieces or [(paths[0], [])])[0], None)
    first = next(pyarrow.parquet.ParquetFile(pieces[0][0]).iter_batches(5000, pieces[0][1][:1]))
    head = _with_folder_keys(table_of_arrow(file.name, pa.table(first)), file, pieces[0][0])
    return Parts(head, lambda columns: (partial(_read_row_groups, file, *p, columns) for p in pieces), len(pieces))


def _row_groups(layout: Any) -> Iterator[list[int]]:
    """Small row groups are read together."""
    groups, rows = [], 0
    for index in range(layout.num_row_groups):
        groups += [index] if layout.row_group(index).num_rows else []
        rows += layout.row_group(index).num_rows
        if groups and (rows >= PART_ROWS or index == layout.num_row_groups - 1):
            yield groups
            groups, rows = [], 0


def _read_row_groups(file: File, path: Path, groups: list[int], columns: Columns) -> Table:
    import pyarrow.parquet

    with file.reading(), pyarrow.parquet.ParquetFile(path) as parquet:
        names = parquet.schema_arrow.names
        wanted = [name for name in names if is_wanted(plain_name(name), columns)]
        table = table_of_arrow(file.name, parquet.read_row_groups(groups, wanted, use_threads=False))
    return only(_with_folder_keys(table, file, path), columns)


def _with_folder_keys(table: Table, file: File, path: Path) -> Table:
    keys = (folder.partition("=") for folder in path.absolute().relative_to(file.path.absolute()).parts[:-1])
    rows = np.zeros(len(table), np.int32)
    return table.adding(
        *(Column.of_codes(key, rows, [unquote(value)]) for key, _, value in keys if key not in table.names)
    )


def read_feather(file: File, options: Options) -> Table:
    with pa.OSFile(str(file.path)) as stream:
        is_file = stream.read(6) == b"ARROW1"
        stream.seek(0)
        return table_of_arrow(file.name, (pa.ipc.open_file if is_file else pa.ipc.open_stream)(stream).read_all())

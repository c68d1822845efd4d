"""Arrow's formats: Parquet, Feather and ORC."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow as pa
lazy import pyarrow.orc
lazy import pyarrow.parquet

from reportgen.loader.plan import Format
from reportgen.loader.read.files import File
from reportgen.loader.read.frames import plain_name, table_of_arrow
from reportgen.loader.read.parts import HEAD_ROWS, Columns, Parts, is_wanted, only
from reportgen.loader.tables.table import Table

PART_ROWS = 500_000


def read_parquet(file: File, format: Format) -> Parts:
    with pyarrow.parquet.ParquetFile(file.seekable()) as parquet:
        layout = parquet.metadata
        pieces = list(_row_groups(layout))
        if layout.num_rows <= HEAD_ROWS and len(pieces) <= 1:
            return Parts.of(table_of_arrow(file.name, parquet.read(use_threads=False)))
        head = pa.table(next(parquet.iter_batches(HEAD_ROWS, pieces[0][0][:1], use_threads=False)))
    absolute = File(file.path.absolute(), file.name)
    return Parts(
        table_of_arrow(file.name, head),
        lambda columns: (partial(_read_row_groups, absolute, *piece, columns) for piece in pieces),
        len(pieces),
        layout.num_rows,
    )


def _row_groups(layout: Any) -> Iterator[tuple[list[int], int]]:
    """Small row groups are read together. Each lot comes with the number of rows before it."""
    groups, start, rows = [], 0, 0
    for index in range(layout.num_row_groups):
        groups += [index] if layout.row_group(index).num_rows else []
        rows += layout.row_group(index).num_rows
        if groups and (rows >= PART_ROWS or index == layout.num_row_groups - 1):
            yield groups, start
            groups, start, rows = [], start + rows, 0


def _read_row_groups(file: File, groups: list[int], start: int, columns: Columns) -> Table:
    with file.reading(), pyarrow.parquet.ParquetFile(file.seekable()) as parquet:
        arrow = parquet.read_row_groups(groups, _wanted(parquet.schema_arrow, columns), use_threads=False)
        return only(table_of_arrow(file.name, arrow, start), columns)


def read_feather(file: File, format: Format) -> Parts:
    with file.open() as stream:
        opener = pa.ipc.open_file if stream.read(6) == b"ARROW1" else pa.ipc.open_stream

    def opened(fields: list[int] | None = None) -> Any:
        return opener(pa.input_stream(file.seekable(), None), options=pa.ipc.IpcReadOptions(included_fields=fields))

    reader = opened()
    batches = map(reader.get_batch, range(reader.num_record_batches)) if opener is pa.ipc.open_file else reader
    head = pa.table(next(filter(len, batches), reader.schema.empty_table())).slice(0, HEAD_ROWS)
    schema = reader.schema

    def read(columns: Columns) -> Table:
        wanted = _wanted(schema, columns)
        with file.reading():
            arrow = opened([index for index, name in enumerate(schema.names) if name in wanted]).read_all()
            return only(table_of_arrow(file.name, arrow), columns)

    return Parts(table_of_arrow(file.name, head), lambda columns: iter([partial(read, columns)]), int(len(head) > 0))


def read_orc(file: File, format: Format) -> Parts:
    orc = pyarrow.orc.ORCFile(file.seekable())
    head = pa.table(orc.read_stripe(0)).slice(0, HEAD_ROWS) if orc.nstripes else orc.schema.empty_table()
    stripes, schema = range(orc.nstripes), orc.schema

    def read(stripe: int, columns: Columns) -> Table:
        with file.reading():
            batch = pyarrow.orc.ORCFile(file.seekable()).read_stripe(stripe, _wanted(schema, columns))
            return only(table_of_arrow(file.name, pa.table(batch)), columns)

    return Parts(
        table_of_arrow(file.name, head), lambda c: (partial(read, s, c) for s in stripes), len(stripes), orc.nrows
    )


def _wanted(schema: Any, columns: Columns) -> list[str]:
    """At least one, which gives the number of rows."""
    return [name for name in schema.names if is_wanted(plain_name(name), columns)] or schema.names[:1]

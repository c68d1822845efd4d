"""Formats that hold typed arrays, and arrays that are already in memory."""

import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen import limits
from reportgen.errors import InputError
from reportgen.formatting import count, listed
from reportgen.loader.formats.files import File
from reportgen.loader.table import Column, NotResults, Table
from reportgen.options import Options


def read_parquet(file: File, options: Options) -> Table:
    import pyarrow.parquet

    if file.path.is_dir():
        return _of_arrow(file.name, pyarrow.parquet.read_table(file.path))
    return _of_arrow(file.name, pyarrow.parquet.ParquetFile(file.path).read())


def read_feather(file: File, options: Options) -> Table:
    with pa.OSFile(str(file.path)) as stream:
        is_file = stream.read(6) == b"ARROW1"
        stream.seek(0)
        return _of_arrow(file.name, (pa.ipc.open_file if is_file else pa.ipc.open_stream)(stream).read_all())


def read_numpy(file: File, options: Options) -> Table:
    try:
        loaded = np.load(file.path, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            if loaded.dtype.names:
                return table_of_arrays(file.name, {name: loaded[name] for name in loaded.dtype.names})
            return Table(file.name, [Column("column 1", cells_of(loaded, file.name))], has_header=False)
        with loaded, zipfile.ZipFile(file.path) as archive:
            file.check_size(sum(member.file_size for member in archive.infolist()), limits.ARRAY_BYTES)
            arrays = {name: np.asarray(loaded[name]) for name in loaded.files}
    except InputError:
        raise
    except Exception as error:  # NumPy parses the header as Python, and passes on whatever that raises
        if "pickle" in str(error) or "Python objects" in str(error):
            raise InputError(
                f"{file.name} is damaged or holds pickled objects, which reportgen never opens.",
                "Save labels as numbers or with `.astype(str)`.",
            ) from None
        raise file.damaged(error) from None
    longest = max((len(array) for array in arrays.values() if array.ndim), default=0)
    rows = {name: array for name, array in arrays.items() if array.ndim in (1, 2) and len(array) == longest}
    table = table_of_arrays(file.name, rows)
    if left_out := [name for name in arrays if name not in rows]:
        table.remarks.append(f"arrays of another shape left out: {listed(left_out)}")
    return table


def _of_arrow(name: str, arrow: Any) -> Table:
    arrow.validate(full=True)
    # pandas stores an unnamed index under this name; in CSV it has none.
    return Table.of(name, arrow.rename_columns([n.replace("__index_level_0__", "") for n in arrow.column_names]))


def is_frame(source: object) -> bool:
    return hasattr(source, "columns") and hasattr(source, "__arrow_c_stream__")


def table_of_frame(name: str, frame: Any) -> Table:
    if not hasattr(frame, "iloc"):
        return _of_arrow(name, pa.table(frame))
    columns = [(str(label), frame.iloc[:, index]) for index, label in enumerate(frame.columns)]
    if frame.index.nlevels > 1 or frame.index.name is not None or type(frame.index).__name__ != "RangeIndex":
        levels = [(str(level or ""), frame.index.get_level_values(i)) for i, level in enumerate(frame.index.names)]
        columns = [level for level in levels if level[0] not in dict(columns)] + columns
    return Table.of(name, pa.table([cells_of(values, n) for n, values in columns], names=[n for n, _ in columns]))


def table_of_arrays(name: str, arrays: Mapping[str, Any]) -> Table:
    cells = {column: cells_of(values, column) for column, values in arrays.items()}
    if len({len(values) for values in cells.values()}) > 1:
        lengths = listed(f"{column} has {count(len(values))}" for column, values in cells.items())
        raise NotResults(f"The columns of {name} differ in length: {lengths}.")
    return Table.of(name, pa.table(cells))


def cells_of(values: Any, name: str) -> Any:
    """An Arrow array from a list, a Series, an array or a tensor. A second axis becomes a vector per cell."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if isinstance(values, str | bytes) or not hasattr(values, "__len__") or getattr(values, "ndim", 1) not in (1, 2):
        raise NotResults(f"{name} must have one value, or one vector, per row.")
    if not isinstance(values, list | tuple) and not (hasattr(values, "isna") and values.ndim == 1):
        values = np.asarray(values)
        values = values.astype(values.dtype.newbyteorder("="), copy=False)
        if values.ndim == 2:
            flat = cells_of(values.ravel(), name)
            return flat if values.shape[1] <= 1 else pa.FixedSizeListArray.from_arrays(flat, values.shape[1])
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):  # mixed types: read them as text
        import pandas as pd

        texts = (None if pd.isna(value) is True else str(value) for value in values)
        return pa.array([text and text.encode(errors="replace").decode() for text in texts], pa.string())

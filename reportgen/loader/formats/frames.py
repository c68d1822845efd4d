"""Results that are already in memory: DataFrames and arrays."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.formatting import count, listed
from reportgen.loader.errors import NotResults
from reportgen.loader.formats.parts import Columns, Parts
from reportgen.loader.tables.names import parse
from reportgen.loader.tables.spelling import tidy
from reportgen.loader.tables.table import Table


def table_of_arrow(name: str, arrow: Any) -> Table:
    arrow.validate(full=True)
    return Table.of(name, arrow.rename_columns([plain_name(column) for column in arrow.column_names]))


def plain_name(name: str) -> str:
    """pandas stores an unnamed index under a name; in CSV it has none."""
    return tidy(name.replace("__index_level_0__", ""))


def is_frame(source: object) -> bool:
    return hasattr(source, "columns") and (hasattr(source, "__arrow_c_stream__") or is_dask_frame(source))


def is_dask_frame(source: object) -> bool:
    return hasattr(type(source), "to_delayed")


def parts_of_dask_frame(name: str, frame: Any) -> Parts:
    from dask import delayed

    def each(columns: Columns) -> Iterator[Any]:
        wanted = frame if columns is None else frame[[c for c in frame.columns if tidy(str(c)) in columns]]
        return (delayed(_table_of_partition)(name, part) for part in wanted.to_delayed())

    heads = (part.head(5000) for part in frame.partitions)
    return Parts(_table_of_partition(name, next(filter(len, heads), frame._meta)), each, frame.npartitions)


def _table_of_partition(name: str, frame: Any) -> Table:
    """An unnamed index starts again in each partition, and is no id."""
    return table_of_frame(name, frame if frame.index.name else frame.reset_index(drop=True))


def is_default(index: Any) -> bool:
    """Whether a pandas index just counts from 0, as that of anything newly made does."""
    return index.nlevels == 1 and index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))


def table_of_frame(name: str, frame: Any) -> Table:
    if not hasattr(frame, "iloc"):
        return table_of_arrow(name, pa.table(frame))
    columns = [(str(label), frame.iloc[:, index]) for index, label in enumerate(frame.columns)]
    if frame.index.name is not None or not is_default(frame.index):
        levels = [(str(level or ""), frame.index.get_level_values(i)) for i, level in enumerate(frame.index.names)]
        columns = [level for level in levels if level[0] not in dict(columns)] + columns
    return Table.of(name, pa.table([cells_of(values, n) for n, values in columns], names=[n for n, _ in columns]))


def table_of_arrays(name: str, arrays: Mapping[str, Any]) -> Table:
    cells = {column: cells_of(values, column) for column, values in arrays.items()}
    if len({len(values) for values in cells.values()}) > 1:
        lengths = listed(f"{column} has {count(len(values))}" for column, values in cells.items())
        roles = {parse(column).role for column in cells} - {None}
        kind = InputError if "truth" in roles and len(roles) > 1 else NotResults
        raise kind(f"The columns of {name} differ in length: {lengths}.")
    return Table.of(name, pa.table(cells))


def cells_of(values: Any, name: str) -> Any:
    """An Arrow array from a list, a Series, an array or a tensor. A second axis becomes a vector per cell."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if hasattr(values, "toarray"):  # a sparse matrix
        values = values.toarray()
    if isinstance(values, str | bytes) or not hasattr(values, "__len__") or getattr(values, "ndim", 1) not in (1, 2):
        is_stack = getattr(values, "shape", ())[2:] == (2,)
        raise NotResults(
            f"{name} must have one value, or one vector, per row.",
            "If it holds the chances of no and yes for each label, add --multilabel." if is_stack else "",
        )
    if not isinstance(values, list | tuple) and not (hasattr(values, "isna") and values.ndim == 1):
        values = np.asarray(values)
        values = values.astype(values.dtype.newbyteorder("="), copy=False)
        if values.ndim == 2:
            flat = cells_of(values.ravel(), name)
            return flat if values.shape[1] <= 1 else pa.FixedSizeListArray.from_arrays(flat, values.shape[1])
    try:
        cells = pa.array(values, from_pandas=True)
    except pa.ArrowException, OverflowError, TypeError, UnicodeError:  # mixed types
        return _as_text(values)
    kind = cells.type.value_type if pa.types.is_dictionary(cells.type) else cells.type
    return _as_text(values) if isinstance(kind, pa.ExtensionType) else cells  # such as the ranges of pandas.cut


def _as_text(values: Any) -> Any:
    import pandas as pd

    texts = (None if pd.isna(value) is True else str(value) for value in values)
    return pa.array([text and text.encode(errors="replace").decode() for text in texts], pa.string())

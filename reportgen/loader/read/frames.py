"""Results that are in memory: Arrow tables, DataFrames and arrays."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy import pandas as pd
lazy from dask import delayed

from reportgen.errors import InputError
from reportgen.formatting import count, listed
from reportgen.loader.read.files import NoTable
from reportgen.loader.read.parts import HEAD_ROWS, Columns, Parts, is_wanted
from reportgen.loader.read.records import cells_of_values, columns_of_values
from reportgen.loader.tables.spelling import tidy
from reportgen.loader.tables.table import UNNAMED, Table


def table_of_arrow(name: str, arrow: Any, start: int = 0) -> Table:
    """`start` is the number of rows before these, where they are a part of what pandas saved."""
    arrow.validate(full=True)
    columns = [(plain_name(field.name), _plain(arrow, index)) for index, field in enumerate(arrow.schema)]
    indexes = (arrow.schema.pandas_metadata or {}).get("index_columns", [])
    counting = next((index for index in indexes if isinstance(index, dict)), None)  # a RangeIndex is only metadata
    is_default = counting is not None and (counting["name"], counting["start"], counting["step"]) == (None, 0, 1)
    if counting and not is_default and counting["name"] not in arrow.column_names:
        numbers = counting["start"] + counting["step"] * np.arange(start, start + len(arrow))
        columns.insert(0, (str(counting["name"] or ""), pa.array(numbers)))
    return Table.of(name, columns, has_range_index=is_default)


def plain_name(name: str) -> str:
    """pandas stores an unnamed index under a name; in CSV it has none."""
    return tidy(name.replace("__index_level_0__", "")) or UNNAMED


def _plain(arrow: Any, index: int) -> Any:
    field = arrow.field(index)
    extension = (
        getattr(field.type, "extension_name", None) or (field.metadata or {}).get(b"ARROW:extension:name", b"").decode()
    )
    if extension.startswith("pandas."):  # periods and intervals, which only pandas can write out
        return cells_of(arrow.select([index]).to_pandas().reset_index().iloc[:, -1], field.name)
    return plain_cells(arrow.column(index))


def plain_cells(cells: Any) -> Any:
    """Any Arrow array as one of the few types that the loader computes with."""
    kind, types = cells.type, pa.types
    if isinstance(kind, pa.BaseExtensionType):
        is_tensor = hasattr(kind, "shape")
        return plain_cells(cells.cast(kind.storage_type)) if is_tensor else cells_of_values(cells.to_pylist())
    if types.is_dictionary(kind) and not types.is_string(kind.value_type):
        chunks = [plain_cells(chunk.dictionary).take(chunk.indices) for chunk in pa.chunked_array(cells).chunks]
        return pa.chunked_array(chunks or [pa.nulls(0)])
    if types.is_run_end_encoded(kind):
        return plain_cells(pc.run_end_decode(cells))
    if types.is_decimal(kind):  # as text it keeps every digit of a long id
        return pc.replace_substring_regex(cells.cast(pa.string()), r"^(0)E.*$|\.0+$", r"\1")
    if types.is_string_view(kind):
        return cells.cast(pa.large_string())
    is_binary = "binary" in str(kind) and not types.is_nested(kind)
    if is_binary or types.is_union(kind) or "_view" in str(kind):
        return cells_of_values(cells.to_pylist())
    return cells


def is_frame(source: object) -> bool:
    return hasattr(source, "columns") and (hasattr(source, "__arrow_c_stream__") or hasattr(type(source), "to_delayed"))


def parts_of_frame(name: str, frame: Any) -> Parts:
    if not hasattr(type(frame), "to_delayed"):
        return Parts.of(table_of_frame(name, frame))

    def each(columns: Columns) -> Iterator[Any]:
        wanted = frame[[label for label in frame.columns if is_wanted(tidy(str(label)), columns)]]
        return (delayed(_table_of_partition)(name, part) for part in wanted.to_delayed())

    heads = (part.head(HEAD_ROWS) for part in frame.partitions)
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
    counts_rows = frame.index.name is None and is_default(frame.index)
    if not counts_rows:
        levels = [(str(level or ""), frame.index.get_level_values(i)) for i, level in enumerate(frame.index.names)]
        columns = [level for level in levels if level[0] not in dict(columns)] + columns
    return Table.of(name, (part for column in columns for part in _columns_of(*column)), has_range_index=counts_rows)


def table_of_arrays(name: str, arrays: Mapping[str, Any]) -> Table:
    columns = [part for title, values in arrays.items() for part in _columns_of(title, values)]
    if len({len(cells) for _, cells in columns}) > 1:
        lengths = listed(f"{title} has {count(len(cells))}" for title, cells in columns)
        raise InputError(f"The columns of {name} differ in length: {lengths}.")
    return Table.of(name, columns)


def _columns_of(name: str, values: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(values, list | tuple) or (getattr(values, "dtype", None) == "O" and values.ndim == 1):
        return columns_of_values(name, list(values))
    return iter([(name, cells_of(values, name))])


def cells_of(values: Any, name: str) -> Any:
    """An Arrow array from a Series, an array or a tensor. A second axis becomes a vector per cell."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return plain_cells(values)
    if hasattr(values, "toarray"):  # a sparse matrix
        values = values.toarray()
    if isinstance(values, str | bytes) or not hasattr(values, "__len__") or getattr(values, "ndim", 1) not in (1, 2):
        is_stack = getattr(values, "shape", ())[2:] == (2,)
        raise NoTable(
            f"{name} must have one value, or one vector, per row.",
            "If it holds the chances of no and yes for each label, add --multilabel." if is_stack else "",
        )
    if not (hasattr(values, "isna") and values.ndim == 1):
        values = np.asarray(values)
        values = values.astype(values.dtype.newbyteorder("="), copy=False)
        if values.ndim == 2:
            flat = cells_of(values.ravel(), name)
            return flat if values.shape[1] <= 1 else pa.FixedSizeListArray.from_arrays(flat, values.shape[1])
    try:
        cells = pa.array(values, from_pandas=True)
        if "pandas." not in str(cells.type):
            return plain_cells(cells)
    except pa.ArrowException, OverflowError, TypeError, UnicodeError:
        pass  # mixed types are read as text, like periods and the ranges of pandas.cut
    return cells_of_values([None if pd.isna(value) is True else str(value) for value in values])


def label_scores(stack: Any, name: str) -> Any:
    """(rows, labels) from scikit-learn's (labels, rows, 2), the chances of no and yes. Other arrays are unchanged."""
    if depth(stack) != 3:
        return stack
    try:
        parts = [np.asarray(part, float) for part in stack]
    except ValueError, TypeError:
        return stack
    shapes = {part.shape for part in parts}
    if len(shapes) == 2 and {shape[1:] for shape in shapes} == {(1,), (2,)}:
        raise InputError(
            f"{name} has one column for a label that never varied in training, and does not say if it is no or yes.",
            "Give one array, with a column for the probability of each label.",
        )
    if len(shapes) != 1 or parts[0].shape[1] != 2 or any((abs(part.sum(axis=1) - 1) > 0.02).any() for part in parts):
        return stack
    return np.column_stack([part[:, 1] for part in parts])


def depth(values: Any) -> int:
    """The number of axes, going by the first item."""
    axes = len(getattr(values, "shape", ()))
    if axes > 1 or not (axes or isinstance(values, list | tuple | set | range)):
        return axes
    return 1 + depth(next(iter(values), None))

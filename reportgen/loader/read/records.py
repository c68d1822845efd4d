"""From Python's values to Arrow columns, in memory that grows with the values and not with their keys."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import Any

import pyarrow as pa

from reportgen import limits


def columns_of_records(
    records: Sequence[Any], prefix: str = "", whole: Collection[str] = ()
) -> Iterator[tuple[str, Any]]:
    """A column for each key, apart from the rarest of very many. The columns named `whole` are not taken apart."""
    objects = [record if isinstance(record, dict) else {} for record in records]
    keys = _keys(objects)
    kept = {key for key, _ in keys.most_common(limits.SPARSE_KEYS)} if _are_sparse(keys, len(records)) else keys
    for key in (key for key in keys if key in kept):
        yield from columns_of_values(f"{prefix}{key}", [record.get(key) for record in objects], whole)


def columns_of_values(name: str, values: Sequence[Any], whole: Collection[str] = ()) -> Iterator[tuple[str, Any]]:
    """Objects with the same keys from row to row give a column each, "name.key". Others stay in one column."""
    kinds = set(map(type, values)) - {type(None), float}  # pandas has NaN where a value is missing
    keys = _keys(values) if kinds == {dict} and name not in whole else None
    if keys and keys.keys() >= {"type", "values"}:  # how Spark writes a vector
        yield name, cells_of_values([value["values"] if isinstance(value, dict) else None for value in values])
    elif keys and not _are_open_ended(keys, values):
        yield from columns_of_records(values, f"{name}.", whole)
    else:
        yield name, cells_of_values(values)


def cells_of_values(values: Sequence[Any]) -> Any:
    """Values of several types, bytes and anything that holds an object become text."""
    kinds = set(map(type, values))
    if kinds & {list, tuple}:
        kinds |= set(map(type, chain.from_iterable(own for own in values if isinstance(own, list | tuple))))
    if not kinds & {dict, bytes}:
        try:
            cells = pa.array(values, from_pandas=True)
            if not isinstance(cells.type, pa.BaseExtensionType):
                return cells
        except pa.ArrowException, OverflowError, TypeError, UnicodeError:
            pass
    return pa.array([_text(value) for value in values], pa.large_string())


def _text(value: Any) -> str | None:
    if value is None or (isinstance(value, float) and value != value):
        return None
    if isinstance(value, bytes):
        text = value.decode(errors="surrogateescape")
        return text if text.isprintable() else value.hex()
    is_nested = isinstance(value, dict | list | tuple)
    text = json.dumps(value, ensure_ascii=False, skipkeys=True, default=_listed) if is_nested else str(value)
    return text if text.isascii() else text.encode(errors="replace").decode()


def _listed(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _keys(records: Sequence[Any]) -> Counter[Any]:
    """How many records have each key. Most share their keys, so those are counted as a whole first."""
    keys = Counter[Any]()
    for own, times in Counter(tuple(record) for record in records if isinstance(record, dict)).items():
        keys.update(dict.fromkeys(own, times))
    return keys


def _are_sparse(keys: Counter[Any], rows: int) -> bool:
    return len(keys) > limits.SPARSE_KEYS and keys.total() < len(keys) * rows / 4


def _are_open_ended(keys: Counter[Any], values: Sequence[Any]) -> bool:
    """As the likeliest few classes are, or a row's words."""
    return keys.total() < 0.8 * len(keys) * sum(isinstance(value, dict) for value in values) and (
        len(keys) > 20
        or all(isinstance(own, float) for value in values[:100] if isinstance(value, dict) for own in value.values())
    )

"""Putting pandas objects in one order. Their indexes pair the rows where only that can be meant."""

from collections.abc import Hashable, Mapping
from typing import Any

from reportgen.errors import InputError
from reportgen.loader.formats.frames import is_default


def index_of(values: Any) -> Any:
    return values.index if hasattr(values, "iloc") else None


def in_one_order[Key: Hashable](arrays: Mapping[Key, Any]) -> dict[Key, Any]:
    """In the order of the first that has an index. Each key is printed as the array's name."""
    indexes = {key: index for key, values in arrays.items() if (index := index_of(values)) is not None}
    telling = {key: index for key, index in indexes.items() if not is_default(index)}
    if not telling:
        return dict(arrays)
    first, order = next(iter(telling.items()))
    ordered = dict(arrays)
    for key, index in indexes.items():
        if len(index) != len(order) or index.equals(order):
            continue
        is_reordered = index.is_unique and order.is_unique and index.isin(order).all()
        if is_reordered and len(telling) == len(arrays):
            ordered[key] = arrays[key].iloc[index.get_indexer(order)]
        elif is_reordered or key in telling:
            # A bare array could follow either order, and an index from 0 may have been made anew or sorted.
            raise InputError(
                f"The indexes of {first} and {key} "
                f"{'list the same rows in different orders' if is_reordered else 'differ'}.",
                "To pair rows by position, pass each with .to_numpy(); by index, select with .loc[y_true.index] first.",
            )
    return ordered

"""The arrays of the Python API, as a table for each model."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from reportgen.errors import InputError
from reportgen.formatting import quoted_list
from reportgen.loader.execute.labels import indicators_in
from reportgen.loader.execute.scores import values_of
from reportgen.loader.infer.indicators import counterparts
from reportgen.loader.read.frames import depth, is_default, is_frame, label_scores, table_of_arrays, table_of_frame
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import places
from reportgen.loader.tables.table import Table
from reportgen.options import ROW_OPTIONS, is_repeatable

OUTPUTS = ("y_pred", "y_score")


class Argument(NamedTuple):
    """Where an array was passed. `name` is its model's, or for an option its column's."""

    keyword: str
    name: str | None = None

    def __str__(self) -> str:
        return self.keyword if self.name in (None, self.keyword) else f"{self.keyword}[{self.name!r}]"


def arrays_as_source(
    y_true: Any, y_pred: Any, y_score: Any, options: Mapping[str, Any]
) -> tuple[dict[str, Table], dict[str, Any]]:
    """Each output is one array, or {model: array}. Options that were arrays come back as names of columns."""
    if y_true is None or (y_pred is None and y_score is None):
        raise InputError("Give a source to read, or y_true with y_pred, y_score or both.")
    given = {Argument("y_true"): y_true}
    for keyword, output in zip(OUTPUTS, (y_pred, y_score), strict=True):
        by_model = {str(name): own for name, own in output.items()} if isinstance(output, Mapping) else {None: output}
        given |= {Argument(keyword, name): own for name, own in by_model.items() if own is not None}
    described = dict(_described(options))
    ordered = _in_one_order(given | described)
    moved = [key for key, own in (given | described).items() if ordered[key] is not own]
    asides = {str(key.name): ordered[key] for key in described}

    tables = {}
    for model in dict.fromkeys(key.name for key in given if key.name is not None) or [None]:
        own = {key.keyword: ordered[key] for key in given if key.name in (None, model)}
        table = _table("the arrays" if model is None else model, own, asides)
        remarks = [f"{key} is aligned by its index" for key in moved if key in described or key.name in (None, model)]
        tables["model" if model is None else model] = replace(table, remarks=remarks, asides=tuple(asides))
    names = {keyword: [key.name for key in described if key.keyword == keyword] for keyword, _ in described}
    return tables, {**options, **{key: own if is_repeatable(key) else own[0] for key, own in names.items()}}


def _index_of(values: Any) -> Any:
    return values.index if hasattr(values, "iloc") else None


def _in_one_order(arrays: Mapping[Argument, Any]) -> dict[Argument, Any]:
    """pandas indexes pair the rows where only that can be meant. The order is that of the first which has one."""
    indexes = {key: index for key, values in arrays.items() if (index := _index_of(values)) is not None}
    telling = {key: index for key, index in indexes.items() if not is_default(index)}
    ordered = dict(arrays)
    first, order = next(iter(telling.items()), (None, None))
    for key, index in indexes.items():
        if order is None or len(index) != len(order) or index.equals(order):
            continue
        is_reordered = index.is_unique and order.is_unique and index.isin(order).all()
        if is_reordered and len(telling) == len(arrays):
            ordered[key] = arrays[key].iloc[index.get_indexer(order)]
        elif is_reordered or key in telling:
            # A bare array could follow either order, and an index from 0 may have been made anew or sorted.
            problem = "list the same rows in different orders" if is_reordered else "differ"
            raise InputError(
                f"The indexes of {first} and {key} {problem}.",
                "To pair rows by position, pass each with .to_numpy(); by index, select with .loc[y_true.index] first.",
            )
    return ordered


def _described(options: Mapping[str, Any]) -> Iterator[tuple[Argument, Any]]:
    """The arrays that divide, group, weigh or describe the rows, each under a name of its own."""
    taken = {"y_true", *OUTPUTS}
    for keyword in ROW_OPTIONS:
        for name, values in _named_arrays(options.get(keyword), keyword):
            choices = (name, f"{name} ({keyword})", f"{name} ({len(taken) - 2})")
            taken.add(name := next(choice for choice in choices if choice not in taken))
            yield Argument(keyword, name), values


def _named_arrays(given: Any, keyword: str) -> list[tuple[str, Any]]:
    if isinstance(given, Mapping):
        arrays = [(str(name), values) for name, values in given.items()]
    elif is_frame(given):
        arrays = [(str(name), given[name]) for name in given.columns]
    elif depth(given):
        several = given if isinstance(given, list | tuple) and depth(given) > 1 else [given]
        arrays = [(name if isinstance(name := getattr(own, "name", ""), str) else "", own) for own in several]
    else:
        return []
    if len(arrays) > 1 and not is_repeatable(keyword):
        raise InputError(f"{keyword}= takes one array, with a value for each row.")
    return [(name or keyword, values) for name, values in arrays]


def _table(name: str, results: dict[str, Any], asides: dict[str, Any]) -> Table:
    truth, labels = results["y_true"], list[str]()
    index, has_vectors = _index_of(truth), depth(truth) > 1 and getattr(truth, "shape", ())[1:] != (1,)
    columns: dict[str, Any] = {}
    for keyword, given in results.items():
        values = label_scores(given, keyword) if depth(truth) == 2 else given  # else such a stack is an ensemble's
        if not is_frame(values) or len(values.columns) == 1:
            columns[keyword] = values
            continue
        frame = table_of_frame(keyword, values if _index_of(values) is None else values.reset_index(drop=True))
        is_nameless = list(frame.names) == places(len(frame.columns))
        if has_vectors:  # a column per label
            labels = labels or ([] if is_nameless else list(frame.names))
            columns[keyword] = _vectors(frame, labels, is_nameless)
        elif is_nameless and keyword == "y_score":
            columns[keyword] = values_of(frame.columns, frame)
        else:  # a column per class, or per model
            columns |= {f"{keyword} {column.name}": column.stored for column in frame}
    table = table_of_arrays(name, columns | asides)
    if index is not None and index.nlevels == 1 and not is_default(index):
        table = table.adding(*table_of_arrays(name, {"": index}))
    return (
        table.adding(Column.of_constant("classes", json.dumps(labels, ensure_ascii=False), len(table)))
        if labels
        else table
    )


def _vectors(frame: Table, labels: list[str], is_nameless: bool) -> Any:
    """In the order of the labels."""
    frame.check_names()
    if is_nameless and set(frame.names) != set(labels):
        columns = frame.columns
    elif set(frame.names) == set(labels):
        columns = [frame[label] for label in labels]
    elif len(found := counterparts(frame, labels, bare=True)) == 1:
        columns = found[0].columns
    else:
        raise InputError(
            f"{frame.name} needs one column for each of {quoted_list(labels)}.",
            frame.listing,
            "To match columns by position, pass it with .to_numpy().",
        )
    if (indicators := indicators_in(columns)) is not None:
        return indicators
    if frame.name == "y_true":
        raise InputError("y_true has several columns, so each must hold 0 and 1.", "Evaluate one target at a time.")
    return np.ascontiguousarray(values_of(columns, frame))

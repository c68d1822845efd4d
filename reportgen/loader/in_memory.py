"""The arrays of the Python API, as a table for each model."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from reportgen.errors import InputError
from reportgen.formatting import quoted_list
from reportgen.loader.formats.frames import is_default, is_frame, table_of_arrays, table_of_frame
from reportgen.loader.formats.indexes import in_one_order, index_of
from reportgen.loader.formats.label_scores import depth, with_label_scores
from reportgen.loader.roles.family import places, values_of
from reportgen.loader.roles.marks import counterparts, holds_marks, marks_in
from reportgen.loader.tables.class_lists import with_class_lists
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
    ordered = in_one_order(given | described)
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
    index, has_vectors = index_of(truth), depth(truth) > 1 and getattr(truth, "shape", ())[1:] != (1,)
    columns: dict[str, Any] = {}
    for keyword, values in with_label_scores(results).items():
        if not is_frame(values) or len(values.columns) == 1:
            columns[keyword] = values
            continue
        frame = table_of_frame(keyword, values if index_of(values) is None else values.reset_index(drop=True))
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
    return with_class_lists(table, {" classes": labels}) if labels else table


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
    if all(map(holds_marks, columns)):
        return marks_in(columns)
    if frame.name == "y_true":
        raise InputError("y_true has several columns, so each must hold 0 and 1.", "Evaluate one target at a time.")
    return np.ascontiguousarray(values_of(columns, frame))

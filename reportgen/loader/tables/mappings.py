"""Cells that map classes to scores, such as {"cat": 0.9, "dog": 0.1}. Each class becomes a column."""

import ast
import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.loader.tables import numerals
from reportgen.loader.tables.names import parse

_WRITTEN = re.compile(r"""\s*(\[?\{[^{}]*:|\[\(['"])""")  # a mapping, a list of them, or a list of pairs
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")


def unfolded(name: str, cells: Any) -> Iterator[tuple[str, Any]]:
    parsed = parse(name)
    if parsed.role == "score" or (parsed.role == "prediction" and not parsed.affix):
        cells = _as_struct(cells, is_prediction=parsed.role == "prediction")
    if not pa.types.is_struct(cells.type):
        yield name, cells
    elif {part.name for part in cells.type} >= {"type", "values"}:  # how Spark stores a vector
        yield name, pc.struct_field(cells, "values")
    else:
        for part, inner in zip(cells.type, cells.flatten(), strict=True):
            yield from unfolded(f"{name}.{part.name}", inner)


def _as_struct(cells: Any, is_prediction: bool) -> Any:
    """From a mapping written as text, or from a list of (label, score). Anything else stays as it is."""
    is_written = numerals.is_text(cells)
    if not is_written and not pa.types.is_nested(cells.type):
        return cells
    first = next(filter(None, cells.slice(0, 20).to_pylist()), None)
    if is_written and not _WRITTEN.match(first or ""):
        return cells
    if not is_written and not (isinstance(first, list) and isinstance(first[0], dict | tuple)):
        return cells
    try:
        values = [_literal(cell) if is_written and cell else cell for cell in cells.to_pylist()]
        mappings = [_mapping(value) if value else None for value in values]
        lists_predictions = is_prediction and isinstance(next(filter(None, values)), list)
        return pa.chunked_array([_as_predictions(mappings) if lists_predictions else mappings])
    except SyntaxError, ValueError, TypeError, OverflowError, RecursionError, MemoryError, pa.ArrowException:
        return cells  # it is then reported as a cell that is no number


def _literal(text: str) -> Any:
    return ast.literal_eval(_NUMPY_SCALAR.sub(r"\1", text.strip()))


def _mapping(cell: Any) -> dict[str, Any]:
    pairs = cell.items() if isinstance(cell, dict) else map(_pair, cell)
    return {str(label): score for label, score in pairs}


def _pair(item: Any) -> tuple[Any, Any]:
    """From (label, score), or from a record of the two in which the score is named as one."""
    if not isinstance(item, dict):
        label, score = item
        return label, score
    (score_key,) = (key for key in item if parse(key).role == "score")
    (label_key,) = ["label"] if "label" in item else item.keys() - {score_key}
    return item[label_key], item[score_key]


def _as_predictions(mappings: list[dict[str, Any] | None]) -> list[Any]:
    """Rows that leave classes out list the likeliest of several that exclude each other, or else a set of labels."""
    given = list(filter(None, mappings))
    classes = set().union(*given)
    if len(classes) > 1 and all(len(row) == len(classes) for row in given):
        return mappings
    if len(set(map(len, given))) == 1 and all(sum(row.values()) < 1.01 for row in given):
        return [_best(row) if row else None for row in mappings]
    return [list(row or ()) for row in mappings]


def _best(mapping: dict[str, Any]) -> dict[str, Any]:
    label = max(mapping, key=mapping.__getitem__)
    return {"label": label, "confidence": mapping[label]}

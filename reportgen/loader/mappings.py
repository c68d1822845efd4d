"""Cells that map classes to scores, such as {"cat": 0.9, "dog": 0.1}. Each class becomes a column."""

import ast
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.loader import numerals
from reportgen.loader.names import parse


def unfolded(name: str, cells: Any) -> Iterator[tuple[str, Any]]:
    if parse(name).role == "score" and len(cells):
        cells = _as_struct(cells)
    if not pa.types.is_struct(cells.type):
        yield name, cells
    elif {part.name for part in cells.type} >= {"type", "values"}:  # how Spark stores a vector
        yield name, pc.struct_field(cells, "values")
    else:
        for part, inner in zip(cells.type, cells.flatten(), strict=True):
            yield from unfolded(f"{name}.{part.name}", inner)


def _as_struct(cells: Any) -> Any:
    """From a mapping written as text, or from a list of {"label", "score"}. Anything else stays as it is."""
    first = cells[0].as_py()
    is_written = numerals.is_text(cells) and (first or "").lstrip().startswith(("{", "[{"))
    if not is_written and not (isinstance(first, list) and first and isinstance(first[0], dict | tuple)):
        return cells
    try:
        return pa.chunked_array(
            [[_mapping(ast.literal_eval(c.strip()) if is_written and c else c) for c in cells.to_pylist()]]
        )
    except (SyntaxError, ValueError, TypeError, KeyError, RecursionError, MemoryError, pa.ArrowException):
        return cells  # it is then reported as a cell that is no number


def _mapping(cell: Any) -> dict[str, Any] | None:
    if not cell:
        return None
    pairs = (
        cell.items()
        if isinstance(cell, dict)
        else [(i["label"], i["score"]) if isinstance(i, dict) else i for i in cell]
    )
    return {str(label): score for label, score in pairs}

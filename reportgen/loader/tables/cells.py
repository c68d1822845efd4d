"""Cells that hold several things: a list of labels, or a mapping from labels to scores."""

import ast
import json
import re
from collections.abc import Iterable
from typing import Any

from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import spelling

JOINT, ABSENT = "\x1f", "\x1e"  # between the labels of a set; in place of a set that is missing
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_MAPPING = re.compile(r"""\s*(\[?\s*\{[^{}]*:|\[[(\[]['"])""")  # a mapping, a list of them, or a list of pairs
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")
_SCORE_KEY = re.compile(r"(?i)score|prob|conf|logit")


def is_written_list(text: str) -> bool:
    return bool(re.fullmatch(r"(?s)\[.*\]|\(.*\)|\{.*\}|set\(\)", text))


def items_in(text: str, separator: str | None = None) -> list[str]:
    """The labels of a list as Python, NumPy or JSON writes it, or else of delimited text."""
    between = re.escape(separator) if separator else r"\s+"
    if not is_written_list(text):
        return list(map(spelling, re.split(between, text)))
    inside = "" if text == "set()" else text[1:-1]
    if strings := _QUOTED.findall(inside):
        return [spelling(str(_literal(string) or string[1:-1])) for string in strings]
    return list(map(spelling, re.split("[,;|]" if re.search("[,;|]", inside) else between, inside)))


def separator_in(texts: Iterable[str]) -> str | None:
    bare = "".join(text for text in texts if not is_written_list(text.strip()))
    return next((mark for mark in ";|," if mark in bare), None)


def members(text: str) -> list[str]:
    """The labels of a set, or the one label of any other cell."""
    return [label for label in text.split(JOINT) if label and label != ABSENT]


def labels_of(*columns: Column) -> set[str]:
    return {*members(text) for column in columns for text in column.coded.texts}


def mapping_in(cell: Any) -> dict[str, float] | None:
    """From {label: score}, or a list of (label, score) or of records of the two; also written as text."""
    if isinstance(cell, str):
        cell = _literal(cell) if _MAPPING.match(cell) or cell.strip() in ("[]", "{}") else None
    try:
        pairs = cell.items() if isinstance(cell, dict) else map(_pair, cell)
        return {str(label): float(score) for label, score in pairs}
    except TypeError, ValueError, OverflowError:
        return None


def _pair(item: Any) -> tuple[Any, Any]:
    if not isinstance(item, dict):
        label, score = item if isinstance(item, list | tuple) and isinstance(item[0], str) else ()
        return label, score
    (score_key,) = filter(_SCORE_KEY.search, item)
    (label_key,) = ["label"] if "label" in item else item.keys() - {score_key}
    return item[label_key], item[score_key]


def _literal(text: str) -> Any:
    try:
        return json.loads(text) if '"' in text[:9] else ast.literal_eval(_NUMPY_SCALAR.sub(r"\1", text.strip()))
    except SyntaxError, ValueError, TypeError, RecursionError, MemoryError:
        return None

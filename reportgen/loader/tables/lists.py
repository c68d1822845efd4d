"""Lists of labels in a cell, as Python, NumPy or JSON writes them, or with a delimiter."""

import ast
import re

from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import spelling, tidy

_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")


def is_written_list(text: str) -> bool:
    return bool(re.fullmatch(r"(?s)\[.*\]|\(.*\)|\{.*\}|set\(\)", text))


def items_in(text: str, delimiter: str = r"\s+") -> list[str]:
    """The labels of a list as Python, NumPy or JSON writes it, or else of delimited text."""
    if not is_written_list(text):
        return list(map(spelling, re.split(delimiter, text)))
    inside = "" if text == "set()" else text[1:-1]
    if strings := _QUOTED.findall(inside):
        return [spelling(_unquoted(string)) for string in strings]
    return list(map(spelling, re.split("[,;|]" if re.search("[,;|]", inside) else delimiter, inside)))


def _unquoted(literal: str) -> str:
    try:
        return str(ast.literal_eval(literal))
    except SyntaxError, ValueError:
        return literal[1:-1]


def delimiter_of(columns: list[Column], otherwise: str = r"\s+") -> str:
    """As a pattern."""
    texts = [tidy(text) for column in columns for text in column.coded.texts]
    return next((re.escape(mark) for mark in ";|," if any(mark in text for text in texts)), otherwise)

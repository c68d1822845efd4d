"""Predictions such as LABEL_1, from a model that knows its classes only by number."""

import re

from reportgen.evaluation import Note
from reportgen.formatting import quoted
from reportgen.loader.notes import Finding
from reportgen.loader.roles.outputs import prediction_columns
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import tidy
from reportgen.loader.tables.table import Table
from reportgen.options import Options

_NUMBERED = re.compile(r"(?i)[\W_]*(?:label|class)[_ ]*(\d+)")


def with_bare_numbers(table: Table, truth: Column, options: Options, notes: list[Note]) -> Table:
    """Where the truth has the same numbers, or counts from 0 as such models do."""
    if not all(map(str.isdecimal, truth.labels)):
        return table
    bare = {}
    for column in prediction_columns(table, options):
        if not _is_numbered(column):
            continue
        numbers = column.respelled(lambda text: match[1] if (match := _NUMBERED.fullmatch(tidy(text))) else text)
        if "0" in truth.labels or numbers.labels == truth.labels:
            bare[column] = numbers
            claim = "is read as the numbers in its labels"
            notes.append(Finding(f"{table.name}: {quoted(column.name)} {claim}.", "info", claim))
    return table.replacing(bare)


def _is_numbered(column: Column) -> bool:
    if column.head.numbers is not None or column.is_wide:
        return False
    return all(map(_NUMBERED.fullmatch, column.head.labels)) and all(map(_NUMBERED.fullmatch, column.labels))

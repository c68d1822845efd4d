"""Recognising a list of the classes, given in each row or once for a whole file."""

import json
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from reportgen.loader.tables.column import Column
from reportgen.loader.tables.lists import is_written_list, items_in
from reportgen.loader.tables.names import squashed
from reportgen.loader.tables.table import Table


def names_a_class_list(name: str) -> bool:
    return bool(re.search(r"(labels|classes|categories|(^|class|label|target|category|display)names)$", squashed(name)))


def with_class_lists(table: Table, lists: Mapping[str, list[Any]]) -> Table:
    """A list that a file gives once, for all rows, becomes a column that repeats it."""
    rows = np.zeros(len(table), np.int32)
    texts = {name: json.dumps(list(map(str, items)), ensure_ascii=False) for name, items in lists.items()}
    columns = [Column.of_codes(name, rows, [text]) for name, text in texts.items()]
    return table.adding(*(column for column in columns if fits_a_vector(column, table)))


def fits_a_vector(column: Column, table: Table) -> bool:
    """Whether its first cell is a list as long as some other column's vectors."""
    first = column.text_at(0)
    if not is_written_list(first):
        return False
    vectors = (other.head.vectors for other in table if other is not column)
    return len(items_in(first)) in {found.shape[1] for found in vectors if found is not None} - {1}

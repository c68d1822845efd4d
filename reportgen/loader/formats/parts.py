"""An input that is too long to read in one piece."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial

from reportgen.loader.formats.files import BLOCK_BYTES, Block, File
from reportgen.loader.tables.table import Table
from reportgen.passes import Part

Columns = Collection[str] | None  # None is all of them


@dataclass(frozen=True)
class Parts:
    head: Table  # the first rows, with every column
    each: Callable[[Columns], Iterator[Part]]  # every part reads as a table
    expected: int  # about how many there are


def text_parts(file: File, head: Table, parse: Callable[[Block, Columns], Table]) -> Parts:
    def each(columns: Columns) -> Iterator[Part]:
        with file.reading():
            yield from (partial(parse, block.by_reference(), columns) for block in file.blocks())

    return Parts(head, each, file.size // BLOCK_BYTES + 1)


def only(table: Table, columns: Columns) -> Table:
    return table if columns is None else table.without(*(column for column in table if column.name not in columns))


def is_wanted(field: str, columns: Columns) -> bool:
    """A field of the file may unfold into several columns, named "field.key"."""
    return columns is None or field in columns or any(column.startswith(f"{field}.") for column in columns)

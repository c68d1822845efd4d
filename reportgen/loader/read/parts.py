"""An input as a series of tables, of which only the columns in use are ever held."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from urllib.parse import unquote

import pyarrow as pa

from reportgen import limits
from reportgen.errors import InputError
from reportgen.loader.read import files
from reportgen.loader.read.files import Block, File
from reportgen.loader.tables import numerals
from reportgen.loader.tables.column import Column, Remembering
from reportgen.loader.tables.table import Table, joined
from reportgen.passes import Part, Runner

Columns = Collection[str] | None  # None is all of them
HEAD_ROWS = 5000
HIVE_NULLS = ("__HIVE_DEFAULT_PARTITION__", "NULL")  # what stands for no value in a key=value folder


@dataclass
class Parts(Remembering):
    head: Table  # the first rows, with every column
    each: Callable[[Columns], Iterator[Part]]  # every part reads as a table
    expected: int = 0  # about how many parts there are; 0 if the head is the whole
    rows: int = 0  # if that is known before reading
    _held: tuple[Columns, Table] | None = field(default=None, init=False)
    _is_long: bool = field(default=False, init=False)

    @classmethod
    def of(cls, table: Table) -> Parts:
        return cls(table, lambda columns: iter([partial(only, table, columns)]))

    def held(self, columns: Columns, runner: Runner) -> Table:
        """All the rows, with at least these columns."""
        table = self.held_if_short(columns, runner, is_bounded=False)
        assert table is not None
        return table

    def held_if_short(self, columns: Columns, runner: Runner, is_bounded: bool = True) -> Table | None:
        """The same, or None for an input that should stream."""
        if not self.expected:
            return self.head
        if self._held and (self._held[0] is None or (columns is not None and set(columns) <= set(self._held[0]))):
            return self._held[1]
        if is_bounded and (self._is_long or runner.is_cluster or self.rows > limits.HELD_ROWS):
            return None
        tables, rows, size = [], 0, 0
        for table in runner.each(self.compact, self.each(columns), self.expected):
            tables.append(table)
            rows, size = rows + len(table), size + sum(column.stored.nbytes for column in table)
            if is_bounded and (rows > limits.HELD_ROWS or size > limits.HELD_BYTES):
                self._is_long = True
                return None
        self._held = columns, joined(tables)
        pa.default_memory_pool().release_unused()  # the text that was parsed
        return self._held[1]

    @cached_property
    def compact(self) -> Callable[[Table], Table]:
        """Stores a part's categories as codes and its fractions as numbers, going by the head."""
        flat = [column for column in self.head if not pa.types.is_nested(column.stored.type)]
        fractions = {c.name for c in flat if c.head.distinct > 100 and c.head.has_fractions()}
        categories = {c.name for c in flat if c.name not in fractions and c.head.distinct < 0.8 * len(c.head)}
        return partial(_compact, categories, fractions)


def _compact(categories: set[str], fractions: set[str], part: Table) -> Table:
    def small(column: Column) -> Column:
        if column.name in categories and not pa.types.is_floating(column.stored.type):
            return column.as_codes()
        if column.name in fractions and numerals.is_text(column.cells) and column.numbers is not None:
            return Column(column.name, pa.array(column.numbers))
        return Column(column.name, column.stored)

    return replace(part, columns=[small(column) for column in part])


def text_parts(file: File, encoding: str | None, first: Block, parse: Callable[[Block, Columns], Table]) -> Parts:
    if first.is_last:
        return Parts.of(parse(first, None))

    def each(columns: Columns) -> Iterator[Part]:
        with file.reading():
            yield from (partial(parse, block.by_reference(), columns) for block in file.blocks(encoding))

    size = file.size * (1 if file.is_plain else 4)
    return Parts(parse(first.shortened(), None), each, size // files.BLOCK_BYTES + 1)


def concatenated(folder: File, read: Callable[[File], Parts]) -> Parts:
    """The parts in a folder as one table, whose key=value subfolders are columns too."""

    def labelled(member: File) -> Callable[[Table], Table]:
        pairs = (name.partition("=") for name in member.path.relative_to(folder.path).parts[:-1])
        keys = {unquote(key): "" if value in HIVE_NULLS else unquote(value) for key, _, value in pairs}
        return partial(_with_keys, folder.name, keys)

    shards = [match for path in folder.path.iterdir() if (match := re.search(r"-\d+-of-(\d+)", path.name))]
    if shards and len(shards) < (promised := int(shards[0][1])):
        raise InputError(f"{folder.name} has {len(shards)} of its {promised} parts.", "Copy the others into it.")
    heads = (labelled(member)(read(member).head) for member in folder.members)
    head = next((table for table in heads if len(table)), Table(folder.name, []))

    def each(columns: Columns) -> Iterator[Part]:
        for member in folder.members:
            parts, label = read(member), labelled(member)
            if (own := label(parts.head)).columns and not _share_columns(own, head):
                raise InputError(f"{member.name} does not have the columns of the other parts.", own.listing)
            yield from (partial(_labelled, label, part, columns) for part in parts.each(columns) if len(parts.head))

    return Parts(head, each, len(folder.members) if len(head) else 0)


def _share_columns(one: Table, other: Table) -> bool:
    """JSON leaves out a key that has no value, so a part may lack a few."""
    return len(set(one.names) & set(other.names)) > max(len(one.columns), len(other.columns)) / 2


def _labelled(label: Callable[[Table], Table], part: Part, columns: Columns) -> Table:
    return only(label(part()), columns)


def _with_keys(name: str, keys: dict[str, str], table: Table) -> Table:
    added = [Column.of_constant(key, value, len(table)) for key, value in keys.items() if key not in table.names]
    return replace(table.adding(*added) if table.columns else table, name=name, has_range_index=False)


def only(table: Table, columns: Columns) -> Table:
    return table if columns is None else table.without(*(name for name in table.names if name not in columns))


def is_wanted(name: str, columns: Columns) -> bool:
    """A struct gives several columns, named "name.field"."""
    return columns is None or name in columns or any(column.startswith(f"{name}.") for column in columns)

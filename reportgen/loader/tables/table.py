"""Named columns of equal length, which remember where their rows came from."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError, did_you_mean
from reportgen.formatting import quoted, quoted_list
from reportgen.loader.plan import Misfit
from reportgen.loader.tables.column import Column, Remembering, encodable
from reportgen.loader.tables.spelling import squashed, tidy
from reportgen.predictions import Codes

UNNAMED = "(unnamed)"  # the column that pandas and R write for their row labels


@dataclass(frozen=True, eq=False)
class Table(Remembering):
    name: str  # as messages and notes call it: never an absolute path
    columns: list[Column]
    has_header: bool = True
    remarks: list[str] = field(default_factory=list)  # what was done to read it
    lines: Codes | int = 1  # each row's number among the input's rows of data, or just the first's
    asides: Collection[str] = ()  # columns that were passed for an option, so that their names give them no role
    has_range_index: bool = False  # pandas numbers its rows from 0, without a column
    is_sample: bool = False  # of an input that is too long to hold

    @classmethod
    def of(cls, name: str, columns: Iterable[tuple[str, Any]], **more: Any) -> Table:
        """From names and Arrow arrays. A struct gives a column for each field, named "column.field"."""
        flat = [part for title, cells in columns for part in _flattened(tidy(title), cells)]
        return cls(
            name, list(map(Column, column_names(title for title, _ in flat), (c for _, c in flat), strict=True)), **more
        )

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def __bool__(self) -> bool:
        return True  # even with no rows

    def __iter__(self) -> Iterator[Column]:
        return iter(self.columns)

    def __getitem__(self, name: str) -> Column:
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def names(self) -> Collection[str]:
        return self._by_name.keys()

    @property
    def listing(self) -> str:
        return f"Its columns: {quoted_list(self.names, most=30)}."

    def check_names(self) -> None:
        if twice := [name for name, times in Counter(column.name for column in self).items() if times > 1]:
            raise InputError(f"{self.name} has duplicate column names: {quoted_list(twice)}.", "Rename or remove one.")

    def get(self, name: str | None) -> Column | None:
        """By its exact name, or else without regard to case and punctuation."""
        if not name or name in self._by_name:
            return self._by_name.get(name or "")
        if name == UNNAMED:
            return self._range_index if self.has_range_index else None
        alike = [column for column in self if squashed(column.name) == squashed(name) != ""]
        return self._by_name.get(tidy(name)) or (alike[0] if len(alike) == 1 else None)

    def find(self, name: str, field: str) -> Column:
        """The column that a field of the plan, or an option, names."""
        if (column := self.get(name)) is None:
            problem = f"{self.name} has no column {quoted(name)}."
            if field.startswith("--"):
                raise Misfit(f"{field}: {problem}{did_you_mean(name, self.names)}", self.listing, field=field)
            is_unsplit = len(self.columns) == 1 and name in self.columns[0].name
            raise Misfit(problem, self.listing, field="delimiter" if is_unsplit else field)
        return column

    def named(self, name: str, option: str = "") -> list[Column]:
        """The column, or those that its mappings or fields became. An option must name at least one."""
        found = [column] if (column := self.get(name)) else [own for own in self if own.name.startswith(f"{name}.")]
        return found or ([self.find(name, option)] if option else [])

    @cached_property
    def _range_index(self) -> Column:
        return Column(UNNAMED, pa.array(self.line(np.arange(len(self))) - 1))

    def take(self, rows: Codes) -> Table:
        return replace(self, columns=[column.take(rows) for column in self], lines=self.line(rows))

    def line(self, rows: Any) -> Any:
        return self.lines + rows if isinstance(self.lines, int) else self.lines[rows]

    @property
    def last_line(self) -> int:
        return self.lines + len(self) - 1 if isinstance(self.lines, int) else int(self.lines.max(initial=0))

    def at(self, column: Column, row: int) -> str:
        """Where a cell is and what it holds, to begin a message."""
        return f"{self.name}, row {self.line(row):,}: {quoted(column.text_at(row))} in {quoted(column.name)}"

    def adding(self, *columns: Column) -> Table:
        return replace(self, columns=[*self.columns, *columns])

    def without(self, *names: str | None) -> Table:
        unwanted = set(names)
        return replace(self, columns=[column for column in self if column.name not in unwanted])


def column_names(titles: Iterable[str]) -> list[str]:
    """Those that have no name are numbered, from the second."""
    names, unnamed = [], 0
    for title in map(tidy, titles):
        unnamed += not title
        names.append(title or (UNNAMED if unnamed == 1 else f"(unnamed {unnamed})"))
    return names


def _flattened(name: str, cells: Any) -> Iterator[tuple[str, Any]]:
    if not pa.types.is_struct(cells.type):
        yield name, cells
        return
    fields = dict(zip((part.name for part in cells.type), cells.flatten(), strict=True))
    if fields.keys() >= {"type", "values"}:  # how Spark stores a vector
        yield name, fields["values"]
    else:
        yield from (part for key, inner in fields.items() for part in _flattened(f"{name}.{key}", inner))


def joined(tables: Sequence[Table]) -> Table:
    """One under the other."""
    if len(tables) == 1:
        return tables[0]
    names = dict.fromkeys(column.name for table in tables for column in table)
    remarks = dict.fromkeys(remark for table in tables for remark in table.remarks)
    return replace(tables[0], columns=[_joined_column(name, tables) for name in names], remarks=list(remarks))


def _joined_column(name: str, tables: Sequence[Table]) -> Column:
    """It is text if its type varies, and empty where a table lacks it."""
    parts = [
        table[name].stored if name in table.names else pa.chunked_array([pa.nulls(len(table))]) for table in tables
    ]
    kinds = {part.type for part in parts} - {pa.null()}
    kind = kinds.pop() if len(kinds) == 1 else pa.string()
    if kind == pa.string():
        parts = [encodable(part) for part in parts]
    return Column(name, pa.chunked_array([chunk for part in parts for chunk in part.cast(kind).chunks], kind))

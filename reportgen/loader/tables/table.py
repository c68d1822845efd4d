"""Named columns of equal length, which remember where their rows came from."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pyarrow as pa

from reportgen.errors import InputError, did_you_mean
from reportgen.formatting import quoted, quoted_list
from reportgen.loader.tables.column import Column, encodable
from reportgen.loader.tables.mappings import unfolded
from reportgen.loader.tables.names import Role, parse, squashed
from reportgen.loader.tables.spelling import tidy
from reportgen.predictions import Codes


@dataclass(frozen=True)
class Table:
    name: str  # as messages and notes call it: never an absolute path
    columns: list[Column]
    has_header: bool = True
    remarks: list[str] = field(default_factory=list)  # what was done to read it
    lines: Codes | int = 1  # each row's number among the input's rows of data, or just the first's
    asides: Collection[str] = ()  # columns that were passed for an option, so that their names give them no role

    @classmethod
    def of(cls, name: str, arrow: Any, has_header: bool = True, remarks: Iterable[str] = ()) -> Table:
        columns = list(map(Column, map(tidy, arrow.column_names), arrow.columns, strict=True))
        return cls(name, columns, has_header, list(remarks)).unfolded()

    def unfolded(self) -> Table:
        """With a column for each key of the cells that are mappings."""
        return replace(self, columns=[Column(*part) for c in self for part in unfolded(c.name, c.stored)])

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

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
        given = (column.name for column in self if not column.name.startswith(" "))  # the others are the loader's
        return f"Its columns: {quoted_list(given, most=30)}."

    def check_names(self) -> None:
        repeats = Counter(column.name for column in self if column.name)
        if twice := [name for name, times in repeats.items() if times > 1]:
            raise InputError(f"{self.name} has duplicate column names: {quoted_list(twice)}.", "Rename or remove one.")

    def find(self, name: str, option: str) -> Column:
        """The column that an option names."""
        if (column := self.get(name)) is None:
            suggestion = did_you_mean(name, self._by_name)
            raise InputError(f"{option}: {self.name} has no column {quoted(name)}.{suggestion}", self.listing)
        return column

    def find_all(self, name: str, option: str) -> list[Column]:
        """The column that an option names, or those that its mappings were unfolded into."""
        parts = [] if self.get(name) else [column for column in self if column.name.startswith(f"{name}.")]
        return parts or [self.find(name, option)]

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

    def get(self, name: str | None) -> Column | None:
        """By its exact name, or else without regard to case and punctuation."""
        if not name:
            return None
        alike = [column for column in self if squashed(column.name) == squashed(name) != ""]
        return self._by_name.get(tidy(name)) or (alike[0] if len(alike) == 1 else None)

    @property
    def index(self) -> Column | None:
        """The column without a name that pandas and R write for their row labels."""
        return next((column for column in self if not column.name and column.head.distinct == len(column.head)), None)

    def without_asides(self) -> Table:
        return self.without(*(column for column in self if column.name in self.asides))

    def with_role(self, *roles: Role) -> list[Column]:
        """The columns whose names say that they have one of these roles."""
        return [column for column in self if parse(column.name).role in roles]

    def adding(self, *columns: Column) -> Table:
        return replace(self, columns=[*self.columns, *columns])

    def replacing(self, columns: Mapping[Column, Column]) -> Table:
        return replace(self, columns=[columns.get(column, column) for column in self])

    def without(self, *columns: Column | None) -> Table:
        unwanted = set(columns)
        return replace(self, columns=[column for column in self if column not in unwanted])


def joined(tables: Sequence[Table]) -> Table:
    """One under the other."""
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

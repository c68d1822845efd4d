"""A table of any origin, and its columns read as labels, numbers or vectors."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import InputError, did_you_mean
from reportgen.formatting import quoted, quoted_list
from reportgen.loader import numerals
from reportgen.loader.mappings import unfolded
from reportgen.loader.names import squashed
from reportgen.loader.spelling import MISSING, folded, is_fraction, tidy
from reportgen.predictions import Codes, Floats, Mask

HEAD = 1000  # rows that settle a question about a column without reading all of it


class NotResults(InputError):
    """A file that holds something else. In a folder it is skipped."""


class UnclearResults(NotResults):
    """It has predictions but cannot be evaluated. In a folder it is skipped with a warning."""


class Coded(NamedTuple):
    """Each row as an index into the column's distinct texts. An empty cell is the text ""."""

    codes: Codes
    texts: list[str]


class Column:
    def __init__(self, name: str, cells: Any) -> None:
        self.name = name
        self.stored = cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])

    @classmethod
    def of_codes(cls, name: str, codes: Codes, texts: list[str]) -> "Column":
        return cls(name, pa.DictionaryArray.from_arrays(codes, pa.array(texts, pa.string())))

    def __len__(self) -> int:
        return len(self.stored)

    def __bool__(self) -> Literal[True]:
        return True  # even with no rows

    def take(self, rows: Codes) -> "Column":
        return Column(self.name, self.stored.take(rows))

    def renamed(self, name: str) -> "Column":
        column = copy(self)  # with what it has worked out so far
        column.name = name
        return column

    @cached_property
    def cells(self) -> Any:
        kind = self.stored.type
        return self.stored.cast(kind.value_type) if pa.types.is_dictionary(kind) else self.stored

    @property
    def head(self) -> "Column":
        return self if len(self) <= HEAD else self._head  # caching `self` would keep the cells until a collection

    @cached_property
    def _head(self) -> "Column":
        return Column(self.name, self.stored.slice(0, HEAD))

    @cached_property
    def coded(self) -> Coded:
        """In order of first appearance. Labels are cleaned per distinct value, never per row."""
        cells = self.stored
        if pa.types.is_dictionary(cells.type):
            whole = cells.unify_dictionaries().combine_chunks()
            indices, values = whole.indices, whole.dictionary
            if not _in_order_of_appearance(indices, len(values)):
                used = pc.dictionary_encode(indices, null_encoding="encode")
                indices, values = used.indices, values.take(used.dictionary)
        else:
            encoded = pc.dictionary_encode(_encodable(cells), null_encoding="encode").combine_chunks()
            indices, values = encoded.indices, encoded.dictionary
        codes = indices.fill_null(0).to_numpy().astype(np.min_scalar_type(-len(values) - 1))
        return Coded(codes, [_text(value) for value in values.to_pylist()])

    def text_at(self, row: int) -> str:
        return _text(self.stored[int(row)].as_py())

    @cached_property
    def labels(self) -> set[str]:
        """The distinct labels, folded, without anything that might mean 'missing'."""
        return {folded(text) for text in self.coded.texts if tidy(text).casefold() not in MISSING} - {""}

    @cached_property
    def numbers(self) -> Floats | None:
        """NaN where a cell is missing. None if a cell is no number."""
        if self.head is not self and self.head.numbers is None:
            return None
        if self.vectors is not None:
            return self.vectors[:, 0] if self.vectors.shape[1] == 1 else None
        return numerals.numbers(self.cells)

    @cached_property
    def vectors(self) -> Floats | None:
        return None if self.head is not self and self.head.vectors is None else numerals.vectors(self.cells)

    @property
    def is_wide(self) -> bool:
        return self.head.vectors is not None and self.head.vectors.shape[1] > 1

    @cached_property
    def in_unit_range(self) -> bool:
        values = self.numbers
        if values is None:
            return False
        finite = np.isfinite(values)
        return bool(values.min(where=finite, initial=0) >= 0 and values.max(where=finite, initial=0) <= 1)

    @property
    def looks_like_probabilities(self) -> bool:
        """From its first rows."""
        return self.head.in_unit_range and self.head.has_fractions()

    def has_fractions(self, apart_from: Iterable[str] = ()) -> bool:
        """Whether it holds scores rather than labels, which may include a class such as 2.5."""
        if self.is_wide:
            return True
        known = set(apart_from)

        def found_in(column: Column) -> bool:
            texts = (tidy(text).strip("[]") for text in column.coded.texts)
            return any(is_fraction(text) and folded(text) not in known for text in texts)

        return not pa.types.is_integer(self.stored.type) and (found_in(self.head) or found_in(self))

    def share_among(self, labels: set[str]) -> float:
        """The share of rows whose label is one of these."""
        codes, texts = self.coded
        return float(np.array([folded(text) in labels for text in texts])[codes].mean())

    def agrees_with(self, other: "Column") -> Mask:
        index = {label: code for code, label in enumerate({*map(folded, self.coded.texts + other.coded.texts)})}
        own, others = (np.array([index[folded(t)] for t in c.coded.texts])[c.coded.codes] for c in (self, other))
        return np.asarray(own == others)

    @cached_property
    def distinct(self) -> int:
        if "coded" in vars(self) or pa.types.is_dictionary(self.stored.type) or self.head is self:
            return len(self.coded.texts)
        if self.head.distinct < HEAD / 2:  # probably labels, whose codes will be needed anyway
            return len(self.coded.texts)
        return len(self) if pa.types.is_nested(self.cells.type) else len(pc.unique(_encodable(self.cells)))


def _in_order_of_appearance(indices: Any, values: int) -> bool:
    """Then every value is used, too. The first rows usually show it."""
    firsts = pc.unique(indices.slice(0, 100 * HEAD)).to_pylist()
    return not indices.null_count and firsts == list(range(values))


def _encodable(cells: Any) -> Any:
    if pa.types.is_nested(cells.type):
        return pa.chunked_array([[_text(cell) for cell in cells.to_pylist()]], pa.string())
    if pa.types.is_null(cells.type) or pa.types.is_string_view(cells.type):
        return cells.cast(pa.string())
    return cells.cast(pa.float32()) if pa.types.is_float16(cells.type) else cells


def _text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None or value != value else str(value)


@dataclass(frozen=True)
class Table:
    name: str  # as messages and notes call it: never an absolute path
    columns: list[Column]
    has_header: bool = True
    remarks: list[str] = field(default_factory=list)  # what was done to read it
    lines: Codes | int = 1  # each row's number among the input's rows of data, or just the first's

    @classmethod
    def of(cls, name: str, arrow: Any, has_header: bool = True, remarks: Iterable[str] = ()) -> "Table":
        columns = list(map(Column, map(tidy, arrow.column_names), arrow.columns))
        return cls(name, columns, has_header, list(remarks)).unfolded()

    def unfolded(self) -> "Table":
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
        return f"Its columns: {quoted_list((column.name for column in self), most=30)}."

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

    def take(self, rows: Codes) -> "Table":
        return replace(self, columns=[column.take(rows) for column in self], lines=self.line(rows))

    def line(self, rows: Any) -> Any:
        return self.lines + rows if isinstance(self.lines, int) else self.lines[rows]

    def at(self, column: Column, row: int) -> str:
        """Where a cell is and what it holds, to begin a message."""
        return f"{self.name}, row {self.line(row):,}: {quoted(column.text_at(row))} in {quoted(column.name)}"

    def get(self, name: str | None) -> Column | None:
        """By its exact name, or else without regard to case and punctuation."""
        if not name:
            return None
        alike = [column for column in self if squashed(column.name) == squashed(name) != ""]
        return self._by_name.get(tidy(name)) or (alike[0] if len(alike) == 1 else None)

    def adding(self, *columns: Column) -> "Table":
        return replace(self, columns=[*self.columns, *columns])

    def without(self, *columns: Column | None) -> "Table":
        unwanted = set(columns)
        return replace(self, columns=[column for column in self if column not in unwanted])


def joined(tables: Sequence[Table]) -> Table:
    """One under the other. A column whose type varies becomes text, and one that a part lacks is empty there."""
    columns = []
    for name in dict.fromkeys(column.name for table in tables for column in table):
        parts = [
            table[name].stored if name in table.names else pa.chunked_array([pa.nulls(len(table))]) for table in tables
        ]
        kinds = {part.type for part in parts} - {pa.null()} or {pa.string()}
        kind = kinds.pop() if len(kinds) == 1 else pa.string()
        if kind == pa.string():
            parts = [_encodable(part) for part in parts]
        columns.append(
            Column(name, pa.chunked_array([chunk for part in parts for chunk in part.cast(kind).chunks], kind))
        )
    return replace(tables[0], columns=columns, remarks=list(dict.fromkeys(r for t in tables for r in t.remarks)))


def side_by_side(arrays: Sequence[Floats | None]) -> Floats | None:
    """The numbers of several columns, or None if one has none."""
    found = [array for array in arrays if array is not None]
    return np.column_stack(found) if len(found) == len(arrays) else None

"""A table of any origin, and its columns read as labels, numbers or vectors."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import InputError, did_you_mean
from reportgen.formatting import quoted, quoted_list
from reportgen.loader import numerals
from reportgen.loader.names import squashed
from reportgen.loader.spelling import MISSING, folded, is_fraction, tidy
from reportgen.predictions import Codes, Floats, Mask

HEAD = 1000  # rows that settle a question about a column without reading all of it


class NotResults(InputError):
    """A file that holds something else. In a folder it is skipped."""


class Coded(NamedTuple):
    """Each row as an index into the column's distinct texts. An empty cell is the text ""."""

    codes: Codes
    texts: list[str]


class Column:
    def __init__(self, name: str, cells: Any) -> None:
        self.name = name
        self.cells = cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
        if pa.types.is_dictionary(self.cells.type):
            self.cells = self.cells.cast(self.cells.type.value_type)

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def head(self) -> "Column":
        return self if len(self) <= HEAD else Column(self.name, self.cells.slice(0, HEAD))

    @cached_property
    def coded(self) -> Coded:
        """Labels are cleaned per distinct value, never per row."""
        cells = self.cells
        if pa.types.is_nested(cells.type):
            cells = pa.chunked_array([["" if cell is None else str(cell) for cell in cells.to_pylist()]], pa.string())
        elif pa.types.is_floating(cells.type) and cells.type != pa.float64():
            cells = cells.cast(pa.float32())
        encoded = pc.dictionary_encode(cells, null_encoding="encode").combine_chunks()
        texts = [_text(value) for value in encoded.dictionary.to_pylist()]
        codes = encoded.indices.fill_null(0).to_numpy()
        return Coded(codes.astype(np.min_scalar_type(-len(texts) - 1)), texts)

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
        return numerals.vectors(self.cells)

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

    def has_fractions(self, apart_from: Iterable[str] = ()) -> bool:
        """Whether it holds scores rather than labels, which may include a class such as 2.5."""
        if self.is_wide:
            return True
        known = set(apart_from)

        def found_in(column: Column) -> bool:
            texts = [tidy(text).strip("[]") for text in column.coded.texts]
            return any(is_fraction(text) and folded(text) not in known for text in texts)

        return found_in(self.head) or found_in(self)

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
        return len(self) if pa.types.is_nested(self.cells.type) else len(pc.unique(self.cells))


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

    @classmethod
    def of(cls, name: str, arrow: Any, has_header: bool = True, remarks: Iterable[str] = ()) -> "Table":
        columns = [Column(tidy(n), cells) for n, cells in zip(arrow.column_names, arrow.columns, strict=True)]
        return cls(name, list(_flattened(columns)), has_header, list(remarks))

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
    def listing(self) -> str:
        return f"Its columns: {quoted_list((column.name for column in self), most=30)}."

    def check_names(self) -> None:
        repeats = Counter(column.name for column in self if column.name)
        if twice := [name for name, times in repeats.items() if times > 1]:
            raise InputError(f"{self.name} has duplicate column names: {quoted_list(twice)}.", "Rename or remove one.")

    def find(self, name: str, option: str) -> Column:
        """The column that an option names: exactly, or else without regard to case and punctuation."""
        matches = [column for column in self if column.name == tidy(name)]
        matches = matches or [column for column in self if squashed(column.name) == squashed(name) != ""]
        if len(matches) != 1:
            suggestion = did_you_mean(name, self._by_name)
            raise InputError(f"{option}: {self.name} has no column {quoted(name)}.{suggestion}", self.listing)
        return matches[0]

    def take(self, rows: Codes) -> "Table":
        return replace(self, columns=[Column(column.name, column.cells.take(rows)) for column in self])

    def without(self, *columns: Column | None) -> "Table":
        return replace(self, columns=[column for column in self if column not in columns])


def _flattened(columns: Iterable[Column]) -> Iterator[Column]:
    """A cell that holds a mapping becomes a column per key."""
    for column in columns:
        kind = column.cells.type
        if not pa.types.is_struct(kind):
            yield column
        elif {part.name for part in kind} >= {"type", "values"}:  # how Spark stores a vector
            yield Column(column.name, pc.struct_field(column.cells, "values"))
        else:
            parts = zip(kind, column.cells.flatten(), strict=True)
            yield from _flattened(Column(f"{column.name}.{part.name}", cells) for part, cells in parts)

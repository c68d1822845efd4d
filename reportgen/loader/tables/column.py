"""A column of any origin, read as labels, numbers or vectors."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.loader.tables import numerals
from reportgen.loader.tables.spelling import folded, is_fraction, means_missing, tidy
from reportgen.predictions import Codes, Floats, Mask

HEAD = 1000  # rows that settle a question about a column without reading all of it


class Coded(NamedTuple):
    """Each row as an index into the column's distinct texts. An empty cell is the text ""."""

    codes: Codes
    texts: list[str]


class Remembering:
    """Keeps what is worked out from it, so that inference and execution do it once between them."""

    def remembered[Value](self, key: Hashable, work: Callable[[], Value]) -> Value:
        memory = vars(self).setdefault("_memory", {})
        if key not in memory:
            memory[key] = work()
        return memory[key]

    def forget(self) -> None:
        vars(self).pop("_memory", None)


class Column(Remembering):
    def __init__(self, name: str, cells: Any) -> None:
        self.name = name
        self.stored = cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])

    @classmethod
    def of_codes(cls, name: str, codes: Codes, texts: list[str]) -> Column:
        return cls(name, pa.DictionaryArray.from_arrays(codes, pa.array(texts, pa.string())))

    @classmethod
    def of_constant(cls, name: str, text: str, rows: int) -> Column:
        return cls.of_codes(name, np.zeros(rows, np.int16), [text])

    @classmethod
    def of_vectors(cls, name: str, vectors: Floats) -> Column:
        return cls(name, pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1]))

    def __len__(self) -> int:
        return len(self.stored)

    def __bool__(self) -> Literal[True]:
        return True  # even with no rows

    def take(self, rows: Codes) -> Column:
        return Column(self.name, self.stored.take(rows))

    def as_codes(self) -> Column:
        codes, texts = self.coded
        return Column.of_codes(self.name, codes.astype(np.promote_types(codes.dtype, np.int16)), texts)

    @property
    def is_unnamed(self) -> bool:
        return self.name.startswith("(unnamed")

    @cached_property
    def cells(self) -> Any:
        kind = self.stored.type
        return self.stored.cast(kind.value_type) if pa.types.is_dictionary(kind) else self.stored

    @property
    def head(self) -> Column:
        return self if len(self) <= HEAD else self._head  # caching `self` would keep the cells until a collection

    @cached_property
    def _head(self) -> Column:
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
            encoded = pc.dictionary_encode(encodable(cells), null_encoding="encode").combine_chunks()
            indices, values = encoded.indices, encoded.dictionary
        codes = indices.fill_null(0).to_numpy().astype(np.min_scalar_type(-len(values) - 1))
        return Coded(codes, [_text(value) for value in values.to_pylist()])

    def text_at(self, row: int) -> str:
        return _text(self.stored[int(row)].as_py())

    @property
    def first_text(self) -> str:
        """That of the first cell which has any, among the first few."""
        return next(filter(None, map(_text, self.stored.slice(0, 20).to_pylist())), "")

    def texts(self) -> list[str]:
        """Of every row. For short columns."""
        codes, texts = self.coded
        return [tidy(texts[code]) for code in codes]

    @cached_property
    def labels(self) -> set[str]:
        """The distinct labels, folded, without anything that might mean 'missing'."""
        return {folded(text) for text in self.coded.texts if not means_missing(text)}

    @cached_property
    def numbers(self) -> Floats | None:
        """NaN where a cell is missing. None if a cell is no number."""
        if self.head is not self and self.head.numbers is None:
            return None
        if self.vectors is not None:
            return self.vectors[:, 0] if self.vectors.shape[1] == 1 else None
        if pa.types.is_dictionary(self.stored.type):  # each value is parsed once
            values = numerals.numbers(pa.chunked_array([self.coded.texts], pa.string()))
            return None if values is None else values[self.coded.codes]
        return numerals.numbers(self.cells)

    @cached_property
    def vectors(self) -> Floats | None:
        return None if self.head is not self and self.head.vectors is None else numerals.vectors(self.cells)

    @property
    def width(self) -> int:
        """How many numbers a cell holds, if it holds a vector."""
        return 1 if self.head.vectors is None else self.head.vectors.shape[1]

    @property
    def is_wide(self) -> bool:
        return self.width > 1

    @property
    def is_unique(self) -> bool:
        return self.head.distinct == len(self.head) and self.distinct == len(self)

    @cached_property
    def in_unit_range(self) -> bool:
        return self.numbers is not None and numerals.in_unit_range(self.numbers)

    @property
    def looks_like_probabilities(self) -> bool:
        """From its first rows."""
        return self.head.in_unit_range and self.head.has_fractions()

    @property
    def looks_like_numbers(self) -> bool:
        """Perhaps with a bad cell, which is then a fault to report. A column of words is something else."""
        texts = () if self.head.numbers is not None else self.head.coded.texts
        return sum(any(map(str.isdigit, text)) for text in texts) > len(texts) / 2 or not texts

    def has_fractions(self, apart_from: Iterable[str] = ()) -> bool:
        """Whether it holds scores rather than labels, which may include a class such as 2.5."""
        if self.is_wide:
            return True
        known = set(apart_from)

        def found_in(column: Column) -> bool:
            texts = (tidy(text).strip("[]") for text in column.coded.texts)
            return any(is_fraction(text) and folded(text) not in known for text in texts)

        return not pa.types.is_integer(self.stored.type) and (found_in(self.head) or found_in(self))

    def is_among(self, labels: Collection[str]) -> Mask:
        """For each row, whether its label is one of these."""
        codes, texts = self.coded
        return np.array([folded(text) in labels for text in texts], bool)[codes]

    def share_among(self, labels: set[str]) -> float:
        return float(self.is_among(labels).mean())

    def respelled(self, respell: Callable[[str], str]) -> Column:
        codes, texts = self.coded
        distinct, places = np.unique(np.array([respell(text) for text in texts], object), return_inverse=True)
        return Column.of_codes(self.name, places[codes], distinct.tolist())

    def agrees_with(self, other: Column) -> Mask:
        index = {label: code for code, label in enumerate({*map(folded, self.coded.texts + other.coded.texts)})}
        own, others = (np.array([index[folded(t)] for t in c.coded.texts])[c.coded.codes] for c in (self, other))
        return np.asarray(own == others)

    @cached_property
    def distinct(self) -> int:
        if "coded" in vars(self) or pa.types.is_dictionary(self.stored.type) or self.head is self:
            return len(self.coded.texts)
        if self.head.distinct < HEAD / 2:  # probably labels, whose codes will be needed anyway
            return len(self.coded.texts)
        return len(self) if pa.types.is_nested(self.cells.type) else len(pc.unique(encodable(self.cells)))


def _in_order_of_appearance(indices: Any, values: int) -> bool:
    """Then every value is used, too. The first rows usually show it."""
    firsts = pc.unique(indices.slice(0, 100 * HEAD)).to_pylist()
    return not indices.null_count and firsts == list(range(values))


def encodable(cells: Any) -> Any:
    if pa.types.is_nested(cells.type):
        return pa.chunked_array([[_text(cell) for cell in cells.to_pylist()]], pa.large_string())
    if pa.types.is_null(cells.type):
        return cells.cast(pa.string())
    return cells.cast(pa.float32()) if pa.types.is_float16(cells.type) else cells


def _text(value: object) -> str:
    return "" if value is None or value != value else str(value)


def combinations(*columns: Column) -> int:
    """How many different combinations of values the rows have."""
    codes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        codes = pc.dictionary_encode(pa.array(codes * len(column.coded.texts) + column.coded.codes)).indices
        codes = codes.to_numpy().astype(np.int64)
    return int(codes.max(initial=-1)) + 1


def side_by_side(arrays: Sequence[Floats | None]) -> Floats | None:
    """The numbers of several columns, or None if one has none."""
    found = [array for array in arrays if array is not None]
    return np.column_stack(found) if len(found) == len(arrays) else None

"""A list of classes beside vectors of scores, which says whose score each position holds."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.loader.roles.family import Family
from reportgen.loader.tables.class_lists import fits_a_vector, names_a_class_list
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.lists import items_in
from reportgen.loader.tables.names import squashed
from reportgen.loader.tables.spelling import folded, is_plain
from reportgen.loader.tables.table import Table


@dataclass(frozen=True)
class ClassList:
    column: Column
    classes: list[str]  # in the first row's order

    @classmethod
    def find(cls, table: Table) -> "ClassList | None":
        """Every row lists the same classes, which no column of true labels does."""
        for column in table if len(table) > 1 else ():
            if not names_a_class_list(column.name) or not fits_a_vector(column, table):
                continue
            first, *others = map(items_in, column.head.coded.texts)
            may_be_one_hot = all(map(is_plain, first)) and (others or squashed(column.name) == "labels")
            is_complete = len(set(first)) == len(first) and all(sorted(other) == sorted(first) for other in others)
            if is_complete and not (may_be_one_hot and len(first) == 2):
                return cls(column, first)
        return None

    def naming(self, family: Family, labels: set[str], table: Table) -> Family:
        """The family with these classes, if it is a column of vectors that they fit."""
        scores = family.columns[0]
        if not scores.is_wide or scores.vectors is None or scores.vectors.shape[1] != len(self.classes):
            return family
        if set(map(folded, labels)).isdisjoint(map(folded, self.classes)):
            return family  # names for a truth that is coded by position
        codes, texts = self.column.coded
        if len(texts) > 1:
            orders = np.array([self._positions(code, table) for code in range(len(texts))])
            ordered = np.take_along_axis(scores.vectors, orders[codes], axis=1)
            scores = Column(scores.name, pa.FixedSizeListArray.from_arrays(ordered.ravel(), len(self.classes)))
        return Family([scores], self.classes, family.model)

    def _positions(self, code: int, table: Table) -> list[int]:
        """Where each class stands in one of the column's lists."""
        codes, texts = self.column.coded
        places = {label: place for place, label in enumerate(items_in(texts[code]))}
        if places.keys() != set(self.classes) or max(places.values()) >= len(places):
            raise InputError(f"{table.at(self.column, int((codes == code).argmax()))} lists other classes than row 1.")
        return [places[label] for label in self.classes]

"""Which class each position of a vector stands for: --classes says so, or a list of classes beside the vectors."""

from dataclasses import dataclass

import numpy as np

from reportgen.errors import InputError
from reportgen.formatting import count, quoted, quoted_list
from reportgen.loader.roles.family import Family, places
from reportgen.loader.tables.class_lists import fits_a_vector, names_a_class_list
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.lists import items_in
from reportgen.loader.tables.names import squashed
from reportgen.loader.tables.spelling import folded, is_plain, sorted_order
from reportgen.loader.tables.table import Table
from reportgen.options import Options


@dataclass(frozen=True)
class ClassList:
    column: Column
    classes: list[str]  # in the first row's order

    @classmethod
    def find(cls, table: Table) -> ClassList | None:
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
            scores = Column.of_vectors(scores.name, np.take_along_axis(scores.vectors, orders[codes], axis=1))
        return Family([scores], self.classes, family.model)

    def _positions(self, code: int, table: Table) -> list[int]:
        """Where each class stands in one of the column's lists."""
        codes, texts = self.column.coded
        found = {label: place for place, label in enumerate(items_in(texts[code]))}
        if found.keys() != set(self.classes) or max(found.values()) >= len(found):
            raise InputError(f"{table.at(self.column, int((codes == code).argmax()))} lists other classes than row 1.")
        return [found[label] for label in self.classes]


def stated_order(class_list: ClassList | None, options: Options) -> list[str]:
    """The one order of the classes that holds for every row, if any is stated."""
    if options.classes:
        return list(options.classes)
    return class_list.classes if class_list and class_list.column.distinct == 1 else []


def order_of(width: int, labels: set[str], stated: list[str]) -> list[str]:
    """The labels of a vector: as stated; else its positions, if the labels seen are such; else those, sorted."""
    if len(stated) == width:
        if not labels or not set(map(folded, labels)).isdisjoint(map(folded, stated)):
            return stated
        if not all(map(is_plain, labels)):
            raise InputError(
                f"The vectors are for {quoted_list(stated, most=4)}, and the labels are "
                f"{quoted_list(sorted(labels), most=4)}.",
                "Write both in the same labels.",
            )
    return places(width) if labels <= set(places(width)) else sorted(labels, key=sorted_order)


def as_declared(family: Family, table: Table, options: Options) -> Family:
    """With --classes in place of no names, or of names that only number the columns."""
    if not options.classes or family.width == 1:
        return family
    columns = family.columns
    if family.classes is not None:
        named = set(map(folded, family.classes))
        if len(columns) == 1 or named != set(places(family.width)) or named == set(map(folded, options.classes)):
            return family
        by_place = dict(zip(map(folded, family.classes), columns, strict=True))
        columns = [by_place[place] for place in places(family.width)]
    if family.width != len(options.classes):
        raise InputError(
            f"--classes names {count(len(options.classes))}, but {table.name} has {count(family.width)} scores a row "
            f"in {quoted(columns[0].name)}.",
            "Name the class of each score, in their order.",
        )
    return Family(columns, list(options.classes), family.model)

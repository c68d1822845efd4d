"""A column of label sets, which the rest of the loader treats like any column of labels."""

import numpy as np

from reportgen.loader.tables import numerals
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.lists import items_in
from reportgen.loader.tables.spelling import tidy
from reportgen.predictions import Floats

JOINT, ABSENT = "\x1f", "\x1e"  # between the labels of a set; in place of a set that is missing


def sets_of_indicators(name: str, marks: Floats, labels: list[str]) -> Column:
    bits = np.packbits(np.column_stack([marks == 1, np.isnan(marks).any(axis=1)]), axis=1)
    packed_rows = np.ascontiguousarray(bits).view(f"V{bits.shape[1]}").ravel()
    _, first, codes = np.unique(packed_rows, return_index=True, return_inverse=True)
    names = np.array(labels, object)
    texts = [ABSENT if np.isnan(row).any() else JOINT.join(names[row == 1]) for row in marks[first]]
    return Column.of_codes(name, codes, texts)


def sets_of_lists(column: Column, delimiter: str) -> Column:
    is_typed = numerals.is_list(column.cells)

    def labels_in(text: str) -> str:
        if not text and is_typed:
            return ABSENT
        return JOINT.join(items_in(text, delimiter))

    return column.respelled(lambda text: labels_in(tidy(text)))


def labels_of(*columns: Column) -> set[str]:
    return {label for column in columns for text in column.coded.texts for label in members(text)}


def members(text: str) -> list[str]:
    return [label for label in text.split(JOINT) if label and label != ABSENT]

"""A column of label sets, which the rest of the loader treats like any column of labels."""

import ast
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reportgen import limits
from reportgen.errors import InputError
from reportgen.formatting import count
from reportgen.loader import numerals
from reportgen.loader.classes import Classes, collect_classes
from reportgen.loader.spelling import spelling, tidy
from reportgen.loader.table import Column
from reportgen.options import Options
from reportgen.predictions import Codes, Floats, Mask

JOINT, ABSENT = "\x1f", "\x1e"  # between the labels of a set; in place of a set that is missing
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")


@dataclass(frozen=True, kw_only=True)
class LabelSets(Classes):
    """An answer is one of the sets that occur."""

    sets: Mask
    by_text: dict[str, int]

    @classmethod
    def of(
        cls, truths: Sequence[Column], predictions: Sequence[Column], declared: Iterable[str], options: Options
    ) -> "LabelSets":
        def flattened(columns: Sequence[Column]) -> Column:
            return Column(truths[0].name, pa.array(sorted(labels_of(*columns)), pa.string()))

        classes = collect_classes([flattened(truths)], [flattened(predictions)], declared, options)
        texts = {text for column in (*truths, *predictions) for text in column.coded.texts} - {ABSENT}
        found = {
            text: frozenset(code for label in members(text) if (code := classes.find(label)) is not None)
            for text in texts
        }
        distinct = {codes: index for index, codes in enumerate(sorted(set(found.values()), key=sorted))}
        if len(distinct) > limits.LABEL_SETS or len(distinct) * len(classes) > limits.ARRAY_BYTES / 2:
            raise InputError(
                f"There are {count(len(distinct))} different sets of {count(len(classes))} labels; the limit is "
                f"{count(limits.LABEL_SETS)} sets, and {count(limits.ARRAY_BYTES / 2)} for sets times labels."
            )
        sets = np.zeros((len(distinct), len(classes)), bool)
        for codes, index in distinct.items():
            sets[index, list(codes)] = True
        by_text = {text: distinct[codes] for text, codes in found.items()}
        return cls(classes.names, classes.codes, classes.notes, sets=sets, by_text=by_text)

    @property
    def answers(self) -> int:
        return len(self.sets)

    def answer_name(self, code: int) -> str:
        return ", ".join(np.compress(self.sets[code], self.names)) if code < self.answers else ""

    def encode(self, column: Column) -> Codes:
        codes, texts = column.coded
        return np.array([self.by_text.get(text, self.answers) for text in texts], np.int32)[codes]


def sets_of_indicators(name: str, marks: Floats, labels: list[str]) -> Column:
    bits = np.packbits(np.column_stack([marks == 1, np.isnan(marks).any(axis=1)]), axis=1)
    packed_rows = np.ascontiguousarray(bits).view(f"V{bits.shape[1]}").ravel()
    _, first, codes = np.unique(packed_rows, return_index=True, return_inverse=True)
    names = np.array(labels, object)
    texts = [ABSENT if np.isnan(row).any() else JOINT.join(names[row == 1]) for row in marks[first]]
    return Column.of_codes(name, codes, texts)


def delimiter_of(columns: list[Column]) -> str:
    texts = [tidy(text) for column in columns for text in column.coded.texts]
    return next((re.escape(mark) for mark in ";|," if any(mark in text for text in texts)), r"\s+")


def is_list(text: str) -> bool:
    return bool(re.fullmatch(r"(?s)\[.*\]|\(.*\)|\{.*\}|set\(\)", text))


def sets_of_lists(column: Column, delimiter: str) -> Column:
    is_typed = numerals.is_list(column.cells)

    def labels_in(text: str) -> str:
        if not text and is_typed:
            return ABSENT
        return JOINT.join(items_in(text, delimiter))

    codes, texts = column.coded
    return Column.of_codes(column.name, codes, [labels_in(tidy(text)) for text in texts])


def items_in(text: str, delimiter: str = r"\s+") -> list[str]:
    """The labels of a list as Python, NumPy or JSON writes it, or else of delimited text."""
    if not is_list(text):
        return list(map(spelling, re.split(delimiter, text)))
    inside = "" if text == "set()" else text[1:-1]
    if strings := _QUOTED.findall(inside):
        return [spelling(_unquoted(string)) for string in strings]
    return list(map(spelling, re.split("[,;|]" if re.search("[,;|]", inside) else delimiter, inside)))


def labels_of(*columns: Column) -> set[str]:
    return {label for column in columns for text in column.coded.texts for label in members(text)}


def _unquoted(literal: str) -> str:
    try:
        return str(ast.literal_eval(literal))
    except (SyntaxError, ValueError):
        return literal[1:-1]


def members(text: str) -> list[str]:
    return [label for label in text.split(JOINT) if label and label != ABSENT]

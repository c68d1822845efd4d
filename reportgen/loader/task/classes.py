"""The classes of a task: one list for all models, from labels however they are spelled."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from reportgen import limits
from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import count, quoted, quoted_list
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import (
    MISSING,
    OPPOSITES,
    folded,
    identity,
    is_plain,
    natural_order,
    sorted_order,
    spelling,
)
from reportgen.options import Options
from reportgen.predictions import Codes


@dataclass(frozen=True)
class Classes:
    names: list[str]
    codes: dict[str, int]  # by `identity`; a label that is absent is missing
    notes: list[Note] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def answers(self) -> int:
        return len(self)

    def answer_name(self, code: int) -> str:
        return self.names[code] if code < len(self) else ""

    def encode(self, column: Column) -> Codes:
        """A missing label gets the code one past the last class."""
        codes, texts = column.coded
        lookup = [self.codes.get(identity(text), len(self)) for text in texts]
        return np.array(lookup, np.min_scalar_type(-len(self) - 2))[codes]

    def find(self, label: str) -> int | None:
        if identity(label) in self.codes:
            return self.codes[identity(label)]
        matches = {code for name, code in self.codes.items() if folded(name) == folded(label)}
        return matches.pop() if len(matches) == 1 else None

    def find_all(self, labels: Iterable[str]) -> list[int]:
        """The codes of those that are classes."""
        return [code for code in map(self.find, labels) if code is not None]

    @cached_property
    def by_position(self) -> list[int]:
        """The codes in the order that a nameless vector of scores has, which is not the order shown."""
        labels = {code: label for label, code in reversed(self.codes.items())}
        return sorted(labels, key=lambda code: sorted_order(labels[code]))

    @property
    def conventional_positive(self) -> int | None:
        """1 (beside 0 or -1), true, yes or positive."""
        labels = [folded(name) for name in self.names]
        positives = [code for code, label in enumerate(labels) if label in OPPOSITES]
        if len(labels) != 2 or len(positives) != 1:
            return None
        positive = positives[0]
        other = labels[1 - positive]
        is_numbering = labels[positive] == "1" and is_plain(other) and other not in ("0", "-1")  # as 1 and 2
        return None if is_numbering else positive


def collect_classes(
    truths: Sequence[Column], predictions: Sequence[Column], scored: Iterable[str], options: Options
) -> Classes:
    """`scored` are classes that have a score column, though perhaps no rows."""
    true, predicted = _spellings(truths), _spellings(predictions)
    labels = _without_missing(predicted | true, true, options)
    notes = _missing_as_class(labels)
    if not any(label in true for label in labels):
        raise InputError(f"{quoted(truths[0].name)} holds no labels: every cell is empty or missing.")
    alike: dict[str, list[str]] = defaultdict(list)
    for label in sorted(labels, key=lambda label: (label not in true, label)):
        alike[folded(label)].append(label)
    for label in scored:
        if not alike[folded(label)]:
            alike[folded(label)], labels[identity(label)] = [identity(label)], spelling(label)
    groups = []
    for same in alike.values():
        if len(same) == 1:
            groups.append(same)
        elif all(label in true and label in predicted for label in same):
            groups += [[label] for label in same]
            text = f"{quoted_list(same)} are each both true and predicted, so they are separate classes."
            notes.append(Note(text, "warning"))
        else:
            groups.append(same)
            if same[0] in true:  # other labels may be private
                notes.append(Note(f"{quoted_list(labels[label] for label in same)} are read as one class.", "info"))
    if len(groups) == 1:
        opposite = _opposite(labels[groups[0][0]])
        labels[identity(opposite)] = opposite
        groups.append([identity(opposite)])
    if len(groups) > limits.CLASSES:
        raise InputError(f"There are {count(len(groups))} classes; the limit is {count(limits.CLASSES)}.")
    groups.sort(key=lambda same: natural_order(labels[same[0]]))
    codes = {label: code for code, same in enumerate(groups) for label in same}
    return Classes([labels[same[0]] for same in groups], codes, notes[:10])


def _spellings(columns: Sequence[Column]) -> dict[str, str]:
    """How each label is shown, by its identity. Sorted, so that the order of rows plays no part."""
    texts = sorted({text for column in columns for text in column.coded.texts}, reverse=True)
    return {identity(text): spelling(text) for text in texts}


def _without_missing(labels: dict[str, str], true: dict[str, str], options: Options) -> dict[str, str]:
    declared = {"", *map(folded, options.missing)}
    labels = {label: shown for label, shown in labels.items() if folded(label) not in declared}
    doubtful = {label for label in labels if label.casefold() in MISSING}
    among_words = not all(is_plain(label) for label in labels if label in true and label not in doubtful)
    classes = {folded(label) for label in doubtful if label in true and among_words}
    return {label: shown for label, shown in labels.items() if label not in doubtful or folded(label) in classes}


def present(labels: Iterable[str], true: Iterable[str], options: Options) -> list[str]:
    """Those of the labels that do not mean 'missing', beside these true ones."""
    own, given = ({identity(text): spelling(text) for text in texts} for texts in (labels, true))
    return [shown for label, shown in _without_missing(own | given, given, options).items() if label in own]


def _missing_as_class(labels: dict[str, str]) -> list[Note]:
    return [
        Note(f"{quoted(shown)} is read as a class. If it marks a missing value, add --missing {shown!r}.", "warning")
        for label, shown in labels.items()
        if label.casefold() in MISSING and label != "-"
    ]


def _opposite(label: str) -> str:
    pairs = OPPOSITES | {"true": "false"}
    opposite = (pairs | {b: a for a, b in pairs.items()} | {"-1": "1"}).get(label.casefold())
    if opposite is None:
        raise InputError(
            f"Every true and predicted label is {quoted(label)}, so there is nothing to tell apart.",
            "Evaluate on rows of at least two classes.",
        )
    return opposite.upper() if label.isupper() else opposite.capitalize() if label.istitle() else opposite

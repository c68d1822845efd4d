"""The classes of a multilabel task."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reportgen import limits
from reportgen.errors import InputError
from reportgen.formatting import count
from reportgen.loader.roles.sets import ABSENT, labels_of, members
from reportgen.loader.tables.column import Column
from reportgen.loader.task.classes import Classes, collect_classes
from reportgen.options import Options
from reportgen.predictions import Codes, Mask


@dataclass(frozen=True, kw_only=True)
class LabelSets(Classes):
    """An answer is one of the sets that occur."""

    sets: Mask
    by_text: dict[str, int]

    @classmethod
    def of(
        cls, truths: Sequence[Column], predictions: Sequence[Column], declared: Iterable[str], options: Options
    ) -> LabelSets:
        def flattened(columns: Sequence[Column]) -> Column:
            return Column(truths[0].name, pa.array(sorted(labels_of(*columns)), pa.string()))

        classes = collect_classes([flattened(truths)], [flattened(predictions)], declared, options)
        texts = {text for column in (*truths, *predictions) for text in column.coded.texts} - {ABSENT}
        found = {text: frozenset(classes.find_all(members(text))) for text in texts}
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

"""From labels, however they are spelled, to the codes of the plan's classes."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from reportgen import limits
from reportgen.errors import InputError
from reportgen.formatting import count, quoted_list
from reportgen.loader.execute.answers import mentions_of, named_in, unwrappings
from reportgen.loader.plan import Misfit, Plan
from reportgen.loader.tables.cells import ABSENT, members
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import folded, identity, means_missing, sorted_order, tidy
from reportgen.loader.tables.table import Table
from reportgen.predictions import Codes, Mask


def digest(label: str) -> str:
    """How a plan spells a label that may be private."""
    return "sha256:" + hashlib.sha256(folded(label).encode()).hexdigest()[:16]


class Classes:
    sets: Mask | None = None

    def __init__(self, plan: Plan) -> None:
        self.plan, self.names = plan, plan.classes
        self._exact = {identity(name): code for code, name in enumerate(self.names)}
        for text, name in plan.spellings.items():
            if identity(name) not in self._exact:
                raise Misfit(f"The spelling {text!r} stands for {name!r}, which is no class.", field="spellings")
            self._exact[identity(text)] = self._exact[identity(name)]
        alike = defaultdict(set)
        for text, code in self._exact.items():
            alike[folded(text)].add(code)
        self._folded = {text: codes.pop() for text, codes in alike.items() if len(codes) == 1}
        self._missing = set(map(folded, plan.missing))

    def __len__(self) -> int:
        return len(self.names)

    @property
    def blank(self) -> int:
        """The code of a missing label: one past the last."""
        return len(self)

    def name(self, code: int) -> str:
        return self.names[code] if code < self.blank else ""

    @cached_property
    def by_position(self) -> list[int]:
        """The codes in the order of scikit-learn's `classes_`, which is not the order shown."""
        return sorted(range(len(self)), key=lambda code: sorted_order(self.names[code]))

    def find(self, label: str) -> int | None:
        return self._exact.get(identity(label), self._folded.get(folded(label)))

    def of_truth(self, text: str) -> int | None:
        """The code of a class, or one past the last for a missing label. None for anything else."""
        code = None if folded(text) in self._missing else self.find(text)
        return len(self) if code is None and (means_missing(text) or folded(text) in self._missing) else code

    def of_prediction(self, text: str) -> int | None:
        """The same, also through punctuation and markup, and under `answers = "named"` inside a sentence."""
        for inner in unwrappings(tidy(text)):
            if (code := self.of_truth(inner)) is not None:
                return code
        if self.plan.spellings and (code := self._exact.get(digest(text))) is not None:
            return code
        return self.named_in(text) if self.plan.answers == "named" else None

    def named_in(self, sentence: str) -> int | None:
        """The class that it names, if it names one alone and does not negate it."""
        found = named_in(sentence, self._mentions)
        codes = {
            code if (code := self.find(label)) is not None else self.find(label.replace(" ", "_")) for label in found
        }
        return codes.pop() if len(codes) == 1 else None

    @cached_property
    def _mentions(self) -> re.Pattern[str]:
        return mentions_of(self.names)

    def encode(self, column: Column, table: Table, is_prediction: bool = False) -> Codes:
        codes, texts = column.coded
        found = [self._code(text, is_prediction) for text in texts]
        if None in found and not (is_prediction and self.plan.answers):
            raise Misfit(
                f"{table.at(column, int((codes == found.index(None)).argmax()))} is no class.",
                f"The classes are {quoted_list(self.names)}.",
                field="classes",
            )
        lookup = [self.blank if code is None else code for code in found]
        return np.array(lookup, np.min_scalar_type(-self.blank - 2))[codes]

    def _code(self, text: str, is_prediction: bool) -> int | None:
        return self.of_prediction(text) if is_prediction else self.of_truth(text)


class LabelSets(Classes):
    """The classes of a multilabel task. A code stands for one of the sets that occur."""

    sets: Mask

    def __init__(self, plan: Plan, columns: Iterable[Column]) -> None:
        super().__init__(plan)
        texts = {text for column in columns for text in column.coded.texts} - {ABSENT}
        labels = {label: self.of_prediction(label) for label in {own for text in texts for own in members(text)}}
        known = {label: code for label, code in labels.items() if code is not None}
        found = {
            text: frozenset(known[label] for label in own) - {len(self)}
            for text in texts
            if known.keys() >= set(own := members(text))
        }
        distinct = {codes: index for index, codes in enumerate(sorted(set(found.values()), key=sorted))}
        self.sets = _membership(list(distinct), len(self))
        self._by_text = {text: distinct[codes] for text, codes in found.items()} | {ABSENT: len(distinct)}

    @property
    def blank(self) -> int:
        return len(self.sets)

    def name(self, code: int) -> str:
        return ", ".join(np.compress(self.sets[code], self.names)) if code < self.blank else ""

    def _code(self, text: str, is_prediction: bool) -> int | None:
        return self._by_text.get(text)


def _membership(sets: Sequence[frozenset[int]], classes: int) -> Mask:
    if len(sets) > limits.LABEL_SETS or len(sets) * classes > limits.ARRAY_BYTES / 2:
        raise InputError(
            f"There are {count(len(sets))} different sets of {count(classes)} labels; the limit is "
            f"{count(limits.LABEL_SETS)} sets, and {count(limits.ARRAY_BYTES / 2)} for sets times labels."
        )
    indicators = np.zeros((len(sets), classes), bool)
    for index, codes in enumerate(sets):
        indicators[index, list(codes)] = True
    return indicators

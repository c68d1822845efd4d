"""The shape of the problem."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
lazy from scipy import sparse

from reportgen.predictions import Codes, Floats, Mask, Predictions


@dataclass(frozen=True, eq=False)
class Task:
    """A row's outcome is a class or, in a multilabel task, one of `label_sets`."""

    classes: int
    positive: int | None = None
    label_sets: Mask | None = None
    has_given_shares: bool = False  # of the classes, which then are no matter of chance

    @classmethod
    def of(cls, predictions: Predictions) -> Task:
        has_given_shares = bool(predictions.design and predictions.design.test_prevalence)
        return cls(len(predictions.classes), predictions.positive, predictions.label_sets, has_given_shares)

    @property
    def kind(self) -> Literal["binary", "multiclass", "multilabel"]:
        return "multilabel" if self.label_sets is not None else "multiclass" if self.positive is None else "binary"

    @property
    def outcomes(self) -> int:
        """Also the code of a blank prediction."""
        return self.classes if self.label_sets is None else len(self.label_sets)

    @property
    def score_classes(self) -> list[int]:
        """The class behind each score column."""
        return list(range(self.classes)) if self.positive is None else [self.positive]

    @cached_property
    def membership(self) -> Any:
        """`label_sets` as a sparse matrix, with an empty last row for a blank prediction."""
        assert self.label_sets is not None
        return sparse.csr_array(np.vstack([self.label_sets, np.zeros(self.classes, bool)])).astype(float)

    def is_in(self, outcomes: Codes, label: int) -> Mask:
        return outcomes == label if self.label_sets is None else self.label_sets[:, label][outcomes]

    def classes_in(self, outcome: int) -> Mask:
        return np.arange(self.classes) == outcome if self.label_sets is None else self.label_sets[outcome]

    def differs(self, outcomes: Codes, classes: Mask) -> Mask:
        """Which of these outcomes are not exactly those classes."""
        same = classes if self.label_sets is None else (self.label_sets == classes).all(axis=1)
        return ~np.append(same, False)[outcomes]

    def by_class(self, by_outcome: Floats) -> Floats:
        return by_outcome if self.label_sets is None else by_outcome @ self.membership[:-1]

    def cell(self, *outcomes: Codes) -> Codes:
        """One key for a combination of outcomes."""
        keys = outcomes[0].astype(np.min_scalar_type(-((self.outcomes + 1) ** len(outcomes))))
        for more in outcomes[1:]:
            keys = keys * (self.outcomes + 1) + more
        return keys

    def outcomes_in(self, cells: Codes, depth: int) -> Codes:
        """The inverse of `cell`: one row per outcome."""
        return np.stack(np.unravel_index(cells, (self.outcomes + 1,) * depth))

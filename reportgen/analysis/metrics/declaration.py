"""What a metric declares. Its kind says what it needs: a confusion table, a ranking, or probabilities."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from msgspec.structs import replace

from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.table import Table
from reportgen.analysis.tallies.rows import RowFunction
from reportgen.evaluation import Average, Definition
from reportgen.predictions import Floats

AVERAGES: tuple[Average, ...] = ("macro", "micro", "weighted")


@dataclass(frozen=True, kw_only=True)
class Metric:
    key: str
    title: str
    family: Literal["overall", "class", "ranking", "probability"]
    synonyms: str = ""
    formula: str = ""  # for a label metric, in terms of TP, FP, FN and TN
    meaning: str = ""
    use: str = ""
    unit: Literal["share", "number"] = "share"
    higher_is_better: bool | None = True
    range: tuple[float, float] = (0, 1)
    undefined_when: str = ""
    can_lead: bool = True  # False where a constant rule gets the best possible value
    ranks_as: str | None = None  # the metric that puts models in the same order, and leads in its place
    in_parts: bool = True  # whether slices and folds have it, though it does not lead
    needs_large_classes: bool = False  # over many small ones, its interval covers too little
    minor: bool = False  # seldom needed, so a report folds it away
    average_of: str | None = None
    average: Average | None = None

    @property
    def sign(self) -> int:
        """Multiplied by this, higher is better."""
        return 1 if self.higher_is_better else -1

    @property
    def is_by_rows_right(self) -> bool:
        """Whether it tells only how many rows are right, which has an exact test."""
        return isinstance(self, LabelMetric) and self.depends_on == "rows right"

    def definition(self, **changes: str) -> Definition:
        """An average is explained by the metric that it averages."""
        facts = Definition(self.title, self.family, self.unit, self.higher_is_better, self.average_of)
        facts = replace(facts, average=self.average, minor=self.minor, by_rows_right=self.is_by_rows_right)
        words = {name: getattr(self, name) for name in ("synonyms", "formula", "meaning", "use")} | changes
        return facts if self.average_of else replace(facts, **words)


class Ratio(NamedTuple):
    part: Floats
    whole: Floats

    def quotient(self, undefined: float = math.nan) -> Floats:
        part, whole = np.broadcast_arrays(self.part, self.whole)
        return np.divide(part, whole, out=np.full(part.shape, undefined, float), where=whole > 0)


@dataclass(frozen=True, kw_only=True)
class LabelMetric(Metric):
    """One function gives the value, its resampled interval, and its value at every threshold.

    In the "class" family it gives a value per class.
    """

    ratio: Callable[[Table], Ratio]
    with_blanks: str | None = None  # the formula where BP positive and BN negative rows are blank, if that differs
    is_proportion: bool = False  # rows out of rows, which takes a Wilson interval
    # With "association", it equals a constant rule's in a binary task just when the predictions say nothing.
    # With "cells", it tells kinds of mistake apart, so any class may be the best constant answer.
    depends_on: Literal["rows right", "association", "table", "cells"] = "table"

    def __call__(self, counts: Table) -> Floats:
        return self.ratio(counts).quotient()


class Linearised(NamedTuple):
    """A value with each ranking cell's influence on it, which gives variances and covariances."""

    value: float
    influence: Floats
    excess: float = 0.0  # the value's expected overstatement


@dataclass(frozen=True, kw_only=True)
class RankingMetric(Metric):
    linearise: Callable[[Ranking], Linearised]
    chance: float | None = None  # the value of any uninformed score, if that is fixed. DeLong's test needs it.


@dataclass(frozen=True, kw_only=True)
class MeanMetric(Metric):
    """The mean of a number that each row has. The function returns None for rows that lack what it needs."""

    of_rows: RowFunction
    surprise: float | None  # the loss of a confident mistake, which a test set may lack; None for a proportion

"""Score columns as arrays, once their meaning is known."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from reportgen.loader.roles.family import Scale, values_of
from reportgen.loader.tables.table import Table
from reportgen.predictions import Codes, Floats, Rows


@dataclass(frozen=True)
class ScoreReading:
    """How one model's score columns become arrays."""

    columns: list[str]
    classes: list[int] | None  # the class of each value in a row; None for the confidence in the prediction
    scale: Scale
    exclusive: bool = True  # False where a row can have several labels

    def apply(self, rows: Rows, table: Table, classes: int, positive: int | None) -> Rows:
        values = values_of([table[name] for name in self.columns], table)
        if not np.isfinite(values).all():
            usable = np.isfinite(values) | (np.isneginf(values) & (self.scale == "logit") & (values.shape[1] > 1))
            values = np.where(usable.all(axis=1, keepdims=True), values, np.nan)
        chances = self._probabilities(values)
        if self.classes is None:
            assert chances is not None and rows.predicted is not None
            confidence = np.where(rows.predicted < classes, chances[:, 0], np.nan)
            if positive is None:
                return replace(rows, confidence=confidence)
            chances = np.where(rows.predicted == positive, confidence, _complement(confidence))[:, None]
            return replace(rows, scores=chances, probabilities=chances)
        if positive is None:
            given, least = (values, -1e300) if chances is None else (chances, 0)
            scores = _in_class_order(given, self.classes, classes, least)
            return replace(rows, scores=scores, probabilities=None if chances is None else scores)
        if positive not in self.classes:
            return replace(rows, scores=-values, probabilities=None if chances is None else _complement(chances))
        own = [self.classes.index(positive)]
        if self.scale == "logit" and chances is not None:
            margin = values if len(self.classes) == 1 else values[:, own] - values[:, [1 - own[0]]]
            return replace(rows, scores=np.clip(margin, -1e300, 1e300), probabilities=chances[:, own])
        scores = values if chances is None else chances
        scores = scores if len(self.classes) == 1 else scores[:, own]
        return replace(rows, scores=scores, probabilities=None if chances is None else scores)

    def largest(self, table: Table, precedence: list[int]) -> Codes:
        """The class with the largest score in each row. A tie goes by `precedence`, whatever the columns' order."""
        assert self.classes is not None
        order = np.argsort(np.argsort(precedence)[self.classes])
        values = values_of([table[name] for name in self.columns], table)[:, order]
        return np.asarray(np.take(self.classes, order)[values.argmax(axis=1)])

    def _probabilities(self, values: Floats) -> Floats | None:
        if self.scale == "rank":
            return None
        if self.scale == "percent":
            return (values / 100).round(15)
        if self.scale == "probability":
            return np.minimum(values, 1) if (values > 1).any() else values
        with np.errstate(invalid="ignore"):
            compete = self.exclusive and values.shape[1] > 1
            return special.softmax(values, axis=1) if compete else special.expit(values)


def _complement(probabilities: Floats) -> Floats:
    return (1 - probabilities).round(15)  # so that 1 - 0.9 is 0.1


def _in_class_order(values: Floats, owners: list[int], classes: int, least: float) -> Floats:
    if owners == list(range(classes)):
        return values
    ordered = np.full((len(values), classes), least, order="F") + 0 * values[:, :1]
    ordered[:, owners] = values
    return ordered

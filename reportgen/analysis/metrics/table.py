"""The confusion table that every metric of labels is a function of."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.analysis.task import Task
from reportgen.predictions import Codes, Floats, Mask


class Entries(NamedTuple):
    """The cells of a table that are not empty."""

    truth: Codes
    predicted: Codes
    weight: Floats  # with the cells on its last axis


@dataclass(frozen=True)
class Table:
    """The cells, and each class against the rest on the last axis. Any axes before it are draws, thresholds or rules.

    A blank prediction is wrong whichever way one looks: it is among its own class's `fn`, and is no
    class's `tn`. It is no class's `fp` either, since nothing was predicted.
    """

    entries: Entries
    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats
    blank: Floats

    def total(self, loss: Callable[[Codes, Codes], Floats]) -> Floats:
        """The sum over all rows of a function of the true and the predicted class."""
        return self.entries.weight @ loss(self.entries.truth, self.entries.predicted)

    def of_constant(self, chosen: Mask) -> Table:
        """The table of always predicting the chosen classes, on the same rows."""
        actual, others = self.actual, self.others
        entries = self.entries._replace(predicted=np.broadcast_to(chosen.argmax(), len(self.entries.truth)))
        counts = actual * chosen, others * chosen, actual * ~chosen, others * ~chosen
        return Table(entries, *counts, np.zeros(len(chosen)))

    @classmethod
    def of_binary(cls, tp: Floats, fp: Floats, actual: Floats, positive: int) -> Table:
        fn, tn = _less(actual[positive], tp), _less(actual[1 - positive], fp)

        def pair(for_positive: Floats, for_negative: Floats) -> Floats:
            both = [for_negative, for_positive] if positive else [for_positive, for_negative]
            return np.stack(both).T

        truth, predicted = np.array([[0, 0, 1, 1], [0, 1, 0, 1]]) ^ positive
        entries = Entries(truth, predicted, np.stack([tp, fn, fp, tn]).T)
        return cls(entries, pair(tp, tn), pair(fp, fn), pair(fn, fp), pair(tn, tp), np.zeros(2))

    @cached_property
    def actual(self) -> Floats:
        return self.tp + self.fn

    @cached_property
    def predicted(self) -> Floats:
        return self.tp + self.fp

    @cached_property
    def others(self) -> Floats:
        """The rows of every other class."""
        return self.tn + self.fp + (self.blank.sum(-1, keepdims=True) - self.blank)

    @cached_property
    def rows(self) -> Floats:
        return np.asarray(self.actual.sum(-1))

    @cached_property
    def right(self) -> Floats:
        return np.asarray(self.tp.sum(-1))

    @cached_property
    def commonest(self) -> Floats:
        """The rows with the most frequent true outcome."""
        return np.asarray(self.actual.max(-1))


@dataclass(frozen=True)
class SetTable(Table):
    """In a multilabel task the classes do not add up to the rows, so the totals are given."""

    totals: tuple[Floats, Floats, Floats]

    rows = cached_property(lambda self: self.totals[0])
    right = cached_property(lambda self: self.totals[1])
    commonest = cached_property(lambda self: self.totals[2])


def table_of_cells(truth: Codes, predicted: Codes, weight: Floats, task: Task) -> Table:
    """`weight` has the cells on its last axis."""
    right, blank = predicted == truth, predicted == task.outcomes
    actual, entries = sum_by(truth, weight, task.outcomes), Entries(truth, predicted, weight)
    if task.label_sets is not None:
        true, said = task.membership[truth], task.membership[predicted]
        rows, tp = weight.sum(-1), weight @ true.multiply(said)
        fp, fn = _less(weight @ said, tp), _less(weight @ true, tp)
        tn = _less(rows[..., None], tp + fp + fn)
        return SetTable(entries, tp, fp, fn, tn, np.zeros(task.classes), (rows, weight @ right, actual.max(-1)))
    mistaken = ~right & ~blank
    tp = sum_by(truth[right], weight[..., right], task.classes)
    fp = sum_by(predicted[mistaken], weight[..., mistaken], task.classes)
    unanswered = sum_by(truth[blank], weight[..., blank], task.classes) if blank.any() else np.zeros(task.classes)
    answered = actual - unanswered
    tn = _less(answered.sum(-1, keepdims=True), answered + fp)
    return Table(entries, tp, fp, _less(actual, tp), tn, unanswered)


def _less(whole: Floats, part: Floats) -> Floats:
    """A difference of sums of weights, without what rounding leaves of nothing."""
    rest = whole - part
    return np.where(rest > np.minimum(1e-12 * whole, 0.5), rest, 0)


def sum_by(codes: Codes, weight: Floats, size: int) -> Floats:
    if len(codes) * size <= 2**16:
        return weight @ (codes[:, None] == np.arange(size)).astype(float)
    rows = weight.reshape(-1, len(codes))
    return np.stack([np.bincount(codes, row, size) for row in rows], dtype=float).reshape(*weight.shape[:-1], size)

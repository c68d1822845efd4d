"""Each class against the rest: the four counts that every label metric is made of."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.analysis.task import Task
from reportgen.predictions import Codes, Floats, Mask


@dataclass(frozen=True)
class Counts:
    """The last axis is the class. Any axes before it are draws, thresholds or rules.

    A blank prediction is wrong whichever way one looks: it is among its own class's `fn`, and is no
    class's `tn`. It is no class's `fp` either, since nothing was predicted.
    """

    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats
    blank: Floats

    def of_constant(self, chosen: Mask) -> Counts:
        """The counts of always predicting the chosen classes, on the same rows."""
        actual, others = self.actual, self.others
        return Counts(actual * chosen, others * chosen, actual * ~chosen, others * ~chosen, np.zeros(len(chosen)))

    @classmethod
    def of_binary(cls, tp: Floats, fp: Floats, actual: Floats, positive: int) -> Counts:
        fn, tn = _less(actual[positive], tp), _less(actual[1 - positive], fp)

        def pair(for_positive: Floats, for_negative: Floats) -> Floats:
            both = [for_negative, for_positive] if positive else [for_positive, for_negative]
            return np.stack(both).T

        return cls(pair(tp, tn), pair(fp, fn), pair(fn, fp), pair(tn, tp), np.zeros(2))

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
        """The rows with the most frequent true answer."""
        return np.asarray(self.actual.max(-1))


@dataclass(frozen=True)
class SetCounts(Counts):
    """In a multilabel task the classes do not add up to the rows, so the totals are given."""

    totals: tuple[Floats, Floats, Floats]

    rows = cached_property(lambda self: self.totals[0])
    right = cached_property(lambda self: self.totals[1])
    commonest = cached_property(lambda self: self.totals[2])


def counts_of_cells(truth: Codes, predicted: Codes, mass: Floats, task: Task) -> Counts:
    """`mass` has the cells on its last axis."""
    right, blank = predicted == truth, predicted == task.answers
    actual = sum_by(truth, mass, task.answers)
    if task.label_sets is not None:
        true, said = task.membership[truth], task.membership[predicted]
        rows, tp = mass.sum(-1), mass @ true.multiply(said)
        fp, fn = _less(mass @ said, tp), _less(mass @ true, tp)
        tn = _less(rows[..., None], tp + fp + fn)
        return SetCounts(tp, fp, fn, tn, np.zeros(task.classes), (rows, mass @ right, actual.max(-1)))
    mistaken = ~right & ~blank
    tp = sum_by(truth[right], mass[..., right], task.classes)
    fp = sum_by(predicted[mistaken], mass[..., mistaken], task.classes)
    unanswered = sum_by(truth[blank], mass[..., blank], task.classes) if blank.any() else np.zeros(task.classes)
    answered = actual - unanswered
    tn = _less(answered.sum(-1, keepdims=True), answered + fp)
    return Counts(tp, fp, _less(actual, tp), tn, unanswered)


def _less(whole: Floats, part: Floats) -> Floats:
    """A difference of sums of weights, without what rounding leaves of nothing."""
    rest = whole - part
    return np.where(rest > np.minimum(1e-12 * whole, 0.5), rest, 0)


def sum_by(codes: Codes, mass: Floats, size: int) -> Floats:
    if len(codes) * size <= 2**16:
        return mass @ (codes[:, None] == np.arange(size)).astype(float)
    rows = mass.reshape(-1, len(codes))
    return np.stack([np.bincount(codes, row, size) for row in rows], dtype=float).reshape(*mass.shape[:-1], size)

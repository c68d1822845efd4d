"""Each class against the rest: the four counts that every label metric is made of."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.predictions import Codes, Floats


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

    @classmethod
    def of_margins(cls, tp: Floats, actual: Floats, predicted: Floats, blank: Floats) -> "Counts":
        answered = actual - blank
        tn = answered.sum(-1, keepdims=True) - answered - (predicted - tp)
        return cls(tp, predicted - tp, actual - tp, np.maximum(tn, 0), blank)

    @classmethod
    def of_cells(cls, truth: Codes, predicted: Codes, mass: Floats, classes: int) -> "Counts":
        """`mass` has the cells on its last axis."""
        right, blank = predicted == truth, predicted == classes
        return cls.of_margins(
            _sum_by(truth[right], mass[..., right], classes),
            _sum_by(truth, mass, classes),
            _sum_by(predicted[~blank], mass[..., ~blank], classes),
            _sum_by(truth[blank], mass[..., blank], classes),
        )

    @classmethod
    def of_constant(cls, label: int, actual: Floats) -> "Counts":
        """The counts of always predicting one class."""
        chosen = np.arange(actual.shape[-1]) == label
        return cls.of_margins(actual * chosen, actual, actual.sum(-1, keepdims=True) * chosen, 0 * actual)

    @classmethod
    def of_binary(cls, tp: Floats, fp: Floats, actual: Floats, positive: int) -> "Counts":
        fn, tn = actual[positive] - tp, actual[1 - positive] - fp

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


def _sum_by(labels: Codes, mass: Floats, classes: int) -> Floats:
    order = np.argsort(labels, kind="stable")
    present, starts = np.unique(labels[order], return_index=True)
    sums = np.zeros((*mass.shape[:-1], classes))
    sums[..., present] = np.add.reduceat(mass[..., order], starts, axis=-1)
    return sums

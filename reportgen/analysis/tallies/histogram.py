"""Weight by key, and scores by outcome: the sums that curves and confusion matrices are made of."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from reportgen.predictions import Floats, Mask

GRID_BITS = 13  # of a score's 52, kept on the grid
_DROPPED = (1 << (52 - GRID_BITS)) - 1


@final
@dataclass(frozen=True)
class Histogram:
    """The weight at each distinct key, in ascending order of key."""

    keys: NDArray[Any]
    weight: Floats

    @classmethod
    def of(cls, keys: NDArray[Any], weight: Floats | None = None) -> Histogram:
        if keys.dtype.kind == "i" and len(keys) and keys.max() < len(keys):  # counting beats sorting
            sums = np.bincount(keys, weight)
            return cls(np.flatnonzero(sums), sums[sums != 0].astype(float))
        if weight is None:  # a plain sort is several times quicker than an argsort
            return cls.of_sorted(np.sort(keys), None)
        order = np.argsort(keys, kind="stable")  # linear when joining sorted runs
        return cls.of_sorted(keys[order], weight[order])

    @classmethod
    def of_sorted(cls, keys: NDArray[Any], weight: Floats | None) -> Histogram:
        first = np.ones(len(keys), bool)
        np.not_equal(keys[1:], keys[:-1], out=first[1:])
        if first.all():  # weights that are all 1 take no memory
            return cls(keys, np.broadcast_to(1.0, len(keys)) if weight is None else weight)
        starts = np.flatnonzero(first)
        sums = np.diff(starts, append=len(keys)).astype(float) if weight is None else np.add.reduceat(weight, starts)
        return cls(keys[starts], sums)

    @classmethod
    def joined(cls, *parts: Histogram) -> Histogram:
        all_single = all(part.weight.strides == (0,) for part in parts)  # see `of_sorted`
        weight = None if all_single else np.concatenate([part.weight for part in parts])
        return cls.of(np.concatenate([part.keys for part in parts]), weight)

    def __add__(self, other: Histogram) -> Histogram:
        return self.joined(self, other)

    def __sub__(self, other: Histogram) -> Histogram:
        """Without a part of itself."""
        weight = np.array(self.weight)
        weight[np.searchsorted(self.keys, other.keys)] -= other.weight
        left = weight > 1e-9 * self.weight
        return Histogram(self.keys[left], weight[left])

    @cached_property
    def tail(self) -> Floats:
        """The weight from each key upwards, then a 0."""
        tail = np.zeros(len(self.weight) + 1)
        np.cumsum(self.weight[::-1], out=tail[-2::-1])
        return tail

    @property
    def total(self) -> float:
        return float(self.tail[0])

    def at_least(self, cuts: Floats) -> Floats:
        return self.tail[np.searchsorted(self.keys, cuts, "left")]


@final
@dataclass(frozen=True)
class Split:
    """The scores of the rows where an event happened, and of those where it did not.

    Past `most` distinct scores they are rounded down to a fixed grid. Whether that happens depends on
    all the rows together, and so not on how they were cut into batches.
    """

    positives: Histogram
    negatives: Histogram
    most: int
    on_grid: bool = False

    @classmethod
    def of(cls, scores: Floats, happened: Mask, weight: Floats | None, most: int) -> Split:
        sides = [Histogram.of(scores[side], None if weight is None else weight[side]) for side in (happened, ~happened)]
        return cls(sides[0], sides[1], most)._bounded()

    def __add__(self, other: Split) -> Split:
        a, b = (self.gridded(), other.gridded()) if self.on_grid or other.on_grid else (self, other)
        return Split(a.positives + b.positives, a.negatives + b.negatives, self.most, a.on_grid)._bounded()

    @property
    def sides(self) -> tuple[Histogram, Histogram]:
        return self.positives, self.negatives

    @property
    def total(self) -> float:
        return self.positives.total + self.negatives.total

    def _bounded(self) -> Split:
        return self.gridded() if sum(len(side.keys) for side in self.sides) > self.most else self

    def gridded(self) -> Split:
        if self.on_grid:
            return self
        sides = [Histogram.of_sorted(onto_grid(side.keys), side.weight) for side in self.sides]
        return Split(sides[0], sides[1], self.most, on_grid=True)


def onto_grid(scores: Floats) -> Floats:
    """Round down by dropping bits. Probabilities crowd at 1 as well as 0, so there the distance to 1 is rounded."""
    size = np.abs(scores)
    near_one = (size > 0.5) & (size < 1)
    bits = np.where(near_one, 1 - size, size).view(np.int64)
    bits += _DROPPED * (near_one != (scores < 0))
    rounded = (bits & ~_DROPPED).view(float)
    return np.copysign(np.where(near_one, 1 - rounded, rounded), scores)

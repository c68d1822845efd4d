"""What the loader hands to the analysis: coded labels and score arrays. Nothing here knows of files."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from reportgen.evaluation import Note, Source

Floats = NDArray[np.float64]
Codes = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Summable = TypeVar("Summable")


@dataclass(frozen=True)
class Rows:
    """One model's rows. A label is an index into the classes; one past the last is a blank prediction.

    `scores` and `probabilities` have one column, for the positive class, in a binary task and a column
    per class otherwise. A row without scores is NaN throughout. Ranking uses `scores`, because turning
    them into probabilities can round different scores to one value.
    """

    truth: Codes
    predicted: Codes | None = None
    scores: Floats | None = None
    probabilities: Floats | None = None
    confidence: Floats | None = None  # the probability given to the predicted class, beyond two classes
    counts: Floats | None = None  # how many rows each entry stands for; None means one

    def __len__(self) -> int:
        return len(self.truth)

    def __getitem__(self, rows: slice | Mask | Codes) -> Self:
        # Fields that are one array stay one array.
        arrays = {id(array): array for array in vars(self).values() if array is not None}
        taken = {key: array[rows] for key, array in arrays.items()}
        return replace(self, **{name: taken[id(array)] for name, array in vars(self).items() if array is not None})

    def where(self, keep: Mask) -> Self:
        return self if keep.all() else self[keep]


Batch = Sequence[Rows]  # one entry per model


@dataclass(frozen=True)
class Predictions:
    classes: tuple[str, ...]
    positive: int | None  # None unless the task is binary
    models: tuple[str, ...]
    batches: Sequence[Batch]
    paired: bool  # whether entry i is the same test row for every model
    sources: tuple[Source, ...] = ()
    notes: tuple[Note, ...] = ()
    arguments: tuple[str, ...] = ()  # the command line that reads these again, without absolute paths

    def total(self, summarise: Callable[[Batch], Summable]) -> Summable:
        """One pass over the rows. This is the only way the analysis sees them."""
        return reduce(operator.add, map(summarise, self.batches))


def batched(models: Batch, cells: int = 2**24) -> list[Batch]:
    """Cut whole models into batches, which bounds the temporary arrays of a pass."""
    width = sum(1 if rows.scores is None else rows.scores.shape[1] for rows in models)
    size = max(1, cells // width)
    starts = range(0, max(map(len, models)), size)
    return [[rows[start : start + size] for rows in models] for start in starts]

"""What the loader hands to the analysis: coded labels and score arrays. Nothing here knows of files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from reportgen.evaluation import Design, Note, Source, TestSet

Floats = NDArray[np.float64]
Codes = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


class Origins(Protocol):
    """Where rows came from."""

    def __getitem__(self, rows: slice | Mask | Codes) -> Origins: ...

    def describe(self, rows: Codes) -> list[tuple[int, list[str]]]:
        """Each row's number in its input, and its cells that --show asked for."""


@dataclass(frozen=True)
class Rows:
    """One model's rows.

    An outcome is the index of a class, or of a set of labels in a multilabel task. One past the last is
    a blank prediction. `scores` and `probabilities` have one column, for the positive class, in a binary
    task and a column per class otherwise; a row without scores is NaN throughout. Ranking uses `scores`,
    because turning them into probabilities can round different scores to one value.
    """

    truth: Codes
    predicted: Codes | None = None
    scores: Floats | None = None
    probabilities: Floats | None = None
    confidence: Floats | None = None  # the probability given to the predicted class, beyond two classes
    weight: Floats | None = None  # an entry's count times its weight; None means 1
    sample_weights: Floats | None = None
    clusters: Codes | None = None  # rows of one cluster are one piece of evidence; a cluster never spans batches
    strata: Codes | None = None  # a column per `Strata`: the index of the row's value, or -1
    origins: Origins | None = None
    keys: NDArray[np.uint64] | None = None  # a hash of each row's id or line, where thresholds are chosen
    group_keys: NDArray[np.uint64] | None = None  # the same of its group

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


class Batches(Protocol):
    def total[Total](self, summarise: Callable[[Batch], Total]) -> Total:
        """One pass over the rows: the sum of every batch's summary."""


@dataclass(frozen=True)
class Strata:
    """A column that divides the rows."""

    kind: Literal["slice", "fold", "repeat"]
    column: str
    values: tuple[str, ...]


@dataclass(frozen=True)
class Score:
    """How the input has a model's scores."""

    scale: Literal["probability", "logit", "percent", "rank"]
    of: str | None = None  # in a binary task, the class
    column: str | None = None  # and the column, if one alone gives the positive class's score
    is_flipped: bool = False  # it is the negative class's


@dataclass(frozen=True)
class Predictions:
    classes: tuple[str, ...]
    positive: int | None  # None unless the task is binary
    models: tuple[str, ...]
    batches: Batches  # the only way the analysis sees rows
    paired: bool  # whether entry i is the same test row for every model
    scores: tuple[Score | None, ...]  # by model
    class_shares: Floats  # of the weight, by outcome
    label_sets: Mask | None = None  # multilabel: the classes in each outcome
    strata: tuple[Strata, ...] = ()
    design: Design | None = None
    test_set: TestSet = TestSet("", "class counts")  # noqa: RUF009 - it is frozen
    sources: tuple[Source, ...] = ()
    notes: tuple[Note, ...] = ()
    arguments: tuple[str, ...] = ()  # the command line that reads these again, without absolute paths
    costs: Floats | None = None  # [actual, predicted]
    validation: Predictions | None = None  # other rows of these models, to choose thresholds on

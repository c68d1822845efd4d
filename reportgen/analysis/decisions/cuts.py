"""From scores to predictions: by a cut of each score column, or by the cheapest class."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from reportgen import limits
from reportgen.analysis.tallies.rows import Changed, scored
from reportgen.errors import InputError
from reportgen.formatting import count
from reportgen.passes import Summable
from reportgen.predictions import Batch, Codes, Floats, Mask, Predictions, Rows

PARTS = 10  # for cross-fitting


def cut_scores(rows: Rows) -> Floats:
    """What a threshold applies to."""
    scores = rows.scores if rows.probabilities is None else rows.probabilities
    assert scores is not None
    return scores


def parts_of(rows: Rows) -> Codes:
    """Each row's part for cross-fitting. A cluster stays whole, and how the input is read in batches plays no part."""
    if rows.clusters is not None:
        return np.random.default_rng(0).permutation(int(rows.clusters.max(initial=0)) + 1)[rows.clusters] % PARTS
    if rows.keys is None:
        raise InputError("A table of counts has no single rows to cross-fit a cut on.", "Add --validation INPUT.")
    return np.asarray(rows.keys % PARTS, np.int8)


def flags(cuts: Floats, rows: Rows) -> Mask:
    """`cuts` has a column for each of the scores, and one row or else one for each part."""
    return np.asarray(cut_scores(rows) >= (cuts if len(cuts) == 1 else cuts[parts_of(rows)]))


def cut_at(predictions: Predictions, cuts: Mapping[int, Floats]) -> Predictions:
    """With these models' predictions made anew."""
    if predictions.label_sets is None:
        change = partial(_as_classes, cuts, bool(predictions.positive))
        return replace(predictions, batches=Changed(predictions.batches, change))
    known, found = _packed(predictions.label_sets), predictions.batches.total(partial(_sets_at, cuts)).packed
    packed = np.r_[known, np.setdiff1d(np.concatenate(found), known)]
    labels = len(predictions.classes)
    if len(packed) > limits.LABEL_SETS or len(packed) * labels > limits.ARRAY_BYTES / 2:
        raise InputError(f"These thresholds give {count(len(packed))} different sets of labels, which is too many.")
    sets = np.unpackbits(packed.view(np.uint8).reshape(len(packed), -1), axis=1, count=labels).astype(bool)
    batches = Changed(predictions.batches, partial(_as_sets, cuts, packed, len(known)))
    return replace(predictions, batches=batches, label_sets=sets)


def at_least_cost(predictions: Predictions, models: list[int], costs: Floats) -> Predictions:
    return replace(predictions, batches=Changed(predictions.batches, partial(_cheapest, models, costs)))


def _answering(rows: Rows, outcomes: Any, blank: int) -> Rows:
    return replace(rows, predicted=np.where(scored(rows), outcomes, blank).astype(np.min_scalar_type(-blank - 2)))


def _as_classes(cuts: Mapping[int, Floats], is_second_positive: bool, batch: Batch) -> Batch:
    return [
        _answering(rows, flags(cuts[model], rows)[:, 0] == is_second_positive, 2) if model in cuts else rows
        for model, rows in enumerate(batch)
    ]


def _cheapest(models: list[int], costs: Floats, batch: Batch) -> Batch:
    return [
        _answering(rows, (cut_scores(rows) @ costs).argmin(axis=1), len(costs)) if model in models else rows
        for model, rows in enumerate(batch)
    ]


@dataclass(frozen=True)
class _Sets(Summable):
    packed: tuple[Any, ...]


def _packed(sets: Mask) -> Any:
    """Each set of labels as one value that sorts."""
    bits = np.ascontiguousarray(np.packbits(sets, axis=1))
    return bits.view(f"V{bits.shape[1]}").ravel()


def _sets_at(cuts: Mapping[int, Floats], batch: Batch) -> _Sets:
    return _Sets(tuple(np.unique(_packed(flags(own, batch[model]))) for model, own in cuts.items()))


def _as_sets(cuts: Mapping[int, Floats], packed: Any, old_blank: int, batch: Batch) -> Batch:
    order, blank = np.argsort(packed), len(packed)

    def changed(model: int, rows: Rows) -> Rows:
        if model in cuts:
            return _answering(rows, order[np.searchsorted(packed[order], _packed(flags(cuts[model], rows)))], blank)
        if rows.predicted is None:
            return rows
        return replace(rows, predicted=np.where(rows.predicted == old_blank, np.int32(blank), rows.predicted))

    return [changed(model, rows) for model, rows in enumerate(batch)]

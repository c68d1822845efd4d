"""Validation rows that are test rows too, on which a cut would flatter itself."""

from dataclasses import dataclass
from functools import partial
from typing import Any, final

import numpy as np

from reportgen.analysis.decisions.cuts import cut_scores
from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import counted, quoted
from reportgen.predictions import Batch, Codes, Floats, Predictions

WATCHED = 2**18  # rows: those with the smallest keys, which are the same ones in any two sets that share them
FEWEST_TELLING = 20  # scores that occur once
MOST_BY_CHANCE = 0.6  # of those, in both sets. Rounding alone brings it to 1/e at most.


@final
@dataclass(frozen=True)
class Sample:
    keys: Any
    truth: Codes  # a class, or a checksum of a set of labels
    scores: Floats
    groups: Any

    def __add__(self, other: Sample) -> Sample:
        return Sample(*(np.r_[a, b] for a, b in zip(vars(self).values(), vars(other).values(), strict=True))).bounded()

    def bounded(self) -> Sample:
        kept = np.argpartition(self.keys, WATCHED)[:WATCHED] if len(self.keys) > WATCHED else slice(None)
        return Sample(self.keys[kept], self.truth[kept], self.scores[kept], self.groups[kept])


def check_apart(test: Predictions, model: int, validation: Predictions, counterpart: int) -> list[Note]:
    """Shared groups get only a warning, since each file may number its own."""
    ours, theirs = (
        own.batches.total(partial(_sample, index, own.label_sets))
        for own, index in ((test, model), (validation, counterpart))
    )
    _, here, there = np.intersect1d(ours.keys, theirs.keys, return_indices=True)
    have_ids = test.test_set.basis == validation.test_set.basis == "ids and labels"
    # Ids may have been given anew to other rows, and then the labels do not all agree.
    if len(here) and np.array_equal(ours.truth[here], theirs.truth[there]):
        if have_ids:
            rows = counted(len(here), "id") if len(ours.keys) < WATCHED else "many ids"
            raise _refusal(f"they share {rows}, with the same labels", "If each file numbers its own, add --id none.")
        if np.array_equal(ours.scores[here], theirs.scores[there], equal_nan=True):
            raise _refusal("line by line, they have the same labels and scores")
    lone = sorted(map(_lone_scores, (ours, theirs)), key=len)
    if len(lone[0]) >= FEWEST_TELLING and np.isin(lone[0], lone[1]).mean() > MOST_BY_CHANCE:
        raise _refusal("most of their scores are the same")
    if not (group := test.design and test.design.group) or not np.isin(ours.groups, theirs.groups).any():
        return []
    text = f"Some values of {quoted(group)} are in both the validation and the test rows. If they are the same groups, "
    return [Note(f"{text}the chosen thresholds flatter the models.", "warning")]


def _sample(model: int, label_sets: Any, batch: Batch) -> Sample:
    rows = batch[model]
    truth = rows.truth if label_sets is None else label_sets[rows.truth] @ np.arange(1, label_sets.shape[1] + 1)
    keys = np.arange(len(rows), dtype=np.uint64) if rows.keys is None else rows.keys
    return Sample(keys, truth, cut_scores(rows)[:, 0], keys if rows.group_keys is None else rows.group_keys).bounded()


def _lone_scores(sample: Sample) -> Floats:
    scores, times = np.unique(sample.scores, return_counts=True)
    return np.asarray(scores[times == 1])


def _refusal(why: str, *more: str) -> InputError:
    advice = "A cut must be judged on other rows than chose it. Without validation rows, it is cross-fitted."
    return InputError(f"The validation rows are also test rows: {why}.", advice, *more)

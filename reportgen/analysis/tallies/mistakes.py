"""Short lists of wrong rows, which add up like any other tally."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, final

import numpy as np

from reportgen.analysis.task import Task
from reportgen.evaluation import Mistake
from reportgen.predictions import Codes, Floats, Mask, Rows

LISTED = 10


class Entry(NamedTuple):
    """Entries sort with the most confident first, and then by row."""

    doubt: float
    row: int
    actual: int
    predicted: int
    score: float | None
    shown: list[str]


@final
@dataclass(frozen=True)
class Shortlist:
    count: float
    kinds: list[list[Entry]]  # raw scores do not compare across false alarms and misses, so each has a list

    def __add__(self, other: Shortlist) -> Shortlist:
        kinds = [sorted(a + b)[: LISTED // len(self.kinds)] for a, b in zip(self.kinds, other.kinds, strict=True)]
        return Shortlist(self.count + other.count, kinds)

    def named(self, name_of: Callable[[int], str | None]) -> list[Mistake]:
        entries = [entry for kind in self.kinds for entry in kind]
        return [Mistake(e.row, name_of(e.actual) or "", name_of(e.predicted), e.score, e.shown) for e in entries]


def worst_mistakes(rows: Rows, task: Task) -> Shortlist | None:
    """The most confident ones, or the first where there are no scores."""
    if rows.predicted is None or rows.origins is None:
        return None
    wrong = np.flatnonzero(rows.predicted != rows.truth)
    outcomes = rows.predicted[wrong]
    if rows.confidence is not None:
        sure = rows.confidence[wrong]
    elif task.label_sets is not None and rows.probabilities is not None:  # of the surest of its wrong labels
        said = task.label_sets[np.minimum(outcomes, task.outcomes - 1)]
        sure = (np.abs(~said - rows.probabilities[wrong]) * (said != task.label_sets[rows.truth[wrong]])).max(axis=1)
    elif rows.scores is None or task.label_sets is not None:
        return Shortlist(len(wrong), [_entries(rows, wrong[:LISTED], None)])
    elif task.positive is None:
        sure = rows.scores[wrong, np.minimum(outcomes, task.classes - 1)]
    elif rows.probabilities is not None:
        sure = np.abs((outcomes != task.positive) - rows.probabilities[wrong, 0])
    else:
        alarms, scores = outcomes == task.positive, rows.scores[wrong, 0]
        kinds = [(alarms, 1), (~alarms, -1)]
        return Shortlist(len(wrong), [_entries(rows, wrong[k], scores[k], sign, LISTED // 2) for k, sign in kinds])
    return Shortlist(len(wrong), [_entries(rows, wrong, np.where(outcomes < task.outcomes, sure, np.nan))])


def shared_mistakes(rows: Rows, missed: Mask) -> Shortlist | None:
    if rows.origins is None:
        return None
    count = missed.sum() if rows.weight is None else rows.weight @ missed
    return Shortlist(float(count), [_entries(rows, np.flatnonzero(missed)[:LISTED], None)])


def _entries(rows: Rows, wrong: Codes, scores: Floats | None, sign: int = 1, most: int = LISTED) -> list[Entry]:
    assert rows.origins is not None and rows.predicted is not None
    scores = np.full(len(wrong), np.nan) if scores is None else scores
    doubt = np.nan_to_num(-sign * scores, nan=np.inf)
    top = np.flatnonzero(doubt <= np.partition(doubt, most)[most]) if len(doubt) > most else np.arange(len(doubt))
    top = top[np.argsort(doubt[top], kind="stable")[:most]]
    return sorted(
        Entry(
            float(doubt[i]),
            number,
            int(rows.truth[wrong[i]]),
            int(rows.predicted[wrong[i]]),
            None if np.isnan(scores[i]) else float(scores[i]),
            shown,
        )
        for i, (number, shown) in zip(top, rows.origins.describe(wrong[top]), strict=True)
    )

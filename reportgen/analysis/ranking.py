"""How the rows of one class rank among the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.analysis.tally import Histogram, Split
from reportgen.predictions import Codes, Floats, Mask


@dataclass(frozen=True)
class Ranking:
    """Only the order of scores matters, so negatives are counted between the positives' scores.

    That sorts every row into a cell: a negative in the gap below a cut (or above the last), a negative
    tied with a cut, or a positive at a cut. Arrays over the cells follow that order.
    """

    cuts: Floats  # the distinct scores of the positives, ascending
    hits: Floats  # positives at each cut
    tp: Floats  # positives at or above it
    fp: Floats  # negatives at or above it
    tied: Floats  # negatives at it
    positives: float
    negatives: float

    @classmethod
    def of(cls, splits: Sequence[Split]) -> "Ranking":
        """Several splits are pooled, as in a micro average."""
        parts = [split.positives for split in splits]
        positives = Histogram.joined(*parts) if len(parts) > 1 else parts[0]
        cuts = positives.keys
        fp, above = np.zeros(len(cuts)), np.zeros(len(cuts))
        for split in splits:
            fp += split.negatives.at_least(cuts)
            above += split.negatives.above(cuts)
        negatives = sum(split.negatives.total for split in splits)
        return cls(cuts, positives.mass, positives.tail[:-1], fp, fp - above, positives.total, negatives)

    @property
    def smaller_side(self) -> float:
        return min(self.positives, self.negatives)

    @cached_property
    def mass(self) -> Floats:
        gaps = np.r_[self.negatives, self.fp - self.tied] - np.r_[self.fp, 0]
        return np.concatenate([gaps, self.tied, self.hits])

    def cell(self, scores: Floats, positive: Mask) -> Codes:
        # Sorted look-ups stay in the cache, which repays the sort once the cuts outgrow it.
        order = np.argsort(scores) if len(self.cuts) > 50_000 else slice(None)
        place = np.empty(len(scores), np.intp)
        place[order] = np.searchsorted(self.cuts, scores[order])
        at_cut = self.cuts.take(place, mode="clip") == scores
        return place + at_cut * (len(self.cuts) + 1) + positive * len(self.cuts)

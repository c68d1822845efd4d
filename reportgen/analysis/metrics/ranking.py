"""How the rows of one class rank among the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.analysis.tallies.histogram import Histogram, Split, onto_grid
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
    cluster: tuple[float, float]  # the weight of one cluster, among positives and among negatives
    on_grid: bool

    @classmethod
    def of(cls, splits: Sequence[Split], cluster: tuple[float, float] = (1, 1)) -> Ranking:
        """Several splits are pooled, as in a micro average."""
        on_grid = any(split.on_grid for split in splits)
        splits = [split.gridded() for split in splits] if on_grid else splits
        parts = [split.positives for split in splits]
        positives = Histogram.joined(*parts) if len(parts) > 1 else parts[0]
        cuts = positives.keys
        fp, tied = np.zeros(len(cuts)), np.zeros(len(cuts))
        for others in (split.negatives for split in splits):
            place = np.searchsorted(others.keys, cuts)
            fp += others.tail[place]
            at_cut = np.flatnonzero(others.keys.take(place, mode="clip") == cuts)
            tied[at_cut] += others.weight[place[at_cut]]
        negatives = sum(split.negatives.total for split in splits)
        return cls(cuts, positives.weight, positives.tail[:-1], fp, tied, positives.total, negatives, cluster, on_grid)

    def without(self, splits: Sequence[Split]) -> Ranking:
        """Of the other rows. Only its values hold: it is quick, as it keeps the cuts and sorts nothing."""
        tp, fp, hits, tied = (np.array(own) for own in (self.tp, self.fp, self.hits, self.tied))
        for split in (own.gridded() if self.on_grid else own for own in splits):
            for side, tail, at_cut in zip(split.sides, (tp, fp), (hits, tied), strict=True):
                below = np.searchsorted(self.cuts, side.keys, "right") - 1  # the highest cut that a score reaches
                weights = np.bincount(below + 1, side.weight, len(self.cuts) + 1)[1:]
                tail -= np.cumsum(weights[::-1])[::-1]
                is_at = self.cuts[below] == side.keys
                at_cut[below[is_at]] -= side.weight[is_at]
        positives, negatives = (sum(own.sides[side].total for own in splits) for side in (0, 1))
        kept = hits > 1e-9 * self.hits
        arrays = self.cuts[kept], hits[kept], tp[kept], np.maximum(fp[kept], 0), tied[kept]
        return Ranking(*arrays, self.positives - positives, self.negatives - negatives, self.cluster, self.on_grid)

    @property
    def smaller_side(self) -> float:
        """In clusters."""
        return min(self.positives / self.cluster[0], self.negatives / self.cluster[1])

    @cached_property
    def tie_factor(self) -> float:
        """What ties leave of a rank's variance. Those among negatives alone are ignored, which is safe."""
        shares = (self.hits + self.tied) / (self.positives + self.negatives)
        return max(1 - float(shares @ shares**2), 0)

    def error_bounds(self) -> tuple[float, float]:
        """The most that the order within ties could move ROC AUC, and average precision."""
        before = self.tp - self.hits
        best, worst = self.tp / (self.tp + self.fp - self.tied), before / np.maximum(before + self.fp, 1e-300)
        auc = self.hits @ self.tied / (2 * self.positives * self.negatives)
        return float(auc), float(self.hits @ (best - np.where(self.fp > 0, worst, 1)) / self.positives)

    def variance(self, influence: Floats) -> float:
        """For plain rows: the sum of every row's squared influence."""
        gaps = np.r_[self.negatives, self.fp - self.tied]
        gaps[:-1] -= self.fp
        parts = np.split(influence, [len(gaps), len(gaps) + len(self.cuts)])
        weights = (gaps, self.tied, self.hits)
        return sum(float(np.einsum("i,i,i", weight, part, part)) for weight, part in zip(weights, parts, strict=True))

    def cell(self, scores: Floats, positive: Mask) -> Codes:
        scores = onto_grid(scores) if self.on_grid else scores
        # Sorted look-ups stay in the cache, which repays the sort once the cuts outgrow it.
        order = np.argsort(scores) if len(self.cuts) > 50_000 else slice(None)
        place = np.empty(len(scores), np.intp)
        place[order] = np.searchsorted(self.cuts, scores[order])
        at_cut = self.cuts.take(place, mode="clip") == scores
        return place + at_cut * (len(self.cuts) + 1) + positive * len(self.cuts)

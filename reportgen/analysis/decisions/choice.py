"""Choosing a cut of a score, from how many rows of each class lie above each candidate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Decimal

import numpy as np
from scipy import special

from reportgen.analysis.metrics.declaration import LabelMetric
from reportgen.analysis.metrics.labels import SELECTION_RATE
from reportgen.analysis.metrics.table import Table
from reportgen.analysis.tallies.histogram import Histogram, Split
from reportgen.predictions import Floats

RISK = 0.1  # that new rows miss a target
# A share of the flagged rows can clear its bound by luck at any of many cuts, so each gets less. Set by simulation.
RISK_AT_EACH_CUT = 0.05
STEPS = 1000  # a class with more distinct scores has about twice this many candidates
POSITIVE = 1  # in these tables


@dataclass(frozen=True)
class Choice:
    cuts: Floats  # ascending; the last one flags no row
    flagged: Floats  # [side, cut], with the positives first
    typical: tuple[float, float] = (1, 1)  # the weight of one cluster, on each side

    @classmethod
    def of(cls, splits: Sequence[Split], typical: tuple[float, float]) -> Choice:
        cuts = np.unique(np.concatenate([_candidates(side) for split in splits for side in split.sides]))
        cuts = np.r_[cuts, above(float(cuts[-1]))]
        return cls(cuts, np.sum([_flagged(split, cuts) for split in splits], axis=0), typical)

    def without(self, part: Split) -> Choice:
        return replace(self, flagged=np.maximum(self.flagged - _flagged(part, self.cuts), 0))

    @property
    def table(self) -> Table:
        return Table.of_binary(self.flagged[0], self.flagged[1], self.flagged[::-1, 0], POSITIVE)

    @property
    def clusters(self) -> Floats:
        """On each side."""
        return np.asarray(self.flagged[:, 0] / self.typical)

    def best(self, metric: LabelMetric) -> float:
        merit = np.nan_to_num(np.round(metric.sign * metric(self.table), 12), nan=-np.inf)
        return float(self.cuts[np.flatnonzero(merit == merit.max())[-1]])

    def flagging(self, share: float) -> float:
        """As many rows as that share allows."""
        return float(self.cuts[np.argmax(SELECTION_RATE.ratio(self.table).quotient()[:, POSITIVE] <= share + 1e-12)])

    def promising(self, rate: LabelMetric, target: float) -> float | None:
        """The boldest cut at which Clopper and Pearson's bound reaches the target. None if there is no such cut."""
        part, whole = rate.ratio(self.table)
        right, target = (part, target) if rate.higher_is_better else (whole - part, 1 - target)
        side = side_of(rate)
        cluster, risk = (max(self.typical), RISK_AT_EACH_CUT) if side is None else (self.typical[side], RISK)
        hopeful = np.flatnonzero(right > target * whole)
        right, wrong = right[hopeful] / cluster, np.maximum(whole - right, 0)[hopeful] / cluster
        safe = hopeful[special.betainc(right, wrong + 1, target) <= risk]
        gains_by_flagging = side == 0 or (side is None and whole[0] < whole[-1])
        return float(self.cuts[safe[-1 if gains_by_flagging else 0]]) if len(safe) else None


def side_of(rate: LabelMetric) -> int | None:
    """The side whose rows a rate is a share of: 0 for the positives. None for a share of flagged or cleared rows."""
    if rate.depends_on == "association":
        return None
    one_positive = Table.of_binary(np.ones(1), np.zeros(1), np.array([0.0, 1.0]), POSITIVE)
    return int(not rate.ratio(one_positive).whole[0])


def rows_to_promise(rate: LabelMetric, target: float) -> int:
    """With fewer, even a cut that makes no mistake promises too little."""
    return math.ceil(math.log(RISK) / math.log(target if rate.higher_is_better else 1 - target))


def _flagged(split: Split, cuts: Floats) -> Floats:
    return np.stack([side.at_least(cuts) for side in split.sides])


def _candidates(side: Histogram) -> Floats:
    """Evenly by rank, and more finely at both ends, where strict targets lie."""
    if (size := len(side.keys)) <= 2 * STEPS:
        return side.keys
    near_end = np.geomspace(1, size, STEPS // 2) - 1
    return side.keys[np.unique(np.r_[np.linspace(0, size - 1, STEPS), near_end, size - 1 - near_end].astype(int))]


def plain(cut: float, splits: Sequence[Split]) -> float:
    """The shortest number that cuts the rows in the same place."""
    below = [side.keys[: np.searchsorted(side.keys, cut)][-1:] for split in splits for side in split.sides]
    return short(cut, float(np.concatenate(below).max(initial=-np.inf)))


def above(highest: float) -> float:
    """A short number that flags no row. Above a probability, it is a probability too if it can be."""
    if 0 <= highest < 1:
        return short(min(1.0, highest * 1.1 + 1e-9), highest)
    return short(highest + (abs(highest) / 10 or 1), highest)


def short(value: float, floor: float) -> float:
    """The number with the fewest digits, two at least, in (floor, value]."""
    exact = Decimal(repr(float(value)))
    for exponent in range(exact.adjusted() - 1, exact.adjusted() - 17, -1):
        if (candidate := float(exact.quantize(Decimal(1).scaleb(exponent), ROUND_FLOOR))) > floor:
            return candidate
    return value

"""How well one column follows another, for deciding what a column means. No metric of a report comes from here."""

from typing import NamedTuple

import numpy as np

from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import folded
from reportgen.predictions import Floats, Mask

AGREEMENT = 0.8  # how well a score must order a model's predictions to be taken for that model's
SAMPLE = 50_000  # rows of each side


def concordance(scores: Floats, chosen: Mask) -> float:
    """How often a chosen row outscores one that is not. NaN if there are none of either."""
    high, low = _sorted_sample(scores, chosen), _sorted_sample(scores, ~chosen)
    if not len(high) or not len(low):
        return float("nan")
    beaten = np.searchsorted(low, high, "left") + np.searchsorted(low, high, "right")
    return float(beaten.mean() / 2 / len(low))


def _sorted_sample(scores: Floats, side: Mask) -> Floats:
    """Every so many rows, but all of a small side."""
    step = np.count_nonzero(side) // SAMPLE + 1
    sample = scores[::step][side[::step]]
    return np.sort(sample[np.isfinite(sample)])


def follows_a_cut(confidence: Floats, chosen: Mask) -> bool:
    """Whether it can be the probability of the predicted one of two classes, at some threshold, and nothing simpler.

    At a threshold t, one class is predicted with at least t, and the other with at least 1 - t.
    """
    if not 0 < concordance(confidence, chosen) < 1:
        return False
    return bool(np.nanmin(confidence[chosen]) + np.nanmin(confidence[~chosen]) >= 1 - 1e-3)


def is_confidence_in(score: Column, predicted: Column) -> bool:
    if score.numbers is None or not score.in_unit_range or len(predicted.labels) != 2:
        return False
    return follows_a_cut(score.numbers, predicted.is_among({min(predicted.labels)}))


class Skill(NamedTuple):
    """How far an output is from chance: 0 at chance, 1 if it is perfect."""

    value: float
    error: float  # its standard error by chance alone

    @classmethod
    def of_scores(cls, scores: Floats, own: Mask) -> Skill:
        """Twice the ROC AUC, less one."""
        pairs = int(own.sum()) * int((~own).sum())
        return cls(2 * concordance(scores, own) - 1, float(np.sqrt((len(own) + 1) / 3 / pairs))) if pairs else NO_SKILL

    @classmethod
    def of_labels(cls, predicted: Column, truth: Column) -> Skill:
        """Cohen's kappa."""
        shares = [_shares(column) for column in (predicted, truth)]
        chance = sum(share * shares[1].get(label, 0) for label, share in shares[0].items())
        if chance > 1 - 1e-9:
            return NO_SKILL
        value = (predicted.agrees_with(truth).mean() - chance) / (1 - chance)
        return cls(float(value), float(np.sqrt(max(chance, 0.1) / (1 - chance) / len(truth))))

    @property
    def is_poor(self) -> bool:
        """No better than chance, or hardly."""
        return self.value < max(0.1, min(2 * self.error, 0.3))

    def is_above(self, other: Skill) -> bool:
        return self.value >= max(0.5, other.value + 3 * self.error, other.value + 0.1)

    def is_far_above(self, other: Skill, rivals: int = 1) -> bool:
        """Beyond what the best of so many rivals would reach by luck."""
        return self.value >= max(0.5, other.value + 0.4, self.error * np.sqrt(2 * np.log(100 * rivals)))


NO_SKILL = Skill(0.0, float("inf"))


def _shares(column: Column) -> dict[str, float]:
    codes, texts = column.respelled(folded).coded
    return dict(zip(texts, np.bincount(codes) / len(codes), strict=True))

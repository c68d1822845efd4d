"""How well a score orders rows, for deciding what a column means. No metric comes from here."""

import numpy as np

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

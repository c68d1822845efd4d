"""ROC and precision-recall curves, thinned so that their size does not grow with the rows."""

import numpy as np

from reportgen.analysis.metrics.ranking import Ranking
from reportgen.evaluation import Curve, Curves
from reportgen.predictions import Codes, Floats


def curve(x: Floats, y: Floats) -> Curve:
    """Six significant digits are more than a figure can show."""
    return Curve(*([float(f"{value:.6g}") for value in axis] for axis in (x, y)))


def curves_of(r: Ranking, points: int) -> Curves:
    kept = _spaced(r.tp[::-1] / r.positives + r.fp[::-1] / r.negatives, points)
    tp, fp, hits, tied = (values[::-1][kept] for values in (r.tp, r.fp, r.hits, r.tied))
    # Each cut is two corners: just above its score, and at it. Ties draw a slope between them.
    fpr = np.r_[0, np.stack([fp - tied, fp], 1).ravel(), r.negatives] / r.negatives
    tpr = np.r_[0, np.stack([tp - hits, tp], 1).ravel(), r.positives] / r.positives
    # Precision holds back to the previous recall, so the area drawn is the average precision.
    recall = np.stack([tp - hits, tp], 1).ravel() / r.positives
    return Curves(_without_straight_runs(fpr, tpr), _without_straight_runs(recall, np.repeat(tp / (tp + fp), 2)))


def _spaced(distance: Floats, points: int) -> Codes:
    """Evenly along the curve, with both ends of every long jump."""
    if len(distance) <= points:
        return np.arange(len(distance))
    after = np.searchsorted(distance, np.linspace(distance[0], distance[-1], points))
    jumped = after[distance[after] - distance[np.maximum(after - 1, 0)] > 2 / points]
    return np.unique(np.r_[after, jumped - 1])


def _without_straight_runs(x: Floats, y: Floats) -> Curve:
    inside = (x[:-2] == x[1:-1]) & (x[1:-1] == x[2:]) | (y[:-2] == y[1:-1]) & (y[1:-1] == y[2:])
    keep = np.r_[True, ~inside, True]
    return curve(x[keep], y[keep])

"""Whether probabilities mean what they say: reliability bins, ECE, slope and intercept."""

import math
from dataclasses import dataclass
from typing import NamedTuple, final

import numpy as np
from scipy import special

from reportgen.analysis.metrics.scores import CALIBRATION_INTERCEPT, CALIBRATION_SLOPE, ECE
from reportgen.analysis.stats.intervals import Uncertain, proportion, wald, z_score
from reportgen.analysis.tallies.histogram import Histogram, Split
from reportgen.analysis.tallies.rows import CERTAIN_LOGIT, EPSILON
from reportgen.evaluation import Calibration, CalibrationBin, Diagnosis, Estimate, Metrics
from reportgen.predictions import Floats, Mask

EDGES = np.arange(11) / 10
# Pooling probabilities this close in logit moves a fitted coefficient by about 1e-6.
FINE_EDGES = np.unique(special.expit(np.arange(-36, 36, 1 / 128)))
# Trouble can be ruled out only where the intervals are narrower than these.
VAGUE_SLOPE, VAGUE_INTERCEPT = 1.0, 1.5
ROUNDING = 0.005  # what a probability of 0 may stand for, when it is written with two decimals


class Effects(NamedTuple):
    """Design effects. A bin may hold only heavy rows, so its own is at least that of a typical row."""

    level: float = 1
    slope: float = 1
    bins: float = 1


def calibrate(forecasts: Split, binary: bool, effects: Effects, alpha: float) -> tuple[Calibration, Metrics]:
    effect = effects.bins
    (hits, hit_sum), (misses, miss_sum) = (_binned(side, EDGES[1:-1]) for side in forecasts.sides)
    rows, stated = hits + misses, hit_sum + miss_sum
    filled = np.flatnonzero(rows)
    bins = [
        CalibrationBin(
            float(EDGES[i]),
            float(EDGES[i + 1]),
            float(rows[i]),
            float(stated[i] / rows[i]),
            proportion(hits[i] / rows[i], rows[i] / effect).estimate(alpha),
        )
        for i in filled
    ]
    ece = _ece(*(sums[filled] / effect for sums in (rows, hits, stated)))
    points = _Points.of(forecasts, effects.level)
    slope, intercept = points.without_certainties().fit(effects.slope / effects.level)
    found = {ECE: ece, CALIBRATION_SLOPE: slope, CALIBRATION_INTERCEPT: intercept}
    metrics = {
        metric.key: value.estimate(alpha) if value else Estimate.undefined(metric.undefined_when)
        for metric, value in found.items()
    }
    diagnoses = _diagnose(points, ece, slope, intercept, binary, alpha)
    certain, wrong = (round(weight * effects.level, 9) for weight in points.certainties())
    ratio = _observed_over_expected(float(hits.sum()), float(stated.sum()), float(rows.sum()), effects.level, alpha)
    return Calibration(bins, diagnoses, certain, wrong, *ratio), metrics


def _observed_over_expected(
    seen: float, forecast: float, rows: float, effect: float, alpha: float
) -> tuple[Estimate | None, bool]:
    """For the rarer side, where a few points can be a factor of ten; and whether that is the event's absence."""
    if of_absence := seen + forecast > rows:
        seen, forecast = rows - seen, rows - forecast
    share = proportion(seen / rows, rows / effect).estimate(alpha).defined
    if share is None or max(seen, forecast) < 1e-9 * rows:
        return None, of_absence
    return Estimate.around(*(own / max(forecast / rows, 1e-12) for own in share)), of_absence


def _binned(side: Histogram, edges: Floats) -> tuple[Floats, Floats]:
    """Rows, and the sum of their probabilities, per bin. A bin holds its upper edge, as in scikit-learn."""
    starts = np.r_[0, np.searchsorted(side.keys, edges, "right")]
    filled = np.diff(starts, append=len(side.keys)) > 0
    rows, sums = np.zeros(len(starts)), np.zeros(len(starts))
    rows[filled] = np.add.reduceat(side.weight, starts[filled])
    sums[filled] = np.add.reduceat(side.weight * side.keys, starts[filled])
    return rows, sums


def _ece(rows: Floats, hits: Floats, stated: Floats) -> Uncertain:
    """Noise adds to each bin's gap whichever way it falls, so the lower end allows for that."""
    total, gaps = rows.sum(), np.abs(hits - stated)
    observed, mean = (hits + 1) / (rows + 2), stated / rows
    noise = np.sqrt(rows * np.maximum(observed * (1 - observed), mean * (1 - mean)))
    inflation = float(noise @ np.exp(-0.5 * np.maximum(gaps / noise - 1, 0) ** 2)) * math.sqrt(2 / math.pi)
    value = float(gaps.sum() / total)
    spread = math.sqrt(float(noise @ noise) + max(float((gaps**2 / rows).sum()) - value**2 * total, 0))

    def bounds(alpha: float) -> tuple[float, float]:
        margin = z_score(alpha) * spread / total
        return max(value - margin - inflation / total, 0), min(value + margin, 1)

    return Uncertain(value, bounds)


@final
@dataclass(frozen=True)
class _Points:
    """The forecasts on the logit scale, with their outcomes and what they weigh in plain rows."""

    logits: Floats
    outcome: Mask
    weight: Floats

    @classmethod
    def of(cls, forecasts: Split, effect: float) -> _Points:
        (hits, hit_logits), (misses, miss_logits) = map(_pooled_logits, forecasts.sides)
        weight = np.r_[hits, misses] / effect
        return cls(np.r_[hit_logits, miss_logits], np.arange(len(weight)) < len(hits), weight)

    @property
    def certain(self) -> Mask:
        return np.abs(self.logits) > CERTAIN_LOGIT

    def without_certainties(self) -> _Points:
        """Clipped, the logits of 0 and 1 would outweigh all others in a fit."""
        kept = ~self.certain
        return _Points(self.logits[kept], self.outcome[kept], self.weight[kept])

    def fit(self, slope_effect: float) -> tuple[Uncertain | None, Uncertain | None]:
        """The slope of a logistic regression of the outcome on its logit, and the intercept with that slope at 1."""
        logits, outcome, ones = self.logits, self.outcome, np.ones(len(self.weight))
        if outcome.all() or not outcome.any():
            return None, None
        separated = self._clearance(outcome) >= -1e-9 or self._clearance(~outcome) >= -1e-9
        slope = (
            None
            if separated
            else _logistic(np.stack([ones, logits], 1), 0 * logits, outcome, self.weight / slope_effect)
        )
        return slope, _logistic(ones[:, None], logits, outcome, self.weight)

    def certainties(self) -> tuple[float, float]:
        """The weight with a probability of 0 or 1, and how much of it is wrong."""
        wrong = self.certain & (self.outcome != (self.logits > 0))
        return float(self.weight @ self.certain), float(self.weight @ wrong)

    def surplus(self) -> Uncertain:
        """Events seen less events forecast. Unlike the intercept, it stays sound at probabilities of 0 and 1."""
        stated = special.expit(self.logits)
        residual = self.outcome - stated
        variance = max(self.weight @ residual**2, self.weight @ (stated * (1 - stated)))
        return wald(float(self.weight @ residual), float(variance))

    def is_inverted(self, alpha: float) -> bool:
        """Every event lies below every other row, too often for chance. No slope can be fitted to that."""
        fewer = min(self.weight @ self.outcome, self.weight @ ~self.outcome)
        return bool(2 ** (1 - fewer) < alpha and self._clearance(~self.outcome) > 1e-9)

    def _clearance(self, upper: Mask) -> float:
        return float(self.logits[upper].min() - self.logits[~upper].max())


def _pooled_logits(side: Histogram) -> tuple[Floats, Floats]:
    rows, sums = (
        _binned(side, FINE_EDGES) if len(side.keys) > len(FINE_EDGES) else (side.weight, side.weight * side.keys)
    )
    filled = rows > 0
    return rows[filled], special.logit(np.clip(sums[filled] / rows[filled], EPSILON, 1 - EPSILON))


def _logistic(design: Floats, offset: Floats, outcome: Mask, weight: Floats) -> Uncertain | None:
    """The last coefficient, by damped Newton steps. None if they do not settle."""
    signs = np.where(outcome, 1.0, -1.0)

    def loss(coefficients: Floats) -> float:
        return float(weight @ np.logaddexp(0, -signs * (design @ coefficients + offset)))

    coefficients = np.zeros(design.shape[1])
    for _ in range(200):
        wrong = special.expit(-signs * (design @ coefficients + offset))
        inverse = np.linalg.pinv((design.T * (weight * wrong * (1 - wrong))) @ design)
        step = inverse @ (design.T @ (weight * signs * wrong))
        if np.abs(step).max() < 1e-8:
            # The sandwich variance holds where the fitted curve is the wrong shape; take the larger.
            sandwich = inverse @ (design.T * (weight * wrong**2)) @ design @ inverse
            variance = float(max(inverse[-1, -1], sandwich[-1, -1]))
            return wald(float(coefficients[-1] + step[-1]), variance) if variance > 0 else None
        step /= max(np.abs(step).max() / (5 + np.abs(coefficients).max()), 1)
        current = loss(coefficients)
        while loss(coefficients + step) > current * (1 + 1e-12):
            step /= 2
        coefficients = coefficients + step
    return None


def _diagnose(
    points: _Points, ece: Uncertain, slope: Uncertain | None, intercept: Uncertain | None, binary: bool, alpha: float
) -> list[Diagnosis]:
    """Three looks at one question share its alpha."""
    undefined = Estimate.undefined("")
    shape, level = (fit.estimate(alpha / 3) if fit else undefined for fit in (slope, intercept))
    if shape.is_below(0) or points.is_inverted(alpha / 3):
        return ["reversed"]
    levels = [points.surplus().estimate(alpha / 3), *([level] if intercept else [])]
    too_high, too_low = all(e.is_below(0) for e in levels), all(e.is_above(0) for e in levels)
    signs: dict[Diagnosis, bool]
    if binary:
        signs = {
            "over_estimates": too_high,
            "under_estimates": too_low,
            "over_confident": shape.is_below(1),
            "under_confident": shape.is_above(1),
        }
    else:  # the probability is a confidence, so its level is what over- and under-confident mean
        signs = {"over_confident": too_high, "under_confident": too_low}
    certain, wrong = points.certainties()
    signs["wrongly_certain"] = bool(
        wrong and proportion(wrong / certain, certain).estimate(alpha / 3).is_above(ROUNDING)
    )
    if found := [diagnosis for diagnosis, seen in signs.items() if seen]:
        return found
    if shape.is_below(1) or shape.is_above(1) or ece.estimate(alpha / 3).is_above(0):
        return ["uneven"]
    widths = [np.ptp(fit.bounds(alpha)) if fit else None for fit in (slope, intercept)]
    if widths[1] is None or widths[1] > VAGUE_INTERCEPT or (widths[0] or 0) > VAGUE_SLOPE:
        return ["too_few_rows"]
    # The page shows each interval at the full alpha, and must not say that all is well beside one that disagrees.
    shown = [(fit.estimate(alpha), ideal) for fit, ideal in ((slope, 1), (intercept, 0), (ece, 0)) if fit]
    return ["borderline" if any(e.is_above(ideal) or e.is_below(ideal) for e, ideal in shown) else "no_sign_of_trouble"]

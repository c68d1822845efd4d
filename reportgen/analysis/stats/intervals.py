"""Interval methods. docs/methods.md says why each was chosen, and how well it covers."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reportgen.evaluation import Estimate
from reportgen.predictions import Floats

SMALLEST_P = sys.float_info.min  # a p-value is never 0
Bounds = Callable[[float], tuple[float, float]]  # from alpha to an interval


@dataclass(frozen=True)
class Uncertain:
    """A value whose interval can be had at any level, which also yields a test."""

    value: float
    bounds: Bounds
    excess: float = 0  # the bias that the lower end allows for

    def estimate(self, alpha: float) -> Estimate:
        return Estimate.around(self.value, *self.bounds(alpha))

    def p_value(self) -> float:
        """The alpha at which the interval just reaches 0, down to 1e-15."""
        low, high = math.log(1e-15), 0.0
        for _ in range(30):
            middle = (low + high) / 2
            start, end = self.bounds(math.exp(middle))
            low, high = (middle, high) if start <= 0 <= end else (low, middle)
        return math.exp(high)


def z_score(alpha: float) -> float:
    return -float(special.ndtri(alpha / 2))


def normal_p(z: float) -> float:
    return max(math.erfc(abs(z) / math.sqrt(2)), SMALLEST_P)


def wald(value: float, variance: float) -> Uncertain:
    def bounds(alpha: float) -> tuple[float, float]:
        margin = z_score(alpha) * math.sqrt(variance)
        return value - margin, value + margin

    return Uncertain(value, bounds)


def wilson(part: ArrayLike, whole: ArrayLike, alpha: float) -> tuple[Floats, Floats]:
    part, whole, z = np.asarray(part, float), np.asarray(whole, float), z_score(alpha)
    spread = np.divide(part * (whole - part), whole, out=np.zeros_like(part), where=whole > 0)
    centre, margin = part + z * z / 2, z * np.sqrt(np.maximum(spread, 0) + z * z / 4)
    low, high = (centre - margin) / (whole + z * z), (centre + margin) / (whole + z * z)
    return np.where(part > 0, np.maximum(low, 0), 0), np.where(part < whole, np.minimum(high, 1), 1)


def proportion(share: float, rows: float) -> Uncertain:
    def bounds(alpha: float) -> tuple[float, float]:
        low, high = wilson(share * rows, rows, alpha)
        return float(low), float(high)

    return Uncertain(share, bounds)


def logit_interval(value: float, variance: float, rows: float, excess: float = 0) -> Uncertain:
    """For a value in [0, 1]. At either end the variance is 0, and the number of `rows` bounds it.

    `excess` is how much the value is expected to overstate; the lower end makes room for it.
    """
    at_an_end = not 1e-15 < value < 1 - 1e-15

    def bounds(alpha: float) -> tuple[float, float]:
        if at_an_end:
            nearest = (alpha / 2) ** (1 / rows)
            return (nearest, 1.0) if value > 0.5 else (0.0, 1 - nearest)
        margin = z_score(alpha) * math.sqrt(variance) / (value * (1 - value))
        low, high = special.expit(special.logit(value) + np.array([-margin, margin]))
        return max(low - excess, 0.0), high

    return Uncertain(value, bounds, 0 if at_an_end else excess)


def gamma_interval(mean: float, variance: float, rows: float, unseen: float, most: float) -> Uncertain:
    """For the mean of a skewed loss. The upper end allows for one more row, with the loss `unseen`."""
    total, spread = mean * rows, variance * rows * rows / max(rows - 1, 1)

    def quantile(total: float, variance: float, inverse: np.ufunc, tail: float) -> float:
        if variance <= (1e-9 * total) ** 2:
            return total / rows
        return float(inverse(total * total / variance, tail)) * variance / total / rows

    def bounds(alpha: float) -> tuple[float, float]:
        low = quantile(total, spread, special.gammaincinv, alpha / 2)
        high = quantile(total + unseen, spread + unseen**2, special.gammainccinv, alpha / 2)
        return low, min(high, most)

    return Uncertain(mean, bounds)


def difference(a: Uncertain, b: Uncertain, correlation: float) -> Uncertain:
    """Zou and Donner's MOVER: a - b from the two intervals, which keeps their skew. Bias is added apart."""

    def margin(one: float, other: float) -> float:
        return math.sqrt(max(one * one + other * other - 2 * correlation * one * other, 0))

    def bounds(alpha: float) -> tuple[float, float]:
        (a_low, a_high), (b_low, b_high) = a.bounds(alpha), b.bounds(alpha)
        below = margin(max(a.value - a.excess - a_low, 0), max(b_high - b.value, 0)) + max(a.excess - b.excess, 0)
        above = margin(max(a_high - a.value, 0), max(b.value - b.excess - b_low, 0)) + max(b.excess - a.excess, 0)
        return a.value - b.value - below, a.value - b.value + above

    return Uncertain(a.value - b.value, bounds)


def bonett_price(only_a: float, only_b: float, rows: float, alpha: float) -> Estimate:
    """For a difference of two shares of the same rows, from the rows that count for one alone."""
    a, b = (only_a + 1) / (rows + 2), (only_b + 1) / (rows + 2)
    low, high = wald(a - b, (a + b - (a - b) ** 2) / (rows + 2)).bounds(alpha)
    return Estimate.around((only_a - only_b) / rows, max(low, -1), min(high, 1))

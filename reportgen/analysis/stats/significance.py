"""Exact tests, Holm's correction, and how many rows an open question would take."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reportgen.analysis.stats.intervals import SMALLEST_P, z_score
from reportgen.predictions import Floats

POWER = 0.8


def binomial_tail(successes: ArrayLike, trials: ArrayLike, chance: float) -> Floats:
    """The probability of at least this many successes."""
    successes, trials = np.asarray(successes, float), np.asarray(trials, float)
    tail = special.betainc(np.where(successes > 0, successes, 1), trials - successes + 1, chance)
    return np.where(successes > 0, np.maximum(tail, SMALLEST_P), 1.0)


def mcnemar(only_a: ArrayLike, only_b: ArrayLike) -> Floats:
    """The exact two-sided test, from the rows that only one side gets right."""
    return np.minimum(2 * binomial_tail(np.maximum(only_a, only_b), np.add(only_a, only_b), 0.5), 1.0)


def fisher_greater(part: float, whole: float, other_part: float, other_whole: float) -> float:
    """Fisher's exact one-sided test that the first share is the larger."""
    a, n, b, m = round(part), round(whole), round(other_part), round(other_whole)
    if a * m <= b * n:
        return 1.0

    def log_choose(total: int, chosen: Floats | int) -> Floats:
        return special.gammaln(total + 1) - special.gammaln(chosen + 1) - special.gammaln(total - chosen + 1)

    # Terms further than ten standard deviations into the tail add nothing.
    tail = np.arange(a, min(n, a + b, a + 50 + 10 * math.isqrt(a)) + 1, dtype=float)
    terms = log_choose(n, tail) + log_choose(m, a + b - tail) - log_choose(n + m, a + b)
    return float(np.clip(np.exp(terms).sum(), SMALLEST_P, 1))


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    scaled = np.take(p_values, order) * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return [float(p) for p in adjusted]


def mcnemar_z(only_a: float, only_b: float) -> float:
    return abs(only_a - only_b) / math.sqrt(only_a + only_b) if abs(only_a - only_b) > 1e-9 else 0.0


def rows_to_settle(rows: float, z: float, alpha: float) -> int | None:
    """The size of a test set that would show a gap as large as the one seen, four times in five."""
    if z < 1e-6:
        return None
    needed = rows * max(((z_score(alpha) + special.ndtri(POWER)) / z) ** 2, 1.5)
    step = 10 ** max(math.floor(math.log10(needed)) - 1, 0)
    return int(math.ceil(needed / step) * step)

"""Units of evidence. Weighted, grouped or repeated rows carry less of it than their number suggests.

A design effect is the factor by which that inflates a variance. Mass divided by it counts as plain rows.
"""

from dataclasses import dataclass
from typing import final

import numpy as np
from scipy import special

from reportgen.analysis.stats.intervals import z_score
from reportgen.passes import Summable
from reportgen.predictions import Codes, Floats, Rows

BUCKETS = 1000  # more units than this are pooled, which still estimates a variance well
LONE = 1.5  # fewer units show no spread of their own, so the most there can be is assumed


def sums_by(codes: Codes, values: Floats | None, size: int = 0) -> Floats:
    return np.bincount(codes, values, size).astype(float, copy=False)


def per_unit(values: Floats, rows: Rows) -> Floats:
    """Sums whose squares add up to a variance, and whose products add up to a covariance."""
    if rows.units is not None:
        offset = rows.units.min() if len(rows) else 0
        return sums_by(rows.units - offset, values if rows.mass is None else values * rows.mass)
    if rows.mass is None:
        return values
    return values * np.sqrt(rows.mass if rows.weights is None else rows.mass * rows.weights)


@final
@dataclass(frozen=True)
class Units(Summable):
    mass: Floats  # by answer
    squares: Floats  # the same, with each unit's mass squared
    all_squares: float  # with a unit's answers taken together
    row_squares: float

    @classmethod
    def of(cls, rows: Rows, answers: int) -> Units | None:
        """None for plain rows."""
        if rows.units is None and rows.weights is None:
            return None
        mass = np.ones(len(rows)) if rows.mass is None else rows.mass
        squares = mass if rows.weights is None else mass * rows.weights
        by_answer = sums_by(rows.truth, squares, answers)
        if rows.units is not None:
            pairs, index = np.unique(rows.units.astype(np.int64) * answers + rows.truth, return_inverse=True)
            by_answer = sums_by(pairs % answers, sums_by(index, mass) ** 2, answers)
        whole = per_unit(np.ones(len(rows)), rows)
        return cls(sums_by(rows.truth, mass, answers), by_answer, float(whole @ whole), float(squares.sum()))

    @property
    def typical(self) -> float:
        """The mass of the unit that a row is typically in."""
        return self.all_squares / float(self.mass.sum())

    @property
    def typical_row(self) -> float:
        return self.row_squares / float(self.mass.sum())

    @property
    def typical_by_answer(self) -> Floats:
        return np.divide(self.squares, self.mass, out=np.full(len(self.mass), self.typical), where=self.mass > 0)

    @property
    def effective(self) -> float:
        """Kish's effective number of units."""
        return float(self.mass.sum()) / self.typical

    def allowance(self, alpha: float) -> float:
        """For a variance that is itself estimated from few units: Student's t in place of the normal."""
        freedom = max(min(self.effective, BUCKETS) - 1, 1)
        return float(special.stdtrit(freedom, alpha / 2) / z_score(alpha)) ** 2 * (freedom + 1) / freedom


@dataclass(frozen=True)
class Moments:
    """Sums over a number that each row has, such as its loss."""

    by_answer: Floats
    squares: float
    largest: float
    of_units: Floats  # the products of each unit's sum and mass: sum², sum × mass, mass²

    @classmethod
    def of(cls, values: Floats, rows: Rows, answers: int) -> Moments:
        weighted = values if rows.mass is None else values * rows.mass
        of_units = np.zeros(3)
        if rows.units is not None or rows.weights is not None:
            sums, masses = per_unit(values, rows), per_unit(np.ones(len(rows)), rows)
            of_units = np.array([sums @ sums, sums @ masses, masses @ masses])
        by_answer = sums_by(rows.truth, weighted, answers)
        return cls(by_answer, float(weighted @ values), float(values.max(initial=0)), of_units)

    def __add__(self, other: Moments) -> Moments:
        largest, of_units = max(self.largest, other.largest), self.of_units + other.of_units
        return Moments(self.by_answer + other.by_answer, self.squares + other.squares, largest, of_units)

    @property
    def total(self) -> float:
        return float(self.by_answer.sum())

    def design_effect(self, mass: float, units: Units | None, alpha: float) -> float:
        if units is None:
            return 1
        mean = self.total / mass
        plain, actual = self.squares - mean * self.total, float(self.of_units @ [1, -2 * mean, mean * mean])
        if plain <= 1e-12 * self.squares or units.effective < LONE:
            return units.typical
        return max(actual / plain * units.allowance(alpha), units.typical_row)

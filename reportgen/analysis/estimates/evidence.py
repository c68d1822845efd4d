"""How much a table of confusion cells proves: design effects, and Dirichlet draws over the cells.

The cost of the draws follows the number of cells, not of rows.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import final

import numpy as np

from reportgen.analysis.metrics.counts import Counts, counts_of_cells, sum_by
from reportgen.analysis.tallies.tally import Cells
from reportgen.analysis.tallies.units import BUCKETS, Units
from reportgen.analysis.task import Task
from reportgen.predictions import Codes, Floats, Mask

SEED = 0
BLOCK = 2**18  # numbers drawn at a time
Shares = tuple[Floats, Floats | float, Floats]  # mass that counts for, mass that counts against, and all in question


@final
class Evidence:
    def __init__(self, cells: Cells, units: Units | None, task: Task, alpha: float, models: int = 1) -> None:
        self.cells, self.units, self.task, self.alpha = cells, units, task, alpha
        self.mass = cells.mass.mass
        self.answers = task.answers_in(cells.mass.keys, models + 1)  # the truth, then each model's prediction

    @cached_property
    def counts(self) -> Counts:
        return self.counts_of(self.mass)

    @cached_property
    def actual(self) -> Floats:
        """The mass of each true answer."""
        return sum_by(self.answers[0], self.mass, self.task.answers)

    def mass_of(self, part: Evidence) -> Floats:
        """The mass that some of these rows have in each cell."""
        mass = np.zeros(len(self.mass))
        mass[np.searchsorted(self.cells.mass.keys, part.cells.mass.keys)] = part.mass
        return mass

    def counts_of(self, mass: Floats, model: int = 0) -> Counts:
        return counts_of_cells(self.answers[0], self.answers[model + 1], mass, self.task)

    def design_effect(self, shares_of: Callable[[Floats], Shares]) -> Floats:
        """For a share of rows, or a difference of two. `shares_of` sums masses whose last axis is the cell."""
        if self.units is None:
            return np.ones(())
        plus, minus, whole = shares_of(self.mass)
        whole = np.maximum(whole, 1e-300)
        mean = (plus - minus) / whole
        plus2, minus2, whole2 = shares_of(self._squares)
        row = np.where(whole2 > 0, whole2 / whole, 1)  # Kish's effect
        if self._by_unit is None:
            unit, allowance = row, 1.0
            spread = plus2 + minus2 - 2 * mean * (plus2 - minus2) + mean**2 * whole2
        else:
            pluses, minuses, wholes = shares_of(self._by_unit)
            unit = np.clip((wholes**2).sum(0) / whole, row, np.maximum(self.units.typical, row))
            spread, allowance = ((pluses - minuses - mean * wholes) ** 2).sum(0), self.units.allowance(self.alpha)
        # Half an imagined unit whose rows all go one way: few errors cannot show that errors do not cluster.
        plain = plus + minus - mean**2 * whole
        return np.maximum((spread * allowance + unit**2 / 2) / (plain + unit / 2), row)

    def units_in(self, cells: Mask | None = None) -> float:
        """Kish's effective number of the units that have rows in these cells, or in any."""
        chosen = np.ones(len(self.mass), bool) if cells is None else cells
        squares = self._squares @ chosen if self._by_unit is None else ((self._by_unit @ chosen) ** 2).sum()
        return float((self.mass @ chosen) ** 2 / squares) if squares else 0.0

    def resample(self, statistic: Callable[..., Floats], prior: float = 1) -> Floats:
        """Draws of a statistic of one `Counts` per model, on its last axis.

        Every metric is a ratio, so gamma draws serve without being normalised.
        """
        imagined = _imagined_cells(np.unique(self.answers[0]), self.task, len(self.answers) - 1)
        truth, *predictions = np.hstack([self.answers, imagined])
        shape = np.full(imagined.shape[1], prior * len(self.answers) / imagined.shape[1])
        scale = 1 if self.units is None else self.units.typical_by_answer[imagined[0]]
        rng = np.random.default_rng(SEED)
        draws = []
        for size in _blocks(len(truth) + self.task.classes):
            mass = np.hstack([self._draw(rng, size), scale * rng.standard_gamma(shape, (size, len(shape)))])
            draws.append(statistic(*(counts_of_cells(truth, p, mass, self.task) for p in predictions)))
        return np.concatenate(draws, axis=-1)

    def subsample(self, statistic: Callable[[Counts], Floats], rows: int, seen: Floats, mix: Floats) -> Floats:
        """Draws of a statistic on this many rows, with `mix` for their true answers.

        Each answer's rows fall into its cells at rates that are drawn too, from the counts in `seen`.
        """
        rng, truth = np.random.default_rng(SEED), self.answers[0]
        shape = seen + 1 / np.bincount(truth)[truth]
        draws = []
        for size in _blocks(len(seen) + self.task.answers, budget=1_000_000, most=20_000):
            rates = rng.standard_gamma(shape, (size, len(shape))) + 1e-300
            shares = rates * (mix / mix.sum())[truth] / sum_by(truth, rates, self.task.answers)[:, truth]
            draws.append(statistic(self.counts_of(rng.multinomial(rows, shares * (1 - 1e-12)).astype(float))))
        return np.concatenate(draws)

    def resample_classes(self, statistic: Callable[[Counts], Floats], effect: Floats) -> Floats:
        """Draws of a per-class statistic, with each class as its own two-by-two table: (..., draws, class)."""
        c = self.counts
        shape = np.stack([c.tp, c.fp, c.fn])[:, None] / effect + 0.5
        rng = np.random.default_rng(SEED)
        draws = []
        for size in _blocks(shape.size):
            tp, fp, fn = rng.standard_gamma(shape, (3, size, shape.shape[-1]))
            draws.append(statistic(replace(c, tp=tp, fp=fp, fn=fn)))
        return np.concatenate(draws, axis=-2)

    def _draw(self, rng: np.random.Generator, size: int) -> Floats:
        if self.units is None:
            return rng.standard_gamma(self.mass, (size, len(self.mass)))
        allowance = self.units.allowance(self.alpha)
        if self._by_unit is not None:  # each unit is drawn whole
            return rng.gamma(1 / allowance, allowance, (size, len(self._by_unit))) @ self._by_unit
        scale = allowance * self._squares / self.mass
        return scale * rng.standard_gamma(self.mass / scale, (size, len(scale)))

    @cached_property
    def _squares(self) -> Floats:
        if self.cells.squares is None:
            return self.mass
        squares = np.full(len(self.mass), 1e-300)
        squares[np.searchsorted(self.cells.mass.keys, self.cells.squares.keys)] = self.cells.squares.mass
        return squares

    @cached_property
    def _by_unit(self) -> Floats | None:
        """Mass by unit and cell. With many cells, more units share a bucket."""
        if self.cells.by_unit is None:
            return None
        cell, bucket = np.divmod(self.cells.by_unit.keys, BUCKETS)
        most = max(4_000_000 // (len(self.mass) + self.task.classes), 100)
        bucket = np.unique(bucket % most, return_inverse=True)[1]
        table = np.zeros((bucket.max() + 1, len(self.mass)))
        np.add.at(table, (bucket, np.searchsorted(self.cells.mass.keys, cell)), self.cells.by_unit.mass)
        return table


def _blocks(cells: int, budget: int = 400_000, most: int = 2000) -> Iterator[int]:
    """Many cells make a statistic nearly normal, and then fewer draws find its tails."""
    draws, size = int(np.clip(budget // cells, 400, most)), max(BLOCK // cells, 1)
    return (min(size, draws - start) for start in range(0, draws, size))


def _imagined_cells(true_answers: Codes, task: Task, models: int) -> Codes:
    """The prior: a row that every model gets right, and one per model that it alone gets wrong.

    Each is spread over the true answers. Without them a perfect model's interval would be a point.
    """
    wrong = np.roll(true_answers, 1) if len(true_answers) > 1 else (true_answers + 1) % max(task.answers, 2)
    cells = np.tile(true_answers, (models + 1, models + 1, 1))  # whose answer, kind of row, true answer
    for model in range(1, models + 1):
        cells[model, model] = wrong
    return cells.reshape(models + 1, -1)

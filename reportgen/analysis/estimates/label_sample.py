"""How much a table of confusion cells proves: design effects, and Dirichlet draws over the cells.

The cost of the draws follows the number of cells, not of rows.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import final

import numpy as np

from reportgen.analysis.metrics.table import Table, sum_by, table_of_cells
from reportgen.analysis.tallies.clusters import BUCKETS, Clusters, allowance_for_uneven, design_effect
from reportgen.analysis.tallies.tally import Cells
from reportgen.analysis.task import Task
from reportgen.predictions import Codes, Floats, Mask

SEED, DRAWS = 0, 2000
BLOCK = 2**18  # numbers drawn at a time
Shares = tuple[Floats, Floats | float, Floats]  # the weight for, the weight against, and all in question


@final
class LabelSample:
    def __init__(self, cells: Cells, clusters: Clusters | None, task: Task, alpha: float, models: int = 1) -> None:
        self.cells, self.clusters, self.task, self.alpha = cells, clusters, task, alpha
        self.weight = cells.weight.weight
        self.outcomes = task.outcomes_in(cells.weight.keys, models + 1)  # the truth, then each model's prediction

    @cached_property
    def table(self) -> Table:
        return self.table_of(self.weight)

    @cached_property
    def actual(self) -> Floats:
        """The weight of each true outcome."""
        return sum_by(self.outcomes[0], self.weight, self.task.outcomes)

    def weight_of(self, part: LabelSample) -> Floats:
        """The weight that some of these rows have in each cell."""
        weight = np.zeros(len(self.weight))
        weight[np.searchsorted(self.cells.weight.keys, part.cells.weight.keys)] = part.weight
        return weight

    def table_of(self, weight: Floats, model: int = 0) -> Table:
        return table_of_cells(self.outcomes[0], self.outcomes[model + 1], weight, self.task)

    def design_effect(self, shares_of: Callable[[Floats], Shares], of_predicted: bool = False) -> Floats:
        """For a share of rows, or a difference of two. `shares_of` sums weights whose last axis is the cell.

        A share `of_predicted` rows could have taken in any row, so a mistake that is yet unseen may be a heavy one.
        """
        if self.clusters is None:
            return np.ones(())
        plus, minus, whole = shares_of(self.weight)
        whole = np.maximum(whole, 1e-300)
        mean = (plus - minus) / whole
        plus2, minus2, whole2 = shares_of(self._squares)
        row, plain = np.where(whole2 > 0, whole2 / whole, 1), plus + minus - mean**2 * whole
        row = np.maximum(row, self.clusters.typical_row * of_predicted)
        spread = plus2 + minus2 - 2 * mean * (plus2 - minus2) + mean**2 * whole2
        if self._by_cluster is None:
            uneven = allowance_for_uneven(whole, whole2, shares_of(self._fourths)[2], self.alpha)
            return design_effect(spread * uneven, plain, row)
        effect = design_effect(spread, plain, row)
        pluses, minuses, wholes = shares_of(self._by_cluster)
        cluster = np.clip((wholes**2).sum(0) / whole, row, np.maximum(self.clusters.typical, row))
        spread = ((pluses - minuses - mean * wholes) ** 2).sum(0) * self.clusters.allowance(self.alpha)
        return np.maximum(design_effect(spread, plain, cluster), effect)

    def clusters_in(self, cells: Mask | None = None) -> float:
        """Kish's effective number of the clusters that have rows in these cells, or in any."""
        chosen = np.ones(len(self.weight), bool) if cells is None else cells
        squares = self._squares @ chosen if self._by_cluster is None else ((self._by_cluster @ chosen) ** 2).sum()
        return float((self.weight @ chosen) ** 2 / squares) if squares else 0.0

    def resample(self, statistic: Callable[..., Floats], prior: float = 1) -> Floats:
        """Draws of a statistic of one `Table` per model, on its last axis.

        Every metric is a ratio, so gamma draws serve without being normalised.
        """
        added = _prior_cells(np.unique(self.outcomes[0]), self.task, len(self.outcomes) - 1)
        truth, *predictions = np.hstack([self.outcomes, added])
        shape = np.full(added.shape[1], prior * len(self.outcomes) / added.shape[1])
        scale = 1 if self.clusters is None else self.clusters.typical_by_outcome[added[0]]
        rng = np.random.default_rng(SEED)
        draws: list[Floats] = []
        for size in _blocks(len(truth) + self.task.classes):
            weight = np.hstack(
                [
                    self._draw(rng, size, sum(own.shape[-1] for own in draws)),
                    scale * rng.standard_gamma(shape, (size, len(shape))),
                ]
            )
            if self.task.has_given_shares:
                weight *= self.actual[truth] / sum_by(truth, weight, self.task.outcomes)[:, truth]
            draws.append(statistic(*(table_of_cells(truth, p, weight, self.task) for p in predictions)))
        return np.concatenate(draws, axis=-1)

    def subsample(self, statistic: Callable[[Table], Floats], rows: int, seen: Floats, mix: Floats) -> Floats:
        """Draws of a statistic on this many rows, with `mix` for their true outcomes.

        Each outcome's rows fall into its cells at rates that are drawn too, from the counts in `seen`.
        """
        rng, truth = np.random.default_rng(SEED), self.outcomes[0]
        shape = seen + 1 / np.bincount(truth)[truth]
        draws = []
        for size in _blocks(len(seen) + self.task.outcomes, budget=1_000_000, most=20_000):
            rates = rng.standard_gamma(shape, (size, len(shape))) + 1e-300
            shares = rates * (mix / mix.sum())[truth] / sum_by(truth, rates, self.task.outcomes)[:, truth]
            draws.append(statistic(self.table_of(rng.multinomial(rows, shares * (1 - 1e-12)).astype(float))))
        return np.concatenate(draws)

    def resample_classes(self, statistic: Callable[[Table], Floats], effect: Floats) -> Floats:
        """Draws of a per-class statistic, with each class as its own two-by-two table: (..., draws, class)."""
        c = self.table
        shape = np.stack([c.tp, c.fp, c.fn])[:, None] / effect + 0.5
        rng = np.random.default_rng(SEED)
        draws = []
        for size in _blocks(shape.size):
            tp, fp, fn = rng.standard_gamma(shape, (3, size, shape.shape[-1]))
            draws.append(statistic(replace(c, tp=tp, fp=fp, fn=fn)))
        return np.concatenate(draws, axis=-2)

    def _draw(self, rng: np.random.Generator, size: int, start: int) -> Floats:
        if self.clusters is None:
            return rng.standard_gamma(self.weight, (size, len(self.weight)))
        factor = self.clusters.allowance(self.alpha)
        if self._by_cluster is not None:  # each cluster is drawn whole
            clusters = len(self._by_cluster)
            multipliers = _multipliers(math.ceil(100 * factor) / 100, 64 * math.ceil(clusters / 64))
            return multipliers[start : start + size, :clusters] @ self._by_cluster
        scale = factor * self._squares / self.weight
        return scale * rng.standard_gamma(self.weight / scale, (size, len(scale)))

    @cached_property
    def _squares(self) -> Floats:
        if self.cells.squares is None:
            return self.weight
        squares = np.full(len(self.weight), 1e-300)
        squares[np.searchsorted(self.cells.weight.keys, self.cells.squares.keys)] = self.cells.squares.weight
        return squares

    @cached_property
    def _fourths(self) -> Floats:
        """Of the weights, taking those in a cell to be like all of its true outcome's."""
        own = self.clusters
        assert own is not None
        return self._squares * (own.fourths / np.maximum(own.squares, 1e-300))[self.outcomes[0]]

    @cached_property
    def _by_cluster(self) -> Floats | None:
        """Weight by cluster and cell. With many cells, more clusters share a bucket."""
        if self.cells.by_cluster is None:
            return None
        cell, bucket = np.divmod(self.cells.by_cluster.keys, BUCKETS)
        most = max(4_000_000 // (len(self.weight) + self.task.classes), 100)
        bucket = np.unique(bucket % most, return_inverse=True)[1]
        table = np.zeros((bucket.max() + 1, len(self.weight)))
        np.add.at(table, (bucket, np.searchsorted(self.cells.weight.keys, cell)), self.cells.by_cluster.weight)
        return table


@lru_cache(maxsize=2)
def _multipliers(variance: float, clusters: int) -> Floats:
    """They cost more than the rest of a draw, and are the same for every model, metric and fold of about one size."""
    return np.random.default_rng(SEED + 1).gamma(1 / variance, variance, (DRAWS, clusters))


def _blocks(cells: int, budget: int = 400_000, most: int = DRAWS) -> Iterator[int]:
    """Many cells make a statistic nearly normal, and then fewer draws find its tails."""
    draws, size = int(np.clip(budget // cells, 400, most)), max(BLOCK // cells, 1)
    return (min(size, draws - start) for start in range(0, draws, size))


def _prior_cells(true_outcomes: Codes, task: Task, models: int) -> Codes:
    """The prior: a row that every model gets right, and one per model that it alone gets wrong.

    Each is spread over the true outcomes. Without them a perfect model's interval would be a point.
    """
    wrong = np.roll(true_outcomes, 1) if len(true_outcomes) > 1 else (true_outcomes + 1) % max(task.outcomes, 2)
    cells = np.tile(true_outcomes, (models + 1, models + 1, 1))  # whose outcome, kind of row, true outcome
    for model in range(1, models + 1):
        cells[model, model] = wrong
    return cells.reshape(models + 1, -1)

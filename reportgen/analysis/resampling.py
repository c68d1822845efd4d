"""Dirichlet draws over confusion cells. Their cost follows the number of cells, not of rows."""

from collections.abc import Callable, Iterator

import numpy as np

from reportgen.analysis.counts import Counts
from reportgen.analysis.tally import Histogram, Task
from reportgen.predictions import Codes, Floats

SEED = 0
BLOCK = 2**18  # numbers drawn at a time


def resample(cells: Histogram, task: Task, models: int, statistic: Callable[..., Floats], prior: float = 1) -> Floats:
    """Draws of a statistic of one `Counts` per model, on its last axis.

    Every metric is a ratio, so gamma draws serve without being normalised.
    """
    observed = np.stack(task.labels(cells.keys, models + 1))
    imagined, imagined_mass = _prior_cells(np.unique(observed[0]), task, models)
    truth, *predictions = np.hstack([observed, imagined])
    shape = np.r_[cells.mass, prior * imagined_mass]
    rng = np.random.default_rng(SEED)
    draws = []
    for size in _blocks(len(shape)):
        mass = rng.standard_gamma(shape, (size, len(shape)))
        draws.append(statistic(*(Counts.of_cells(truth, p, mass, task.classes) for p in predictions)))
    return np.concatenate(draws, axis=-1)


def resample_classes(counts: Counts, statistic: Callable[[Counts], Floats]) -> Floats:
    """Draws of a per-class statistic, with each class as its own two-by-two table: (..., draws, class)."""
    shape = np.stack([counts.tp, counts.fp, counts.fn, counts.tn])[:, None] + 0.5
    rng = np.random.default_rng(SEED)
    draws = []
    for size in _blocks(shape.size):
        tp, fp, fn, tn = rng.standard_gamma(shape, (4, size, shape.shape[-1]))
        draws.append(statistic(Counts(tp, fp, fn, tn, counts.blank)))
    return np.concatenate(draws, axis=-2)


def _blocks(cells: int) -> Iterator[int]:
    """Many cells make a statistic nearly normal, and then fewer draws find its tails."""
    draws, size = int(np.clip(1_000_000 // cells, 400, 4000)), max(BLOCK // cells, 1)
    return (min(size, draws - start) for start in range(0, draws, size))


def _prior_cells(true_classes: Codes, task: Task, models: int) -> tuple[Codes, Floats]:
    """One imagined row that every model gets right, and one per model that it alone gets wrong.

    Each is spread over the true classes. Without them a perfect model's interval would be a point.
    """
    wrong = np.roll(true_classes, 1) if len(true_classes) > 1 else (true_classes + 1) % task.classes
    cells = np.tile(true_classes, (models + 1, models + 1, 1))  # label, kind of row, class
    for model in range(1, models + 1):
        cells[model, model] = wrong
    return cells.reshape(models + 1, -1), np.full(cells[0].size, 1 / len(true_classes))

"""The winner's curse: the best of several estimates overstates what it estimates."""

import numpy as np

from reportgen.predictions import Floats

DRAWS = 4000
LEVEL = 3  # standard errors within which a rival may be as good as the winner


def winners_errors(values: Floats, errors: Floats, gap_errors: Floats) -> Floats:
    """Draws of how far the highest estimate lies above its true value, in its own standard errors.

    `gap_errors[a, b]` is the standard error of a - b. Rivals that chance could put level with the winner are taken to
    be so, which is when selection misleads most.
    """
    winner = int(values.argmax())
    gaps = np.maximum(values[winner] - values, 1e-300)
    behind = np.maximum(gaps - (LEVEL * gap_errors[winner]) ** 2 / gaps, 0)  # a wide gap is taken almost as it is
    covariance = (np.add.outer(errors**2, errors**2) - gap_errors**2) / 2
    spread, axes = np.linalg.eigh(covariance)
    factor = axes * np.sqrt(np.maximum(spread, 0))  # errors that were estimated apart need not fit together
    scale = np.maximum(np.linalg.norm(factor, axis=1), 1e-300)
    noise = np.random.default_rng(0).standard_normal((DRAWS // 2, len(values))) @ factor.T / scale
    noise = np.vstack([noise, -noise])  # so that a clear winner's errors have a mean of exactly 0
    return noise[np.arange(DRAWS), (noise * errors - behind).argmax(axis=1)]

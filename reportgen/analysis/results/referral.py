"""What is left of the error if a person takes the rows that the model is least sure of."""

import numpy as np
from scipy import special

from reportgen.analysis.estimates.cohort import Cohort
from reportgen.analysis.results.curves import curve
from reportgen.analysis.study import Study
from reportgen.analysis.tallies.histogram import Split
from reportgen.evaluation import Curve
from reportgen.predictions import Floats

POINTS = 25  # for each side of the forecasts
FEWEST_LEFT = 30  # rows, below which their error is mostly noise
MOST_REFERRED = 0.9


def referral(study: Study, cohort: Cohort, threshold: float | None) -> Curve | None:
    """Least sure is nearest to the threshold in log odds or, beyond two classes, the lowest top probability."""
    forecasts = cohort.forecasts
    if forecasts is None or not forecasts.total or study.task.label_sets is not None:
        return None
    if study.task.positive is None:
        right, wrong = (side.at_least(np.unique(np.r_[0, _by_rank(forecasts)])) for side in forecasts.sides)
    elif threshold is not None and 0 < threshold < 1:
        right, wrong = _away_from(threshold, forecasts)
    else:
        return None
    left = right + wrong
    shown = left >= max(FEWEST_LEFT, (1 - MOST_REFERRED) * forecasts.total)
    referred, first = np.unique(np.maximum(1 - left[shown] / forecasts.total, 0).round(9), return_index=True)
    return curve(referred, (wrong[shown] / left[shown])[first]) if len(referred) > 2 else None


def _by_rank(forecasts: Split) -> Floats:
    sides = (side.keys for side in forecasts.sides if len(side.keys))
    return np.concatenate([keys[np.linspace(0, len(keys) - 1, POINTS).astype(int)] for keys in sides])


def _away_from(threshold: float, forecasts: Split) -> tuple[Floats, Floats]:
    """The rows that are right, and those that are wrong, outside ever wider bands."""
    centre = special.logit(threshold)
    margins = np.unique(np.abs(special.logit(_by_rank(forecasts)) - centre)) + 1e-9
    low, high = (np.r_[threshold, special.expit(centre + sign * margins)] for sign in (-1, 1))
    (found, missed), (alarms, cleared) = ((s.at_least(high), s.total - s.at_least(low)) for s in forecasts.sides)
    return found + cleared, missed + alarms

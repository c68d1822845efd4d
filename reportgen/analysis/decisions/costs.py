"""The cost of each outcome, however it was given."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.task import Task
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Predictions


def with_costs(predictions: Predictions, options: Options) -> Predictions:
    """Where only one of --cost-fn and --cost-fp is given, the other is 1."""
    kind = Task.of(predictions).kind
    if options.costs and kind == "multilabel":
        raise InputError("--costs needs one class a row, and this task is multilabel.")
    if options.cost_fn is None and options.cost_fp is None:
        return predictions
    if (positive := predictions.positive) is None:
        advice = "For more classes, give a matrix with --costs." * (kind == "multiclass")
        raise InputError(f"--cost-fn and --cost-fp need a binary task, and this one is {kind}.", advice)
    costs = np.zeros((2, 2))
    costs[positive, 1 - positive], costs[1 - positive, positive] = options.cost_fn or 1, options.cost_fp or 1
    return replace(predictions, costs=costs)

"""Multilabel probabilities as scikit-learn gives them: for each label, the rows' chances of no and of yes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.loader.tables.names import parse


def with_label_scores(arrays: Mapping[str, Any], multilabel: bool = False) -> dict[str, Any]:
    """Beside one label a row, such a stack holds an ensemble's members, and stays as it is."""
    if not multilabel and not any(parse(name).role == "truth" and depth(own) == 2 for name, own in arrays.items()):
        return dict(arrays)
    return {name: _by_row(values, name) if depth(values) == 3 else values for name, values in arrays.items()}


def depth(values: Any) -> int:
    """The number of axes, going by the first item."""
    axes = len(getattr(values, "shape", ()))
    if axes > 1 or not (axes or isinstance(values, list | tuple | set | range)):
        return axes
    return 1 + depth(next(iter(values), None))


def _by_row(stack: Any, name: str) -> Any:
    """From (labels, rows, 2) to (rows, labels)."""
    try:
        parts = [np.asarray(part, float) for part in stack]
    except ValueError, TypeError:
        return stack
    shapes = {part.shape for part in parts}
    if len(shapes) == 2 and {shape[1:] for shape in shapes} == {(1,), (2,)}:
        raise InputError(
            f"{name} has one column for a label that never varied in training, and does not say if it is no or yes.",
            "Give one array, with a column for the probability of each label.",
        )
    if len(shapes) != 1 or parts[0].shape[1] != 2 or any((abs(part.sum(axis=1) - 1) > 0.02).any() for part in parts):
        return stack
    return np.column_stack([part[:, 1] for part in parts])

"""Another share of positives than the test set has."""

from dataclasses import replace
from functools import partial

from msgspec import structs

from reportgen.analysis.tallies.rows import Changed
from reportgen.errors import InputError
from reportgen.evaluation import Design
from reportgen.predictions import Batch, Floats, Predictions


def at_prevalence(predictions: Predictions, prevalence: float | None) -> Predictions:
    """The two classes are reweighted, and the weights keep their sum."""
    if prevalence is None:
        return predictions
    if (positive := predictions.positive) is None:
        raise InputError("--prevalence needs a binary task.", "For more classes, weigh the rows with --weight.")
    shares = predictions.class_shares
    if not shares.all():
        raise InputError("--prevalence needs rows of both classes.")
    factors = (1 - prevalence) / shares
    factors[positive] = prevalence / shares[positive]
    design = structs.replace(predictions.design or Design(), test_prevalence=float(shares[positive]))
    return replace(predictions, batches=Changed(predictions.batches, partial(_reweighted, factors)), design=design)


def _reweighted(factors: Floats, batch: Batch) -> Batch:
    def times(weights: Floats | None, factor: Floats) -> Floats:
        return factor if weights is None else weights * factor

    return [
        replace(own, weight=times(own.weight, factor), sample_weights=times(own.sample_weights, factor))
        for own in batch
        for factor in [factors[own.truth]]
    ]

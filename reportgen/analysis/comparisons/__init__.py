"""The one question behind every claim: a metric, on some rows, against something else."""

from dataclasses import replace
from typing import Literal

from reportgen.analysis.comparisons.baseline import against_baseline
from reportgen.analysis.comparisons.differences import Difference
from reportgen.analysis.comparisons.models import between_models
from reportgen.analysis.comparisons.rest import against_rest
from reportgen.analysis.comparisons.training import allowing_for_training
from reportgen.analysis.estimates.cohort import Cohort
from reportgen.analysis.metrics.declaration import Metric
from reportgen.analysis.study import Study

type Side = Cohort | Literal["baseline", "rest"]  # another model; the constant rules; the model's other rows


def compare(study: Study, metric: Metric, cohort: Cohort, other: Side) -> Difference | None:
    """The cohort minus the other side, allowing for weights, groups, repeats and folds. None if one lacks it."""
    if isinstance(other, Cohort):
        gap = between_models(study, metric, cohort, other)
    elif other == "baseline":
        gap = against_baseline(study, metric, cohort)
    else:
        gap = against_rest(metric, cohort, study.models[cohort.model])
    models = (cohort, other) if isinstance(other, Cohort) else (cohort,)
    return gap and allowing_for_training(study, metric, replace(gap, on_rows=gap.estimate), *models).within(metric)

"""What training again would change."""

from reportgen.analysis.comparisons.differences import Difference
from reportgen.analysis.estimates.cohort import Cohort
from reportgen.analysis.metrics.declaration import Metric
from reportgen.analysis.study import Study


def allowing_for_training(study: Study, metric: Metric, gap: Difference, *models: Cohort) -> Difference:
    spreads = [model.spread(metric, "repeat") for model in models]
    if len(models) == 1:
        own, ahead = spreads[0], gap.estimate.value
        if not (own and ahead is not None and own.lowest <= models[0].value(metric) - ahead <= own.highest):
            return gap
    return gap.across_repeats(spreads, study.alpha)

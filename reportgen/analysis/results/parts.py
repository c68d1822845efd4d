"""A model on parts of its rows: slices, which are tested, and folds and repeats, which get a spread."""

import math

from reportgen.analysis.comparisons import compare
from reportgen.analysis.comparisons.differences import UNDEFINED
from reportgen.analysis.estimates.cohort import Cohort
from reportgen.analysis.stats.significance import holm
from reportgen.analysis.study import Study
from reportgen.evaluation import Fold, Slice, Spread


def slices_of(study: Study, model: Cohort) -> list[Slice]:
    parts, lead = model.parts_by("slice"), study.lead
    rests = [compare(study, lead, part.cohort, "rest") or UNDEFINED for part in parts]
    baselines = [compare(study, lead, part.cohort, "baseline") or UNDEFINED for part in parts]
    adjusted = holm([gap.p_for(-lead.sign) for gap in (*rests, *baselines)])
    return [
        Slice(
            column=strata.column,
            value=value,
            n=max(round(cohort.tally.rows / study.repeats), 1),
            null_error_rate=cohort.null_error_rate,
            metrics=cohort.estimates(_keys(study)),
            baseline=_defined(baselines[index].reference),
            p_worse_than_rest=adjusted[index],
            p_worse_than_baseline=adjusted[len(parts) + index],
            elsewhere=_defined(rests[index].reference),
        )
        for index, (strata, value, cohort) in enumerate(parts)
    ]


def folds_of(study: Study, model: Cohort, kind: str) -> tuple[list[Fold], dict[str, Spread]]:
    keys = _keys(study) if kind == "fold" else None  # a requirement on any metric looks at the repeats
    folds = [Fold(value, round(own.tally.rows), own.estimates(keys)) for _, value, own in model.parts_by(kind)]
    spreads = {key: model.spread(study.catalogue.all[key], kind) for key in (folds[0].metrics if folds else ())}
    return folds, {key: spread for key, spread in spreads.items() if spread}


def _keys(study: Study) -> list[str]:
    return [key for key, metric in study.catalogue.all.items() if metric.in_parts or metric is study.lead]


def _defined(value: float) -> float | None:
    return None if math.isnan(value) else value

"""A model on parts of its rows: slices, which are tested, and folds and repeats, which get a spread."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import special

from reportgen.analysis.estimates import differences
from reportgen.analysis.estimates.entrant import Entrant
from reportgen.analysis.estimates.evidence import Evidence
from reportgen.analysis.estimates.label_estimates import effect_on
from reportgen.analysis.findings import contests
from reportgen.analysis.metrics.declaration import LabelMetric
from reportgen.analysis.metrics.labels import BY_ROWS_RIGHT, ERROR_RATE
from reportgen.analysis.stats.intervals import SMALLEST_P, Uncertain, difference, normal_p, z_score
from reportgen.analysis.stats.significance import fisher_greater, holm
from reportgen.analysis.study import Study
from reportgen.evaluation import Fold, Slice, Spread

KEYS = (
    *("accuracy", "error_rate", "expected_cost", "balanced_accuracy", "mcc", "kappa", "hamming_loss"),
    *("precision", "recall", "specificity", "fpr", "fnr", "npv", "f1", "f1_macro", "f1_micro"),
    *("roc_auc", "average_precision", "log_loss", "brier"),
)


class _Tests(NamedTuple):
    """Of the lead metric on one slice. The p-values are one-sided."""

    baseline: float | None = None
    elsewhere: float | None = None
    worse_than_rest: float = 1
    worse_than_baseline: float = 1


def slices_of(study: Study, model: int) -> list[Slice]:
    parts, keys = list(_parts(study, model, "slice")), [*KEYS, study.lead.key]
    tests = [_tests(study, study.entrants[model], part) for _, _, part in parts]
    adjusted = holm([p for test in tests for p in (test.worse_than_rest, test.worse_than_baseline)])
    return [
        Slice(
            column=column,
            value=value,
            n=_size(study, part),
            null_error_rate=part.null_error_rate,
            metrics=part.estimates(keys),
            baseline=test.baseline,
            p_worse_than_rest=adjusted[2 * index],
            p_worse_than_baseline=adjusted[2 * index + 1],
            elsewhere=test.elsewhere,
        )
        for index, ((column, value, part), test) in enumerate(zip(parts, tests, strict=True))
    ]


def folds_of(study: Study, model: int, kind: str) -> tuple[list[Fold], dict[str, Spread]]:
    """Folds share training data, so their spread supports no test."""
    keys = [*KEYS, study.lead.key] if kind == "fold" else None  # a requirement on any metric looks at the repeats
    folds = [Fold(value, round(part.tally.rows), part.estimates(keys)) for _, value, part in _parts(study, model, kind)]
    spreads = {}
    for key in folds[0].metrics if folds else ():
        values = np.array([value for fold in folds if (value := fold.metrics[key].value) is not None])
        if len(values) > 1:
            mean, sd, lowest, highest = map(float, (values.mean(), values.std(ddof=1), values.min(), values.max()))
            spreads[key] = Spread(mean, sd, lowest, highest, len(values))
    return folds, spreads


def _parts(study: Study, model: int, kind: str) -> Iterator[tuple[str, str, Entrant]]:
    for (owner, column, value), part in study.subsets.items():
        strata = study.predictions.strata[column]
        if owner == model and strata.kind == kind:
            yield strata.column, strata.values[value], part


def _size(study: Study, part: Entrant) -> int:
    design = study.predictions.design
    return max(round(part.tally.rows / ((design and design.repeats) or 1)), 1)


def _tests(study: Study, whole: Entrant, part: Entrant) -> _Tests:
    lead = study.lead
    if isinstance(lead, LabelMetric):
        assert part.evidence and whole.evidence
        return _label_tests(whole.evidence, part.evidence, lead)
    if not (part.scoring and whole.scoring and part.scoring.has(lead.key)):
        return _Tests()
    reference = study.baseline(part.tally.scored, True).scoring
    assert reference is not None
    own, rule = part.scoring.uncertain(lead.key), reference.uncertain(lead.key)
    freedom = max(part.scoring.units(lead.key) - 1, 1)  # a slice's variance may come from a handful of positives

    # Both are measured on rows that include the slice's, so taking them as independent errs on the safe side.
    def worse_than(other: Uncertain) -> float:
        gap = difference(own, other, 0)
        return float(special.stdtr(freedom, -z_score(gap.p_value()))) if lead.sign * gap.value < 0 else 1

    return _Tests(rule.value, None, worse_than(whole.scoring.uncertain(lead.key)), worse_than(rule))


def _label_tests(whole: Evidence, part: Evidence, lead: LabelMetric) -> _Tests:
    rules = contests.constant_rules(lead, part)
    baseline, loses = rules[0][1] if rules else None, contests.against_constants(part, lead).gap.p_for(-lead.sign)
    cells = whole.cells - part.cells
    if not len(cells.mass.keys):
        return _Tests(baseline, worse_than_baseline=loses)
    rest = Evidence(cells, whole.units, whole.task, whole.alpha)
    elsewhere = float(lead(rest.counts))
    worse = _worse_than_rest(part, rest, lead)
    if lead.key not in BY_ROWS_RIGHT and worse < part.alpha:
        worse = max(worse, _as_bad_by_chance(part, rest, whole, lead))
    return _Tests(baseline, None if math.isnan(elsewhere) else elsewhere, worse, loses)


def _worse_than_rest(part: Evidence, rest: Evidence, lead: LabelMetric) -> float:
    if lead.key in BY_ROWS_RIGHT:
        errors = [
            float(n / effect_on(ERROR_RATE, side)) for side in (part, rest) for n in ERROR_RATE.ratio(side.counts)
        ]
        return fisher_greater(*errors)
    own, others = (side.resample(lead, differences.CAUTIOUS_PRIOR) for side in (part, rest))
    size = min(len(own), len(others))
    # Both sets of draws come from one seed: reversing one makes them independent.
    gap = differences.of_draws(
        float(lead(part.counts) - lead(rest.counts)), own[:size] - others[::-1][:size], part.task, part.alpha
    )
    return gap.resting_on(min(part.units_in(), rest.units_in()), part.alpha).p_for(-lead.sign)


def _as_bad_by_chance(part: Evidence, rest: Evidence, whole: Evidence, lead: LabelMetric) -> float:
    """How often rows from the rest do as badly, if they are as many and have the slice's mix of classes.

    A slice has an F1 or an MCC of 0 by luck if it is small, and by necessity if it lacks a class.
    """
    rows = max(round(float(part.counts.rows / effect_on(ERROR_RATE, part))), 1)
    # A class that only the slice has keeps the slice's own cells.
    seen = np.where(rest.actual[whole.answers[0]] > 0, whole.mass_of(rest), whole.mass_of(part))
    draws = whole.subsample(lead, rows, seen / effect_on(ERROR_RATE, rest), part.actual)
    gains = lead.sign * (draws - lead(part.counts))
    gains = gains[~np.isnan(gains)]
    if not len(gains):
        return 1
    # The draws cannot resolve a tiny p, so a normal tail carries on from them.
    tail = normal_p(gains.mean() / gains.std()) / 2 if gains.std() > 0 else SMALLEST_P
    return max(float(np.mean(gains < 1e-12)), tail)

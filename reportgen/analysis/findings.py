"""What a reader should know, decided from the finished figures. Rendering only words and orders it."""

from collections.abc import Iterator

from msgspec.structs import replace

from reportgen.analysis.metrics.labels import BALANCED_ACCURACY, EXPECTED_COST, LABEL_ERROR_RATE
from reportgen.analysis.metrics.scores import CALIBRATION_INTERCEPT, CALIBRATION_SLOPE, ECE
from reportgen.evaluation import Diagnosis, Evaluation, Finding, Importance, Model

NOTABLY_CHEAPER = 0.95  # of the leader's cost
MUCH_CHEAPER = 0.2  # of its cost, which picking a cut on these rows seldom saves by luck
FAR_OFF, FAR_FACTOR = 0.1, 1.5  # in calibration error; and between the events that are forecast and those seen
FLATTERED = 0.22  # of its interval's width; a smaller overstatement leaves the interval its coverage
# Enough rows make any departure significant. Within these margins of its ideal, a figure is only slightly off.
SHAPE, LEVEL, ERROR = (CALIBRATION_SLOPE.key, 1, 0.1), (CALIBRATION_INTERCEPT.key, 0, 0.1), (ECE.key, 0, 0.02)
NO_FAULTS: tuple[Diagnosis, ...] = ("no_sign_of_trouble", "borderline", "too_few_rows")


def findings_of(report: Evaluation) -> list[Finding]:
    findings = [Finding("failed_requirement", own.model, "major", [own.rule]) for own in report.failures]
    for model in report.models:
        for find in (_weak_slices, _losing_labels, _probabilities, _pays_off):
            findings += find(report, model)
    return [*findings, *_cheaper(report), *_cheaper_at_best_cut(report), *_selection(report)]


def _weak_slices(report: Evaluation, model: Model) -> Iterator[Finding]:
    """A model that loses to the baseline overall does so in its slices too, which is no news."""
    key, alpha = report.metric, 1 - report.confidence
    for part in model.slices:
        found = Finding("worse_than_rest", model.name, "major", [part.column, part.value], key, part.metrics.get(key))
        if part.p_worse_than_rest < alpha:
            yield replace(found, reference=part.elsewhere, p_value=part.p_worse_than_rest)
        if part.p_worse_than_baseline < alpha and model.vs_baseline.verdict != "worse":
            yield replace(found, kind="loses_in_slice", reference=part.baseline, p_value=part.p_worse_than_baseline)


def _losing_labels(report: Evaluation, model: Model) -> Iterator[Finding]:
    """A win on whole sets of labels can hide them."""
    key = LABEL_ERROR_RATE.key
    for own, baseline in zip(model.per_class, report.baseline.per_class, strict=True):
        if own.verdict == "worse" and model.vs_baseline.verdict != "worse":
            evidence, reference = own.metrics[key], baseline.metrics[key].value
            yield Finding("loses_on_label", model.name, "major", [own.label], key, evidence, reference)


def _probabilities(report: Evaluation, model: Model) -> Iterator[Finding]:
    if model.calibration is None:
        return
    ratio, is_far_off = model.calibration.observed_over_expected, True
    if model.metrics[ECE.key].is_above(FAR_OFF):
        yield Finding("far_off", model.name, "major", [], ECE.key, model.metrics[ECE.key], 0)
    elif is_far_off := bool(ratio and (ratio.is_above(FAR_FACTOR) or ratio.is_below(1 / FAR_FACTOR))):
        yield Finding("far_off", model.name, "major", evidence=ratio, reference=1)
    for place, diagnosis in enumerate(own for own in model.calibration.diagnoses if own not in NO_FAULTS):
        is_shape = diagnosis.endswith("confident") and report.task != "multiclass"
        key, ideal, margin = SHAPE if is_shape else ERROR if diagnosis == "uneven" else LEVEL
        is_slight = model.metrics[key].is_above(ideal - margin) and model.metrics[key].is_below(ideal + margin)
        importance: Importance = "major" if is_far_off and not place else "minor" if is_slight else "moderate"
        yield Finding("miscalibrated", model.name, importance, [diagnosis], key, model.metrics[key], ideal)


def _pays_off(report: Evaluation, model: Model) -> Iterator[Finding]:
    """At some costs, though it is not shown to beat the baseline."""
    key = BALANCED_ACCURACY.key
    if model.vs_baseline.break_even_cost_ratios and key in model.vs_baseline.above_chance:
        yield Finding("pays_off", model.name, "moderate", [], key, model.metrics[key], 0.5)


def _cheaper(report: Evaluation) -> Iterator[Finding]:
    """Where costs are given and another metric leads, the ranking may be the wrong one to decide by."""
    key, leader = EXPECTED_COST, report.ranked[0]
    costs = {own.name: cost for own in report.ranked if key in own.metrics and (cost := own.metrics[key].defined)}
    if report.metric != key and leader.name in costs:
        model = next(own for own in report.ranked if own.name == min(costs, key=lambda name: costs[name].value))
        if costs[model.name].value < NOTABLY_CHEAPER * (reference := costs[leader.name].value):
            yield Finding("cheaper", model.name, "moderate", [leader.name], key, model.metrics[key], reference)


def _cheaper_at_best_cut(report: Evaluation) -> Iterator[Finding]:
    """A model may lead on cost only because its scores suit the cut that it has; or cost far more than it need."""
    key, leader = EXPECTED_COST, report.ranked[0]
    are_chosen = all(own.operating_point and own.operating_point.chosen_on != "given" for own in report.models)
    if report.metric != key or are_chosen or any(own.unscored for own in report.models):
        return
    at_best = {m.name: (m.thresholds.suggestions[0] if m.thresholds else m).metrics[key] for m in report.ranked}
    cheapest = min(at_best, key=lambda name: round(at_best[name].value or 0, 12))
    found = Finding("cheaper_at_best_cut", cheapest, "major", [leader.name], key, at_best[cheapest])
    now, least = leader.metrics[key].value or 0, at_best[cheapest].value or 0
    if cheapest != leader.name:
        yield replace(found, reference=at_best[leader.name].value)
    elif now - least > MUCH_CHEAPER * abs(now):
        yield replace(found, importance="moderate", reference=now)


def _selection(report: Evaluation) -> Iterator[Finding]:
    leader, standing = report.ranked[0], report.standing
    was_picked = standing and not standing.established and report.ranked[-1].rank > 1
    fair = standing.allowing_for_selection if standing and was_picked else None
    own = leader.metrics[report.metric].defined
    if own and fair and fair.value is not None and abs(own.value - fair.value) > FLATTERED * (own.high - own.low):
        yield Finding("flattered_by_selection", leader.name, "moderate", [], report.metric, fair, own.value)

"""One plain sentence on whether a model's probabilities can be trusted."""

from reportgen.evaluation import Calibration, Diagnosis, Model
from reportgen.formatting import count, counted, percents, quoted, significant
from reportgen.render.page import Page
from reportgen.render.wording import Text, name, say

DEGREES = frozendict(major="badly ", moderate="", minor="slightly ")


def calibration_sentence(page: Page, model: Model) -> str:
    assert model.calibration is not None
    first, *rest = (_clause(page, model, diagnosis) for diagnosis in model.calibration.diagnoses)
    return ". It is also ".join([first[0].upper() + first[1:], *rest]) + "."


def unreliable_probabilities(page: Page, model: Model) -> Text | None:
    """For the verdict, and only where they are far off."""
    if not (found := page.findings(model, "far_off")):
        return None
    whose = say("The probabilities of {}", name(model.name)) if len(page.models) > 1 else "Its probabilities"
    size = (found[0].evidence and found[0].evidence.value) or 0
    how = (
        f"are off by {significant(100 * size)} points on average" if found[0].metric else _off_by_a_factor(page, model)
    )
    return say("{} cannot be taken at face value: they {}.", whose, how)


def _off_by_a_factor(page: Page, model: Model) -> str:
    assert model.calibration is not None
    rows, forecast, seen = _totals(model.calibration)
    if model.calibration.of_absence:
        forecast, seen = rows - forecast, rows - seen
    if page.is_binary:
        what = quoted(page.negative if model.calibration.of_absence else page.report.positive or "")
    elif page.report.task == "multilabel":
        what = "a label’s absence" if model.calibration.of_absence else "a label"
    else:
        what = "being wrong" if model.calibration.of_absence else "being right"
    expected = counted(round(forecast), "such row") if forecast >= 1 else "less than one such row"
    direction = "over" if forecast > seen else "under"
    return f"{direction}-estimate the chance of {what}, forecasting {expected} against {count(round(seen))} seen"


def _totals(calibration: Calibration) -> tuple[float, float, float]:
    """The rows, the events that are forecast, and those seen."""
    bins = calibration.bins
    return (
        sum(b.n for b in bins),
        sum(b.n * b.predicted for b in bins),
        sum(b.n * (b.observed.value or 0) for b in bins),
    )


def _clause(page: Page, model: Model, diagnosis: Diagnosis) -> str:
    assert model.calibration is not None
    rows, *events = _totals(model.calibration)
    stated, seen = percents(*(own / rows for own in events))
    faults = (own for own in page.findings(model, "miscalibrated") if own.subject == [diagnosis])
    degree = next((DEGREES[own.importance] for own in faults), "")
    positive = quoted(page.report.positive or "") if page.is_binary else "a label"
    is_of_events = page.report.task != "multiclass"
    on_average = f"it says {stated} on average, while the true share is {seen}"
    confident = f"it is {stated} sure on average, and right on {seen} of {page.rows_noun}"
    certain, wrong = model.calibration.certain, model.calibration.certain_and_wrong
    those = (
        "its intermediate probabilities" if "wrongly_certain" in model.calibration.diagnoses else "its probabilities"
    )
    return {
        "wrongly_certain": f"too certain: it says 0 or 1 on {counted(certain, 'row')}, and is wrong on {count(wrong)}",
        "no_sign_of_trouble": (
            "no sign of trouble: chance could explain how far the probabilities are from what happened"
        ),
        "borderline": "borderline: one figure hints at a fault, but among three checks chance could explain that",
        "too_few_rows": "too few rows, or too few mistakes, to judge the probabilities",
        "reversed": "the probabilities run the wrong way: the higher they are, the less often they come true",
        "uneven": f"{degree}off in places, though not clearly too high or too low overall",
        "over_estimates": f"{degree}over-estimates the chance of {positive}: {on_average}",
        "under_estimates": f"{degree}under-estimates the chance of {positive}: {on_average}",
        "over_confident": f"{degree}over-confident: {those} are too close to 0 and 1"
        if is_of_events
        else f"{degree}over-confident: {confident}",
        "under_confident": f"{degree}under-confident: {those} could be closer to 0 and 1"
        if is_of_events
        else f"{degree}under-confident: {confident}",
    }[diagnosis]

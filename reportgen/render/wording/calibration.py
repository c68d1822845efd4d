"""One plain sentence on whether a model's probabilities can be trusted."""

from reportgen.evaluation import Diagnosis, Model
from reportgen.formatting import percents, quoted
from reportgen.render.page import Page

# Enough rows make any departure significant. Within these, it is called slight.
SLIGHT_SLOPE, SLIGHT_INTERCEPT, SLIGHT_ECE = 0.1, 0.1, 0.02


def calibration_sentence(page: Page, model: Model) -> str:
    assert model.calibration is not None
    first, *rest = (_clause(page, model, diagnosis) for diagnosis in model.calibration.diagnoses)
    return ". It is also ".join([first[0].upper() + first[1:], *rest]) + "."


def _clause(page: Page, model: Model, diagnosis: Diagnosis) -> str:
    assert model.calibration is not None
    bins = model.calibration.bins
    rows = sum(b.n for b in bins)
    stated, seen = percents(
        sum(b.n * b.predicted for b in bins) / rows, sum(b.n * (b.observed.value or 0) for b in bins) / rows
    )

    def slightly(key: str, ideal: float, margin: float) -> str:
        estimate = model.metrics[key]
        return "slightly " if estimate.is_above(ideal - margin) and estimate.is_below(ideal + margin) else ""

    shape = slightly("calibration_slope", 1, SLIGHT_SLOPE)
    level = slightly("calibration_intercept", 0, SLIGHT_INTERCEPT)
    positive = quoted(page.report.positive or "")
    on_average = f"it says {stated} on average, while the true share is {seen}"
    confident = f"it is {stated} sure on average, and right on {seen} of {page.rows_noun}"
    return {
        "no_sign_of_trouble": (
            "no sign of trouble: chance could explain how far the probabilities are from what happened"
        ),
        "borderline": "borderline: one figure hints at a fault, but among three checks chance could explain that",
        "too_few_rows": "too few rows, or too few mistakes, to judge the probabilities",
        "reversed": "the probabilities run the wrong way: the higher they are, the less often they come true",
        "uneven": f"{slightly('ece', 0, SLIGHT_ECE)}off in places, though not clearly too high or too low overall",
        "over_estimates": f"{level}over-estimates the chance of {positive}: {on_average}",
        "under_estimates": f"{level}under-estimates the chance of {positive}: {on_average}",
        "over_confident": f"{shape}over-confident: its probabilities are too close to 0 and 1"
        if page.is_binary
        else f"{level}over-confident: {confident}",
        "under_confident": f"{shape}under-confident: its probabilities could be closer to 0 and 1"
        if page.is_binary
        else f"{level}under-confident: {confident}",
    }[diagnosis]

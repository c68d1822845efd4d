"""One plain sentence on whether a model's probabilities can be trusted."""

from reportgen.evaluation import Diagnosis, Model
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
    if not page.findings(model, "far_off"):
        return None
    whose = say("The probabilities of {}", name(model.name)) if len(page.models) > 1 else "Its probabilities"
    points = significant(100 * (model.metrics["ece"].value or 0))
    return say("{} cannot be taken at face value: they are off by {} points on average.", whose, points)


def _clause(page: Page, model: Model, diagnosis: Diagnosis) -> str:
    assert model.calibration is not None
    bins = model.calibration.bins
    rows = sum(b.n for b in bins)
    stated, seen = percents(
        sum(b.n * b.predicted for b in bins) / rows, sum(b.n * (b.observed.value or 0) for b in bins) / rows
    )
    faults = (own for own in page.findings(model, "miscalibrated") if own.subject == [diagnosis])
    degree = next((DEGREES[own.importance] for own in faults), "")
    positive = quoted(page.report.positive or "")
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
        if page.is_binary
        else f"{degree}over-confident: {confident}",
        "under_confident": f"{degree}under-confident: {those} could be closer to 0 and 1"
        if page.is_binary
        else f"{degree}under-confident: {confident}",
    }[diagnosis]

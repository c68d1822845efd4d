"""A model can lose on error rate and still be worth having."""

import math
from collections.abc import Callable

from reportgen.evaluation import Model
from reportgen.formatting import listed, mid_sentence, percent, quoted, significant
from reportgen.render.page import Page
from reportgen.render.wording import Text, joined, name, say

CHANCE_KEYS = ("balanced_accuracy", "roc_auc")


def still_useful(page: Page, model: Model) -> Text | None:
    keys = [key for key in CHANCE_KEYS if key in model.metrics and model.metrics[key].value is not None]
    above = [key for key in keys if key in model.vs_baseline.above_chance]
    if sum(size > 0 for size in page.report.class_counts) < 2 or not (above or (keys and model is page.leader)):
        return None

    def told(some: list[str], finding: str) -> list[str]:
        titles = {key: mid_sentence(page.report.definitions[key].title) for key in some}
        shown = [f"{title} ({page.value(key, model.metrics[key].value)})" for key, title in titles.items()]
        return [f"{listed(shown)} {'is' if len(some) == 1 else 'are'} {finding}"] if some else []

    good, open_ = told(above, "above chance"), told([k for k in keys if k not in above], "not shown to be above chance")
    pays = _pays_off(page, model) if "balanced_accuracy" in above else None
    whose = say("Its") if pays or len(page.models) == 1 else say("For {},", name(model.name))
    if above == ["roc_auc"] and page.is_binary:
        return say("{} {}, so another threshold may serve better.", whose, ", but ".join(open_ + good))
    return joined(pays, say("{} {}.", whose, ", but ".join(good + open_)))


def cheapest(page: Page) -> Text | None:
    """Where costs are given and another metric leads, the ranking may be the wrong one to decide by."""
    key = "expected_cost"
    costs = [(cost, m) for m in page.models if key in m.metrics and (cost := m.metrics[key].value) is not None]
    if page.report.metric == key or len(costs) < 2 or costs[0][1] is not page.leader:
        return None
    least, model = min(costs, key=lambda entry: entry[0])
    if least >= costs[0][0]:
        return None
    own, leaders = page.values(key, least, costs[0][0])
    return say(
        "At the given costs, though, {} is cheaper on these rows: {} a row against {}. "
        "To rank and test by cost, use --metric expected_cost.",
        *(name(model.name), own, leaders),
    )


def _pays_off(page: Page, model: Model) -> Text | None:
    if model.vs_baseline.break_even_cost_ratios is None:
        return None
    low, high = model.vs_baseline.break_even_cost_ratios
    rare, key = page.report.positive or "", "recall"
    if rare == page.report.baseline.label:  # speak of the class that the baseline misses
        rare, key, (low, high) = (page.negative, "specificity", (1 / high if high else 0, 1 / low if low else None))
    found = percent(model.metrics[key].value or 0, least=0)
    subject = say("It does") if len(page.models) == 1 else say("{} does", name(model.name))
    return say(
        "{} find {} of {} rows, which the baseline never does, and on these rows it costs less than either "
        "constant answer when a missed {} is worth {} false alarms.",
        *(subject, found, quoted(rare), quoted(rare), cost_range(low, high)),
    )


def cost_range(low: float, high: float | None) -> str:
    """Rounded inwards, so that every ratio in the stated range does pay."""

    def inwards(value: float, digits: int, rounding: Callable[[float], int]) -> float:
        step = 10.0 ** (math.floor(math.log10(value)) - digits + 1)
        return step * rounding(round(value / step, 9))

    if high is None:
        return f"more than {significant(inwards(low, 2, math.ceil))}" if low else "any number of"
    if not low:
        return f"less than {significant(inwards(high, 2, math.floor))}"
    digits = next((d for d in range(2, 9) if inwards(low, d, math.ceil) < inwards(high, d, math.floor)), 9)
    return (
        f"between {significant(inwards(low, digits, math.ceil), digits)} and "
        f"{significant(inwards(high, digits, math.floor), digits)}"
    )

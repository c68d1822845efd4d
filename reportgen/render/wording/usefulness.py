"""A model can lose on error rate and still be worth having."""

import math
from collections.abc import Callable
from typing import NamedTuple

from reportgen.evaluation import Model
from reportgen.formatting import listed, mid_sentence, percent, quoted, significant
from reportgen.render.page import MOST_DRAWN, Page
from reportgen.render.wording import Text, code, joined, name, say

CHANCE_KEYS = ("balanced_accuracy", "roc_auc")
MOST_DEFENDED = 2


class Payoff(NamedTuple):
    model: str
    rare: str  # the class that the baseline misses
    found: str
    costs: str


def still_useful(page: Page) -> list[Text]:
    """Of the models that pay off, the first is spelled out and the others get their range."""
    losing = [model for model in page.focus_first[:MOST_DRAWN] if model.vs_baseline.verdict != "better"]
    payoffs = [payoff for model in losing if (payoff := _payoff(page, model))]
    paying = [payoff.model for payoff in payoffs]
    said = (
        _defence(page, model, payoffs[: 1 + MOST_DEFENDED] if model.name in paying else [])
        for model in losing
        if model.name not in paying[1:]
    )
    return list(filter(None, said))[:MOST_DEFENDED]


def _defence(page: Page, model: Model, payoffs: list[Payoff]) -> Text | None:
    """If it pays off, `payoffs` are its own and then the others'."""
    keys = [key for key in CHANCE_KEYS if key in model.metrics and model.metrics[key].value is not None]
    above = [key for key in keys if key in model.vs_baseline.above_chance]
    if sum(size > 0 for size in page.report.class_counts) < 2 or not (above or (keys and model is page.leader)):
        return None

    def told(some: list[str], finding: str) -> list[str]:
        titles = {key: mid_sentence(page.report.definitions[key].title) for key in some}
        shown = [f"{title} ({page.value(key, model.metrics[key].value)})" for key, title in titles.items()]
        return [f"{listed(shown)} {'is' if len(some) == 1 else 'are'} {finding}"] if some else []

    good, open_ = told(above, "above chance"), told([k for k in keys if k not in above], "not shown to be above chance")
    pays = _pays_off(page, payoffs[0]) if payoffs else None
    others = [say("For {}, that range is {}.", name(payoff.model), payoff.costs) for payoff in payoffs[1:]]
    whose = say("Its") if (pays and not others) or len(page.models) == 1 else say("For {},", name(model.name))
    if above == ["roc_auc"] and page.is_binary:
        return say("{} {}, so another threshold may serve better.", whose, ", but ".join(open_ + good))
    return joined(pays, *others, say("{} {}.", whose, ", but ".join(good + open_)))


def cheapest(page: Page) -> Text | None:
    if not (found := page.findings(None, "cheaper")) or not (cost := found[0].evidence):
        return None
    key = found[0].metric or ""
    own, leaders = page.values(key, cost.value or 0, found[0].reference or 0)
    return say(
        "At the given costs, though, {} is cheaper on these rows: {} a row against {}. "
        "To rank and test by cost, use {}.",
        *(name(found[0].model), own, leaders, code(f"--metric {key}")),
    )


def cheapest_at_best_cut(page: Page) -> Text | None:
    if not (found := page.findings(None, "cheaper_at_best_cut")) or not (cost := found[0].evidence):
        return None
    own, leaders = page.values(found[0].metric or "", cost.value or 0, found[0].reference or 0)
    if found[0].model == page.leader.name:
        text = "At its best cut on these rows, {} would cost {} a row in place of {}. To choose one fairly, use {}."
        return say(text, name(found[0].model), own, leaders, code("--threshold best"))
    return say(
        "That order depends on the thresholds. With each model at its own best cut, {} is the cheapest on these rows: "
        "{} a row against {}. To compare them fairly, use {}.",
        *(name(found[0].model), own, leaders, code("--threshold best")),
    )


def _payoff(page: Page, model: Model) -> Payoff | None:
    test = model.vs_baseline
    if test.break_even_cost_ratios is None or not page.findings(model, "pays_off"):
        return None
    low, high = test.break_even_cost_ratios
    rare, key = page.report.positive or "", "recall"
    if rare == page.report.baseline.label:
        rare, key, (low, high) = (page.negative, "specificity", (1 / high if high else 0, 1 / low if low else None))
    found = percent(model.metrics[key].value or 0, least=0)
    return Payoff(model.name, quoted(rare), found, f"{cost_range(low, high)} false alarms")


def _pays_off(page: Page, payoff: Payoff) -> Text:
    return say(
        "{} does find {} of {} rows, which the baseline never does, and on these rows it costs less than always "
        "giving one answer when a missed {} is worth {}.",
        *("It" if len(page.models) == 1 else name(payoff.model), payoff.found, payoff.rare, payoff.rare, payoff.costs),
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

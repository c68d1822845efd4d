"""The terms that a verdict holds under: thresholds, costs and prevalence."""

from reportgen.evaluation import Model, OperatingPoint
from reportgen.formatting import exact, listed, percents, quoted
from reportgen.render.page import MOST_DRAWN, Page
from reportgen.render.wording import Text, code, joined, name, names, say

CHOSEN = frozendict(
    {
        "validation": "chosen on the validation rows",
        "cross-fit": "cross-fitted so that no row is judged by a cut that it helped to choose",
    }
)


def terms(page: Page) -> list[Text]:
    said = [_thresholds(page), joined(_costs(page), _prevalence(page))]
    return [text for text in said if text.plain]


def cut_in_words(point: OperatingPoint) -> str:
    """On the scale of the user's own column."""
    assert point.threshold is not None
    sign, score = "≤" if point.flags == "at_most" else "≥", point.column and quoted(point.column)
    whose = f" (the score of {quoted(point.score_of or '')})" * (point.flags == "at_most")
    return f"{score or 'its probability'}{whose} {sign}\xa0{exact(point.threshold)}"


def _thresholds(page: Page) -> Text:
    by_rule: dict[tuple[str, str], list[tuple[Model, OperatingPoint]]] = {}
    for model in page.focus_first[:MOST_DRAWN]:
        if point := model.operating_point:
            rule = "" if point.chosen_on == "given" and page.report.task != "multiclass" else point.rule
            by_rule.setdefault((rule, point.chosen_on), []).append((model, point))
    return joined(*(_of_rule(page, rule, chosen_on, group) for (rule, chosen_on), group in by_rule.items()))


def _of_rule(page: Page, rule: str, chosen_on: str, group: list[tuple[Model, OperatingPoint]]) -> Text:
    who = names([model.name for model, _ in group])
    if page.report.task == "multiclass":
        return say("For {}, each row gets the class that its probabilities make the cheapest.", who)
    how = say("by the rule {}, {}", code(rule), CHOSEN[chosen_on]) if rule else say("as given")
    if page.report.task == "multilabel":
        if rule:
            return say("For {}, each label has its own threshold, {}.", who, how)
        return say("Threshold, as given: {}.", _each(page, [(m, exact(point.threshold or 0)) for m, point in group]))
    cuts = _each(page, [(model, cut_in_words(point)) for model, point in group])
    return say("Threshold {}. Predict {} where {}.", how, quoted(page.report.positive or ""), cuts)


def _each(page: Page, cuts: list[tuple[Model, str]]) -> Text:
    if len(page.models) == len(cuts) and len({cut for _, cut in cuts}) == 1:
        return say("{}", cuts[0][1])
    return say(listed(["{}"] * len(cuts)), *(say("{} for {}", cut, name(model.name)) for model, cut in cuts))


def _costs(page: Page) -> Text | None:
    if (costs := page.report.costs) is None:
        return None
    if page.is_binary and not (costs[0][0] or costs[1][1]):
        positive = page.report.classes.index(page.report.positive or "")
        miss, alarm = exact(costs[positive][1 - positive]), exact(costs[1 - positive][positive])
        return say("A miss costs {}, and a false alarm {}.", miss, alarm)
    mistakes = [cost for actual, row in enumerate(costs) for predicted, cost in enumerate(row) if actual != predicted]
    return say("By the given matrix, a mistake costs from {} to {}.", exact(min(mistakes)), exact(max(mistakes)))


def _prevalence(page: Page) -> Text | None:
    if (design := page.report.design) is None or design.test_prevalence is None:
        return None
    positive = page.report.positive or ""
    in_use, tested = percents(page.share_of(positive), design.test_prevalence)
    but = ", and calibration is for that" * any(model.calibration for model in page.models)
    text = "Figures are reweighted for use where {} of rows are {}. The test set has {}{}."
    return say(text, in_use, quoted(positive), tested, but)

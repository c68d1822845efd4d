"""The verdict: does each model beat the baseline, and is the lead real."""

import math
from dataclasses import dataclass

from reportgen.evaluation import Comparison, Model, Verdict
from reportgen.formatting import count, counted, listed, mid_sentence, p_value, percent, quoted, significant
from reportgen.render.page import Page
from reportgen.render.wording import Text, joined, name, names, say
from reportgen.render.wording.slices import weak_slices

MOST_DEFENDED = 2  # models whose use despite their error rate is spelled out


@dataclass(frozen=True)
class Conclusion:
    tone: Verdict
    headline: Text
    body: list[Text]


def verdict_of(page: Page) -> Conclusion:
    body = [joined(_leader(page), _doubt(page)), _lead_over_others(page)]
    if page.report.metric in ("error_rate", "accuracy"):
        losing = [model for model in page.models if model.vs_baseline.verdict != "better"]
        body += list(filter(None, (_still_useful(page, model) for model in losing)))[:MOST_DEFENDED]
    body.append(weak_slices(page, page.focus))
    verdicts = {model.vs_baseline.verdict for model in page.models}
    tone: Verdict = page.leader.vs_baseline.verdict
    if tone == "worse" and len(verdicts) > 1:
        tone = "inconclusive"
    return Conclusion(tone, _headline(page), [sentence for sentence in body if sentence])


def best_rule(page: Page) -> str:
    label = page.report.baseline.best_rule.label
    if label is not None:
        return f"always predicting {quoted(label)}"
    if page.lead.family in ("overall", "class"):
        return "a constant answer"
    return "giving every row the same score" if page.lead.family == "ranking" else "answering the class shares"


def _headline(page: Page) -> Text:
    verdicts = [model.vs_baseline.verdict for model in page.models]
    total, better, metric = len(verdicts), verdicts.count("better"), mid_sentence(page.lead.title)
    on = "" if page.report.metric == "error_rate" else f" on {metric}"
    everyone = "Both models" if total == 2 else f"All {total} models"
    if total == 1:
        wordings = {
            "better": f"The model beats the baseline{on}.",
            "worse": f"Worse than the baseline on {metric}.",
            "inconclusive": f"Not shown to beat the baseline on {metric}.",
        }
        return say("{}", wordings[verdicts[0]])
    if better == total:
        return say("{} beat the baseline{}.", everyone, on)
    if better:
        return say("{} of {} models {} the baseline{}.", better, total, "beats" if better == 1 else "beat", on)
    if set(verdicts) == {"worse"}:
        return say("{} are worse than the baseline on {}.", everyone, metric)
    return say("No model is shown to beat the baseline on {}.", metric)


def _leader(page: Page) -> Text:
    report, leader, metric = page.report, page.leader, mid_sentence(page.lead.title)
    estimate, reference = leader.metrics[report.metric], report.baseline.best_rule.value
    if estimate.value is None or reference is None:
        reason = estimate.reason or "only one class has rows"
        return say("The {} of {} is undefined, since {}.", metric, name(leader.name), reason)
    own, rule = page.values(report.metric, estimate.value, reference)
    if len(page.models) == 1:
        if report.metric != "error_rate":
            return say("{} has {} {}; {} has {}.", name(leader.name), metric, own, best_rule(page), rule)
        wrong = "gets at least one label wrong" if report.task == "multilabel" else "is wrong"
        text = say("{} {} on {} of rows; {} is wrong on {}.", name(leader.name), wrong, own, best_rule(page), rule)
        return joined(
            text, say("It avoids {} of the baseline’s errors.", share) if (share := _avoided(leader)) else None
        )
    leaders = [model.name for model in page.models if model.rank == 1]
    extreme = "highest" if page.lead.higher_is_better else "lowest"
    start = say("{} {} the {} {}, {}", names(leaders), "has" if len(leaders) == 1 else "share", extreme, metric, own)
    if report.metric != "error_rate":
        return say("{}, against {} for {}.", start, rule, best_rule(page))
    avoids = (
        f": {'it' if len(leaders) == 1 else 'each'} avoids {share} of the baseline’s errors"
        if (share := _avoided(leader))
        else ""
    )
    return say("{}, against a null error rate of {}{}.", start, rule, avoids)


def _avoided(model: Model) -> str:
    share = model.metrics["errors_avoided"].value
    return percent(share, least=0) if share and model.vs_baseline.verdict == "better" else ""


def _doubt(page: Page) -> Text | None:
    """Why the leader's verdict is open."""
    test, rule = page.leader.vs_baseline, page.report.baseline.best_rule
    value = page.leader.metrics[page.report.metric].value
    if test.verdict != "inconclusive" or value is None or rule.value is None or math.isclose(value, rule.value):
        return None
    gap = "that gap" if test.rival in (None, rule.label) else f"its gap to always predicting {quoted(test.rival or '')}"
    return joined(say("Chance could explain {} ({}).", gap, p_value(test.p_value)), _to_settle(test.rows_to_settle))


def _to_settle(rows: int | None) -> Text | None:
    return say("If the gap is real, about {} rows would show it.", count(rows)) if rows else None


def comparison_of(page: Page, key: str, one: str, other: str) -> Comparison | None:
    return next((c for c in page.report.comparisons if c.metric == key and {c.a, c.b} == {one, other}), None)


def fixed_and_broken(comparison: Comparison, model: str) -> tuple[float, float] | None:
    """The rows that only this model gets right, and those that only the other does."""
    if comparison.only_a_right is None or comparison.only_b_right is None:
        return None
    rows = comparison.only_a_right, comparison.only_b_right
    return rows if comparison.a == model else rows[::-1]


def _lead_over_others(page: Page) -> Text | None:
    standing = page.report.standing
    if standing is None:
        return None
    rivals = standing.level_with or [page.models[1].name]
    test = comparison_of(page, page.report.metric, standing.leader, rivals[0])
    if test is None or test.difference.value is None:
        return None
    rows = fixed_and_broken(test, standing.leader)
    evidence = f"it fixes {counted(rows[0], 'row')} and breaks {count(rows[1])}" if rows else ""
    if standing.established:
        who = say("every other model") if len(page.models) > 2 else name(rivals[0])
        against = say("against {}, ", name(rivals[0])) if len(page.models) > 2 else say("")
        detail = say(": {}{} ({})", against, evidence, p_value(test.p_adjusted)) if rows else say("")
        return say("Its lead over {} is established{}.", who, detail)
    if page.models[1].rank == 1:
        if len(rivals) == 1 and rows == (0, 0):
            return say("They are right and wrong on exactly the same rows.")
        return say("There is no winner: {} cannot be told apart.", names([standing.leader, *rivals]))
    allowing = " among this many comparisons" if test.p_value < 1 - page.report.confidence else ""
    if len(rivals) > 1:
        doubt = say("It cannot be told apart from {}{}.", names(rivals), allowing)
        needed = standing.rows_to_settle
        closest = say("If its lead over {} is real, about {} rows would show it.", name(rivals[0]), count(needed or 0))
        return joined(doubt, closest if needed else None)
    why = f"{evidence}, which chance could explain" if rows else "chance could explain the gap"
    return joined(
        say("Its lead over {} is not established: {}{}.", name(rivals[0]), why, allowing),
        _to_settle(standing.rows_to_settle),
    )


def _still_useful(page: Page, model: Model) -> Text | None:
    """A model can lose on error rate and still be worth having."""
    classes = sum(size > 0 for size in page.report.class_counts)
    chance = {"balanced_accuracy": 1 / max(classes, 1), "roc_auc": 0.5}
    values = {
        key: model.metrics[key] for key in chance if key in model.metrics and model.metrics[key].value is not None
    }
    if classes < 2 or not values:
        return None
    above = [key for key, estimate in values.items() if estimate.is_above(chance[key])]
    if not above and model is not page.leader:
        return None

    def told(keys: list[str]) -> str:
        titles = (mid_sentence(page.report.definitions[key].title) for key in keys)
        shown = [f"{title} ({page.value(key, values[key].value)})" for title, key in zip(titles, keys, strict=True)]
        return f"{listed(shown)} {'is' if len(keys) == 1 else 'are'}"

    pays = _pays_off(page, model) if "balanced_accuracy" in above else None
    whose = say("Its") if pays or len(page.models) == 1 else say("For {},", name(model.name))
    rest = [key for key in values if key not in above]
    parts = [f"{told(above)} above chance"] * bool(above) + [f"{told(rest)} not shown to be above chance"] * bool(rest)
    hint = ", so another threshold may serve better" if above == ["roc_auc"] and page.is_binary else ""
    if hint:
        parts.reverse()
    return joined(pays, say("{} {}{}.", whose, ", but ".join(parts), hint))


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

    def inwards(value: float, digits: int, rounding: str) -> float:
        step = 10.0 ** (math.floor(math.log10(value)) - digits + 1)
        return step * (math.ceil(value / step - 1e-9) if rounding == "up" else math.floor(value / step + 1e-9))

    if high is None:
        return f"more than {significant(inwards(low, 2, 'up'))}" if low else "any number of"
    if not low:
        return f"less than {significant(inwards(high, 2, 'down'))}"
    digits = next((d for d in range(2, 9) if inwards(low, d, "up") < inwards(high, d, "down")), 9)
    return (
        f"between {significant(inwards(low, digits, 'up'), digits)} and "
        f"{significant(inwards(high, digits, 'down'), digits)}"
    )

"""The verdict: does each model beat the baseline, and is the lead real."""

import math
from dataclasses import dataclass

from reportgen.evaluation import Model, Verdict
from reportgen.formatting import mid_sentence, p_value, percent, quoted, quoted_list
from reportgen.render.page import Page
from reportgen.render.wording import Text, joined, name, names, say
from reportgen.render.wording.calibration import unreliable_probabilities
from reportgen.render.wording.slices import weak_slices
from reportgen.render.wording.standing import MOST_NAMED, lead_over_others, luck, scope_of, selection, to_settle
from reportgen.render.wording.usefulness import cheapest, cheapest_at_best_cut, still_useful


@dataclass(frozen=True)
class Conclusion:
    tone: Verdict
    headline: Text
    body: list[Text]


def verdict_of(page: Page) -> Conclusion:
    body = [joined(_leader(page), _doubt(page)), lead_over_others(page), selection(page)]
    body += [cheapest(page), cheapest_at_best_cut(page)]
    if page.lead.by_rows_right:
        body += still_useful(page)
    body += [_losing_labels(page), weak_slices(page, page.focus), unreliable_probabilities(page, page.focus)]
    verdicts = {model.vs_baseline.verdict for model in page.models}
    tone: Verdict = page.leader.vs_baseline.verdict
    if tone == "worse" and len(verdicts) > 1:
        tone = "inconclusive"
    return Conclusion(tone, _headline(page), [sentence for sentence in body if sentence and sentence.plain])


def best_rule(page: Page) -> str:
    label = page.report.baseline.best_rule.label
    if label is not None:
        return f"always predicting {quoted(label)}"
    if page.lead.family in ("overall", "class"):
        return "a constant answer"
    is_chance = page.lead.family == "ranking" and page.lead.average != "micro" and page.lead.unit == "number"
    return "giving every row the same score" if is_chance else "answering the class shares"


def about_baseline(page: Page) -> str:
    if page.report.task == "multilabel":
        return (
            "A row is an error if any of its labels is wrong. For error rate, the baseline always predicts the most "
            "frequent set of labels. For the other metrics, it gives each label its own more common answer."
        )
    if page.report.metric == "expected_cost":
        return "The baseline always predicts the class that costs least."
    return "The baseline always predicts the most frequent class; its error rate is the null error rate."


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
        return _only_model(page, own, rule)
    leaders = [model.name for model in page.models if model.rank == 1]
    who = names(leaders) if len(leaders) <= MOST_NAMED else f"{len(leaders)} models"
    extreme = "highest" if page.lead.higher_is_better else "lowest"
    start = say("{} {} the {} {}, {}", who, "has" if len(leaders) == 1 else "share", extreme, metric, own)
    if report.metric != "error_rate":
        return say("{}, against {} for {}.", start, rule, best_rule(page))
    share, each = _avoided(leader), "it" if len(leaders) == 1 else "each"
    avoids = f": {each} avoids {share} of the baseline’s errors" if share else ""
    return say("{}, against a null error rate of {}{}.", start, rule, avoids)


def _only_model(page: Page, own: str, rule: str) -> Text:
    model = name(page.leader.name)
    if page.report.metric != "error_rate":
        return say("{} has {} {}; {} has {}.", model, mid_sentence(page.lead.title), own, best_rule(page), rule)
    wrong = "gets at least one label wrong" if page.report.task == "multilabel" else "is wrong"
    text = say("{} {} on {} of {}; {} is wrong on {}.", model, wrong, own, page.rows_noun, best_rule(page), rule)
    share = _avoided(page.leader)
    return joined(text, say("It avoids {} of the baseline’s errors.", share) if share else None)


def _avoided(model: Model) -> str:
    share = model.metrics["errors_avoided"].value
    return percent(share, least=0) if share and model.vs_baseline.verdict == "better" else ""


def _losing_labels(page: Page) -> Text | None:
    if not (labels := [finding.subject[0] for finding in page.findings(page.focus, "loses_on_label")]):
        return None
    who = name(page.focus.name) if len(page.models) > 1 else "It"
    return say("{} makes more mistakes than the baseline on {}.", who, quoted_list(labels, most=MOST_NAMED + 1))


def _doubt(page: Page) -> Text | None:
    """Why the leader's verdict is open, or how far it reaches."""
    test, rule = page.leader.vs_baseline, page.report.baseline.best_rule
    if test.verdict == "better" and test.scope == "fitted models" and not page.report.standing:
        return scope_of(page, test.scope)
    value = page.leader.metrics[page.report.metric].value
    if test.verdict != "inconclusive" or value is None or rule.value is None or math.isclose(value, rule.value):
        return None
    gap = "that gap" if test.rival in (None, rule.label) else f"its gap to always predicting {quoted(test.rival or '')}"
    return joined(
        say("{} could explain {} ({}).", luck(page, test).capitalize(), gap, p_value(test.p_value)),
        to_settle(test.rows_to_settle),
    )

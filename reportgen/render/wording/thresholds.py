"""What may be said of a threshold. It is picked on these rows, so every sentence is about them alone."""

from reportgen.evaluation import Cut, Model, OperatingPoint, Suggestion, Thresholds
from reportgen.formatting import counted, exact, mid_sentence, percent, quoted
from reportgen.render.page import Page
from reportgen.render.wording.terms import cut_in_words


def goal(page: Page, suggestion: Suggestion) -> str:
    definition = page.report.definitions[suggestion.metric]
    if suggestion.goal == "youden":
        return "best balanced accuracy (Youden’s J)"
    if suggestion.target is not None:
        return f"{percent(suggestion.target, 0)} {mid_sentence(definition.title)}"
    return f"{'best' if definition.higher_is_better else 'lowest'} {mid_sentence(definition.title)}"


def advice(page: Page, model: Model, thresholds: Thresholds) -> str:
    """The first suggestion against the threshold in use."""
    key, cuts = thresholds.suggestions[0].metric, {cut.threshold: cut for cut in thresholds.cuts}
    definition = page.report.definitions[key]
    title, extreme = mid_sentence(definition.title), "highest" if definition.higher_is_better else "lowest"
    best, used = (None if at is None else cuts[at] for at in (thresholds.suggestions[0].threshold, thresholds.in_use))
    if best is None or (most := best.metrics[key]) is None:
        return ""
    scored = best.tp + best.fn + best.fp + best.tn
    on = f"On the {counted(scored, 'row')} with scores" if model.unscored else "On these rows"
    how = f"a threshold of {exact(best.threshold)}" if best.tp + best.fp else "flagging no row at all"
    if used is None or (now := used.metrics[key]) is None:
        unmatched = "No threshold gives exactly the reported predictions. " if model.confusion and not used else ""
        return f"{unmatched}{on}, {how} gives the {extreme} {title}, {page.value(key, most)}."
    in_use = f"The predictions match a threshold of {exact(used.threshold)}."
    if (point := model.operating_point) and point.chosen_on != "given":
        return _chosen(page, point)
    if abs(most - now) < 1e-12:
        return f"{in_use} {on}, no other does better on {title}."
    most_text, now_text = page.values(key, most, now)
    changes = [f"{title} from {now_text} to {most_text}", *_price(page, used, best)]
    return f"{in_use} {on}, {how} would take {', but '.join(changes)}."


def _chosen(page: Page, point: OperatingPoint) -> str:
    """No better cut is offered, since it would be picked on the test rows."""
    deploy = f"To deploy, predict {quoted(page.report.positive or '')} where {cut_in_words(point)}"
    typed = f" (as --threshold, {exact(point.as_option or 0)})" * (point.as_option != point.threshold)
    if point.chosen_on == "validation":
        return f"{deploy}{typed}. That cut was chosen on the validation rows, so the report’s figures are a fair test."
    return (
        f"{deploy}{typed}. That cut was chosen on all the test rows. The report’s figures judge each row by a cut that "
        "was chosen without it, so they differ a little from those below."
    )


def out_of_reach(thresholds: Thresholds) -> list[str]:
    """The lowest target of each kind that has no cut."""
    lacking = {own.goal: own.target for own in reversed(thresholds.suggestions) if own.threshold is None}
    return [f"{percent(target or 0, 0)} {goal}" for goal, target in reversed(lacking.items())]


def _price(page: Page, used: Cut, best: Cut) -> list[str]:
    """What the gain costs: a higher threshold finds fewer, and a lower one clears fewer."""
    key = "recall" if best.threshold > used.threshold else "specificity"
    before, after = used.metrics[key], best.metrics[key]
    if before is None or after is None or after >= before:
        return []
    return ["{} would fall from {} to {}".format(key, *page.values(key, before, after))]

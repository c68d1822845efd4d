"""What may be said of a threshold. It is picked on these rows, so every sentence is about them alone."""

from reportgen.evaluation import Cut, Model, Suggestion, Thresholds
from reportgen.formatting import counted, exact, mid_sentence, percent
from reportgen.render.page import Page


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
    in_use = f"The reported predictions match a threshold of {exact(used.threshold)}."
    if abs(most - now) < 1e-12:
        return f"{in_use} {on}, no other does better on {title}."
    most_text, now_text = page.values(key, most, now)
    changes = [f"{title} from {now_text} to {most_text}", *_price(page, used, best)]
    return f"{in_use} {on}, {how} would take {', but '.join(changes)}."


def _price(page: Page, used: Cut, best: Cut) -> list[str]:
    """What the gain costs: a higher threshold finds fewer, and a lower one clears fewer."""
    key = "recall" if best.threshold > used.threshold else "specificity"
    before, after = used.metrics[key], best.metrics[key]
    if before is None or after is None or after >= before:
        return []
    return ["{} would fall from {} to {}".format(key, *page.values(key, before, after))]

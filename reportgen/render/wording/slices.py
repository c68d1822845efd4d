"""What may be said of a slice: only what survives the correction for their number."""

from collections import defaultdict

from reportgen.evaluation import Finding, Model, Slice
from reportgen.formatting import counted, listed, mid_sentence, quoted
from reportgen.render.page import Page
from reportgen.render.wording import Text, joined, name, say

MOST_NAMED = 2
FAULTS = frozendict(worse_than_rest="worse than the rest", loses_in_slice="loses to its own baseline")


def faults_by_slice(page: Page, model: Model) -> dict[tuple[str, ...], list[Finding]]:
    """By column and value."""
    faults = defaultdict(list)
    for finding in page.findings(model, "worse_than_rest", "loses_in_slice"):
        faults[tuple(finding.subject)].append(finding)
    return dict(faults)


def weak_slices(page: Page, model: Model) -> Text | None:
    faults = faults_by_slice(page, model)
    flagged = [(part, own) for part in model.slices if (own := faults.get((part.column, part.value)))]
    if not flagged:
        return None
    (worst, found), *others = sorted(flagged, key=lambda entry: min(own.p_value or 0 for own in entry[1]))
    sentence = _weak_slice(page, model, worst, found)
    if len(others) > MOST_NAMED:
        return joined(sentence, say("{} more slices are weak too.", len(others)))
    where = listed(f"where {part.column} is {quoted(part.value)}" for part, _ in others)
    return joined(sentence, say("It is weak too {}.", where) if others else None)


def _weak_slice(page: Page, model: Model, part: Slice, faults: list[Finding]) -> Text:
    key = page.report.metric

    def reference(fault: Finding) -> str:
        if fault.kind == "loses_in_slice":
            return f"{page.value(key, fault.reference)} for the baseline there"
        if fault.reference is None:
            return f"{page.value(key, model.metrics[key].value)} overall"
        return f"{page.value(key, fault.reference)} elsewhere"

    return say(
        "{} {} where {} is {} ({}): its {} is {}, against {}.",
        name(model.name) if len(page.models) > 1 else "It",
        "does worse" if faults[0].kind == "worse_than_rest" else "loses to the baseline",
        *(part.column, quoted(part.value), counted(part.n, "row"), mid_sentence(page.lead.title)),
        *(page.value(key, part.metrics[key].value), listed(map(reference, faults))),
    )

"""What may be said of a slice: only what survives the correction for their number."""

from reportgen.evaluation import Model, Slice
from reportgen.formatting import count, counted, mid_sentence, quoted
from reportgen.render.page import Page
from reportgen.render.wording import Text, joined, name, say

WORSE_THAN_REST, LOSES = "worse than the rest", "loses to its own baseline"


def slice_faults(page: Page, part: Slice) -> list[str]:
    tests = {WORSE_THAN_REST: part.p_worse_than_rest, LOSES: part.p_worse_than_baseline}
    return [fault for fault, p in tests.items() if p < 1 - page.report.confidence]


def weak_slices(page: Page, model: Model) -> Text | None:
    """A model that loses to the baseline overall does so in its slices too, which is no news."""
    expected = {LOSES} if model.vs_baseline.verdict == "worse" else set()
    weak = [part for part in model.slices if set(slice_faults(page, part)) - expected]
    if not weak:
        return None
    worst, key = (
        min(weak, key=lambda part: min(part.p_worse_than_rest, 1 if expected else part.p_worse_than_baseline)),
        page.report.metric,
    )
    faults = slice_faults(page, worst)
    what = "does worse than elsewhere" if WORSE_THAN_REST in faults else "loses to the baseline"
    against = page.value(key, model.metrics[key].value) + " overall"
    if LOSES in faults:
        against = (
            f"{against} and " * (WORSE_THAN_REST in faults)
            + f"{page.value(key, worst.baseline)} for the baseline there"
        )
    sentence = say(
        "{} {} where {} is {} ({}): its {} is {}, against {}.",
        *(name(model.name), what, worst.column, quoted(worst.value), counted(worst.n, "row")),
        *(mid_sentence(page.lead.title), page.value(key, worst.metrics[key].value), against),
    )
    more = len(weak) - 1
    return joined(
        sentence, say("{} more {} weak too.", count(more), "slice is" if more == 1 else "slices are") if more else None
    )

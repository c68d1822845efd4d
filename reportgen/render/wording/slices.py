"""What may be said of a slice: only what survives the correction for their number."""

from reportgen.evaluation import Model, Slice
from reportgen.formatting import counted, listed, mid_sentence, quoted
from reportgen.render.page import Page
from reportgen.render.wording import Text, joined, name, say

MOST_NAMED = 2
WORSE_THAN_REST, LOSES = "worse than the rest", "loses to its own baseline"


def slice_faults(page: Page, model: Model, part: Slice) -> list[str]:
    """A model that loses to the baseline overall does so in its slices too, which is no news."""
    tests = {WORSE_THAN_REST: part.p_worse_than_rest}
    if model.vs_baseline.verdict != "worse":
        tests[LOSES] = part.p_worse_than_baseline
    return [fault for fault, p in tests.items() if p < page.alpha]


def weak_slices(page: Page, model: Model) -> Text | None:
    flagged = [(part, faults) for part in model.slices if (faults := slice_faults(page, model, part))]
    if not flagged:
        return None
    (worst, faults), *others = sorted(flagged, key=lambda entry: _clearest(*entry))
    key, references = page.report.metric, []
    if WORSE_THAN_REST in faults and worst.elsewhere is not None:
        references.append(f"{page.value(key, worst.elsewhere)} elsewhere")
    elif WORSE_THAN_REST in faults:
        references.append(f"{page.value(key, model.metrics[key].value)} overall")
    if LOSES in faults:
        references.append(f"{page.value(key, worst.baseline)} for the baseline there")
    sentence = say(
        "{} {} where {} is {} ({}): its {} is {}, against {}.",
        name(model.name) if len(page.models) > 1 else "It",
        "does worse" if WORSE_THAN_REST in faults else "loses to the baseline",
        *(worst.column, quoted(worst.value), counted(worst.n, "row"), mid_sentence(page.lead.title)),
        *(page.value(key, worst.metrics[key].value), listed(references)),
    )
    if len(others) > MOST_NAMED:
        return joined(sentence, say("{} more slices are weak too.", len(others)))
    where = listed(f"where {part.column} is {quoted(part.value)}" for part, _ in others)
    return joined(sentence, say("It is weak too {}.", where) if others else None)


def _clearest(part: Slice, faults: list[str]) -> float:
    return min(part.p_worse_than_rest, part.p_worse_than_baseline if LOSES in faults else 1)

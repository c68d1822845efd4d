from typing import Any

from reportgen.evaluation import Model
from reportgen.formatting import mid_sentence
from reportgen.render.interval_plot import IntervalPlot, interval_plot
from reportgen.render.page import Page
from reportgen.render.tables import leaderboard, split
from reportgen.render.wording.verdict import best_rule, verdict_of

MOST_WARNINGS = 4


def view(page: Page) -> dict[str, Any]:
    warnings = [note.text for note in page.report.notes if note.level == "warning"]
    plot = _plot(page)
    has_more = bool(warnings or page.report.requirements)
    return {
        "requirements": sorted(page.report.requirements, key=lambda requirement: requirement.passed),
        "failures": sum(not requirement.passed for requirement in page.report.requirements),
        "conclusion": verdict_of(page),
        "warnings": warnings[:MOST_WARNINGS],
        "more_warnings": len(warnings[MOST_WARNINGS:]),
        "plot": plot,
        "crosses": any(_is_settled_across_the_line(page, model) for model in page.models),
        # The first page of the PDF must hold the leaderboard, which has the plot's values too.
        "is_crowded": plot and plot.has_long_names and len(plot.marks) > 3 and has_more,
        "leaderboard": split(page, leaderboard(page)),
    }


def _is_settled_across_the_line(page: Page, model: Model) -> bool:
    """A reader would take that for a contradiction."""
    estimate, line = model.metrics[page.report.metric], page.report.baseline.best_rule.value
    crosses = line is not None and not (estimate.is_above(line) or estimate.is_below(line))
    return crosses and model.vs_baseline.verdict != "inconclusive"


def _plot(page: Page) -> IntervalPlot | None:
    key, reference = page.report.metric, page.report.baseline.best_rule.value
    if reference is None or page.leader.metrics[key].value is None:
        return None
    entries = [(page.look(m), m.metrics[key], page.show(key, m.metrics[key]).value) for m in page.featured]
    what = "Null error rate" if key == "error_rate" else f"Baseline {mid_sentence(page.lead.title)}"
    better, worse_side = ("higher", "left") if page.lead.higher_is_better else ("lower", "right")
    texts = (
        f"{what} {page.value(key, reference)}: {best_rule(page)}",
        f"{page.lead.title} with {page.level} interval ({better} is better)",
    )
    return interval_plot(entries, reference, "%" if page.lead.unit == "share" else "", texts, worse_side)

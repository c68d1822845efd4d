from typing import Any

from reportgen.formatting import mid_sentence
from reportgen.render.interval_plot import IntervalPlot, interval_plot
from reportgen.render.page import Page
from reportgen.render.tables import leaderboard
from reportgen.render.wording.verdict import best_rule, verdict_of

MOST_PLOTTED, MOST_WARNINGS = 10, 4


def view(page: Page) -> dict[str, Any]:
    warnings = [note.text for note in page.report.notes if note.level == "warning"]
    return {
        "requirements": sorted(page.report.requirements, key=lambda requirement: requirement.passed),
        "failures": sum(not requirement.passed for requirement in page.report.requirements),
        "conclusion": verdict_of(page),
        "warnings": warnings[:MOST_WARNINGS],
        "more_warnings": len(warnings[MOST_WARNINGS:]),
        "plot": _plot(page),
        "leaderboard": leaderboard(page),
    }


def _plot(page: Page) -> IntervalPlot | None:
    key, reference = page.report.metric, page.report.baseline.best_rule.value
    if reference is None or page.leader.metrics[key].value is None:
        return None
    entries = [(page.look(m), m.metrics[key], page.show(key, m.metrics[key]).value) for m in page.models[:MOST_PLOTTED]]
    what = "Null error rate" if key == "error_rate" else f"Baseline {mid_sentence(page.lead.title)}"
    better, worse_side = ("higher", "left") if page.lead.higher_is_better else ("lower", "right")
    which = f", best {MOST_PLOTTED} models" if len(page.models) > MOST_PLOTTED else ""
    texts = (
        f"{what} {page.value(key, reference)}: {best_rule(page)}",
        f"{page.lead.title} with {page.level} interval ({better} is better){which}",
    )
    return interval_plot(entries, reference, "%" if page.lead.unit == "share" else "", texts, worse_side)

from typing import Any

from reportgen.evaluation import Comparison, Estimate
from reportgen.formatting import count, mid_sentence, p_value
from reportgen.render.interval_plot import interval_plot
from reportgen.render.page import Page, Shown
from reportgen.render.tables import Grid, Row, split
from reportgen.render.wording.verdict import fixed_and_broken


def view(page: Page) -> dict[str, Any] | None:
    report = page.report
    by_metric: dict[str, dict[str, Comparison]] = {}
    for c in report.comparisons:
        if page.leader.name in (c.a, c.b):
            by_metric.setdefault(c.metric, {})[c.b if c.a == page.leader.name else c.a] = c
    if report.metric not in by_metric:
        return None
    if report.metric == "accuracy":  # the same test twice
        del by_metric["error_rate"]
    leads = by_metric[report.metric]
    gaps = [(page.look(m), _from_leader(page, leads[m.name])) for m in page.featured if m.name in leads]
    entries = [(look, gap, _signed(page, report.metric, gap).value) for look, gap in gaps]
    unit = "points" if page.lead.unit == "share" else ""
    axis = f"Difference in {mid_sentence(page.lead.title)}{', in percentage points,' if unit else ''}"
    texts = "Level with the leader", f"{axis} with {page.level} interval"
    return {
        "plot": interval_plot(entries, 0, unit, texts),
        "tables": [
            (report.definitions[key].title, split(page, _table(page, key, tests))) for key, tests in by_metric.items()
        ],
        "pairs": sum(c.metric == report.metric for c in report.comparisons),
    }


def _from_leader(page: Page, comparison: Comparison) -> Estimate:
    """The other model minus the leader."""
    gap = comparison.difference
    if comparison.b == page.leader.name or gap.value is None or gap.low is None or gap.high is None:
        return gap
    return Estimate(-gap.value, -gap.high, -gap.low)


def _signed(page: Page, key: str, gap: Estimate) -> Shown:
    shown = page.show(key, gap)
    return Shown(("+" if (gap.value or 0) > 0 else "") + shown.value.removesuffix("%"), shown.interval, shown.reason)


def _table(page: Page, key: str, tests: dict[str, Comparison]) -> Grid:
    definition = page.report.definitions[key]
    rows, with_rows = [], False
    for model in (model for model in page.models if model.name in tests):
        test = tests[model.name]
        gap = _from_leader(page, test)
        changed = fixed_and_broken(test, page.leader.name)
        with_rows = changed is not None
        cells = [_signed(page, key, gap), *(Shown(count(n)) for n in changed or ()), Shown(p_value(test.p_adjusted))]
        remark, tone = "? Cannot be told apart", "inconclusive"
        if test.p_adjusted < 1 - page.report.confidence:
            ahead = ((gap.value or 0) > 0) == definition.higher_is_better
            remark, tone = ("▴ Ahead of the leader", "better") if ahead else ("▾ Behind the leader", "behind")
        rows.append(Row(model.name, cells, page.look(model), remark, tone))
    headings = ["Difference, points" if definition.unit == "share" else "Difference"]
    headings += ["Rows the leader fixes", "Rows it breaks"] * with_rows
    return Grid("Model", [*headings, "Paired test"], rows)

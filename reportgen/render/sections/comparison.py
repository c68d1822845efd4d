"""Each model against the leader."""

from typing import NamedTuple

from reportgen.evaluation import Comparison, Estimate, Model
from reportgen.formatting import count, p_value
from reportgen.render.axis import Axis
from reportgen.render.page import Page
from reportgen.render.tables import Grid, Row
from reportgen.render.values import Shown, show_together
from reportgen.render.wording.standing import comparison_of, fixed_and_broken

TITLE, PLACE = "Model against model", 20


class View(NamedTuple):
    lead: Grid
    others: dict[str, Grid]  # by the metric's title
    pairs: int


def view(page: Page) -> View | None:
    report = page.report
    keys = dict.fromkeys(comparison.metric for comparison in report.comparisons)
    if page.lead.by_rows_right:  # not the same test twice
        keys = {key: None for key in keys if key == report.metric or not report.definitions[key].by_rows_right}
    tables = {key: _table(page, key, tests) for key in keys if (tests := _tests(page, key))}
    if report.metric not in tables:
        return None
    return View(
        lead=tables.pop(report.metric),
        others={report.definitions[key].title: table for key, table in tables.items()},
        pairs=sum(comparison.metric == report.metric for comparison in report.comparisons),
    )


def _tests(page: Page, key: str) -> list[tuple[Model, Comparison]]:
    found = ((model, comparison_of(page, key, page.leader.name, model.name)) for model in page.models[1:])
    return [(model, test) for model, test in found if test]


def _table(page: Page, key: str, tests: list[tuple[Model, Comparison]]) -> Grid:
    definition, leader = page.report.definitions[key], page.leader.name
    gaps = [test.difference if test.b == leader else test.difference.negated for _, test in tests]
    in_points = definition.unit == "share"
    caption = "←\xa0Worse than the leader" if definition.higher_is_better else "Worse than the leader\xa0→"
    axis = Axis.over(gaps, "points" if in_points else "number", caption, reference=0)
    rows = []
    for (model, test), gap, shown in zip(tests, gaps, show_together(definition, gaps), strict=True):
        changed = [Shown(count(rows)) for rows in fixed_and_broken(test, leader) or ()]
        p_values = [test.p_value, test.p_adjusted][: 1 + (len(page.models) > 2)]
        cells, look = [_signed(gap, shown), *changed, *(Shown(p_value(p)) for p in p_values)], page.look(model)
        rows.append(Row(look.name, cells, look, *_result(page, test), axis.span(look, gap)))
    counted = ["Only the leader right", "Only this one right"] if tests[0][1].only_a_right is not None else []
    headings = ["Gap, points" if in_points else "Gap", *counted, "Paired test"]
    headings += ["Among all pairs"] * (len(page.models) > 2)
    return Grid("Model", headings, rows, axis=axis).featuring(page)


def _signed(gap: Estimate, shown: Shown) -> Shown:
    value = ("+" if (gap.value or 0) > 0 else "") + shown.value.removesuffix("%")
    return Shown(value, shown.interval.replace("–", " to "), shown.reason)


def _result(page: Page, test: Comparison) -> tuple[str, str]:
    """On the lead metric the standing decides, as it does in the verdict."""
    verdict, standing = test.verdict, page.report.standing
    if standing and test.metric == page.report.metric:
        is_level = not {test.a, test.b}.isdisjoint(standing.level_with)
        verdict = "inconclusive" if is_level else "better" if test.a == standing.leader else "worse"
    if verdict == "inconclusive":
        return "? Cannot be told apart", "inconclusive"
    is_ahead = (verdict == "better") == (test.b == page.leader.name)
    return ("▴ Ahead of the leader", "better") if is_ahead else ("▾ Behind the leader", "behind")

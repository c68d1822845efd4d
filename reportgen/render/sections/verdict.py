"""The first screen: requirements, the verdict, warnings, a plot against the baseline and the leaderboard."""

from typing import NamedTuple

from reportgen.evaluation import Model, Requirement
from reportgen.formatting import mid_sentence
from reportgen.render.axis import Axis, Span
from reportgen.render.leaderboard import leaderboard
from reportgen.render.looks import LONG_NAME
from reportgen.render.page import Page
from reportgen.render.tables import Grid
from reportgen.render.wording import Text
from reportgen.render.wording.terms import terms
from reportgen.render.wording.verdict import Conclusion, about_baseline, best_rule, verdict_of

TITLE, PLACE = "Verdict", 10
MOST_WARNINGS = 4


class Plot(NamedTuple):
    axis: Axis
    lines: list[tuple[Span, str]]
    line_text: str
    has_long_names: bool


class View(NamedTuple):
    requirements: list[Requirement]
    failures: int
    conclusion: Conclusion
    terms: list[Text]
    warnings: list[str]
    more_warnings: int
    plot: Plot | None
    crosses: bool
    is_crowded: bool
    about_baseline: str
    leaderboard: Grid


def view(page: Page) -> View:
    warnings, requirements, plot = page.report.warnings, page.report.requirements, _plot(page)
    has_long_names = any(len(model.name) > LONG_NAME for model in page.featured)
    wraps = plot and plot.has_long_names
    return View(
        requirements=sorted(requirements, key=lambda requirement: requirement.passed),
        failures=len(page.report.failures),
        conclusion=verdict_of(page),
        terms=terms(page),
        warnings=warnings[:MOST_WARNINGS],
        more_warnings=len(warnings[MOST_WARNINGS:]),
        plot=plot,
        crosses=any(_is_settled_across_the_line(page, model) for model in page.models),
        # The first page of the PDF must hold the leaderboard, which has the plot's values too.
        is_crowded=has_long_names and len(page.featured) > 3 and bool(warnings or requirements or wraps),
        about_baseline=about_baseline(page),
        leaderboard=leaderboard(page).featuring(page),
    )


def _is_settled_across_the_line(page: Page, model: Model) -> bool:
    """A reader would take that for a contradiction."""
    estimate, line = model.metrics[page.report.metric], page.report.baseline.best_rule.value
    crosses = line is not None and not (estimate.is_above(line) or estimate.is_below(line))
    return crosses and model.vs_baseline.verdict != "inconclusive"


def _plot(page: Page) -> Plot | None:
    key, reference, lead = page.report.metric, page.report.baseline.best_rule.value, page.lead
    if reference is None or page.leader.metrics[key].value is None:
        return None
    estimates = [model.metrics[key] for model in page.featured]
    caption = f"{lead.title} with {page.level} interval ({'higher' if lead.higher_is_better else 'lower'} is better)"
    axis = Axis.over(estimates, lead.unit, caption, reference)
    looks, shown = list(map(page.look, page.featured)), page.compared(key, [model.metrics for model in page.featured])
    what = "Null error rate" if key == "error_rate" else f"Baseline {mid_sentence(lead.title)}"
    return Plot(
        axis=axis,
        lines=[
            (span, text.value)
            for span, text in zip(map(axis.span, looks, estimates, strict=True), shown, strict=True)
            if span
        ],
        line_text=f"{what} {page.value(key, reference)}: {best_rule(page)}",
        has_long_names=any(len(look.name) > LONG_NAME for look in looks),
    )

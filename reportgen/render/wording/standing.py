"""Is the leader's lead real?"""

from reportgen.evaluation import Comparison, Scope, Standing, VsBaseline
from reportgen.formatting import count, counted, p_value
from reportgen.render.page import Page
from reportgen.render.wording import Text, joined, name, names, say

MOST_NAMED = 3
FEW_FOLDS = 3  # their spread is so unsure that even a wide gap may stay open


def to_settle(rows: int | None) -> Text | None:
    return say("If the gap is real, about {} rows would show it.", count(rows)) if rows else None


def luck(page: Page, test: Comparison | VsBaseline) -> str:
    """What could explain a gap that its test leaves open."""
    if page.report.cross_validated:
        folds = len(page.leader.folds)
        return f"chance and the training data that {'the' if folds > FEW_FOLDS else 'so few'} folds share"
    allows_for_repeats = page.leader.repeats and test.p_for_methods in (None, test.p_value)
    return "chance and the spread across repeats" if allows_for_repeats else "chance"


def scope_of(page: Page, scope: Scope | None) -> Text | None:
    """Whether a lead is that of these fitted models or of their methods, where the input can speak of both."""
    fits = page.leader.repeats or page.leader.folds
    if page.report.cross_validated:
        return say("That allows for the training data that the folds share.")
    if not fits or page.leader.vs_baseline.p_for_methods is None:
        return None
    if scope == "methods":
        return say("Going by the {} repeats, it should hold for models that are trained again.", count(len(fits)))
    text = "That is for these fitted models: the {} repeats do not show that it would hold if they were trained again."
    return say(text, count(len(fits)))


def selection(page: Page) -> Text | None:
    if not (found := page.findings(page.leader, "flattered_by_selection")):
        return None
    fair = page.show(page.report.metric, found[0].evidence)
    whose = " of these fitted models" if page.leader.repeats and not page.report.cross_validated else ""
    text = "Being the best of {} flatters {}. Allowing for that, expect {} ({}){}."
    return say(text, count(len(page.models)), name(page.leader.name), fair.value, fair.interval, whose)


def comparison_of(page: Page, key: str, one: str, other: str) -> Comparison | None:
    return next((c for c in page.report.comparisons if c.metric == key and {c.a, c.b} == {one, other}), None)


def fixed_and_broken(comparison: Comparison, model: str) -> tuple[float, float] | None:
    """The rows that only this model gets right, and those that only the other does."""
    if comparison.only_a_right is None or comparison.only_b_right is None:
        return None
    rows = comparison.only_a_right, comparison.only_b_right
    return rows if comparison.a == model else rows[::-1]


def lead_over_others(page: Page) -> Text | None:
    standing = page.report.standing
    if standing is None:
        return None
    rivals = standing.level_with or [page.models[1].name]
    test = comparison_of(page, page.report.metric, standing.leader, rivals[0])
    if test is None or test.difference.value is None:
        return None
    rows = fixed_and_broken(test, standing.leader)
    changes = f"it fixes {counted(rows[0], 'row')} and breaks {count(rows[1])}" if rows else ""
    if standing.established:
        return joined(_established(page, rivals[0], changes, test), scope_of(page, standing.scope))
    for model in page.models:
        if model.name in (standing.leader, *rivals) and (lacking := page.report.leaves_out(model, page.report.metric)):
            text = "No winner is named: {} has no score for {}, so the figures rest on different rows."
            return say(text, name(model.name), counted(lacking, "row"))
    if page.models[1].rank == 1:
        if len(rivals) == 1 and rows == (0, 0):
            return say("They are right and wrong on exactly the same rows.")
        who = names([standing.leader, *rivals]) if len(rivals) < MOST_NAMED else f"{len(rivals) + 1} models"
        return say("There is no winner: {} cannot be told apart.", who)
    return _open(page, standing, changes, test)


def _established(page: Page, rival: str, changes: str, test: Comparison) -> Text:
    p = p_value(test.p_value)
    if len(page.models) == 2:
        return say("Its lead over {} is established{} ({}).", name(rival), changes and f": {changes}", p)
    if not changes:
        return say("Its lead over every other model is established.")
    return say("Its lead over every other model is established: against {}, {} ({}).", name(rival), changes, p)


def _open(page: Page, standing: Standing, changes: str, test: Comparison) -> Text:
    rivals, needed = standing.level_with, standing.rows_to_settle
    if len(rivals) > 1:
        who = names(rivals) if len(rivals) <= MOST_NAMED else f"{len(rivals)} other models"
        closest = say("If its lead over {} is real, about {} rows would show it.", name(rivals[0]), count(needed or 0))
        level = say("It cannot be told apart from {}.", who)
        tests = (comparison_of(page, page.report.metric, standing.leader, rival) for rival in rivals)
        if any(own and own.p_value < 1 - page.report.confidence for own in tests):  # it beats one, taken alone
            level = say("Allowing for {} models having been tried, {} could still be the best.", len(page.models), who)
        return joined(level, closest if needed else None)
    why = (
        f"{changes}, which {luck(page, test)} could explain" if changes else f"{luck(page, test)} could explain the gap"
    )
    return joined(say("Its lead over {} is not established: {}.", name(rivals[0]), why), to_settle(needed))

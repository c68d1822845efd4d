"""Short lists of wrong rows."""

from typing import NamedTuple

from reportgen.evaluation import Model
from reportgen.formatting import count, listed, percent, significant
from reportgen.render.looks import Look
from reportgen.render.matrices import BLANK
from reportgen.render.page import Page
from reportgen.render.tables import Grid, Row
from reportgen.render.values import Shown


class ModelMistakes(NamedTuple):
    look: Look
    has_scores: bool
    table: Grid


class Shared(NamedTuple):
    size: str
    is_whole: bool
    numbers: str
    table: Grid | None


def of_model(page: Page, model: Model) -> ModelMistakes:
    has_scores, is_probability = any(m.score is not None for m in model.mistakes), model.calibration is not None
    headings, lines = ["Actual", "Predicted"], [[m.actual, m.predicted or BLANK] for m in model.mistakes]
    if has_scores:
        headings.append("Confidence" if is_probability else "Score")
        lines = [[*line, _score(m.score, is_probability)] for line, m in zip(lines, model.mistakes, strict=True)]
    rows = [Row(str(m.row), list(map(Shown, line + m.shown))) for line, m in zip(lines, model.mistakes, strict=True)]
    return ModelMistakes(page.look(model), has_scores, _listing(page, headings, rows))


def shared(page: Page) -> Shared | None:
    """The rows that every model misses. Without cells to show, their numbers say all there is."""
    missed = page.report.shared_mistakes
    if missed is None or not missed.count:
        return None
    rows = [Row(str(m.row), list(map(Shown, [m.actual, *m.shown]))) for m in missed.examples]
    return Shared(
        size=f"{count(missed.count)} ({percent(missed.count / page.report.n)})",
        is_whole=len(rows) >= missed.count,
        numbers=listed((row.label for row in rows), most=len(rows)),
        table=_listing(page, ["Actual"], rows) if page.report.shown_columns else None,
    )


def _score(score: float | None, is_probability: bool) -> str:
    if score is None:
        return "–"
    if not is_probability:
        return significant(score, 4)
    return "over 99.99%" if 0.9999 < score < 1 else percent(score)


def _listing(page: Page, headings: list[str], rows: list[Row]) -> Grid:
    headings = [*headings, *page.report.shown_columns]
    return Grid("Row", headings, rows, words=len(headings))

"""A table of values, as the templates and the summaries take it."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from reportgen.render.axis import Axis, Span
from reportgen.render.looks import Look
from reportgen.render.page import Page
from reportgen.render.values import Shown

VERDICTS = frozendict({"better": "✓ Beats baseline", "worse": "✗ Worse", "inconclusive": "? Inconclusive"})


@dataclass(frozen=True)
class Row:
    label: str
    cells: list[Shown]
    look: Look | None = None
    remark: str = ""
    tone: str = ""
    span: Span | None = None


@dataclass(frozen=True)
class Grid:
    corner: str
    headings: list[str]
    rows: list[Row]
    remarks: str = ""  # heads a column of remarks; without one they stand under the labels
    axis: Axis | None = None  # of a column that draws the rows' spans
    words: int = 0  # how many of the first cells are words, and so are set to the left
    more: list[Row] = field(default_factory=list)  # folded away on the screen, and left out on paper
    noun: str = "model"  # what those are
    terms: list[str] = field(default_factory=list)  # the glossary entry of each heading

    def folded(self, after: int, noun: str) -> Grid:
        return replace(self, rows=self.rows[:after], more=self.rows[after:], noun=noun)

    def featuring(self, page: Page) -> Grid:
        """With the models that are not featured folded away."""
        others = set(map(page.look, page.others))
        rows, more = ([row for row in self.rows if (row.look in others) == folded] for folded in (False, True))
        return replace(self, rows=rows, more=more)


class ModelGrid(NamedTuple):
    """One model's table."""

    look: Look
    table: Grid

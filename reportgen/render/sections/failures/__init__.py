"""Where a model fails: in which slices, how unevenly across folds and repeats, and on which rows."""

from typing import NamedTuple

from reportgen.render.page import MOST_DRAWN, Page
from reportgen.render.sections.failures import mistakes, slices, spreads
from reportgen.render.sections.failures.mistakes import ModelMistakes, Shared
from reportgen.render.sections.failures.slices import ModelSlices
from reportgen.render.sections.failures.spreads import Spreads

TITLE, PLACE = "Where it fails", 80


class View(NamedTuple):
    slices: list[ModelSlices]
    spreads: list[Spreads]
    mistakes: list[ModelMistakes]
    shared: Shared | None


def view(page: Page) -> View | None:
    models = page.focus_first[:MOST_DRAWN]
    parts = View(
        slices=[slices.of_model(page, model) for model in models if model.slices],
        spreads=[spread for kind in ("fold", "repeat") if (spread := spreads.across(page, kind))],
        mistakes=[mistakes.of_model(page, model) for model in models if model.mistakes],
        shared=mistakes.shared(page),
    )
    return parts if any(parts) else None

"""Where a model fails: in which slices, how unevenly across folds and repeats, and on which rows."""

from typing import Any

from reportgen.render.page import MOST_DRAWN, Page
from reportgen.render.sections.failures import mistakes, slices, spreads

TITLE, PLACE = "Where it fails", 80


def view(page: Page) -> dict[str, Any] | None:
    models = page.focus_first[:MOST_DRAWN]
    parts = {
        "slices": [slices.of_model(page, model) for model in models if model.slices],
        "spreads": [spread for kind in ("fold", "repeat") if (spread := spreads.across(page, kind))],
        "mistakes": [mistakes.of_model(page, model) for model in models if model.mistakes],
        "shared": mistakes.shared(page),
    }
    return parts if any(parts.values()) else None

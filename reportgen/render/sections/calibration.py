"""Whether probabilities mean what they say."""

from typing import NamedTuple

from reportgen.evaluation import Calibration, Model
from reportgen.formatting import abbreviated
from reportgen.render.figures import SMALL, Figure, chart
from reportgen.render.looks import BASELINE, Look
from reportgen.render.page import MOST_DRAWN, Page
from reportgen.render.tables import Grid, Row
from reportgen.render.wording.calibration import calibration_sentence

TITLE, PLACE = "Calibration", 70
KEYS = ("ece", "calibration_slope", "calibration_intercept", "brier_skill")
HEADINGS = frozendict({"calibration_slope": "Slope (1 is ideal)", "calibration_intercept": "Intercept (0 is ideal)"})


class Card(NamedTuple):
    look: Look
    sentence: str
    figure: Figure


class View(NamedTuple):
    cards: list[Card]
    table: Grid


def view(page: Page) -> View | None:
    having = [(model, model.calibration) for model in page.featured_first if model.calibration]
    if not having:
        return None
    keys = [key for key in KEYS if any(key in model.metrics for model, _ in having)]
    columns = [page.compared(key, [model.metrics for model, _ in having]) for key in keys]
    cards = [
        Card(page.look(model), calibration_sentence(page, model), _reliability(page, model, calibration))
        for model, calibration in having[:MOST_DRAWN]
    ]
    rows = [
        Row(
            page.look(model).name,
            cells,
            page.look(model),
            "" if index < MOST_DRAWN else calibration_sentence(page, model),
        )
        for index, ((model, _), *cells) in enumerate(zip(having, *columns, strict=True))
    ]
    table = Grid("Model", [HEADINGS.get(key) or page.heading(key) for key in keys], rows).folded(MOST_DRAWN, "model")
    return View(cards, table)


def _reliability(page: Page, model: Model, calibration: Calibration) -> Figure:
    look, bins = page.look(model), calibration.bins
    labels = (
        ("Confidence", "Share that are right")
        if page.report.task == "multiclass"
        else ("Stated probability", "Share that are positive")
    )
    with chart(f"Reliability diagram of {model.name}", SMALL, labels, y=(0, 1.14)) as c:
        c.line(BASELINE, [0, 1], [0, 1])
        stated = [b.predicted for b in bins]
        lows, highs = ([getattr(b.observed, end) for b in bins] for end in ("low", "high"))
        c.axes.vlines(stated, lows, highs, color=look.colour, linewidth=1.2, alpha=0.55)
        c.points(look, stated, [b.observed.value or 0 for b in bins], size=6)
        sizes = [f"{b.n:.0f}" if b.n < 1000 else abbreviated(b.n) for b in bins]
        crowded = max(map(len, sizes)) > 2
        for b, rows in zip(bins, sizes, strict=True):
            raised = crowded and round(10 * b.start) % 2
            c.axes.text((b.start + b.end) / 2, 1.125 if raised else 1.055, rows, ha="center", fontsize=8.5)
    return c.figure

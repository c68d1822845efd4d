from typing import Any

from reportgen.evaluation import Calibration, Model
from reportgen.render.figures import SMALL, Figure, chart
from reportgen.render.page import BASELINE, MOST_DRAWN, Page
from reportgen.render.sections.confusion import abbreviated
from reportgen.render.wording.calibration import calibration_sentence

KEYS = ("ece", "calibration_slope", "calibration_intercept", "brier_skill")


def view(page: Page) -> dict[str, Any] | None:
    having = [(model, model.calibration) for model in page.featured_first if model.calibration]
    if not having:
        return None
    cards = [
        {
            "look": page.look(model),
            "sentence": calibration_sentence(page, model),
            "figure": _reliability(page, model, calibration),
            "facts": [
                (page.report.definitions[k].title, page.show(k, model.metrics[k])) for k in KEYS if k in model.metrics
            ],
        }
        for model, calibration in having[:MOST_DRAWN]
    ]
    rest = [(page.look(model), calibration_sentence(page, model)) for model, _ in having[MOST_DRAWN:]]
    return {"cards": cards, "rest": rest}


def _reliability(page: Page, model: Model, calibration: Calibration) -> Figure:
    look, bins = page.look(model), calibration.bins
    labels = (
        ("Stated probability", "Share that are positive") if page.is_binary else ("Confidence", "Share that are right")
    )
    with chart(f"Reliability diagram of {model.name}", SMALL, labels) as c:
        c.line(BASELINE, [0, 1], [0, 1])
        stated = [b.predicted for b in bins]
        lows, highs = ([getattr(b.observed, end) for b in bins] for end in ("low", "high"))
        c.axes.vlines(stated, lows, highs, color=look.colour, linewidth=1.2, alpha=0.55)
        c.points(look, stated, [b.observed.value or 0 for b in bins], size=6)
        for b in bins:
            rows = f"{b.n:.0f}" if b.n < 1000 else abbreviated(b.n)
            c.axes.text((b.start + b.end) / 2, 1.035, rows, ha="center", fontsize=7 if len(rows) < 4 else 6)
    return c.figure

"""ROC and precision-recall curves."""

from dataclasses import replace
from typing import Literal, NamedTuple

from reportgen.evaluation import ClassResult, Estimate, Model
from reportgen.formatting import number, quoted
from reportgen.render.figures import SQUARE, THUMBNAIL, Chart, Figure, chart
from reportgen.render.looks import BASELINE, Look
from reportgen.render.page import MOST_DRAWN, Page

TITLE, PLACE = "Curves", 50
Kind = Literal["roc", "precision_recall"]
KINDS: frozendict[Kind, tuple[str, str, tuple[str, str]]] = frozendict(
    {  # title, the metric of its area, axes
        "roc": ("ROC curve", "roc_auc", ("False positive rate", "Recall")),
        "precision_recall": ("Precision–recall curve", "average_precision", ("Recall", "Precision")),
    }
)


class View(NamedTuple):
    figures: list[tuple[str, str, Figure]]  # with a title, and the heading of the legend
    classes: list[tuple[str, list[tuple[Figure, str]]]]  # each one's figures, with their areas
    first: Look  # whose those are
    pooled_baseline: Estimate | None
    has_points: bool


def view(page: Page) -> View | None:
    having = [model for model in page.featured_first if model.curves]
    if not having:
        return None
    models = having[:MOST_DRAWN]
    first = next(model for model in page.focus_first if model.curves)
    return View(
        figures=[(KINDS[kind][0], *_overall(page, models, kind)) for kind in KINDS],
        classes=[
            (result.label, [_of_class(page, page.look(first), result, kind) for kind in KINDS])
            for result in first.per_class
            if result.curves
        ],
        first=page.look(first),
        pooled_baseline=page.report.baseline.metrics.get("roc_auc_micro"),
        has_points=page.is_binary and any(model.confusion for model in models),
    )


def _overall(page: Page, models: list[Model], kind: Kind) -> tuple[str, Figure]:
    title, key, axes = KINDS[kind]
    key += "" if page.is_binary else "_micro"
    report = page.report
    pooled = sum(report.class_counts) / (report.n * len(report.classes))
    prevalence = page.share_of(report.positive) if report.positive is not None else pooled
    areas = page.compared(key, [model.metrics for model in models])
    with chart(f"{title} of each model", SQUARE, axes) as c:
        for rank, model in enumerate(models):
            look, curve, point = page.look(model), getattr(model.curves, kind), _operating_point(model, kind)
            # Without an operating point to carry the model's shape, the line carries it.
            shaped = {} if point or len(models) == 1 else {"markevery": (0.05 * (rank + 1), 0.4)}
            c.line(look, curve.x, curve.y, areas[rank].value, zorder=2.9 - rank / 100, **shaped)
            if point:
                c.points(look, [point[0]], [point[1]], rank=rank)
        # Pooled, the baseline's class shares rank better than chance, so the straight line is not its curve.
        look = BASELINE if page.is_binary else replace(BASELINE, name="chance")
        _chance(c, look, kind, prevalence, number(0.5 if kind == "roc" else prevalence))
    return page.report.definitions[key].title, c.figure


def _operating_point(model: Model, kind: Kind) -> tuple[float, float] | None:
    keys = ("fpr", "recall") if kind == "roc" else ("recall", "precision")
    x, y = (model.metrics[key].value if key in model.metrics else None for key in keys)
    return None if x is None or y is None else (x, y)


def _of_class(page: Page, look: Look, result: ClassResult, kind: Kind) -> tuple[Figure, str]:
    """With its area: near-perfect curves all look alike."""
    (title, key, _), curve = KINDS[kind], getattr(result.curves, kind)
    with chart(f"{title} of {quoted(result.label)} against the rest", THUMBNAIL, None) as c:
        _chance(c, BASELINE, kind, page.share_of(result.label), None)
        c.line(look, curve.x, curve.y)
    return c.figure, f"{'AUC' if kind == 'roc' else 'AP'} {page.bare(key, result.metrics.get(key)).value}"


def _chance(c: Chart, look: Look, kind: Kind, prevalence: float, legend: str | None) -> None:
    c.line(look, [0, 1], [0, 1] if kind == "roc" else [prevalence] * 2, legend)

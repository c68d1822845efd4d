from dataclasses import replace
from typing import Any, Literal

from reportgen.evaluation import Curves, Model
from reportgen.formatting import number, quoted
from reportgen.render.figures import SQUARE, THUMBNAIL, Chart, Figure, chart
from reportgen.render.page import BASELINE, MOST_DRAWN, Look, Page

Kind = Literal["roc", "precision_recall"]
KINDS: dict[Kind, tuple[str, str, tuple[str, str]]] = {  # title, the metric of its area, axes
    "roc": ("ROC curve", "roc_auc", ("False positive rate", "Recall")),
    "precision_recall": ("Precision–recall curve", "average_precision", ("Recall", "Precision")),
}


def view(page: Page) -> dict[str, Any] | None:
    having = [model for model in page.featured_first if model.curves]
    if not having:
        return None
    models = having[:MOST_DRAWN]
    indexes = [i for i in range(len(page.report.classes)) if any(model.per_class[i].curves for model in models)]
    return {
        "figures": [(KINDS[kind][0], *_overall(page, models, kind)) for kind in KINDS],
        "classes": [(page.report.classes[i], [_of_class(page, models, i, kind) for kind in KINDS]) for i in indexes],
        "first": page.look(models[0]),
        "pooled_baseline": page.report.baseline.metrics.get("roc_auc_micro"),
        "left_out": len(having) - len(models),
        "has_points": page.is_binary and any(model.confusion for model in models),
    }


def _overall(page: Page, models: list[Model], kind: Kind) -> tuple[str, Figure]:
    title, key, axes = KINDS[kind]
    key += "" if page.is_binary else "_micro"
    report = page.report
    pooled = sum(report.class_counts) / (report.n * len(report.classes))
    prevalence = page.share_of(report.positive) if report.positive is not None else pooled
    with chart(f"{title} of each model", SQUARE, axes) as c:
        for rank, model in enumerate(models):
            _draw(c, page, model, model.curves, kind, number(model.metrics[key].value or 0), rank)
            keys = ("fpr", "recall") if kind == "roc" else ("recall", "precision")
            x, y = (model.metrics[k].value if k in model.metrics else None for k in keys)
            if x is not None and y is not None:
                c.points(page.look(model), [x], [y], rank=rank)
        # Pooled, the baseline's class shares rank better than chance, so the straight line is not its curve.
        look = BASELINE if page.is_binary else replace(BASELINE, name="chance")
        _chance(c, look, kind, prevalence, number(0.5 if kind == "roc" else prevalence))
    return page.report.definitions[key].title, c.figure


def _of_class(page: Page, models: list[Model], index: int, kind: Kind) -> tuple[Figure, str]:
    """With the first model's area: near-perfect curves all look alike."""
    label, key = page.report.classes[index], KINDS[kind][1]
    with chart(f"{KINDS[kind][0]} of {quoted(label)} against the rest", THUMBNAIL, None) as c:
        for rank, model in enumerate(models):
            _draw(c, page, model, model.per_class[index].curves, kind, None, rank)
        _chance(c, BASELINE, kind, page.share_of(label), None)
    area = page.show(key, models[0].per_class[index].metrics.get(key), interval=False)
    return c.figure, f"{'AUC' if kind == 'roc' else 'AP'} {area.value}"


def _draw(c: Chart, page: Page, model: Model, curves: Curves | None, kind: Kind, legend: str | None, rank: int) -> None:
    if curves:
        curve = getattr(curves, kind)
        # Without an operating point to carry the model's shape, the line carries it.
        shaped = {} if (page.is_binary and model.confusion) or not legend else {"markevery": (0.05 * (rank + 1), 0.4)}
        c.line(page.look(model), curve.x, curve.y, legend, zorder=2.9 - rank / 100, **shaped)


def _chance(c: Chart, look: Look, kind: Kind, prevalence: float, legend: str | None) -> None:
    c.line(look, [0, 1], [0, 1] if kind == "roc" else [prevalence] * 2, legend)

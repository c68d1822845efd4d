"""What must hold between the parts of a stored report. The range of each single field is part of its type."""

import math
from collections.abc import Iterator

from reportgen.evaluation import ROUNDING, Definition, Estimate, Evaluation, Metrics, Model

SKILLS = ("errors_avoided", "brier_skill")  # shares of what the baseline loses, and a model can lose more
type Invariants = Iterator[tuple[str, bool]]  # a key of report.json, and whether its value can be


def invariants(report: Evaluation) -> Invariants:
    names, classes = {model.name for model in report.models}, report.classes
    yield "metric", report.metric in report.definitions
    yield "class_counts", len(report.class_counts) == len(classes)
    yield "n", report.task == "multilabel" or math.isclose(sum(report.class_counts), report.n, abs_tol=1)
    yield "positive", report.positive in classes if report.task == "binary" else report.positive is None
    yield "candidate", report.candidate in {None, *names}
    yield "models", len(names) == len(report.models)
    yield "standing", not report.standing or {report.standing.leader, *report.standing.level_with} <= names
    yield from _of_metrics("baseline", report.baseline.metrics, report)
    for index, model in enumerate(report.models):
        yield from _of_model(f"models[{index}]", model, report)
    for index, comparison in enumerate(report.comparisons):
        yield f"comparisons[{index}]", {comparison.a, comparison.b} <= names and comparison.metric in report.definitions
        yield f"comparisons[{index}].difference", _lies_within(comparison.difference, -math.inf, math.inf)
    for index, finding in enumerate(report.findings):
        yield f"findings[{index}]", finding.model in names
    for index, requirement in enumerate(report.requirements):
        yield f"requirements[{index}].model", requirement.model in names


def _of_model(key: str, model: Model, report: Evaluation) -> Invariants:
    yield f"{key}.rank", model.rank <= len(report.models)
    yield from _of_metrics(key, model.metrics, report)
    for field in ("per_class", "slices", "folds", "repeats"):
        for index, part in enumerate(getattr(model, field)):
            yield from _of_metrics(f"{key}.{field}[{index}]", part.metrics, report)
    if cells := model.confusion:
        classes = len(report.classes)
        yield f"{key}.confusion", len(cells.actual) == len(cells.predicted) == len(cells.count)
        yield f"{key}.confusion.actual", max(cells.actual, default=0) < classes
        yield f"{key}.confusion.predicted", max(cells.predicted, default=0) <= classes
        yield f"{key}.confusion.count", math.isclose(sum(cells.count), report.n, abs_tol=1)


def _of_metrics(key: str, metrics: Metrics, report: Evaluation) -> Invariants:
    for name, estimate in metrics.items():
        if not _lies_within(estimate, *_range(name, report.definitions.get(name))):
            yield f"{key}.metrics.{name}", False


def _range(name: str, definition: Definition | None) -> tuple[float, float]:
    if definition is None or (definition.unit != "share" and definition.family != "ranking"):
        return -math.inf, math.inf
    return -math.inf if name in SKILLS else 0, 1


def _lies_within(estimate: Estimate, least: float, most: float) -> bool:
    own = estimate.defined
    return own is None or least - ROUNDING <= own.low <= own.value <= own.high <= most + ROUNDING

"""The definitions that a report carries, so that it can be drawn from its JSON alone."""

import re
from collections.abc import Sequence

from reportgen.analysis.metrics.declaration import Metric
from reportgen.analysis.study import Study
from reportgen.evaluation import Definition, Model
from reportgen.formatting import count

CELL = re.compile(r"\b(TP|FP|FN|TN)\b")


def definitions(study: Study, models: Sequence[Model]) -> dict[str, Definition]:
    """Of every metric that a model has, overall, per class or at a threshold."""
    used = {key for model in models for key in (*model.metrics, *model.per_class[0].metrics)}
    used |= {key for m in models if m.thresholds for s in m.thresholds.suggestions for key in (s.metric, *s.metrics)}
    cells = _leaders_cells(study, models)
    metrics: dict[str, Metric] = {metric.key: metric for metric in study.catalogue.per_class}
    overall = {key: metric for key, metric in study.catalogue.all.items() if metric.family == "overall"}
    ordered = overall | metrics | study.catalogue.all

    def define(metric: Metric) -> Definition:
        if not CELL.search(metric.formula):
            return metric.definition()
        if study.task.positive is None and metric.family == "overall":
            return metric.definition(formula="")  # it is written for two classes
        return metric.definition(worked=CELL.sub(lambda cell: cells[cell[0]], metric.formula) if cells else "")

    return {key: define(metric) for key, metric in ordered.items() if key in used}


def _leaders_cells(study: Study, models: Sequence[Model]) -> dict[str, str]:
    leader = min(range(len(models)), key=lambda index: models[index].rank)
    labels, positive = study.models[leader].labels, study.task.positive
    if labels is None or positive is None:
        return {}
    c = labels.table
    if c.blank.any():  # four cells no longer tell the whole story
        return {}
    return {name: count(getattr(c, name.lower())[positive]) for name in ("TP", "FP", "FN", "TN")}

"""The definitions that a report carries, so that it can be drawn from its JSON alone."""

import re
from collections.abc import Sequence

from reportgen.analysis.metrics.declaration import LabelMetric, Metric
from reportgen.analysis.study import Study
from reportgen.evaluation import Definition, Model
from reportgen.formatting import count

CELL = re.compile(r"\b(TP|FP|FN|TN|BP|BN)\b")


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
        with_blanks = (metric.with_blanks or "") if "BP" in cells and isinstance(metric, LabelMetric) else ""
        formula = with_blanks or metric.formula
        worked = CELL.sub(lambda cell: cells[cell[0]], formula) if cells and CELL.search(formula) else ""
        return metric.definition(worked=worked, with_blanks=with_blanks)

    return {key: define(metric) for key, metric in ordered.items() if key in used}


def _leaders_cells(study: Study, models: Sequence[Model]) -> dict[str, str]:
    """As its matrix shows them."""
    leader = min(range(len(models)), key=lambda index: models[index].rank)
    labels, positive = study.models[leader].labels, study.task.positive
    if labels is None or positive is None:
        return {}
    c = labels.table
    blanks = {"BP": c.blank[positive], "BN": c.blank[1 - positive]} if c.blank.any() else {}
    cells = {"TP": c.tp[positive], "FP": c.fp[positive], "FN": c.fp[1 - positive], "TN": c.tn[positive]}
    return {name: count(rows) for name, rows in (cells | blanks).items()}

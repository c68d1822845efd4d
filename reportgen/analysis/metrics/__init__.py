"""The catalogue: which metrics a task has. To add one, declare it beside its kind and list it here."""

from dataclasses import dataclass
from functools import cached_property

from reportgen.analysis.metrics import cells, labels, scores
from reportgen.analysis.metrics.declaration import AVERAGES, LabelMetric, MeanMetric, Metric, RankingMetric
from reportgen.analysis.task import Task
from reportgen.errors import InputError, did_you_mean
from reportgen.evaluation import Average
from reportgen.options import Options
from reportgen.predictions import Floats

OVERALL = (
    labels.ACCURACY,
    labels.ERROR_RATE,
    labels.ERRORS_AVOIDED,
    labels.BALANCED_ACCURACY,
    labels.MCC,
    labels.KAPPA,
)
MULTILABEL = (labels.EXACT_MATCH, labels.ERROR_RATE, labels.ERRORS_AVOIDED, labels.HAMMING_LOSS)
PER_CLASS = (labels.PRECISION, labels.RECALL, labels.SPECIFICITY, labels.F1)
BINARY_ONLY = (labels.NPV, labels.FPR, labels.FNR, labels.PREVALENCE, labels.SELECTION_RATE, labels.LIFT)
RANKING = (scores.ROC_AUC, scores.AVERAGE_PRECISION)
LOSSES = (scores.LOG_LOSS, scores.BRIER)
CALIBRATION = (scores.ECE, scores.CALIBRATION_SLOPE, scores.CALIBRATION_INTERCEPT)


@dataclass(frozen=True)
class Catalogue:
    labels: dict[str, LabelMetric]  # each gives one value for a model
    per_class: list[LabelMetric]
    ranking: dict[str, tuple[RankingMetric, str, Average]]  # the metric, its per-class key, its average
    means: dict[str, MeanMetric]

    @classmethod
    def of(cls, task: Task, options: Options, costs: Floats | None) -> Catalogue:
        per_class = [*PER_CLASS, labels.f_score(options.beta)]
        of_labels, means = list(OVERALL), list(LOSSES)
        of_labels += [] if costs is None else [cells.expected_cost(costs, task.positive)]
        of_labels += cells.of_a_scale(task.classes) if options.ordered else []
        ranking = [(scores.averaged(m, average), m.key, average) for m in RANKING for average in AVERAGES]
        multilabel = task.kind == "multilabel"
        averages = [labels.averaged(metric, average, multilabel) for metric in per_class for average in AVERAGES]
        if task.positive is not None:
            of_labels += [labels.for_class(metric, task.positive) for metric in (*per_class, *BINARY_ONLY)]
            ranking = [(metric, metric.key, "macro") for metric in RANKING]
        elif multilabel:
            of_labels, means, per_class = list(MULTILABEL), [], [labels.LABEL_ERROR_RATE, *per_class]
        elif task.classes > 5:
            means.insert(0, scores.TOP5_ACCURACY)
        return cls(
            {metric.key: metric for metric in of_labels + averages},
            per_class,
            {entry[0].key: entry for entry in ranking},
            {metric.key: metric for metric in means},
        )

    @cached_property
    def all(self) -> dict[str, Metric]:
        """Every metric of a model, in the order that reports show them."""
        ranking = [metric for metric, _, _ in self.ranking.values()]
        skill = [scores.BRIER_SKILL] if self.means else []
        metrics = [*self.labels.values(), *ranking, *self.means.values(), *skill, *CALIBRATION]
        return {metric.key: metric for metric in metrics}

    def lead(self, key: str) -> Metric:
        """The metric that --metric names, if it can rank models."""
        metrics = self.all
        if key in metrics and metrics[key].can_lead:
            return metrics[key]
        choices = f"Choose from: {', '.join(key for key, metric in metrics.items() if metric.can_lead)}."
        if key in metrics and (same := metrics[key].ranks_as):
            raise InputError(f"--metric {key} ranks models as {same} does: use --metric {same}.")
        if key in metrics:
            raise InputError(
                f"--metric {key} cannot rank models: no model can beat a constant answer on it.",
                f"To hold a model to a level of it, use --require. {choices}",
            )
        if key == labels.EXPECTED_COST:
            raise InputError("--metric expected_cost needs the costs: add --cost-fn and --cost-fp, or --costs.")
        if key in (metric.key for metric in cells.of_a_scale(2)):
            raise InputError(f"--metric {key} needs the order of the classes: add --ordered A,B,C.")
        if f"{key}_macro" in metrics:
            raise InputError(f"--metric {key} needs an average over the classes, such as {key}_macro.")
        raise InputError(f"--metric {key} is not a metric of this task.{did_you_mean(key, metrics)}", choices)

"""A set of rows with its tallies: all of a model's, a slice, a fold or a repeat of them, or the baseline's."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportgen.analysis.estimates.label_estimates import estimate_labels
from reportgen.analysis.estimates.label_sample import LabelSample
from reportgen.analysis.estimates.score_sample import Key, ScoreSample
from reportgen.analysis.metrics import Catalogue
from reportgen.analysis.metrics.declaration import LabelMetric, Metric
from reportgen.analysis.tallies.histogram import Split
from reportgen.analysis.tallies.tally import ModelTally, forecasts_of
from reportgen.analysis.task import Task
from reportgen.evaluation import Metrics, Spread
from reportgen.predictions import Strata


class Part(NamedTuple):
    """The rows that have one value of a column."""

    strata: Strata
    value: str
    cohort: Cohort


@dataclass(frozen=True, eq=False)
class Cohort:
    tally: ModelTally
    catalogue: Catalogue
    labels: LabelSample | None
    scores: ScoreSample | None
    forecasts: Split | None
    model: int = -1  # whose rows these are, unless they are the baseline's
    parts: tuple[Part, ...] = ()

    @classmethod
    def of(cls, tally: ModelTally, task: Task, catalogue: Catalogue, alpha: float, model: int = -1) -> Cohort:
        labels = tally.confusion and LabelSample(tally.confusion, tally.clusters, task, alpha)
        scores = None if tally.scores is None else ScoreSample.of(tally, task, catalogue, alpha)
        return cls(tally, catalogue, labels, scores, forecasts_of(tally, task), model)

    def with_variances(self, variances: Mapping[Key, float]) -> Cohort:
        return replace(self, scores=self.scores and replace(self.scores, variances=variances))

    def parts_by(self, kind: str) -> list[Part]:
        return [part for part in self.parts if part.strata.kind == kind]

    @property
    def null_error_rate(self) -> float:
        total = self.tally.actual.sum()
        return float((total - self.tally.actual.max()) / total)

    @property
    def unscored(self) -> float:
        """The rows that lack scores, where others have them."""
        lacking = float((self.tally.actual - self.tally.scored).sum())
        return lacking if (self.scores or self.forecasts) and lacking > 1e-9 else 0

    def left_out_of(self, metric: Metric) -> float:
        """The rows that this metric does not cover."""
        return 0 if isinstance(metric, LabelMetric) else self.unscored

    def value(self, metric: Metric) -> float:
        """NaN where it is undefined."""
        if isinstance(metric, LabelMetric):
            return float(metric(self.labels.table)) if self.labels else float("nan")
        return self.scores.value(metric.key) if self.scores and self.scores.has(metric.key) else float("nan")

    def spread(self, metric: Metric, kind: str) -> Spread | None:
        """Over the folds or the repeats in which the metric is defined."""
        values = np.array([part.cohort.value(metric) for part in self.parts_by(kind)])
        if len(values := values[~np.isnan(values)]) < 2:
            return None
        mean, sd, lowest, highest = map(float, (values.mean(), values.std(ddof=1), values.min(), values.max()))
        return Spread(mean, sd, lowest, highest, len(values))

    def estimates(self, keys: Collection[str] | None = None) -> Metrics:
        """Of labels and scores; all of them, unless `keys` chooses."""
        wanted = self.catalogue.all.keys() if keys is None else keys
        metrics: Metrics = {}
        if self.labels:
            metrics |= estimate_labels(self.labels, [m for key, m in self.catalogue.labels.items() if key in wanted])
        if self.scores:
            metrics |= {key: estimate for key, estimate in self.scores.estimates().items() if key in wanted}
        return metrics

"""Values, intervals and row influences for the metrics of scores.

A row's influence is how far it moves a metric. Summed over rows, its square is the metric's variance,
and its product with another model's is their covariance. For ROC AUC that is DeLong's method.
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.intervals import Uncertain, difference, gamma_interval, logit_interval, wald
from reportgen.analysis.metrics import RANKING, Catalogue
from reportgen.analysis.metrics.declaration import Linearised
from reportgen.analysis.metrics.scores import BRIER, BRIER_SKILL
from reportgen.analysis.ranking import Ranking
from reportgen.analysis.tally import ModelTally, Summable, Task, scored
from reportgen.evaluation import Estimate, Metrics
from reportgen.predictions import Batch, Floats, Rows

ONE_CLASS = "only one class has rows with scores"
NOT_PROBABILITIES = "the scores are not probabilities"


@dataclass(frozen=True)
class Ranked:
    """A ranking with each ranking metric worked out on it."""

    ranking: Ranking
    metrics: dict[str, Linearised]

    @classmethod
    def of(cls, ranking: Ranking) -> "Ranked":
        return cls(ranking, {metric.key: metric.linearise(ranking) for metric in RANKING})

    def uncertain(self, key: str) -> Uncertain:
        value, influence, excess = self.metrics[key]
        rows = self.ranking.smaller_side
        # A single row shows no spread of its own, so assume the most there can be.
        variance = self.ranking.mass @ influence**2 if rows > 1 else value * (1 - value)
        return logit_interval(min(value, 1), float(variance), rows, excess)


class Scoring:
    """One model's scores, ready to give any score metric."""

    def __init__(self, tally: ModelTally, task: Task, catalogue: Catalogue) -> None:
        assert tally.scores is not None
        self.tally, self.task, self.catalogue = tally, task, catalogue
        self.rows = float(tally.scored.sum())
        splits = {
            label: split
            for label, split in zip(task.score_classes, tally.scores, strict=True)
            if split.positives.total and split.negatives.total
        }
        self.classes = {label: Ranked.of(Ranking.of([split])) for label, split in splits.items()}
        self.pooled = Ranked.of(Ranking.of(list(splits.values()))) if len(splits) > 1 else None

    @property
    def overall(self) -> Ranked | None:
        """The positive class's ranking, or that of all classes pooled."""
        return self.pooled or next(iter(self.classes.values()), None)

    @property
    def averages(self) -> list[str]:
        """The metrics whose variance takes a second pass, because their classes share rows."""
        return list(self.catalogue.ranking) if self.pooled else []

    def has(self, key: str) -> bool:
        return key in self.tally.losses or (key in self.catalogue.ranking and bool(self.classes))

    def uncertain(self, key: str, variances: dict[str, float]) -> Uncertain:
        if key in self.catalogue.losses:
            moments, metric = self.tally.losses[key], self.catalogue.losses[key]
            most = 1 if metric is BRIER and self.task.positive is not None else metric.range[1]
            unseen = max(moments.largest, metric.surprise)
            return gamma_interval(float(moments.by_class.sum()), moments.squares, self.rows, unseen, most)
        if self.pooled is None:
            return self.classes[self.task.score_classes[0]].uncertain(key)
        base, parts = self.catalogue.ranking[key][1], self._parts(key)
        rows = 1 / sum(weight**2 / ranked.ranking.smaller_side for weight, ranked in parts)
        excess = sum(weight * ranked.metrics[base].excess for weight, ranked in parts)
        return logit_interval(self._value(key), variances[key], rows, excess)

    def estimates(self, variances: dict[str, float], alpha: float) -> Metrics:
        reasons = dict.fromkeys(self.catalogue.ranking, ONE_CLASS)
        reasons |= dict.fromkeys(self.catalogue.losses, NOT_PROBABILITIES)
        return {
            key: self.uncertain(key, variances).estimate(alpha) if self.has(key) else Estimate.undefined(why)
            for key, why in reasons.items()
        }

    def class_estimates(self, label: int, alpha: float) -> Metrics:
        if label not in self.classes:
            reason = ONE_CLASS if self.tally.scored[label] else "the class has no rows"
            return {metric.key: Estimate.undefined(reason) for metric in RANKING}
        return {metric.key: self.classes[label].uncertain(metric.key).estimate(alpha) for metric in RANKING}

    def influences(self, rows: Rows, keys: Collection[str]) -> dict[str, Floats]:
        """Each row's influence on these metrics. A row without scores has none."""
        has_scores = scored(rows)
        found = self._influences(rows.where(has_scores), keys)
        influences = {key: np.zeros(len(rows)) for key in keys}
        for key in keys:
            influences[key][has_scores] = found[key]
        return influences

    def _influences(self, rows: Rows, keys: Collection[str]) -> dict[str, Floats]:
        assert rows.scores is not None
        found = {key: np.zeros(len(rows)) for key in keys}
        for key in found.keys() & self.catalogue.losses:
            mean = self.tally.losses[key].by_class.sum() / self.rows
            found[key] = (self.catalogue.losses[key].loss(rows, self.task) - mean) / self.rows
        ranking = {key: self.catalogue.ranking[key][1:] for key in keys if key in self.catalogue.ranking}
        values = {key: self._value(key) for key in ranking}
        for label, ranked in self.classes.items() if ranking else ():
            scores = np.ascontiguousarray(rows.scores[:, label if self.pooled else 0])
            positive = rows.truth == label
            cell = ranked.ranking.cell(scores, positive)
            pooled_cell = None
            for key, (base, average) in ranking.items():
                if average == "micro" and self.pooled:
                    if pooled_cell is None:
                        pooled_cell = self.pooled.ranking.cell(scores, positive)
                    found[key] += self.pooled.metrics[base].influence[pooled_cell]
                    continue
                found[key] += self._weight(label, average) * ranked.metrics[base].influence[cell]
                if average == "weighted":  # the row also moves the weights
                    found[key][positive] += (ranked.metrics[base].value - values[key]) / self.rows
        return found

    def _weight(self, label: int, average: str) -> float:
        return float(self.tally.scored[label]) / self.rows if average == "weighted" else 1 / len(self.classes)

    def _parts(self, key: str) -> list[tuple[float, Ranked]]:
        average = self.catalogue.ranking[key][2]
        if average == "micro" and self.pooled:
            return [(1, self.pooled)]
        return [(self._weight(label, average), ranked) for label, ranked in self.classes.items()]

    def _value(self, key: str) -> float:
        base = self.catalogue.ranking[key][1]
        return min(math.fsum(weight * part.metrics[base].value for weight, part in self._parts(key)), 1)


@dataclass(frozen=True)
class Scorer:
    """A scoring, and how to get its rows from a batch."""

    scoring: Scoring
    rows_in: Callable[[Batch], Rows]


@dataclass(frozen=True)
class Covariances(Summable):
    """Keyed by the metric and the positions of two scorers."""

    sums: dict[tuple[str, int, int], float]

    @classmethod
    def of(cls, batch: Batch, scorers: dict[int, Scorer], wanted: Sequence[tuple[str, int, int]]) -> "Covariances":
        influences, counts = {}, {}
        for index, scorer in scorers.items():
            if keys := {key for key, *pair in wanted if index in pair}:
                rows = scorer.rows_in(batch)
                influences[index], counts[index] = scorer.scoring.influences(rows, keys), rows.counts

        def product(key: str, a: int, b: int) -> float:
            weights = counts[a]
            return float(influences[a][key] @ (influences[b][key] * (1 if weights is None else weights)))

        return cls({entry: product(*entry) for entry in wanted})

    def variances(self, index: int) -> dict[str, float]:
        return {key: total for (key, a, b), total in self.sums.items() if a == b == index}


def brier_skill(model: Scoring, baseline: Scoring, alpha: float) -> Estimate:
    """The baseline's loss depends on the class alone, so sums by class give the covariance."""
    if not model.classes:
        return Estimate.undefined(BRIER_SKILL.undefined_when)
    own, reference, rows = model.tally.losses[BRIER.key], baseline.tally.losses[BRIER.key], model.rows
    own_mean, reference_mean = own.by_class.sum() / rows, reference.by_class.sum() / rows
    per_row = reference.by_class / np.maximum(baseline.tally.scored, 1e-300)
    covariance = per_row @ own.by_class / rows - own_mean * reference_mean
    spreads = max(own.squares / rows - own_mean**2, 0), max(reference.squares / rows - reference_mean**2, 0)
    correlation = float(np.clip(covariance / max(math.sqrt(math.prod(spreads)), 1e-15), -1, 1))
    brier = model.uncertain(BRIER.key, {})

    def log(value: float) -> float:
        return math.log(max(value, 1e-300))

    log_own = Uncertain(log(brier.value), lambda a: (log(brier.bounds(a)[0]), log(brier.bounds(a)[1])))
    log_reference = wald(log(reference_mean), spreads[1] / rows / reference_mean**2)
    low, high = difference(log_own, log_reference, correlation).bounds(alpha)
    return Estimate.around(1 - own_mean / reference_mean, 1 - math.exp(high), 1 - math.exp(low))

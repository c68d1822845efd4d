"""Values, intervals and row influences for the metrics of scores.

A row's influence is how far it moves a metric. Summed over clusters, its square is the metric's variance,
and its product with another model's is their covariance. For ROC AUC that is DeLong's method.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import final

import numpy as np

from reportgen.analysis.estimates.ranked import Ranked, cautious_auc, cautious_precision
from reportgen.analysis.metrics import RANKING, Catalogue
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.scores import BRIER, ROC_AUC
from reportgen.analysis.stats.intervals import Uncertain, gamma_interval, logit_interval, proportion
from reportgen.analysis.tallies.clusters import LONE, Clusters
from reportgen.analysis.tallies.histogram import Split
from reportgen.analysis.tallies.rows import scored
from reportgen.analysis.tallies.tally import ModelTally
from reportgen.analysis.task import Task
from reportgen.evaluation import Estimate, Metrics
from reportgen.predictions import Floats, Rows

ONE_CLASS = "only one class has rows with scores"
NOT_PROBABILITIES = "the scores are not probabilities"
Key = str | tuple[str, int]  # a metric, or a ranking metric of one class


@final
@dataclass(frozen=True, eq=False)
class ScoreSample:
    """A cohort's scores. Where `needs_variance` says so, intervals take the `variances` of a second pass."""

    tally: ModelTally
    task: Task
    catalogue: Catalogue
    alpha: float
    classes: dict[int, Ranked]  # those that have rows, as the rest does
    overall: Ranked | None  # the positive class, or all classes pooled
    variances: Mapping[Key, float] = frozendict()

    @classmethod
    def of(cls, tally: ModelTally, task: Task, catalogue: Catalogue, alpha: float) -> ScoreSample:
        splits = zip(task.score_classes, tally.scores or (), strict=True)
        usable = {label: split for label, split in splits if all(side.total for side in split.sides)}

        def ranked(splits: list[Split], label: int | None) -> Ranked:
            return Ranked.of(Ranking.of(splits, _cluster_weights(tally.clusters, task, label)))

        classes = {label: ranked([split], label) for label, split in usable.items()}
        overall = ranked(list(usable.values()), None) if len(usable) > 1 else next(iter(classes.values()), None)
        return cls(tally, task, catalogue, alpha, classes, overall)

    @cached_property
    def rows(self) -> float:
        return float(self.tally.scored.sum())

    @cached_property
    def sizes(self) -> Floats:
        return self.task.by_class(self.tally.scored)

    def allowance(self, key: Key) -> float:
        """For few clusters. A ranking of one class rests on that class's, and in a binary task on either's."""
        if (clusters := self.tally.clusters) is None:
            return 1
        labels = [key[1]] if isinstance(key, tuple) else [0, 1] if key in self.catalogue.ranking else []
        if not labels or self.task.label_sets is not None or (self.is_averaged and isinstance(key, str)):
            return clusters.allowance(self.alpha)
        return max(clusters.allowance(self.alpha, label) for label in labels)

    @property
    def is_averaged(self) -> bool:
        return self.task.positive is None

    @cached_property
    def _positives(self) -> float:
        return float(self.sizes[list(self.classes)].sum())

    def needs_variance(self, per_class: bool) -> list[Key]:
        """Classes share rows, and the rows of a cluster move together: both take a second pass."""
        keys: list[Key] = (
            list(self.catalogue.ranking) if self.classes and (self.is_averaged or self.tally.clusters) else []
        )
        if per_class and self.is_averaged and self.tally.clusters:
            keys += [(metric.key, label) for label in self.classes for metric in RANKING]
        return keys

    def has(self, key: Key) -> bool:
        return (key in self.tally.means and self.rows > 0) or (key in self.catalogue.ranking and bool(self.classes))

    def uncertain(self, key: str) -> Uncertain:
        if key in self.catalogue.means:
            return self._mean(key)
        base, parts = self.catalogue.ranking[key][1], self._parts(key)
        if not self.is_averaged:
            return parts[0][1].uncertain(key, self.variances.get(key) if self.tally.clusters else None)
        value, excess = self.value(key), sum(weight * ranked.metrics[base].excess for weight, ranked in parts)
        most = value * (1 - value)
        variance = most if self.clusters(key) < LONE else self.variances[key] + most * self.lone_share(key)
        found = logit_interval(value, variance, self.clusters(key), excess)
        if base == ROC_AUC.key:
            return cautious_auc(found, self.clusters(key), self._chance(key))
        return cautious_precision(found, parts) if self.tally.clusters else found

    def lone_share(self, key: str) -> float:
        """The squared weights of the classes with a single cluster, whose own spread no influence shows."""
        return sum(weight**2 for weight, ranked in self._parts(key) if ranked.ranking.smaller_side < LONE)

    def clusters(self, key: str) -> float:
        """How many clusters a metric rests on. For a ranking they are those of the smaller side."""
        every = self.rows / (self.tally.clusters.typical if self.tally.clusters else 1)
        if key in self.catalogue.means:
            return every
        sides = 1 / sum(weight**2 / ranked.ranking.smaller_side for weight, ranked in self._parts(key))
        return min(sides, every) if self.is_averaged else sides

    def estimates(self) -> Metrics:
        reasons = dict.fromkeys(self.catalogue.ranking, ONE_CLASS) | dict.fromkeys(
            self.catalogue.means, NOT_PROBABILITIES
        )
        return {
            key: self.uncertain(key).estimate(self.alpha) if self.has(key) else Estimate.undefined(why)
            for key, why in reasons.items()
        }

    def class_estimates(self, label: int) -> Metrics:
        if label not in self.classes:
            reason = ONE_CLASS if self.sizes[label] else "the class has no rows"
            return {metric.key: Estimate.undefined(reason) for metric in RANKING}
        found = {m.key: self.classes[label].uncertain(m.key, self.variances.get((m.key, label))) for m in RANKING}
        return {key: value.estimate(self.alpha) for key, value in found.items()}

    def influences(self, rows: Rows, keys: Collection[Key]) -> dict[Key, Floats]:
        """Each row's influence on these metrics. A row without scores has none."""
        has_scores = scored(rows)
        if has_scores.all():
            return self._influences(rows, keys)
        influences = {key: np.zeros(len(rows)) for key in keys}
        for key, found in self._influences(rows[has_scores], keys).items():
            influences[key][has_scores] = found
        return influences

    def _influences(self, rows: Rows, keys: Collection[Key]) -> dict[Key, Floats]:
        assert rows.scores is not None
        found = {key: np.zeros(len(rows)) for key in keys}
        for key, metric in self.catalogue.means.items():
            if key in found and (values := metric.of_rows(rows, self.task)) is not None:
                found[key] = (values - self.tally.means[key].total / self.rows) / self.rows
        ranking = {key: (*entry[1:], self.value(key)) for key, entry in self.catalogue.ranking.items() if key in found}
        pools = any(average == "micro" for _, average, _ in ranking.values())
        for label, ranked in self.classes.items() if ranking else ():
            scores = np.ascontiguousarray(rows.scores[:, label if self.is_averaged else 0])
            positive = self.task.is_in(rows.truth, label)
            cell = ranked.ranking.cell(scores, positive)
            own = {base: linearised.influence[cell] for base, linearised in ranked.metrics.items()}
            found |= {(base, label): influence for base, influence in own.items() if (base, label) in found}
            pooled_cell = self.overall.ranking.cell(scores, positive) if pools and self.overall else cell
            for key, (base, average, value) in ranking.items():
                if average == "micro" and self.overall:
                    found[key] += self.overall.metrics[base].influence[pooled_cell]
                    continue
                found[key] += self._weight(label, average) * own[base]
                if average == "weighted":  # the row also moves the weights
                    found[key][positive] += (ranked.metrics[base].value - value) / self._positives
        return found

    def _mean(self, key: str) -> Uncertain:
        moments, metric = self.tally.means[key], self.catalogue.means[key]
        mean = moments.total / self.rows
        rows = self.rows / moments.design_effect(self.rows, self.tally.clusters, self.alpha, metric.surprise or 1)
        if metric.surprise is None:
            return proportion(min(mean, 1), rows)
        most = 1 if metric is BRIER and self.task.positive is not None else metric.range[1]
        variance = max(moments.squares / self.rows - mean * mean, 0)
        return gamma_interval(mean, variance, rows, max(moments.largest, metric.surprise), most)

    def _weight(self, label: int, average: str) -> float:
        return float(self.sizes[label]) / self._positives if average == "weighted" else 1 / len(self.classes)

    def _parts(self, key: str) -> list[tuple[float, Ranked]]:
        average = self.catalogue.ranking[key][2]
        if average == "micro" and self.overall:
            return [(1, self.overall)]
        return [(self._weight(label, average), ranked) for label, ranked in self.classes.items()]

    def _chance(self, key: str) -> list[tuple[float, Ranking]]:
        """Each class's part in an averaged AUC's variance by chance. Pooled classes have no fixed level of chance."""
        average = self.catalogue.ranking[key][2]
        return [
            (self._weight(label, average) ** 2 * r.chance_variance(self.variances.get((ROC_AUC.key, label))), r.ranking)
            for label, r in self.classes.items()
            if average != "micro"
        ]

    def value_without(self, part: ScoreSample, key: str) -> float:
        """On the rows outside a part of these. NaN where it is undefined."""
        if (rows := self.rows - part.rows) <= 1e-9 * self.rows:
            return math.nan
        if key in self.catalogue.means:
            return (self.tally.means[key].total - part.tally.means[key].total) / rows
        metric, _, average = self.catalogue.ranking[key]
        splits = dict(zip(self.task.score_classes, part.tally.scores or (), strict=True))
        if average == "micro" and self.overall:
            rankings = [self.overall.ranking.without([splits[label] for label in self.classes])]
        else:
            rankings = [ranked.ranking.without([splits[label]]) for label, ranked in self.classes.items()]
        rankings = [own for own in rankings if len(own.cuts) and own.negatives > 1e-9 * self.rows]
        weights = [own.positives if average == "weighted" else 1 for own in rankings]
        return (
            float(np.average([metric.linearise(own).value for own in rankings], weights=weights))
            if weights
            else math.nan
        )

    def value(self, key: str) -> float:
        if key in self.catalogue.means:
            return self.tally.means[key].total / self.rows
        base = self.catalogue.ranking[key][1]
        return min(math.fsum(weight * part.metrics[base].value for weight, part in self._parts(key)), 1)


def _cluster_weights(clusters: Clusters | None, task: Task, label: int | None) -> tuple[float, float]:
    """The weight of a typical cluster among the rows of a class, and among the others."""
    if clusters is None:
        return 1, 1
    if label is None or task.label_sets is not None:
        return clusters.typical, clusters.typical
    by_class = clusters.typical_by_outcome
    return float(by_class[label]), float(by_class[1 - label]) if task.classes == 2 else clusters.typical

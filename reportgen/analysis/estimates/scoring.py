"""Values, intervals and row influences for the metrics of scores.

A row's influence is how far it moves a metric. Summed over units, its square is the metric's variance,
and its product with another model's is their covariance. For ROC AUC that is DeLong's method.
"""

import math
from collections.abc import Collection
from typing import final

import numpy as np

from reportgen.analysis.estimates.ranked import Ranked, cautious_auc
from reportgen.analysis.metrics import RANKING, Catalogue
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.scores import BRIER, ROC_AUC
from reportgen.analysis.stats.intervals import Uncertain, gamma_interval, logit_interval, proportion
from reportgen.analysis.tallies.rows import scored
from reportgen.analysis.tallies.tally import ModelTally
from reportgen.analysis.tallies.units import LONE
from reportgen.analysis.task import Task
from reportgen.evaluation import Estimate, Metrics
from reportgen.predictions import Floats, Rows

ONE_CLASS = "only one class has rows with scores"
NOT_PROBABILITIES = "the scores are not probabilities"
Key = str | tuple[str, int]  # a metric, or a ranking metric of one class


@final
class Scoring:
    """One model's scores, ready to give any score metric once `variances` is filled from a second pass."""

    def __init__(self, tally: ModelTally, task: Task, catalogue: Catalogue, alpha: float) -> None:
        assert tally.scores is not None
        self.tally, self.task, self.catalogue, self.alpha = tally, task, catalogue, alpha
        self.rows, self.sizes = float(tally.scored.sum()), task.by_class(tally.scored)
        self.allowance = tally.units.allowance(alpha) if tally.units else 1
        self.variances: dict[Key, float] = {}
        splits = zip(task.score_classes, tally.scores, strict=True)
        usable = {label: split for label, split in splits if all(side.total for side in split.sides)}
        self.classes = {label: Ranked.of(Ranking.of([split], self._unit(label))) for label, split in usable.items()}
        self.is_averaged = task.positive is None
        self.overall = next(iter(self.classes.values()), None)  # the positive class, or all classes pooled
        if len(usable) > 1:
            self.overall = Ranked.of(Ranking.of(list(usable.values()), self._unit(None)))
        self._positives = float(self.sizes[list(usable)].sum())

    def needs_variance(self, per_class: bool) -> list[Key]:
        """Classes share rows, and the rows of a unit move together: both take a second pass."""
        keys: list[Key] = (
            list(self.catalogue.ranking) if self.classes and (self.is_averaged or self.tally.units) else []
        )
        if per_class and self.is_averaged and self.tally.units:
            keys += [(metric.key, label) for label in self.classes for metric in RANKING]
        return keys

    def has(self, key: Key) -> bool:
        return (key in self.tally.means and self.rows > 0) or (key in self.catalogue.ranking and bool(self.classes))

    def uncertain(self, key: str) -> Uncertain:
        if key in self.catalogue.means:
            return self._mean(key)
        base, parts = self.catalogue.ranking[key][1], self._parts(key)
        if not self.is_averaged:
            return parts[0][1].uncertain(key, self.variances.get(key) if self.tally.units else None)
        value, excess = self._value(key), sum(weight * ranked.metrics[base].excess for weight, ranked in parts)
        most = value * (1 - value)
        variance = most if self.units(key) < LONE else self.variances[key] + most * self.lone_share(key)
        found = logit_interval(value, variance, self.units(key), excess)
        return cautious_auc(found, self.units(key), self._chance(key)) if base == ROC_AUC.key else found

    def lone_share(self, key: str) -> float:
        """The squared weights of the classes with a single unit, whose own spread no influence shows."""
        return sum(weight**2 for weight, ranked in self._parts(key) if ranked.ranking.smaller_side < LONE)

    def units(self, key: str) -> float:
        """How many units of evidence a metric rests on. For a ranking they are those of the smaller side."""
        every = self.rows / (self.tally.units.typical if self.tally.units else 1)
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
        ranking = {key: (*entry[1:], self._value(key)) for key, entry in self.catalogue.ranking.items() if key in found}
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
        rows = self.rows / moments.design_effect(self.rows, self.tally.units, self.alpha)
        if metric.surprise is None:
            return proportion(min(mean, 1), rows)
        most = 1 if metric is BRIER and self.task.positive is not None else metric.range[1]
        variance = max(moments.squares / self.rows - mean * mean, 0)
        return gamma_interval(mean, variance, rows, max(moments.largest, metric.surprise), most)

    def _unit(self, label: int | None) -> tuple[float, float]:
        units = self.tally.units
        if units is None:
            return 1, 1
        if label is None or self.task.label_sets is not None:
            return units.typical, units.typical
        by_class = units.typical_by_answer
        return float(by_class[label]), float(by_class[1 - label]) if self.task.classes == 2 else units.typical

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

    def _value(self, key: str) -> float:
        base = self.catalogue.ranking[key][1]
        return min(math.fsum(weight * part.metrics[base].value for weight, part in self._parts(key)), 1)

"""The passes over the rows, and what every later step needs from them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from itertools import combinations

import numpy as np

from reportgen.analysis.decisions.prevalence import at_prevalence
from reportgen.analysis.estimates.cohort import Cohort, Part
from reportgen.analysis.estimates.covariances import BaselineOf, Product, SecondPass, Who
from reportgen.analysis.estimates.score_sample import Key
from reportgen.analysis.metrics import Catalogue
from reportgen.analysis.metrics.declaration import LabelMetric, Metric
from reportgen.analysis.metrics.labels import ERROR_RATE, EXPECTED_COST
from reportgen.analysis.metrics.scores import ROC_AUC
from reportgen.analysis.tallies.baseline import baseline_rows, majority
from reportgen.analysis.tallies.rows import Changed, Subset, scored_by_all
from reportgen.analysis.tallies.tally import ModelTally, Tallier
from reportgen.analysis.task import Task
from reportgen.errors import InputError
from reportgen.evaluation import OperatingPoint
from reportgen.formatting import quoted_list
from reportgen.options import Options
from reportgen.predictions import Floats, Mask, Predictions

MOST_SUBSET_RANKINGS = 5000  # classes times slices and folds, for a model's score metrics in each


class Study:
    def __init__(self, predictions: Predictions, options: Options, points: Mapping[int, OperatingPoint]) -> None:
        self.as_tested, self.points = predictions, points
        predictions = at_prevalence(predictions, options.prevalence)
        self.predictions, self.options, self.alpha = predictions, options, options.alpha
        self.names, self.classes = predictions.models, predictions.classes
        self.task = Task.of(predictions)
        self.catalogue = Catalogue.of(self.task, options, predictions.costs)
        self.pairs = list(combinations(range(len(self.names)), 2)) if predictions.paired else []
        chosen = self.catalogue.lead(options.metric) if options.metric else None
        expected = chosen or self.catalogue.labels.get(EXPECTED_COST)
        resampled = isinstance(expected, LabelMetric) and not expected.is_by_rows_right
        rankings = len(self.task.score_classes) * sum(len(strata.values) for strata in predictions.strata)
        self.tallier = Tallier(
            self.task,
            {key: metric.of_rows for key, metric in self.catalogue.means.items()},
            paired=predictions.paired,
            joint=resampled or predictions.design is not None,
            subset_scores=rankings <= MOST_SUBSET_RANKINGS or bool(chosen and not isinstance(chosen, LabelMetric)),
        )
        self.tally = predictions.batches.total(self.tallier)
        self.actual, self.clusters = self.tally.models[0].actual, self.tally.models[0].clusters
        self.rows, self.repeats = float(self.actual.sum()), (predictions.design and predictions.design.repeats) or 1
        self._baselines: dict[tuple[bytes, bool], Cohort] = {}
        wholes = [self._cohort(tally, model) for model, tally in enumerate(self.tally.models)]
        subsets = {key: self._cohort(tally, key.model) for key, tally in sorted(self.tally.subsets.items())}
        self.lead = self._lead(chosen, wholes)
        self.covariances = self._second_pass(wholes, subsets)
        self.models = self._completed(wholes, subsets)

    @cached_property
    def scored_by_all(self) -> Study:
        """Where a model that lacks scores is compared. On its own rows, it would gain by skipping the hard ones."""
        batches = Changed(self.as_tested.batches, scored_by_all)
        return Study(replace(self.as_tested, batches=batches, strata=()), self.options, self.points)

    @cached_property
    def calibrated(self) -> list[ModelTally]:
        """Calibration is for the test set, whatever the prevalence in use."""
        if self.options.prevalence is None:
            return self.tally.models
        return self.as_tested.batches.total(Tallier(self.task, self.tallier.means, subset_scores=False)).models

    @cached_property
    def class_sizes(self) -> Floats:
        """In independent, equal rows."""
        sizes, clusters = self.task.by_class(self.actual), self.clusters
        if clusters is None:
            return sizes
        return sizes / (clusters.typical_by_outcome if self.task.label_sets is None else clusters.typical)

    def covariances_of(self, key: str, a: Who, b: Who) -> tuple[tuple[float, float], float]:
        """The variance of a score metric on each side, and their covariance."""
        return (self.covariances[key, a, a], self.covariances[key, b, b]), self.covariances[key, a, b]

    def name_of(self, classes: Mask) -> str:
        """A class, or a set of labels."""
        return ", ".join(self.classes[label] for label in np.flatnonzero(classes)) or "no label"

    def outcome_name(self, outcome: int) -> str | None:
        return None if outcome == self.task.outcomes else self.name_of(self.task.classes_in(outcome))

    def baseline(self, actual: Floats, with_scores: bool) -> Cohort:
        """The baseline of rows with this weight per outcome."""
        key = (actual.tobytes(), with_scores)
        if key not in self._baselines:
            self._baselines[key] = self.constant(actual, majority(actual, self.task), self.task, with_scores)
        return self._baselines[key]

    def constant(self, actual: Floats, outcome: int, task: Task, with_scores: bool) -> Cohort:
        rows = baseline_rows(actual, outcome, self.clusters, task, with_scores)
        cohort = Cohort.of(Tallier(task, self.tallier.means).model(rows), task, self.catalogue, self.alpha)
        if cohort.scores is None:
            return cohort
        sums = SecondPass({0: cohort.scores}, [(key, 0, 0) for key in cohort.scores.needs_variance(False)])([rows]).sums
        return cohort.with_variances({key: total for (key, _, _), total in sums.items()})

    def _cohort(self, tally: ModelTally, model: int) -> Cohort:
        return Cohort.of(tally, self.task, self.catalogue, self.alpha, model)

    def _lead(self, chosen: Metric | None, models: list[Cohort]) -> Metric:
        labelled = [cohort.labels is not None for cohort in models]
        usual = EXPECTED_COST if EXPECTED_COST in self.catalogue.labels else ERROR_RATE.key
        chosen = chosen or self.catalogue.all[usual if all(labelled) else ROC_AUC.key]
        if isinstance(chosen, LabelMetric):
            needs, has = "predicted labels", labelled
        elif chosen.family == "ranking":
            needs, has = "scores", [cohort.scores is not None for cohort in models]
        else:
            needs, has = "probabilities", [chosen.key in cohort.tally.means for cohort in models]
        if lacking := [name for name, has_it in zip(self.names, has, strict=True) if not has_it]:
            raise InputError(
                f"Ranking by {chosen.key} needs {needs}, and there are none for {quoted_list(lacking)}.",
                "Name a score column with --score, add --logits for logits, or choose another --metric."
                if all(labelled)
                else "Add --threshold to turn scores into labels, or choose another --metric.",
            )
        return chosen

    def _second_pass(self, models: list[Cohort], subsets: dict[Subset, Cohort]) -> dict[Product, float]:
        """Made only where something needs it. Under a score metric, a model also meets the baseline of its rows."""
        cohorts: dict[Who, Cohort] = dict([*enumerate(models), *subsets.items()])
        samples = {who: cohort.scores for who, cohort in cohorts.items() if cohort.scores}
        wanted: list[Product] = [
            (key, who, who) for who, own in samples.items() for key in own.needs_variance(isinstance(who, int))
        ]
        pairs: list[Product] = [(key, a, b) for key in (ROC_AUC.key, self.lead.key) for a, b in self.pairs]
        for cohort in () if isinstance(self.lead, LabelMetric) else models:
            if cohort.tally.scored.any() and (shares := self.baseline(cohort.tally.scored, True).scores):
                samples[BaselineOf(cohort.model)] = shares
                pairs.append((self.lead.key, cohort.model, BaselineOf(cohort.model)))
        for key, a, b in pairs:
            if all(who in samples and samples[who].has(key) for who in (a, b)):
                wanted += [(key, a, b), (key, a, a), (key, b, b)]
        needed = {who: samples[who] for _, *pair in wanted for who in pair}
        return self.predictions.batches.total(SecondPass(needed, list(dict.fromkeys(wanted)))).sums if wanted else {}

    def _completed(self, models: list[Cohort], subsets: dict[Subset, Cohort]) -> list[Cohort]:
        """Each with its variances and its parts."""
        variances, parts = defaultdict[Who, dict[Key, float]](dict), defaultdict[int, list[Part]](list)
        for (key, a, b), total in self.covariances.items():
            if a == b:
                variances[a][key] = total
        for subset, cohort in subsets.items():
            strata = self.predictions.strata[subset.column]
            parts[subset.model].append(
                Part(strata, strata.values[subset.value], cohort.with_variances(variances[subset]))
            )
        return [replace(own.with_variances(variances[own.model]), parts=tuple(parts[own.model])) for own in models]

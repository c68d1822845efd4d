"""The passes over the rows, and what every later step needs from them."""

from dataclasses import replace
from functools import cached_property
from itertools import combinations

import numpy as np

from reportgen.analysis.estimates import differences
from reportgen.analysis.estimates.covariances import BaselineOf, Product, SecondPass, Who
from reportgen.analysis.estimates.differences import Difference
from reportgen.analysis.estimates.entrant import Entrant
from reportgen.analysis.estimates.scoring import Scoring
from reportgen.analysis.metrics import Catalogue
from reportgen.analysis.metrics.declaration import LabelMetric, Metric
from reportgen.analysis.metrics.labels import BY_ROWS_RIGHT, ERROR_RATE
from reportgen.analysis.metrics.scores import ROC_AUC
from reportgen.analysis.tallies.baseline import baseline_rows, majority
from reportgen.analysis.tallies.rows import ScoredByAll
from reportgen.analysis.tallies.tally import Tallier
from reportgen.analysis.task import Task
from reportgen.errors import InputError
from reportgen.formatting import quoted_list
from reportgen.options import Options
from reportgen.predictions import Floats, Mask, Predictions

MOST_SUBSET_RANKINGS = 5000  # classes times slices and folds, for a model's score metrics in each


class Study:
    def __init__(self, predictions: Predictions, options: Options) -> None:
        self.predictions, self.options, self.alpha = predictions, options, options.alpha
        self.names, self.classes = predictions.models, predictions.classes
        self.task = Task(len(self.classes), predictions.positive, predictions.label_sets)
        self.catalogue = Catalogue.of(self.task, options)
        self.pairs = list(combinations(range(len(self.names)), 2)) if predictions.paired else []
        chosen = self.catalogue.lead(options.metric) if options.metric else None
        resampled = isinstance(chosen, LabelMetric) and chosen.key not in BY_ROWS_RIGHT
        rankings = len(self.task.score_classes) * sum(len(strata.values) for strata in predictions.strata)
        self.tallier = Tallier(
            self.task,
            {key: metric.of_rows for key, metric in self.catalogue.means.items()},
            paired=predictions.paired,
            joint=resampled or predictions.design is not None,
            subset_scores=rankings <= MOST_SUBSET_RANKINGS or bool(chosen and not isinstance(chosen, LabelMetric)),
        )
        self.tally = predictions.batches.total(self.tallier)
        self.actual, self.units = self.tally.models[0].actual, self.tally.models[0].units
        self.rows = float(self.actual.sum())
        self.entrants = [Entrant(tally, self.task, self.catalogue, self.alpha) for tally in self.tally.models]
        self.subsets = {
            key: Entrant(t, self.task, self.catalogue, self.alpha) for key, t in sorted(self.tally.subsets.items())
        }
        self.lead = self._lead(chosen)
        self._baselines: dict[tuple[bytes, bool], Entrant] = {}
        self._scorings = self._all_scorings()
        self._covariances = self._second_pass()

    @cached_property
    def scored_by_all(self) -> Study:
        """Where a model that lacks scores is compared. On its own rows, it would gain by skipping the hard ones."""
        return Study(replace(self.predictions, batches=ScoredByAll(self.predictions.batches), strata=()), self.options)

    def unscored(self, metric: Metric, model: int) -> float:
        """The rows that this metric of this model leaves out."""
        return 0 if isinstance(metric, LabelMetric) else self.entrants[model].unscored

    def name_of(self, classes: Mask) -> str:
        """A class, or a set of labels."""
        return ", ".join(self.classes[label] for label in np.flatnonzero(classes)) or "no label"

    def answer_name(self, answer: int) -> str | None:
        return None if answer == self.task.answers else self.name_of(self.task.classes_in(answer))

    def baseline(self, actual: Floats, with_scores: bool) -> Entrant:
        """The baseline of rows with this mass per answer."""
        key = (actual.tobytes(), with_scores)
        if key not in self._baselines:
            self._baselines[key] = self.constant(actual, majority(actual, self.task), self.task, with_scores)
        return self._baselines[key]

    def constant(self, actual: Floats, answer: int, task: Task, with_scores: bool) -> Entrant:
        rows = baseline_rows(actual, answer, self.units, task, with_scores)
        entrant = Entrant(Tallier(task, self.tallier.means).model(rows), task, self.catalogue, self.alpha)
        if scoring := entrant.scoring:
            sums = SecondPass({0: scoring}, [(key, 0, 0) for key in scoring.needs_variance(False)])([rows]).sums
            scoring.variances = {key: total for (key, _, _), total in sums.items()}
        return entrant

    def score_difference(self, key: str, a: int, b: int | None) -> Difference | None:
        """Model a minus model b, or minus its baseline, where both have this metric."""
        other: Who = BaselineOf(a) if b is None else b
        sums = self._covariances
        if (key, a, other) not in sums:
            return None
        own, rival = (self._scorings[who].uncertain(key) for who in (a, other))
        variances = sums[key, a, a], sums[key, other, other]
        delong = b is not None and key.startswith(ROC_AUC.key) and not self._scorings[a].lone_share(key)
        gap = differences.of_scores(own, rival, variances, sums[key, a, other], self.alpha, delong)
        if b is None and key in self.catalogue.ranking:  # these intervals already allow for a small class
            return gap
        return gap.resting_on(min(self._scorings[who].units(key) for who in (a, a if b is None else b)), self.alpha)

    def _lead(self, chosen: Metric | None) -> Metric:
        labelled = [entrant.evidence is not None for entrant in self.entrants]
        chosen = chosen or self.catalogue.all[(ERROR_RATE if all(labelled) else ROC_AUC).key]
        if isinstance(chosen, LabelMetric):
            needs, has = "predicted labels", labelled
        elif chosen.family == "ranking":
            needs, has = "scores", [entrant.scoring is not None for entrant in self.entrants]
        else:
            needs, has = "probabilities", [chosen.key in entrant.tally.means for entrant in self.entrants]
        if lacking := [name for name, has_it in zip(self.names, has, strict=True) if not has_it]:
            raise InputError(
                f"Ranking by {chosen.key} needs {needs}, and there are none for {quoted_list(lacking)}.",
                "Name a score column with --score, add --logits for logits, or choose another --metric."
                if all(labelled)
                else "Add --threshold T to turn scores into labels, or choose another --metric.",
            )
        return chosen

    def _all_scorings(self) -> dict[Who, Scoring]:
        """Where a score metric leads, each model also meets the baseline of its own scored rows."""
        entrants: dict[Who, Entrant] = dict([*enumerate(self.entrants), *self.subsets.items()])
        if not isinstance(self.lead, LabelMetric):
            entrants |= {
                BaselineOf(i): self.baseline(e.tally.scored, True)
                for i, e in enumerate(self.entrants)
                if e.tally.scored.any()
            }
        return {who: entrant.scoring for who, entrant in entrants.items() if entrant.scoring}

    def _second_pass(self) -> dict[Product, float]:
        """Made only where something needs it."""
        scorings, lead = self._scorings, self.lead.key
        own: dict[Who, Scoring] = {who: scoring for who, scoring in scorings.items() if not isinstance(who, BaselineOf)}
        wanted: list[Product] = [
            (key, who, who) for who, s in own.items() for key in s.needs_variance(isinstance(who, int))
        ]
        pairs: list[Product] = [(key, a, b) for key in (ROC_AUC.key, lead) for a, b in self.pairs]
        pairs += [(lead, model, BaselineOf(model)) for model in range(len(self.names))]
        for key, a, b in pairs:
            if all(who in scorings and scorings[who].has(key) for who in (a, b)):
                wanted += [(key, a, b), (key, a, a), (key, b, b)]
        if not wanted:
            return {}
        needed: dict[Who, Scoring] = {who: scorings[who] for _, *pair in wanted for who in pair}
        sums = self.predictions.batches.total(SecondPass(needed, list(dict.fromkeys(wanted)))).sums
        for (key, a, b), total in sums.items():
            if a == b and a in own:
                own[a].variances[key] = total
        return sums

"""The passes over the rows, and what every later step needs from them."""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations
from operator import itemgetter

from reportgen.analysis import differences
from reportgen.analysis.baseline import answering_shares, baseline_rows
from reportgen.analysis.differences import Difference
from reportgen.analysis.metrics import Catalogue
from reportgen.analysis.metrics.declaration import LabelMetric, Metric
from reportgen.analysis.metrics.labels import ERROR_RATE
from reportgen.analysis.metrics.scores import ROC_AUC
from reportgen.analysis.scoring import Covariances, Scorer, Scoring
from reportgen.analysis.tally import ModelTally, Tally, Task, tally_batch, tally_model
from reportgen.errors import InputError
from reportgen.formatting import quoted_list
from reportgen.options import Options
from reportgen.predictions import Batch, Floats, Predictions, Rows

BY_ROWS_RIGHT = ("accuracy", "error_rate")


@dataclass(frozen=True)
class Entrant:
    """A model or the baseline, tallied."""

    tally: ModelTally
    scoring: Scoring | None
    variances: dict[str, float]


class Study:
    def __init__(self, predictions: Predictions, options: Options) -> None:
        self.predictions, self.options, self.alpha = predictions, options, options.alpha
        self.names, self.classes = predictions.models, predictions.classes
        self.task = Task(len(predictions.classes), predictions.positive)
        self.catalogue = Catalogue.of(self.task, options)
        self._losses = {key: metric.loss for key, metric in self.catalogue.losses.items()}
        self._baselines: dict[tuple[bytes, bool], Entrant] = {}
        chosen = self.catalogue.lead(options.metric) if options.metric else None
        joint = isinstance(chosen, LabelMetric) and chosen.key not in BY_ROWS_RIGHT
        self.tally: Tally = predictions.total(
            partial(tally_batch, task=self.task, losses=self._losses, paired=predictions.paired, joint=joint)
        )
        self.actual = self.tally.models[0].actual
        self.rows = float(self.actual.sum())
        self.lead = self._lead(chosen)
        self.scorings = [self._scoring(tally) for tally in self.tally.models]

    @cached_property
    def entrants(self) -> list[Entrant]:
        return [
            Entrant(tally, scoring, self._covariances.variances(index))
            for index, (tally, scoring) in enumerate(zip(self.tally.models, self.scorings, strict=True))
        ]

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.names)), 2)) if self.predictions.paired else []

    def baseline(self, actual: Floats, with_scores: bool) -> Entrant:
        """The baseline of rows with these class counts."""
        key = (actual.tobytes(), with_scores)
        if key not in self._baselines:
            rows = baseline_rows(actual, self.task, with_scores)
            tally = tally_model(rows, self.task, self._losses)
            scoring, variances = self._scoring(tally), {}
            if scoring:
                wanted = [(key, 0, 0) for key in scoring.averages]
                variances = Covariances.of([rows], {0: Scorer(scoring, itemgetter(0))}, wanted).variances(0)
            self._baselines[key] = Entrant(tally, scoring, variances)
        return self._baselines[key]

    def score_difference(self, key: str, a: int, b: int | None) -> Difference | None:
        """Model a minus model b, or minus its baseline, where both have this metric."""
        other = self._baseline_index(a) if b is None else b
        sums = self._covariances.sums
        if (key, a, other) not in sums:
            return None
        own, rival = (self._scorers[i].scoring.uncertain(key, self._covariances.variances(i)) for i in (a, other))
        delong = b is not None and key.startswith(ROC_AUC.key)
        variances = sums[key, a, a], sums[key, other, other]
        return differences.of_scores(own, rival, variances, sums[key, a, other], self.alpha, delong)

    def _lead(self, chosen: Metric | None) -> Metric:
        tallies = self.tally.models
        if chosen is None:
            labelled = all(tally.confusion is not None for tally in tallies)
            chosen = self.catalogue.all[(ERROR_RATE if labelled else ROC_AUC).key]
        if isinstance(chosen, LabelMetric):
            needs, has = "predicted labels", [tally.confusion is not None for tally in tallies]
        elif chosen.family == "ranking":
            needs, has = "scores", [tally.scores is not None for tally in tallies]
        else:
            needs, has = "probabilities", [bool(tally.losses) for tally in tallies]
        if lacking := [name for name, has_it in zip(self.names, has, strict=True) if not has_it]:
            unlabelled = any(tally.confusion is None for tally in tallies)
            raise InputError(
                f"Ranking by {chosen.key} needs {needs}, and there are none for {quoted_list(lacking)}.",
                "Add --threshold T to turn scores into labels, or choose another --metric."
                if unlabelled
                else "Name a score column with --score, add --logits for logits, or choose another --metric.",
            )
        return chosen

    def _scoring(self, tally: ModelTally) -> Scoring | None:
        return None if tally.scores is None else Scoring(tally, self.task, self.catalogue)

    def _baseline_index(self, model: int) -> int:
        return len(self.names) + model

    @cached_property
    def _scorers(self) -> dict[int, Scorer]:
        """The models with scores and, where a score metric leads, the baseline of each one's scored rows."""
        scorers = {i: Scorer(scoring, itemgetter(i)) for i, scoring in enumerate(self.scorings) if scoring}
        for index in [] if isinstance(self.lead, LabelMetric) else list(scorers):
            scored = self.tally.models[index].scored
            scoring = self.baseline(scored, True).scoring
            assert scoring is not None
            rows_in = partial(_baseline_in, model=index, actual=scored, task=self.task)
            scorers[self._baseline_index(index)] = Scorer(scoring, rows_in)
        return scorers

    @cached_property
    def _covariances(self) -> Covariances:
        """The second pass, made only where something needs it."""
        scorers = self._scorers
        pairs = [(key, a, b) for key in {ROC_AUC.key, self.lead.key} for a, b in self.pairs]
        pairs += [(self.lead.key, a, self._baseline_index(a)) for a in range(len(self.names))]
        wanted = {(key, i, i) for i, scoring in enumerate(self.scorings) if scoring for key in scoring.averages}
        for key, a, b in pairs:
            if all(index in scorers and scorers[index].scoring.has(key) for index in (a, b)):
                wanted |= {(key, a, b), (key, a, a), (key, b, b)}
        if not wanted:
            return Covariances({})
        return self.predictions.total(partial(Covariances.of, scorers=scorers, wanted=sorted(wanted)))


def _baseline_in(batch: Batch, model: int, actual: Floats, task: Task) -> Rows:
    return answering_shares(batch[model], actual, task)

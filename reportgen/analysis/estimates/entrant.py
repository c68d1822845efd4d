"""A model, a subset of its rows or the baseline, tallied and ready to be measured."""

from collections.abc import Collection

from reportgen.analysis.estimates.evidence import Evidence
from reportgen.analysis.estimates.label_estimates import estimate_labels
from reportgen.analysis.estimates.scoring import Scoring
from reportgen.analysis.metrics import Catalogue
from reportgen.analysis.tallies.tally import ModelTally, forecasts_of
from reportgen.analysis.task import Task
from reportgen.evaluation import Metrics


class Entrant:
    def __init__(self, tally: ModelTally, task: Task, catalogue: Catalogue, alpha: float) -> None:
        self.tally, self.catalogue = tally, catalogue
        self.evidence = tally.confusion and Evidence(tally.confusion, tally.units, task, alpha)
        self.scoring = None if tally.scores is None else Scoring(tally, task, catalogue, alpha)
        self.forecasts = forecasts_of(tally, task)

    @property
    def null_error_rate(self) -> float:
        total = self.tally.actual.sum()
        return float((total - self.tally.actual.max()) / total)

    @property
    def unscored(self) -> float:
        """The rows that lack scores, where others have them."""
        lacking = float((self.tally.actual - self.tally.scored).sum())
        return lacking if (self.scoring or self.forecasts) and lacking > 1e-9 else 0

    def estimates(self, keys: Collection[str] | None = None) -> Metrics:
        """Of labels and scores; all of them, unless `keys` chooses."""
        wanted = self.catalogue.all.keys() if keys is None else keys
        metrics: Metrics = {}
        if self.evidence:
            metrics |= estimate_labels(self.evidence, [m for key, m in self.catalogue.labels.items() if key in wanted])
        if self.scoring:
            metrics |= {key: estimate for key, estimate in self.scoring.estimates().items() if key in wanted}
        return metrics

"""What each threshold of a binary model's score would do, and which ones to consider."""

import math
from collections.abc import Iterator

import numpy as np

from reportgen.analysis.decisions.choice import POSITIVE, Choice, above, plain, short
from reportgen.analysis.estimates.cohort import Cohort
from reportgen.analysis.estimates.label_estimates import estimate_labels
from reportgen.analysis.estimates.label_sample import LabelSample
from reportgen.analysis.metrics.declaration import LabelMetric
from reportgen.analysis.metrics.labels import (
    BALANCED_ACCURACY,
    ERROR_RATE,
    EXPECTED_COST,
    F1,
    F_BETA,
    NPV,
    PRECISION,
    RECALL,
    SPECIFICITY,
    for_class,
)
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.table import Table
from reportgen.analysis.results.curves import curve
from reportgen.analysis.study import Study
from reportgen.analysis.tallies.histogram import Histogram, Split
from reportgen.analysis.tallies.tally import Cells
from reportgen.evaluation import Curve, Cut, Goal, ScoreBins, Suggestion, Thresholds
from reportgen.predictions import Codes, Floats

TARGETS = (0.9, 0.95, 0.99)
SHOWN = (PRECISION.key, RECALL.key, SPECIFICITY.key, F1.key, ERROR_RATE.key, EXPECTED_COST)
MAXIMISED = (EXPECTED_COST, F1.key, F_BETA, BALANCED_ACCURACY.key)
RISKS = np.r_[np.arange(1, 10) / 1000, np.arange(1, 100) / 100]  # the thresholds of a decision curve
SCORE_BINS = 25
PROMISED: tuple[tuple[Goal, LabelMetric], ...] = (("recall", RECALL), ("precision", PRECISION))
FLAGGED = np.r_[0, 0.005, np.arange(1, 10) / 100, np.arange(5, 51) / 50]  # the shares of rows in a gains curve


def treat_all(prevalence: float) -> Curve:
    return curve(RISKS, _net_benefit(prevalence, 1 - prevalence))


def _net_benefit(tp: Floats | float, fp: Floats | float) -> Floats:
    return tp - fp * RISKS / (1 - RISKS)


class Sweep:
    """A binary model's scores, in the units that --threshold takes."""

    def __init__(self, study: Study, cohort: Cohort) -> None:
        tally, scores = cohort.tally, cohort.scores
        assert tally.scores and scores and scores.overall and study.task.positive is not None
        self.study, self.tally, self.positive = study, tally, study.task.positive
        self.point = study.points.get(cohort.model)
        self.reported = cohort.labels and cohort.labels.table
        self.is_probability = cohort.forecasts is not None
        self.split: Split = cohort.forecasts or tally.scores[0]
        self.sides = self.split.sides
        self.ranking = scores.overall.ranking if self.split is tally.scores[0] else Ranking.of([self.split])
        self.lowest = min(float(side.keys[0]) for side in self.sides)
        self.highest = max(float(side.keys[-1]) for side in self.sides)
        metrics = study.catalogue.labels
        self.metrics = [metrics[key] for key in dict.fromkeys([*SHOWN, study.lead.key]) if key in metrics]

    def analyse(self) -> Thresholds:
        suggestions, in_use = list(self._suggestions()), self._in_use()
        chosen = [t for t in (in_use, *(s.threshold for s in suggestions)) if t is not None]
        net_benefit = None
        if self.is_probability:
            tp, fp = (side.at_least(RISKS) / self.split.total for side in self.sides)
            net_benefit = curve(RISKS, _net_benefit(tp, fp))
        cuts = self._cuts(np.unique(np.r_[self._grid(), chosen]))
        return Thresholds(cuts, in_use, suggestions, self._score_bins(), net_benefit, self._gains(), True)

    def _counts(self, thresholds: Floats) -> Table:
        tp, fp = (side.at_least(thresholds) for side in self.sides)
        return Table.of_binary(tp, fp, self.tally.scored, self.positive)

    def _cuts(self, thresholds: Floats) -> list[Cut]:
        c = self._counts(thresholds)
        cells = np.stack([thresholds, *(cell[:, self.positive] for cell in (c.tp, c.fn, c.fp, c.tn))], 1).tolist()
        values = np.stack([metric(c) for metric in self.metrics], 1).tolist()
        keys = [metric.key for metric in self.metrics]
        return [
            Cut(t, tp, fn, fp, tn, {k: None if math.isnan(v) else v for k, v in zip(keys, row, strict=True)})
            for (t, tp, fn, fp, tn), row in zip(cells, values, strict=True)
        ]

    def _grid(self) -> list[float]:
        """Round steps over the range, and steps by rank for scores that crowd into a part of it."""
        if self.is_probability:
            even = [step / 100 for step in range(101)]
        else:
            step = (self.highest - self.lowest) / 100 or 1.0
            even = [short(self.lowest + step * i, self.lowest + step * (i - 1)) for i in range(101)]
        shares = np.linspace(0, 1, 21)[1:]
        ranked = np.unique([_score_at(side, shares * side.total) for side in self.sides])
        apart = [float(f"{score:.2g}") for score in ranked if not self.is_probability or 1e-6 < score < 0.1]
        return even + apart

    def _in_use(self) -> float | None:
        """The cut to deploy, or else one that gives the reported counts."""
        if self.point:
            return self.point.as_option
        if self.reported is None:
            return None
        flagged = [float(self.reported.tp[self.positive]), float(self.reported.fp[self.positive])]
        reached = [_score_at(side, np.array([n]))[0] for side, n in zip(self.sides, flagged, strict=True) if n]
        natural = 0.5 if self.is_probability else 0.0
        for threshold in [natural, plain(min(reached), [self.split]) if reached else above(self.highest)]:
            if np.allclose([side.at_least(np.array([threshold]))[0] for side in self.sides], flagged, 1e-11, 1e-9):
                return threshold
        return None

    def _suggestions(self) -> Iterator[Suggestion]:
        r, metrics = self.ranking, self.study.catalogue.labels
        corners = np.r_[r.cuts[_outer_corners(r.fp, r.tp)], above(self.highest)]
        counts = self._counts(corners)
        lead = [] if self.study.lead.key in (PRECISION.key, NPV.key) else [self.study.lead.key]  # best on a single row
        for key in dict.fromkeys([*lead, *MAXIMISED]):
            if metric := metrics.get(key):
                merit = np.nan_to_num(np.round(metric.sign * metric(counts), 12), nan=-np.inf)
                best = corners[np.flatnonzero(merit == merit.max())[-1]]
                yield self._suggest("youden" if metric is BALANCED_ACCURACY else "best", metric, None, best)
        typical = self.tally.clusters.typical_by_outcome if self.tally.clusters else np.ones(2)
        choice = Choice.of([self.split], (typical[self.positive], typical[1 - self.positive]))
        for goal, rate in PROMISED:
            for target in TARGETS:
                yield self._suggest(goal, metrics[goal], target, choice.promising(for_class(rate, POSITIVE), target))

    def _suggest(self, goal: Goal, metric: LabelMetric, target: float | None, cut: float | None) -> Suggestion:
        if cut is None:
            return Suggestion(goal, metric.key, target, None, {})
        threshold = plain(cut, [self.split]) if cut <= self.highest else float(cut)
        c, task = self._counts(np.array([threshold])), self.study.task
        weight, clusters = np.array([c.tp[0, 0], c.fn[0, 0], c.fn[0, 1], c.tp[0, 1]]), self.tally.clusters
        filled = np.flatnonzero(weight > 1e-9)
        truth, predicted = np.divmod(filled, 2)
        cells = Histogram(task.cell(truth, predicted), weight[filled])
        # Which clusters a cut divides is not tallied, so each counts as a single weighted row.
        squares = clusters and Histogram(cells.keys, cells.weight * clusters.typical_by_outcome[truth])
        shown = [m for m in self.metrics if m.is_proportion or m is metric or m is self.study.lead]
        estimates = estimate_labels(LabelSample(Cells(cells, squares, None), clusters, task, self.study.alpha), shown)
        return Suggestion(goal, metric.key, target, threshold, estimates)

    def _gains(self) -> Curve:
        """Tied rows are taken in any order."""
        (tp, fp), total = Choice.of([self.split], (1, 1)).flagged[:, ::-1], self.split.total
        return curve(FLAGGED, np.interp(FLAGGED, (tp + fp) / total, tp / tp[-1]))

    def _score_bins(self) -> ScoreBins:
        start, end = self.lowest, self.highest
        if self.is_probability:
            start, end = 0.0, next(top for top in (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0) if top >= end)
        edges = np.linspace(start, end if end > start else start + max(abs(start), 1), SCORE_BINS + 1)
        shares = [np.abs(np.diff(side.at_least(edges[:-1]), append=0)) / side.total for side in self.sides]
        return ScoreBins(edges.tolist(), shares[0].tolist(), shares[1].tolist())


def _score_at(side: Histogram, flagged: Floats) -> Floats:
    """The highest threshold that flags at least this many of a side's rows."""
    from_top = np.searchsorted(side.tail[::-1], np.minimum(flagged, side.total) * (1 - 1e-12))
    return side.keys[len(side.keys) - np.maximum(from_top, 1)]


def _outer_corners(fp: Floats, tp: Floats) -> Codes:
    """Thin the cuts towards the ROC curve's convex hull, where every best cut lies."""
    kept = np.arange(len(fp))
    while len(kept) > 5000:
        across, up = np.diff(fp), np.diff(tp)
        outer = np.flatnonzero(np.r_[True, up[1:] * across[:-1] > up[:-1] * across[1:], True])
        if len(outer) > 0.95 * len(kept):
            break
        kept, fp, tp = kept[outer], fp[outer], tp[outer]
    return kept

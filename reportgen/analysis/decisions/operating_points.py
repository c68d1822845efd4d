"""Each model's threshold. One that is chosen is never judged on the rows that chose it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Decimal
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec import structs
from scipy import special

from reportgen.analysis.decisions.choice import POSITIVE, Choice, plain, rows_to_promise, side_of
from reportgen.analysis.decisions.cuts import PARTS, at_least_cost, cut_at, cut_scores, parts_of
from reportgen.analysis.decisions.overlap import check_apart
from reportgen.analysis.decisions.prevalence import at_prevalence
from reportgen.analysis.metrics import Catalogue
from reportgen.analysis.metrics.declaration import LabelMetric
from reportgen.analysis.metrics.labels import ERROR_RATE, EXPECTED_COST, HAMMING_LOSS
from reportgen.analysis.tallies.clusters import per_cluster
from reportgen.analysis.tallies.histogram import Split
from reportgen.analysis.tallies.rows import scored
from reportgen.analysis.tallies.tally import EXACT_PER_CLASS, EXACT_SCORES
from reportgen.analysis.task import Task
from reportgen.errors import InputError, did_you_mean
from reportgen.evaluation import Note, OperatingPoint
from reportgen.formatting import count, counted, exact, quoted, quoted_list
from reportgen.options import Options
from reportgen.passes import Summable
from reportgen.predictions import Batch, Floats, Predictions, Rows, Score
from reportgen.threshold_rules import RATES, ThresholdRule

SIDES = ("positive", "negative")
FEWEST = 5  # of a class, or the best cut would be that of a row or two


class Decided(NamedTuple):
    predictions: Predictions
    points: dict[int, OperatingPoint]


def decide(predictions: Predictions, options: Options) -> Decided:
    rules = _rules_by_model(predictions, options)
    if not rules:
        return Decided(predictions, {})
    if Task.of(predictions).kind == "multiclass":
        return _by_costs(predictions, rules)
    width = len(Task.of(predictions).score_classes)
    given = {model: rule for model, rule in rules.items() if rule.kind == "given"}
    cuts = {model: np.full((1, width), rule.number) for model, rule in given.items()}
    points = {
        model: _point(predictions, model, OperatingPoint(rule.number, rule.text, "given"))
        for model, rule in given.items()
    }
    if open_rules := {model: rule for model, rule in rules.items() if model not in given}:
        chooser = _Chooser(predictions, options, open_rules)
        predictions = replace(predictions, notes=(*predictions.notes, *chooser.notes))
        for model, rule in open_rules.items():
            cuts[model], points[model] = chooser.choose(model, rule)
    return Decided(cut_at(predictions, cuts), points)


def _rules_by_model(predictions: Predictions, options: Options) -> dict[int, ThresholdRule]:
    rules, names = options.threshold_rules, predictions.models
    for name in filter(None, rules):
        if name not in names:
            raise InputError(
                f"--threshold: there is no model {quoted(name)}.{did_you_mean(name, names)}",
                f"A target is written '{name} {RATES[name]}= X'."
                if name in RATES
                else f"The models are {quoted_list(names, most=30)}.",
            )
    found = {model: rule for model, name in enumerate(names) if (rule := rules.get(name) or rules.get(None))}
    for model, rule in found.items():
        name, score = quoted(names[model]), predictions.scores[model]
        if score is None:
            raise InputError(
                f"--threshold needs scores, and {name} has none.",
                "Name the column with --score; or give each other model its rule as MODEL=RULE.",
            )
        if rule.kind == "given":
            _check_scale(rule, score, name)
    return found


def _check_scale(rule: ThresholdRule, score: Score, name: str) -> None:
    """A number that may be meant on the scale of the column must not pass for a probability."""
    cut, problem = rule.number, f"--threshold {rule.text}: {name} holds"
    if score.scale == "probability" and not 0 <= cut <= 1.1:  # just above 1 flags nothing
        raise InputError(f"--threshold {exact(cut)} is outside 0 to 1, and {name} holds probabilities.")
    if score.scale == "rank" and rule.text.endswith("%"):
        raise InputError(f"{problem} raw scores.", "Give the cut as a number on their scale, or write 'flag 5%'.")
    if score.scale in ("logit", "percent") and not 0 < cut < 1:
        meant = f"{special.expit(cut):.6g}" if score.scale == "logit" else f"{exact(cut)}%"
        raise InputError(
            f"{problem} {'logits' if score.scale == 'logit' else 'percentages'}, and a threshold is a probability.",
            f"For {exact(cut)} on their own scale, write --threshold {meant}.",
        )


def _by_costs(predictions: Predictions, rules: dict[int, ThresholdRule]) -> Decided:
    if predictions.costs is None or any(rule.kind != "best" for rule in rules.values()):
        raise InputError(
            f"--threshold needs two classes, and there are {count(len(predictions.classes))}.",
            "With --costs, --threshold best predicts the cheapest class for each row.",
        )
    if lacking := [predictions.models[m] for m in rules if (own := predictions.scores[m]) and own.scale == "rank"]:
        raise InputError(f"The cheapest class takes probabilities, and {quoted_list(lacking)} has none. See --logits.")
    points = dict.fromkeys(rules, OperatingPoint(None, "best", "given"))
    return Decided(at_least_cost(predictions, list(rules), predictions.costs), points)


def _point(predictions: Predictions, model: int, point: OperatingPoint) -> OperatingPoint:
    """With the cut on the scale of the input's own column, where one column gives the score."""
    score, cut = predictions.scores[model], point.threshold
    if score is None or cut is None or predictions.positive is None:
        return point
    point = structs.replace(point, score_of=predictions.classes[predictions.positive], flags="at_least", as_option=cut)
    if score.column is None or (score.scale == "logit" and not 0 < cut < 1):
        return point
    own = Decimal(repr(cut))
    if score.scale == "logit":  # rounded down, so that a row at the cut is still flagged
        own = Decimal(special.logit(cut) + 1e-14).quantize(Decimal("1e-9"), ROUND_FLOOR)
    if score.is_flipped:
        own = -own if score.scale in ("logit", "rank") else 1 - own
    return structs.replace(
        point,
        threshold=float(own * (100 if score.scale == "percent" else 1)) + 0.0,
        column=score.column,
        score_of=score.of,
        flags="at_most" if score.is_flipped else "at_least",
    )


@dataclass(frozen=True)
class _Scores(Summable):
    """Of one score column."""

    parts: list[Split]
    squares: Floats  # of the clusters' weights, on each side

    def choice(self) -> Choice:
        totals = np.sum([[side.total for side in part.sides] for part in self.parts], axis=0)
        typical = np.divide(self.squares, totals, out=np.ones(2), where=totals > 0)
        return Choice.of(self.parts, (typical[0], typical[1]))


def _scores_of(models: Collection[int], task: Task, is_cross_fit: bool, batch: Batch) -> _ByModel:
    def columns(rows: Rows) -> list[_Scores]:
        parts = [rows]
        if is_cross_fit:
            numbers = parts_of(rows)
            parts = [Rows(rows.truth, scores=cut_scores(rows), weight=rows.weight)[numbers == n] for n in range(PARTS)]
        most = max(EXACT_SCORES // len(task.score_classes), EXACT_PER_CLASS) // len(parts)
        return [column(rows, parts, index, label, most) for index, label in enumerate(task.score_classes)]

    def column(rows: Rows, parts: list[Rows], index: int, label: int, most: int) -> _Scores:
        splits = [Split.of(cut_scores(own)[:, index], task.is_in(own.truth, label), own.weight, most) for own in parts]
        is_in = task.is_in(rows.truth, label)
        sums = [per_cluster(side.astype(float), rows) for side in (is_in, ~is_in)]
        return _Scores(splits, np.array([own @ own for own in sums]))

    return _ByModel({model: columns(batch[model].where(scored(batch[model]))) for model in models})


@dataclass(frozen=True)
class _ByModel(Summable):
    columns: dict[int, list[_Scores]]


class _Chooser:
    """On the validation rows if there are any, and else by cross-fitting."""

    def __init__(self, test: Predictions, options: Options, models: Collection[int]) -> None:
        self.test, self.options, validation = test, options, test.validation
        self.counterparts = {model: _counterpart(test, validation, model) if validation else model for model in models}
        self.notes: list[Note] = []
        if validation:
            model, counterpart = next(iter(self.counterparts.items()))
            self.notes = check_apart(test, model, validation, counterpart)
        source = at_prevalence(validation or test, options.prevalence)
        summary = partial(_scores_of, set(self.counterparts.values()), Task.of(source), not validation)
        self.columns = source.batches.total(summary).columns
        order = slice(None, None, -1 if test.positive == 0 else 1)
        costs = None if test.costs is None else test.costs[order, order]
        self.metrics = Catalogue.of(Task(2, POSITIVE), replace(options, ordered=()), costs).labels

    def choose(self, model: int, rule: ThresholdRule) -> tuple[Floats, OperatingPoint]:
        """The cuts for the test rows, and the one to deploy."""
        test, to_deploy, by_part, task = self.test, [], [], Task.of(self.test)
        for label, scores in zip(task.score_classes, self.columns[self.counterparts[model]], strict=True):
            about = quoted(test.models[model]) + f" on {quoted(test.classes[label])}" * (task.positive is None)
            if not any(part.total for part in scores.parts):
                raise InputError(f"--threshold {rule.text}: {about} has no scores to choose a cut by.")
            choice = scores.choice()
            to_deploy.append(plain(self._cut(rule, choice, about), scores.parts))
            held_out = [] if test.validation else scores.parts
            by_part.append([self._cut(rule, choice.without(part), about) for part in held_out] or to_deploy[-1:])
        is_one = task.positive is not None
        point = OperatingPoint(
            threshold=to_deploy[0] if is_one else None,
            rule=rule.text,
            chosen_on="validation" if test.validation else "cross-fit",
            by_label=[] if is_one else to_deploy,
        )
        return np.array(by_part).T, _point(test, model, point)

    def _cut(self, rule: ThresholdRule, choice: Choice, about: str) -> float:
        if rule.kind == "flag":
            return choice.flagging(rule.number)
        rows = "the validation rows" if self.test.validation else "the rows that choose it"
        if rule.kind == "best":
            if (fewest := float(choice.clusters.min())) < FEWEST and self.test.positive is not None:
                there = counted(int(fewest + 1e-9), f"independent {SIDES[choice.clusters.argmin()]} row")
                raise InputError(f"--threshold best: for {about}, {rows} have {there}. It takes {FEWEST}.", _MORE)
            return choice.best(self._lead())
        rate = self.metrics[rule.rate]
        if (cut := choice.promising(rate, rule.number)) is not None:
            return cut
        problem = f"--threshold {rule.text!r}: for {about}, no cut can promise that nine times in ten"
        if (side := side_of(rate)) is None:
            raise InputError(f"{problem}, going by {rows}.", "Set a lower target, or choose on more rows.")
        needed, there = rows_to_promise(rate, rule.number), count(int(choice.clusters[side] + 1e-9))
        raise InputError(
            f"{problem}. It takes {count(needed)} independent {SIDES[side]} rows, and {rows} have {there}.", _MORE
        )

    def _lead(self) -> LabelMetric:
        """Each label of a multilabel task gets the best cut for its own share of the lead metric."""
        asked, test = self.options.metric, self.test
        if asked is None:
            return self.metrics.get(EXPECTED_COST) or self.metrics[ERROR_RATE.key]
        lead = Catalogue.of(Task.of(test), self.options, test.costs).lead(asked)
        key = lead.key if test.positive is not None else lead.average_of or lead.key
        metric = self.metrics.get(ERROR_RATE.key if lead is HAMMING_LOSS else key)
        if metric is None or (metric.is_proportion and metric.family == "class"):
            why = "does not depend on the cut" if metric is None else "is best on a single row"
            raise InputError(
                f"--threshold best goes by the lead metric, and {asked} {why}.",
                "Give costs or another --metric, such as f1; or a target, such as --threshold 'precision >= 0.9'.",
            )
        return metric


_MORE = "Choose on more rows with --validation, or give the threshold as a number."


def _counterpart(test: Predictions, validation: Predictions, model: int) -> int:
    name, names = test.models[model], validation.models
    if name not in names and (len(names), len(test.models)) != (1, 1):
        raise InputError(
            f"The validation rows have no model {quoted(name)}, but {quoted_list(names)}.",
            "Name each file's model, as in --validation MODEL=FILE.",
        )
    index = names.index(name) if name in names else 0
    scales = [own.scale if own else None for own in (test.scores[model], validation.scores[index])]
    if scales[0] != scales[1]:
        raise InputError(
            f"{quoted(name)} has scores of the kind {scales[0]!r} in the test rows, and "
            f"{repr(scales[1]) if scales[1] else 'none'} in the validation rows.",
            "A cut carries over only between scores of one kind.",
        )
    return index

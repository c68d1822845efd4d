"""Which columns are predictions and scores, and which of them belong to one model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.errors import InputError
from reportgen.formatting import quoted_list
from reportgen.loader.class_columns import Family, class_families
from reportgen.loader.names import CONFIDENCE, PROBABILITY, parse, squashed
from reportgen.loader.spelling import MISSING, folded, tidy
from reportgen.loader.table import Column, NotResults, Table
from reportgen.loader.truth import is_confidence
from reportgen.options import Options
from reportgen.predictions import Floats, Mask

AGREEMENT = 0.8  # how well a score must order a model's predictions to be taken for that model's


@dataclass(frozen=True)
class Output:
    """The columns of one model. It has no name where the table holds no other."""

    model: str
    prediction: Column | None
    scores: Family | None


def find_outputs(table: Table, truth: Column, options: Options) -> list[Output]:
    """`table` holds the columns that have no other role."""
    finder = _Finder(table, truth, options)
    outputs = finder.as_asked() if options.pred and options.score else finder.by_name()
    if not outputs:
        raise NotResults(
            f"{table.name}: no column is named as predictions or scores.",
            f"Beside {truth.name!r} it has: {quoted_list((c.name for c in table), most=30) or 'no other column'}.",
            "Add --pred COLUMN for predicted labels, or --score COLUMN for scores.",
        )
    names = [output.model for output in outputs]
    if len(set(names)) < len(names):
        outputs = [replace(o, model=(o.prediction or o.scores.columns[0]).name) for o in outputs]  # type: ignore[union-attr]
    return outputs if len(outputs) > 1 else [replace(outputs[0], model="")]


def concordance(scores: Floats, chosen: Mask) -> float:
    """How often a chosen row outscores one that is not. NaN if there are none of either."""
    # Every so many rows, but all of a small side.
    steps = ((side, np.count_nonzero(side) // 50_000 + 1) for side in (chosen, ~chosen))
    samples = (scores[::step][side[::step]] for side, step in steps)
    high, low = (np.sort(sample[np.isfinite(sample)]) for sample in samples)
    if not len(high) or not len(low):
        return float("nan")
    beaten = np.searchsorted(low, high, "left") + np.searchsorted(low, high, "right")
    return float(beaten.mean() / 2 / len(low))


class _Finder:
    def __init__(self, table: Table, truth: Column, options: Options) -> None:
        self.table, self.truth, self.options = table, truth, options
        self.target = parse(truth.name).affix or truth.name
        if parse(self.target).role in ("prediction", "score") or squashed(self.target) in ("true", "y"):
            self.target = ""
        self.named_predictions = [table.find(name, "--pred") for name in options.pred]
        self.named_scores = [table.find(name, "--score") for name in options.score]
        self.binary = len(truth.labels) <= 2

    def as_asked(self) -> list[Output]:
        predictions = [column for column in self.named_predictions if not self._holds_scores(column)]
        fractions = [column for column in self.named_predictions if column not in predictions]
        if len(predictions) == len(self.named_scores) > 1:
            families = [Family([column]) for column in self.named_scores]
        else:
            families = self._families([*fractions, *self.named_scores], predictions, asked_for=True)
        if not predictions:
            return [Output(family.model, None, family) for family in families]
        if len(families) == len(predictions):
            return [Output(self._model(p), p, family) for p, family in zip(predictions, families, strict=True)]
        if len(families) == 1:
            return [Output(self._model(p), p, families[0]) for p in predictions]
        raise InputError(
            f"{self.table.name}: cannot tell which --score goes with which --pred.",
            "Give one --score per --pred in the same order, one for all, or one per class.",
        )

    def by_name(self) -> list[Output]:
        candidates = self.named_predictions or self._prediction_columns()
        predictions = [c for c in candidates if c not in self.named_scores and not self._holds_scores(c)]
        asked = self.named_scores or [c for c in self.named_predictions if c not in predictions]
        unnamed = [c for c in self.table if c not in self.named_predictions and not self._grades(c, predictions)]
        families = self._families(asked or unnamed, predictions, asked_for=bool(asked))
        in_families = {column for family in families for column in family.columns}
        predictions = self._best_predictions([column for column in predictions if column not in in_families])
        outputs = [Output(self._model(p), p, self._scores_for(p, families, len(predictions))) for p in predictions]
        if self.named_scores:  # a prediction column that was not asked for comes only with its score
            outputs = [output for output in outputs if output.scores]
        left = [family for family in families if not any(output.scores is family for output in outputs)]
        if not asked:
            left = [] if self.named_predictions else [f for f in left if self._stands_alone(f, families, outputs)]
        outputs += [Output(family.model, None, family) for family in left]
        order = {column: index for index, column in enumerate([*self.named_predictions, *asked, *self.table][::-1])}
        return sorted(outputs, key=lambda o: -order[o.prediction or o.scores.columns[0]])  # type: ignore[union-attr]

    def _grades(self, column: Column, predictions: list[Column]) -> bool:
        """Whether a "score" only says if the prediction was right."""
        name = parse(column.name, self.target)
        if name.role != "score" or column.head.numbers is None or not np.isin(column.head.numbers, (0, 1)).all():
            return False
        return any((other.head.agrees_with(self.truth.head) == column.head.numbers).all() for other in predictions)

    def _holds_scores(self, column: Column) -> bool:
        return column.has_fractions(apart_from=self.truth.labels) and (
            column.is_wide or column.head.numbers is not None
        )

    def _model(self, column: Column) -> str:
        name = parse(column.name, self.target)
        return name.affix if name.role in ("prediction", "score") else column.name

    def _prediction_columns(self) -> list[Column]:
        named = [column for column in self.table if parse(column.name, self.target).role == "prediction"]
        scores = [column for column in self.table if parse(column.name, self.target).role == "score"]
        if named:
            return named
        # Some tools call the prediction Label. A copy of the truth is not one.
        labels = [c for c in self.table if squashed(c.name) == "label" and c.labels & self.truth.labels]
        return [
            column
            for column in labels
            if not column.agrees_with(self.truth).all() and (not scores or is_confidence(scores[0], column))
        ]

    def _best_predictions(self, columns: list[Column]) -> list[Column]:
        """Drop what shares no label with the truth, weaker names, and copies."""
        if self.named_predictions:
            return columns
        fitting = [column for column in columns if column.share_among(self.truth.labels) >= 0.2]
        fitting += [c for c in columns if c not in fitting and c.labels and c.labels <= self.truth.labels]
        unaffixed = [column for column in columns if not self._model(column)]
        columns = [column for column in columns if column in fitting] or sorted(unaffixed, key=self._weakness)[:1]
        strongest = min(map(self._weakness, columns), default=0)
        kept: list[Column] = []
        for column in (column for column in columns if self._weakness(column) == strongest):
            if self._model(column) or not any(column.agrees_with(other).all() for other in kept):
                kept.append(column)
        return kept

    def _weakness(self, column: Column) -> int:
        return parse(column.name, self.target).weakness

    def _families(self, columns: Sequence[Column], predictions: list[Column], asked_for: bool) -> list[Family]:
        sources = [self.truth, *(column for column in predictions if column.labels & self.truth.labels)]
        labels = {tidy(text) for column in sources for text in column.coded.texts} - {""}
        if self.truth.labels <= {"0", "1"}:
            labels = {label for label in labels if label.casefold() not in MISSING} | {"0", "1"}
        with_prediction = {squashed(self._model(column)) for column in predictions} - {""}
        per_class = [
            family
            for family in class_families(columns, labels, self.target, asked_for)
            if not all(squashed(self._model(c)) in with_prediction and c not in predictions for c in family.columns)
        ]
        taken = {column for family in per_class for column in family.columns}
        lone = [
            Family([column], model=self._model(column))
            for column in columns
            if column not in taken and (asked_for or self._is_score(column))
        ]
        if asked_for:
            return sorted(per_class + lone, key=lambda family: columns.index(family.columns[0]))
        by_model: dict[str, list[Family]] = {}
        for family in per_class + lone:
            by_model.setdefault(squashed(family.model), []).append(family)
        return [self._best_scores(families) for families in by_model.values()]

    def _is_score(self, column: Column) -> bool:
        name = parse(column.name, self.target)
        if name.role == "prediction":
            return self._holds_scores(column)
        if name.role != "score":
            return False
        if column.head.numbers is not None:
            return column.numbers is None or not np.isnan(column.numbers).all()
        # A column of words is something else, but numbers with a bad cell are a fault to report.
        numeric = sum(any(map(str.isdigit, text)) for text in column.head.coded.texts)
        return column.is_wide or numeric > len(column.head.coded.texts) / 2

    def _best_scores(self, families: list[Family]) -> Family:
        def merit(family: Family) -> tuple[bool, bool, int]:
            first = family.columns[0]
            complete = first.is_wide or len(family.columns) > 1
            values = first.head.vectors if first.is_wide else first.head.numbers
            bounded = values is not None and not ((values < 0) | (values > 1))[np.isfinite(values)].any()
            return complete or self.binary, bounded, len(family.columns) * 10 - self._weakness(first)

        best = [family for family in families if merit(family) == max(map(merit, families))]
        heads = [family.columns[0].head.coded.texts for family in best]
        if any(head != heads[0] for head in heads[1:]):
            names = [family.columns[0].name for family in best]
            raise InputError(
                f"{self.table.name}: {quoted_list(names)} could each be the score.",
                f"Choose with --score, such as --score {names[0]!r}; repeat it to compare them.",
            )
        return best[0]

    def _scores_for(self, prediction: Column, families: list[Family], models: int) -> Family | None:
        model = squashed(self._model(prediction))
        for family in families:
            if squashed(family.model) == model:
                return family
        # Under another name a score must show that it is this model's, as when two thresholds cut it.
        others = [f for f in families if not f.model or models == 1]
        following = [family for family in others if self._follows(prediction, family, strictly=models > 1)]
        return following[0] if len(following) == 1 else None

    def _follows(self, prediction: Column, family: Family, strictly: bool) -> bool:
        first = family.columns[0]
        if not self.binary:
            return not strictly and (
                not family.is_lone or first in self.named_scores or self._weakness(first) == CONFIDENCE
            )
        values = first.vectors[:, 0] if first.vectors is not None else first.numbers
        codes, texts = prediction.coded
        if values is None or not prediction.labels:
            return False
        chosen = np.array([folded(text) == min(prediction.labels) for text in texts])[codes]
        order = abs(concordance(values, chosen) - 0.5) + 0.5
        if strictly:
            return order > 0.999 or np.isnan(order)
        return order >= AGREEMENT or (first.in_unit_range and (np.isnan(order) or is_confidence(first, prediction)))

    def _stands_alone(self, family: Family, families: list[Family], outputs: list[Output]) -> bool:
        """Whether scores with no prediction column are a model, rather than a feature such as credit_score."""
        if not outputs and len(families) == 1:
            may_be_feature = family.is_lone and family.model and not family.columns[0].head.in_unit_range
            return not (may_be_feature and any(column.looks_like_probabilities for column in self.table))
        if not family.is_lone:
            return bool(family.model) or not outputs
        column = family.columns[0]
        if not self.binary or is_confidence(column, self.truth):
            return False
        if not outputs:
            return not family.model or column.in_unit_range or all(other.model for other in families)
        return bool(family.model) and column.in_unit_range and self._weakness(column) == PROBABILITY

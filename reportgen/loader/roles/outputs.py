"""Which columns are predictions and scores, and which of them belong to one model."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.errors import InputError
from reportgen.formatting import quoted_list
from reportgen.loader.errors import NotResults
from reportgen.loader.roles.concordance import AGREEMENT, concordance
from reportgen.loader.roles.family import Family
from reportgen.loader.roles.score_columns import ColumnReader
from reportgen.loader.roles.truth import is_confidence
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import CONFIDENCE, PROBABILITY, squashed
from reportgen.loader.tables.table import Table
from reportgen.options import Options

MOST_OUTPUTS = 4  # unnamed ones; more columns are likelier to be scaled or encoded features


@dataclass(frozen=True)
class Output:
    """The columns of one model. It has no name where the table holds no other."""

    model: str
    prediction: Column | None
    scores: Family | None

    @property
    def first_column(self) -> Column:
        if self.prediction:
            return self.prediction
        assert self.scores is not None
        return self.scores.columns[0]


@dataclass(frozen=True)
class Results:
    truth: Column
    outputs: list[Output]
    labels: list[str] | None  # multilabel: the labels that columns or vectors declare, which may have no rows

    @property
    def predictions(self) -> list[Column]:
        return [output.prediction for output in self.outputs if output.prediction]

    @property
    def scores(self) -> list[Column]:
        return [column for output in self.outputs if output.scores for column in output.scores.columns]


def prediction_columns(table: Table, options: Options) -> list[Column]:
    """Those that --pred names, or else that are named like predictions, whatever they hold."""
    return [table.find(name, "--pred") for name in options.pred] or table.with_role("prediction")


def find_outputs(table: Table, truth: Column, options: Options) -> list[Output]:
    """`table` holds the columns that have no other role."""
    finder = _Finder(table, truth, options)
    outputs = finder.as_asked() if options.pred and options.score else finder.by_name()
    if not outputs:
        raise (InputError if _may_hold_outputs(table, truth) else NotResults)(
            f"{table.name}: no column is named as predictions or scores.",
            f"Beside {truth.name!r} it has: {quoted_list((c.name for c in table), most=30) or 'no other column'}.",
            "Add --pred COLUMN for predicted labels, or --score COLUMN for scores.",
        )
    names = [output.model for output in outputs]
    if len(set(names)) < len(names):
        outputs = [replace(output, model=output.first_column.name) for output in outputs]
    return outputs if len(outputs) > 1 else [replace(outputs[0], model="")]


def _may_hold_outputs(table: Table, truth: Column) -> bool:
    """Results under unknown names are mostly labels and probabilities, which a table of features is not."""
    named = [column.head for column in table if column.name]
    alike = [c for c in named if c.looks_like_probabilities or (c.labels and c.labels <= truth.labels)]
    return len(truth) > 1 and 0 < len(named) <= 2 * len(alike) and len(named) <= MOST_OUTPUTS


class _Finder:
    def __init__(self, table: Table, truth: Column, options: Options) -> None:
        self.table, self.truth = table, truth
        self.reader = ColumnReader(table, truth)
        self.named_predictions = [table.find(name, "--pred") for name in options.pred]
        self.named_scores = [column for name in options.score for column in table.find_all(name, "--score")]

    def as_asked(self) -> list[Output]:
        predictions = [column for column in self.named_predictions if not self.reader.holds_scores(column)]
        fractions = [column for column in self.named_predictions if column not in predictions]
        if len(predictions) == len(self.named_scores) > 1:
            families = [Family([column]) for column in self.named_scores]
        else:
            families = self.reader.families([*fractions, *self.named_scores], predictions, asked_for=True)
        if not predictions:
            return [Output(family.model, None, family) for family in families]
        if len(families) == len(predictions):
            return [Output(self.reader.model(p), p, family) for p, family in zip(predictions, families, strict=True)]
        if len(families) == 1:
            return [Output(self.reader.model(p), p, families[0]) for p in predictions]
        raise InputError(
            f"{self.table.name}: cannot tell which --score goes with which --pred.",
            "Give one --score per --pred in the same order, one for all, or one per class.",
        )

    def by_name(self) -> list[Output]:
        candidates = self.named_predictions or self._prediction_columns()
        predictions = [c for c in candidates if c not in self.named_scores and not self.reader.holds_scores(c)]
        asked = self.named_scores or [c for c in self.named_predictions if c not in predictions]
        unnamed = [c for c in self.table if c not in self.named_predictions and not self.reader.grades(c, predictions)]
        families = self.reader.families(asked or unnamed, predictions, asked_for=bool(asked))
        in_families = {column for family in families for column in family.columns}
        predictions = self._best_predictions([column for column in predictions if column not in in_families])
        outputs = [
            Output(self.reader.model(p), p, self._scores_for(p, families, len(predictions))) for p in predictions
        ]
        if self.named_scores:  # a prediction column that was not asked for comes only with its score
            outputs = [output for output in outputs if output.scores]
        left = [family for family in families if not any(output.scores is family for output in outputs)]
        if not asked:
            left = [] if self.named_predictions else [f for f in left if self._stands_alone(f, families, outputs)]
        outputs += [Output(family.model, None, family) for family in left]
        order = list(dict.fromkeys([*self.named_predictions, *asked, *self.table]))
        return sorted(outputs, key=lambda output: order.index(output.first_column))

    def _prediction_columns(self) -> list[Column]:
        named = [column for column in self.table if self.reader.role(column) == "prediction"]
        scores = [column for column in self.table if self.reader.role(column) == "score"]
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
        fitting = [column for column in columns if self._fits_the_truth(column)]
        unaffixed = [column for column in columns if not self.reader.model(column)]
        # If none fits, one is kept, so that the message can show both sets of labels.
        columns = fitting or sorted(unaffixed, key=self.reader.weakness)[:1]
        strongest = min(map(self.reader.weakness, columns), default=0)
        kept: list[Column] = []
        for column in (column for column in columns if self.reader.weakness(column) == strongest):
            if self.reader.model(column) or not any(column.agrees_with(other).all() for other in kept):
                kept.append(column)
        return kept

    def _fits_the_truth(self, prediction: Column) -> bool:
        true = self.truth.labels
        return prediction.share_among(true) >= 0.2 or bool(prediction.labels and prediction.labels <= true)

    def _scores_for(self, prediction: Column, families: list[Family], models: int) -> Family | None:
        model = squashed(self.reader.model(prediction))
        for family in families:
            if squashed(family.model) == model:
                return family
        # Under another name a score must show that it is this model's, as when two thresholds cut it.
        others = [f for f in families if not f.model or models == 1]
        following = [family for family in others if self._follows(prediction, family, strictly=models > 1)]
        return following[0] if len(following) == 1 else None

    def _follows(self, prediction: Column, family: Family, strictly: bool) -> bool:
        first = family.columns[0]
        if not self.reader.binary:
            return not strictly and (
                not family.is_lone or first in self.named_scores or self.reader.weakness(first) == CONFIDENCE
            )
        values = first.vectors[:, 0] if first.vectors is not None else first.numbers
        if values is None or not prediction.labels:
            return False
        chosen = prediction.is_among({min(prediction.labels)})
        order = abs(concordance(values, chosen) - 0.5) + 0.5  # either way round; NaN if one class is always predicted
        if strictly:
            return bool(order > 0.999 or np.isnan(order))
        return order >= AGREEMENT or (
            first.in_unit_range and (bool(np.isnan(order)) or is_confidence(first, prediction))
        )

    def _stands_alone(self, family: Family, families: list[Family], outputs: list[Output]) -> bool:
        """Whether scores with no prediction column are a model, rather than a feature such as credit_score."""
        if not outputs and len(families) == 1:
            may_be_feature = family.is_lone and family.model and not family.columns[0].head.in_unit_range
            return not (may_be_feature and any(column.looks_like_probabilities for column in self.table))
        if not family.is_lone:
            return bool(family.model) or not outputs
        column = family.columns[0]
        if not self.reader.binary or is_confidence(column, self.truth):
            return False
        if not outputs:
            return not family.model or column.in_unit_range or all(other.model for other in families)
        return bool(family.model) and column.in_unit_range and self.reader.weakness(column) == PROBABILITY

"""Which columns are predictions and scores, and which of them belong to one model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.formatting import quoted_list
from reportgen.loader.infer.agreement import AGREEMENT, concordance, is_confidence_in
from reportgen.loader.infer.families import Family, class_families
from reportgen.loader.infer.names import CONFIDENCE, FILLERS, PROBABILITY, Role, parse
from reportgen.loader.infer.truth import may_be_confidence
from reportgen.loader.questions import Advice, Question
from reportgen.loader.tables import numerals
from reportgen.loader.tables.column import Column, combinations
from reportgen.loader.tables.spelling import MISSING, squashed, tidy
from reportgen.loader.tables.table import Table

TELLING_ROWS = 20  # on fewer, a model can be right throughout by luck


class Output(NamedTuple):
    """The columns of one model."""

    model: str
    prediction: Column | None
    scores: Family | None

    @property
    def first_column(self) -> Column:
        return self.prediction or (self.scores.columns if self.scores else [])[0]


@dataclass(frozen=True)
class Matcher:
    table: Table  # the columns that have no other role, with their labels as they will be read
    truth: Column
    asked_predictions: list[Column]
    asked_scores: list[Column]

    def outputs(self) -> list[Output] | Question:
        found = self._as_asked() if self.asked_predictions and self.asked_scores else self._by_name()
        if isinstance(found, Question) or len({output.model for output in found}) == len(found):
            return found
        return [output._replace(model=output.first_column.name) for output in found]

    @cached_property
    def is_binary(self) -> bool:
        return len(self.truth.labels) <= 2

    @cached_property
    def target(self) -> str:
        """What is predicted, which is no model's name."""
        name = parse(self.truth.name).affix or self.truth.name
        return (
            "" if parse(name).role in ("prediction", "score") or squashed(name) in ("true", *FILLERS.split()) else name
        )

    def _role(self, column: Column) -> Role | None:
        return parse(column.name, self.target).role

    def _rank(self, column: Column) -> int:
        return parse(column.name, self.target).rank

    def _model(self, column: Column) -> str:
        return parse(column.name, self.target).affix if self._role(column) in ("prediction", "score") else column.name

    def _holds_scores(self, column: Column) -> bool:
        return (column.is_wide or column.head.numbers is not None) and column.has_fractions(
            apart_from=self.truth.labels
        )

    def _as_asked(self) -> list[Output] | Question:
        predictions = [column for column in self.asked_predictions if not self._holds_scores(column)]
        fractions = [column for column in self.asked_predictions if column not in predictions]
        if len(predictions) == len(self.asked_scores) > 1:
            families = [Family([column]) for column in self.asked_scores]
        else:
            families = self._families([*fractions, *self.asked_scores], predictions, asked_for=True)
        if not predictions:
            return [Output(family.model, None, family) for family in families]
        if len(families) in (1, len(predictions)):
            return [Output(self._model(own), own, families[i % len(families)]) for i, own in enumerate(predictions)]
        return Question(
            f"{self.table.name}: cannot tell which --score goes with which --pred.",
            "Give one --score per --pred in the same order, one for all, or one per class.",
        )

    def _by_name(self) -> list[Output] | Question:
        candidates = self.asked_predictions or self._named_predictions()
        predictions = [c for c in candidates if c not in self.asked_scores and not self._holds_scores(c)]
        asked = self.asked_scores or [column for column in self.asked_predictions if column not in predictions]
        others = [c for c in self.table if c not in self.asked_predictions and not self._restates_truth(c, predictions)]
        families = self._families(asked or others, predictions, asked_for=bool(asked))
        if not asked:  # only the best of those that carry one model's name
            families = [own for own in families if not self._lists_numbers(own.columns[0])] or families
            names = dict.fromkeys(squashed(family.model) for family in families)
            best = [self._best([own for own in families if squashed(own.model) == name]) for name in names]
            for rivals in ([own.names[0] for own in tied] for tied in best if len(tied) > 1):
                advice = [Advice("score", name) for name in rivals[:3]]
                return Question(
                    f"{self.table.name}: {quoted_list(rivals)} could each be the score.",
                    "Repeat --score to compare them.",
                    advice=advice,
                )
            families = [tied[0] for tied in best]
        in_families = {*family.columns for family in families}
        predictions = self._best_predictions([column for column in predictions if column not in in_families])
        outputs = [
            Output(self._model(own), own, self._scores_for(own, families, len(predictions))) for own in predictions
        ]
        if self.asked_scores:  # a prediction column that was not asked for comes only with its score
            outputs = [output for output in outputs if output.scores]
        left = [family for family in families if not any(output.scores is family for output in outputs)]
        if not asked:
            left = [] if self.asked_predictions else [own for own in left if self._stands_alone(own, families, outputs)]
        order = {
            column: place for place, column in enumerate(dict.fromkeys([*self.asked_predictions, *asked, *self.table]))
        }
        return sorted(
            [*outputs, *(Output(own.model, None, own) for own in left)], key=lambda own: order[own.first_column]
        )

    def _lists_numbers(self, column: Column) -> bool:
        """Under a prediction's name, a vector of whole numbers may be the ids of the classes."""
        vectors = column.head.vectors if column.is_wide and self._role(column) == "prediction" else None
        return vectors is not None and not (vectors % 1 > 0).any()

    def _named_predictions(self) -> list[Column]:
        """Some tools call the prediction Label. Under such a weak name, a copy of the truth is no model."""
        named = [column for column in self.table if self._role(column) == "prediction"]
        score = next((column for column in self.table if self._role(column) == "score"), None)
        if named:
            return named
        labels = [c for c in self.table if squashed(c.name) == "label" and c.labels & self.truth.labels]
        return [
            c
            for c in labels
            if not c.agrees_with(self.truth).all()
            and (not score or may_be_confidence(score, c) or is_confidence_in(score, c))
        ]

    def _restates_truth(self, column: Column, predictions: list[Column]) -> bool:
        """Whether a "score" of 0 and 1 is an outcome: the truth again, or whether a prediction was right."""
        indicators = column.head.numbers if self._role(column) == "score" else None
        if indicators is None or not np.isin(indicators, (0, 1)).all():
            return False
        if any((own.head.agrees_with(self.truth.head) == indicators).all() for own in predictions):
            return True
        is_doubtful = (
            self.is_binary and len(column) >= TELLING_ROWS and any(c.looks_like_probabilities for c in self.table)
        )
        return is_doubtful and column.distinct == self.truth.distinct == combinations(column, self.truth)

    def _families(self, columns: Sequence[Column], predictions: list[Column], asked_for: bool) -> list[Family]:
        sources = [self.truth, *(column for column in predictions if column.labels & self.truth.labels)]
        labels = {tidy(text) for column in sources for text in column.coded.texts} - {""}
        if self.truth.labels <= {"0", "1"}:
            labels = {label for label in labels if label.casefold() not in MISSING} | {"0", "1"}
        predicting = {squashed(self._model(column)) for column in predictions} - {""}
        per_class = [  # beside pred_1, prob_1 is that model's and not a class's
            family
            for family in class_families(columns, labels, self.target, asked_for)
            if not all(squashed(self._model(c)) in predicting and c not in predictions for c in family.columns)
        ]
        taken = {*family.columns for family in per_class}
        lone = [
            Family([c], model=self._model(c)) for c in columns if c not in taken and (asked_for or self._is_score(c))
        ]
        found = per_class + lone
        return sorted(found, key=lambda own: columns.index(own.columns[0])) if asked_for else found

    def _is_score(self, column: Column) -> bool:
        if self._role(column) != "score":
            return self._role(column) == "prediction" and self._holds_scores(column)
        if column.head.numbers is not None:
            return column.numbers is None or not np.isnan(column.numbers).all()
        return column.is_wide or column.looks_like_numbers

    def _best(self, families: list[Family]) -> list[Family]:
        """More than one if they are as good, and differ."""

        def merit(family: Family) -> tuple[bool, bool, int, int]:
            first = family.columns[0]
            values = first.head.vectors if first.is_wide else first.head.numbers
            bounded = values is not None and numerals.in_unit_range(values)
            return family.width > 1 or self.is_binary, bounded, len(family.columns), -self._rank(first)

        highest = max(map(merit, families))
        best = [family for family in families if merit(family) == highest]
        are_copies = len({tuple(own.columns[0].head.coded.texts) for own in best if len(best) > 1}) <= 1
        return best[:1] if are_copies else best

    def _best_predictions(self, columns: list[Column]) -> list[Column]:
        """Without what shares no label with the truth, weaker names, and copies."""
        if self.asked_predictions:
            return columns
        true = self.truth.labels
        fitting = [c for c in columns if c.share_among(true) >= 0.2 or (c.labels and c.labels <= true)]
        # If none fits, one is kept, so that the message can show both sets of labels.
        columns = fitting or sorted((column for column in columns if not self._model(column)), key=self._rank)[:1]
        strongest = min(map(self._rank, columns), default=0)
        kept: list[Column] = []
        for column in (column for column in columns if self._rank(column) == strongest):
            if self._model(column) or not any(column.agrees_with(other).all() for other in kept):
                kept.append(column)
        return kept

    def _scores_for(self, prediction: Column, families: list[Family], models: int) -> Family | None:
        for family in families:
            if squashed(family.model) == squashed(self._model(prediction)):
                return family
        # Under another name a score must show that it is this model's, as when two thresholds cut it.
        following = [
            own for own in families if (not own.model or models == 1) and self._follows(prediction, own, models > 1)
        ]
        return following[0] if len(following) == 1 else None

    def _follows(self, prediction: Column, family: Family, strictly: bool) -> bool:
        first = family.columns[0]
        if not self.is_binary:
            return not strictly and (
                not family.is_lone or first in self.asked_scores or self._rank(first) == CONFIDENCE
            )
        values = first.vectors[:, 0] if first.vectors is not None else first.numbers
        if values is None or not prediction.labels:
            return False
        order = abs(concordance(values, prediction.is_among({min(prediction.labels)})) - 0.5) + 0.5  # either way round
        if strictly:
            return order > 0.999 or math.isnan(order)
        if order >= AGREEMENT or not first.in_unit_range:
            return order >= AGREEMENT
        return math.isnan(order) or may_be_confidence(first, prediction) or is_confidence_in(first, prediction)

    def _stands_alone(self, family: Family, families: list[Family], outputs: list[Output]) -> bool:
        """Whether scores with no prediction column are a model, rather than a feature such as credit_score."""
        column = family.columns[0]
        if not outputs and len(families) == 1:
            may_be_feature = family.is_lone and family.model and not column.head.in_unit_range
            return not (may_be_feature and any(own.looks_like_probabilities for own in self.table))
        if not family.is_lone:
            return bool(family.model) or not outputs
        if not self.is_binary or may_be_confidence(column, self.truth):
            return False
        if not outputs:
            return not family.model or column.in_unit_range or all(other.model for other in families)
        return bool(family.model) and column.in_unit_range and self._rank(column) == PROBABILITY

"""Whose score each column is, and whether scores are probabilities."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import quoted, quoted_list
from reportgen.loader.notes import Finding
from reportgen.loader.roles.concordance import AGREEMENT, concordance
from reportgen.loader.roles.family import Family, Scale, places, sums_to_one, values_of
from reportgen.loader.rows.scores import ScoreReading
from reportgen.loader.tables.column import HEAD, Column
from reportgen.loader.tables.names import CONFIDENCE, LOGITS, squashed
from reportgen.loader.tables.table import Table
from reportgen.loader.task.classes import Classes
from reportgen.options import Options
from reportgen.predictions import Codes, Floats

CHECKED_ROWS = 20_000
NAME_THEM = "Name the class of each with --classes A,B,C, or with classes=model.classes_ in Python"


class Unusable(Exception):
    """Scores whose meaning is not clear. Given predictions can be reported without them."""


@dataclass
class ScoreMeaning:
    """Works out a `ScoreReading`, and notes each assumption."""

    family: Family
    table: Table
    predicted: Codes | None
    classes: Classes
    truth: Column
    options: Options
    notes: list[Note]

    def read(self) -> ScoreReading | None:
        values = values_of(self.family.columns, self.table)
        finite = np.isfinite(values).all(axis=1)
        if not finite.all():
            values = values[finite]
            self.predicted = None if self.predicted is None else self.predicted[finite]
        try:
            if not len(values):
                raise Unusable("it holds no finite number")
            scale = self._scale(values)
            owners = self._owners(values, scale)
        except Unusable as reason:
            if self.predicted is None or self.options.score:
                raise InputError(f"{self.table.name}: {self._subject} cannot be used: {reason}.") from None
            self._note(f"is left out: {reason}", "warning")
            return None
        if scale == "rank":
            why = "rows do not sum to 1" if values.shape[1] > 1 else "values lie outside 0 to 1"
            self._note(f"ranks the rows but is no probability, since its {why}. For logits, add --logits")
        elif scale == "logit":
            self._note(f"is read as logits, through a {'softmax' if values.shape[1] > 1 else 'sigmoid'}")
        return ScoreReading(self.family.names, owners, scale)

    @property
    def _subject(self) -> str:
        names = self.family.names
        return quoted(names[0]) if len(names) == 1 else f"the score in {quoted_list(names, most=3)}"

    def _note(self, text: str, level: Literal["info", "warning"] = "info") -> None:
        self.notes.append(Finding(f"{self.table.name}: {self._subject} {text}.", level, text))

    def _scale(self, values: Floats) -> Scale:
        name = self.family.columns[0].name
        bounded = values.min() >= 0 and values.max() <= 1 + 1e-6
        complete = values.shape[1] == 1 or sums_to_one(values)
        if self.options.logits or (
            self.family.is_called(LOGITS) and not (bounded and complete and values.shape[1] > 1)
        ):
            return "logit"
        if bounded and complete:
            return "probability"
        says_percent = "%" in name or squashed(name).endswith(("percent", "pct"))
        in_range = values.min() >= 0 and values.max() <= 100 and (values.shape[1] == 1 or sums_to_one(values / 100))
        if values.shape[1] == 1 and self.predicted is not None and self.family.is_called(CONFIDENCE):
            says_percent |= bool(values.min() >= 100 / len(self.classes))  # the least that the likeliest class can have
        return "percent" if says_percent and in_range else "rank"

    def _owners(self, values: Floats, scale: Scale) -> list[int] | None:
        if self.family.classes is not None:
            return self._by_name(self.family.classes, values, scale)
        if values.shape[1] > 1:
            return self._by_position(values)
        if len(self.classes) == 2:
            return self._lone_binary(values[:, 0] / (100 if scale == "percent" else 1), scale)
        if self.predicted is None:
            raise Unusable(
                f"one score cannot choose among {len(self.classes):,} classes. Add --pred, or a score per class. "
                "If these are a regression’s continuous predictions, reportgen does not evaluate them"
            )
        if scale in ("rank", "logit") or (len(self.truth.labels) == 2 and values.min() < 1 / len(self.classes)):
            raise Unusable("beyond two classes a lone score must be the probability of the predicted class")
        self._note("is read as the confidence in the predicted class, which gives calibration but no ROC curve")
        return None

    def _by_name(self, labels: list[str], values: Floats, scale: Scale) -> list[int]:
        owners = self.classes.find_all(labels)
        if len(set(owners)) < len(labels):
            raise Unusable("the columns do not each name a class of their own")
        lacking = np.delete(self.classes.names, owners).tolist()
        if lacking and len(self.classes) > 2:
            if (scale == "rank" and not self.options.classes) or values.shape[1] == 1:
                raise Unusable(f"there is no column for {quoted_list(lacking, last='or')}")
            if set(labels) == set(places(len(labels))) and self._predicts_other_than(owners):
                raise Unusable(f"its columns are numbered by place, as a class with none is predicted. {NAME_THEM}")
            least = "the lowest score" if scale == "rank" else "a probability of 0"
            self._note(f"has no column for {quoted_list(lacking, last='or')}, read as {least}")
        return owners

    def _predicts_other_than(self, owners: list[int]) -> bool:
        if self.predicted is None:
            return False
        return not np.isin(self.predicted, [*owners, len(self.classes)]).all()

    def _by_position(self, values: Floats) -> list[int]:
        width, owners = values.shape[1], self.classes.by_position
        if width != len(owners):
            raise Unusable(f"it has {width:,} scores a row for {len(owners):,} classes. {NAME_THEM}")
        if width > 2 and _are_rankings(values[:HEAD]):
            raise Unusable("each row ranks the classes, and does not score them. Put the first in a column of its own")
        if self._is_sorted_by_score(values):
            raise Unusable("every row is sorted, so a position does not say which class a score is for")
        if self.predicted is not None and _contradicts(self.predicted, values, owners):
            raise Unusable(f"the predictions contradict the order of the classes. {NAME_THEM}")
        if self.predicted is None and len(self.family.columns) > 1 and self._truth_contradicts():
            raise Unusable(f"the true labels contradict the order of the columns. {NAME_THEM}")
        order = quoted_list((self.classes.names[code] for code in owners), most=5)
        self._note(f"is matched to the classes by position, in the order {order}")
        return owners

    def _is_sorted_by_score(self, values: Floats) -> bool:
        """Rows also descend by chance: when there are few, or when the first class is always the likeliest."""
        if self.predicted is not None and (values.shape[1] == 2 or len(np.unique(self.predicted)) == 1):
            return False
        steps = np.diff(values, axis=1)
        return bool(len(values) > 3 and (steps <= 0).all() and (steps < 0).any())

    def _truth_contradicts(self) -> bool:
        """Whether some column is lower for the class at its position than chance allows: by four standard errors."""
        rows = slice(None, None, len(self.truth) // CHECKED_ROWS + 1)
        truth = self.classes.encode(self.truth)[rows]
        for code, column in zip(self.classes.by_position, self.family.columns[:100], strict=False):
            own = truth == code
            if column.numbers is not None and (pairs := int(own.sum()) * int((~own).sum())):
                error = np.sqrt((len(own) + 1) / 12 / pairs)
                if concordance(column.numbers[rows], own) < 0.5 - 4 * error:
                    return True
        return False

    def _lone_binary(self, values: Floats, scale: Scale) -> list[int] | None:
        """The predictions show whose score it is. Without them, convention does."""
        conventional = self.classes.conventional_positive
        order, answers = float("nan"), np.array([], int)
        if self.predicted is not None:
            answered = slice(None) if self.predicted.max() < 2 else self.predicted < 2
            values, answers = values[answered], self.predicted[answered]
            order = concordance(values, answers == 1)
        if scale in ("probability", "percent") and values.min(initial=1) >= 0.5:
            called_confidence = self.family.is_called(CONFIDENCE)
            never_positive = len(answers) and conventional is not None and (answers != conventional).all()
            if len(answers) and (0 < order < 1 or called_confidence or never_positive):
                self._note("is read as the confidence in the predicted class")
                return None
            if called_confidence:
                raise Unusable("it looks like the confidence in a predicted class. Name that column with --pred")
        if max(order, 1 - order) >= AGREEMENT:
            owner, why = int(order > 0.5), "which is predicted when it is high"
        else:
            owner = self._assumed_owner(conventional)
            why = "the positive class" if conventional is None else "by convention"
            if not np.isnan(order) and np.ptp(values) > 0:
                if scale == "rank" and not self.options.score and squashed(self.family.columns[0].name) == "score":
                    raise Unusable("it does not follow the predictions. If it is the model’s, add --score")
                self._note("does not follow the predictions: check that both come from one model", "warning")
        self._note(f"is read as the score of {quoted(self.classes.names[owner])}, {why}")
        return [owner]

    def _assumed_owner(self, conventional: int | None) -> int:
        if conventional is not None:
            return conventional
        if self.options.positive is None or (owner := self.classes.find(self.options.positive)) is None:
            raise InputError(
                f"{self.table.name}: nothing says whether {self._subject} is the score of "
                f"{quoted_list(self.classes.names, last='or')}.",
                f"Name its class with --positive, such as --positive {self.classes.names[1]!r}.",
            )
        return owner


def _are_rankings(values: Floats) -> bool:
    """Whether every row holds the same consecutive whole numbers."""
    return bool((np.sort(values) - np.arange(values.shape[1]) == np.round(values.min())).all())


def _contradicts(predicted: Codes, values: Floats, owners: list[int]) -> bool:
    """Whatever the thresholds, a class's own score should be highest where that class is predicted."""
    answered = predicted < values.shape[1]
    predicted, values = np.argsort(owners)[predicted[answered][:200_000]], values[answered][:200_000]
    if not len(predicted):
        return False
    if values.shape[1] == 2:
        return concordance(values[:, 1] - values[:, 0], predicted == 1) < AGREEMENT
    top = values[np.arange(len(values)), predicted] >= values.max(axis=1)
    sizes, agreeing = np.bincount(predicted), np.bincount(predicted, top)
    often_predicted, seldom_top = sizes >= min(5, len(predicted) / 10), agreeing < sizes / 4
    return bool(top.mean() < 0.8 or (often_predicted & seldom_top).any())

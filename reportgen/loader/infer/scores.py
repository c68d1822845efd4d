"""The rule for whose score each column is, and whether scores are probabilities."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from reportgen.evaluation import Note
from reportgen.formatting import quoted, quoted_list
from reportgen.loader.execute.labels import labels_in
from reportgen.loader.execute.scores import values_of
from reportgen.loader.execute.selection import Selection
from reportgen.loader.infer.agreement import AGREEMENT, concordance, follows_a_cut
from reportgen.loader.infer.classes import conventional_positive
from reportgen.loader.infer.drafts import Task
from reportgen.loader.infer.names import CONFIDENCE, LOGITS, parse
from reportgen.loader.notes import note_on
from reportgen.loader.plan import Model, Scale
from reportgen.loader.questions import Advice, Question
from reportgen.loader.tables.column import HEAD, Column
from reportgen.loader.tables.numerals import sums_to_one
from reportgen.loader.tables.spelling import places, squashed
from reportgen.predictions import Codes, Floats, Mask

NAME_THEM = "Name the class of each with --classes A,B,C, or with classes=model.classes_ in Python"
SORTED = "every row is sorted, so a position does not say which class a score is for"
BY_POSITION, BY_CONVENTION = "by position, in sorted order", "by convention"  # the assumptions that are checked


class Owners(NamedTuple):
    """Whose the scores are."""

    classes: tuple[str, ...] | Literal["prediction"]
    why: str = ""
    claim: str = ""  # for a note
    doubt: str = ""  # for a warning


class Unusable(NamedTuple):
    """Scores whose meaning is not clear. Given predictions can be reported without them."""

    why: str


def score_meaning(task: Task) -> Task | Question:
    drafts, notes = [], []
    for draft in task.drafts:
        models = []
        for model in draft.layout.models:
            rows = next((part for part in draft.parts if part.value == model.where), draft.rows)
            found = Scores(task, rows, model, draft.truth_in(rows)).read() if model.scores else (model, [])
            if isinstance(found, Question):
                return found
            models.append(found[0])
            notes += found[1]
        drafts.append(draft.having(models=tuple(models)))
    return replace(task, drafts=tuple(drafts)).noting(*notes)


def subject_of(model: Model) -> str:
    return quoted(model.scores[0]) if len(model.scores) == 1 else f"the score in {quoted_list(model.scores, most=3)}"


@dataclass(frozen=True)
class Scores:
    task: Task
    rows: Selection
    model: Model
    truth: Column

    def read(self) -> tuple[Model, list[Note]] | Question:
        subject, width = f"{self.rows.table.name}: {subject_of(self.model)}", self.values.shape[1]
        owners = self._owners() if len(self.values) else Unusable("it holds no finite number")
        if isinstance(owners, Question):
            return owners
        if isinstance(owners, Unusable):
            if self.predicted is None or self.task.options.score:
                return Question(f"{subject} cannot be used: {owners.why}.")
            model = Model(name=self.model.name, where=self.model.where).having(
                self.model.why.get("prediction", ""), prediction=self.model.prediction
            )
            return model, [note_on(subject, f"is left out: {owners.why}", "warning")]
        (scale, why), competes = self.scale, width > 1 and not self.task.plan.multilabel
        claims = [owners.claim]
        if scale == "rank":
            claims.append(f"ranks the rows but is no probability, since {why}. For logits, add --logits")
        elif scale == "logit":
            claims.append(f"is read as logits, through a {'softmax' if competes else 'sigmoid'}")
        notes = [note_on(subject, owners.doubt, "warning")] * bool(owners.doubt) + [
            note_on(subject, own) for own in claims if own
        ]
        return self.model.having(owners.why, scores_of=owners.classes).having(why, scale=scale), notes

    @cached_property
    def _finite(self) -> tuple[Floats, Mask | slice]:
        values = values_of([self.rows.table[name] for name in self.model.scores], self.rows.table)
        values = values[:, :1] if self.model.scores_of == "prediction" else values
        finite = slice(None) if np.isfinite(values).all() else np.isfinite(values).all(axis=1)
        return values[finite], finite

    @property
    def values(self) -> Floats:
        return self._finite[0]

    @cached_property
    def predicted(self) -> Codes | None:
        if self.model.prediction is None or self.task.plan.multilabel:
            return None
        labels = labels_in(self.rows.table, self.model.prediction, multilabel=False)
        return self.task.classes.encode(labels, self.rows.table, is_prediction=True)[self._finite[1]]

    def _is_called(self, kind: int) -> bool:
        name = parse(self.model.scores[0])
        return name.role == "score" and name.rank == kind

    @cached_property
    def scale(self) -> tuple[Scale, str]:
        name, values = self.model.scores[0], self.values
        least, most, competes = values.min(), values.max(), values.shape[1] > 1 and not self.task.plan.multilabel
        are_probabilities = least >= 0 and most <= 1 + 1e-6 and (not competes or sums_to_one(values))
        if self.task.options.logits or (self._is_called(LOGITS) and not (are_probabilities and competes)):
            return "logit", "by its name" * (not self.task.options.logits)
        if are_probabilities:
            return "probability", "its rows sum to 1" if competes else "its values lie from 0 to 1"
        says_percent = "%" in name or squashed(name).endswith(("percent", "pct"))
        if values.shape[1] == 1 and self.predicted is not None and self._is_called(CONFIDENCE):
            says_percent |= float(least) >= 100 / len(self.task.classes)  # the least that the likeliest class can have
        if values.shape[1] == 1 and self.predicted is not None and most > 10:
            is_binary, is_said = len(self.task.classes) == 2, self.task.options.score_of == "prediction"
            says_percent |= is_said or (is_binary and follows_a_cut(values[:, 0] / 100, self.predicted == 1))
        if says_percent and least >= 0 and most <= 100 and (not competes or sums_to_one(values / 100)):
            return "percent", "by its name and its range"
        return "rank", "its rows do not sum to 1" if competes else "its values lie outside 0 to 1"

    def _owners(self) -> Owners | Unusable | Question:
        classes, (scale, _), given = self.task.classes, self.scale, self.model.scores_of
        if self.task.plan.multilabel:
            return Owners(given)
        if (asked := self.task.options.score_of) and self.values.shape[1] == 1:
            if classes.find(asked) is None and asked != "prediction":
                return Question(
                    f"--score-of: there is no class {quoted(asked)}.", f"The classes are {quoted_list(classes.names)}."
                )
            return Owners("prediction") if classes.find(asked) is None else self._by_name((asked,))
        if given and given != "prediction":
            return self._by_name(given)
        if self.values.shape[1] > 1:
            return self._by_position()
        if len(classes) == 2 and not given:
            return self._lone_binary(self.values[:, 0] / (100 if scale == "percent" else 1))
        if self.predicted is None:
            return Unusable(
                f"one score cannot choose among {len(classes):,} classes. Add --pred, or a score per class. "
                "If these are a regression’s continuous predictions, reportgen does not evaluate them"
            )
        if scale in ("rank", "logit") or (len(self.truth.labels) == 2 and self.values.min() < 1 / len(classes)):
            return Unusable("beyond two classes a lone score must be the probability of the predicted class")
        claim = "is read as the confidence in the predicted class" + ", which gives calibration but no ROC curve" * (
            len(classes) > 2
        )
        return Owners("prediction", "one score cannot be that of every class" * (not given), claim)

    def _by_name(self, labels: tuple[str, ...]) -> Owners | Unusable:
        classes, is_rank = self.task.classes, self.scale[0] == "rank"
        owners = [code for code in map(classes.find, labels) if code is not None]
        if len(set(owners)) < len(labels):
            return Unusable("the columns do not each name a class of their own")
        if labels == tuple(places(len(labels))) and len(labels) > 2 and _are_ranked(self.values):
            return Unusable(SORTED)
        if len(classes) == 2 or not (lacking := np.delete(classes.names, owners).tolist()):
            return Owners(labels)
        if (is_rank and not self.task.options.classes) or len(labels) == 1:
            return Unusable(f"there is no column for {quoted_list(lacking, last='or')}")
        predicts_others = self.predicted is not None and not np.isin(self.predicted, [*owners, len(classes)]).all()
        if predicts_others and set(labels) == set(places(len(labels))):
            return Unusable(f"its columns are numbered by place, as a class with none is predicted. {NAME_THEM}")
        least = "the lowest score" if is_rank else "a probability of 0"
        return Owners(labels, claim=f"has no column for {quoted_list(lacking, last='or')}, read as {least}")

    def _by_position(self) -> Owners | Unusable:
        values, predicted, owners = self.values, self.predicted, self.task.classes.by_position
        if values.shape[1] != len(owners):
            return Unusable(f"it has {values.shape[1]:,} scores a row for {len(owners):,} classes. {NAME_THEM}")
        if len(owners) > 2 and (np.sort(values[:HEAD]) - np.arange(len(owners)) == np.round(values[:HEAD].min())).all():
            return Unusable("each row ranks the classes, and does not score them. Put the first in a column of its own")
        # Rows also descend by chance: when there are few, or when the first class is always the likeliest.
        is_chance = len(values) <= 3 or (
            predicted is not None and (len(owners) == 2 or predicted.min() == predicted.max())
        )
        if not is_chance and _descend(values):
            return Unusable(SORTED)
        if predicted is not None and _contradicts(predicted, values, owners):
            return Unusable(f"the predictions contradict the order of the classes. {NAME_THEM}")
        order = tuple(self.task.classes.names[code] for code in owners)
        return Owners(
            order, BY_POSITION, f"is matched to the classes by position, in the order {quoted_list(order, most=5)}"
        )

    def _lone_binary(self, values: Floats) -> Owners | Unusable | Question:
        """The predictions show whose score it is. Without them, convention does."""
        options, names, scale = self.task.options, self.task.plan.classes, self.scale[0]
        conventional, order, predicted = conventional_positive(names), float("nan"), np.array([], int)
        if self.predicted is not None:
            answered = slice(None) if self.predicted.max() < 2 else self.predicted < 2
            values, predicted = values[answered], self.predicted[answered]
            order = concordance(values, predicted == 1)
        if scale in ("probability", "percent"):
            is_high, is_called = values.min(initial=1) >= 0.5, self._is_called(CONFIDENCE)
            never_positive = conventional is not None and (predicted != names.index(conventional)).all()
            if len(predicted) and (
                follows_a_cut(values, predicted == 1) or (is_high and (is_called or never_positive))
            ):
                return Owners(
                    "prediction", "it is high for both predictions", "is read as the confidence in the predicted class"
                )
            if is_high and is_called:
                return Unusable("it looks like the confidence in a predicted class. Name that column with --pred")
        doubt = ""
        if max(order, 1 - order) >= AGREEMENT:
            owner, why = names[order > 0.5], "which is predicted when it is high"
        elif conventional is None and options.positive is None:
            return Question(
                f"{self.rows.table.name}: nothing says whether {subject_of(self.model)} is the score of "
                f"{quoted_list(names, last='or')}.",
                advice=[Advice("positive", name, "if it is that class’s") for name in names[::-1]],
            )
        else:
            owner, why = (
                (conventional, BY_CONVENTION) if conventional else (self.task.plan.positive or "", "the positive class")
            )
            if not np.isnan(order) and np.ptp(values) > 0:
                if scale == "rank" and not options.score and squashed(self.model.scores[0]) == "score":
                    return Unusable("it does not follow the predictions. If it is the model’s, add --score")
                doubt = "does not follow the predictions: check that both come from one model"
        return Owners((owner,), why, f"is read as the score of {quoted(owner)}, {why}", doubt)


def _descend(values: Floats) -> bool:
    return bool((np.diff(values[:HEAD]) <= 0).all() and (steps := np.diff(values)).max() <= 0 > steps.min())


def _are_ranked(values: Floats) -> bool:
    """Sorted scores come close and never cross. Those of classes that are just rarer keep their distance."""
    gaps = values[:, 0] - values[:, 1]
    return len(values) >= 20 and _descend(values) and bool(gaps.min() < gaps.mean() / 4)


def _contradicts(predicted: Codes, values: Floats, owners: list[int]) -> bool:
    """Whatever the thresholds, a class's own score should be highest where that class is predicted."""
    answered = np.flatnonzero(predicted < values.shape[1])[:200_000]
    predicted, values = np.argsort(owners)[predicted[answered]], values[answered]
    if not len(predicted):
        return False
    if values.shape[1] == 2:
        return concordance(values[:, 1] - values[:, 0], predicted == 1) < AGREEMENT
    top = values[np.arange(len(values)), predicted] >= values.max(axis=1)
    sizes, agreeing = np.bincount(predicted), np.bincount(predicted, top)
    often_predicted, seldom_top = sizes >= min(5, len(predicted) / 10), agreeing < sizes / 4
    return bool(top.mean() < 0.8 or (often_predicted & seldom_top).any())

"""Predicted labels that are never true. Some are classes that the test set lacks; others are free text, and private."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.formatting import percent, percents, quoted
from reportgen.loader.execute.classes import Classes
from reportgen.loader.execute.selection import Selection
from reportgen.loader.infer.drafts import Task
from reportgen.loader.plan import Model
from reportgen.loader.questions import Advice, Question
from reportgen.loader.tables.cells import labels_of, members
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import folded, is_plain, means_missing

MOST_BESIDE_TWO = 2  # words that can be further classes beside two true ones
MORE_WORDS, MORE_DIGITS = 2, 3  # by which a class may be longer than every true label
FEW_SENTENCES = 0.03  # of a model's answers; then it matters little how they are read


@dataclass(frozen=True)
class Style:
    """How labels are written."""

    words: int
    size: int  # in bytes, so that scripts without spaces have a measure too
    punctuation: frozenset[str]  # and 0 for any digit
    is_plain: bool

    @classmethod
    def of(cls, labels: Collection[str]) -> Style:
        return cls(
            max(len(label.split()) for label in labels),
            max(len(label.encode()) for label in labels),
            frozenset(re.findall(r"[0!-,./:-@\[-^`{-~\n\u3000-\u303f]", re.sub(r"\d", "0", "".join(labels)))),
            all(map(is_plain, labels)),
        )

    def fits(self, label: str) -> bool:
        own = Style.of([label])
        is_written_alike = own.punctuation <= self.punctuation
        if self.is_plain:
            return own.is_plain and own.size <= self.size + MORE_DIGITS and (is_written_alike or own.size < 3)
        return own.words <= self.words and own.size <= max(2 * self.size, 16) and is_written_alike

    def loosened(self) -> Style:
        """As far as a name can go without being a sentence or an address."""
        return (
            self
            if self.is_plain
            else Style(self.words + MORE_WORDS, max(self.size, 16), self.punctuation | set("0&+#/()"), False)
        )


class Unseen(NamedTuple):
    predicted: list[str]  # the predicted labels that are classes, as written
    no_class: int  # how many others there are
    private: set[str]  # folded labels that may be classes or free text, so they count as classes and are not named


def unseen_in(task: Task, true: list[str], declared: list[str]) -> Unseen | Question:
    options = task.options
    given = [
        (d.truth_in(part), d.labels(part.table, m.prediction), part, m) for d, part, m in task.models if m.prediction
    ]
    names = (*true, *declared, *filter(None, [options.positive]))
    known = Classes(task.plan.having(classes=names, spellings=frozendict(), answers=None))
    texts = sorted(labels_of(*(predicted for _, predicted, _, _ in given)), reverse=True)
    scored = {*_scored_labels(*own) for own in given}
    others = {text for text in texts if known.of_prediction(text) is None and folded(text) not in scored}
    style = Style.of(set(map(folded, true)))
    sentences = {text for text in others if not style.fits(folded(text)) and known.named_in(text) is not None}
    for truth, predicted, part, _ in given if sentences and not options.answers and not task.plan.multilabel else ():
        if (share := predicted.share_among(set(map(folded, sentences)))) > FEW_SENTENCES:
            return _two_readings(task, names, truth, predicted, part, share)
    if options.answers and not task.plan.multilabel:
        others -= sentences
    no_class, private = _sorted_out(set(map(folded, others)), style, task, len(set(map(folded, true))), given)
    # A list with such a label in it is no prediction either, and may be a sentence cut up.
    kept = {
        *own
        for _, column, _, _ in given
        for own in map(members, column.coded.texts)
        if no_class.isdisjoint(map(folded, own))
    }
    are_classes = [
        t
        for t in texts
        if t in kept
        and (t in others or folded(t) in scored or known.find(t) is not None)
        and known.of_truth(t) != len(known)
    ]
    return Unseen(are_classes, len(no_class) + len(sentences) * (options.answers == "exact"), private)


def _sorted_out(
    others: set[str], style: Style, task: Task, true: int, given: list[tuple[Column, Column, Selection, Model]]
) -> tuple[set[str], set[str]]:
    """Those that are no class, and those that may be private."""
    if task.options.classes or not others:
        return others, set()
    unlike = {label for label in others if not style.fits(label)}
    if true == 2 and not task.plan.multilabel:
        is_binary = any(_scores_two_classes(part, model, 2 + len(others)) for _, _, part, model in given)
        is_open = unlike or (len(others) > MOST_BESIDE_TWO and not style.is_plain)
        return others if is_binary or is_open else set(), set()
    long = {label for label in unlike if not style.loosened().fits(label)}
    are_many = len(others - long) > max(true, MOST_BESIDE_TWO) and not style.is_plain
    return long, (others if are_many else unlike) - long


def _two_readings(
    task: Task, names: tuple[str, ...], truth: Column, predicted: Column, part: Selection, share: float
) -> Question:
    def accuracy(answers: str) -> float:
        classes = Classes(task.plan.having(classes=names, spellings=frozendict(), answers=answers))
        true = classes.encode(truth, part.truths)
        return float(np.mean((classes.encode(predicted, part.table, is_prediction=True) == true)[true < classes.blank]))

    named, exact = percents(accuracy("named"), accuracy("exact"))
    return Question(
        f"{part.title}: {percent(share)} of the answers in {quoted(predicted.name)} name a class inside a sentence.",
        advice=[
            Advice("answers", "named", f"to count those (accuracy {named})"),
            Advice("answers", "exact", f"to count them as wrong ({exact})"),
        ],
    )


def _width(part: Selection, model: Model) -> int:
    return 1 if model.scores_of == "prediction" else sum(part.table[name].width for name in model.scores)


def _scored_labels(truth: Column, predicted: Column, part: Selection, model: Model) -> set[str]:
    """A model with a nameless score for every label that occurs predicts only classes."""
    if model.scores_of or _width(part, model) < 2:
        return set()
    labels = {folded(label) for label in labels_of(truth, predicted) if not means_missing(label)}
    return labels if len(labels) <= _width(part, model) else set()


def _scores_two_classes(part: Selection, model: Model, labels: int) -> bool:
    """Two scores a row, or one that is too low for the confidence in the likeliest of these labels."""
    if _width(part, model) != 1:
        return _width(part, model) == 2
    numbers = part.table[model.scores[0]].numbers
    return numbers is not None and bool((numbers < 1 / labels).any())

"""Rules that refuse columns which are not the labels of one classification."""

import numpy as np

from reportgen import limits
from reportgen.formatting import count, quoted, quoted_list
from reportgen.loader.infer.drafts import Draft
from reportgen.loader.infer.models import naming_classes
from reportgen.loader.questions import Advice, Question
from reportgen.loader.tables.cells import items_in, labels_of
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import as_number, folded, identity, is_fraction, is_plain, tidy


def true_labels(draft: Draft) -> Question | None:
    """They are few enough to be classes."""
    if draft.plan.multilabel:
        return None
    truth = draft.truth_in(draft.rows)
    texts = truth.head.coded.texts
    if sum(map(is_fraction, texts)) > len(texts) / 2 and len(texts) > min(20, len(truth) / 2):  # half stars are classes
        return _regression(draft, truth)
    return _too_many(draft, truth)


def predicted_labels(draft: Draft) -> Question | None:
    """They are in the terms of the true ones."""
    for part, model in draft.models:
        if model.prediction is None:
            continue
        truth, predicted = draft.truth_in(part), draft.labels(part.table, model.prediction)
        subject = f"{draft.name}: {quoted(truth.name)} and {quoted(predicted.name)}"
        if draft.plan.multilabel:
            true, own = ({folded(label) for label in labels_of(column)} for column in (truth, predicted))
        elif question := _too_many(draft, predicted) or (
            _regression(draft, truth) if _is_near(truth, predicted) else None
        ):
            return question
        else:
            true, own = (
                truth.labels,
                predicted.labels if predicted.labels & truth.labels else naming_classes(predicted, truth).labels,
            )
        are_opposites = len(both := true | own) == 2 and (both <= {"0", "1", "-1"} or both == {"yes", "no"})
        if (
            true
            and own
            and not true & own
            and not are_opposites
            and not (draft.plan.multilabel and model.prediction.classes)
        ):
            return Question(
                f"{subject} have no label in common.",
                _both(truth, predicted),
                "If one side numbers the classes, name them in that order with --classes A,B,C.",
                "Otherwise write both in the same labels, or name other columns with --truth and --pred.",
            )
        if len(both) == len(true) + 1 > 2 and _is_shifted(true, own):
            return Question(
                f"{subject} seem to number the classes differently.",
                _both(truth, predicted),
                "Write both in the same labels.",
            )
        if model.prediction.form == "ranking" and _ends_with_best(
            part.table[predicted.name], model.prediction.separator, truth
        ):
            return Question(
                f"{draft.name}: the lists in {quoted(predicted.name)} may not start with the likeliest label, "
                "as the last is right more often.",
                "Put the predicted label in a column of its own.",
                advice=[Advice("multilabel", True, "if each list is a set of labels")],
            )
    return None


def _ends_with_best(ranking: Column, separator: str | None, truth: Column) -> bool:
    """Lists from an ascending sort do. The truth can show that, but never chooses the place."""

    def hits(place: int) -> int:
        return int(
            ranking.head.respelled(lambda text: items_in(tidy(text), separator)[place]).agrees_with(truth.head).sum()
        )

    return hits(-1) > hits(0)


def _is_near(truth: Column, predicted: Column) -> bool:
    """Many whole numbers that are near each other, but seldom equal."""
    if truth.distinct <= max(len(truth) / 2, 15) or truth.numbers is None or predicted.numbers is None:
        return False
    off_by = np.abs(truth.numbers - predicted.numbers)
    off_by = off_by[np.isfinite(off_by)]
    return bool(len(off_by) and (off_by == 0).mean() < 0.25 and np.median(off_by) < np.nanstd(truth.numbers) / 2)


def _is_shifted(true: set[str], predicted: set[str]) -> bool:
    """As 1/2 against 0/1, or -1/1 against 0/1."""
    if len(true) != len(predicted) or any(as_number(label) is None for label in true | predicted):
        return False
    return len(true) == 2 or len(set(np.subtract(sorted(map(float, true)), sorted(map(float, predicted))))) == 1


def _both(*columns: Column) -> str:
    labels = ({identity(text) if is_plain(text) else text for text in labels_of(column)} for column in columns)
    return (
        "; ".join(
            f"{quoted(c.name)} has {quoted_list(sorted(own), most=5)}" for c, own in zip(columns, labels, strict=True)
        )
        + "."
    )


def _regression(draft: Draft, truth: Column) -> Question:
    return Question(
        f"{draft.name}: {quoted(truth.name)} is continuous, with {count(truth.distinct)} different values.",
        "reportgen evaluates classifiers, not regression. If the classes are in another column, add --truth.",
    )


def _too_many(draft: Draft, column: Column) -> Question | None:
    """Before any work is done per label."""
    if column.distinct <= limits.CLASSES or (
        column.distinct <= 4 * limits.CLASSES and len(column.labels) <= limits.CLASSES
    ):
        return None
    return Question(
        f"{draft.name}: {quoted(column.name)} has {count(column.distinct)} different labels; "
        f"the limit is {count(limits.CLASSES)} classes.",
        "If it holds ids, free text or continuous values, name the right columns with --truth and --pred.",
    )

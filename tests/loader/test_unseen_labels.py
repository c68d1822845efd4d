"""Predictions that are never true: classes that the test set lacks, and free text."""

import numpy as np
import pytest
from helpers import binary, evaluation, multiclass, values
from sklearn import metrics as sk

import reportgen

BINARY, MULTI = binary(60), multiclass(60, 3)
FREE_TEXT = ["I cannot help Zelda with that", "zelda@example.org", "Zelda, 12 High St", "Answer: Zelda"]


def answered(frame, labels, answers):
    """The truth, and predictions whose first rows are these answers."""
    truth, predicted = (np.array(labels, object)[frame[name]] for name in ("y_true", "y_pred"))
    predicted[: len(answers)] = answers
    return truth.astype(str), predicted.astype(str)


def published(report):
    return b"".join(report.files(["html", "json", "md"]).values()).decode().casefold()


@pytest.mark.parametrize(
    ("labels", "answers"),
    [
        (["ham", "spam"], FREE_TEXT),
        (["ham", "spam"], ["Zelda", "ask Zelda"]),
        (["ham", "spam"], ["Zelda", "Midna", "Ganon"]),
        (["no", "yes"], ["Zelda"]),
        ([0, 1], ["Zelda"]),
        ([0, 1], ["5550104711"]),
    ],
)
def test_a_binary_task_stays_binary(labels, answers):
    truth, predicted = answered(BINARY, labels, answers)
    report = reportgen.evaluate(y_true=truth, y_pred=predicted)
    found, classes = values(report.evaluation), list(map(str, labels))
    assert (report.evaluation.task, report.evaluation.classes) == ("binary", classes)
    assert found["f1_macro"] == pytest.approx(sk.f1_score(truth, predicted, labels=classes, average="macro"))
    assert found["accuracy"] == pytest.approx(sk.accuracy_score(truth, predicted))
    page = published(report)
    assert not any(answer.casefold() in page for answer in answers)


@pytest.mark.parametrize("scores", [BINARY.y_score, np.c_[1 - BINARY.y_score, BINARY.y_score]])
def test_scores_show_that_a_task_is_binary(scores):
    truth, predicted = answered(BINARY, ["ham", "spam"], ["unsure"])
    found = values(evaluation(y_true=truth, y_pred=predicted, y_score=scores))
    assert found["roc_auc"] == pytest.approx(sk.roc_auc_score(truth, BINARY.y_score))


def test_free_text_is_no_class_among_many():
    truth, predicted = answered(MULTI, ["ash", "elm", "oak"], ["yew", *FREE_TEXT])
    report = reportgen.evaluate(y_true=truth, y_pred=predicted)
    classes = ["ash", "elm", "oak", "yew"]
    assert (report.evaluation.classes, "zelda" in published(report)) == (classes, False)
    expected = sk.f1_score(truth, predicted, labels=classes, average="macro")
    assert values(report.evaluation)["f1_macro"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("frame", "labels", "answers", "options", "is_named"),
    [
        (BINARY, [0, 1], ["2", "-1", "17"], {}, True),
        (BINARY, ["negative", "positive"], ["neutral"], {}, True),
        (BINARY, ["no", "yes"], ["maybe"], {"classes": "no,yes,maybe"}, True),
        (MULTI, ["B-PER", "I-PER", "O"], ["B-LOC"], {}, True),
        (MULTI, ["refund", "billing", "login"], ["lost_or_stolen_card"], {}, False),
        (MULTI, ["Oslo", "Paris", "Rome"], ["New Zelda"], {}, False),
        (MULTI, ["java", "lisp", "rust"], ["c++17"], {}, False),
        (MULTI, ["ash", "elm", "oak"], ["Zelda", "Midna", "Ganon", "Sidon"], {}, False),
    ],
)
def test_classes_that_the_truth_lacks_keep_their_values(frame, labels, answers, options, is_named):
    truth, predicted = answered(frame, labels, answers)
    report = reportgen.evaluate(y_true=truth, y_pred=predicted, **options)
    expected = [sk.f1_score(truth, predicted, average="macro"), sk.matthews_corrcoef(truth, predicted)]
    assert [values(report.evaluation)[key] for key in ("f1_macro", "mcc")] == pytest.approx(expected)
    assert (answers[0].casefold() in published(report)) == is_named


def test_a_list_with_free_text_is_wrong():
    report = reportgen.evaluate(y_true=[["a"], ["a", "b"], ["b"]], y_pred=[["a", FREE_TEXT[0]], ["a", "b"], ["b"]])
    assert (values(report.evaluation)["accuracy"], "zelda" in published(report)) == (pytest.approx(2 / 3), False)

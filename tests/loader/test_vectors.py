"""Vectors of marks and scores, and the class that each of their places stands for."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import evaluation, multiclass, notes, values
from sklearn import metrics as sk

from reportgen import InputError

rng = np.random.default_rng(0)
MARKS = (rng.random((80, 12)) < 0.3) * 1
SCORES = 0.3 * MARKS + 0.7 * rng.random(MARKS.shape)
CHOSEN = (SCORES > 0.4) * 1  # not what a cut at 0.5 gives
NAMES = [f"Class{number}" for number in range(1, 13)]
MULTI = multiclass(120, 4)
TRUTH, CHANCES = MULTI.y_true.to_numpy(), MULTI.filter(like="prob").to_numpy()


def named(matrix):
    return pd.DataFrame(matrix, columns=NAMES)


def check_multilabel(report, scored=True):
    found = values(report)
    assert len(report.models) == 1
    assert found["f1_macro"] == pytest.approx(sk.f1_score(MARKS, CHOSEN, average="macro"))
    assert found.get("roc_auc") == (pytest.approx(sk.roc_auc_score(MARKS, SCORES)) if scored else None)


@pytest.mark.parametrize("kind", [int, float, bool])
def test_given_marks_are_kept_and_are_no_scores(kind):
    check_multilabel(evaluation(y_true=MARKS, y_pred=CHOSEN.astype(kind), y_score=SCORES))
    check_multilabel(evaluation(y_true=MARKS, y_pred=CHOSEN.astype(kind)), scored=False)


def test_given_marks_in_files(files):
    rows = pd.DataFrame({"y_true": MARKS.tolist(), "y_pred": CHOSEN.tolist(), "y_score": SCORES.tolist()})
    check_multilabel(evaluation(files({"r.jsonl": rows.to_json(orient="records", lines=True)})))
    np.savez("r.npz", y_true=MARKS, y_pred=CHOSEN, y_score=SCORES, classes=NAMES)
    check_multilabel(report := evaluation("r.npz"))
    assert report.classes == NAMES


def test_marks_beside_lists_of_names():
    lists = [list(np.compress(row, NAMES)) for row in MARKS]
    order = np.argsort(NAMES)  # as MultiLabelBinarizer has them
    check_multilabel(evaluation(y_true=lists, y_pred=CHOSEN[:, order], y_score=SCORES[:, order]))
    check_multilabel(evaluation(y_true=lists, y_pred=CHOSEN, y_score=SCORES, classes=NAMES))


@pytest.mark.parametrize("truth", [TRUTH, np.eye(4)[TRUTH], np.array(list("abcd"))[TRUTH]])
def test_one_hot_predictions_are_kept_and_are_no_scores(truth):
    predicted = (CHANCES * [1.3, 1, 1, 1]).argmax(axis=1)
    found = values(evaluation(y_true=truth, y_pred=np.eye(4)[predicted]))
    assert (found["accuracy"], found.get("roc_auc")) == (pytest.approx(sk.accuracy_score(TRUTH, predicted)), None)
    assert values(evaluation(y_true=truth, y_pred=np.eye(4)[predicted], y_score=CHANCES))["mcc"] == found["mcc"]


@pytest.mark.parametrize("labels", [np.arange(4), np.array(["ash", "elm", "fir", "oak"])])
def test_one_hot_predictions_in_columns(labels):
    predicted = labels[(CHANCES * [1.3, 1, 1, 1]).argmax(axis=1)]
    for scores in (None, CHANCES):
        found = values(evaluation(y_true=labels[TRUTH], y_pred=pd.get_dummies(predicted), y_score=scores))
        assert found["accuracy"] == pytest.approx(sk.accuracy_score(labels[TRUTH], predicted))
        assert ("roc_auc" in found) == (scores is not None)


def test_several_marks_against_one_true_label_a_row():
    truth, predicted = np.eye(4)[TRUTH], CHANCES > 0.2
    found = values(evaluation(y_true=truth, y_pred=predicted))
    assert found["hamming_loss"] == pytest.approx(sk.hamming_loss(truth, predicted))


def test_numbered_labels_keep_their_word():
    parts = {"true_": MARKS, "pred_": CHOSEN, "prob_": SCORES}
    report = evaluation(pd.concat([named(part).add_prefix(prefix) for prefix, part in parts.items()], axis=1))
    check_multilabel(report)
    assert report.classes == NAMES


@pytest.mark.parametrize("given", [True, False])
def test_labels_are_shown_in_natural_order_and_scored_in_sorted_order(given):
    frame, labels = multiclass(240, 12), np.array(sorted(NAMES))
    truth, chances = labels[frame.y_true], frame.filter(like="prob").to_numpy(copy=True)
    chances[0] = np.isin(labels, ["Class10", "Class2"]) / 2
    truth[0], predicted = "Class10", labels[chances.argmax(axis=1)]
    report = evaluation(y_true=truth, y_score=chances, y_pred=predicted if given else None)
    assert report.classes == NAMES
    expected = [sk.accuracy_score(truth, predicted), sk.roc_auc_score(truth, chances, multi_class="ovr")]
    assert [values(report)["accuracy"], values(report)["roc_auc"]] == pytest.approx(expected)


@pytest.mark.parametrize("labels", [np.arange(4), np.array(["ash", "elm", "fir", "oak"])])
@pytest.mark.parametrize("layout", ["vectors", "columns"])
def test_scores_for_fewer_classes_than_the_truth_has(labels, layout):
    known, chances = labels[[0, 2, 3]], CHANCES[:, [0, 2, 3]] / (1 - CHANCES[:, [1]])
    truth, predicted = labels[TRUTH], known[chances.argmax(axis=1)]
    scores = {"probs": list(chances)} if layout == "vectors" else {f"prob_{i}": chances[:, i] for i in range(3)}
    frame = pd.DataFrame({"y_true": truth, "y_pred": predicted, **scores})
    unaided = evaluation(frame)
    assert ("--classes" in notes(unaided), "roc_auc" in values(unaided)) == (True, False)
    found = values(evaluation(frame.drop(columns="y_pred"), classes=known))
    auc = sk.roc_auc_score(truth, np.insert(chances, 1, 0, axis=1), multi_class="ovr")
    assert [found["accuracy"], found["roc_auc"]] == pytest.approx([sk.accuracy_score(truth, predicted), auc])


def test_classes_on_the_command_line(files, run, tmp_path):
    files({"y.txt": "\n".join(map(str, TRUTH))})
    np.savetxt("p.txt", CHANCES[:, [3, 0, 2]])
    command = ["build", "p.txt", "--truth-file", "y.txt", "--format", "json"]
    assert "--classes" in run(*command)[2]
    assert run(*command, "--classes", "3,0,2")[0] == 0
    found = json.loads((tmp_path / "report/report.json").read_bytes())["models"][0]["metrics"]["accuracy"]["value"]
    assert found == pytest.approx(sk.accuracy_score(TRUTH, np.take([3, 0, 2], CHANCES[:, [3, 0, 2]].argmax(axis=1))))


@pytest.mark.parametrize(("classes", "message"), [("0,1,2", "4 scores"), ("0,1,2,2", "twice"), ("a,b,c,d", "none of")])
def test_classes_that_do_not_fit(classes, message):
    with pytest.raises(InputError, match=message):
        evaluation(y_true=TRUTH, y_score=CHANCES, classes=classes)

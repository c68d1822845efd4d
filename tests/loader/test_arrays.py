"""Arrays and pandas objects in Python, and the unnamed index wherever it is saved."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import binary, evaluation, flattened, values
from scipy import sparse
from sklearn import metrics as sk
from sklearn.datasets import make_multilabel_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.multioutput import MultiOutputClassifier

import reportgen
from reportgen import InputError

FEATURES, MARKS = make_multilabel_classification(90, n_classes=3, random_state=0)
MODEL = MultiOutputClassifier(LogisticRegression(alpha=100)).fit(FEATURES, MARKS)
CHOSEN, STACK = MODEL.predict(FEATURES), MODEL.predict_proba(FEATURES)
SCORES = np.column_stack([pair[:, 1] for pair in STACK])
LABELS, INDEX = ["sport", "score", "art"], np.random.default_rng(0).permutation(500)[:90]
ROWS = binary(90).set_axis(INDEX)
ACCURACY = sk.accuracy_score(ROWS.y_true, ROWS.y_pred)


def framed(matrix):
    return pd.DataFrame(matrix, INDEX, LABELS)


def check_multilabel(report):
    expected = [1, sk.hamming_loss(MARKS, CHOSEN), sk.roc_auc_score(MARKS, SCORES)]
    assert [len(report.models), values(report)["hamming_loss"], values(report)["roc_auc"]] == pytest.approx(expected)


def test_a_pair_of_probabilities_for_each_label(files):
    check_multilabel(evaluation(y_true=sparse.csr_matrix(MARKS), y_pred=CHOSEN, y_score=STACK))
    check_multilabel(evaluation(files({"r.json": json.dumps({"y_true": MARKS, "probs": STACK}, default=_listed)})))
    np.savez("r.npz", y_true=MARKS, y_pred=CHOSEN, y_proba=STACK)
    check_multilabel(evaluation("r.npz"))
    np.save("p.npy", STACK)
    np.save("y.npy", MARKS)
    check_multilabel(evaluation("p.npy", truth_file="y.npy", multilabel=True))
    with pytest.raises(InputError, match="never varied"):
        evaluation(y_true=MARKS, y_score=[*STACK[:2], np.ones((90, 1))])


def _listed(array):
    return array.tolist()


def test_an_ensemble_is_no_set_of_labels(tmp_path):
    np.savez(tmp_path / "r.npz", y_true=ROWS.y_true, y_pred=ROWS.y_pred, member_probs=STACK)
    assert values(evaluation(tmp_path / "r.npz"))["accuracy"] == pytest.approx(ACCURACY)


@pytest.mark.parametrize(
    ("predicted", "scores"),
    [
        (framed(CHOSEN), framed(SCORES)),
        (framed(CHOSEN == 1).iloc[::-1, ::-1], framed(SCORES).sort_index()),
        (framed(CHOSEN).add_prefix("pred_").iloc[:, ::-1], STACK),
        (pd.DataFrame(CHOSEN), SCORES),
    ],
)
def test_frames_with_a_column_per_label(predicted, scores):
    check_multilabel(report := evaluation(y_true=framed(MARKS), y_pred=predicted, y_score=scores))
    assert report.classes == sorted(LABELS)
    recall = sk.recall_score(MARKS, CHOSEN, average=None)[np.argsort(LABELS)]
    assert [own.metrics["recall"].value for own in report.models[0].per_class] == pytest.approx(recall)


def test_a_one_hot_frame_keeps_its_names():
    truth = pd.get_dummies(ROWS.y_true.map({0: "ham", 1: "spam"}))[["spam", "ham"]]
    report = evaluation(y_true=truth, y_score=np.c_[ROWS.y_score, 1 - ROWS.y_score])
    assert (report.classes, values(report)["accuracy"]) == (["ham", "spam"], pytest.approx(ACCURACY))


@pytest.mark.parametrize(
    "predicted", [ROWS.y_pred.sort_index(), ROWS.y_pred.reset_index(drop=True), ROWS.y_pred.to_numpy()]
)
def test_series_pair_by_index_unless_it_is_new(predicted):
    assert values(evaluation(y_true=ROWS.y_true, y_pred=predicted))["accuracy"] == pytest.approx(ACCURACY)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y_true": binary().y_true.sample(frac=1, random_state=0), "y_pred": binary().y_pred}, "different orders"),
        ({"y_pred": ROWS.y_pred.sort_index(), "y_score": ROWS.y_score.to_numpy()}, "different orders"),
        ({"y_pred": ROWS.y_pred.set_axis(INDEX + 1)}, "y_true and y_pred differ"),
        ({"y_true": framed(MARKS), "y_pred": framed(CHOSEN).set_axis(list("xyz"), axis=1)}, "one column for each"),
        ({"y_true": framed(MARKS * 2), "y_pred": framed(CHOSEN)}, "one target at a time"),
        ({"y_pred": ROWS.y_pred, "weight": [1, 2]}, "weight has 2"),
        ({"y_pred": ROWS.y_pred, "group": {"a": INDEX, "b": INDEX}}, "one array"),
        ({"y_true": None, "source": ROWS, "slice": ROWS.y_true}, "names one of its columns"),
    ],
)
def test_arrays_that_cannot_be_paired(arguments, message):
    with pytest.raises(InputError, match=message):
        evaluation(**{"y_true": ROWS.y_true} | arguments)


def test_arrays_divide_group_and_weigh_rows():
    frame = ROWS.assign(region=INDEX % 3, group=INDEX % 30, weight=1 + INDEX % 7, fold=INDEX % 2)
    expected = reportgen.evaluate(frame, slice="region", group="group", weight="weight", fold="fold").to_dict()
    arrays = {**ROWS, "group": frame.group.tolist(), "weight": frame.weight.to_numpy(), "fold": frame.fold}
    for region in (frame.region, [frame.region], {"region": frame.region.to_numpy()}, frame[["region"]]):
        assert flattened(reportgen.evaluate(**arrays, slice=region).to_dict()) == pytest.approx(flattened(expected))
    accuracy = sk.accuracy_score(frame.y_true, frame.y_pred, sample_weight=frame.weight)
    assert expected["models"][0]["metrics"]["accuracy"]["value"] == pytest.approx(accuracy)


def test_a_slice_of_ranges():
    report = evaluation(**ROWS, slice=pd.cut(ROWS.y_score, [0, 0.5, 1]))
    assert [part.n for part in report.models[0].slices] == np.bincount(ROWS.y_pred).tolist()


@pytest.mark.parametrize("name", ["y_true", "target", "prob_churn", "id", "model", "seed", "split"])
def test_the_name_of_a_slice_gives_it_no_role(name):
    report = evaluation(**ROWS, slice=(1 - ROWS.y_true).rename(name))
    assert (len(report.models), len(report.models[0].slices), report.n) == (1, 2, 90)
    assert values(report) == pytest.approx(values(evaluation(ROWS)))


@pytest.mark.parametrize("name", [None, "image"])
@pytest.mark.parametrize("index", [INDEX, range(90), range(400, 490)])
def test_a_multilabel_truth_file_joins_by_index(files, index, name):
    truths, results = (framed(part).set_axis(index).rename_axis(name) for part in (MARKS, SCORES))
    files({"t.csv": truths.to_csv(), "r.csv": results.sample(frac=1, random_state=0).to_csv()})
    check_multilabel(evaluation("r.csv", truth_file="t.csv", multilabel=True))


def test_an_index_that_may_be_new_is_not_joined_unasked(files):
    shuffled = binary().sample(frac=1, random_state=0)
    files({"t.csv": shuffled.y_true.to_csv(), "r.csv": shuffled.y_pred.reset_index(drop=True).to_csv()})
    with pytest.raises(InputError, match="--id none"):
        evaluation("r.csv", truth_file="t.csv")
    accuracy = sk.accuracy_score(shuffled.y_true, shuffled.y_pred)
    assert values(evaluation("r.csv", truth_file="t.csv", id="none"))["accuracy"] == pytest.approx(accuracy)


def test_stacked_models_number_their_lines(files):
    stacked = pd.concat([ROWS[["y_pred"]].assign(model=name) for name in "ab"], ignore_index=True)
    report = evaluation(files({"r.csv": stacked.to_csv(), "t.csv": ROWS.y_true.to_csv()}), truth_file="t.csv")
    assert values(report, 1)["accuracy"] == pytest.approx(ACCURACY)


def test_the_index_tells_stratified_splits_apart(files):
    whole = binary()
    one, other = (train_test_split(whole, stratify=whole.y_true, random_state=seed)[1] for seed in (0, 1))
    files({"one.csv": one.to_csv(), "other.csv": other.to_csv(), "t.csv": one.y_true.to_csv()})
    one[::-1].to_parquet("one.parquet")
    np.save("p.npy", one.y_pred)
    expected = evaluation("one.csv").test_set
    assert expected.fingerprint != evaluation("other.csv").test_set.fingerprint
    same = [evaluation(one), evaluation(**one), evaluation("one.parquet"), evaluation("p.npy", truth_file="t.csv")]
    assert [report.test_set for report in same] == [expected] * 4
    files({"counted.csv": whole.to_csv(), "shuffled.csv": whole.sample(frac=1, random_state=0).to_csv()})
    assert evaluation("counted.csv").test_set == evaluation("shuffled.csv").test_set == evaluation(whole).test_set

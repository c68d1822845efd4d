"""What people save along with their results must not change the figures."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from helpers import binary, evaluation, notes, values

from reportgen import InputError

ROWS = binary(300)
EXPECTED = pytest.approx(values(evaluation(ROWS)))


def saved(save, *array, **arrays):
    save(buffer := io.BytesIO(), *array, **arrays)
    return buffer.getvalue()


def twice(**columns):
    """Two rounds of cross-validation, each in its own order, under pandas' index."""
    rounds = [ROWS.sample(frac=1, random_state=seed) for seed in (1, 2)]
    return pd.concat(rounds).assign(**columns).to_csv()


@pytest.mark.parametrize(
    "columns", [{"repeat": np.arange(600) // 300}, {"fold": np.arange(600) // 60}], ids=lambda given: next(iter(given))
)
def test_an_index_that_comes_back_marks_repeats(files, columns):
    report = evaluation(files({"r.csv": twice(**columns)}))
    assert (report.n, report.design.repeats) == (300, 2)


def test_repeats_that_nothing_tells_apart_are_not_pooled(files):
    with pytest.raises(InputError, match="occurs 2 times in the unnamed index"):
        evaluation(files({"r.csv": twice()}))
    assert evaluation("r.csv", id="none").n == 600


@pytest.mark.parametrize(
    "order", [np.arange(300) * 7 % 300, np.argsort(np.arange(300) % 5, kind="stable")], ids=["mixed", "sorted"]
)
def test_folds_that_each_number_their_rows_are_no_repeats(files, order):
    frame = ROWS.assign(y_true=np.arange(300) // 150).iloc[order].set_axis(np.arange(300) % 60)
    assert evaluation(files({"r.csv": frame.to_csv()})).n == 300


def test_a_few_duplicates_are_called_that():
    with pytest.raises(InputError, match="Remove the 2 duplicate rows"):
        evaluation(ROWS.assign(id=[0, 1, *range(298)], age=np.arange(300) % 7))


def test_a_seed_on_rows_that_occur_once_is_a_feature():
    report = evaluation(ROWS.assign(seed=np.random.default_rng(0).integers(16, size=300)))
    assert report.models[0].repeats == []


@pytest.mark.parametrize(
    "column",
    [{"subject": ["art", "math", "law"] * 100}, {"patient": [0, 1] * 150}],
    ids=lambda given: next(iter(given)),
)
def test_a_category_is_no_group(column):
    assert values(evaluation(ROWS.assign(**column))) == EXPECTED


def test_a_few_numbered_subjects_may_be_groups():
    with pytest.raises(InputError, match="--group"):
        evaluation(ROWS.assign(subject=["S1", "S2", "S3"] * 100))


def test_a_flag_that_drops_rows_is_a_warning():
    assert "leaving out 150 rows" in evaluation(ROWS.assign(is_test=[0, 1] * 150)).warnings[0]


def test_training_data_in_a_folder_is_no_model(files):
    train = pd.DataFrame({"target": ROWS.y_true, "score": 300 + 500 * ROWS.y_score})
    classes = saved(np.save, np.array(["a", "b"], object))
    files({"f/self_training.csv": ROWS, "f/train.csv": train, "f/train_preds.csv": ROWS[:99], "f/classes.npy": classes})
    report = evaluation("f")
    assert [model.name for model in report.models] == ["self_training"]
    assert "f/train.csv and f/train_preds.csv" in notes(report)
    files({"g/train_preds.csv": ROWS})
    assert values(evaluation("g")) == EXPECTED


def test_training_arrays_beside_the_results_are_left_out(files):
    arrays = {"y_train": np.zeros(900, int), "y_pred_train": np.zeros(900, int), "y_test": ROWS.y_true.to_numpy()}
    arrays |= {"y_pred": ROWS.y_pred.to_numpy(), "y_proba": ROWS.y_score.to_numpy()}
    archive = saved(np.savez, **arrays, X_val=np.zeros((400, 3)), feature_names=np.array(["a", "b"], object))
    files({"r.npz": archive, "r.json": json.dumps({name: array.tolist() for name, array in arrays.items()})})
    assert values(evaluation("r.npz")) == EXPECTED
    assert values(evaluation("r.json")) == EXPECTED


@pytest.mark.parametrize(
    ("truth", "message"), [(np.array(["a", "b"], object), "“y_true” holds pickled"), (np.zeros(3), "has 3 rows")]
)
def test_an_archives_unusable_truth_is_named(files, truth, message):
    with pytest.raises(InputError, match=message):
        evaluation(files({"r.npz": saved(np.savez, y_true=truth, y_pred=np.zeros(2))}))


def test_the_header_of_a_nameless_series_is_suspected(files):
    files({"p.csv": pd.Series(ROWS.y_pred.to_numpy()).to_csv(index=False), "y.csv": ROWS[["y_true"]]})
    with pytest.raises(InputError, match="header=False"):
        evaluation("p.csv", truth_file="y.csv")

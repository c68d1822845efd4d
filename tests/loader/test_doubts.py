"""Columns which show that rows are not what they are taken for, or that must not be published."""

import numpy as np
import pandas as pd
import pytest
from helpers import binary, evaluation, notes, values
from sklearn import metrics as sk

from reportgen import InputError

ROWS, LINES = binary(120), np.arange(120)


def accuracy(rows, **settings):
    return pytest.approx(sk.accuracy_score(rows.y_true, rows.y_pred, **settings))


@pytest.mark.parametrize("name", ["patient_id", "SubjectID", "group"])
def test_an_id_that_repeats_takes_an_answer(files, name):
    frame = ROWS.assign(**{name: LINES // 4})
    files({"r.csv": ROWS[["y_pred"]], "t.csv": frame[["y_true", name]]})
    for arguments in ({"source": frame}, {"source": "r.csv", "truth_file": "t.csv"}):
        with pytest.raises(InputError, match=f"--group '{name}'.*--group none"):
            evaluation(**arguments)
        assert evaluation(**arguments, group=name).design.clusters == 30
    assert evaluation(frame, group="none").models == evaluation(ROWS).models


def test_categories_and_seeds_are_no_groups():
    assert evaluation(ROWS.assign(group=LINES % 2, subject=LINES % 3), slice="subject").n == 120
    assert evaluation(pd.concat([ROWS.assign(patient_id=LINES, seed=seed) for seed in (1, 2)])).n == 120


def test_sample_weights_take_an_answer():
    frame = ROWS.assign(sample_weight=1 + LINES % 5)
    with pytest.raises(InputError, match="--weight none"):
        evaluation(frame)
    assert values(evaluation(frame, weight="none"))["accuracy"] == accuracy(ROWS)
    assert values(evaluation(ROWS.assign(sample_weight=1)))["accuracy"] == accuracy(ROWS)


@pytest.mark.parametrize(
    ("column", "options", "kept"),
    [
        ({"split": ["train", "train", "test"]}, {}, [2]),
        ({"Set": ["Training set", "Validation set", "Training set"]}, {}, [1]),
        ({"split": ["train", "val", "test"]}, {}, [2]),
        ({"split": ["train", "val", "test"]}, {"split": "val"}, [1]),
        ({"split": ["dev", "test", "test"]}, {"split": "test"}, [1, 2]),
        ({"split": ["train", "val", "test"]}, {"split": "all", "slice": "split"}, [0, 1, 2]),
        ({"is_train": [True, False, True]}, {}, [1]),
        ({"stage": ["I", "II", "III"]}, {}, [0, 1, 2]),
    ],
)
def test_training_rows_are_left_out(column, options, kept):
    report = evaluation(ROWS.assign(**{name: cells * 40 for name, cells in column.items()}), **options)
    expected = ROWS[np.isin(LINES % 3, kept)]
    assert (report.n, values(report)["accuracy"]) == (len(expected), accuracy(expected))
    assert ("leaving out" in notes(report)) == (len(kept) < 3)


@pytest.mark.parametrize("ids", [["id"], []])
@pytest.mark.parametrize("rows", [slice(None), slice(80, None)])
def test_a_truth_file_marks_training_rows(files, ids, rows):
    frame = ROWS.assign(id=LINES, split=["train"] * 80 + ["test"] * 40, churned=ROWS.y_true)
    files({"r.csv": frame[[*ids, "y_pred"]][rows], "t.csv": frame[[*ids, "split", "churned"]]})
    report = evaluation("r.csv", truth_file="t.csv", require="beats-baseline")
    assert (report.n, values(report)["accuracy"]) == (40, accuracy(ROWS[80:]))


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["train"], {}),
        (["train", "test_1", "test_2"], {}),
        (["train", "external"], {}),
        (["train", "test"], {"slice": "split"}),
        (["train", "test"], {"split": "val"}),
        (["test"], {"split": "val"}),
    ],
)
def test_splits_without_one_reading(cells, options):
    with pytest.raises(InputError, match="--split"):
        evaluation(ROWS.assign(split=np.resize(cells, 120)), **options)


@pytest.mark.parametrize("people", [LINES, LINES // 2, np.where(LINES < 20, LINES, -1)])
def test_a_slice_may_not_single_out_people(people):
    frame = ROWS.assign(email=[f"zelda{person}@example.org" if person >= 0 else "" for person in people])
    seeds = pd.concat([frame.assign(id=LINES, seed=seed) for seed in range(4)])
    for source in (frame, seeds):
        with pytest.raises(InputError, match="would publish") as caught:
            evaluation(source, slice="email")
        assert "zelda" not in str(caught.value)


def test_a_slice_may_have_a_long_tail():
    frame = ROWS.assign(country=[f"c{line if line < 12 else line % 3}" for line in LINES])
    assert len(evaluation(frame, slice="country").models[0].slices) == 12


def test_cells_that_may_be_lists_take_an_answer():
    truth, predicted = ["a;b", "b;c", "c;a", "a;b"], ["b;a", "b;c", "c;a", "b;c"]
    with pytest.raises(InputError, match="--multilabel"):
        evaluation(y_true=truth, y_pred=predicted)
    assert values(evaluation(y_true=truth, y_pred=predicted, multilabel=True))["accuracy"] == 0.75
    assert values(evaluation(y_true=truth, y_pred=predicted, classes=sorted({*truth, *predicted})))["accuracy"] == 0.5
    assert evaluation(y_true=["pet|cat", "pet|dog"], y_pred=["pet|cat", "pet|cat"]).task == "binary"

"""Several inputs: folders, names, truth files, pairing and arrays."""

import numpy as np
import pandas as pd
import pytest
from helpers import binary, evaluation, multiclass, notes, table, values

import reportgen
from reportgen import InputError

A = binary(40).assign(id=[f"r{i}" for i in range(40)])
B = A.assign(y_pred=lambda f: (f.y_score >= 0.2) * 1)
SHUFFLED = B.sample(frac=1, random_state=0)


def names(report):
    return [model.name for model in report.models]


def test_a_folder_of_runs(files):
    others = {
        "runs/tree/history.csv": "epoch,loss\n1,0.6\n",
        "runs/tree/config.json": '{"depth": 3}',
        "runs/log.txt": "",
    }
    files({"runs/tree/predictions.csv": B, "runs/svm/predictions.csv": A, "runs/svm/model.pkl": b"x", **others})
    reportgen.evaluate("runs").save("runs/report", "json")
    report = evaluation("runs")
    assert names(report) == ["svm", "tree"]
    assert "runs/tree/history.csv" in notes(report)


def test_a_damaged_result_in_a_folder_is_not_skipped(files):
    files({"runs/a.csv": A, "runs/b.csv": B.to_csv(index=False) + "1,"})
    with pytest.raises(InputError, match=r"b\.csv, line 42"):
        evaluation("runs")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a/b.csv", B.drop(columns="y_true")),
        ("a/b.csv", B[["y_true", "y_score"]].rename(columns={"y_score": "xgb"})),
        ("a/b.json", '{"y_true": [0, 1, 1], "y_pred": [0, 1]}'),
        ("a/b_preds.pkl", b"x"),
        ("a/predictions_b.txt", "0\n1\n1\n"),
        ("b/results.json", ""),
        ("b/results.csv", "churned,guess\n" + "a,b\n" * 9),
        ("b/confusion.csv", "actual/predicted,0,1\n0,20,4\n1,3,13\n"),
    ],
)
def test_a_model_that_cannot_be_read_stops_a_gate(files, name, content):
    files({"runs/a/results.csv": A, f"runs/{name}": content})
    with pytest.raises(InputError, match=name):
        evaluation("runs", require="beats-baseline")


def test_a_matrix_that_cannot_be_read_among_others_is_a_model(files):
    files({"runs/a.csv": "actual/predicted,0,1\n0,20,4\n1,3,13\n", "runs/b.csv": "20,4\n3,13\n"})
    with pytest.raises(InputError, match="--matrix-rows"):
        evaluation("runs")


def test_what_a_run_leaves_beside_its_results_is_skipped(files):
    others = {
        "config.json": '{"output": "runs", "do_predict": true}',
        "predict_results.json": '{"predict_loss": 0.3}',
        "cv_results.csv": pd.DataFrame({"param_depth": range(60), "mean_test_score": np.linspace(0.5, 0.9, 60)}),
        "test.csv": pd.DataFrame({"id": A.id, "text": "words", "age": range(40), "label": A.y_true}),
        "results.pkl": b"x",
        "y_pred.txt": "0\n1\n1\n",
        "plots/confusion.csv": "20,4\n3,13\n",
    }
    files({"runs/results.csv": A} | {f"runs/{name}": content for name, content in others.items()})
    assert names(evaluation("runs", require="beats-baseline")) == ["results"]


def test_true_labels_among_the_inputs(files):
    files({"runs/notes.md": ""})
    np.save("runs/y_pred.npy", A.y_pred)
    np.save("runs/y_test.npy", A.y_true)
    both = ["runs/y_pred.npy", "runs/y_test.npy"]
    for source in ("runs", both, both[::-1]):
        with pytest.raises(InputError, match=r"--truth-file runs.y_test\.npy"):
            evaluation(source)
    assert names(evaluation(both, truth_file=both[1])) == ["y_pred"]
    files({"a.csv": A, "b.csv": B.drop(columns="y_true")})
    assert names(evaluation(["a.csv", "b.csv"], truth_file="a.csv")) == ["a", "b"]


def test_a_column_per_label_is_pointed_to_multilabel(files):
    truths = pd.DataFrame({"news": A.y_true, "sport": B.y_pred})
    scores = truths * 0.8 + 0.1
    files({"r.csv": scores, "t.csv": truths, "one.csv": truths.join(scores.add_prefix("prob_"))})
    for source, truth_file in (("r.csv", "t.csv"), ("one.csv", None)):
        with pytest.raises(InputError, match="--multilabel") as caught:
            evaluation(source, truth_file=truth_file)
        assert "--truth-file" not in str(caught.value)


def test_names_and_order(files, tmp_path):
    files({"z.csv": A, "a.csv": B, "lr=0.1.csv": A})
    assert names(evaluation(["z.csv", "new=a.csv", "lr=0.1.csv"])) == ["z", "new", "lr=0.1"]
    assert names(evaluation({"frame": A, "file": tmp_path / "a.csv"})) == ["frame", "file"]
    with pytest.raises(InputError, match="own name"):
        evaluation(["z.csv", "z.csv"])


def test_no_output_holds_an_absolute_path_or_an_id(files, tmp_path):
    files({"in/a.csv": A.drop(columns="y_true"), "in/truth.csv": A[["id", "y_true"]], "in/n.md": "Hello"})
    report = reportgen.evaluate(tmp_path / "in/a.csv", truth_file=tmp_path / "in/truth.csv", notes=tmp_path / "in/n.md")
    for content in report.files(["html", "json", "md"]).values():
        assert tmp_path.name.encode() not in content
        assert b'"r17"' not in content and b">r17<" not in content


def test_rows_pair_by_id_by_index_or_by_position():
    expected = evaluation({"a": A, "b": B}).comparisons
    assert evaluation({"a": A, "b": SHUFFLED}).comparisons == pytest.approx(expected)
    assert evaluation({"a": A.drop(columns="id"), "b": B.drop(columns="id")}).comparisons == expected
    mixed = {"a": A.drop(columns="id").sample(frac=1, random_state=1), "b": SHUFFLED.drop(columns="id")}
    assert evaluation(mixed).comparisons[0] == expected[0]


@pytest.mark.parametrize(
    "sources",
    [
        {"a": table(35, 5, 10, 50), "b": table(30, 10, 8, 52)},
        {"a": A.drop(columns="id"), "b": SHUFFLED.drop(columns="id").reset_index(drop=True)},
    ],
)
def test_models_that_cannot_be_paired_get_their_own_verdicts(sources):
    report = evaluation(sources, require="beats b")
    assert (report.comparisons, report.standing, report.requirements[0].passed) == ([], None, False)
    assert "cannot be paired" in notes(report)


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (B.assign(y_true=lambda f: f.y_true.mask(f.id == "r7", 1 - f.y_true)), "“r7”"),
        (B[:33], "--common-rows"),
        (B[:33].drop(columns="id"), "same rows"),
        (B.assign(y_true=0).drop(columns="id"), "first disagree at row"),
    ],
)
def test_other_test_sets_are_refused(other, message):
    with pytest.raises(InputError, match=message):
        evaluation({"a": A, "b": other})


def test_common_rows():
    report = evaluation({"a": A[2:], "b": B[:35]}, common_rows=True)
    assert values(report) == pytest.approx(values(evaluation(A[2:35])))
    assert "leaving out 7" in notes(report)


def test_a_model_cannot_pass_a_rule_by_skipping_rows(files):
    easy, rule = A[A.y_true == A.y_pred], {"require": "accuracy >= 0.5", "common_rows": True}
    files({"r.csv": easy[["id", "y_pred"]], "t.csv": A[["id", "y_true"]]})
    for arguments in (
        {"source": {"old": B, "new": easy}, "candidate": "new"},
        {"source": "r.csv", "truth_file": "t.csv"},
    ):
        with pytest.raises(InputError, match=f"lacks {len(A) - len(easy)} rows"):
            evaluation(**arguments, **rule)
    assert evaluation({"old": B[:35], "new": A}, candidate="new", **rule).n == 35


@pytest.mark.parametrize(
    ("results", "truths"),
    [
        (A[["id", "y_score"]], SHUFFLED[["id", "y_true"]]),
        (
            A[["id", "y_score"]].set_axis(["image", "Survived"], axis=1),
            SHUFFLED[["id", "y_true"]].set_axis(["image", "Survived"], axis=1),
        ),
        ("\n".join(map(str, A.y_score)), "\n".join(map(str, A.y_true))),
        ("\n".join(map(str, A.y_score)), "outcome\n" + "\n".join(map(str, A.y_true))),
        ("\n".join(f"{1 - s} {s}" for s in A.y_score), A[["y_true"]]),
    ],
)
def test_a_truth_file(files, results, truths):
    files({"r.txt": results, "t.txt": truths})
    assert values(evaluation("r.txt", truth_file="t.txt")) == pytest.approx(values(evaluation(A)))


def test_labels_one_a_line_keep_their_first_line_and_their_blanks(files):
    files({"r.txt": "New York\n\nLos Angeles\nNew York\n", "t.txt": "New York\nNew York\nLos Angeles\nLos Angeles\n"})
    report = evaluation("r.txt", truth_file="t.txt")
    assert (report.n, values(report)["accuracy"]) == (4, 0.5)


@pytest.mark.parametrize(
    ("results", "message"), [(A[["y_pred"]][:30], "30 rows"), (A[["id", "y_pred"]][:30], "--common-rows")]
)
def test_a_truth_file_must_match(files, results, message):
    files({"r.csv": results, "t.csv": A[["id", "y_true"]]})
    with pytest.raises(InputError, match=message):
        evaluation("r.csv", truth_file="t.csv")


def test_arrays():
    frame = multiclass()
    scores, expected = frame.filter(like="prob"), values(evaluation(frame))
    assert values(evaluation(y_true=frame.y_true, y_score=scores.to_numpy())) == pytest.approx(expected)
    named = scores.set_axis(range(4), axis=1).iloc[:, ::-1]
    assert values(evaluation(y_true=list(frame.y_true), y_pred=frame.y_pred.values, y_score=named)) == pytest.approx(
        expected
    )
    assert names(evaluation(y_true=A.y_true, y_pred={"b": B.y_pred, "a": A.y_pred}, y_score={"a": A.y_score})) == [
        "b",
        "a",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y_true": [0, 1], "y_pred": [0]}, "differ in length"),
        ({"y_true": [0, 1]}, "y_pred"),
        ({"y_true": 1, "y_pred": 1}, "per row"),
        ({"y_true": [], "y_pred": []}, "no rows"),
        ({"y_true": [0, 1], "y_score": np.zeros((2, 2, 2))}, "per row"),
        ({"source": 7}, "Cannot read"),
        ({"source": A, "treshold": 0.5}, "“threshold”"),
        ({"source": A, "confidence": 95}, "0.95"),
        ({"source": A, "beta": "two"}, "a number"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        evaluation(**arguments)


def test_the_fingerprint_knows_a_test_set():
    def fingerprint(frame):
        return evaluation(frame).test_set.fingerprint

    assert fingerprint(A) == fingerprint(SHUFFLED.assign(y_true=SHUFFLED.y_true * 1.0))
    assert fingerprint(A) != fingerprint(A.assign(y_true=A.y_true.to_numpy()[::-1]))
    assert fingerprint(A) != fingerprint(A.assign(id=A.id + "x"))
    assert fingerprint(pd.DataFrame({"id": [1, 2], "y_true": [0, 1], "y_pred": [0, 1]})) == "ed4094e24675d2aa"


def test_a_note_that_holds_for_many_models_is_made_once():
    said = notes(evaluation(dict.fromkeys("abcde", A)))
    assert (said.count("is read as the score of"), "The same holds for 4 more models." in said) == (1, True)

"""Which column is which, whose score it is, and when the loader must ask."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import binary, evaluation, multiclass, notes, table, values

from reportgen import InputError

BINARY = binary(60).round(3)
T, P, S = BINARY.y_true, BINARY.y_pred, BINARY.y_score
WORDS = {0: "ham", 1: "spam"}
TW, PW, SURE = T.map(WORDS), P.map(WORDS), np.maximum(S, 1 - S)
VECTORS = [[1 - s, s] for s in S]
MULTI = multiclass(60, 3)
MT, MP, MS = MULTI.y_true, MULTI.y_pred, MULTI.filter(like="prob").to_numpy()
TREES = np.array(["ash", "elm", "oak"])
RANKED = np.argsort(-MS)
KEYS = ("accuracy", "recall_macro", "roc_auc", "brier")


def figures(report, model=0):
    return [values(report, model).get(key) for key in KEYS]


def one_hot(labels, name):
    return {name.format(tree): (labels == code) * 1 for code, tree in reversed(list(enumerate(TREES)))}


TREE_SCORES = {f"prob_{tree}": MS[:, code] for code, tree in enumerate(TREES)}
SAME_AS_BINARY = {
    "tidymodels": {".pred_class": PW, ".pred_spam": S, ".pred_ham": 1 - S, ".row": range(60), "kind": TW},
    "caret": {"pred": PW, "obs": TW, "ham": 1 - S, "spam": S, "rowIndex": range(60), "mtry": 2},
    "mlr3": {"row_ids": range(60), "truth": TW, "response": PW, "prob.spam": S, "prob.ham": 1 - S},
    "mlr3, with 0 and 1": {"truth": T, "response": P, "prob.1": S, "prob.0": 1 - S},
    "a hyphen before 0": {"truth": T, "prob-1": S, "prob-0": 1 - S},
    "H2O": {"predict": P, "p0": 1 - S, "p1": S, "label": T},
    "Ludwig": {
        "kind": TW,
        "kind_predictions": PW,
        "kind_probabilities_ham": 1 - S,
        "kind_probabilities_spam": S,
        "kind_probability": SURE,
    },
    "KNIME": {"kind": TW, "P (kind=ham)": 1 - S, "P (kind=spam)": S, "Prediction (kind)": PW},
    "SageMaker": {"target": TW, "target_predictions": PW, "spam_probability": S},
    "Spark": {
        "label": T * 1.0,
        "rawPrediction": [[-9 * s, s] for s in S],
        "probability": VECTORS,
        "prediction": P * 1.0,
    },
    "Spark in Parquet": {"label": T, "probability": [{"type": 1, "values": v} for v in VECTORS], "prediction": P},
    "OpenML": {
        "repeat": 0,
        "row_id": range(60),
        "confidence.ham": 1 - S,
        "confidence.spam": S,
        "prediction": PW,
        "correct": TW,
    },
    "PyCaret": {"target": T, "prediction_label": P, "prediction_score": SURE},
    "a prediction of fractions": {"target": T, "prediction": S},
    "vectors as NumPy prints them": {"label": T, "probs": [str(np.array(v)) for v in VECTORS]},
    "a mapping in a cell": {"label": TW, "probs": [{"spam": s, "ham": 1 - s} for s in S]},
    "a mapping as text": {"label": TW, "probs": [str({"spam": s, "ham": 1 - s}) for s in S]},
    "a list of labels and scores": {
        "label": TW,
        "scores": [[{"label": "spam", "score": s}, {"label": "ham", "score": 1 - s}] for s in S],
    },
    "tensors": {
        "label": [f"tensor({t})" for t in T],
        "pred": [f"tensor({p})" for p in P],
        "prob": [f"[{s}]" for s in S],
    },
    "the majority's score": {"actual": TW, "predicted": PW, "probability": 1 - S},
    "the other class's column": {"y_true": T, "prob_0": 1 - S},
    "a logit": {"y_true": T, "logit": np.log(S / (1 - S))},
    "two logits": {"y_true": T, "logit_0": 2 - np.log(S), "logit_1": 2 - np.log(1 - S)},
    "percent in the header": {"y_true": T, "Probability (%)": (100 * S).round(1)},
    "names that differ in punctuation": {"y_true": T.map({0: "<=50K", 1: ">50K"}), "prob_>50K": S, "prob_<=50K": 1 - S},
    "a weak name beside a strong one": {"label": range(60), "y_true": T, "response": "text", "y_pred": P, "y_prob": S},
    "features named like roles": {
        **BINARY,
        "credit_score": np.arange(60) * 7.5,
        "response_time": S[::-1].values,
        "count": 3,
        "weight": 2,
    },
    "a flag beside the label": {"label": T, "pred": P, "correct": T == P, "prob": S},
    "the probability of the true class": {**BINARY, "true_prob": np.where(T, S, 1 - S)},
    "a feature that sounds like a truth": {"label": T, "gold_member": 1 - P, "prob": S},
    "a car's model": {"id": range(60), "model": ["a"] * 20 + ["b"] * 40, **BINARY},
    "a name for the class": {"y_true": T, "y_pred": P, "churn_probability": S},
    "a truth named after its subject": {"actual_churn": T, "predicted_churn": P, "churn_prob": S},
    "yes and no for 1 and 0": {"y_true": T, "prob_yes": S, "prob_no": 1 - S},
    "0 for no": {"y_true": T.map({0: "no", 1: "yes"}), "prob_0": 1 - S},
    "a model whose name has a no": {"y_true": T, "prob_no_smote": S},
    "a confidence in percent": {"actual": TW, "predicted": PW, "confidence": 100 * SURE},
    "the best label in a list": {
        "label": TW,
        "prediction": [[{"label": p, "score": s}] for p, s in zip(PW, SURE, strict=True)],
    },
    "a list of labels and probabilities": {
        "kind": TW,
        "predicted_kind": PW,
        "predicted_kind_probs": [[{"label": "spam", "prob": s}, {"label": "ham", "prob": 1 - s}] for s in S],
    },
    "details of the prediction": {**BINARY, "prediction_info": '{"cached": 1}'},
    "the raw answer too": {**BINARY, "prediction_text": P.map("The answer is {}.".format)},
    "numbers of classes called ids": {"true_id": T, "pred_id": P, "prob": S},
    "classes called like other columns": {"y_true": T.map({0: "model", 1: "id"}), "model": 1 - S, "id": S},
    "the truth again, one-hot": {**BINARY, "true_0": 1 - T, "true_1": T},
    "classes known by number": {"label": T, "pred": P.map("LABEL_{}".format), "score": SURE},
    "scores of classes known by number": {
        "label": T,
        "prediction": [[{"label": "LABEL_1", "score": s}, {"label": "LABEL_0", "score": 1 - s}] for s in S],
    },
    "the best of classes known by number": {
        "label": T,
        "prediction": [[{"label": f"LABEL_{p}", "score": s}] for p, s in zip(P, SURE, strict=True)],
    },
    "the probability of the first choice": {"label": T, "pred": P, "top1_prob": SURE},
    "p for probability": {"label": T, "p_spam": S, "p_val": S**2},
    "p for a feature": {**BINARY, "p_rain": S[::-1].values},
    "a label and its number": {"label": TW, "label_encoded": T, "pred": P, "prob": S},
    "one-hot columns": {"true_ham": 1 - T, "true_spam": T, "prob_ham": 1 - S, "prob_spam": S},
    "a one-hot feature": {"kind": TW, "actual_day": P, "actual_night": 1 - P, "predicted_kind": PW, "prob_spam": S},
    "one-hot truth": {"y_true": list(np.eye(2)[T]), "y_pred": VECTORS},
}
SAME_AS_MULTICLASS = {
    "columns out of order": {"y_true": TREES[MT], "prob_oak": MS[:, 2], "prob_ash": MS[:, 0], "prob_elm": MS[:, 1]},
    "bare names in another case": {"truth": TREES[MT], **{name.upper(): MS[:, i] for i, name in enumerate(TREES)}},
    "names against a coded truth": {
        "y_true": MT,
        "y_pred": MP,
        **{f"prob_{name}": MS[:, i] for i, name in enumerate(TREES)},
    },
    "numbers against a named truth": {"y_true": TREES[MT], **{f"prob_{i}": MS[:, i] for i in range(3)}},
    "columns from 1, classes from 0": {"y_true": MT, "y_pred": MP, **{f"p{i + 1}": MS[:, i] for i in range(3)}},
    "vectors, classes from 1": {"y_true": MT + 1, "y_pred": MP + 1, "scores": list(MS)},
    "one-hot columns": one_hot(MT, "true_{}") | TREE_SCORES,
    "one-hot columns of bare names": one_hot(MT, "{}") | TREE_SCORES,
    "one-hot columns after a filler": one_hot(MT, "label_{}") | {"pred": TREES[MP]} | TREE_SCORES,
    "one-hot predictions": one_hot(MT, "{}_true") | one_hot(MP, "{}_pred") | TREE_SCORES,
    "one-hot columns and vectors": {f"y_true_{i}": (i == MT) * 1 for i in range(3)} | {"probs": list(MS)},
    "the likeliest two": {"y_true": TREES[MT], "top2_labels": list(TREES[RANKED[:, :2]]), **TREE_SCORES},
    "logits": {"label": MT, "logits": list(np.log(MS) + 3)},
    "one order for all vectors": {"actual": TREES[MT], "probs": list(MS[:, ::-1]), "labels": [TREES[::-1]] * 60},
    "an order for each vector": {
        "gold": TREES[MT],
        "labels": list(TREES[np.argsort(-MS)]),
        "scores": list(-np.sort(-MS)),
    },
    "names that sort unlike their numbers": {"true_name": TREES[::-1][MT], "true_idx": MT, "probs": list(MS)},
    "index and name side by side": {
        "label": MT,
        "label_name": TREES[MT],
        "pred": MP,
        "pred_name": TREES[MP],
        "probs": list(MS),
    },
}


@pytest.mark.parametrize("columns", SAME_AS_BINARY.values(), ids=SAME_AS_BINARY)
def test_binary_layouts(columns):
    report = evaluation(pd.DataFrame(columns))
    assert len(report.models) == 1
    assert figures(report) == pytest.approx(figures(evaluation(BINARY)))


@pytest.mark.parametrize("columns", SAME_AS_MULTICLASS.values(), ids=SAME_AS_MULTICLASS)
def test_multiclass_layouts(columns):
    report = evaluation(pd.DataFrame(columns))
    assert len(report.models) == 1
    assert figures(report) == pytest.approx(figures(evaluation(MULTI)))


@pytest.mark.parametrize(
    ("columns", "options", "names"),
    [
        ({"y_true": T, "pred_old": P, "prob_old": S, "pred_new": 1 - P, "prob_new": 1 - S}, {}, ["old", "new"]),
        ({"y_true": T, "pred_1": P, "prob_1": S, "pred_2": 1 - P, "prob_2": 1 - S}, {}, ["1", "2"]),
        ({"y_true": T, "prob_1": S, "prob_2": S**2}, {}, ["1", "2"]),
        ({"y_true": T, "lr_prob_0": 1 - S, "lr_prob_1": S, "rf_prob_0": 1 - S**2, "rf_prob_1": S**2}, {}, ["lr", "rf"]),
        ({"y_true": T, "proba": S, "pred_0.5": P, "pred_0.3": (S >= 0.3) * 1}, {}, ["0.5", "0.3"]),
        ({"y_true": T, "probs": [{"1": s, "0": 1 - s} for s in S]}, {"score": "probs"}, ["model"]),
        ({"y_true": T, "lr": S, "rf": S**2}, {"score": ["lr", "rf"]}, ["lr", "rf"]),
        ({"y_true": T, "a": P, "b": 1 - P, "x": S, "z": 1 - S}, {"pred": ["a", "b"], "score": ["x", "z"]}, ["a", "b"]),
        (
            {key: np.tile(column, 2) for key, column in BINARY.items()} | {"model": np.repeat(["z", "a"], 60)},
            {},
            ["z", "a"],
        ),
    ],
)
def test_several_models_in_one_table(columns, options, names):
    report = evaluation(pd.DataFrame(columns), **options)
    assert [model.name for model in report.models] == names
    assert figures(report) == pytest.approx(figures(evaluation(BINARY)))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"outcome": T, "smoker": P, "prediction": P}, "“smoker”(?s:.*)--truth"),
        ({"y_true": T, "age": range(60)}, "--pred"),
        ({"actual": T, "expected": 1 - T, "pred": P}, "--truth"),
        ({"Churn": T, "Label": P, "Score": SURE}, "--truth"),
        ({"Churn": T, "pred": P, "correct": (T == P) * 1}, "--truth"),
        ({"pred": P, "correct": (T == P) * 1}, "--truth"),
        ({"label": T, "actual_member": 1 - P, "prob": S}, "--truth"),
        ({"survived": T, "class": MT + 1, "pred": P}, "“survived” has"),
        ({"label": T, "credit_score": np.arange(60) * 7.5, "xgb": S}, "--score"),
        ({"label": T, "prob_spam": S, "prob_ham": 1 - S}, "contradict the order"),
        ({"label": MT, "pred": list(np.argsort(-MS))}, "ranks the classes"),
        ({"labels": [["O", "B", "O"], ["O", "O"]], "predictions": [["B", "O", "O"], ["O", "O"]]}, "sequences"),
        ({"label": MT, "top2_preds": list(RANKED[:, 1::-1])}, "may not start with the likeliest"),
        ({"label": T + 1, "pred": ["LABEL_1"] * 60}, "no label in common"),
        ({"label": T, "pred": (P + 1).map("class_{}".format)}, "number the classes differently"),
        ({"label": TW, "pred": P.map("LABEL_{}".format)}, "no label in common"),
        ({"val_true": T, "val_pred": P, "test_true": T | P, "test_pred": P}, "--truth"),
        ({"lr_true": T, "lr_pred": P, "rf_true": T[::-1].values, "rf_pred": P}, "--truth"),
        (one_hot(MT, "true_{}") | {"probs": list(MS)}, "--truth"),
        ({"a": T, "b": P, "a_prob": S, "b_prob": S}, "--multilabel"),
        ({"y_true": TW, "probability": S}, "--positive"),
        ({"y_true": T + 1, "probability": S}, "--positive"),
        ({"y_true": T, "prob": S, "proba": S**2}, "--score"),
        ({"y_true": T, "y_pred": PW}, "no label in common"),
        ({"y_true": T + 1, "y_pred": P}, "number the classes differently"),
        ({"y_true": S * 30, "y_pred": S * 31}, "continuous"),
        ({"y_true": np.arange(60) * 10, "y_pred": np.arange(60) * 10 + 3}, "continuous"),
        ({"y_true": MT, "probs": list(-np.sort(-MS))}, "sorted"),
        (
            {"id": np.arange(60) % 30, "y_true": np.tile(T[:30], 2), "y_pred": P, "arm": np.repeat(["a", "b"], 30)},
            "--model-column 'arm'",
        ),
        ({"y_true": np.tile(T[:30], 2), "y_pred": P, "method": np.repeat(["a", "b"], 30)}, "--model-column 'method'"),
        ({"y_true": T, "y_pred": P, "model": ["a"] * 20 + ["b"] * 40}, "--model-column none"),
        ({**table(35, 5, 10, 50), "remark": "x"}, "--count"),
        ({"y_true": ["cat"] * 3, "y_pred": ["cat"] * 3}, "nothing to tell apart"),
        ({"outcome": T, "is_gold": P, "prediction": P}, "--truth"),
        ({"y_true": T.mask(T.index < 3, -100), "y_pred": P}, "--missing=-100"),
        ({"name": ["a", "b"], "y_true": [list(T)] * 2, "y_pred": [list(P)] * 2}, "whole run"),
    ],
)
def test_ambiguity_stops_with_the_option_to_add(columns, message):
    with pytest.raises(InputError, match=message):
        evaluation(pd.DataFrame(columns))


@pytest.mark.parametrize(
    ("columns", "note"),
    [
        ({"y_true": MT, "y_pred": MP, "probs": list(MS[:, ::-1])}, "contradict"),
        ({"y_true": MT, "y_pred": MP, "probs": list(-np.sort(-MS))}, "sorted"),
        ({"y_true": MT, "y_pred": MP, "confidence": MS.max(axis=1)}, "confidence in the predicted class"),
        ({"y_true": T, "y_pred": P, "score": (T == P) * 1}, "positive class"),
        ({"y_true": T, "y_pred": P, "score": np.arange(60) % 5 + 1}, "does not follow"),
    ],
)
def test_scores_that_cannot_rank_give_no_auc(columns, note):
    report = evaluation(pd.DataFrame(columns))
    assert "roc_auc" not in values(report)
    assert note in notes(report)


@pytest.mark.parametrize(
    ("truth", "predicted", "options", "classes", "positive", "rows"),
    [
        ("1 0 1.0 +1", "True false 1 0", {}, ["0", "1"], "1", 4),
        ("007 7 007 07", "007 7 7 07", {}, ["7", "007", "07"], None, 4),
        ("a A a A", "a A A a", {}, ["A", "a"], "a", 4),
        ("Cat Dog Dog Dog", "cat DOG dog. Cat", {}, ["Cat", "Dog"], "Cat", 4),
        ("Polish polish Polish", "Polish polish polish", {}, ["Polish", "polish"], "polish", 3),
        ("1 NA 0 null", "1 1 None 0", {}, ["0", "1"], "1", 2),
        ("None Mild Mild", "Mild Mild Mild", {}, ["Mild", "None"], "None", 3),
        ("NA ash elm", "ash ash NA", {"missing": "NA"}, ["ash", "elm"], "elm", 2),
        ("yes yes no", "yes no no", {}, ["no", "yes"], "yes", 3),
        ("yes yes no", "yes no no", {"positive": "NO"}, ["no", "yes"], "no", 3),
        ("2 2 1", "2 1 1", {}, ["1", "2"], "1", 3),
        ("0 0 0", "0 0 0", {}, ["0", "1"], "1", 3),
        ("10 9 2.5 2.5", "10 9 2.5 9", {}, ["2.5", "9", "10"], None, 4),
    ],
)
def test_labels(truth, predicted, options, classes, positive, rows):
    report = evaluation(y_true=truth.split(), y_pred=predicted.split(), **options)
    assert (report.classes, report.positive, report.n) == (classes, positive, rows)


@pytest.mark.parametrize(
    "columns",
    [
        {"label": MT, "top2_preds": list(RANKED[:, :2]), "top2_probs": list(-np.sort(-MS)[:, :2])},
        {"label": MT, "top3_preds": list(RANKED), "top3_scores": list(-np.sort(-MS))},
        {"label": TREES[MT], "predictions": map(str, TREES[RANKED].tolist()), "scores": list(-np.sort(-MS))},
        {"label": TREES[MT], "top_k": map(" | ".join, TREES[RANKED[:, :2]]), "confidence": MS.max(axis=1)},
        {"label": MT, "pred": MP, "top2_preds": list(RANKED[:, 1::-1]), "confidence": MS.max(axis=1)},
        {"label": MT}
        | {f"top{i + 1}_label": RANKED[:, i] for i in range(2)}
        | {f"top{i + 1}_prob": -np.sort(-MS)[:, i] for i in range(2)},
    ],
)
def test_a_ranking_gives_its_first_choice_and_the_confidence_in_it(columns):
    report = evaluation(pd.DataFrame(columns))
    assert len(report.models) == 1
    expected = evaluation(pd.DataFrame({"y_true": MT, "y_pred": MP, "confidence": MS.max(axis=1)}))
    assert values(report) == pytest.approx(values(expected))


def test_a_one_hot_truth_file(files):
    truths = pd.DataFrame({"id": range(60), **one_hot(MT, "{}")})
    results = pd.DataFrame(MS, columns=TREES).assign(id=range(60))[::-1]
    report = evaluation(files({"r.csv": results, "t.csv": truths}), truth_file="t.csv")
    assert figures(report) == pytest.approx(figures(evaluation(MULTI)))


@pytest.mark.parametrize("classes", [["1", "1,5", "5"], ["Paris", "Paris, Texas", "Rome"]])
def test_a_comma_alone_makes_no_list(classes):
    report = evaluation(y_true=classes, y_pred=classes)
    assert (report.task, len(report.classes)) == ("multiclass", 3)


def test_what_is_missing_is_counted():
    report = evaluation(
        y_true=[1, 0, None, 1, 0, 1], y_pred=[1, 0, 1, None, 0, 1], y_score=[0.9, 0.1, 0.8, 0.4, np.inf, None]
    )
    assert (report.n, values(report)["accuracy"], values(report)["roc_auc"]) == (5, 0.8, 1)
    assert all(text in notes(report) for text in ("1 row with no true", "no prediction for 1 row", "score for 2 rows"))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("actual \\ predicted,no,yes\nno,1050,10\nyes,5,35\n", {}),
        ("predicted/true,no,yes\nno,1050,5\nyes,10,35\n", {}),
        ("y_true,no,yes,All\nno,1050,10,1060\nyes,5,35,40\nAll,1055,45,1100\n", {}),
        ("actual,no,yes,support\nno,1050,10,1060\nyes,5,35,40\nColumn total,1055,45,1100\n", {}),
        (',Predicted no,Predicted yes\nActual no,"1,050",10\nActual yes,5,35\n', {}),
        ("predicted,no,yes\nactual,,\nno,1050,10\nyes,5,35\n", {}),
        (",0,1\n0,1050,10\n1,5,35\n", {"matrix_rows": "actual"}),
        ("0,1\n1050,10\n5,35\n", {"matrix_rows": "actual"}),
        ("1050 5\n10 35\n", {"matrix_rows": "predicted"}),
        (",no (pred),yes (pred)\nno (true),1050,10\nyes (true),5,35\n", {}),
        (",no_actual,yes_actual\nno,1050,5\nyes,10,35\n", {}),
        ("actual,vorhergesagt no,vorhergesagt yes\nwahr no,1050,10\nwahr yes,5,35\n", {}),
        (
            ",no,yes,Error,Rate\nno,1050,10,0.0094,(10/1060)\nyes,5,35,0.125,(5/40)\nTotal,1055,45,0.0136,(15/1100)\n",
            {},
        ),
        ("no,yes,Error,Rate\n1050,10,0.0094,10 / 1060\n5,35,0.125,5 / 40\n1055,45,0.0136,15 / 1100\n", {}),
        (",no,yes,class.error\nno,1050,5,0.0047\nyes,10,35,0.2222\n", {"matrix_rows": "predicted"}),
        ("actual,no,yes,Errors\nno,1050,10,10\nyes,5,35,5\n", {}),
        (
            ",true no,true yes,class precision\npred. no,1050,5,99.5%\npred. yes,10,35,77.8%\nclass recall,99%,88%,\n",
            {},
        ),
        ("TP,FP,FN,TN\n35,10,5,1050\n", {}),
        ("outcome,rows\nTrue positives,35\nFalse positives,10\nFalse negatives,5\nTrue negatives,1050\n", {}),
        ("Prediction,Truth,Freq\n1,1,35\n1,0,10\n0,1,5\n0,0,1050\n", {}),
    ],
)
def test_ready_matrices(files, text, options):
    found = values(evaluation(files({"m.csv": text}), **options))
    assert found == pytest.approx(values(evaluation(table(35, 5, 10, 1050))))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("50,10\n5,35\n", "--matrix-rows"),
        (",no,yes\nno,50,10\nyes,5,35\n", "--matrix-rows"),
        ("actual/predicted,no,yes\nno,0.83,0.17\nyes,0.12,0.88\n", "not whole counts"),
        (",no,yes,recall,precision\nno,50,10,0.83,0.91\nyes,5,35,0.88,0.78\n", "--matrix-rows"),
        ("class,TP,FP,FN,TN\na,5,1,2,9\nb,9,2,1,5\n", "per class"),
    ],
)
def test_unclear_matrices(files, text, message):
    with pytest.raises(InputError, match=message):
        evaluation(files({"m.csv": text}))


@pytest.mark.parametrize(
    "text", ["actual,no,yes,error\nno,50,10,3\nyes,5,25,7\n", "actual,ok,error\nok,50,10\nerror,15,25\n"]
)
def test_error_can_be_a_class_of_a_matrix(files, text):
    report = evaluation(files({"m.csv": text}))
    assert (report.n, values(report)["accuracy"]) == (100, 0.75)


SETS = [["a"], ["a", "b"], [], ["c"], ["b", "c"], ["a"]]
GUESSES = [["a"], ["b", "a"], ["c"], ["c"], ["b"], []]


def indicators(sets, prefix=""):
    return {prefix + label: [int(label in row) for row in sets] for label in "abc"}


@pytest.mark.parametrize(
    ("columns", "flag"),
    [
        ({"labels": SETS, "predictions": GUESSES}, False),
        ({"labels": SETS, "predictions": [[{"label": g, "score": 0.8} for g in row] for row in GUESSES]}, False),
        ({"y_true": map(str, SETS), "y_pred": map(str, GUESSES)}, False),
        ({"y_true": map(";".join, SETS), "y_pred": map("; ".join, GUESSES)}, True),
        ({"y_true": map(" ".join, SETS), "y_pred": map(" ".join, GUESSES)}, True),
        (
            {
                "y_true": SETS,
                "classes": [["c", "b", "a"]] * 6,
                "probs": [[0.2 + 0.6 * (label in row) for label in "cba"] for row in GUESSES],
            },
            False,
        ),
        (indicators(SETS, "true_") | indicators(GUESSES, "pred_"), True),
        (indicators(SETS, "true_") | indicators(GUESSES, "pred_"), False),
        (indicators(SETS) | {k: 0.2 + 0.6 * np.array(v) for k, v in indicators(GUESSES, "prob_").items()}, True),
        (
            {
                "y_true": pd.DataFrame(indicators(SETS)).values.tolist(),
                "y_pred": pd.DataFrame(indicators(GUESSES)).values.tolist(),
            },
            False,
        ),
    ],
)
def test_multilabel_layouts(columns, flag):
    report = evaluation(pd.DataFrame(columns), multilabel=flag)
    assert (report.task, report.n, len(report.classes)) == ("multilabel", 6, 3)
    assert [values(report)[key] for key in ("accuracy", "hamming_loss")] == pytest.approx([3 / 6, 3 / 18])


def test_cells_that_join_known_labels_are_sets():
    report = evaluation(y_true=["a", "b", "a,b", "b,a"], y_pred=["a", "a,b", "b,a", ""])
    assert (report.task, report.classes, values(report)["hamming_loss"]) == ("multilabel", ["a", "b"], 3 / 8)


def test_one_true_label_a_row_is_multilabel_if_several_are_predicted():
    report = evaluation(pd.DataFrame(indicators("aabbca", "true_") | indicators(GUESSES, "pred_")))
    assert (report.task, values(report)["hamming_loss"]) == ("multilabel", 8 / 18)


def test_lists_of_label_numbers_that_are_equally_long():
    report = evaluation(y_true=[[0, 2], [1, 3]], y_pred=[[0, 2], [1, 2]])
    assert values(report)["hamming_loss"] == 2 / 8


def test_pred_chooses_among_columns_per_label():
    frame = pd.DataFrame(indicators(SETS) | indicators(SETS, "pred_old_") | indicators(GUESSES, "pred_new_"))
    report = evaluation(frame, multilabel=True, pred="pred_new_a")
    assert (len(report.models), values(report)["accuracy"]) == (1, 0.5)


def runs(key, parts):
    return [{key: name, **rows.to_dict("list")} for name, rows in parts.items()]


HALVES = {1: BINARY[:30], 2: BINARY[30:]}
HEADER, BODY = BINARY.to_csv(index=False).split("\n", 1)
MAPPED = pd.DataFrame({"probs": [{"spam": s, "ham": 1 - s} for s in S], "label": TW})
SAVED_AS_BINARY = {
    "savetxt.txt": f"# {HEADER}\n{BODY}".replace(",", " "),
    "printed.txt": BINARY.to_string(),
    "units.csv": f"{HEADER}\ndiscrete,discrete,continuous\nclass,meta,meta\n{BODY}",
    "mappings.csv": MAPPED,
    "folds.json": json.dumps(runs("fold", HALVES)),
    "folds.jsonl": "\n".join(map(json.dumps, runs("fold", HALVES))),
    "nested.json": json.dumps({"config": {"depth": 3}, "results": BINARY.to_dict("list")}),
    "one_run.json": json.dumps(runs("model", {"lr": BINARY})),
    "wrapped.json": json.dumps({"about": {"labels": [0, 1]}, "rows": BINARY.to_dict("records")}),
    "by_model.json": json.dumps({"y_true": list(T), "probs": {"lr": list(S)}}),
    "classes.json": json.dumps(
        {"feature_names": ["a", "b"], "classes": ["spam", "ham"], "y_true": list(TW), "probs": [[s, 1 - s] for s in S]}
    ),
}


@pytest.mark.parametrize("name", SAVED_AS_BINARY)
def test_saved_layouts(files, name):
    report = evaluation(files({name: SAVED_AS_BINARY[name]}))
    assert figures(report) == pytest.approx(figures(evaluation(BINARY)))


def test_an_archive_names_its_classes(tmp_path):
    np.savez(tmp_path / "r.npz", classes=TREES[::-1], y_true=TREES[MT], y_prob=MS[:, ::-1])
    assert figures(evaluation(tmp_path / "r.npz")) == pytest.approx(figures(evaluation(MULTI)))


@pytest.mark.parametrize(
    ("results", "truths"),
    [
        ("image,pred\nc,0\nb,1\na,1\n", "name,label\na,1\nb,1\nc,0\n"),
        (",pred\n3,0\n2,1\n1,1\n", "id,label\n1,1\n2,1\n3,0\n"),
        (",pred\n0,1\n1,1\n2,0\n", "id,label\n2,1\n1,1\n0,0\n"),  # an index that was reset is no id
        ("id,Survived\n3,0\n2,1\n1,1\n", "id,Survived,Usage\n1,1,Public\n2,1,Private\n3,0,Public\n"),
    ],
)
def test_a_truth_file_under_other_names(files, results, truths):
    assert values(evaluation(files({"r.csv": results, "t.csv": truths}), truth_file="t.csv"))["accuracy"] == 1

"""Every metric against scikit-learn, and against changes that must not matter."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import binary, evaluation, multiclass, table, values
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:sklearn")
AVERAGES = ("macro", "micro", "weighted")
# These have oracles of their own, below.
CALIBRATION = {"ece", "calibration_slope", "calibration_intercept"}


def averaged_oracle(truth, predicted, w):
    cells = sk.multilabel_confusion_matrix(truth, predicted, sample_weight=w)
    tn, others, sizes = cells[:, 0, 0], cells[:, 0].sum(1), cells[:, 1].sum(1)
    expected = {
        "specificity_macro": np.mean(tn / others),
        "specificity_micro": tn.sum() / others.sum(),
        "specificity_weighted": np.average(tn / others, weights=sizes),
    }
    for average in AVERAGES:
        settings = {"average": average, "sample_weight": w, "zero_division": 0}
        expected[f"precision_{average}"] = sk.precision_score(truth, predicted, **settings)
        expected[f"recall_{average}"] = sk.recall_score(truth, predicted, **settings)
        expected[f"f1_{average}"] = sk.f1_score(truth, predicted, **settings)
        expected[f"fbeta_{average}"] = sk.fbeta_score(truth, predicted, beta=2, **settings)
    accuracy = sk.accuracy_score(truth, predicted, sample_weight=w)
    null_error = 1 - pd.Series(w).groupby([str(row) for row in truth]).sum().max() / w.sum()
    return expected | {
        "accuracy": accuracy,
        "error_rate": 1 - accuracy,
        "errors_avoided": 1 - (1 - accuracy) / null_error,
    }


def label_oracle(truth, predicted, w):
    return averaged_oracle(truth, predicted, w) | {
        "balanced_accuracy": sk.balanced_accuracy_score(truth, predicted, sample_weight=w),
        "mcc": sk.matthews_corrcoef(truth, predicted, sample_weight=w),
        "kappa": sk.cohen_kappa_score(truth, predicted, sample_weight=w),
    }


def ranking_oracle(indicators, scores, w):
    return {
        key + f"_{average}" * (average != "macro"): function(indicators, scores, average=average, sample_weight=w)
        for key, function in (("roc_auc", sk.roc_auc_score), ("average_precision", sk.average_precision_score))
        for average in AVERAGES
    }


def weights_for(rng, rows, weighted):
    return (rng.lognormal(size=rows), {"weight": "w"}) if weighted else (np.ones(rows), {})


def check(report, expected):
    """Fails for a metric that has no oracle, too."""
    found = {key: np.nan if value is None else value for key, value in values(report).items() if key not in CALIBRATION}
    assert found == pytest.approx(expected, abs=1e-9, nan_ok=True)
    for estimate in report.models[0].metrics.values():
        assert estimate.reason if estimate.value is None else estimate.low <= estimate.value <= estimate.high


@given(st.integers(0, 10**6), st.integers(4, 80), st.sampled_from([1, 2, 12]), st.floats(0.05, 1), st.booleans())
def test_binary(seed, rows, digits, cut, weighted):
    rng = np.random.default_rng(seed)
    truth, score = np.r_[0, 1, rng.integers(2, size=rows - 2)], np.r_[0.1, rng.random(rows - 1).round(digits)]
    predicted, (w, options) = (score >= cut).astype(int), weights_for(rng, rows, weighted)
    frame = pd.DataFrame({"y_true": truth, "y_pred": predicted, "y_score": score, "w": w})
    settings = {"sample_weight": w, "zero_division": np.nan}
    recall, specificity = (sk.recall_score(truth, predicted, pos_label=label, **settings) for label in (1, 0))
    prevalence, brier = np.average(truth, weights=w), sk.brier_score_loss(truth, score, sample_weight=w)
    expected = label_oracle(truth, predicted, w) | {
        "precision": sk.precision_score(truth, predicted, **settings),
        "npv": sk.precision_score(truth, predicted, pos_label=0, **settings),
        "recall": recall,
        "specificity": specificity,
        "fnr": 1 - recall,
        "fpr": 1 - specificity,
        "prevalence": prevalence,
        "selection_rate": np.average(predicted, weights=w),
        "lift": sk.precision_score(truth, predicted, **settings) / prevalence,
        "f1": sk.f1_score(truth, predicted, **settings),
        "fbeta": sk.fbeta_score(truth, predicted, beta=2, **settings),
        "expected_cost": np.average((truth != predicted) * np.where(truth, 3, 0.5), weights=w),
        "roc_auc": sk.roc_auc_score(truth, score, sample_weight=w),
        "average_precision": sk.average_precision_score(truth, score, sample_weight=w),
        "log_loss": sk.log_loss(truth, score, sample_weight=w),
        "brier": brier,
        "brier_skill": 1 - brier / (prevalence * (1 - prevalence)),
    }
    check(evaluation(frame, cost_fn=3, cost_fp=0.5, **options), expected)


@given(st.integers(0, 10**6), st.integers(3, 9), st.integers(0, 60), st.booleans(), st.booleans())
def test_multiclass(seed, classes, more_rows, tied, weighted):
    rng = np.random.default_rng(seed)
    truth = np.r_[np.arange(classes), rng.integers(classes, size=more_rows)]
    chances = rng.dirichlet(np.ones(classes), len(truth))
    chances = rng.multinomial(8, chances) / 8 if tied else chances
    predicted, (w, options) = chances.argmax(axis=1), weights_for(rng, len(truth), weighted)
    frame = pd.DataFrame(chances).add_prefix("prob_").assign(y_true=truth, y_pred=predicted, w=w)
    brier, shares = sk.brier_score_loss(truth, chances, sample_weight=w), np.bincount(truth, w) / w.sum()
    expected = label_oracle(truth, predicted, w) | ranking_oracle(np.eye(classes)[truth], chances, w)
    expected |= {"log_loss": sk.log_loss(truth, chances, sample_weight=w), "brier": brier}
    expected["brier_skill"] = 1 - brier / (1 - shares @ shares)
    if classes > 5:
        expected["top5_accuracy"] = sk.top_k_accuracy_score(truth, chances, k=5, sample_weight=w)
    report = evaluation(frame, **options)
    check(report, expected)
    by_class = sk.precision_recall_fscore_support(truth, predicted, average=None, sample_weight=w, zero_division=0)
    for key, column in zip(("precision", "recall", "f1"), by_class, strict=False):
        assert [result.metrics[key].value or 0 for result in report.models[0].per_class] == pytest.approx(column)


@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(0, 50), st.booleans())
def test_multilabel(seed, labels, more_rows, weighted):
    rng = np.random.default_rng(seed)
    truth = np.vstack([np.ones(labels), np.zeros(labels), rng.random((more_rows, labels)) < 0.4]).astype(int)
    scores, (w, options) = (
        (0.3 * truth + 0.7 * rng.random(truth.shape)).round(2),
        weights_for(rng, len(truth), weighted),
    )
    frame = pd.DataFrame({"y_true": list(truth), "y_score": list(scores), "w": w})
    predicted = (scores >= 0.5).astype(int)
    expected = averaged_oracle(truth, predicted, w) | ranking_oracle(truth, scores, w)
    check(evaluation(frame, **options), expected | {"hamming_loss": sk.hamming_loss(truth, predicted, sample_weight=w)})


@pytest.mark.parametrize("rows", [300, 40_000])
def test_calibration_matches_a_logistic_regression(rows):
    frame = binary(rows).assign(y_score=lambda f: f.y_score**1.4)
    found, logits, family = values(evaluation(frame)), logit(frame.y_score), sm.families.Binomial()
    slope = sm.GLM(frame.y_true, sm.add_constant(logits), family).fit().params.iloc[1]
    intercept = sm.GLM(frame.y_true, np.ones(rows), family, offset=logits).fit().params.iloc[0]
    observed, stated = calibration_curve(frame.y_true, frame.y_score, n_bins=10, strategy="uniform")
    ece = np.average(np.abs(observed - stated), weights=np.histogram(frame.y_score, np.linspace(0, 1, 11))[0])
    assert (found["calibration_slope"], found["calibration_intercept"]) == pytest.approx((slope, intercept), abs=1e-5)
    assert found["ece"] == pytest.approx(ece, abs=1e-9)


def test_row_order_changes_nothing():
    frame = multiclass()
    assert values(evaluation(frame.sample(frac=1, random_state=1))) == pytest.approx(values(evaluation(frame)))


def test_class_names_change_nothing():
    frame, names = multiclass(), {0: "yew", 1: "ash", 2: "oak", 3: "elm"}
    renamed = frame.assign(y_true=frame.y_true.map(names), y_pred=frame.y_pred.map(names))
    renamed = renamed.rename(columns={f"prob_{code}": f"prob_{name}" for code, name in names.items()})
    assert values(evaluation(renamed)) == pytest.approx(values(evaluation(frame)))


def test_counts_are_repeated_rows():
    frame = binary(60).assign(times=np.arange(60) % 4)
    expanded = frame.loc[frame.index.repeat(frame.times)].reset_index(drop=True)
    counted, plain = evaluation(frame, count="times").models[0].metrics, evaluation(expanded).models[0].metrics
    for key, estimate in plain.items():
        assert (counted[key].value, counted[key].low) == pytest.approx((estimate.value, estimate.low)), key


def test_counts_near_the_limit_keep_their_precision():
    small, large = (values(evaluation(table(*(cell * scale for cell in (62, 8, 9, 61))))) for scale in (1, 10**12))
    assert large == pytest.approx(small, rel=1e-9)


def test_a_blank_prediction_is_wrong_but_no_class():
    truth, predicted = ["a", "a", "a", "b", "b", "b", "b"], ["a", "a", None, "b", "a", None, "b"]
    found, filled = values(evaluation(y_true=truth, y_pred=predicted)), [p or "blank" for p in predicted]
    assert found["accuracy"] == pytest.approx(4 / 7)
    assert found["specificity"] == pytest.approx(2 / 4)
    assert found["mcc"] == pytest.approx(sk.matthews_corrcoef(truth, filled))
    assert found["kappa"] == pytest.approx(sk.cohen_kappa_score(truth, filled))
    assert found["f1_macro"] == pytest.approx(sk.f1_score(truth, filled, labels=["a", "b"], average="macro"))


def test_the_other_class_as_positive_keeps_tiny_scores_apart():
    frame = pd.DataFrame({"y_true": [0, 0, 1, 1], "y_score": [1e-40, 1e-30, 1e-20, 0.9]})
    assert values(evaluation(frame, positive=0))["roc_auc"] == 1


def test_the_baseline_is_measured_like_a_model():
    report = evaluation(frame := binary())
    share, baseline = frame.y_true.mean(), {key: e.value for key, e in report.baseline.metrics.items()}
    assert report.baseline.null_error_rate == pytest.approx(share)
    assert (baseline["roc_auc"], baseline["average_precision"], baseline["mcc"]) == pytest.approx((0.5, share, 0))
    assert baseline["log_loss"] == pytest.approx(sk.log_loss(frame.y_true, np.full(len(frame), share)))
    assert baseline["precision"] is None

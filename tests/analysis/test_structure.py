"""Slices, folds, repeats, groups, weights, mistakes and requirements."""

import numpy as np
import pandas as pd
import pytest
from helpers import SAMPLES, binary, evaluation, multiclass, table, two_models, verdict
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen import InputError


def width(estimate):
    return estimate.high - estimate.low


def copied(frame, times=6):
    return pd.concat([frame.assign(id=range(len(frame)), seed=seed) for seed in range(times)], ignore_index=True)


def with_a_weak_place(rows=1200):
    frame = binary(rows, skill=2.5).assign(place=np.resize(["north", "south", "west"], rows))
    noise = pd.Series(np.random.default_rng(5).random(rows))
    return frame.assign(y_score=frame.y_score.mask(frame.place == "west", noise)).drop(columns="y_pred")


@pytest.mark.parametrize("frame", [two_models(200), multiclass(200)], ids=["binary", "multiclass"])
@pytest.mark.parametrize("kind", ["repeats", "groups"])
def test_copies_of_a_row_are_no_new_evidence(frame, kind):
    copies = copied(frame)
    once = evaluation(frame)
    many = evaluation(copies) if kind == "repeats" else evaluation(copies.drop(columns="seed"), group="id")
    assert many.n == (200 if kind == "repeats" else 1200)
    for key, estimate in once.models[0].metrics.items():
        assert many.models[0].metrics[key].value == pytest.approx(estimate.value), key
        assert width(many.models[0].metrics[key]) == pytest.approx(width(estimate), rel=0.3), key
    for single, repeated in zip(once.comparisons, many.comparisons, strict=True):
        assert repeated.p_value == pytest.approx(single.p_value, rel=0.25)
    assert np.log(many.models[0].vs_baseline.p_value) == pytest.approx(
        np.log(once.models[0].vs_baseline.p_value), rel=0.5
    )


def test_groups_of_independent_rows_cost_little():
    frame = binary(2000).assign(g=np.arange(2000) % 400)
    plain, grouped = (evaluation(frame, group=group).models[0].metrics for group in (None, "g"))
    assert all(
        width(grouped[key]) == pytest.approx(width(plain[key]), rel=0.2) for key in ("accuracy", "f1", "roc_auc")
    )


def test_the_scale_of_weights_is_no_evidence():
    frame = binary().assign(w=np.random.default_rng(0).lognormal(size=200))
    small, large = (evaluation(frame.assign(w=frame.w * scale), weight="w") for scale in (1e-3, 1e6))
    accuracy = small.models[0].metrics["accuracy"]
    assert small.n == large.n == 200
    assert small.design.effective_rows == pytest.approx(frame.w.sum() ** 2 / (frame.w**2).sum())
    assert large.models[0].metrics["accuracy"].low == pytest.approx(accuracy.low)
    assert width(accuracy) > 1.3 * width(evaluation(frame).models[0].metrics["accuracy"])


def test_weighting_a_class_leaves_its_recall_as_it_was():
    frame = binary(prevalence=0.15).assign(w=lambda f: 1 + 9 * f.y_true)
    plain, weighted = (evaluation(frame, weight=weight).models[0].metrics["recall"] for weight in (None, "w"))
    assert (weighted.low, weighted.high) == pytest.approx((plain.low, plain.high))


@pytest.mark.parametrize("metric", ["error_rate", "mcc", "roc_auc"])
def test_only_the_weak_slice_is_flagged(metric):
    frame = with_a_weak_place()
    slices = evaluation(frame, slice="place", metric=metric).models[0].slices
    west = frame[frame.place == "west"]
    assert [part.value for part in slices if part.p_worse_than_rest < 0.05] == ["west"]
    assert (slices[2].n, slices[2].null_error_rate) == (400, pytest.approx(west.y_true.mean()))
    assert slices[2].metrics["roc_auc"].value == pytest.approx(roc_auc_score(west.y_true, west.y_score))
    assert "does worse where place is “west” (400 rows)" in verdict(frame, slice="place", metric=metric)


def test_an_even_model_has_no_slice_in_its_verdict():
    assert "place" not in verdict(binary(2000).assign(place=[f"p{i % 50}" for i in range(2000)]), slice="place")


def test_a_slice_that_loses_to_its_own_baseline_is_named():
    rows = pd.concat([table(400, 50, 50, 500).assign(place="mixed"), table(1, 1, 20, 178).assign(place="quiet")])
    assert "loses to the baseline where place is “quiet”" in verdict(rows, slice="place")


def test_a_numeric_slice_is_cut_into_ranges_with_blanks_apart():
    frame = binary(404).assign(age=[*range(400), None, None, None, None])
    found = [(part.value, part.n) for part in evaluation(frame, slice="age").models[0].slices]
    ranges = ["under 100", "100 to under 200", "200 to under 300", "300 or more"]
    assert found == [*((name, 100) for name in ranges), ("(blank)", 4)]


def test_folds_are_found_and_described():
    frame = binary(240).assign(fold=[f"Fold{i % 12 + 1}" for i in range(240)])
    model, errors = evaluation(frame).models[0], (frame.y_true != frame.y_pred).groupby(frame.fold).mean()
    assert [fold.name for fold in model.folds] == [f"Fold{i}" for i in range(1, 13)]
    assert {fold.name: fold.metrics["error_rate"].value for fold in model.folds} == pytest.approx(errors.to_dict())
    assert model.fold_spread["error_rate"].sd == pytest.approx(errors.std())


def test_repeats_are_found_without_ids_and_in_repeated_cross_validation():
    copies = copied(binary(50), 3)
    resamples = copies.assign(Resample=[f"F{i % 5}.R{i // 50}" for i in range(150)]).drop(columns="seed")
    assert evaluation(copies.drop(columns="id")).n == evaluation(resamples).n == 50
    assert len(evaluation(copies).models[0].repeats) == 3


def test_models_with_other_seeds_are_still_paired():
    a, b = copied(binary(50), 3), copied(binary(50).assign(y_pred=0), 3)
    report = evaluation({"a": a, "b": b.assign(seed=b.seed + 7).sample(frac=1, random_state=0)})
    assert (report.n, report.comparisons[0].only_a_right) == (50, pytest.approx((a.y_true & a.y_pred).sum() / 3))
    with pytest.raises(InputError, match="several times"):
        evaluation({"a": a, "b": b[b.seed == 0]})


def test_everything_combines():
    rng = np.random.default_rng(0)
    frame = two_models(400).assign(w=rng.lognormal(size=400), g=np.arange(400) // 4, fold=np.arange(400) % 3)
    report = evaluation(
        frame.assign(place=rng.choice(["x", "y"], 400)), weight="w", group="g", slice="place", metric="f1"
    )
    assert [(len(model.slices), len(model.folds)) for model in report.models] == [(2, 3)] * 2
    assert {c.metric for c in report.comparisons} == {"f1", "error_rate", "roc_auc"}


def test_a_column_in_one_input_serves_all_paired_models():
    frame = binary().assign(id=range(200))
    report = evaluation({"bare": frame[::-1], "full": frame.assign(place=["x"] * 50 + ["y"] * 150)}, slice="place")
    assert report.models[0].slices == report.models[1].slices


def test_multilabel_baselines_and_label_verdicts():
    truth = [["a"]] * 40 + [["a", "b"]] * 30 + [["b"]] * 25 + [["b", "c"]] * 25
    predicted = [[label for label in row if label != "c"] + ["c"] * (i < 60) for i, row in enumerate(truth)]
    report = evaluation(pd.DataFrame({"labels": truth, "predictions": predicted, "fold": [1, 2] * 60}))
    assert (report.baseline.label, report.baseline.null_error_rate) == ("a", pytest.approx(80 / 120))
    assert report.baseline.metrics["hamming_loss"].value == pytest.approx((50 + 40 + 25) / 360)
    assert [(r.cells, r.verdict) for r in report.models[0].per_class[1:]] == [
        ((80, 0, 0, 40), "better"),
        ((0, 25, 60, 35), "worse"),
    ]
    assert len(report.models[0].folds) == 2


def test_the_most_confident_mistakes_are_listed_by_row():
    frame = two_models().assign(secret=[f"private {i}" for i in range(300)])
    wrong = frame[(frame.prob_a >= 0.5) != frame.y_true]
    report = reportgen.evaluate(frame)
    assert [m.row for m in report.evaluation.models[0].mistakes] == list(
        (wrong.prob_a - 0.5).abs().nlargest(10).index + 1
    )
    assert report.evaluation.shared_mistakes.count == ((wrong.prob_b >= 0.5) != wrong.y_true).sum()
    assert not any(b"private" in content for content in report.files(["html", "json", "md"]).values())
    assert all(m.shown == [f"private {m.row - 1}"] for m in evaluation(frame, show="secret").models[0].mistakes)


@pytest.mark.parametrize(
    ("rule", "passed"),
    [
        ("beats-baseline", True),
        ("recall >= 0.7", True),
        ("recall >= 0.8", False),  # it is 0.875, but could be 0.739
        ("Recall>=70%", True),
        ("fpr <= 0.3", True),
        ("fpr < 0.2", False),
        ("roc_auc >= 0.5", False),
    ],
)
def test_requirements_are_judged_on_the_unfavourable_end(rule, passed):
    assert [r.passed for r in evaluation(table(35, 5, 10, 50), require=rule).requirements] == [passed]


@pytest.mark.parametrize(
    ("candidate", "rule", "passed"),
    [
        ("logistic", "beats naive Bayes", True),
        ("logistic", "beats random forest", False),
        ("logistic", "within 0.01 of 'random forest'", True),
        ("random forest", "within 0.01 of logistic", False),
        ("naive Bayes", "beats logistic", False),
    ],
)
def test_requirements_against_another_model(candidate, rule, passed):
    found = evaluation(SAMPLES / "breast_cancer", candidate=candidate, require=rule).requirements
    assert [(r.model, r.passed) for r in found] == [(candidate, passed)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"require": "recal >= 0.5"}, "“recall”"),
        ({"require": "recall >= 90"}, "90%"),
        ({"require": "is good"}, "cannot read the rule"),
        ({"require": "beats nobody"}, "no model"),
        ({"require": "beats model"}, "itself"),
        ({"candidate": "model"}, "no rule"),
        ({"slice": "nowhere"}, "--slice"),
        ({"fold": "nowhere"}, "--fold"),
        ({"weight": "bad"}, "row 1: “-1”.* is not a weight"),
        ({"slice": "name"}, "500"),
        ({"logits": True, "score": "y_pred", "pred": "y_true"}, "both"),
        ({"matrix_rows": "actual"}, "no input has that"),
        ({"sheet": "x"}, "no input has that"),
    ],
)
def test_no_option_is_ignored(options, message):
    with pytest.raises(InputError, match=message):
        evaluation(binary(600).assign(bad=-1, name=[f"n{i}" for i in range(600)]), **options)

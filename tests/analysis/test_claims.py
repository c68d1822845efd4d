"""What is claimed of a winner, of folds and seeds, of weights, of slices and of rare events."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import binary, evaluation, multiclass, values, verdict
from scipy import stats
from sklearn import metrics as sk

import reportgen

Z = stats.norm.ppf(0.975)


def wrong_at(rows=1000, **errors):
    """Each model is wrong on the rows that it is given."""
    truth = np.arange(rows) % 2
    return pd.DataFrame({"y_true": truth} | {f"pred_{n}": truth ^ np.isin(range(rows), e) for n, e in errors.items()})


def half_width(estimate):
    return (estimate.high - estimate.low) / 2


BYSTANDERS = {f"m{n}": range(200 + 100 * n, 270 + 100 * n) for n in range(6)}


def test_a_winner_beats_each_rival_in_its_own_test():
    report = evaluation(
        wrong_at(new=range(40), old=range(100, 163), **BYSTANDERS), require="beats old", candidate="new"
    )
    test = report.comparisons[0]
    assert test.p_value == pytest.approx(stats.binomtest(40, 103).pvalue)
    assert test.p_adjusted > 0.05 > test.p_value
    assert (report.standing.established, report.standing.level_with, report.failures) == (True, [], [])


def test_without_a_winner_a_rival_is_ruled_out_by_a_stricter_test():
    report = evaluation(wrong_at(new=range(40), near=range(50, 92), old=range(100, 163), far=range(600), **BYSTANDERS))
    assert {"near", "old"} <= set(report.standing.level_with)
    assert "far" not in report.standing.level_with


def test_the_best_of_equals_is_discounted_and_a_clear_winner_is_not():
    rng = np.random.default_rng(0)
    equals = evaluation(wrong_at(**{f"m{n}": np.flatnonzero(rng.random(1000) < 0.15) for n in range(20)}))
    own, fair = equals.ranked[0].metrics["error_rate"], equals.standing.allowing_for_selection
    expected_best_of_20 = 1.87 * np.sqrt(0.15 * 0.85 / 1000)
    assert fair.value - own.value == pytest.approx(expected_best_of_20, rel=0.2)
    assert (fair.low, fair.high > own.high) == (own.low, True)
    assert [own.kind for own in equals.findings] == ["flattered_by_selection"]
    clear = evaluation(wrong_at(a=range(50), b=range(100, 300)))
    assert clear.standing.allowing_for_selection.defined == pytest.approx(values_of(clear, "error_rate"), abs=1e-3)


def values_of(report, key):
    return report.models[0].metrics[key].defined


def cross_validated(folds=5, rows=2000, seed=0):
    rng = np.random.default_rng(seed)
    frame = wrong_at(rows, a=np.flatnonzero(rng.random(rows) < 0.2), b=np.flatnonzero(rng.random(rows) < 0.235))
    return frame.assign(fold=rng.permutation(rows) % folds)


@pytest.mark.parametrize("folds", [3, 10])
def test_cross_validation_adds_nadeau_and_bengios_term(folds):
    frame = cross_validated(folds)
    gaps = (frame.pred_a != frame.y_true) * 1.0 - (frame.pred_b != frame.y_true)
    shared = gaps.groupby(frame.fold).mean().var() / (folds - 1)
    variance = gaps.var() / len(frame) + shared
    student = stats.t((folds - 1) * (variance / shared) ** 2)
    test = evaluation(frame).comparisons[0]
    assert half_width(test.difference) == pytest.approx(student.ppf(0.975) * np.sqrt(variance), rel=0.01)
    assert test.p_value == pytest.approx(2 * student.sf(abs(gaps.mean()) / np.sqrt(variance)), rel=0.15)


@pytest.mark.parametrize("rule", ["accuracy >= 0.78", "within 0 of b", "beats b"])
def test_rules_allow_for_shared_training_data(rule):
    frame = wrong_at(2000, a=range(400), b=range(1000, 1470))
    frame["fold"] = np.random.default_rng(0).permutation(2000) % 5
    passed = [not evaluation(frame, require=rule, candidate="a", fold=own).failures for own in ("none", "fold")]
    assert passed == [True, False]


@pytest.mark.parametrize("metric", ["error_rate", "f1", "roc_auc", "log_loss"])
def test_the_verdict_allows_for_shared_training_data(metric):
    frame = binary(500, skill=1).assign(fold=np.arange(500) % 5)
    alone, with_folds = (evaluation(frame, metric=metric, fold=own).models[0].vs_baseline for own in ("none", "fold"))
    assert with_folds.p_for_methods == with_folds.p_value > alone.p_value
    assert alone.p_for_methods is None


def test_models_with_other_folds_get_the_same_allowance_from_their_rows():
    frame = cross_validated()
    a, b = (frame[["y_true", f"pred_{name}"]] for name in "ab")
    apart = {"a": a.assign(fold=frame.fold), "b": b.assign(fold=np.roll(frame.fold, 1))}
    plain, wider = (half_width(evaluation(apart, fold=own).comparisons[0].difference) for own in ("none", "fold"))
    assert wider / plain == pytest.approx(np.sqrt(1 + 5 / 4), rel=1e-3)


def test_a_p_too_small_for_the_folds_to_matter_is_the_rows_own():
    frame = wrong_at(4000, a=np.flatnonzero(np.random.default_rng(0).random(4000) < 0.2))
    folded, plain = (evaluation(own).models[0].vs_baseline for own in (frame.assign(fold=frame.index // 200), frame))
    assert folded.p_value == plain.p_value < 1e-100


def test_the_folds_of_each_repeat_are_fits_of_their_own():
    frame = pd.concat([cross_validated(seed=seed).assign(id=range(2000), seed=seed) for seed in range(2)])
    model = evaluation(frame.reset_index(drop=True)).models[0]
    by_fit = (frame.pred_a != frame.y_true).groupby([frame.seed, frame.fold]).mean()
    assert [fold.metrics["error_rate"].value for fold in model.folds] == pytest.approx(list(by_fit))
    assert model.fold_spread["error_rate"].sd == pytest.approx(by_fit.std())


def seeded(*errors):
    """For each seed, how many rows each of two models gets wrong."""
    frames = (wrong_at(a=range(a), b=range(500, 500 + b)).assign(id=range(1000), seed=a + b) for a, b in errors)
    return pd.concat(frames, ignore_index=True)


def test_a_second_seed_that_agrees_does_not_weaken_a_lead():
    assert evaluation(seeded((100, 150))).standing.established
    two = evaluation(seeded((100, 150), (120, 190)), require="beats b", candidate="a")
    assert (two.standing.established, two.standing.scope, two.failures) == (True, "fitted models", [])
    assert "as fitted" in two.requirements[0].reason
    assert "That is for these fitted models: the 2 repeats do not show" in verdict(seeded((100, 150), (120, 190)))


def test_seeds_that_move_both_models_alike_speak_for_the_method():
    standing = evaluation(seeded(*((errors, errors + 50) for errors in (50, 130, 210, 290, 370)))).standing
    assert (standing.established, standing.scope) == (True, "methods")


def test_a_lead_that_most_seeds_reverse_is_not_established():
    assert not evaluation(seeded((50, 250), (150, 125), (151, 125))).standing.established


def test_enough_seeds_speak_for_the_method():
    frame = seeded(*((100 + n, 150 + n) for n in range(5)))
    assert evaluation(frame).standing.scope == "methods"
    assert "Going by the 5 repeats, it should hold" in verdict(frame)


def test_folds_that_share_one_test_set_are_repeats():
    frame = seeded((100, 150), (120, 170))
    as_folds = evaluation(frame.rename(columns={"seed": "fold"}))
    assert (as_folds.cross_validated, as_folds.comparisons) == (False, evaluation(frame).comparisons)


@pytest.mark.parametrize("key", ["error_rate", "brier"])
def test_stratified_weights_get_their_linearised_variance(key):
    rng = np.random.default_rng(0)
    is_hard = np.arange(6000) < 3000
    truth, weights = np.arange(6000) % 2, np.where(is_hard, 1.0, 20)
    wrong = rng.random(6000) < np.where(is_hard, 0.5, 0.01)
    losses, weights = np.where(wrong, 0.81, 0.01) if key == "brier" else wrong, weights / weights.sum()
    report = evaluation(y_true=truth, y_score=np.where(truth ^ wrong, 0.9, 0.1), weight=weights)
    error = np.linalg.norm(weights * (losses - weights @ losses))
    assert 1 <= half_width(report.models[0].metrics[key]) / (Z * error) < 1.1


def test_weighted_precision_leaves_room_for_an_unseen_heavy_false_alarm():
    truth = np.arange(1000) < 500
    report = evaluation(y_true=truth, y_pred=np.arange(1000) < 200, weight=np.where(truth, 0.03, 0.97))
    false_alarms = 500 * stats.binomtest(0, 500).proportion_ci(method="wilson").high
    assert report.models[0].metrics["precision"].low == pytest.approx(6 / (6 + 0.97 * false_alarms), abs=0.05)


def test_selection_allows_for_the_folds_and_no_number_of_rows_is_promised():
    rng = np.random.default_rng(0)
    errors = {f"m{n}": np.flatnonzero(rng.random(2000) < np.repeat(rng.normal(0.2, 0.04, 5), 400)) for n in range(8)}
    frame = wrong_at(2000, **errors).assign(fold=np.arange(2000) // 400)
    folded, plain = (evaluation(frame, fold=fold).standing for fold in ("fold", "none"))
    assert folded.allowing_for_selection.high > max(0.2, plain.allowing_for_selection.high)
    assert folded.rows_to_settle is None


def test_identical_models_flatter_none():
    assert "flatters" not in verdict(wrong_at(a=[], b=[]))


def test_events_that_are_never_forecast_are_far_off():
    report = evaluation(y_true=np.arange(20_000) < 90, y_score=np.random.default_rng(0).random(20_000) * 1e-11)
    assert "far_off" in [finding.kind for finding in report.findings]


def test_a_printed_report_names_its_failures():
    assert "Failed by" in str(reportgen.evaluate(wrong_at(a=range(200)), require="accuracy >= 0.85"))


def test_heavy_rows_without_a_mistake_leave_room_for_one():
    truth, weights = np.arange(2020) % 2, np.r_[np.ones(2000), np.full(20, 500)]
    estimate = evaluation(y_true=truth, y_pred=truth ^ (np.arange(2020) < 200), weight=weights).models[0].metrics
    assert estimate["error_rate"].high > (200 + 500) / weights.sum()


ORACLES = {
    "roc_auc": lambda t, s, w: sk.roc_auc_score(t, s, sample_weight=w),
    "average_precision": lambda t, s, w: sk.average_precision_score(t, s, sample_weight=w),
    "log_loss": lambda t, s, w: sk.log_loss(t, s, sample_weight=w),
}


@pytest.mark.parametrize("metric", ORACLES)
@pytest.mark.parametrize("digits", [1, 6])
def test_a_slice_meets_the_other_rows_on_a_score_metric(metric, digits):
    frame = binary(600).drop(columns="y_pred").assign(place=np.resize([*"aabc"], 600), w=np.arange(600) % 7 + 1)
    frame.y_score = frame.y_score.clip(0.1, 0.9).round(digits)
    for part in evaluation(frame, slice="place", metric=metric, weight="w").models[0].slices:
        rest = frame[frame.place != part.value]
        assert part.elsewhere == pytest.approx(ORACLES[metric](rest.y_true, rest.y_score, rest.w))


@pytest.mark.parametrize("average", ["macro", "weighted", "micro"])
def test_the_other_rows_of_a_multiclass_slice(average):
    frame = multiclass(400).assign(place=np.resize([*"aab"], 400))
    metric = "roc_auc" if average == "macro" else f"roc_auc_{average}"
    rest = frame[frame.place == "b"]
    expected = sk.roc_auc_score(np.eye(4)[rest.y_true], rest.filter(like="prob"), average=average)
    assert evaluation(frame, slice="place", metric=metric).models[0].slices[0].elsewhere == pytest.approx(expected)


@pytest.mark.parametrize(
    ("factor", "said"), [(1, None), (1.2, None), (5, "over-estimate"), (0.2, "under-estimate")], ids=str
)
@pytest.mark.parametrize("rare", [1, 0])
def test_rare_events_are_judged_by_a_ratio(factor, said, rare):
    rng = np.random.default_rng(0)
    chances = rng.uniform(0, 0.02, 8000)
    truth = rng.random(8000) < chances
    frame = pd.DataFrame({"y_true": truth == rare, "y_score": abs(1 - rare - factor * chances)}).astype(float)
    ratio = evaluation(frame).models[0].calibration.observed_over_expected
    assert ratio.value == pytest.approx(truth.sum() / (factor * chances.sum()))
    found = re.search(rf"they (\S+) the chance of “{rare}”, forecasting (\d+) such rows against (\d+)", verdict(frame))
    assert (found and found.groups()) == (said and (said, str(round(factor * chances.sum())), str(truth.sum())))


@pytest.mark.parametrize(("rows", "is_rough"), [(100, True), (800, False)])
def test_an_average_over_small_classes_is_marked_as_rough(rows, is_rough):
    report = reportgen.evaluate(multiclass(rows, classes=20), metric="precision_macro")
    metrics = report.evaluation.models[0].metrics
    assert (metrics["precision_macro"].rough, metrics["accuracy"].rough) == (is_rough, False)
    assert bool(re.search(r"\d rough</small>", report.files(["html"])["report.html"].decode())) == is_rough


def test_with_blanks_the_rates_the_matrix_and_the_worked_formulas_agree():
    cells = {("yes", "yes"): 30, ("yes", "no"): 6, ("yes", None): 4, ("no", "no"): 25, ("no", None): 25}
    frame = pd.DataFrame([pair for pair, rows in cells.items() for _ in range(rows)], columns=["y_true", "y_pred"])
    report = evaluation(frame, cost_fn=3)
    found = values(report)
    assert (found["fpr"], found["specificity"], found["fnr"], found["recall"]) == (0, 0.5, 0.25, 0.75)
    worked = {key: own.worked for key, own in report.definitions.items() if own.worked}
    assert worked.keys() >= {"accuracy", "fpr", "fnr", "npv", "f1", "fbeta", "expected_cost", "balanced_accuracy"}
    assert {key: eval(own.replace("×", "*")) for key, own in worked.items()} == pytest.approx(
        {key: found[key] for key in worked}
    )

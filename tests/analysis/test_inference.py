"""Intervals and tests, against statsmodels, SciPy and the textbook formulas."""

import numpy as np
import pandas as pd
import pytest
from helpers import binary, evaluation, multiclass, notes, table, two_models
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit, logit
from sklearn.metrics import average_precision_score, roc_auc_score
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from reportgen import InputError
from reportgen.analysis.stats.significance import fisher_greater, holm

cells = st.integers(1, 80)


def exact_p(fixed, broken):
    return mcnemar([[0, fixed], [broken, 0]], exact=True).pvalue


def placements(truth, scores):
    """DeLong's, from every pair of rows."""
    gaps = scores[truth == 1].to_numpy()[:, None] - scores[truth == 0].to_numpy()
    wins = (gaps > 0) + 0.5 * (gaps == 0)
    return wins.mean(axis=1), wins.mean(axis=0)


def variance(sides):
    return sum(side.var(ddof=1) / len(side) for side in sides)


@given(cells, cells, cells, cells, st.sampled_from([0.8, 0.95, 0.99]))
def test_a_table_gets_wilson_intervals_and_the_exact_verdict(tp, fn, fp, tn, confidence):
    model = evaluation(table(tp, fn, fp, tn), confidence=confidence).models[0]
    recall, test = model.metrics["recall"], model.vs_baseline
    assert (recall.low, recall.high) == pytest.approx(proportion_confint(tp, tp + fn, 1 - confidence, "wilson"))
    against_no, against_yes = exact_p(tp, fp), exact_p(tn, fn)
    leads = tp > fp and tn > fn
    against_majority = [against_no] * (fp + tn >= tp + fn) + [against_yes] * (tp + fn >= fp + tn)
    expected = max(against_no, against_yes) if leads else max(against_majority)
    assert test.p_value == pytest.approx(expected)
    assert test.verdict == ("inconclusive" if expected >= 1 - confidence else "better" if leads else "worse")
    rows = tp + fn + fp + tn
    assert test.nir_p_value == pytest.approx(stats.binom.sf(tp + tn - 1, rows, max(tp + fn, fp + tn) / rows))


def test_the_tests_hold_at_a_billion_rows():
    test = evaluation(table(100_030_000, 200_000_000, 100_000_000, 599_970_000)).models[0].vs_baseline
    assert test.p_value == pytest.approx(2 * stats.norm.sf(29_999 / np.sqrt(200_030_000)), rel=1e-4)
    assert evaluation(table(10**9, 1, 1, 10**9)).models[0].vs_baseline.p_value > 0


def test_auc_has_delongs_interval_and_paired_test():
    frame = two_models().round(2)
    report = evaluation(frame)
    first, second = placements(frame.y_true, frame.prob_a), placements(frame.y_true, frame.prob_b)
    auc, margin = first[0].mean(), stats.norm.isf(0.025) * np.sqrt(variance(first))
    estimate = report.models[0].metrics["roc_auc"]
    assert [estimate.low, estimate.high] == pytest.approx(
        expit(logit(auc) + np.array([-margin, margin]) / (auc - auc**2))
    )
    z = (auc - second[0].mean()) / np.sqrt(variance([a - b for a, b in zip(first, second, strict=True)]))
    assert next(c for c in report.comparisons if c.metric == "roc_auc").p_value == pytest.approx(
        2 * stats.norm.sf(abs(z))
    )


def test_a_perfect_model_keeps_its_intervals():
    metrics = evaluation(y_true=[0] * 18 + [1] * 12, y_score=[0.1] * 18 + [0.9] * 12).models[0].metrics
    assert metrics["roc_auc"].low == pytest.approx(0.025 ** (1 / 12))
    assert all(0.6 < metrics[key].low < 0.97 and metrics[key].high == 1 for key in ("f1", "mcc", "kappa", "f1_macro"))


@pytest.mark.parametrize(
    ("key", "function"), [("roc_auc", roc_auc_score), ("average_precision", average_precision_score)]
)
@pytest.mark.parametrize("average", ["macro", "micro", "weighted"])
def test_averaged_intervals_are_as_wide_as_a_bootstraps(key, function, average):
    frame, rng = multiclass(500, 3), np.random.default_rng(0)
    truth, scores = np.eye(3)[frame.y_true], frame.filter(like="prob").to_numpy()
    drawn = [function(truth[rows], scores[rows], average=average) for rows in rng.integers(500, size=(120, 500))]
    estimate = evaluation(frame).models[0].metrics[key + f"_{average}" * (average != "macro")]
    assert estimate.high - estimate.low == pytest.approx(3.92 * np.std(drawn), rel=0.2)


def test_models_are_compared_by_mcnemar_with_holms_correction():
    frame = two_models().assign(prob_c=two_models(noise=3).prob_b)
    found = [c for c in evaluation(frame).comparisons if c.metric == "error_rate"]
    right = {name: (frame[f"prob_{name}"] >= 0.5) == frame.y_true for name in "abc"}
    only = [((right[c.a] & ~right[c.b]).sum(), (right[c.b] & ~right[c.a]).sum()) for c in found]
    assert [(c.a, c.b) for c in found] == [("a", "b"), ("a", "c"), ("b", "c")]
    assert [(c.only_a_right, c.only_b_right) for c in found] == only
    assert [c.p_adjusted for c in found] == pytest.approx(multipletests([exact_p(*o) for o in only], method="holm")[1])
    assert found[0].difference.value == pytest.approx(right["b"].mean() - right["a"].mean())


@pytest.mark.parametrize("metric", ["accuracy", "f1", "mcc", "roc_auc", "average_precision", "log_loss", "brier"])
def test_any_lead_metric_gets_a_verdict_and_a_paired_difference(metric):
    report = evaluation(two_models(2000, noise=3).assign(prob_same=lambda f: f.prob_a), metric=metric)
    a, b, _ = (model.metrics[metric].value for model in report.models)
    apart, same, _ = (c for c in report.comparisons if c.metric == metric)
    assert report.models[0].vs_baseline.verdict == "better"
    assert [model.rank for model in report.models] == [1, 3, 1]
    assert apart.difference.value == pytest.approx(a - b)
    assert apart.p_adjusted < 0.001
    assert (same.difference.value, same.p_value) == (0, 1)
    assert report.standing.level_with == ["same"]


def test_a_metric_is_held_to_its_own_best_constant_rule():
    report = evaluation(table(135, 315, 90, 460), metric="f1")
    assert (report.baseline.best_rule.label, report.baseline.best_rule.value) == ("yes", pytest.approx(900 / 1450))
    assert report.models[0].vs_baseline.verdict == "worse"


def test_costs_can_reverse_the_verdict():
    useful = table(60, 40, 94, 806)
    test = evaluation(useful).models[0].vs_baseline
    assert (test.verdict, test.break_even_cost_ratios) == ("worse", pytest.approx((94 / 60, 806 / 40)))
    assert evaluation(useful, cost_fn=5, metric="expected_cost").models[0].vs_baseline.verdict == "better"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "recall"}, "recall cannot rank"),
        ({"metric": "f2"}, "not a metric"),
        ({"metric": "expected_cost"}, "--cost-fn"),
        ({"metric": "roc_auc"}, "needs scores"),
    ],
)
def test_a_metric_that_cannot_lead_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        evaluation(table(5, 5, 5, 5), **options)


def test_the_rows_that_would_settle_it_do_so_four_times_in_five():
    rows = evaluation(table(24, 20, 16, 140)).models[0].vs_baseline.rows_to_settle
    fixed, broken, _ = np.random.default_rng(0).multinomial(rows, [0.12, 0.08, 0.8], 2000).T
    assert np.mean(2 * stats.binom.cdf(broken, fixed + broken, 0.5) < 0.05) == pytest.approx(0.8, abs=0.05)


def test_scores_without_labels_are_ranked_by_auc():
    report = evaluation(binary().assign(y_score=lambda f: 40 * f.y_score).drop(columns="y_pred"))
    assert (report.metric, report.models[0].vs_baseline.verdict) == ("roc_auc", "better")
    assert "accuracy" not in report.models[0].metrics


def test_one_mistake_in_a_class_does_not_rule_out_near_perfection():
    truth = np.repeat([0, 1, 2], 30)
    f1 = evaluation(y_true=truth, y_pred=np.r_[1, truth[1:]]).models[0].per_class[0].metrics["f1"]
    assert f1.low < 0.92 and f1.high > 0.999


def test_few_rows_are_called_rough():
    assert "rough" in notes(evaluation(table(20, 9, 10, 50)))
    assert "rough" not in notes(evaluation(table(20, 10, 10, 50)))


@given(st.lists(st.floats(1e-9, 1), min_size=1))
def test_holm(p_values):
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@given(cells, cells, cells, cells)
def test_fisher(a, b, c, d):
    expected = stats.fisher_exact([[a, b], [c, d]], alternative="greater").pvalue
    assert fisher_greater(a, a + b, c, c + d) == pytest.approx(expected if a * d > b * c else 1)


@pytest.mark.parametrize("threshold", [None, 0.3])
def test_every_suggested_threshold_is_the_best_and_can_be_typed_back_in(threshold):
    frame = binary(400)
    found = evaluation(frame, cost_fn=4, threshold=threshold).models[0].thresholds
    flagged = frame.y_score.to_numpy() >= frame.y_score.to_numpy()[:, None]
    tp, fp = flagged @ frame.y_true, flagged @ (1 - frame.y_true)
    fn, recall = frame.y_true.sum() - tp, tp / frame.y_true.sum()
    best = {(s.goal, s.metric, s.target): s for s in found.suggestions}
    assert found.in_use == (threshold or 0.5)
    assert best["best", "f1", None].metrics["f1"].value == pytest.approx((2 * tp / (2 * tp + fp + fn)).max())
    assert best["best", "expected_cost", None].metrics["expected_cost"].value == pytest.approx(
        (4 * fn + fp).min() / 400
    )
    youden = best["youden", "balanced_accuracy", None].metrics
    assert youden["recall"].value + youden["specificity"].value - 1 == pytest.approx((recall - fp / fp.max()).max())
    missed = max(k for k in range(tp.max()) if stats.binom.cdf(k, tp.max(), 0.05) <= 0.1)
    assert best["recall", "recall", 0.95].metrics["recall"].value == pytest.approx(1 - missed / tp.max())
    assert best["recall", "recall", 0.99].threshold is None
    for suggestion in (own for own in found.suggestions if own.threshold is not None):
        again = evaluation(frame, threshold=suggestion.threshold).models[0].metrics
        assert all(again[key] == suggestion.metrics[key] for key in ("recall", "specificity"))


def test_the_best_threshold_is_found_among_many_scores():
    frame = binary(40_000).sort_values("y_score", ascending=False)
    tp = frame.y_true.cumsum().to_numpy()
    suggestion = next(s for s in evaluation(frame).models[0].thresholds.suggestions if s.metric == "f1")
    assert suggestion.metrics["f1"].value == pytest.approx((2 * tp / (np.arange(1, 40_001) + tp[-1])).max(), abs=1e-12)


def test_net_benefit():
    frame = binary()
    curve = evaluation(frame).models[0].thresholds.net_benefit
    flagged = pd.crosstab(frame.y_score >= 0.2, frame.y_true).loc[True]
    assert curve.y[curve.x.index(0.2)] == pytest.approx((flagged[1] - flagged[0] / 4) / 200)


def test_curves_enclose_their_metrics():
    model = evaluation(binary().round(1)).models[0]
    for curve, key in ((model.curves.roc, "roc_auc"), (model.curves.precision_recall, "average_precision")):
        assert np.trapezoid(curve.y, curve.x) == pytest.approx(model.metrics[key].value, abs=1e-5)

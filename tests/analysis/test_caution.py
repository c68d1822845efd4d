"""Claims that little or lucky evidence must not support."""

import numpy as np
import pandas as pd
import pytest
from helpers import binary, evaluation, multiclass, notes, table, two_models, verdict
from scipy import stats

from reportgen import InputError
from reportgen.analysis.comparisons.differences import of_draws
from reportgen.analysis.stats.intervals import wilson
from reportgen.analysis.task import Task


def ranked(places, rows=100):
    """The positives hold these places, counted from the lowest score."""
    return pd.DataFrame({"y_true": np.isin(range(rows), places).astype(int), "y_score": np.arange(rows) / rows})


@pytest.mark.parametrize("copies", [1, 4])
def test_an_auc_beats_chance_only_if_mann_whitney_agrees(copies):
    frame = ranked(range(56, 76, 2))  # close together, so DeLong's variance is small
    sides = (frame.y_score[frame.y_true == label] for label in (1, 0))
    expected = stats.mannwhitneyu(*sides, use_continuity=False, method="asymptotic").pvalue
    grouped = pd.concat([frame.assign(g=range(100))] * copies, ignore_index=True)
    model = evaluation(grouped, metric="roc_auc", group="g" if copies > 1 else None).models[0]
    assert model.vs_baseline.verdict == "inconclusive"
    assert model.vs_baseline.p_value == pytest.approx(expected, rel=1e-3 if copies == 1 else 0.2)
    assert model.metrics["roc_auc"].low < 0.5


def test_a_nearly_perfect_auc_leaves_room_for_a_miss():
    auc = evaluation(ranked([269, *range(271, 300)], 300)).models[0].metrics["roc_auc"]
    assert auc.low == pytest.approx(auc.value - (1 - 0.025 ** (1 / 30)) / 6)


def test_the_gap_between_high_aucs_is_skewed_and_agrees_with_its_test():
    frame = binary(300, prevalence=0.1, skill=3)
    other = frame.y_score ** np.random.default_rng(1).lognormal(0, 0.7, 300)
    report = evaluation(y_true=frame.y_true, y_score={"a": frame.y_score, "b": other}, metric="roc_auc")
    found = report.comparisons[0]
    gap = found.difference
    assert gap.high - gap.value > 1.1 * (gap.value - gap.low)
    assert gap.is_above(0) == (found.p_value < 0.05)


@pytest.mark.parametrize("metric", ["balanced_accuracy", "mcc", "kappa", "precision"])
def test_an_association_needs_fishers_test(metric):
    test = evaluation(table(6, 4, 24, 66), metric=metric).models[0].vs_baseline
    assert test.verdict == "inconclusive"
    assert test.p_value == pytest.approx(2 * stats.fisher_exact([[6, 4], [24, 66]], "greater").pvalue)


def test_a_few_rows_prove_no_more_than_a_sign_test():
    truth = list("abcde")
    report = evaluation(y_true=truth, y_pred={"right": truth, "wrong": list("bcdea")}, metric="f1_macro")
    assert report.models[0].vs_baseline.p_value == pytest.approx(2 * 0.5**4)  # the rule gets one row right
    assert report.comparisons[0].p_value == pytest.approx(2 * 0.5**5)
    assert (report.comparisons[0].difference.low, report.comparisons[0].difference.high) == (0, 1)


def test_a_slice_of_one_row_is_not_flagged():
    frame = binary().assign(place="big")
    frame.loc[0, ["y_true", "y_pred", "place"]] = 1, 0, "lone"
    lone = evaluation(frame, slice="place", metric="f1").models[0].slices[1]
    assert (lone.value, lone.p_worse_than_rest > 0.4, lone.p_worse_than_baseline > 0.4) == ("lone", True, True)


@pytest.mark.parametrize("metric", ["f1_macro", "roc_auc", "log_loss"])
def test_one_group_settles_nothing(metric):
    model = evaluation(multiclass().assign(g=1), group="g", metric=metric).models[0]
    assert model.vs_baseline.verdict == "inconclusive"
    assert model.metrics[metric].high - model.metrics[metric].low > 0.4


def test_two_groups_at_a_high_level_keep_brier_skill_finite():
    report = evaluation(binary(prevalence=0.1).assign(g=np.arange(200) % 2), group="g", confidence=0.9999)
    assert -1e7 < report.models[0].metrics["brier_skill"].low < 0


def test_errors_avoided_allows_for_either_majority_near_a_tie():
    rng, level = np.random.default_rng(0), 0.6
    tables = rng.multinomial(100, [0.4, 0.1, 0.1, 0.4], 2000)
    lopsided = tables[np.abs(tables[:, :2].sum(axis=1) - 50) >= 8][:40]
    found = [evaluation(table(*cells)).models[0].metrics["errors_avoided"] for cells in lopsided]
    assert np.mean([e.low <= level <= e.high for e in found]) >= 0.8


@pytest.mark.parametrize("metric", ["recall_macro", "specificity_micro"])
def test_multilabel_averages_that_a_constant_rule_maximises_are_refused(metric):
    frame = pd.DataFrame({"labels": [["a"], ["a", "b"]] * 20, "predictions": [["a"], ["b"]] * 20})
    with pytest.raises(InputError, match="cannot rank"):
        evaluation(frame, metric=metric)


def test_an_auc_just_under_a_half_is_not_blamed_on_the_score():
    said = notes(evaluation(ranked(range(3, 100, 10))))
    assert "cannot tell it from 0.5" in said
    assert "another class" not in said


def test_a_verdict_on_some_of_the_rows_says_so():
    frame = binary().assign(y_score=lambda f: f.y_score.mask(f.index < 20))
    assert "baseline of the other rows" in notes(evaluation(frame, metric="log_loss"))


def test_the_exact_test_decides_whether_a_model_beats_another():
    truth = np.arange(1000) % 2
    predictions = {"new": truth, "old": truth ^ (np.arange(1000) < 8)}
    report = evaluation(y_true=truth, y_pred=predictions, confidence=0.99, require="beats old")
    assert (report.standing.established, report.requirements[0].passed) == (True, True)


def test_an_equal_model_is_not_called_better():
    report = evaluation(two_models().assign(prob_b=lambda f: f.prob_a), require="beats b")
    assert report.requirements[0].reason == "its error rate equals that of “b” (p = 1)"


@pytest.mark.parametrize("metric", ["f1", "mcc", "roc_auc"])
def test_small_slices_of_an_even_model_are_not_flagged(metric):
    def flags(seed, inverted=False):
        frame = binary(2000, seed, prevalence=0.1, skill=1.7).assign(place=[f"p{row % 50}" for row in range(2000)])
        if inverted:
            frame.loc[:399, "place"] = "weak"
            frame.loc[:399, ["y_pred", "y_score"]] = 1 - frame.loc[:399, ["y_pred", "y_score"]]
        slices = evaluation(frame, slice="place", metric=metric).models[0].slices
        return [part.value for part in slices if part.p_worse_than_rest < 0.05]

    assert flags(0) == flags(1) == []
    assert flags(2, inverted=True) == ["weak"]


def test_classes_of_one_row_still_widen_an_average_auc():
    auc = evaluation(multiclass(rows=20, classes=20)).models[0].metrics["roc_auc"]
    assert auc.high - auc.low > 3.5 * np.sqrt(auc.value * (1 - auc.value) / 20)


def test_a_p_of_exactly_alpha_leaves_zero_in_the_interval():
    gap = of_draws(1.0, np.r_[np.full(50, -0.01), np.ones(1950)], Task(2, 1), 0.05)
    assert (gap.p_value, gap.estimate.low) == (pytest.approx(0.05), -0.01)


def test_wilson_stays_in_range_for_a_sliver_of_a_row():
    slivers = np.geomspace(1e-16, 1e-9, 200)
    low, high = wilson(np.r_[slivers, 1.1 - slivers], 1.1, 0.05)
    assert (low.min(), high.max()) == (0, 1)


def skipping_the_hard_rows():
    """Model b is model a, without scores where a is wrong."""
    frame = binary(600)
    return {
        "y_true": frame.y_true,
        "y_score": {"a": frame.y_score, "b": frame.y_score.where(frame.y_pred == frame.y_true)},
    }


@pytest.mark.parametrize("metric", ["roc_auc", "log_loss"])
def test_skipping_hard_rows_wins_nothing(metric):
    rules = ["beats a", "within 0.01 of a", "beats-baseline", "roc_auc >= 0.6"]
    report = evaluation(**skipping_the_hard_rows(), metric=metric, candidate="b", require=rules)
    gap = next(c for c in report.comparisons if c.metric == metric)
    assert (gap.difference.value, gap.p_value) == (0, 1)
    assert (report.standing.leader, report.standing.established) == ("b", False)
    assert report.models[1].unscored == (binary(600).y_pred != binary(600).y_true).sum()
    assert [r.reason.startswith("it has no score for") and not r.passed for r in report.requirements] == [True] * 4
    assert "No winner is named" in verdict(**skipping_the_hard_rows(), metric=metric)


def test_scores_are_compared_on_the_rows_that_all_models_have():
    frame = two_models(600, noise=3)
    frame.loc[:49, "prob_b"] = np.nan
    report, common = (evaluation(rows, metric="roc_auc") for rows in (frame, frame[50:]))
    assert report.comparisons[0].difference.defined == pytest.approx(common.comparisons[0].difference.defined)
    assert report.standing.established  # the leader skips nothing


@pytest.mark.parametrize("lacking", ["old", "third"])
def test_another_models_missing_scores_let_nothing_pass(lacking):
    frame = two_models(1000, noise=4)
    scores = {"old": frame.prob_a, "new": frame.prob_b, "third": frame.prob_a}
    scores[lacking] = frame.prob_a.where((frame.prob_b - frame.prob_a) * (frame.y_true - 0.5) > 0)
    rules = ["beats old", "within 0.01 of old"]
    report = evaluation(y_true=frame.y_true, y_score=scores, metric="roc_auc", candidate="new", require=rules)
    assert len(report.failures) == 2


@pytest.mark.parametrize("options", [{}, {"weight": "w"}, {"group": "g"}], ids=str)
def test_models_with_no_scored_row_in_common_are_not_compared(options):
    frame = two_models().assign(w=[1, 2] * 150, g=np.arange(300) // 2)
    frame.loc[:149, "prob_a"] = frame.loc[150:, "prob_b"] = np.nan
    report = evaluation(frame, metric="roc_auc", **options)
    assert report.standing is None
    assert "roc_auc" not in [comparison.metric for comparison in report.comparisons]


def test_noise_does_not_beat_the_baseline_on_the_average_precision_of_many_labels():
    def wins(seed):
        rng = np.random.default_rng(seed)
        truth = 0.8 * rng.normal(size=(200, 1)) + 0.6 * rng.normal(size=(200, 30)) > 0.8
        report = evaluation(y_true=truth.astype(int), y_score=rng.random((200, 30)), metric="average_precision")
        return report.models[0].vs_baseline.verdict == "better"

    assert sum(map(wins, range(20))) <= 1


def seeded(**errors):
    """For each seed, a model is wrong on this many of the first rows."""
    truth, seeds = np.arange(2000) % 2, len(errors["a"])
    frame = pd.DataFrame({"id": np.tile(range(2000), seeds), "seed": np.repeat(range(seeds), 2000)})
    wrong = {f"pred_{name}": frame.id < np.repeat(counts, 2000) for name, counts in errors.items()}
    return frame.assign(y_true=truth[frame.id], **{name: truth[frame.id] ^ rows for name, rows in wrong.items()})


def test_models_with_different_seeds_get_welchs_test():
    errors = {"a": [100, 300, 500], "b": [200, 400, 600]}
    frames = {name: seeded(a=counts).rename(columns={"pred_a": "y_pred"}) for name, counts in errors.items()}
    frames["b"]["seed"] += 10
    welch = stats.ttest_ind(*(np.divide(counts, 2000) for counts in errors.values()), equal_var=False)
    assert evaluation(frames).comparisons[0].p_value == pytest.approx(welch.pvalue, rel=0.02)


def test_a_gap_within_the_spread_of_seeds_is_not_established():
    errors = {"a": [100, 300, 500], "b": [800, 250, 400]}
    report = evaluation(seeded(**errors))
    paired = stats.ttest_rel(*(np.divide(counts, 2000) for counts in errors.values()))
    assert report.comparisons[0].p_value == pytest.approx(paired.pvalue, rel=0.02)
    assert report.comparisons[0].difference.defined[1:] == pytest.approx(paired.confidence_interval(), rel=0.02)
    assert (report.standing.established, report.standing.rows_to_settle) == (False, None)
    assert evaluation(seeded(a=[295, 300, 305], b=[395, 400, 405])).standing.established


@pytest.mark.parametrize("metric", ["f1", "mcc", "balanced_accuracy", "f1_macro"])
def test_a_slice_is_not_weak_for_lacking_a_class(metric):
    frame = binary(3000)
    frame["place"] = np.where((frame.y_true == 0) & (frame.index < 900), "calm", "mixed")
    assert [s.p_worse_than_rest > 0.05 for s in evaluation(frame, slice="place", metric=metric).models[0].slices] == [
        True
    ] * 2


@pytest.mark.parametrize(
    "rule", ["within 2 of a", "within 0.5 of a", "within 100% of a", "fpr <= 1", "fpr < 1", "recall >= 0"]
)
def test_a_rule_that_cannot_fail_is_refused(rule):
    with pytest.raises(InputError, match="nearly any model"):
        evaluation(two_models(), require=rule)


def test_probabilities_of_0_and_1_do_not_bend_the_calibration_slope():
    frame = binary(500).drop(columns="y_pred")
    certain = pd.concat([frame, pd.DataFrame({"y_true": [1, 0, 1], "y_score": [0.0, 0.0, 1.0]})])
    slopes = [evaluation(rows).models[0].metrics["calibration_slope"].defined for rows in (frame, certain)]
    assert slopes[0] == pytest.approx(slopes[1])


def test_one_lucky_seed_passes_no_requirement():
    rules = ["beats-baseline", "accuracy >= 0.52"]
    assert len(evaluation(seeded(a=[200, 1020, 1040]), require=rules).failures) == 2
    assert evaluation(seeded(a=[200, 800, 900]), require=rules).failures == []


def test_a_slice_is_not_weak_for_its_mix_of_classes():
    def is_flagged(seed):
        rng, rare = np.random.default_rng(seed), np.arange(3300) >= 300
        truth = rng.random(3300) < np.where(rare, 0.1, 0.5)
        frame = pd.DataFrame({"y_true": truth, "y_pred": rng.random(3300) < np.where(truth, 0.7, 0.05), "rare": rare})
        return any(s.p_worse_than_rest < 0.05 for s in evaluation(frame, slice="rare", metric="f1").models[0].slices)

    assert sum(map(is_flagged, range(30))) <= 2


def test_a_slope_that_leaves_out_wrong_certainties_passes_no_rule():
    certain = pd.DataFrame({"y_true": [1, 0, 0] * 100, "y_score": 0.0})
    frame = pd.concat([binary(3000).drop(columns="y_pred"), certain])
    (failure,) = evaluation(frame, require="calibration_slope >= 0.5").failures
    assert "too often wrong" in failure.reason

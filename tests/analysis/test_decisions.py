"""Costs, thresholds, the prevalence in use and ordered classes."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import binary, evaluation, flattened, multiclass, table, two_models, values, verdict
from scipy import special, stats
from sklearn import metrics as sk

import reportgen
from reportgen.errors import InputError
from reportgen.loader.execute import batches

COSTS = np.array([[0, 1, 2, 4], [3, 0, 1, 2], [9, 4, 0, 1], [20, 9, 3, 0]])


def point(source=None, **options):
    return evaluation(source, **options).models[0].operating_point


def scores(rows=600, seed=0, **more):
    return binary(rows, seed, **more).drop(columns="y_pred")


def test_costs_lead_and_the_baseline_is_the_cheapest_constant():
    report = evaluation(table(35, 5, 10, 50), cost_fn=100)
    assert (report.metric, report.models[0].vs_baseline.verdict) == ("expected_cost", "worse")
    assert (report.baseline.label, report.baseline.metrics["expected_cost"].value) == ("yes", pytest.approx(0.6))
    assert report.baseline.null_error_rate == pytest.approx(0.4)


@pytest.mark.parametrize("form", ["frame", "mapping", "file", "semicolons"])
def test_a_matrix_of_costs_is_matched_by_name(form, files):
    frame, matrix = multiclass(300), pd.DataFrame(COSTS).iloc[[2, 0, 3, 1], ::-1]
    costs = {"frame": matrix, "mapping": matrix.to_dict("index")}.get(form)
    if costs is None:
        costs = files({"costs.csv": matrix.to_csv(sep="," if form == "file" else ";", index_label="actual")})
    report = evaluation(frame, costs=costs)
    assert values(report)["expected_cost"] == pytest.approx(COSTS[frame.y_true, frame.y_pred].mean())
    assert report.baseline.best_rule.value == pytest.approx(COSTS[frame.y_true].mean(axis=0).min())


def test_with_costs_the_best_class_is_the_cheapest():
    frame = multiclass(300)
    cheapest = (frame.filter(like="prob_").to_numpy() @ COSTS).argmin(axis=1)
    report = evaluation(frame, costs=pd.DataFrame(COSTS), threshold="best")
    assert values(report)["expected_cost"] == pytest.approx(COSTS[frame.y_true, cheapest].mean())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("actual,0,1\n0,0,1\n", "no row for “1”"),
        ("actual,0,1\n0,0,\n1,5,0\n", "needs a number"),
        ("actual,0,1\n0,1,0\n1,0,5\n", "costs less than the right answer"),
        ("predicted \\ actual,0,1\n0,0,1\n1,5,0\n", "predicted classes in its rows"),
    ],
)
def test_a_faulty_matrix_of_costs_is_refused(text, cause, files):
    with pytest.raises(InputError, match=cause):
        evaluation(binary(), costs=files({"costs.csv": text}))


def test_a_lead_that_is_only_the_cut_is_called_that():
    frame = two_models(2000, noise=1.5)
    frame["prob_a"] /= 3
    assert re.search("own best cut, a is the cheapest.*--threshold best", verdict(frame, cost_fn=5))
    assert evaluation(frame, cost_fn=5, threshold="best").standing.leader == "a"


def test_each_model_can_have_its_own_threshold():
    frame = two_models()
    report = evaluation(frame, threshold=["b=0.7", 0.2])
    assert values(report, 0)["recall"] == sk.recall_score(frame.y_true, frame.prob_a >= 0.2)
    assert values(report, 1)["recall"] == sk.recall_score(frame.y_true, frame.prob_b >= 0.7)
    assert evaluation(frame, threshold={"a": 0.2, "b": 0.7}).models == report.models


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"threshold": [0.2, 0.4]}, "twice for all models"),
        ({"threshold": "c=0.2"}, "no model “c”"),
        ({"threshold": "recall <= 0.9"}, "is no target"),
        ({"threshold": "flag 5"}, "as 5%"),
        ({"threshold": "recall >= 0.999"}, "takes 2,302 independent positive rows"),
        ({"threshold": "precision >= 0.999"}, "Set a lower target"),
        ({"threshold": "best", "metric": "roc_auc"}, "does not depend on the cut"),
        ({"validation": two_models(seed=1)}, "add a rule"),
        ({"threshold": "best", "validation": two_models(8, seed=1)}, "It takes 5"),
        ({"threshold": "best", "validation": scores(seed=1)}, "no model “a”"),
        ({"costs": np.eye(2)}, "needs the names of the classes"),
        ({"prevalence": 5}, "between 0 and 1"),
        ({"class_name": ["1=a", "0=a"]}, "two classes one name"),
        ({"sections": "curvs"}, "Did you mean"),
    ],
)
def test_a_decision_that_cannot_be_made_names_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        evaluation(two_models(), **options)


def test_the_best_cut_is_the_validation_rows_own():
    test, held_out = scores(), scores(seed=1)
    report = evaluation(test, validation=held_out, threshold="best", cost_fn=4)
    cut = report.models[0].operating_point.threshold

    def cost(rows, cut):
        return ((rows.y_true != (rows.y_score >= cut)) * np.where(rows.y_true, 4, 1)).mean()

    assert cost(held_out, cut) == min(cost(held_out, own) for own in held_out.y_score)
    assert values(report)["expected_cost"] == pytest.approx(cost(test, cut))
    both = pd.concat([test.assign(split="test"), held_out.assign(split="val")], ignore_index=True)
    assert point(both, threshold="best", cost_fn=4) == report.models[0].operating_point


def test_a_recall_target_takes_the_order_statistic_that_keeps_it_nine_times_in_ten():
    held_out = scores(seed=1)
    positives = np.sort(held_out.y_score[held_out.y_true == 1])
    missed = max(k for k in range(len(positives)) if stats.binom.cdf(k, len(positives), 0.1) <= 0.1)
    cut = point(scores(), validation=held_out, threshold="recall >= 0.9").threshold
    assert (positives < cut).sum() == missed


def test_a_budget_is_not_overspent():
    held_out = scores(seed=1)
    assert (held_out.y_score >= point(scores(), validation=held_out, threshold="flag 5%").threshold).sum() == 30


@pytest.mark.parametrize(
    ("column", "written", "options"),
    [
        ("prob_1", lambda p: p, {}),
        ("prob_0", lambda p: 1 - p, {}),
        ("logit", special.logit, {"logits": True}),
        ("score_0", lambda p: -7 * special.logit(p), {"score": "score_0", "score_of": "0"}),
    ],
)
def test_the_cut_to_deploy_is_on_the_scale_of_the_users_column(column, written, options):
    test, held_out = (
        pd.DataFrame({"y_true": f.y_true, column: written(f.y_score)}) for f in (scores(), scores(seed=1))
    )
    model = evaluation(test, validation=held_out, threshold="recall >= 0.8", **options).models[0]
    own = model.operating_point
    flagged = test[own.column] >= own.threshold if own.flags == "at_least" else test[own.column] <= own.threshold
    assert model.metrics["recall"].value == sk.recall_score(test.y_true, flagged)
    assert values(evaluation(test, threshold=own.as_option, **options))["recall"] == model.metrics["recall"].value


@pytest.mark.parametrize("shared", ["same", "some ids", "shuffled"])
def test_validation_rows_that_are_test_rows_are_refused(shared):
    test = scores().assign(id=[f"r{n}" for n in range(600)]) if shared == "some ids" else scores()
    others = scores(seed=1).assign(id=[f"v{n}" for n in range(600)])
    held_out = {"same": test, "some ids": pd.concat([others, test[:40]]), "shuffled": test.sample(300, random_state=0)}
    with pytest.raises(InputError, match="also test rows"):
        evaluation(test, validation=held_out[shared].reset_index(drop=True), threshold="best")


def test_other_rows_under_the_same_numbers_are_no_overlap():
    test, held_out = (scores(seed=seed).round(2).assign(id=range(600)) for seed in range(2))
    assert point(test, validation=held_out, threshold="best").chosen_on == "validation"


def test_cross_fitting_does_not_flatter_noise():
    def at_best_cut(seed):
        rng = np.random.default_rng(seed)
        report = evaluation(y_true=np.arange(100) % 2, y_score=rng.random(100), threshold="best")
        return values(report)["accuracy"], 1 - report.models[0].thresholds.suggestions[0].metrics["error_rate"].value

    cross_fitted, in_sample = np.mean([at_best_cut(seed) for seed in range(25)], axis=0)
    assert cross_fitted < 0.52 < 0.54 < in_sample


def test_cross_fitting_depends_on_neither_batches_nor_the_order_of_rows(monkeypatch):
    frame = scores().assign(id=[f"r{n}" for n in range(600)])
    whole = evaluation(frame, threshold="best", metric="f1").models[0]
    monkeypatch.setattr(batches, "BATCH_CELLS", 70)
    shuffled = evaluation(frame.sample(frac=1, random_state=0), threshold="best", metric="f1").models[0]
    assert (shuffled.confusion, shuffled.operating_point) == (whole.confusion, whole.operating_point)


def test_copies_within_a_group_are_no_further_evidence_for_a_target():
    held_out = scores(seed=1).assign(g=range(600))
    options = {"threshold": "recall >= 0.9", "group": "g"}
    cuts = [
        point(scores().assign(g=range(600)), validation=own, **options)
        for own in (held_out, pd.concat([held_out] * 5, ignore_index=True))
    ]
    assert cuts[0] == cuts[1]


def test_each_label_gets_its_own_threshold():
    def labels(seed):
        rng = np.random.default_rng(seed)
        truth = rng.random((400, 3)) < 0.3
        return {"y_true": truth.astype(int), "y_score": special.expit(rng.normal(2 * truth) - [0, 1, 4])}

    test = labels(0)
    report = evaluation(**test, validation=labels(1), threshold="best", metric="f1_macro")
    cuts = report.models[0].operating_point.by_label
    assert cuts == sorted(cuts, reverse=True)
    expected = sk.f1_score(test["y_true"], test["y_score"] >= cuts, average="macro")
    assert values(report)["f1_macro"] == pytest.approx(expected)


def test_labels_that_are_copies_add_no_evidence_to_calibration():
    frame = scores(1000)
    truth, chances = (np.repeat(frame[[name]].to_numpy(), 4, axis=1) for name in ("y_true", "y_score"))
    one, four = evaluation(frame).models[0], evaluation(y_true=truth, y_score=chances).models[0]
    for key in ("ece", "calibration_slope", "calibration_intercept"):
        assert four.metrics[key].defined == pytest.approx(one.metrics[key].defined, abs=2e-3)
    assert [mistake.row for mistake in four.mistakes] == [mistake.row for mistake in one.mistakes]


def test_another_prevalence_keeps_the_rates_within_a_class_and_the_calibration():
    frame = binary(500)
    tested, in_use = (evaluation(frame, prevalence=share).models[0] for share in (None, "1%"))
    recall, fpr = tested.metrics["recall"].value, tested.metrics["fpr"].value
    assert in_use.metrics["precision"].value == pytest.approx(0.01 * recall / (0.01 * recall + 0.99 * fpr))
    for key in ("recall", "specificity", "ece", "calibration_intercept"):
        assert in_use.metrics[key].defined == pytest.approx(tested.metrics[key].defined)


def test_a_cross_fitted_cut_is_for_the_prevalence_in_use():
    flagged = values(evaluation(scores(3000), prevalence=0.02, threshold="flag 5%"))["selection_rate"]
    assert flagged == pytest.approx(0.05, abs=0.01)


def test_a_given_prevalence_is_no_matter_of_chance():
    report = evaluation(scores(400), threshold=0.193, cost_fn=20, prevalence=0.02)
    assert report.models[0].metrics["expected_cost"].low > report.baseline.best_rule.value
    assert report.models[0].vs_baseline.verdict == "worse"


def test_a_logit_is_not_taken_for_a_probability():
    with pytest.raises(InputError, match=r"write --threshold 0\.5"):
        evaluation(scores().assign(y_score=lambda f: special.logit(f.y_score)), logits=True, threshold=0)


def test_validation_rows_are_never_judged():
    both = pd.concat([scores().assign(split="test"), scores(seed=1).assign(split="val")], ignore_index=True)
    assert evaluation(both).n == evaluation(both, threshold="best").n == 600


def test_groups_on_both_sides_get_a_warning():
    test, held_out = (scores(seed=seed).assign(g=np.arange(600) // 3) for seed in range(2))
    assert "in both the validation" in " ".join(
        evaluation(test, validation=held_out, threshold="best", group="g").warnings
    )


def test_costs_are_read_together(files):
    assert evaluation(binary(), costs=files({"c.csv": "actual;0;1\n0;0;200\n1;1.000;0,00\n"})).costs == [
        [0, 200],
        [1000, 0],
    ]


def test_the_metrics_of_a_scale():
    frame, names = multiclass(300)[["y_true", "y_pred"]], np.array(["none", "mild", "bad", "awful"])
    report, steps = evaluation(frame.map(names.__getitem__), ordered=names, metric="mae"), frame.diff(axis=1).y_pred
    assert report.classes == list(names)
    expected = {
        f"kappa_{kind}": sk.cohen_kappa_score(*frame.T.to_numpy(), weights=kind) for kind in ("linear", "quadratic")
    }
    expected |= {"mae": steps.abs().mean(), "within_one": (steps.abs() <= 1).mean()}
    assert {key: values(report)[key] for key in expected} == pytest.approx(expected)
    assert report.baseline.best_rule.value == pytest.approx((frame.y_true - frame.y_true.median()).abs().mean())
    with pytest.raises(InputError, match="--ordered lacks “awful”"):
        evaluation(frame.map(names.__getitem__), ordered=names[:3])


def test_the_order_and_names_of_classes_change_no_figure():
    frame = binary()
    plain, shown = evaluation(frame), evaluation(frame, classes="1,0", class_name="1=leaves, 0=stays")
    assert (shown.classes, shown.positive, shown.baseline.label) == (["leaves", "stays"], "leaves", "stays")
    assert flattened(values(shown)) == pytest.approx(flattened(values(plain)))


def test_gains_and_referral_agree_with_sorting_the_rows():
    frame = scores(1000)
    model = evaluation(frame).models[0]
    by_score = frame.sort_values("y_score", ascending=False).y_true
    assert np.interp(0.2, model.thresholds.gains.x, model.thresholds.gains.y) == pytest.approx(
        by_score[:200].sum() / by_score.sum(), abs=1e-5
    )
    wrong = (frame.y_true != (frame.y_score >= 0.5)).to_numpy()[np.argsort(abs(frame.y_score - 0.5))]
    assert model.referral.y == pytest.approx([wrong[round(1000 * x) :].mean() for x in model.referral.x], abs=1e-5)


def test_the_first_screen_states_its_terms_and_only_the_sections_asked_for_follow():
    options = {"validation": scores(seed=1), "threshold": "best", "cost_fn": 8, "prevalence": 0.05}
    html = reportgen.evaluate(scores(), sections="decision", **options).files(["html"])["report.html"].decode()
    assert re.findall(r'<section id="(\w+)"', html) == ["verdict", "threshold"]
    assert set(re.findall(r'href="#([^"]+)"', html)) <= set(re.findall(r' id="([^"]+)"', html))
    terms = " ".join(re.findall(r'<p class="conditions">(.*)</p>', html))
    assert re.search("chosen on the validation rows.*“y_score” ≥.*A miss costs 8.*where 5.0% of rows", terms)

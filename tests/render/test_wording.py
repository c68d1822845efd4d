"""Each sentence that a report can say, and when it says it."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import binary, evaluation, multiclass, table, two_models, verdict
from scipy.special import expit, logit, softmax

from reportgen import formatting
from reportgen.evaluation import Estimate
from reportgen.render.page import Page
from reportgen.render.wording.calibration import calibration_sentence
from reportgen.render.wording.thresholds import advice
from reportgen.render.wording.usefulness import cost_range

TRUTH = np.arange(400) % 5 < 2


def wrong_on(**rows):
    """Models that are right everywhere but on these rows."""
    return pd.DataFrame(
        {"y_true": TRUTH, **{f"pred_{k}": TRUTH ^ np.isin(range(400), list(v)) for k, v in rows.items()}}
    )


CASES = [
    (
        table(35, 5, 10, 50),
        {},
        (
            "The model beats the baseline. model is wrong on 15.0% of rows; "
            "always predicting “no” is wrong on 40.0%. It avoids 62% of the baseline’s errors."
        ),
    ),
    (
        table(60, 40, 94, 806),
        {},
        (
            "Worse than the baseline on error rate. model is wrong on 13.4% of rows; "
            "always predicting “no” is wrong on 10.0%. It does find 60% of “yes” rows, which the baseline never does, "
            "and on these rows it costs less than always giving one answer when a missed “yes” is worth between "
            "1.6 and 20 false alarms. Its balanced accuracy .74.8%. is above chance."
        ),
    ),
    (table(806, 94, 40, 60), {}, "It does find 60% of “no” rows.* missed “no” is worth between 1.6 and 20 "),
    (table(100, 0, 300, 600), {}, "worth more than 3 false alarms"),
    (
        table(6, 2, 2, 20),
        {},
        r"Not shown to beat the baseline on error rate.* "
        r"Chance could explain that gap \(p = 0.29\). If the gap is real, about 120 rows would show it.",
    ),
    (table(0, 10, 0, 90), {}, r"is wrong on 10.0%. Its balanced accuracy \(50.0%\) is not shown to be above chance.$"),
    (table(10, 90, 90, 810), {}, r"Worse .*10.0%. Its balanced accuracy \(50.0%\) is not shown to be above chance.$"),
    (table(15, 34, 0, 51), {}, "Chance could explain its gap to always predicting “yes”"),
    (table(12, 0, 0, 18), {}, "wrong on 0.0% of rows.* It avoids 100% of"),
    (table(100_000, 1, 0, 100_000), {}, r"wrong on 0.0005% of rows.* It avoids 99.999% of"),
    (
        table(0, 0, 0, 50),
        {},
        (
            "Not shown to beat the baseline on error rate. model is wrong on 0.0% of rows; "
            "always predicting “no” is wrong on 0.0%.$"
        ),
    ),
    (
        table(135, 315, 90, 460),
        {"metric": "f1"},
        ("Worse than the baseline on F1. model has F1 0.400; always predicting “yes” has 0.621.$"),
    ),
    (
        table(0, 10, 0, 90),
        {"metric": "precision"},
        ("The precision of model is undefined, since the class is never predicted."),
    ),
    (
        binary(900, prevalence=0.1).assign(y_pred=0),
        {},
        ("but ROC AUC .* is above chance, so another threshold may serve better."),
    ),
    (binary(), {"metric": "roc_auc"}, "beats the baseline on ROC AUC.* giving every row the same score has 0.500."),
    (binary(), {"metric": "log_loss"}, "answering the class shares has"),
    (
        pd.DataFrame({"labels": [["a"], ["a", "b"]] * 20, "predictions": [["a"], ["b"]] * 20}),
        {},
        "gets at least one label wrong on 50.0%",
    ),
    (
        wrong_on(a=range(5), b=range(40)),
        {},
        r"Both models beat the baseline. a has the lowest error rate, 1.2%, against a null error rate of 40.0%: it "
        r"avoids 97% of the baseline’s errors. Its lead over b is established: it fixes 35 rows and breaks 0 "
        r"\(p < 0.0001\).$",
    ),
    (
        wrong_on(a=range(5), b=range(40), c=range(60)),
        {},
        ("All 3 models beat.* Its lead over every other model is established: against b, it fixes 35"),
    ),
    (
        wrong_on(a=range(6), b=range(10, 24)),
        {},
        (
            "Its lead over b is not established: it fixes 14 rows and "
            "breaks 6, which chance could explain. If the gap is real, about 990 rows would show it.$"
        ),
    ),
    (
        wrong_on(a=range(6), b=range(10, 24), c=range(30, 40)),
        {},
        ("It cannot be told apart from c and b. If its lead over c is real, about"),
    ),
    (wrong_on(a=[], b=range(6), c=range(7), d=range(8)), {}, "lead over every other model is established"),
    (
        wrong_on(**{name: range(n, 400, 11) for n, name in enumerate("abcdefgh")}),
        {},
        r"best of 8 flatters \w+. .* expect 1",
    ),
    (
        wrong_on(a=range(9), b=range(9)),
        {},
        ("a and b share the lowest error rate.* each avoids.* They are right and wrong on exactly the same rows.$"),
    ),
    (wrong_on(a=range(9), b=range(10, 19)), {}, "There is no winner: a and b cannot be told apart.$"),
    (wrong_on(a=range(9), b=range(160)), {}, "1 of 2 models beats the baseline."),
    (wrong_on(a=range(250), b=range(260)), {}, "Both models are worse than the baseline on error rate."),
    (wrong_on(a=range(155), b=range(260)), {}, "No model is shown to beat the baseline on error rate."),
    (
        two_models(2000, noise=3),
        {"metric": "roc_auc"},
        "a has the highest ROC AUC.* Its lead over b is established .p < ",
    ),
    (two_models(100, noise=0.2), {"metric": "roc_auc"}, "not established: chance could explain the gap."),
    (
        wrong_on(a=np.flatnonzero(TRUTH)[:20], b=np.flatnonzero(~TRUTH)[:40]),
        {"cost_fn": 10, "metric": "error_rate"},
        "At the given costs, though, b is cheaper on these rows: 0.100 a row against 0.500.",
    ),
    (table(35, 5, 10, 50).assign(w=[1, 2, 1, 1]), {"weight": "w", "count": "count"}, "of weighted rows"),
    (
        {"a": table(60, 40, 94, 806), "b": table(80, 20, 200, 700)},
        {},
        "a does find 60% .* alarms. For b, that range is between 2.5 and 35 false alarms. For a, balanced accuracy",
    ),
    (
        binary(900).assign(y_score=lambda f: expit(logit(f.y_score) / 8)),
        {},
        "Its probabilities cannot be taken at face value: they are off by 2. points on average.$",
    ),
    (
        pd.DataFrame({"labels": [["a"], ["b"], [], ["a", "b"]] * 30 + [["c"]]}).assign(
            predictions=lambda f: [[*labels, "c"] if row < 20 else labels for row, labels in enumerate(f.labels)]
        ),
        {},
        "^The model beats the baseline.* It makes more mistakes than the baseline on “c”.$",
    ),
    ({"a": table(35, 5, 10, 50), "b": table(30, 10, 8, 52)}, {}, "baseline’s errors.$"),
]


@pytest.mark.parametrize(("source", "options", "pattern"), CASES, ids=[case[2][:40] for case in CASES])
def test_the_verdict(source, options, pattern):
    assert re.search(pattern, said := verdict(source, **options)), said


def rescaled(slope=1.0, shift=0.0, rows=4000, prevalence=0.4):
    return binary(rows, 3, prevalence).assign(y_score=lambda f: expit(slope * logit(f.y_score) + shift))


def tempered(power):
    frame = multiclass(3000)
    return frame.assign(probs=list(softmax(power * np.log(frame.filter(like="prob")), axis=1)))[["y_true", "probs"]]


def hard(misses, alarms):
    """Probabilities of 0 and 1."""
    cells = [(1, 1.0, 200), (1, 0.0, misses), (0, 1.0, alarms), (0, 0.0, 200)]
    return pd.DataFrame([cell[:2] for cell in cells for _ in range(cell[2])], columns=["y_true", "y_score"])


def votes():
    """A timid forest, with one mistake where all its trees agree."""
    frame = rescaled(slope=0.5, prevalence=0.5).drop(columns="y_pred")
    return pd.concat([frame, pd.DataFrame({"y_true": [1] + [0] * 300, "y_score": 0.0})])


def wavy():
    stated = np.repeat([0.15, 0.35, 0.5, 0.65, 0.85], 1000)
    observed = np.repeat([0.22, 0.24, 0.58, 0.54, 0.92], 1000)
    return pd.DataFrame({"y_true": np.arange(5000) % 1000 < 1000 * observed, "y_score": stated})


@pytest.mark.parametrize(
    ("frame", "start"),
    [
        (binary(4000), "No sign of trouble"),
        (rescaled(), "Borderline"),
        (rescaled(rows=25), "Too few rows"),
        (rescaled(slope=2, prevalence=0.5), "Over-confident: its probabilities are too close to 0 and 1"),
        (rescaled(slope=0.5, prevalence=0.5), "Under-confident"),
        (rescaled(slope=1.05, rows=200_000), "Slightly over-confident"),
        (rescaled(shift=-1), "Badly under-estimates the chance of “1”: it says 26"),
        (rescaled(shift=0.4), "Over-estimates the chance of “1”"),
        (rescaled(slope=-1).drop(columns="y_pred"), "The probabilities run the wrong way"),
        (rescaled(slope=2), "Under-estimates the chance of “1”: it says 38.1%"),
        (pd.DataFrame({"y_true": TRUTH, "y_score": 0.9 - 0.8 * TRUTH}), "The probabilities run the wrong way"),
        (hard(misses=31, alarms=29), "Too certain: it says 0 or 1 on 460 rows, and is wrong on 60."),
        (votes(), "Under-confident"),
        (hard(misses=60, alarms=5), "Badly under-estimates"),
        (pd.DataFrame({"y_true": 0, "y_score": np.linspace(0.3, 0.9, 200)}), "Badly over-estimates"),
        (wavy(), "Off in places"),
        (tempered(1), "No sign of trouble"),
        (tempered(2), "Badly over-confident: it is 8"),
        (tempered(0.5), "Badly under-confident: it is 5"),
        (pd.DataFrame({"y_true": TRUTH, "y_score": TRUTH * 1.0 - 0.0}), "Too few rows, or too few mistakes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_calibration(frame, start):
    page = Page(evaluation(frame, score="y_score" if "y_score" in frame else None))
    assert calibration_sentence(page, page.leader).startswith(start)


@pytest.mark.parametrize(
    ("frame", "pattern"),
    [
        (
            rescaled(shift=2).drop(columns="y_pred"),
            r"threshold of 0.5. .* 0.8\d+ would take error rate from 38.7% to 23.5%, but recall would fall from 9",
        ),
        (pd.DataFrame({"y_true": TRUTH, "y_score": 0.2 + 0.6 * TRUTH}), "no other does better on error rate.$"),
        (binary().assign(y_pred=TRUTH[:200] * 1), "^No threshold gives exactly the reported predictions."),
        (binary(prevalence=0.1, skill=0.01).assign(y_score=lambda f: 0.9 - f.y_true / 9, y_pred=1), "flagging no row"),
        (binary().assign(y_score=lambda f: f.y_score[:150]), "On the 150 rows with scores, "),
    ],
    ids=["better", "best", "unmatched", "none", "unscored"],
)
def test_threshold_advice(frame, pattern):
    page = Page(evaluation(frame, score="y_score"))
    assert re.search(pattern, said := advice(page, page.leader, page.leader.thresholds)), said


@pytest.mark.parametrize(
    ("weak", "ending"), [(1, "elsewhere."), (2, "weak too where place is “p1”."), (4, "3 more slices are weak too.")]
)
def test_weak_slices_are_named(weak, ending):
    row = np.arange(4000)
    frame = pd.DataFrame({"y_true": row % 2, "place": row // 200})
    wrong = (frame.place < weak) & (row % 200 < 70 - frame.place)
    assert verdict(
        frame.assign(y_pred=frame.y_true ^ wrong, place="p" + frame.place.astype(str)), slice="place"
    ).endswith(ending)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (formatting.percent(0.9997), "99.97%"),
        (formatting.percent(1), "100.0%"),
        (formatting.percent(0.00004), "0.004%"),
        (formatting.percents(0.1001, 0.1), ["10.01%", "10.00%"]),
        (formatting.percents(0.0125, 0.9875), ["1.2%", "98.8%"]),
        (formatting.number(-1e-17), "0.000"),
        (formatting.exact(0.0016), "0.0016"),
        (formatting.p_value(1e-300), "p < 0.0001"),
        (formatting.p_value(0.0496), "p = 0.0496"),
        (formatting.p_value(1), "p = 1"),
        (formatting.count(0.03), "0.03"),
        (formatting.mid_sentence("Hamming loss"), "Hamming loss"),
        (formatting.mid_sentence("Top-5 accuracy"), "top-5 accuracy"),
        (cost_range(1.54, 20.9), "between 1.6 and 20"),
        (cost_range(1.51, 1.58), "between 1.51 and 1.58"),
    ],
)
def test_rounding_never_misleads(text, expected):
    assert text == expected


def test_a_narrow_interval_keeps_its_ends_apart():
    shown = Page(evaluation(table(5, 5, 5, 5))).show("accuracy", Estimate(0.85, 0.84996, 0.85004))
    assert (shown.value, shown.interval) == ("85.000%", "84.996–85.004")

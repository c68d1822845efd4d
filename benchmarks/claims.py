"""Measure both sides of each claim: how often it is made falsely, and how often a real effect is found.

    python benchmarks/claims.py [--runs N] [CLAIM...]

A trial draws one test set and says what the report claims of it. Everything is seeded.
docs/methods.md states the figures.
"""

import argparse
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr, ndtri
from simulate import Scenario
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import RepeatedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import reportgen

type Outcomes = dict[str, float]
Generator = np.random.Generator
LEARNERS = {
    "bayes": GaussianNB,
    "ridge": RidgeClassifier,
    "1-nn": partial(KNeighborsClassifier, 1, algorithm="brute"),
    "tree": partial(DecisionTreeClassifier, max_depth=3, random_state=0),
}


def baseline(rng: Generator, metric: str, rows: int, prevalence: float, design: str) -> Outcomes:
    """A model that is exactly as good as the best constant rule, and one that finds a further 20% of the positives."""
    truth, outcomes = rng.random(rows) < prevalence, {}
    recall, alarms = {
        "error_rate": (0.6, 0.6 * prevalence / (1 - prevalence)),
        "expected_cost": (0.6, 5 * 0.6 * prevalence / (1 - prevalence)),
        "f1": (0.8, (0.8 * (1 + prevalence) - 1.8 * prevalence) / (1 - prevalence)),
    }.get(metric, (0.3, 0.3))
    options = {"groups": {"group": "g"}, "weights": {"weight": "w"}}.get(design, {})
    for name, gain in (("false", 0), ("found", 0.2)):
        frame = pd.DataFrame({"y_true": truth, "y_pred": rng.random(rows) < np.where(truth, recall + gain, alarms)})
        if metric in ("roc_auc", "average_precision"):
            frame = pd.DataFrame({"y_true": truth, "y_score": rng.random(rows) + gain * truth / 2})
        frame = frame.assign(g=np.arange(rows), w=rng.lognormal(0, 1, rows))
        frame = frame.loc[frame.index.repeat(rng.integers(1, 10, rows))] if design == "groups" else frame
        more = {"cost_fn": 5} if metric == "expected_cost" else {"score_of": True} if "y_score" in frame else {}
        report = reportgen.evaluate(frame.reset_index(drop=True), metric=metric, **options, **more).evaluation
        outcomes[name] = report.models[0].vs_baseline.verdict == "better"
    return outcomes


def best(rng: Generator, metric: str, models: int, rows: int, error: float, alike: float) -> Outcomes:
    """The first model has this error rate and the others 15%. `alike` is the correlation of their hidden margins."""
    truth, errors = np.arange(rows) % 2 == 0, np.r_[error, np.full(models - 1, 0.15)]
    noise = np.sqrt(alike) * rng.normal(size=(rows, 1)) + np.sqrt(1 - alike) * rng.normal(size=(rows, models))
    margins, truth = noise - ndtri(errors), rng.permutation(truth)
    scores = np.where(truth[:, None], margins, -margins)
    outputs = {f"m{index}": own if metric == "roc_auc" else own > 0 for index, own in enumerate(scores.T)}
    kind = "y_score" if metric == "roc_auc" else "y_pred"
    report = reportgen.evaluate(y_true=truth, metric=metric, require="beats m1", candidate="m0", **{kind: outputs})
    standing, leader = report.evaluation.standing, report.evaluation.ranked[0]
    own = errors[int(leader.name[1:])]
    value = {"error_rate": own, "f1": 1 - own, "roc_auc": ndtr(-np.sqrt(2) * ndtri(own))}[metric]
    plain, fair = leader.metrics[metric], standing.allowing_for_selection
    return {
        "a winner": standing.established,
        "best kept": "m0" in (standing.leader, *standing.level_with),
        "beats m1": not report.failures,
        "plain covers": plain.low <= value <= plain.high,
        "allowing covers": fair.low <= value <= fair.high,
        "its width": (fair.high - fair.low) / (plain.high - plain.low),
    }


def folds(rng: Generator, learner: str, metric: str, rows: int, splits: int, repeats: int) -> Outcomes:
    """One learner, cross-validated on sets of features: two that are equally telling, a better one, and noise."""
    truth, parts = rng.integers(2, size=rows), []
    signal = np.outer(truth - 0.5, np.linspace(1, 0, 10))
    strengths = {"a": 0.4, "b": 0.4, "better": 1.2, "noise": 0}
    features = {name: rng.normal(size=signal.shape) + own * signal for name, own in strengths.items()}
    splitter = RepeatedKFold(n_splits=splits, n_repeats=repeats, random_state=int(rng.integers(2**31)))
    for fit, (train, test) in enumerate(splitter.split(truth)):
        part = {"id": test, "repeat": fit // splits, "fold": fit % splits, "y_true": truth[test]}
        for name, own in features.items():
            model = LEARNERS[learner]().fit(own[train], truth[train])
            is_scored = metric == "roc_auc"
            part[name] = model.predict_proba(own[test])[:, 1] if is_scored else model.predict(own[test])
        parts.append(pd.DataFrame(part))
    frame = pd.concat(parts, ignore_index=True)

    def report(*names: str, **options: Any) -> Any:
        outputs = {"score" if metric == "roc_auc" else "pred": names}
        return reportgen.evaluate(frame, truth="y_true", metric=metric, **outputs, **options).evaluation

    return {
        "false winner": report("a", "b").standing.established,
        "the same without folds": report("a", "b", fold="none").standing.established,
        "found": report("a", "better").standing.established,
        "noise beats baseline": report("noise").models[0].vs_baseline.verdict == "better",
    }


def seeds(rng: Generator, count: int, lead: float, spread: float) -> Outcomes:
    """Two methods, of which one is ahead by `lead`. The skill of each fit varies by `spread`."""
    truth, hardness = np.tile(rng.random(1000) < 0.4, count), np.tile(rng.normal(size=1000), count)
    frame = {"id": np.tile(range(1000), count), "seed": np.repeat(range(count), 1000), "y_true": truth}
    for model, mean in (("a", 1 + lead), ("b", 1)):
        skill = np.repeat(rng.normal(mean, spread, count), 1000)
        frame[f"pred_{model}"] = truth ^ (0.8 * hardness + 0.6 * rng.normal(size=len(truth)) > skill)
    standing = reportgen.evaluate(pd.DataFrame(frame)).evaluation.standing
    return {"fitted models": standing.established, "methods": standing.established and standing.scope == "methods"}


def slices(rng: Generator, metric: str, classes: int, rows: int, design: str, places: int) -> Outcomes:
    """A model that is equally good everywhere; and the same, with a quarter of one slice's outputs drawn anew."""
    scenario, outcomes = Scenario(classes, rows, design=design), {}
    frame = scenario.draw(rng).drop(columns="prob_b")
    place = np.repeat(rng.integers(places, size=rows), len(frame) // rows)
    spoiled = (place == 0) & (rng.random(len(frame)) < 0.25)
    others = frame.prob_a.iloc[rng.permutation(len(frame))].to_numpy()
    for name, scores in (("false", frame.prob_a), ("found", frame.prob_a.where(~spoiled, others))):
        own = frame.assign(prob_a=scores, place=[f"p{number}" for number in place])
        findings = reportgen.evaluate(own, slice="place", metric=metric, **scenario.options).evaluation.findings
        weak = [own.subject[1] for own in findings if own.kind in ("worse_than_rest", "loses_in_slice")]
        outcomes[name] = "p0" in weak if name == "found" else bool(weak)
    return outcomes


def rare_events(rng: Generator, rows: int, prevalence: float) -> Outcomes:
    """Whether the verdict calls the probabilities far off, when they are so many times the true ones."""
    chances = expit(logit(prevalence) - 0.5 + rng.normal(size=rows))
    truth = rng.random(rows) < chances
    scores = {f"×{factor}": np.minimum(factor * chances, 1) for factor in (1, 0.25, 3, 14)}
    findings = reportgen.evaluate(y_true=truth, y_score=scores, metric="roc_auc").evaluation.findings
    return {name: any(own.kind == "far_off" and own.model == name for own in findings) for name in scores}


def cut_on_noise(rng: Generator, metric: str, rows: int, prevalence: float) -> Outcomes:
    """At a cross-fitted best cut: a score that is noise, and one whose classes lie half a standard deviation apart."""
    truth = rng.permutation(rows) < prevalence * rows
    scores = {name: expit(rng.normal(shift * truth)) for name, shift in (("false", 0), ("found", 0.5))}
    costs = {"cost_fn": (1 - prevalence) / prevalence} if metric == "expected_cost" else {}
    report = reportgen.evaluate(y_true=truth, y_score=scores, metric=metric, threshold="best", **costs).evaluation
    return {model.name: model.vs_baseline.verdict == "better" for model in report.models}


def targets(rng: Generator, rate: str, target: float, rows: int, prevalence: float, design: str) -> Outcomes:
    """Whether the cut to deploy reaches its target in the population, of the runs in which one is promised."""
    truth, size = rng.permutation(rows) < prevalence * rows, 4 if design == "groups" else 1
    noise = np.sqrt(0.5) * (np.repeat(rng.normal(size=rows), size) + rng.normal(size=rows * size))
    frame = pd.DataFrame({"y_true": np.repeat(truth, size), "g": np.repeat(range(rows), size)})
    frame = frame.assign(y_score=expit(noise + 2 * frame.y_true), w=rng.lognormal(0, 1, len(frame)))
    options = {"groups": {"group": "g"}, "weights": {"weight": "w"}}.get(design, {})
    try:
        report = reportgen.evaluate(frame, threshold=f"{rate} >= {target}", **options)
    except reportgen.InputError:
        return {"promised": False}
    cut = logit(report.evaluation.models[0].operating_point.threshold)
    found, alarms = prevalence * ndtr(2 - cut), (1 - prevalence) * ndtr(-cut)
    reached = {"recall": ndtr(2 - cut), "specificity": ndtr(cut), "precision": found / (found + alarms)}[rate]
    return {"promised": True, "met": float(reached >= target), "its mean": reached}


OTHER_METRICS = ("balanced_accuracy", "f1", "expected_cost", "roc_auc", "average_precision")
CASES: dict[Callable[..., Outcomes], list[tuple[Any, ...]]] = {
    baseline: [
        *(("error_rate", rows, share, "") for rows in (100, 1000) for share in (0.1, 0.48)),
        *(("error_rate", 1000, 0.3, design) for design in ("groups", "weights")),
        *((metric, rows, 0.1, "") for metric in OTHER_METRICS for rows in (100, 1000)),
    ],
    best: [
        *(("error_rate", models, 1000, 0.15, alike) for models, alike in ((2, 0), (10, 0), (20, 0), (20, 0.8))),
        *(("error_rate", 10, 1000, error, 0) for error in (0.14, 0.12, 0.09)),
        *(("roc_auc", 5, 300, error, 0.5) for error in (0.15, 0.09)),
        *(("f1", 4, 300, error, 0.5) for error in (0.15, 0.07)),
    ],
    folds: [
        ("bayes", "error_rate", 200, 10, 1),
        ("bayes", "roc_auc", 200, 5, 1),
        ("ridge", "f1", 200, 5, 1),
        ("1-nn", "error_rate", 300, 3, 1),
        ("tree", "error_rate", 300, 5, 1),
        ("bayes", "error_rate", 200, 5, 3),
    ],
    seeds: [(1, 0.18, 0), *product((2, 5), (0, 0.18), (0, 0.1)), (1, 0.18, 0.1)],
    slices: [
        *(("error_rate", 2, 3000, design, 5) for design in ("", "weights")),
        ("error_rate", 2, 600, "groups", 5),
        *((metric, 2, 1000, "", 2) for metric in ("roc_auc", "average_precision", "log_loss")),
        ("roc_auc", 2, 6000, "", 20),
        *(("roc_auc", 2, 3000, "weights", 5), ("f1", 2, 3000, "", 5), ("roc_auc", 10, 500, "", 2)),
    ],
    rare_events: [(5000, 0.005), (2000, 0.02), (300, 0.02)],
    cut_on_noise: [
        ("balanced_accuracy", 200, 0.5),
        ("error_rate", 400, 0.5),
        ("expected_cost", 1000, 0.1),
        ("f1", 400, 0.3),
        ("mcc", 1000, 0.2),
    ],
    targets: [
        *(("recall", 0.9, 500, 0.2, design) for design in ("", "groups", "weights")),
        ("recall", 0.95, 3000, 0.1, ""),
        ("specificity", 0.99, 2000, 0.2, ""),
        ("precision", 0.8, 1000, 0.3, ""),
        ("precision", 0.5, 3000, 0.05, ""),
    ],
}


RUNS = {baseline: 600, best: 500, folds: 300, cut_on_noise: 400, targets: 400, slices: 100}  # else 200


def rates(case: tuple[Any, ...], trial: Callable[..., Outcomes], runs: int) -> str:
    outcomes = pd.DataFrame(trial(np.random.default_rng([run, 7]), *case) for run in range(runs))
    return ", ".join(f"{name} {100 * share:.1f}" for name, share in outcomes.mean().items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("claims", nargs="*", choices=[trial.__name__ for trial in CASES])
    parser.add_argument("--runs", type=int)
    arguments = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        for trial in (own for own in CASES if own.__name__ in (arguments.claims or [own.__name__])):
            print(f"\n{trial.__name__}, in % of runs. {trial.__doc__}")
            found = pool.map(partial(rates, trial=trial, runs=arguments.runs or RUNS.get(trial, 200)), CASES[trial])
            for case, line in zip(CASES[trial], found, strict=True):
                print(*case, "|", line, flush=True)


if __name__ == "__main__":
    main()

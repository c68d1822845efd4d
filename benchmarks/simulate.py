"""Measure how often the intervals hold the true value, and how often a verdict or a flag is raised by chance.

    python benchmarks/simulate.py [--runs 300] [--detail]

Each scenario draws test sets from a known population, whose true values come from one very large draw.
Everything is seeded. docs/methods.md states the figures.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtri, softmax

import reportgen

METHODS = {
    "Wilson": "accuracy precision recall specificity npv top5_accuracy",
    "Draws": "f1 fbeta mcc kappa balanced_accuracy errors_avoided f1_macro precision_macro specificity_macro "
    "f1_weighted precision_weighted class_f1 hamming_loss f1_micro",
    "AUC": "roc_auc roc_auc_weighted roc_auc_micro class_roc_auc",
    "AP": "average_precision average_precision_weighted average_precision_micro",
    "Losses": "log_loss brier brier_skill",
    "Calibration": "ece calibration_slope calibration_intercept",
    "Differences": "gap_error_rate gap_roc_auc gap_f1_macro gap_average_precision gap_log_loss",
}
METHOD_OF = {key: method for method, keys in METHODS.items() for key in keys.split()}
GROUP_SIZE = REPEATS = 5


@dataclass(frozen=True)
class Scenario:
    classes: int
    rows: int
    rare: bool = False  # class 1 has 10% of a binary task's rows; with more classes, sizes fall off by ten to one
    strong: bool = False
    design: str = ""
    metric: str | None = None

    @property
    def shares(self) -> Any:
        sizes = (
            np.ones(self.classes) if not self.rare else np.geomspace(9 if self.classes == 2 else 10, 1, self.classes)
        )
        return sizes / sizes.sum()

    @property
    def smallest_class(self) -> float:
        """In units of evidence. The weights leave about 70% of it."""
        return float(self.rows * self.shares.min() * (0.7 if self.design == "weights" else 1))

    def draw(self, rng: np.random.Generator) -> pd.DataFrame:
        """Two models that see the same noisy signal, each with noise of its own. `rows` counts units."""
        each = GROUP_SIZE if self.design in ("groups", "repeats") else 1
        truth = np.repeat(rng.choice(self.classes, self.rows, p=self.shares), each)
        shared = np.repeat(rng.normal(size=(self.rows, self.classes)), each, axis=0)
        signal = {2: (1.2, 2.8), 10: (2, 4), 100: (3, 5)}[self.classes][self.strong]
        frame: dict[str, Any] = {"y_true": truth}
        for model, skill in (("a", 1), ("b", 0.85)):
            noise = 0.8 * shared + 0.6 * rng.normal(size=shared.shape)
            evidence = signal * skill * (noise + signal * skill * np.eye(self.classes)[truth])
            chances = softmax(evidence * (1.3 if model == "b" else 1) + np.log(self.shares), axis=1)
            frame[f"prob_{model}"] = chances[:, 1] if self.classes == 2 else list(chances)
        if self.design == "weights":  # heavier where the models do worse
            frame["w"] = np.exp(0.5 * rng.normal(size=len(truth)) - 0.3 * shared[np.arange(len(truth)), truth])
        elif self.design:
            frame["id" if self.design == "repeats" else "g"] = np.arange(len(truth)) // each
            frame |= {"seed": np.arange(len(truth)) % each} if self.design == "repeats" else {}
        return pd.DataFrame(frame)

    def estimates(self, seed: int) -> dict[tuple[int, str], dict[str, Any]]:
        frame = self.draw(np.random.default_rng([seed, self.classes, self.rows]))
        options = {"weights": {"weight": "w"}, "groups": {"group": "g"}}.get(self.design, {})
        report = reportgen.evaluate(frame, metric=self.metric, **options).to_dict()
        found = {(0, f"gap_{c['metric']}"): c["difference"] for c in report["comparisons"]}
        for index, model in enumerate([] if self.metric else report["models"]):
            found |= {(index, key): estimate for key, estimate in model["metrics"].items()}
            found |= {(index, f"class_{key}"): estimate for key, estimate in model["per_class"][-1]["metrics"].items()}
        return {
            key: estimate for key, estimate in found.items() if key[1] in METHOD_OF and estimate["value"] is not None
        }


class Multilabel(Scenario):
    """Labels that go together, on between 40% and 10% of the rows."""

    @property
    def shares(self) -> Any:
        return np.geomspace(0.4, 0.1, self.classes)

    def draw(self, rng: np.random.Generator) -> pd.DataFrame:
        def related() -> Any:
            return 0.6 * rng.normal(size=(self.rows, 1)) + 0.8 * rng.normal(size=(self.rows, self.classes))

        truth, shared, signal = related() < ndtri(self.shares), related(), (2, 4)[self.strong]
        frame = {"y_true": list(truth.astype(int))}
        for model, skill in (("a", signal), ("b", 0.85 * signal)):
            noise = 0.8 * shared + 0.6 * rng.normal(size=shared.shape)
            frame[f"prob_{model}"] = list(expit(skill * (noise + skill * (truth - 0.5)) + logit(self.shares)))
        return pd.DataFrame(frame)


def coverage(scenario: Scenario, runs: int) -> dict[str, float]:
    """By metric, over both models."""
    population = replace(
        scenario, rows={2: 1_000_000, 10: 300_000, 100: 60_000}[scenario.classes] // (3 if scenario.design else 1)
    )
    truth = {key: estimate["value"] for key, estimate in population.estimates(seed=10**6).items()}
    held = defaultdict(list)
    for seed in range(runs if scenario.classes < 100 else runs // 4):
        for key, estimate in scenario.estimates(seed).items():
            held[key[1]].append(estimate["low"] <= truth[key] <= estimate["high"])
    return {key: float(np.mean(hits)) for key, hits in held.items()}


def scenarios() -> Iterator[Scenario]:
    for design, strong in product(("groups", "repeats", "weights"), (False, True)):
        yield from (Scenario(2, 100, False, strong, design), Scenario(10, 450, False, strong, design))
    yield from (Multilabel(10, rows, False, strong, "multilabel") for rows in (300, 1000) for strong in (False, True))
    for metric, strong in product(("f1_macro", "average_precision", "log_loss"), (False, True)):
        yield from (Scenario(2, 300, True, strong, "", metric), Scenario(10, 300, False, strong, "", metric))
    for classes, strong in product((2, 10, 100), (False, True)):
        yield from (Scenario(classes, rows, rare, strong) for rows in (100, 1000) for rare in (False, True))
        yield Scenario(classes, max(300, 30 * classes), classes == 2, strong)  # 30 rows in the smallest class


def false_wins(case: tuple[str, int, float, str], runs: int) -> float:
    """How often a model that is exactly as good as the best constant rule is called better."""
    metric, rows, prevalence, design = case
    wins = 0
    for seed in range(runs):
        rng = np.random.default_rng([seed, rows])
        truth = rng.random(rows) < prevalence
        # Recall and false positive rate that put the model level with the rule.
        recall, alarms = {
            "error_rate": (0.6, 0.6 * prevalence / (1 - prevalence)),
            "expected_cost": (0.6, 5 * 0.6 * prevalence / (1 - prevalence)),
            "f1": (0.8, (0.8 * (1 + prevalence) - 1.8 * prevalence) / (1 - prevalence)),
        }.get(metric, (0.3, 0.3))
        flagged = rng.random(rows) < np.where(truth, recall, alarms)
        frame = pd.DataFrame({"y_true": truth, "y_pred": flagged, "g": np.arange(rows), "w": rng.lognormal(0, 1, rows)})
        if metric in ("roc_auc", "average_precision"):
            frame = pd.DataFrame({"y_true": truth, "y_score": rng.random(rows)})
        options: dict[str, Any] = {"groups": {"group": "g"}, "weights": {"weight": "w"}}.get(design, {})
        options |= {"cost_fn": 5} if metric == "expected_cost" else {}
        frame = frame.loc[frame.index.repeat(rng.integers(1, 10, rows))] if design == "groups" else frame
        report = reportgen.evaluate(frame.reset_index(drop=True), metric=metric, **options)
        wins += report.evaluation.models[0].vs_baseline.verdict == "better"
    return wins / runs


def false_leads(case: tuple[int, float], runs: int) -> float:
    """How often one of two equally good recipes is named the winner, when each seed's skill varies by this much."""
    seeds, spread = case
    leads = 0
    for run in range(runs):
        rng = np.random.default_rng([run, seeds])
        truth, hardness = np.tile(rng.random(1000) < 0.4, seeds), np.tile(rng.normal(size=1000), seeds)
        frame = {"id": np.tile(range(1000), seeds), "seed": np.repeat(range(seeds), 1000), "y_true": truth}
        for model in "ab":
            skill = np.repeat(rng.normal(1, spread, seeds), 1000)
            frame[f"pred_{model}"] = truth ^ (0.8 * hardness + 0.6 * rng.normal(size=len(truth)) > skill)
        leads += reportgen.evaluate(pd.DataFrame(frame)).evaluation.standing.established
    return leads / runs


def false_flags(case: tuple[str, int, int, str], runs: int) -> float:
    """How often any of 50 slices is flagged, for a model that is equally good in all of them."""
    metric, classes, rows, design = case
    flagged = 0
    for seed in range(runs):
        rng = np.random.default_rng([seed, rows])
        frame = Scenario(classes, rows, design=design).draw(rng).drop(columns="prob_b")
        places = np.repeat(rng.integers(50, size=rows), len(frame) // rows)
        options = {"groups": {"group": "g"}, "weights": {"weight": "w"}}.get(design, {})
        report = reportgen.evaluate(
            frame.assign(place=[f"p{n}" for n in places]), slice="place", metric=metric, **options
        )
        slices = report.evaluation.models[0].slices
        flagged += any(min(part.p_worse_than_rest, part.p_worse_than_baseline) < 0.05 for part in slices)
    return flagged / runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=300)
    parser.add_argument("--detail", action="store_true", help="name every metric that covers less than 92%%")
    arguments = parser.parse_args()
    cases = list(scenarios())
    wins = [("error_rate", rows, share, "") for rows in (100, 1000) for share in (0.1, 0.48)]
    wins += [("error_rate", 300, 0.3, design) for design in ("groups", "weights")]
    others = ("balanced_accuracy", "mcc", "f1", "expected_cost", "roc_auc", "average_precision")
    wins += [(metric, rows, 0.1, "") for metric in others for rows in (100, 1000)]
    flags = [("error_rate", 2, 5000, design) for design in ("", "groups", "weights")]
    flags += [("f1", 2, 2000, ""), ("roc_auc", 2, 2000, ""), ("f1_macro", 10, 2000, "")]
    leads = list(product((2, 3, 5), (0, 0.15)))
    with ProcessPoolExecutor() as pool:
        print("Called better while exactly at the baseline, in %\nmetric rows prevalence design")
        for case, rate in zip(wins, pool.map(partial(false_wins, runs=2 * arguments.runs), wins), strict=True):
            print(*case, f"{100 * rate:.1f}", flush=True)
        print("\nA winner named between equals, in %\nseeds spread")
        for lead, rate in zip(leads, pool.map(partial(false_leads, runs=arguments.runs), leads), strict=True):
            print(*lead, f"{100 * rate:.1f}", flush=True)
        print("\nAny of 50 slices flagged for an even model, in %\nmetric classes rows design")
        for flag, rate in zip(flags, pool.map(partial(false_flags, runs=arguments.runs // 4), flags), strict=True):
            print(*flag, f"{100 * rate:.1f}", flush=True)
        print(
            f"\nLowest coverage of any metric, by method, in %\nclasses rows smallest model design {' '.join(METHODS)}"
        )
        for s, found in zip(cases, pool.map(partial(coverage, runs=arguments.runs), cases), strict=True):
            lowest = [min((v for key, v in found.items() if METHOD_OF[key] == m), default=np.nan) for m in METHODS]
            short = {key: round(100 * value) for key, value in found.items() if value < 0.92 and arguments.detail}
            what = (
                s.classes,
                s.rows,
                f"{s.smallest_class:.1f}",
                "strong" if s.strong else "fair",
                s.design or s.metric or "-",
            )
            print(*what, *(f"{100 * value:.0f}" for value in lowest), short or "", flush=True)


if __name__ == "__main__":
    main()

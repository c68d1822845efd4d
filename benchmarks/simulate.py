"""Measure how often the intervals hold the true value, and how wide they are beside what that needs.

    python benchmarks/simulate.py [--runs 400] [--only DESIGN] [--detail]

Each scenario draws test sets from a known population, whose true values come from one very large draw.
Everything is seeded. docs/methods.md states the figures.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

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
CLUSTERED, GROUP_SIZE = ("groups", "repeats"), 5
PLAIN = (  # classes, rows, and whether they are uneven
    *((2, 100, False), (2, 100, True), (2, 300, True), (2, 1000, True)),
    *((10, 50, False), (10, 100, True), (10, 300, False), (10, 1000, True)),
    *((100, 500, False), (100, 3000, False)),
)
# How much of a test set's evidence each way of weighing leaves to its smallest class, roughly.
WEIGHTS = {"weights": 0.7, "heavy-tailed": 0.37, "by class": 1, "by difficulty": 0.55}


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
        """In independent, equal rows."""
        share = 1 / self.classes if self.design == "by class" else self.shares.min()
        return float(self.rows * share * WEIGHTS.get(self.design, 1))

    @property
    def options(self) -> dict[str, Any]:
        return {"weight": "w"} if self.design in WEIGHTS else {"group": "g"} if self.design == "groups" else {}

    def draw(self, rng: np.random.Generator) -> pd.DataFrame:
        """Two models that see the same noisy signal, each with noise of its own. `rows` counts clusters."""
        each = GROUP_SIZE if self.design in CLUSTERED else 1
        truth = np.repeat(rng.choice(self.classes, self.rows, p=self.shares), each)
        if self.design == "by class":  # equally many of each, as in a case-control study
            truth = np.arange(self.rows) % self.classes
        shared = np.repeat(rng.normal(size=(self.rows, self.classes)), each, axis=0)
        is_hard = np.arange(len(truth)) // self.classes % 2 == 0
        if self.design == "by difficulty":  # the hardest tenth of the population is half of the sample
            quantiles = np.where(is_hard, rng.uniform(0, 0.1, self.rows), rng.uniform(0.1, 1, self.rows))
            shared[np.arange(self.rows), truth] = ndtri(quantiles)
        signal = {2: (1.2, 2.8), 10: (2, 4), 100: (3, 5)}[self.classes][self.strong]
        frame: dict[str, Any] = {"y_true": truth}
        for model, skill in (("a", 1), ("b", 0.85)):
            noise = 0.8 * shared + 0.6 * rng.normal(size=shared.shape)
            evidence = signal * skill * (noise + signal * skill * np.eye(self.classes)[truth])
            chances = softmax(evidence * (1.3 if model == "b" else 1) + np.log(self.shares), axis=1)
            frame[f"prob_{model}"] = chances[:, 1] if self.classes == 2 else list(chances)
        if self.design in ("weights", "heavy-tailed"):  # heavier where the models do worse
            spread = 0.5 if self.design == "weights" else 0.95
            frame["w"] = np.exp(spread * rng.normal(size=len(truth)) - 0.3 * shared[np.arange(len(truth)), truth])
        elif self.design in WEIGHTS:
            frame["w"] = self.shares[truth] if self.design == "by class" else np.where(is_hard, 0.1, 0.9)
        elif self.design:
            frame["id" if self.design == "repeats" else "g"] = np.arange(len(truth)) // each
            frame |= {"seed": np.arange(len(truth)) % each} if self.design == "repeats" else {}
        return pd.DataFrame(frame)

    def estimates(self, seed: int) -> dict[tuple[int, str], dict[str, Any]]:
        frame = self.draw(np.random.default_rng([seed, self.classes, self.rows]))
        report = reportgen.evaluate(frame, metric=self.metric, **self.options).to_dict()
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


class Result(NamedTuple):
    coverage: float
    width: float  # the mean, over that of a normal interval that knows the estimate's true spread
    is_rough: bool  # the report says so beside the figure


def coverage(scenario: Scenario, runs: int) -> dict[str, Result]:
    """By metric, over both models."""
    rows = {2: 1_000_000, 10: 300_000, 100: 60_000}[scenario.classes] // (3 if scenario.design in CLUSTERED else 1)
    truth = {key: own["value"] for key, own in replace(scenario, rows=rows).estimates(seed=10**6).items()}
    found = defaultdict(list)
    for seed in range(runs if scenario.classes < 100 else runs // 4):
        for key, own in scenario.estimates(seed).items():
            ends = (own[part] - truth[key] for part in ("value", "low", "high"))
            found[key[1]].append((*ends, own.get("rough", False)))

    def result(error: Any, low: Any, high: Any, rough: Any) -> Result:
        needed = 2 * ndtri(0.975) * np.sqrt(np.mean(error**2))
        return Result(np.mean((low <= 0) & (high >= 0)), np.mean(high - low) / needed, rough.mean() > 0.9)

    return {key: result(*np.array(own).T) for key, own in found.items()}


def scenarios() -> Iterator[Scenario]:
    for strong in (False, True):
        for design in (*CLUSTERED, "weights"):
            yield from (Scenario(2, 100, False, strong, design), Scenario(10, 450, False, strong, design))
        yield from (Scenario(2, 200, False, strong, "heavy-tailed"), Scenario(10, 900, False, strong, "heavy-tailed"))
        for design in ("by class", "by difficulty"):
            yield from (
                Scenario(2, 1000, True, strong, design),
                Scenario(10, 600, design == "by class", strong, design),
            )
        yield from (Multilabel(10, rows, False, strong, "multilabel") for rows in (300, 1000))
        for metric in ("f1_macro", "average_precision", "log_loss"):
            yield from (Scenario(2, 300, True, strong, "", metric), Scenario(10, 300, False, strong, "", metric))
        for classes, rows, rare in PLAIN:
            yield Scenario(classes, rows, rare, strong)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--only", action="append", help="a design, such as 'by class'")
    parser.add_argument("--detail", action="store_true", help="name what covers less than 92%%, or is too wide")
    arguments = parser.parse_args()
    cases = [case for case in scenarios() if not arguments.only or case.design in arguments.only]
    print("By method: the lowest coverage in % of the metrics that are not marked as rough, and their median width")
    print("classes rows smallest model design", *METHODS, "marked", sep=" | ")
    with ProcessPoolExecutor() as pool:
        for case, found in zip(cases, pool.map(partial(coverage, runs=arguments.runs), cases), strict=True):
            trusted = {key: own for key, own in found.items() if not own.is_rough}
            by_method = [[own for key, own in trusted.items() if METHOD_OF[key] == method] for method in METHODS]
            cells = [_summary(own) for own in (*by_method, [own for own in found.values() if own.is_rough])]
            odd = {key: _summary([own]) for key, own in trusted.items() if own.coverage < 0.92 or own.width > 1.5}
            model, design = "strong" if case.strong else "fair", case.design or case.metric or "-"
            what = f"{case.classes} {case.rows} {case.smallest_class:.0f} {model} {design}"
            print(what, *cells, odd if arguments.detail else "", sep=" | ", flush=True)


def _summary(results: list[Result]) -> str:
    if not results:
        return ""
    return f"{100 * min(own.coverage for own in results):.1f} ×{np.median([own.width for own in results]):.2f}"


if __name__ == "__main__":
    main()

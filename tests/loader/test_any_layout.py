"""Random results in every layout, with shuffled rows and columns and decoy features: read right or refused."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.metrics import roc_auc_score

import reportgen

VOCABULARIES = {
    2: [[0, 1], [False, True], ["no", "yes"], ["ham", "spam"], [-1, 1], [1, 2], ["B", "M"], ["negative", "positive"]],
    3: [[0, 1, 2], [1, 2, 3], ["cat", "dog", "fox"], ["high", "low", "medium"], [2, 10, 30]],
    5: [[0, 1, 2, 3, 4], [1, 2, 3, 4, 5], ["ash", "elm", "fir", "oak", "yew"], ["A", "B", "C", "D", "E"]],
}
TRUTHS = ["y_true", "actual", "gold", "True Label", "target", "label", "ground_truth", "obs", "y_test"]
PREDICTIONS = ["y_pred", "prediction", "Predicted Label", "pred", "y_hat", "predicted"]
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "tsv": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "txt": lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=","),
    "csv.gz": lambda frame, path: frame.reset_index(drop=True).to_csv(path),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "json": lambda frame, path: frame.to_json(path, orient="records"),
    "parquet": lambda frame, path: frame.to_parquet(path, index=False),
    "feather": lambda frame, path: frame.reset_index(drop=True).to_feather(path),
}


@dataclass
class Results:
    rng: np.random.Generator
    classes: np.ndarray  # in sorted order
    true: np.ndarray
    chances: list  # of two models

    @classmethod
    def random(cls, seed):
        rng = np.random.default_rng(seed)
        size, rows = rng.choice([2, 2, 3, 5]), rng.choice([40, 90, 300])
        true = rng.permutation(np.r_[np.arange(2 * size) % size, rng.choice(size, rows, p=rng.dirichlet([4] * size))])
        signal = rng.choice([0, 1.5, 1.5, 3]) * np.eye(size)[true]
        chances = [softmax(rng.normal(size=signal.shape) + signal, axis=1).round(6) for _ in "ab"]
        return cls(rng, np.array(VOCABULARIES[size][rng.integers(len(VOCABULARIES[size]))]), true, chances)

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def truth(self):
        return {self.pick(*TRUTHS): self.classes[self.true]}

    def predicted(self, model=0):
        return self.classes[self.chances[model].argmax(axis=1)]

    def prediction(self, model=0):
        return {self.pick(*PREDICTIONS): self.predicted(model)}

    def ids(self):
        numbers = np.random.default_rng(0).permutation(len(self.true))
        return self.pick(numbers, numbers * 7 + 1000, np.char.add("r", numbers.astype(str)))

    def decoys(self):
        rng, rows = self.rng, len(self.true)
        features = {
            "age": rng.integers(18, 90, rows),
            "credit_score": rng.integers(300, 850, rows),
            "is_gold": rng.integers(2, size=rows),
            "count": rng.poisson(3, rows),
            "ratio": rng.random(rows).round(3),
            "city": rng.choice(["Oslo", "São Paulo", "Rome, Italy"], rows),
            "previous": rng.permutation(self.classes[self.true]),
            "text": [f'row "{row}", with; marks' for row in rng.permutation(rows)],
            "weight": rng.normal(70, 9, rows).round(1),
            "is_correct": self.predicted() == self.classes[self.true],
        }
        return {name: features[name] for name in rng.choice(list(features), rng.integers(4), replace=False)}

    def write(self, columns, name="r", has_decoys=True, is_shuffled=True):
        frame = pd.DataFrame(columns)
        frame = frame.assign(**self.decoys()) if has_decoys else frame
        frame = frame.sample(frac=1, random_state=self.rng) if is_shuffled else frame
        ending = self.pick(*WRITERS)
        WRITERS[ending](frame.sample(frac=1, axis=1, random_state=self.rng), f"{name}.{ending}")
        return f"{name}.{ending}"

    def crosstab(self):
        return pd.crosstab(pd.Series(self.classes[self.true], name="actual"), pd.Series(self.predicted(), name="pred"))

    def lists(self, values):
        return [json.dumps(row) for row in values.tolist()]


def labels(r):
    return r.write(r.truth() | r.prediction()), {}


def score_per_class(r):
    name = r.pick("prob_{}", "{}_probability", "p_{}", "score_{}", "Probability ({})").format
    scores = dict(zip(map(name, r.classes), r.chances[0].T, strict=True))
    return r.write(r.truth() | scores | r.pick({}, r.prediction())), {}


def vectors(r):
    name, values = r.pick(("probs", r.chances[0]), ("logits", np.log(r.chances[0] + 1e-12)))
    return r.write(r.truth() | {name: r.lists(values)} | r.pick({}, r.prediction())), {}


def mappings(r):
    cells = [json.dumps(dict(zip(map(str, r.classes), row, strict=True))) for row in r.chances[0].tolist()]
    return r.write(r.truth() | {r.pick("scores", "prediction"): cells}), {}


def lone_score(r):
    own = r.chances[0][:, r.pick(0, 1)] if len(r.classes) == 2 else r.chances[0].max(axis=1)
    return r.write(r.truth() | r.prediction() | {r.pick("score", "probability", "y_prob"): own}), {}


def confidence(r):
    return r.write(r.truth() | r.prediction() | {r.pick("confidence", "score"): r.chances[0].max(axis=1)}), {}


def ranking(r):
    best = r.classes[np.argsort(-r.chances[0])[:, :2]].astype(str)
    return r.write(r.truth() | {"top2_labels": r.pick(r.lists(best), list(map("|".join, best)))}), {}


def one_hot(r):
    columns = {f"true_{label}": (r.true == code) * 1 for code, label in enumerate(r.classes)}
    return r.write(columns | {f"prob_{label}": r.chances[0][:, code] for code, label in enumerate(r.classes)}), {}


def side_by_side(r):
    name = r.pick("pred_{}", "{}_prediction").format
    return r.write(r.truth() | {name("forest"): r.predicted(0), name("linear"): r.predicted(1)}), {}


def stacked(r):
    shared, name = r.truth() | r.pick({}, {"id": r.ids()}), r.pick(*PREDICTIONS)
    frames = (pd.DataFrame(shared | {"model": own, name: r.predicted(i)}) for i, own in enumerate(["forest", "linear"]))
    return r.write(pd.concat(frames), has_decoys=False), {}


def file_per_model(r):
    shared = r.truth() | r.pick({}, {r.pick("id", "ticket"): r.ids()})
    return [r.write(shared | r.prediction(model), name) for model, name in enumerate(["forest", "linear"])], {}


def truth_file(r):
    ids, (own, other) = r.ids(), r.pick(("id", "id"), ("ticket", "ticket_no"), ("image", "name"), ("row_id", "Id"))
    return r.write({own: ids} | r.prediction()), {"truth_file": r.write({other: ids} | r.truth(), "t", False)}


def truth_file_in_order(r):
    results, truths = (r.write(*own, is_shuffled=False) for own in ((r.prediction(), "r"), (r.truth(), "t", False)))
    return results, {"truth_file": truths}


def with_training_rows(r):
    test = pd.DataFrame(r.truth() | {"y_pred": r.predicted(), "split": "test"})
    return r.write(pd.concat([test, test.assign(y_pred=test.iloc[:, 0], split="train")]), has_decoys=False), {}


def long_counts(r):
    counts = r.crosstab().stack().reset_index(name=r.pick("count", "n", "Freq", "cases", "total", "Anzahl", "size"))
    return r.write(r.pick(counts, counts[counts.iloc[:, -1] > 0]), has_decoys=False), {}


def matrix(r):
    counts = r.pick(r.crosstab(), r.crosstab().T)
    counts.sample(frac=1, random_state=r.rng).sample(frac=1, axis=1, random_state=r.rng).to_csv("r.csv")
    return "r.csv", {}


def wrapped_answers(r):
    wrappers = ["{}", "**{}**", "Answer: {}", '{{"label": "{}"}}', "{}.", "<answer>{}</answer>", "`{}`"]
    return r.write(r.truth() | {"response": [r.pick(*wrappers).format(own) for own in r.predicted()]}), {}


LAYOUTS = [
    *(labels, score_per_class, vectors, mappings, lone_score, confidence, ranking, one_hot, side_by_side, stacked),
    *(file_per_model, truth_file, truth_file_in_order, with_training_rows, long_counts, matrix, wrapped_answers),
]
SEEDS = 16


def plain(label):
    return {"True": "1", "False": "0"}.get(str(label), str(label))


def cells_of(report, model):
    confusion, names = model.confusion, list(map(plain, report.classes))
    cells = zip(confusion.actual, confusion.predicted, confusion.count, strict=True)
    return {(names[actual], names[predicted]): count for actual, predicted, count in cells if count}


def is_read(layout, seed):
    """Fails if it is read wrongly."""
    results = Results.random(seed)
    source, options = layout(results)
    try:
        report = reportgen.evaluate(source, **options).evaluation
    except reportgen.InputError:
        return False
    assert len(report.models) == 1 + (layout in (side_by_side, stacked, file_per_model))
    for model in report.models:
        own = int(model.name == "linear")
        pairs = zip(results.classes[results.true], results.predicted(own), strict=True)
        assert cells_of(report, model) == Counter((plain(a), plain(b)) for a, b in pairs)
        if "roc_auc" in model.metrics:
            areas = [roc_auc_score(results.true == code, column) for code, column in enumerate(results.chances[own].T)]
            assert model.metrics["roc_auc"].value == pytest.approx(np.mean(areas), abs=2e-3)
    Path("plan.toml").write_text(str(reportgen.plan(source, **options)), "utf-8")
    assert reportgen.evaluate(source, plan="plan.toml", **options).evaluation.models == report.models
    return True


@pytest.mark.parametrize("layout", LAYOUTS)
def test_read_right_or_refused(files, layout):
    first = SEEDS * LAYOUTS.index(layout)
    read = sum(is_read(layout, seed) for seed in range(first, first + SEEDS))
    assert read >= SEEDS * (0.2 if layout is long_counts else 0.75)  # counts under other names are asked about

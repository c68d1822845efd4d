"""Small results to test with, and short ways to read a report."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

import reportgen
from reportgen.render.page import Page
from reportgen.render.wording.verdict import verdict_of

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "sample_data"


def binary(rows=200, seed=0, prevalence=0.4, skill=1.5):
    """Calibrated scores."""
    rng = np.random.default_rng(seed)
    truth = (rng.random(rows) < prevalence).astype(int)
    score = expit(skill * (rng.normal(size=rows) + skill * (truth - 0.5)) + np.log(prevalence / (1 - prevalence)))
    return pd.DataFrame({"y_true": truth, "y_pred": (score >= 0.5).astype(int), "y_score": score})


def two_models(rows=300, seed=0, noise=1.0):
    frame = binary(rows, seed)
    other = expit(np.log(frame.y_score / (1 - frame.y_score)) + np.random.default_rng(seed + 1).normal(0, noise, rows))
    return pd.DataFrame({"y_true": frame.y_true, "prob_a": frame.y_score, "prob_b": other})


def multiclass(rows=200, classes=4, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.arange(rows) % classes)
    chances = softmax(1.5 * (rng.normal(size=(rows, classes)) + 1.5 * np.eye(classes)[truth]), axis=1)
    columns = {f"prob_{label}": chances[:, label] for label in range(classes)}
    return pd.DataFrame({"y_true": truth, "y_pred": chances.argmax(axis=1), **columns})


def table(tp, fn, fp, tn):
    cells = [("yes", "yes", tp), ("yes", "no", fn), ("no", "yes", fp), ("no", "no", tn)]
    return pd.DataFrame(cells, columns=["y_true", "y_pred", "count"])


def evaluation(source=None, **options):
    return reportgen.evaluate(source, **options).evaluation


def values(report, model=0):
    return {key: estimate.value for key, estimate in report.models[model].metrics.items()}


def verdict(source=None, **options):
    conclusion = verdict_of(Page(evaluation(source, **options)))
    return " ".join(map(str, [conclusion.headline, *conclusion.body]))


def notes(report):
    return " ".join(note.text for note in report.notes)


def flattened(content, skip=("sources", "notes", "arguments", "created", "name", "title"), path=""):
    """A report's figures by path, ready for pytest.approx."""
    if not isinstance(content, dict | list):
        return {path: content}
    items = content.items() if isinstance(content, dict) else enumerate(content)
    return {k: v for key, item in items if key not in skip for k, v in flattened(item, skip, f"{path}/{key}").items()}

"""Seeded result files for the benchmarks."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from scipy.special import expit, softmax


def binary(rows: int, seed: int = 0, scores: bool = True, models: int = 1) -> pd.DataFrame:
    """30% positives. Scores have every digit, so nearly all are different: the hardest case for a tally."""
    rng = np.random.default_rng(seed)
    truth = (rng.random(rows) < 0.3).astype(int)
    columns = {"y_true": truth}
    for model in range(models):
        suffix = f"_m{model}" * (models > 1)
        score = expit(rng.normal(size=rows) * 1.5 + (2.25 - model / 50) * (truth - 0.5) - 0.85)
        columns |= {f"y_pred{suffix}": (score >= 0.5).astype(int)} | ({f"y_score{suffix}": score} if scores else {})
    return pd.DataFrame(columns)


def multiclass(rows: int, classes: int, scores: bool = True) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    truth = rng.integers(classes, size=rows)
    if not scores:
        predicted = np.where(rng.random(rows) < 0.75, truth, rng.integers(classes, size=rows))
        return pd.DataFrame({"y_true": truth, "y_pred": predicted})
    logits = rng.normal(size=(rows, classes))
    logits[np.arange(rows), truth] += 2.5
    chances = softmax(2 * logits, axis=1)
    columns = {f"prob_{label}": chances[:, label] for label in range(classes)}
    return pd.DataFrame({"y_true": truth, "y_pred": chances.argmax(axis=1), **columns})


def structured(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    places = np.array([f"place {number}" for number in range(50)])[rng.integers(50, size=rows)]
    return binary(rows).assign(
        place=places, age=rng.normal(50, 15, rows), case=rng.integers(rows // 5, size=rows), w=rng.lognormal(size=rows)
    )


def wide(rows: int) -> pd.DataFrame:
    features = np.random.default_rng(1).normal(size=(rows, 200)).round(4)
    return pd.concat([pd.DataFrame(features).add_prefix("feature_"), binary(rows)], axis=1)


def multilabel(rows: int, labels: int = 20) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    truth = rng.random((rows, labels)) < np.geomspace(0.3, 0.01, labels)
    chances = expit(rng.normal(size=truth.shape) + 4 * truth - 3)
    sides = {"true": truth.astype(int), "prob": chances}
    return pd.DataFrame(
        {f"{role}_tag{label}": side[:, label] for role, side in sides.items() for label in range(labels)}
    )


def write(frame: pd.DataFrame, path: Path) -> None:
    writers: dict[str, Any] = {
        ".csv": lambda: pyarrow.csv.write_csv(pa.table(frame), path, pyarrow.csv.WriteOptions(quoting_style="none")),
        ".gz": lambda: frame.to_csv(path, index=False, compression={"method": "gzip", "compresslevel": 1}),
        ".parquet": lambda: frame.to_parquet(path),
        ".feather": lambda: frame.to_feather(path),
        ".jsonl": lambda: frame.to_json(path, orient="records", lines=True),
        ".json": lambda: frame.to_json(path, orient="records"),
        ".xlsx": lambda: frame.to_excel(path, index=False),
        ".npz": lambda: np.savez(path, **{name: frame[name].to_numpy() for name in frame}),
    }
    writers[path.suffix]()


def write_long_parquet(millions: int, path: Path) -> None:
    with pyarrow.parquet.ParquetWriter(path, pa.table(binary(1)).schema) as writer:
        for seed in range(millions):
            writer.write_table(pa.table(binary(1_000_000, seed)))

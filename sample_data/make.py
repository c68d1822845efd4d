"""Make the sample data: held-out predictions of real models.

Run from the checkout, with `pip install scikit-learn scikit-lego` (the latter ships the abalone data):

    python sample_data/make.py
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklego.datasets import load_abalone

HERE = Path(__file__).parent
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def logistic(**settings: Any) -> Any:
    return make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000, **settings))


def forest() -> Any:
    return RandomForestClassifier(random_state=0)


def held_out(model: Any, features: Any, truth: Any) -> pd.DataFrame:
    """Each row is predicted by the model of the fold that did not train on it."""
    classes = np.unique(truth)
    probabilities = cross_val_predict(model, features, truth, cv=FOLDS, method="predict_proba")
    labels = {"id": range(len(truth)), "y_true": truth, "y_pred": classes[probabilities.argmax(axis=1)]}
    return pd.DataFrame(labels | {f"prob_{label}": probabilities[:, i] for i, label in enumerate(classes)})


def save(results: pd.DataFrame, name: str, number_format: str) -> None:
    path = HERE / f"{name}.csv"
    path.parent.mkdir(exist_ok=True)
    results.to_csv(path, index=False, float_format=number_format, lineterminator="\n")


def breast_cancer() -> None:
    data = load_breast_cancer()
    for name, model in {"logistic": logistic(), "random forest": forest(), "naive Bayes": GaussianNB()}.items():
        results = held_out(model, data.data, data.target_names[data.target])
        save(results.drop(columns="prob_benign"), f"breast_cancer/{name}", "%.10g")


def digits() -> None:
    data = load_digits()
    for name, model in {"logistic": logistic(), "random forest": forest()}.items():
        save(held_out(model, data.data, data.target), f"digits/{name}", "%.3g")


def abalone() -> None:
    """Class weights make the model find old animals, at the price of a high error rate."""
    data = load_abalone(as_frame=True)
    truth = np.where(data.pop("rings") >= 15, "old", "young")
    results = held_out(logistic(class_weight="balanced"), pd.get_dummies(data), truth)
    fold = np.zeros(len(truth), int)
    for number, (_, rows) in enumerate(FOLDS.split(data, truth), 1):
        fold[rows] = number
    extra = {
        "fold": fold,
        "sex": data["sex"].map({"F": "female", "M": "male", "I": "infant"}),
        "length": data["length"],
    }
    save(results.drop(columns="prob_young").assign(**extra), "abalone/weighted logistic", "%.6g")


def abalone_costs() -> None:
    """Two models that are fitted on 40% of the animals. The rest are validation and test rows, half and half."""
    data = load_abalone(as_frame=True)
    truth = pd.Series(np.where(data.pop("rings") >= 15, "old", "young"))
    features = pd.get_dummies(data)
    train, rest = train_test_split(truth.index, train_size=0.4, stratify=truth, random_state=0)
    models = {"logistic": logistic(), "bayes": GaussianNB()}
    fitted = {name: model.fit(features.loc[train], truth[train]) for name, model in models.items()}
    for split, rows in zip(("validation", "test"), train_test_split(rest, test_size=0.5, random_state=0), strict=True):
        own = rows.sort_values()
        scores = {f"{name}_prob_old": model.predict_proba(features.loc[own])[:, 0] for name, model in fitted.items()}
        save(pd.DataFrame({"id": own, "y_true": truth[own], **scores}), f"abalone_costs/{split}", "%.6g")
    save(pd.DataFrame({"actual": ["old", "young"], "old": [0, 1], "young": [8, 0]}), "abalone_costs/costs", "%g")


def textbook() -> None:
    cells = [("yes", "yes", 35), ("yes", "no", 5), ("no", "yes", 10), ("no", "no", 50)]
    save(pd.DataFrame(cells, columns=["actual", "predicted", "count"]), "textbook/classifier", "%g")


if __name__ == "__main__":
    for make in (breast_cancer, digits, abalone, abalone_costs, textbook):
        make()

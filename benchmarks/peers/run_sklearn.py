"""A hand-written scikit-learn report: metrics and four plots in one HTML file. Usage: INPUT.csv OUT.html"""

import base64
import html
import io
import sys
from pathlib import Path

import matplotlib
import pandas as pd
from sklearn import metrics
from sklearn.calibration import CalibrationDisplay
from sklearn.preprocessing import label_binarize

matplotlib.use("Agg")
from matplotlib import pyplot

results = pd.read_csv(sys.argv[1])
truth, predicted = results.y_true, results.y_pred
classes = sorted(truth.unique())
figures = {"MCC": metrics.matthews_corrcoef(truth, predicted), "kappa": metrics.cohen_kappa_score(truth, predicted)}
curves = []
if "y_score" in results:
    labels = marks = truth == classes[-1]
    scores = results.y_score
    curves = [(classes[-1], marks, scores)]
elif any(name.startswith("prob_") for name in results):
    labels, marks = truth, label_binarize(truth, classes=classes)
    scores = results[[f"prob_{label}" for label in classes]].to_numpy()
    curves = [(label, marks[:, index], scores[:, index]) for index, label in enumerate(classes)]
if curves:
    figures |= {"ROC AUC": metrics.roc_auc_score(marks, scores), "AP": metrics.average_precision_score(marks, scores)}
    figures |= {"log loss": metrics.log_loss(labels, scores), "Brier": metrics.brier_score_loss(labels, scores)}

figure, axes = pyplot.subplots(2, 2, figsize=(12, 10))
readable = len(classes) <= 20
metrics.ConfusionMatrixDisplay.from_predictions(truth, predicted, ax=axes[0, 0], include_values=readable)
if not readable:
    axes[0, 0].set(xticks=[], yticks=[])
for label, is_member, score in curves:
    metrics.RocCurveDisplay.from_predictions(is_member, score, name=str(label), ax=axes[0, 1])
    metrics.PrecisionRecallDisplay.from_predictions(is_member, score, name=str(label), ax=axes[1, 0])
    CalibrationDisplay.from_predictions(is_member, score, n_bins=10, name=str(label), ax=axes[1, 1])
for panel in axes.flat:
    if not readable and panel.get_legend():
        panel.get_legend().remove()
figure.savefig(picture := io.BytesIO(), format="png")

table = html.escape(metrics.classification_report(truth, predicted, digits=4))
page = [
    f"<!doctype html><meta charset=utf-8><pre>{table}</pre>",
    pd.Series(figures).to_frame("value").to_html(),
    f"<img src='data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}'>",
]
Path(sys.argv[2]).write_text("".join(page), "utf-8")

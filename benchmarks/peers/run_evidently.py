"""Evidently's classification and dummy-quality presets, for a binary task. Usage: INPUT.csv OUT.html"""

import os
import sys

import pandas as pd

os.environ.update(DO_NOT_TRACK="1", EVIDENTLY_DISABLE_TELEMETRY="1", ITERATIVE_DO_NOT_TRACK="1")
from evidently import BinaryClassification, DataDefinition, Dataset, Report
from evidently.presets import ClassificationDummyQuality, ClassificationPreset

task = BinaryClassification(target="y_true", prediction_labels="y_pred", prediction_probas="y_score", pos_label=1)
data = Dataset.from_pandas(pd.read_csv(sys.argv[1]), data_definition=DataDefinition(classification=[task]))
Report([ClassificationPreset(), ClassificationDummyQuality()]).run(data).save_html(sys.argv[2])

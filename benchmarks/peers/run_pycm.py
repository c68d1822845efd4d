"""PyCM's HTML report, which has no use for scores. Usage: INPUT.csv OUT.html"""

import sys

import pandas as pd
from pycm import ConfusionMatrix

results = pd.read_csv(sys.argv[1], usecols=["y_true", "y_pred"])
saved = ConfusionMatrix(results.y_true.to_numpy(), results.y_pred.to_numpy()).save_html(
    sys.argv[2].removesuffix(".html")
)
sys.exit(0 if saved["Status"] else saved["Message"])

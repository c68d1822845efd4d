"""However the rows are cut into batches, the report is the same."""

import numpy as np
import pandas as pd
import pytest
from helpers import binary, evaluation, flattened, multiclass, notes, two_models, values
from hypothesis import given, settings
from hypothesis import strategies as st

import reportgen
from reportgen.analysis.tallies import tally
from reportgen.analysis.tallies.histogram import Histogram, onto_grid
from reportgen.loader.execute import batches


def reported(frame, batch_cells, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batches, "BATCH_CELLS", batch_cells)
        return flattened(reportgen.evaluate(frame, **options).to_dict())


@settings(max_examples=12)
@given(st.integers(0, 100), st.integers(8, 150), st.sampled_from([two_models, multiclass]), st.booleans())
def test_merged_tallies_equal_the_whole(seed, batch_cells, make, weighted):
    rng = np.random.default_rng(seed)
    frame = make(rows=90, seed=seed).assign(place=rng.choice(["x", "y"], 90), w=rng.lognormal(size=90))
    options = {
        "slice": "place",
        "metric": ["error_rate", "mcc", "roc_auc"][seed % 3],
        "weight": "w" if weighted else None,
    }
    assert reported(frame, batch_cells, **options) == pytest.approx(reported(frame, 10**6, **options), abs=1e-7)


@given(st.lists(st.integers(0, 9)), st.lists(st.integers(0, 9)))
def test_histograms_add_up(first, second):
    total = Histogram.of(np.array(first, float)) + Histogram.of(np.array(second, float))
    assert dict(zip(total.keys, total.weight, strict=True)) == pd.Series(first + second).value_counts().to_dict()


@given(st.lists(st.floats(-1e300, 1e300) | st.floats(0, 1), min_size=1))
def test_the_grid_rounds_down_keeps_order_and_is_stable(scores):
    scores = np.sort(scores)
    rounded = onto_grid(scores)
    assert (rounded <= scores).all()
    assert (rounded[1:] >= rounded[:-1]).all()
    assert (onto_grid(rounded) == rounded).all()


def test_binned_scores_stay_within_the_stated_bound(monkeypatch):
    frame = binary(30_000)
    exact = values(evaluation(frame))
    monkeypatch.setattr(tally, "EXACT_SCORES", 20_000)
    monkeypatch.setattr(tally, "EXACT_PER_CLASS", 1)
    binned = evaluation(frame)
    auc, precision = (float(text.split()[0].rstrip(".")) for text in notes(binned).split(" within ")[1:])
    assert 0 < abs(values(binned)["roc_auc"] - exact["roc_auc"]) <= auc < 1e-4
    assert abs(values(binned)["average_precision"] - exact["average_precision"]) <= precision < 1e-3
    assert values(binned)["accuracy"] == exact["accuracy"]
    assert reported(frame, 7000) == pytest.approx(reported(frame, 10**6), abs=1e-9)

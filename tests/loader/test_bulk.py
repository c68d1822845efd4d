"""Long inputs: in parts, streamed, and on a Dask cluster. All must give the numbers of a single piece."""

import socket
import sys

import dask.dataframe
import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from helpers import evaluation, flattened, multiclass, two_models, values

import reportgen
from reportgen import InputError, limits, passes
from reportgen.loader.execute import batches
from reportgen.loader.read import arrow, files, sample

ROWS = 3000
rng = np.random.default_rng(0)
EXTRAS = {
    "id": range(ROWS),
    "age": rng.normal(50, 9, ROWS),
    "w": rng.lognormal(size=ROWS),
    "text": 'a "b",\nc',
    "unused": 1.5,
}
# Sorted, so that the first parts show one class only.
FRAMES = {
    "pair": two_models(ROWS).sort_values("y_true").assign(**EXTRAS),
    "classes": multiclass(ROWS).sort_values("y_true").assign(**EXTRAS),
}
OPTIONS = {"slice": "age", "weight": "w", "show": "id"}
WRITERS = {
    "r.csv": lambda frame, path: frame.to_csv(path, index=False),
    "r.csv.gz": lambda frame, path: frame.to_csv(path, index=False, encoding="utf-16"),
    "r.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True, double_precision=15),
    "r.parquet": lambda frame, path: frame.to_parquet(path, row_group_size=350, index=False),
}


def figures(source, **options):
    return pytest.approx(flattened(reportgen.evaluate(source, **OPTIONS | options).to_dict()), abs=1e-7)


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 50_000)
    monkeypatch.setattr(arrow, "PART_ROWS", 300)
    monkeypatch.setattr(sample, "SAMPLED_CELLS", 1000)


@pytest.fixture
def streams(small_parts, monkeypatch):
    """Makes inputs stream, and counts the passes over them."""
    monkeypatch.setattr(limits, "HELD_ROWS", 500)
    total, calls = batches.Streamed.total, []
    monkeypatch.setattr(batches.Streamed, "total", lambda *arguments: calls.append(1) or total(*arguments))
    return calls


@pytest.fixture(scope="module")
def expected():
    return {name: figures(frame.reset_index(drop=True)).expected for name, frame in FRAMES.items()}


@pytest.mark.parametrize("kind", FRAMES)
@pytest.mark.parametrize("name", WRITERS)
def test_streaming(streams, expected, tmp_path, kind, name):
    WRITERS[name](FRAMES[kind], tmp_path / name)
    assert figures(tmp_path / name) == expected[kind]
    assert len(streams) == 2


@pytest.mark.parametrize("name", WRITERS)
def test_parts_that_are_held(small_parts, expected, tmp_path, name):
    WRITERS[name](FRAMES["pair"], tmp_path / name)
    assert figures(tmp_path / name) == expected["pair"]


@pytest.mark.parametrize("change", [{"prob_a": 7.5}, {"y_true": None}, {"prob_b": None}, {"model": "other"}], ids=str)
def test_what_only_a_late_row_shows_still_counts(streams, tmp_path, change):
    frame = FRAMES["pair"].assign(model="one").astype({"y_true": "Int64"}).reset_index(drop=True)
    frame.loc[2777, list(change)] = list(change.values())
    frame.to_csv(tmp_path / "r.csv", index=False)
    assert figures(tmp_path / "r.csv") == figures(frame).expected


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda f: f.assign(y_pred=f.y_pred.map("LABEL_{}".format)),
        lambda f: f.assign(y_pred=[f"{label}|{(label + 1) % 4}" for label in f.y_pred]),
        lambda f: pd.get_dummies(f, columns=["y_true"], dtype=int),
    ],
    ids=["numbered", "ranked", "one-hot"],
)
def test_labels_in_any_form_stream(streams, tmp_path, rewrite):
    frame = multiclass(3000)
    rewrite(frame).to_csv(tmp_path / "r.csv", index=False)
    assert values(evaluation(tmp_path / "r.csv")) == pytest.approx(values(evaluation(frame)))
    assert streams


@pytest.mark.parametrize("index", [range(ROWS), range(ROWS, 0, -1), range(0, 2 * ROWS, 2)], ids=str)
def test_a_stream_has_the_fingerprint_of_its_index(streams, tmp_path, index):
    frame = multiclass(ROWS).set_axis(index)
    frame.to_csv(tmp_path / "r.csv")
    assert evaluation(tmp_path / "r.csv").test_set == evaluation(frame).test_set
    assert streams


def test_a_stream_sees_groups_and_training_rows_that_its_first_rows_lack(streams, tmp_path):
    frame = multiclass(ROWS)
    frame.assign(patient_id=np.arange(ROWS) % 1500).to_csv(tmp_path / "r.csv", index=False)
    with pytest.raises(InputError, match="--group"):
        evaluation(tmp_path / "r.csv")
    for split in (["test"] * 2500 + ["train"] * 500, ["train", "test"] * 1500, ["train"] * 2500 + ["test"] * 500):
        frame.assign(split=split).to_csv(tmp_path / "r.csv", index=False)
        expected = values(evaluation(frame[np.equal(split, "test")]))
        assert values(evaluation(tmp_path / "r.csv")) == pytest.approx(expected)


def test_a_part_with_no_true_label_adds_nothing(streams, tmp_path):
    frame = FRAMES["pair"].astype({"y_true": "Int64"}).reset_index(drop=True)
    frame.loc[1000:2000, "y_true"] = None
    WRITERS["r.parquet"](frame, tmp_path / "r.parquet")
    assert figures(tmp_path / "r.parquet") == figures(frame).expected


def test_a_late_fault_is_found_with_its_row(streams, tmp_path):
    frame = FRAMES["pair"].astype({"prob_a": object}).reset_index(drop=True)
    frame.loc[2777, "prob_a"] = "0.5 or so"
    frame.to_csv(tmp_path / "r.csv", index=False)
    with pytest.raises(InputError, match="row 2,778"):
        figures(tmp_path / "r.csv")


def test_stacked_models_are_not_pooled_by_a_stream(streams, tmp_path):
    pd.concat([FRAMES["classes"]] * 2).to_csv(tmp_path / "r.csv", index=False)
    with pytest.raises(InputError, match="occurs 2 times"):
        figures(tmp_path / "r.csv")


@pytest.fixture(scope="module")
def cluster():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **settings) as started:
        yield started


@pytest.mark.parametrize(("kind", "name"), [("pair", "r.csv"), ("classes", "r.parquet")])
def test_a_cluster_reads_files(small_parts, cluster, expected, tmp_path, kind, name):
    WRITERS[name](FRAMES[kind], tmp_path / name)
    assert figures(tmp_path / name, scheduler=cluster.scheduler_address) == expected[kind]


@pytest.mark.parametrize("partitions", [1, 7])
def test_a_dask_frame_in_any_partitioning(cluster, expected, partitions):
    frame = dask.dataframe.from_pandas(FRAMES["pair"].reset_index(drop=True), npartitions=partitions)
    assert figures(frame, scheduler=cluster.scheduler_address) == expected["pair"]
    assert figures(frame) == expected["pair"]


def test_a_worker_that_stops_mid_run_changes_nothing(cluster, expected, tmp_path):
    marker = tmp_path / "stopped"

    def stop_once(part):
        import os

        if len(part) and part.index[0] > ROWS / 2 and not marker.exists():
            marker.touch()
            os._exit(1)
        return part

    frame = dask.dataframe.from_pandas(FRAMES["pair"].reset_index(drop=True), npartitions=8)
    assert (
        figures(frame.map_partitions(stop_once, meta=frame._meta), scheduler=cluster.scheduler_address)
        == expected["pair"]
    )
    assert marker.exists()


def test_what_needs_all_rows_is_refused_by_name(small_parts, cluster, tmp_path):
    WRITERS["r.csv"](FRAMES["pair"], tmp_path / "r.csv")
    with pytest.raises(InputError, match="cannot handle --group"):
        figures(tmp_path / "r.csv", group="id", scheduler=cluster.scheduler_address)


def test_an_unreachable_scheduler(monkeypatch):
    monkeypatch.setattr(passes, "CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:  # bound but not listening, so it refuses
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="Cannot reach"):
            figures(FRAMES["pair"], scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")


def test_a_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"\[dask\]"):
        figures(FRAMES["pair"], scheduler="local")


@pytest.mark.parametrize("kind", ["mappings", "one order", "an order per row"])
def test_scores_that_name_their_classes_in_a_long_file(streams, tmp_path, kind):
    frame = multiclass(1500, 3)
    names, scores = np.array(["ash", "elm", "oak"]), frame.filter(like="prob").to_numpy()
    order = np.argsort(-scores) if kind == "an order per row" else np.tile([2, 0, 1], (len(frame), 1))
    columns = {"classes": names[order].tolist(), "probs": np.take_along_axis(scores, order, 1).tolist()}
    if kind == "mappings":
        columns = {"probs": [dict(zip(*row, strict=True)) for row in zip(*columns.values(), strict=True)]}
    pd.DataFrame({"y_true": names[frame.y_true], **columns}).to_csv(tmp_path / "r.csv", index=False)
    assert values(evaluation(tmp_path / "r.csv")) == pytest.approx(values(evaluation(frame)))

"""Files that the real tools wrote."""

import datetime
import decimal
import json
import subprocess
import sys
import uuid
import zipfile
from pathlib import Path

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest
from helpers import ROOT, binary, evaluation, values
from odf import opendocument, table, text
from sklearn import metrics as sk

from reportgen import InputError

TOOLS = ROOT / "tests/fixtures/tools"
CLEAN = binary(60).round(3).assign(region=["north", "south", "a/b c"] * 20)
EXPECTED = values(evaluation(CLEAN))


@pytest.mark.parametrize("path", [p for p in sorted(TOOLS.iterdir()) if p.name != "make.py"], ids=lambda p: p.name)
def test_spark_and_r(path):
    rows = pd.read_csv(TOOLS / "rows.csv")
    report = evaluation(path, matrix_rows="actual" if path.name == "table.txt" else None)
    assert (report.n, values(report)["recall"]) == (24, sk.recall_score(rows.label, rows.prediction))
    assert values(report)["precision"] == pytest.approx(sk.precision_score(rows.label, rows.prediction))
    if path.name not in ("table.txt", "as-data-frame.csv", "spark-counts"):
        assert values(report)["roc_auc"] == pytest.approx(sk.roc_auc_score(rows.label, rows.probability))


def test_sparks_partitions_are_a_column():
    (model,) = evaluation(TOOLS / "spark-parquet", slice="region").models
    assert {own.value: own.n for own in model.slices} == {"north": 8, "south": 8, "(blank)": 8}


@pytest.mark.parametrize(
    "how",
    [
        "FORMAT parquet, PARTITION_BY region",
        "FORMAT parquet, PARTITION_BY (y_true, region), FILENAME_PATTERN 'data_{uuid}'",
        "FORMAT csv, PARTITION_BY region",
        "FORMAT csv, PARTITION_BY y_pred, COMPRESSION gzip",
        "FORMAT json, PER_THREAD_OUTPUT",
    ],
)
def test_duckdb(files, how):
    duckdb.from_df(CLEAN).query("results", f"COPY results TO 'out' ({how})")
    report = evaluation("out", slice="region")
    assert values(report) == pytest.approx(EXPECTED)
    assert {own.value for own in report.models[0].slices} == set(CLEAN.region)


def test_the_parts_of_dask(files):
    dd.from_pandas(CLEAN, npartitions=3).to_csv("out", index=False)
    assert values(evaluation("out")) == pytest.approx(EXPECTED)


def test_a_missing_shard_stops_the_run(files):
    files({f"out/test-0000{part}-of-00003.csv": CLEAN for part in (0, 2)})
    with pytest.raises(InputError, match="2 of its 3 parts"):
        evaluation("out")


def test_names_beside_numbers_take_the_order_of_the_classes():
    frame = pd.DataFrame({"label": CLEAN.y_true, "prediction": CLEAN.y_pred.map({0: "spam", 1: "ham"})})
    with pytest.raises(InputError, match="--classes"):
        evaluation(frame)
    assert values(evaluation(frame, classes=["spam", "ham"], positive="ham"))["recall"] == EXPECTED["recall"]


@pytest.mark.parametrize("kind", ["parquet", "csv", "ndjson", "ipc"])
def test_polars(files, kind):
    frame = pl.from_pandas(CLEAN).with_columns(pl.col("y_true").cast(str).cast(pl.Categorical))
    getattr(frame, f"write_{kind}")(f"r.{kind}")
    getattr(frame.lazy(), f"sink_{kind}")(pl.PartitionBy("out", key="region"), mkdir=True)
    for source in (f"r.{kind}", "out", frame):
        assert values(evaluation(source, slice="region")) == pytest.approx(EXPECTED)


NUMBERS = range(len(CLEAN))
ARROW_IDS = {
    "uuid": pa.array([uuid.UUID(int=n).bytes for n in NUMBERS], pa.uuid()),
    "bytes": pa.array([bytes([255, n]) for n in NUMBERS]),
    "decimal": pa.array([decimal.Decimal(10**30 + n) for n in NUMBERS]),
    "unsigned": pa.array([2**64 - 1 - n for n in NUMBERS], pa.uint64()),
    "view": pa.array(map(str, NUMBERS), pa.string_view()),
    "time": pa.array([datetime.datetime(2027, 1, 1, 0, n, tzinfo=datetime.UTC) for n in NUMBERS]),
    "duration": pa.array([datetime.timedelta(n) for n in NUMBERS]),
    "list": pa.array([[str(n), "x"] for n in NUMBERS]),
    "map": pa.array([[("key", n)] for n in NUMBERS], pa.map_(pa.string(), pa.int8())),
    "json": pa.array([f'{{"n": {n}}}' for n in NUMBERS], pa.json_()),
}


@pytest.mark.parametrize("ids", ARROW_IDS.values(), ids=ARROW_IDS)
def test_ids_of_any_arrow_type_join(files, ids):
    backwards = pa.array(ids.to_pylist()[::-1], ids.type)
    pyarrow.parquet.write_table(pa.table({"id": ids, "y_score": CLEAN.y_score}), "r.parquet")
    pyarrow.parquet.write_table(pa.table({"id": backwards, "y_true": CLEAN.y_true[::-1]}), "t.parquet")
    assert values(evaluation("r.parquet", truth_file="t.parquet")) == pytest.approx(EXPECTED)


@pytest.mark.parametrize(
    "kind", [pa.bool_(), pa.float16(), pa.decimal128(22, 2), pa.string_view(), pa.large_string(), pa.uint8()], ids=str
)
def test_labels_of_any_arrow_type(files, kind):
    arrow = pa.table({name: pa.array(CLEAN[name]).cast(kind) for name in ("y_true", "y_pred")})
    pyarrow.parquet.write_table(arrow, "r.parquet")
    assert values(evaluation("r.parquet"))["mcc"] == values(evaluation(arrow))["mcc"] == EXPECTED["mcc"]


def test_periods_and_intervals_of_pandas_are_slices(files):
    months = pd.period_range("2027-01", periods=3, freq="M").repeat(20)
    CLEAN.assign(month=months, band=pd.IntervalIndex.from_breaks([-1, 29, 59]).repeat(30)).to_parquet("r.parquet")
    slices = evaluation("r.parquet", slice=["month", "band"]).models[0].slices
    assert {own.value for own in slices} == {"2027-01", "2027-02", "2027-03", "(-1, 29]", "(29, 59]"}


@pytest.mark.parametrize("name", ["r.xlsx", "r.ods"])
def test_merged_cells(files, name):
    frame = pd.DataFrame({"actual": ["no", "no", "yes", "yes"], "pred": ["no", "yes"] * 2, "count": [50, 10, 5, 35]})
    frame.set_index(["actual", "pred"]).to_excel(name, merge_cells=True)
    assert (evaluation(name).n, values(evaluation(name))["recall"]) == (100, 35 / 40)


@pytest.mark.parametrize("lines", [False, True])
def test_json_in_a_zip(files, lines):
    with zipfile.ZipFile("r.zip", "w") as archive:
        archive.writestr("results.json", CLEAN.to_json(orient="records", lines=lines))
    assert values(evaluation("r.zip")) == pytest.approx(EXPECTED)


MATRIX = np.array([[50, 10, 0], [5, 135, 1], [2, 0, 7]])


@pytest.mark.parametrize(
    "printed",
    [
        str(MATRIX),
        repr(MATRIX.astype(np.int32)),
        str(MATRIX * 1.0),
        str(MATRIX.tolist()),
        f"Confusion matrix:\n{MATRIX}\nAccuracy: 0.91\n",
        "tensor([[ 50,  10,   0],\n        [  5, 135,   1],\n        [  2,   0,   7]], device='cuda:0')",
    ],
)
def test_printed_matrices(files, printed):
    report = evaluation(files({"m.txt": printed}), matrix_rows="actual")
    assert (report.class_counts, values(report)["accuracy"]) == ([60, 141, 9], 192 / 210)
    with pytest.raises(InputError, match="--matrix-rows actual"):
        evaluation("m.txt")


def test_an_arff_file_with_dates_and_sparse_rows(files):
    header = "@relation r\n@attribute day date 'yyyy-MM-dd'\n@attribute actual {no,yes}\n@attribute pred {no,yes}\n"
    rows = "@data\n2027-01-01,yes,yes\n% a comment\n{0 2027-01-02,1 yes}\n{0 2027-01-03}\n?,no,no\n"
    assert values(evaluation(files({"r.arff": header + rows})))["accuracy"] == 3 / 4


def test_the_folds_of_tidymodels():
    frame = pd.DataFrame({"id": np.repeat(["Fold1", "Fold2", "Fold3"], 20), ".row": range(1, 61)})
    frame = frame.assign(**{".pred_1": CLEAN.y_score, ".pred_0": 1 - CLEAN.y_score, "truth": CLEAN.y_true})
    assert [own.n for own in evaluation(frame.assign(**{".config": "pre0_mod0"})).models[0].folds] == [20] * 3


@pytest.mark.parametrize("threshold", [0.2, 0.5, 0.7])
@pytest.mark.parametrize("scale", [1, 100])
def test_pycaret_scores_the_predicted_label_at_any_threshold(threshold, scale):
    predicted = (CLEAN.y_score >= threshold) * 1
    columns = {
        "prediction_label": predicted,
        "prediction_score": scale * CLEAN.y_score.where(predicted == 1, 1 - CLEAN.y_score),
    }
    assert values(evaluation(pd.DataFrame({"target": CLEAN.y_true} | columns)))["roc_auc"] == EXPECTED["roc_auc"]


def open_ended_keys():
    words = ({f"word{row * 9 + n}": n for n in range(9)} for row in range(40_000))
    return ({"label": row % 2, "pred": row % 3 % 2, "words": own} for row, own in enumerate(words))


def top_k_lists():
    best = (
        [{"label": f"c{(row * 3 + n) % 20_000}", "score": 0.5 / (n + 1) ** 2} for n in range(4)]
        for row in range(40_000)
    )
    return ({"label": f"c{row * 3 % 200}", "prediction": own} for row, own in enumerate(best))


def write_far_cell(path):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="results")
    for rows, columns, content in [(1, 1, "y_true"), (1_000_000, 1, None), (1, 1000, None)]:
        sheet.addElement(row := table.TableRow(numberrowsrepeated=rows))
        row.addElement(cell := table.TableCell(numbercolumnsrepeated=columns))
        if content:
            cell.addElement(text.P(text=content))
    row.addElement(cell := table.TableCell(valuetype="float", value=1))
    book.spreadsheet.addElement(sheet)
    book.save(path)


PEAK = """
import re, sys, reportgen
try:
    print(reportgen.plan(sys.argv[1]).version)
except reportgen.InputError as error:
    print(error)
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(("make", "outcome"), [(open_ended_keys, "1"), (top_k_lists, "1"), (None, "the limit")])
def test_memory_follows_the_columns_in_use(files, make, outcome):
    path = Path("r.jsonl" if make else "r.ods")
    path.write_text("\n".join(map(json.dumps, make()))) if make else write_far_cell(path)
    *said, kibibytes = subprocess.check_output([sys.executable, "-c", PEAK, path], text=True).splitlines()
    assert outcome in said[0]
    assert int(kibibytes) < 600 * 1024

"""One result, saved every way, gives the same numbers; a damaged file gives a report or a message."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import binary, evaluation, notes, values
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen import InputError, limits

CLEAN = binary(40).round(3)
EXPECTED = values(evaluation(CLEAN))
HEADERS = [
    ("y_true", "y_pred", "y_score"),
    ("Actual", "Predicted", "Probability"),
    ("TRUE LABEL", "predictedLabel", "Predicted Probability"),
    ("ground-truth", "prediction", "proba"),
]
SPELLINGS = [  # of the truth, then of the predictions
    (("0", "1"), ("0.0", "+1")),
    (("False", "True"), ("0", "1")),
    (("No", "Yes"), ("no ", "YES")),
    (("-1", "1"), ("-1.0", "1.0")),
    (("bénin", "sévère"), ("bénin", "SÉVÈRE")),
    (("NA", "EU"), ("NA", "EU")),
    (("007", "07"), ("007", "07")),
]


def arff(frame):
    attributes = "".join(f"@attribute '{name}' string\n" for name in frame)
    rows = frame.to_csv(index=False, header=False, quoting=csv.QUOTE_ALL, doublequote=False, escapechar="\\")
    return f"@relation r\n{attributes}@data\n{rows}".encode()


def through(write):
    def save(frame):
        write(frame, buffer := io.BytesIO())
        return buffer.getvalue()

    return save


def zipped(frame, buffer):
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("r.csv", frame.to_csv(index=False))


FORMATS = {
    "r.csv": lambda f: f.to_csv().encode(),
    "r.tsv": lambda f: f.to_csv(sep="\t", index=False).encode(),
    "r.csv.gz": lambda f: gzip.compress(f.to_csv(index=False).encode(), mtime=0),
    "r.csv.bz2": lambda f: bz2.compress(f.to_csv(index=False).encode()),
    "r.csv.xz": lambda f: lzma.compress(f.to_csv(index=False).encode()),
    "r.zip": through(zipped),
    "r.parquet": through(pd.DataFrame.to_parquet),
    "r.feather": through(pd.DataFrame.to_feather),
    "r.xlsx": through(lambda f, buffer: f.to_excel(buffer, index=False, startrow=2, startcol=1)),
    "r.npz": through(lambda f, buffer: np.savez(buffer, **{name: np.array(f[name].tolist()) for name in f})),
    "r.jsonl": lambda f: f.to_json(orient="records", lines=True).encode(),
    "r.arff": arff,
    **{
        f"{o}.json": lambda f, o=o: f.to_json(orient=o).encode()
        for o in ("records", "columns", "index", "split", "table")
    },
    "lists.json": lambda f: json.dumps(f.to_dict("list")).encode(),
}


@st.composite
def respelled(draw):
    (true, predicted), header = draw(st.sampled_from(SPELLINGS)), draw(st.sampled_from(HEADERS))
    frame = CLEAN.assign(y_true=np.take(true, CLEAN.y_true), y_pred=np.take(predicted, CLEAN.y_pred))
    frame = frame.set_axis(header, axis=1).assign(remark='a, "b"; c')
    return frame[draw(st.permutations(list(frame)))]


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=4)
@given(frame=respelled())
def test_every_format(files, name, frame):
    assert values(evaluation(files({name: FORMATS[name](frame)}))) == pytest.approx(EXPECTED)


@settings(max_examples=120)
@given(
    frame=respelled(),
    delimiter=st.sampled_from(",;\t| "),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    number=st.sampled_from(
        [str, lambda p: str(p).replace(".", ","), lambda p: f"{100 * p:.1f}%", lambda p: f"{p:.3e}"]
    ),
    above=st.sampled_from([[], ["Results of the run"], ["# made on Monday", ""]]),
    inside=st.sampled_from([None, "", "header"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_every_dialect(files, frame, delimiter, encoding, line_end, number, above, inside, quoting):
    frame = frame.apply(lambda column: column.map(number) if column.dtype == float else column)
    lines = frame.to_csv(sep=delimiter, index=False, quoting=quoting).splitlines()
    if inside is not None:
        lines.insert(20, inside and lines[0])
    text = line_end.join([*above, *lines, "", ""])
    assert values(evaluation(files({"r.csv": text.encode(encoding)}))) == pytest.approx(EXPECTED)


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=15)
@given(seed=st.integers(0, 10**6))
def test_a_damaged_file_gives_a_report_or_a_message(files, name, seed):
    rng, data = np.random.default_rng(seed), bytearray(FORMATS[name](CLEAN))
    for start in rng.integers(len(data), size=rng.integers(1, 4)):
        data[start : start + rng.choice([0, 1, 20, len(data)])] = rng.bytes(rng.choice([0, 1, 8]))
    try:
        assert evaluation(files({name: bytes(data)})).n > 0
    except InputError as error:
        assert "Traceback" not in str(error)


def test_a_folder_of_parquet_parts_is_one_table(files):
    files({"t/part-0.parquet": FORMATS["r.parquet"](CLEAN[:15]), "t/_SUCCESS": ""})
    CLEAN[15:].to_parquet("t/part-1.parquet")
    assert values(evaluation("t")) == pytest.approx(EXPECTED)
    pd.concat([CLEAN.assign(model=name) for name in "ab"], ignore_index=True).to_parquet("both", partition_cols="model")
    assert [model.name for model in evaluation("both").models] == ["a", "b"]


def test_a_total_row_is_no_class(files):
    report = evaluation(files({"r.csv": CLEAN.to_csv() + "Total,16,14,15.2\n"}))
    assert values(report) == pytest.approx(EXPECTED)
    assert "“Total”, left out" in notes(report)


def test_row_names_as_r_writes_them(files):
    rows = "".join(f'"{i}" {row.y_true} {row.y_pred} {row.y_score}\n' for i, row in enumerate(CLEAN.itertuples()))
    assert values(evaluation(files({"r.txt": f'"obs" "pred" "prob"\n{rows}'}))) == pytest.approx(EXPECTED)


def test_a_workbook_with_two_sheets_of_results_asks(files):
    files({"x": ""})
    with pd.ExcelWriter("r.xlsx") as book:
        for sheet in ("old", "new"):
            CLEAN.to_excel(book, sheet_name=sheet)
    with pytest.raises(InputError, match="--sheet"):
        evaluation("r.xlsx")
    assert values(evaluation("r.xlsx", sheet="new")) == pytest.approx(EXPECTED)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("r.csv", "", "r.csv is empty"),
        ("r.csv", "y_true,y_pred\n", "no rows"),
        ("r.csv", bytes(range(256)) * 9, "binary"),
        ("r.csv", "y_true,y_pred,y_pred\n1,1,0\n", "duplicate column names"),
        ("r.csv", "y_true,y_pred,score\n1,1,0.9\n\n1,0,0,4\n0,0,0.1\n", "line 4: 4 fields"),
        ("r.csv", "y_true,y_pred,score\n1,1,0,9\n0,0,0,4\n1,0,0,1\n", "line 2: 4 fields"),
        ("r.csv", "y_true,y_pred,score\n1,1,0.9\n0,0,0.2\n1,", "line 4.*\n.*cut short"),
        ("r.csv", 'y_true,y_pred,text\n1,1,a\n0,0,"b\n1,0,c\n0,1,d\n', "never closed"),
        ("r.csv", "y_true,y_score\n1,0.9\n0,about 0.2\n", "row 2: “about 0.2”"),
        ("r.csv.gz", FORMATS["r.csv.gz"](CLEAN)[:-30], "cut short"),
        ("r.parquet", FORMATS["r.parquet"](CLEAN)[:-30], "damaged"),
        ("r.jsonl", '{"label": 1, "pred": 1}\n{"label": 0, "pred": 1}\n{"label": 0, "pr', "line 3"),
        ("r.json", "[" * 100_000, "nests deeper"),
        ("r.pkl", b"anything", "pickle"),
        ("r.npy", through(lambda f, buffer: np.save(buffer, np.array([{}, 1], object)))(None), "pickle"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_bad_files_are_named(files, name, content, message):
    with pytest.raises(InputError, match=message):
        evaluation(files({name: content}))


def test_a_missing_file_gets_the_nearest_name(files):
    files({"results.csv": CLEAN})
    with pytest.raises(InputError, match=r"“results\.csv”"):
        evaluation(Path("reslts.csv"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("r.csv", lambda: "y_true,y_pred\n" + "".join(f"c{i},c{i}\n" for i in range(25_001)), "25,000 classes"),
        (
            "r.csv",
            lambda: "model,y_true,y_pred\n" + "".join(f"m{i},0,0\nm{i},1,1\n" for i in range(101)),
            "limit is 100",
        ),
        ("r.csv", lambda: f"y_true,y_pred,text\n1,1,{'x' * (limits.LINE_BYTES + 9)}\n0,0,y\n", "4 MiB"),
        ("r.csv.gz", lambda: gzip.compress(b"y_true,y_pred\n" + b"1" * 2**25, 1), "4 MiB"),
        ("r.json.gz", lambda: gzip.compress(b"[" + b" " * (limits.UNPACKED_BYTES + 9), 1), "128 MiB"),
    ],
)
def test_limits(files, name, content, message):
    with pytest.raises(InputError, match=message):
        evaluation(files({name: content()}))


def test_a_far_off_cell_is_refused_unless_it_is_only_formatted(tmp_path):
    with pd.ExcelWriter(tmp_path / "r.xlsx", engine="openpyxl") as writer:
        CLEAN.to_excel(writer, index=False)
        writer.book.active["CV900000"].number_format = "0.0"
    assert values(evaluation(tmp_path / "r.xlsx")) == pytest.approx(EXPECTED)
    writer.book.active["CV900000"] = "x"
    writer.book.save(tmp_path / "r.xlsx")
    with pytest.raises(InputError, match="stray cell"):
        evaluation(tmp_path / "r.xlsx")

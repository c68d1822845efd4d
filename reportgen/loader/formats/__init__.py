"""From a file to a table. To add a format, write its reader and list its endings here."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from reportgen.errors import InputError
from reportgen.loader.formats import arff, arrays, delimited, json_text, numpy_files, workbook
from reportgen.loader.formats.files import COMPRESSIONS, File
from reportgen.loader.formats.parts import Parts
from reportgen.loader.tables.table import Table
from reportgen.options import Options

Reader = Callable[[File, Options], Table | Parts]

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
READERS: dict[str, Reader] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv", ".txt", ".dat"], delimited.read),
    **dict.fromkeys([".parquet", ".pq"], arrays.read_parquet),
    **dict.fromkeys([".feather", ".arrow", ".ipc"], arrays.read_feather),
    **dict.fromkeys([".npy", ".npz"], numpy_files.read),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], json_text.read),
    **dict.fromkeys(WORKBOOKS, workbook.read),
    ".arff": arff.read,
}
PICKLES = (".pkl", ".pickle", ".joblib", ".pt", ".pth")


def split_name(path: Path) -> tuple[str, str]:
    """The stem and the ending that tells the format: "a.csv.gz" gives "a" and ".csv"."""
    name = Path(path.stem if path.suffix.lower() in COMPRESSIONS else path.name)
    ending = name.suffix.lower()
    return (name.stem, ending) if ending in READERS or ending in PICKLES else (name.name, "")


def open_table(file: File, options: Options) -> Table | Parts:
    ending = split_name(file.path)[1]
    if ending in PICKLES:
        raise pickle_refusal(file)
    reader = arrays.read_parquet if file.path.is_dir() else READERS.get(ending, delimited.read)
    with file.reading():
        if file.path.is_file() and not file.path.stat().st_size:
            raise file.empty()
        return reader(file, options)


def pickle_refusal(file: File) -> InputError:
    return InputError(
        f"{file.name} is a pickle. Opening one can run code, so reportgen never does.",
        "Save the results as CSV or Parquet, or pass them to reportgen.evaluate in Python.",
    )


def sha256(path: Path) -> str | None:
    """Of a file, or of a folder's files one after another. A pipe cannot be read twice."""
    if not (path.is_file() or path.is_dir()):
        return None
    digest = hashlib.sha256()
    for part in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if part.is_file():
            with part.open("rb") as stream:
                hashlib.file_digest(stream, lambda: digest)
    return digest.hexdigest()

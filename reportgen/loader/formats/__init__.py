"""From a file to a table. To add a format, write its reader and list its endings here."""

import hashlib
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa

from reportgen.errors import InputError
from reportgen.loader.formats import arrays, delimited, records, workbook
from reportgen.loader.formats.files import COMPRESSIONS, File
from reportgen.loader.table import Table
from reportgen.options import Options

Reader = Callable[[File, Options], Table]

READERS: dict[str, Reader] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv", ".txt", ".dat"], delimited.read),
    **dict.fromkeys([".parquet", ".pq"], arrays.read_parquet),
    **dict.fromkeys([".feather", ".arrow", ".ipc"], arrays.read_feather),
    **dict.fromkeys([".npy", ".npz"], arrays.read_numpy),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], records.read_json),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], workbook.read),
    ".arff": records.read_arff,
}
PICKLES = (".pkl", ".pickle", ".joblib", ".pt", ".pth")


def split_name(path: Path) -> tuple[str, str]:
    """The stem and the ending that tells the format: "a.csv.gz" gives "a" and ".csv"."""
    name = Path(path.stem if path.suffix.lower() in COMPRESSIONS else path.name)
    ending = name.suffix.lower()
    return (name.stem, ending) if ending in READERS or ending in PICKLES else (name.name, "")


def read_table(file: File, options: Options) -> Table:
    ending = split_name(file.path)[1]
    if ending in PICKLES:
        raise InputError(
            f"{file.name} is a pickle. Opening one can run code, so reportgen never does.",
            "Save the results as CSV or Parquet, or pass them to reportgen.evaluate in Python.",
        )
    reader = arrays.read_parquet if file.path.is_dir() else READERS.get(ending, delimited.read)
    try:
        if file.path.is_file() and not file.path.stat().st_size:
            raise InputError(f"{file.name} is empty.", "Check that the run which writes it has finished.")
        return reader(file, options)
    except InputError:
        raise
    except PermissionError:
        raise InputError(f"{file.name} cannot be opened: permission denied.") from None
    except MemoryError:
        raise
    except (OSError, EOFError, ValueError, pa.ArrowException, zipfile.BadZipFile, zlib.error) as error:
        raise file.damaged(error) from None


def sha256(path: Path) -> str:
    """Of a file, or of a folder's files one after another."""
    digest = hashlib.sha256()
    for part in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if part.is_file():
            with part.open("rb") as stream:
                hashlib.file_digest(stream, lambda: digest)
    return digest.hexdigest()

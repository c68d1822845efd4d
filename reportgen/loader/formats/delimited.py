"""Delimited text. Every cell is read as text, so that no label is changed on the way in."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.csv

from reportgen import limits
from reportgen.errors import InputError
from reportgen.loader.formats import grid
from reportgen.loader.formats.files import COMPRESSIONS, File
from reportgen.loader.names import is_known, is_named
from reportgen.loader.spelling import is_fraction
from reportgen.loader.table import NotResults, Table
from reportgen.options import Options

DELIMITERS = "\t;|, "  # in a tie, the one least likely to occur inside a cell
NO_DELIMITER = "\x1f"
SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Sample:
    delimiter: str
    rows: list[list[str]]
    lines: list[int]  # the line that each row ends on

    @classmethod
    def of(cls, text: str, delimiter: str) -> "Sample":
        reader = _reader(text, delimiter)
        found = [(row, reader.line_num) for row in islice(reader, SAMPLE_ROWS)]
        return cls(delimiter, [row for row, _ in found], [line for _, line in found])

    def fit(self) -> tuple[bool, bool, float]:
        """How well the delimiter explains the rows."""
        rows = [row for row in self.rows if not grid.can_skip(row)]
        width, times = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
        named = max((sum(map(is_known, row)) for row in self.rows[: grid.PREAMBLE] if len(row) > 1), default=0)
        regular = width > 1 and times >= 0.6 * len(rows)
        if self.delimiter == " ":  # labels hold spaces too, so these need a header or numbers to count
            regular = regular and (named > 0 or all(is_fraction(c) or c[:1].isdigit() for c in rows[-1][1:]))
            return regular, False, 0
        if self.delimiter == "," and width == 2 and len(rows[0]) == 1 and rows[-1][1].isdigit():
            return False, False, 0  # one column of decimal commas
        return regular or named > 1, named > 1, round(times / len(rows), 1) if regular else 0


def read(file: File, options: Options) -> Table:
    packed = file.path.suffix.lower() in COMPRESSIONS or not file.path.is_file()
    data = file.utf8(limits.UNPACKED_BYTES if packed else file.path.stat().st_size)
    try:
        return _parse(file, data, options)
    except csv.Error:
        raise _line_too_long(file) from None


def _parse(file: File, data: Any, options: Options) -> Table:
    head = _head(file, data)
    sample = max((Sample.of(head, delimiter) for delimiter in DELIMITERS), key=Sample.fit)
    if not sample.fit()[0]:
        sample = Sample.of(head, NO_DELIMITER)
    if not any(map(grid.filled, sample.rows)):
        raise InputError(f"{file.name} is empty.", "Check that the run which writes it has finished.")
    start, has_header = grid.find_header(sample.rows, options)
    header = sample.rows[start]
    names = _names_for(grid.column_names(header, has_header), sample.rows[start + 1 :], head)
    try:
        if sample.delimiter in (" ", NO_DELIMITER) or f'{sample.delimiter} "' in head:  # Arrow knows no padding
            rows = list(_reader(data.to_pybytes().decode(), sample.delimiter))
            rows[start] = names if has_header else header
            return grid.table_of_rows(file.name, _kept(rows, sample), options)
        skipped = sample.lines[start + has_header - 1] if start + has_header else 0
        offset = len("".join(islice(io.StringIO(head, newline=""), skipped)).encode())
        cells = _arrow(file, data.slice(offset), sample.delimiter, len(names), skipped)
    except InputError as error:
        looks_like_results = any(map(is_known, header)) or options.truth or options.truth_file
        raise error if looks_like_results else NotResults(str(error)) from None
    return grid.cleaned(file.name, cells.rename_columns(names), has_header, sample.rows[:start])


def _head(file: File, data: Any) -> str:
    """Whole lines from the start: enough to see the layout."""
    for size in (2**16, 2**20, limits.LINE_BYTES):
        head = data.slice(0, min(size, len(data))).to_pybytes()
        if len(head) == len(data):
            return str(head.decode())
        end = max(head.rfind(b"\n"), head.rfind(b"\r")) + 1
        if head.count(b"\n") + head.count(b"\r") > 20 or (end and size == limits.LINE_BYTES):
            return str(head[:end].decode())
    raise _line_too_long(file)


def _reader(text: str, delimiter: str) -> Any:
    lines: Iterable[str] = io.StringIO(text, newline="")
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _kept(rows: list[list[str]], sample: Sample) -> list[list[str]]:
    """Among labels alone, an empty line is a blank label."""
    if sample.delimiter != NO_DELIMITER or sample.rows[1::2] == [[]] * (len(sample.rows) // 2):
        return rows
    return [row or [""] for row in rows]


def _names_for(names: list[str], below: list[list[str]], head: str) -> list[str]:
    """Fit the header to rows that all have one field more or less, where the reason is plain."""
    below = [row for row in below if not grid.can_skip(row)]
    widths = {len(row) for row in below}
    if widths == {len(names) - 1} and not names[-1].strip():
        return names[:-1]
    if widths != {len(names) + 1}:
        return names
    if not any(row[-1].strip() for row in below):
        return [*names, ""]
    has_row_names = len({row[0] for row in below}) == len(below) and not is_named(names[0], "id")
    starts_quoted = re.search(rf'(?m)^"{re.escape(below[0][0])}"', head)
    return ["", *names] if has_row_names and starts_quoted else names  # as R writes them


def _arrow(file: File, data: Any, delimiter: str, width: int, skipped: int, threads: bool = True) -> Any:
    names = [str(index) for index in range(width)]
    if not len(data):
        return pa.table([pa.array([], pa.string())] * width, names=names)
    faults = []

    def on_ragged(row: Any) -> str:
        if grid.can_skip(row.text.split(delimiter)):
            return "skip"
        faults.append(row)
        return "error"

    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=threads, block_size=limits.LINE_BYTES),
            pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, invalid_row_handler=on_ragged),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        if "straddl" in str(error):
            raise _line_too_long(file) from None
        if not faults:
            raise
        if threads:  # only a single thread knows the row's number
            return _arrow(file, data, delimiter, width, skipped, threads=False)
        raise grid.ragged(file.name, skipped + faults[0].number, faults[0].actual_columns, width) from None
    if table.num_rows and "\n" in table.column(-1)[-1].as_py().strip() and not _ends_quoted(data):
        raise InputError(f"{file.name} has a quote that is never closed, after row {table.num_rows - 1:,}.")
    return table


def _ends_quoted(data: Any) -> bool:
    return bool(data.slice(max(len(data) - 100, 0)).to_pybytes().rstrip().endswith(b'"'))


def _line_too_long(file: File) -> InputError:
    return InputError(
        f"{file.name} has a line or cell longer than {limits.LINE_BYTES // limits.MIB} MiB, the limit.",
        "Look for a quote that is never closed, or leave long text out of the file.",
    )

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
from reportgen.loader.errors import NotResults
from reportgen.loader.formats import grid, header
from reportgen.loader.formats.files import Block, File
from reportgen.loader.formats.parts import Columns, Parts, is_wanted, text_parts
from reportgen.loader.tables.names import is_known, is_named
from reportgen.loader.tables.spelling import is_fraction, tidy
from reportgen.loader.tables.table import Table
from reportgen.options import Options

DELIMITERS = "\t;|, "  # in a tie, the one least likely to occur inside a cell
NO_DELIMITER = "\x1f"


@dataclass(frozen=True)
class Sample:
    delimiter: str
    rows: list[list[str]]
    lines: list[int]  # the line that each row ends on

    @classmethod
    def of(cls, text: str, delimiter: str) -> Sample:
        reader = _reader(text, delimiter)
        found = [(row, reader.line_num) for row in islice(reader, header.SAMPLE_ROWS)]
        return cls(delimiter, [row for row, _ in found], [line for _, line in found])

    def fit(self) -> tuple[bool, bool, float]:
        """How well the delimiter explains the rows."""
        rows = [row for row in self.rows if not grid.can_skip(row)]
        width, times = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
        named = max(
            (sum(map(is_known, row[:20] + row[20:][-20:])) for row in self.rows[: header.PREAMBLE] if len(row) > 1),
            default=0,
        )
        regular = width > 1 and times >= 0.6 * len(rows)
        if self.delimiter == " ":  # labels hold spaces too, so these need a header or numbers to count
            regular = regular and (named > 0 or all(is_fraction(c) or c[:1].isdigit() for c in rows[-1][1:]))
            return regular, regular and named > 1, 0
        if self.delimiter == "," and width == 2 and len(rows[0]) == 1 and rows[-1][1].isdigit():
            return False, False, 0  # one column of decimal commas
        return regular or named > 1, named > 1, round(times / len(rows), 1) if regular else 0


@dataclass(frozen=True)
class Dialect:
    """How the file is laid out, as its first lines show."""

    file: File
    delimiter: str
    names: list[str]
    has_header: bool
    skipped_rows: int  # titles and the like, which a note counts
    skipped_lines: int
    skipped_bytes: int
    is_padded: bool  # Arrow's parser knows no padding, so Python's is used
    keeps_empty_lines: bool  # among labels alone, an empty line is a blank label

    @classmethod
    def of(cls, file: File, head: str, options: Options) -> Dialect:
        sample = max((Sample.of(head, delimiter) for delimiter in DELIMITERS), key=Sample.fit)
        if not sample.fit()[0]:
            sample = Sample.of(head, NO_DELIMITER)
        if not any(map(header.filled, sample.rows)):
            raise file.empty()
        rows, delimiter = sample.rows, sample.delimiter
        start, has_header = header.find_header(rows, options)
        first, skipped = header.first_row_of_data(rows, start, has_header)
        names = _names_for(header.column_names(rows[start], has_header), rows[max(first, start + 1) :], head, delimiter)
        lines = sample.lines[first - 1] if first else 0
        size = len("".join(islice(io.StringIO(head, newline=""), lines)).encode())
        padded = delimiter == " " or f'{delimiter} "' in head
        keeps_empty_lines = delimiter == NO_DELIMITER and any(rows[1::2])
        return cls(file, delimiter, names, has_header, skipped, lines, size, padded, keeps_empty_lines)

    def parse(self, block: Block, columns: Columns = None) -> Table:
        data, line = pa.py_buffer(block.data()), block.line
        if block.offset == 0:
            data, line = data[self.skipped_bytes :], line + self.skipped_lines
        wanted = [i for i, name in enumerate(self.names) if is_wanted(tidy(name), columns)]
        with self.file.reading():
            cells = (
                self._python(data, line).select(wanted)
                if self.is_padded or not len(data)
                else self._arrow(data, line, wanted)
            )
        cells = cells.rename_columns([self.names[index] for index in wanted])
        return grid.cleaned(self.file.name, cells, self.has_header, self.skipped_rows, block.is_last)

    def _python(self, data: Any, line: int) -> Any:
        return grid.cells_of_rows(
            self.file.name, _reader(data.to_pybytes().decode(), self.delimiter), len(self.names), line
        )

    def _arrow(self, data: Any, line: int, wanted: list[int]) -> Any:
        names = [str(index) for index in range(len(self.names))]
        faults = []

        def on_ragged(row: Any) -> str:
            if grid.can_skip(row.text.split(self.delimiter)):
                return "skip"
            faults.append(row)
            return "error"

        parsing = {"newlines_in_values": True, "ignore_empty_lines": not self.keeps_empty_lines}
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                pyarrow.csv.ParseOptions(delimiter=self.delimiter, invalid_row_handler=on_ragged, **parsing),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()), include_columns=[names[i] for i in wanted]
                ),
            )
        except pa.ArrowInvalid:
            if not faults:
                raise
            return self._python(data, line)  # it counts lines as an editor does, and raises in turn
        if table.num_rows and "\n" in table.column(-1)[-1].as_py().strip() and not _ends_quoted(data):
            raise InputError(f"{self.file.name} has a quote that is never closed.", "The rows after it would be lost.")
        return table


def read(file: File, options: Options) -> Table | Parts:
    first = next(file.blocks())
    try:
        dialect = Dialect.of(file, first.shortened(2**16).data().decode(), options)
    except csv.Error:
        raise file.line_too_long() from None
    try:
        if first.is_last:
            return dialect.parse(first)
        return text_parts(file, dialect.parse(first.shortened()), dialect.parse)
    except InputError as error:
        looks_like_results = any(map(is_known, dialect.names)) or options.truth or options.truth_file
        raise error if looks_like_results else NotResults(str(error)) from None


def _reader(text: str, delimiter: str) -> Any:
    lines: Iterable[str] = io.StringIO(text, newline="")
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _names_for(names: list[str], below: list[list[str]], head: str, delimiter: str) -> list[str]:
    """Fit the header to rows that all have one field more or less, where the reason is plain."""
    below = [row for row in below if not grid.can_skip(row)]
    widths = {len(row) for row in below}
    if widths == {len(names) - 1} and not names[-1].strip():
        return names[:-1]
    if widths == {len(names) - 1} and not names[0] and delimiter == " ":
        return names[1:]  # the comment mark of "# y_true y_pred" is no column
    if widths != {len(names) + 1}:
        return names
    if not any(row[-1].strip() for row in below):
        return [*names, ""]
    has_row_names = len({row[0] for row in below}) == len(below) and not is_named(names[0], "id")
    starts_quoted = re.search(rf'(?m)^"{re.escape(below[0][0])}"', head)
    is_numbered = delimiter in " \t" and all(row[0].isdecimal() for row in below)  # a comma could be a decimal one
    return ["", *names] if has_row_names and (starts_quoted or is_numbered) else names  # as R and pandas print them


def _ends_quoted(data: Any) -> bool:
    return bool(data.slice(max(len(data) - 100, 0)).to_pybytes().rstrip().endswith(b'"'))

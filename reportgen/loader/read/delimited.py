"""Delimited text. Every cell is read as text, so that no label is changed on the way in."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from reportgen import limits
from reportgen.loader.plan import Format, Misfit
from reportgen.loader.read import grid
from reportgen.loader.read.files import Block, File
from reportgen.loader.read.parts import Columns, Parts, text_parts
from reportgen.loader.tables.table import Table, column_names

NO_DELIMITER = "\x1f"
SAMPLE_ROWS = 200  # that show how a file is laid out


def read(file: File, format: Format) -> Parts:
    return text_parts(file, format.encoding, next(file.blocks(format.encoding)), Dialect.of(file, format).parse)


def rows_of(text: str, format: Format) -> Any:
    """A CSV reader. Between spaces, any run of them or of tabs is one delimiter."""
    lines: Iterable[str] = io.StringIO(text, newline="")
    if format.delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    quote = None if format.quoting == "none" else '"'
    return csv.reader(lines, delimiter=format.delimiter or NO_DELIMITER, skipinitialspace=True, quotechar=quote)


@dataclass(frozen=True)
class Dialect:
    file: File
    format: Format
    names: list[str]
    rows_above: int  # the filled ones before the data
    is_padded: bool  # Arrow's parser knows no padding, so Python's is used
    keeps_empty_lines: bool  # among labels alone, an empty line is a blank label

    @classmethod
    def of(cls, file: File, format: Format) -> Dialect:
        text = file.start(format.encoding, grid.first_line(format) + 60)
        lines, start = list(io.StringIO(text, newline="")), grid.first_line(format) - 1
        header = next(rows_of("".join(lines[format.header - 1 : start]), format), None) if format.header else None
        below = list(islice(rows_of("".join(lines[start:]), format), SAMPLE_ROWS))
        above = sum(grid.filled(row) > 0 for row in rows_of("".join(lines[:start]), format))
        is_padded = (
            format.delimiter == " "
            or not (format.delimiter or "").isascii()
            or f'{format.delimiter or NO_DELIMITER} "' in text
        )
        names = column_names(grid.titles_of(header or None, below, format))
        return cls(file, format, names, above, is_padded, not format.delimiter and any(below[1::2]) and any(below[::2]))

    def parse(self, block: Block, columns: Columns = None) -> Table:
        data, line = block.data(), block.line
        if block.offset == 0:
            line = grid.first_line(self.format)
            data = _after_lines(data, line - 1)
        wanted = [index for index, name in enumerate(self.names) if columns is None or name in columns] or [0]
        with self.file.reading():
            if not self.names:
                return Table(self.file.name, [])
            is_plain = data.strip() and not self.is_padded
            cells = self._arrow(data, line, wanted) if is_plain else self._python(data, line).select(wanted)
            if self.format.quoting is None and b'"' in data:
                self._check_quotes(data, cells, wanted)
        names = [self.names[index] for index in wanted]
        return grid.cleaned(self.file.name, names, cells, self.format, self.rows_above, block.is_last)

    def _python(self, data: bytes, line: int) -> Any:
        return grid.cells_of_rows(self.file.name, rows_of(data.decode(), self.format), len(self.names), line)

    def _arrow(self, data: bytes, line: int, wanted: list[int]) -> Any:
        faults = []

        def on_ragged(row: Any) -> str:
            if grid.can_skip(row.text.split(self.format.delimiter or NO_DELIMITER)):
                return "skip"
            faults.append(row)
            return "error"

        try:
            return self._parsed(data, wanted, on_ragged, self.format.quoting != "none")
        except pa.ArrowInvalid:
            if not faults:
                raise
            return self._python(data, line).select(wanted)  # it counts lines as an editor does, and raises in turn

    def _parsed(self, data: bytes, wanted: list[int], on_ragged: Any, has_quotes: bool) -> Any:
        names = [str(index) for index in range(len(self.names))]
        return pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            pyarrow.csv.ParseOptions(
                delimiter=self.format.delimiter or NO_DELIMITER,
                quote_char='"' if has_quotes else False,
                newlines_in_values=True,
                ignore_empty_lines=not self.keeps_empty_lines,
                invalid_row_handler=on_ragged,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), include_columns=[names[index] for index in wanted]
            ),
        )

    def _check_quotes(self, data: bytes, cells: Any, wanted: list[int]) -> None:
        """Every line is accounted for: stray quotes would make one cell of the rows between them."""
        if not len(cells) or data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n") <= len(cells):
            return
        advice = "If quotes are ordinary characters in this file, add --quoting none."
        if data.count(b'"') % 2 and "\n" in cells.column(-1)[-1].as_py().strip() and not data.rstrip().endswith(b'"'):
            raise Misfit(f"{self.file.name} has a quote that is never closed.", advice, field="quoting")
        lines = self._parsed(data, wanted, lambda row: "skip", has_quotes=False)
        ragged = len(lines) < len(data.strip().splitlines())
        categories = [index for index, own in enumerate(cells.columns) if len(pc.unique(own)) <= max(len(own) / 2, 2)]
        for index in categories if ragged else ():  # among ragged lines, a row has values that other rows have
            known = pc.unique(cells.column(index)).drop_null()
            lines = lines.filter(pc.is_in(lines.column(index), known.filter(pc.not_equal(known, ""))))
        if (categories if ragged else len(self.names) > 1) and len(lines) > len(cells):
            raise Misfit(
                f"{self.file.name}: stray quotes swallow {len(lines) - len(cells):,} lines that look like rows.",
                advice,
                "If cells really hold such lines, add --quoting multiline.",
                field="quoting",
            )


def _after_lines(data: bytes, lines: int) -> bytes:
    stream = io.TextIOWrapper(io.BytesIO(data), "latin-1", newline="")
    return data[sum(map(len, islice(stream, lines))) :]

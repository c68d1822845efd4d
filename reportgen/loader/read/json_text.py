"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from reportgen import limits
from reportgen.errors import InputError
from reportgen.loader.plan import Format, Misfit
from reportgen.loader.read.files import Block, File, NoTable
from reportgen.loader.read.numpy_files import table_of_named_arrays
from reportgen.loader.read.parts import Columns, Parts, only, text_parts
from reportgen.loader.read.records import cells_of_values, columns_of_records
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.table import Table, joined

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def read(file: File, format: Format) -> Parts:
    return Parts.of(table_of(file.name, load(file, format), format))


def load(file: File, format: Format) -> Any:
    """The parsed content. JSON Lines give a list."""
    return file.remembered((format.format, format.encoding), lambda: _load(file, format))


def _load(file: File, format: Format) -> Any:
    text = file.text(format.encoding)
    if not text.strip():
        raise file.empty()
    _check_depth(file, text.encode())
    return _records_in(file, text, 1) if format.format == "jsonl" else _parsed(file, text, 1)


def table_of(name: str, content: Any, format: Format) -> Table:
    if format.runs:
        return joined([_of_run(name, run, format) for run in runs_in(content)])
    if format.length_of is not None:
        return table_of_named_arrays(name, arrays_in(content), format)
    if isinstance(content, list) and set(map(type, content)) - {dict}:
        return Table(name, [Column("column 1", cells_of_values(content))], has_header=False)
    if isinstance(content, list):
        return Table.of(name, columns_of_records(content))
    if not isinstance(content, dict) or not content:
        raise NoTable(f"{name} holds no records or columns.")
    if is_split(content):
        rows = zip(content.get("index") or range(len(content["data"])), content["data"], strict=True)
        names = ["", *map(str, content["columns"])]
        return table_of(name, [dict(zip(names, [index, *row], strict=True)) for index, row in rows], format)
    if not all(isinstance(part, dict) for part in content.values()):
        return table_of(name, [content], format)
    inner = dict.fromkeys(key for part in content.values() for key in part)
    is_by_column = len(inner) >= len(content) or all(map(str.isdigit, inner))  # the rows are the longer side
    if is_by_column and not inner.keys() <= content.keys() and len(inner) * len(content) <= limits.SHEET_CELLS:
        content = {row: {key: part.get(row) for key, part in content.items()} for row in inner}
    return table_of(name, [{"": key, **record} for key, record in content.items()], format)


def is_split(content: Mapping[str, Any]) -> bool:
    """Whether it is in pandas' orientation "split"."""
    return isinstance(content.get("columns"), list) and isinstance(content.get("data"), list)


def arrays_in(content: Any, prefix: str = "") -> dict[str, Any]:
    """The lists of an object. Those of an inner object are named "outer.inner"."""
    arrays: dict[str, Any] = {}
    for key, part in content.items() if isinstance(content, dict) else ():
        arrays |= {f"{prefix}{key}": part} if isinstance(part, list) and part else arrays_in(part, f"{prefix}{key}.")
    return arrays


def runs_in(content: Any) -> list[dict[str, Any]]:
    """The records of a list, or the objects in an object, each under its key as `model`."""
    if isinstance(content, dict):
        return [{"model": key, **part} for key, part in content.items() if isinstance(part, dict)]
    return [record for record in content if isinstance(record, dict)] if isinstance(content, list) else []


def _of_run(name: str, run: dict[str, Any], format: Format) -> Table:
    if format.length_of not in run and not any(isinstance(part, list) and len(part) > 9 for part in run.values()):
        return Table(name, [])  # such as the settings beside the runs
    table = table_of_named_arrays(name, arrays_in(run), format)
    constants = {key: value for key, value in run.items() if isinstance(value, str | int)}
    return table.adding(*(Column.of_constant(key, str(value), len(table)) for key, value in constants.items()))


def read_lines(file: File, format: Format) -> Parts:
    if format.runs:
        return read(file, format)
    first = next(file.blocks(format.encoding))
    return text_parts(file, format.encoding, first, Lines.of(file, first.shortened(2**15, lines=2)).parse)


@dataclass(frozen=True)
class Lines:
    """Arrow is quick, but would make a column of every key. So it reads only what the first lines foretell."""

    file: File
    schema: Any  # None if the first lines are too uneven for Arrow
    whole: frozenset[str]  # objects that stay in one column

    @classmethod
    def of(cls, file: File, start: Block) -> Lines:
        slow = cls(file, None, frozenset())
        head = slow.parse(start)
        whole = frozenset(column.name for column in head if column.first_text.startswith("{"))
        try:
            schema = _arrow(start.data(), None).schema
        except pa.ArrowException:  # a key whose type varies
            return replace(slow, whole=whole)
        flat = Table.of("", zip(schema.names, schema.empty_table().columns, strict=True))
        is_even = set(flat.names) == set(head.names) and not re.search("timestamp|list<[^:]*: struct", str(schema))
        return cls(file, schema if is_even and len(schema) < 4 * len(start.data()) / len(head) else None, whole)

    def parse(self, block: Block, columns: Columns = None) -> Table:
        data = block.data()
        _check_depth(self.file, data)
        if self.schema is not None:
            try:
                arrow = _arrow(data, self.schema)
                table = only(Table.of(self.file.name, zip(arrow.column_names, arrow.columns, strict=True)), columns)
                if not any(map(_is_rounded, table)):
                    return table
            except pa.ArrowException:
                pass  # another key, another type or a broken line: Python reads the first two, and names the third
        with self.file.reading():
            records = _records_in(self.file, data.decode(), block.line)
        if not all(isinstance(record, dict) for record in records):
            raise Misfit(f"{self.file.name} has a line that is no JSON object.", field="format")
        return only(Table.of(self.file.name, columns_of_records(records, whole=self.whole)), columns)


def _arrow(data: bytes, schema: Any) -> Any:
    reading = pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1)
    parsing = pyarrow.json.ParseOptions(schema, unexpected_field_behavior="infer" if schema is None else "error")
    arrow = pyarrow.json.read_json(pa.BufferReader(data), reading, parsing)
    arrow.validate(full=True)
    return arrow


def _is_rounded(column: Column) -> bool:
    """Arrow reads a whole number past 64 bits as a float, which can make two ids one."""
    return pa.types.is_floating(column.stored.type) and (pc.max(pc.abs(column.stored)).as_py() or 0) > 2**53


def _check_depth(file: File, data: bytes) -> None:
    """Parsers recurse, so this comes first. Brackets inside text are stripped only if they might matter."""

    def depth(text: bytes) -> int:
        brackets = np.frombuffer(text.translate(None, _NOT_BRACKETS), np.uint8)
        steps = np.where(brackets & 2, np.int8(1), np.int8(-1))  # this bit is set in [ and { alone
        level = np.cumsum(steps, dtype=np.int32)
        return int(level.max(initial=0)) - int(level.min(initial=0))

    if depth(data) > limits.JSON_DEPTH and depth(_STRING.sub(b"", data)) > limits.JSON_DEPTH:
        raise InputError(f"{file.name} nests deeper than {limits.JSON_DEPTH} levels, the limit for JSON.")


def _records_in(file: File, text: str, first_line: int) -> list[Any]:
    lines: Iterator[tuple[int, str]] = enumerate(re.split(r"\r\n?|\n", text), first_line)
    return [_parsed(file, line, number) for number, line in lines if line.strip()]


def _parsed(file: File, text: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        advice = "The file may be cut short. JSON allows no comments and no comma before a closing bracket."
        where = f"{file.name}, line {first_line + error.lineno - 1}"
        raise Misfit(f"{where}: not valid JSON ({error.msg}).", advice, field="format") from None

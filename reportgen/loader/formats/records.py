"""Formats that are parsed into Python objects: JSON, JSON Lines and ARFF."""

import json
import re
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from reportgen import limits
from reportgen.errors import InputError
from reportgen.loader.formats.files import Block, File
from reportgen.loader.formats.frames import cells_of, table_of_arrays
from reportgen.loader.formats.parts import Columns, Parts, only, text_parts
from reportgen.loader.table import Column, NotResults, Table
from reportgen.options import Options

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def read_json(file: File, options: Options) -> Table | Parts:
    """JSON and JSON Lines are told apart by content, since each is often saved under the other's ending."""
    if re.match(rb"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\{", file.start()):
        first, parse = next(file.blocks()), partial(_read_lines, file)
        return parse(first) if first.is_last else text_parts(file, parse(first.shortened()), parse)
    data = file.text()
    if not data.strip():
        raise file.empty()
    _check_depth(file, data)
    try:
        return _table_of(file.name, json.loads(data))
    except json.JSONDecodeError as error:
        raise _invalid(file, error.lineno, error) from None


def _check_depth(file: File, data: bytes) -> None:
    """Parsers recurse, so this comes first. Brackets inside text are stripped only if they might matter."""

    def depth(text: bytes) -> int:
        brackets = np.frombuffer(text.translate(None, _NOT_BRACKETS), np.uint8)
        steps = np.where(brackets & 2, np.int8(1), np.int8(-1))  # this bit is set in [ and { alone
        level = np.cumsum(steps, dtype=np.int32)
        return int(level.max(initial=0)) - int(level.min(initial=0))

    if depth(data) > limits.JSON_DEPTH and depth(_STRING.sub(b"", data)) > limits.JSON_DEPTH:
        raise InputError(f"{file.name} nests deeper than {limits.JSON_DEPTH} levels, the limit for JSON.")


def _read_lines(file: File, block: Block, columns: Columns = None) -> Table:
    data = block.data()
    _check_depth(file, data)
    try:
        arrow = pyarrow.json.read_json(
            pa.BufferReader(data), pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1)
        )
        arrow.validate(full=True)
        table = only(Table.of(file.name, arrow), columns)
        if not any(pa.types.is_temporal(column.cells.type) for column in table):  # Arrow rewrites dates
            return table
    except pa.ArrowException:
        pass  # a key whose type varies, or a broken line: Python reads the one and names the other
    records = []
    with file.reading():
        for number, line in enumerate(data.splitlines(), block.line):
            try:
                records += [json.loads(line)] if line.strip() else []
            except json.JSONDecodeError as error:
                raise _invalid(file, number, error) from None
        return only(_table_of(file.name, records), columns)


def _invalid(file: File, line: int, error: json.JSONDecodeError) -> InputError:
    advice = "The file may be cut short. JSON allows no comments and no comma before a closing bracket."
    return InputError(f"{file.name}, line {line}: not valid JSON ({error.msg}).", advice)


def _table_of(name: str, content: Any) -> Table:
    if isinstance(content, list):
        if not all(isinstance(record, dict) for record in content):
            return Table(name, [Column("column 1", cells_of(content, name))], has_header=False)
        keys = dict.fromkeys(key for record in content for key in record)
        return table_of_arrays(name, {key: [record.get(key) for record in content] for key in keys})
    if not isinstance(content, dict) or not content:
        raise NotResults(f"{name} holds no records or columns.")
    if "format_version" in content and "baseline" in content:
        raise NotResults(f"{name} is a stored report.", "To draw it again, use `reportgen render`.")
    if isinstance(content.get("columns"), list) and isinstance(content.get("data"), list):  # pandas' "split"
        return _table_of(name, [dict(zip(map(str, content["columns"]), r, strict=True)) for r in content["data"]])
    if all(isinstance(part, dict) for part in content.values()):
        return _of_mappings(name, content)
    lists = {key: part for key, part in content.items() if isinstance(part, list) and part}
    if not lists:
        return _table_of(name, [content])
    longest = max(map(len, lists.values()))
    columns = {key: part for key, part in lists.items() if len(part) == longest}
    if len(columns) == 1 and all(isinstance(record, dict) for part in columns.values() for record in part):
        return _table_of(name, *columns.values())  # records inside a wrapper
    # A much shorter list, such as the class names, is no column; a slightly shorter one is a fault.
    return table_of_arrays(name, {key: part for key, part in lists.items() if len(part) > longest / 2})


def _of_mappings(name: str, content: dict[str, dict[str, Any]]) -> Table:
    """{column: {row: cell}} or {row: {column: cell}}: the rows are the longer side."""
    inner = dict.fromkeys(key for part in content.values() for key in part)
    if len(inner) < len(content) and not all(key.isdigit() for key in inner):
        return _table_of(name, [{"": key, **record} for key, record in content.items()])
    columns = {key: [part.get(row) for row in inner] for key, part in content.items()}
    return table_of_arrays(name, {"": list(inner), **columns})


def read_arff(file: File, options: Options) -> Table:
    import arff

    try:
        content = arff.loads(file.text().decode())
    except (arff.ArffException, IndexError) as error:
        raise file.damaged(error) from None
    names = [name for name, _ in content["attributes"]]
    return table_of_arrays(file.name, {name: [row[i] for row in content["data"]] for i, name in enumerate(names)})

"""JSON and JSON Lines."""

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
from reportgen.loader.formats.parts import Columns, Parts, only, text_parts
from reportgen.loader.formats.records import run_key, table_of_json
from reportgen.loader.tables.table import Table
from reportgen.options import Options

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def read(file: File, options: Options) -> Table | Parts:
    """JSON and JSON Lines are told apart by content, since each is often saved under the other's ending."""
    if re.match(rb"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\{", file.start()):
        first, read = next(file.blocks()), partial(_read_lines, file)
        if not first.is_last:
            return text_parts(file, read(first.shortened()), read)
        table = read(first)
        if len(table) <= limits.MODELS and run_key(table.names):
            return table_of_json(file.name, _records_in(file, first))  # each line may be a whole run
        return table
    data = file.text()
    if not data.strip():
        raise file.empty()
    _check_depth(file, data)
    try:
        return table_of_json(file.name, json.loads(data))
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
    with file.reading():
        return only(table_of_json(file.name, _records_in(file, block)), columns)


def _records_in(file: File, block: Block) -> list[Any]:
    records = []
    for number, line in enumerate(block.data().splitlines(), block.line):
        try:
            records += [json.loads(line)] if line.strip() else []
        except json.JSONDecodeError as error:
            raise _invalid(file, number, error) from None
    return records


def _invalid(file: File, line: int, error: json.JSONDecodeError) -> InputError:
    advice = "The file may be cut short. JSON allows no comments and no comma before a closing bracket."
    return InputError(f"{file.name}, line {line}: not valid JSON ({error.msg}).", advice)

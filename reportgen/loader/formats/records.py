"""Formats that are parsed into Python objects: JSON, JSON Lines and ARFF."""

import json
import re
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from reportgen import limits
from reportgen.errors import InputError
from reportgen.loader.errors import NotResults
from reportgen.loader.formats.files import Block, File
from reportgen.loader.formats.frames import cells_of, table_of_arrays
from reportgen.loader.formats.parts import Columns, Parts, only, text_parts
from reportgen.loader.tables.class_lists import names_a_class_list, with_class_lists
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import Role, is_named, parse
from reportgen.loader.tables.table import Table, joined
from reportgen.options import Options

RUN_KINDS = ("model", "fold", "repeat", "variant")
SHORTEST_RUN = 10  # a shorter list is likelier to be the labels of one row
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def read_json(file: File, options: Options) -> Table | Parts:
    """JSON and JSON Lines are told apart by content, since each is often saved under the other's ending."""
    if re.match(rb"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\{", file.start()):
        first, read = next(file.blocks()), partial(_read_lines, file)
        if not first.is_last:
            return text_parts(file, read(first.shortened()), read)
        table = read(first)
        if len(table) <= limits.MODELS and _run_key(table.names):
            return _table_of(file.name, _records_in(file, first))  # each line may be a whole run
        return table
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
    with file.reading():
        return only(_table_of(file.name, _records_in(file, block)), columns)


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


def _table_of(name: str, content: Any) -> Table:
    if isinstance(content, list):
        if not all(isinstance(record, dict) for record in content):
            return Table(name, [Column("column 1", cells_of(content, name))], has_header=False)
        if _are_runs(content):
            return joined([_of_run(name, run) for run in content])
        keys = dict.fromkeys(key for record in content for key in record)
        return table_of_arrays(name, {key: [record.get(key) for record in content] for key in keys})
    if not isinstance(content, dict) or not content:
        raise NotResults(f"{name} holds no records or columns.")
    if "format_version" in content and "baseline" in content:
        raise NotResults(f"{name} is a stored report.", "To draw it again, use `reportgen render`.")
    if isinstance(content.get("columns"), list) and isinstance(content.get("data"), list):  # pandas' "split"
        return _table_of(name, [dict(zip(map(str, content["columns"]), r, strict=True)) for r in content["data"]])
    runs = [{"model": key, **part} for key, part in content.items() if isinstance(part, dict) and _truths_in(part)]
    if not _truths_in(content) and _are_runs(runs):
        return joined([_of_run(name, run) for run in runs])
    if all(isinstance(part, dict) for part in content.values()):
        return _of_mappings(name, content)
    return _of_lists(name, content)


def _of_lists(name: str, content: dict[str, Any]) -> Table:
    """{column: cells}, where predictions or scores may be {model: cells}."""
    named_outputs = {
        f"{key}.{model}": cells
        for key, part in content.items()
        if isinstance(part, dict) and parse(key).role in ("prediction", "score")
        for model, cells in part.items()
    }
    lists = {key: part for key, part in (content | named_outputs).items() if isinstance(part, list) and part}
    if not lists:
        return table_of_arrays(name, {key: [cell] for key, cell in content.items()})
    longest = max(map(len, lists.values()))
    columns = {key: part for key, part in lists.items() if len(part) == longest}
    if len(columns) == 1 and all(isinstance(record, dict) for part in columns.values() for record in part):
        return _table_of(name, *columns.values())  # records inside a wrapper
    # A much shorter list, such as the class names, is no column; a slightly shorter one is a fault.
    class_lists = {key: part for key, part in lists.items() if names_a_class_list(key) and len(part) <= longest / 2}
    table = table_of_arrays(name, {key: part for key, part in lists.items() if len(part) > longest / 2})
    return with_class_lists(table, class_lists)


def _truths_in(record: dict[str, Any]) -> int:
    """The length of its longest list of true labels."""
    return max(_lengths(record, "truth"), default=0)


def _lengths(record: dict[str, Any], *roles: Role) -> list[int]:
    return [len(part) for key, part in record.items() if isinstance(part, list) and parse(key).role in roles]


def _run_key(keys: Iterable[str]) -> str | None:
    return next((key for key in keys if any(is_named(key, kind) for kind in RUN_KINDS)), None)


def _are_runs(records: list[dict[str, Any]]) -> bool:
    """Whether each record holds the rows of one model, fold or seed, rather than the labels of one row."""
    if not 0 < len(records) <= limits.MODELS or not _run_key(records[0]):
        return False
    keys = [key for key in records[0] if _run_key([key])]
    distinct = {str([record.get(key) for key in keys]) for record in records}
    return len(distinct) == len(records) and all(
        _truths_in(record) >= max(len(records), SHORTEST_RUN) and _lengths(record, "prediction", "score")
        for record in records
    )


def _of_run(name: str, run: dict[str, Any]) -> Table:
    table = _of_lists(name, run)
    rows = np.zeros(len(table), np.int32)
    keys = (key for key in run if _run_key([key]) and key not in table.names)
    return table.adding(*(Column.of_codes(key, rows, [str(run[key])]) for key in keys))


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

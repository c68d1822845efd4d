"""From parsed JSON to a table: records, columns, or whole runs of either."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from reportgen import limits
from reportgen.loader.errors import NotResults
from reportgen.loader.formats.frames import cells_of, table_of_arrays
from reportgen.loader.formats.label_scores import with_label_scores
from reportgen.loader.tables.class_lists import names_a_class_list, with_class_lists
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import Role, is_named, names_training_data, parse
from reportgen.loader.tables.table import Table, joined

RUN_KINDS = ("model", "fold", "repeat", "variant")
SHORTEST_RUN = 10  # a shorter list is likelier to be the labels of one row


def table_of_json(name: str, content: Any) -> Table:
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
        return table_of_json(name, [dict(zip(map(str, content["columns"]), r, strict=True)) for r in content["data"]])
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
    tested = {key: part for key, part in lists.items() if not names_training_data(key)}
    lists = with_label_scores(tested if _lengths(tested, "prediction", "score") else lists)
    longest = max(map(len, lists.values()))
    columns = {key: part for key, part in lists.items() if len(part) == longest}
    if len(columns) == 1 and all(isinstance(record, dict) for part in columns.values() for record in part):
        return table_of_json(name, *columns.values())  # records inside a wrapper
    # A much shorter list, such as the class names, is no column; a slightly shorter one is a fault.
    class_lists = {key: part for key, part in lists.items() if names_a_class_list(key) and len(part) <= longest / 2}
    table = table_of_arrays(name, {key: part for key, part in lists.items() if len(part) > longest / 2})
    return with_class_lists(table, class_lists)


def _truths_in(record: dict[str, Any]) -> int:
    """The length of its longest list of true labels."""
    return max(_lengths(record, "truth"), default=0)


def _lengths(record: dict[str, Any], *roles: Role) -> list[int]:
    return [len(part) for key, part in record.items() if isinstance(part, list) and parse(key).role in roles]


def run_key(keys: Iterable[str]) -> str | None:
    return next((key for key in keys if any(is_named(key, kind) for kind in RUN_KINDS)), None)


def _are_runs(records: list[dict[str, Any]]) -> bool:
    """Whether each record holds the rows of one model, fold or seed, rather than the labels of one row."""
    if not 0 < len(records) <= limits.MODELS or not run_key(records[0]):
        return False
    keys = [key for key in records[0] if run_key([key])]
    distinct = {str([record.get(key) for key in keys]) for record in records}
    return len(distinct) == len(records) and all(
        _truths_in(record) >= max(len(records), SHORTEST_RUN) and _lengths(record, "prediction", "score")
        for record in records
    )


def _of_run(name: str, run: dict[str, Any]) -> Table:
    table = _of_lists(name, run)
    rows = np.zeros(len(table), np.int32)
    keys = (key for key in run if run_key([key]) and key not in table.names)
    return table.adding(*(Column.of_codes(key, rows, [str(run[key])]) for key in keys))


def _of_mappings(name: str, content: dict[str, dict[str, Any]]) -> Table:
    """{column: {row: cell}} or {row: {column: cell}}: the rows are the longer side."""
    inner = dict.fromkeys(key for part in content.values() for key in part)
    if len(inner) < len(content) and not all(key.isdigit() for key in inner):
        return table_of_json(name, [{"": key, **record} for key, record in content.items()])
    columns = {key: [part.get(row) for row in inner] for key, part in content.items()}
    return table_of_arrays(name, {"": list(inner), **columns})

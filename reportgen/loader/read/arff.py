"""ARFF, as Weka and OpenML write it: a header of attributes, then rows with commas."""

import re

from reportgen import limits
from reportgen.loader.plan import Format
from reportgen.loader.read.files import File
from reportgen.loader.read.grid import cells_of_rows
from reportgen.loader.read.parts import Parts
from reportgen.loader.tables.table import Table

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?im)^\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(?:\{{\s*({_QUOTED}|[^,}}]*))?")
_CELL = re.compile(rf"(?:^|,)\s*((?:\d+\s+)?(?:{_QUOTED})|[^,]*)\s*")


def read(file: File, format: Format) -> Parts:
    header, *data = re.split(r"(?im)^\s*@data\b.*$", file.text(format.encoding), maxsplit=1)
    attributes = [(_value(name), _value(first) if first else "0") for name, first in _ATTRIBUTE.findall(header)]
    if not data or not attributes:
        raise file.damaged("it has no @attribute or no @data")
    names, defaults = zip(*attributes, strict=True)
    lines = [line.strip() for line in data[0].split("\n")]
    file.check_size(len(lines) * len(names), limits.UNPACKED_BYTES)
    rows = (_sparse(line, defaults) if line[:1] == "{" else _dense(line) for line in lines)
    cells = cells_of_rows(file.name, rows, len(names), header.count("\n") + 1)
    return Parts.of(Table.of(file.name, zip(names, cells.columns, strict=True)))


def _dense(line: str) -> list[str]:
    return [] if line[:1] in ("", "%") else list(map(_value, _CELL.findall(line)))


def _sparse(line: str, defaults: tuple[str, ...]) -> list[str]:
    """It lists only the cells that are not 0, or not their attribute's first value."""
    given = {int(cell.split()[0]): _value(cell.split(None, 1)[-1]) for cell in _CELL.findall(line[1:-1]) if cell}
    return [given.get(index, default) for index, default in enumerate(defaults)]


def _value(cell: str) -> str:
    cell = cell.strip()
    return re.sub(r"\\(.)", r"\1", cell[1:-1]) if cell[:1] in ("'", '"') else "" if cell == "?" else cell

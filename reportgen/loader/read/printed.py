"""A matrix as NumPy, torch or Python prints it, with any lines of text around it."""

import re

import pyarrow as pa

from reportgen.errors import InputError
from reportgen.loader.plan import Format, Misfit
from reportgen.loader.read.files import File
from reportgen.loader.read.parts import Parts
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.table import Table

MATRIX = re.compile(r"(?m)^[^,;\t|\"\n\[{]*\[\s*(\[[-+\d\s.,e\[\]]*\])[\s,]*\]")


def read(file: File, format: Format) -> Parts:
    found = MATRIX.findall(file.text(format.encoding))
    if len(found) != 1:
        raise Misfit(f"{file.name} holds {len(found)} printed matrices.", "Keep one in a file.", field="format")
    if "..." in found[0]:
        raise InputError(f"{file.name} holds a matrix that was printed with gaps (...).", "Save it with np.savetxt.")
    rows = re.findall(r"\[[^\[\]]*\]", found[0])
    return Parts.of(Table(file.name, [Column("column 1", pa.array(rows))], has_header=False))

"""From bytes to Arrow, whole or in parts. Nothing here knows what a column is for."""

from collections.abc import Callable

from reportgen.loader.plan import Format, Misfit
from reportgen.loader.read import arff, arrow, delimited, json_text, numpy_files, printed, workbook
from reportgen.loader.read.files import File
from reportgen.loader.read.parts import Parts, concatenated

READERS: frozendict[str, Callable[[File, Format], Parts]] = frozendict(
    text=delimited.read,
    printed=printed.read,
    json=json_text.read,
    jsonl=json_text.read_lines,
    arff=arff.read,
    parquet=arrow.read_parquet,
    feather=arrow.read_feather,
    orc=arrow.read_orc,
    numpy=numpy_files.read,
    workbook=workbook.read,
)


def read(file: File, format: Format) -> Parts:
    """A file, or a folder that holds the parts of one table."""
    if format.format is None:
        raise Misfit(f"{file.name} is a file, and the plan gives no format.", field="format")
    reader = READERS[format.format]

    def read_one(member: File) -> Parts:
        with member.reading():
            parts = reader(member, format)
        member.forget()  # whatever was parsed to find its format
        return parts

    return concatenated(file, read_one) if file.path.is_dir() else read_one(file)

"""Warnings from columns that were given no role."""

from collections.abc import Iterator

from reportgen.evaluation import Note
from reportgen.formatting import quoted
from reportgen.loader.tables.names import is_named
from reportgen.loader.tables.table import Table
from reportgen.options import Options


def doubts_about(unused: Table, options: Options) -> Iterator[Note]:
    """Columns that were given no role can still show that the rows are not what they are taken for."""
    for column in unused:
        name = f"{unused.name}: {quoted(column.name)}"
        if is_named(column.name, "split") and column.distinct < 10 and column.labels & {"train", "training"}:
            yield Note(f"{name} marks some rows as training rows, which flatter a model.", "warning")
        if is_named(column.name, "person") and not options.group and 1 < column.distinct < 0.9 * len(column):
            yield Note(
                f"{name} repeats. If its rows belong together, the intervals are too narrow: add --group.", "warning"
            )
        if is_named(column.name, "weight") and not options.weight:
            yield Note(f"{name} is not used. To weight the rows by it, add --weight.", "warning")

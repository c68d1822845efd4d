"""Ready confusion matrices. Each becomes a table of counts, which is then read like any other."""

from reportgen.loader.matrices.four import four_counts
from reportgen.loader.matrices.square import square_counts
from reportgen.loader.tables.table import Table
from reportgen.options import Options


def as_counts(table: Table, options: Options) -> Table | None:
    """The table as (actual, predicted, count) rows, if it is a matrix."""
    if options.truth or options.pred or options.score or options.truth_file or options.multilabel:
        return None
    return four_counts(table) or square_counts(table, options)

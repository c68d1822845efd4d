"""Columns that were given no role, and yet show that the rows may not be independent and equal."""

import re

from reportgen.errors import InputError
from reportgen.formatting import count, quoted
from reportgen.loader.roles.keys import ends_in_id
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import is_named, squashed
from reportgen.loader.tables.table import Table
from reportgen.options import NO_COLUMN, Options

FEW_GROUPS = 10


def check_unused(unused: Table, cases: int, options: Options) -> None:
    """Either reading gives other figures, and only the user knows which holds."""
    for column in unused:
        name = f"{unused.name}: {quoted(column.name)}"
        if may_group(column.name, options) and groups_rows(column.distinct, cases) and not _is_category(column):
            raise InputError(
                f"{name} has {count(column.distinct)} values for {count(cases)} rows. "
                "Rows that belong together are less evidence than as many separate ones.",
                f"Add --group {column.name!r} if they do, or --group {NO_COLUMN} if every row stands alone.",
            )
        if is_named(column.name, "weight") and not options.weight and _varies(column):
            raise InputError(
                f"{name} may weigh the rows.",
                f"Add --weight {column.name!r} if it does, or --weight {NO_COLUMN} if it served training only.",
            )


def may_group(name: str, options: Options) -> bool:
    """A subject that is sliced by is a topic; an id is an id all the same."""
    is_topic = squashed(name) in map(squashed, options.slice) and not ends_in_id(name)
    return is_named(name, "person") and not options.group and not is_topic


def groups_rows(values: int, rows: int) -> bool:
    return 2 <= values < 0.9 * rows


def _is_category(column: Column) -> bool:
    """Such as the arm of a trial, a school subject or a yes-or-no `patient`. A few people are numbered."""
    if column.distinct >= FEW_GROUPS or ends_in_id(column.name):
        return False
    return squashed(column.name) == "group" or column.distinct == 2 or not re.search(r"\d", "".join(column.labels))


def _varies(column: Column) -> bool:
    return column.numbers is not None and column.distinct > 1

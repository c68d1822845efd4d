"""The columns that divide, group, weigh or describe rows. Paired models share them, so one input may hold them."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import InputError
from reportgen.formatting import quoted
from reportgen.loader.roles.keys import named_or_found
from reportgen.loader.roles.layout import structure_names
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.ids import id_text
from reportgen.loader.tables.table import Table
from reportgen.loader.task.strata import Divider, Spread
from reportgen.options import Options
from reportgen.predictions import Codes


def with_shared_columns(tables: Sequence[Table], paired: bool, options: Options) -> list[Table]:
    """The tables are aligned. Each gets the columns that options name, from another if it has to."""
    shared = list(tables)
    for name, option in structure_names(options).items():
        having = [column for table in tables if (column := table.get(name))]
        own = option in ("--fold", "--repeat")  # one model's folds say nothing of another's
        if not having or (not paired and not own):
            for table in tables:
                table.find(name, option)
        if paired and name in (options.weight, options.group) and not all(_same(c, having[0]) for c in having[1:]):
            raise InputError(
                f"{option}: the inputs disagree on {quoted(name)}.", "Models are compared on the same rows."
            )
        if not own:
            shared = [table if table.get(name) else table.adding(having[0]) for table in shared]
    return shared


def _same(one: Column, other: Column) -> bool:
    if one.numbers is not None and other.numbers is not None:
        return np.allclose(one.numbers, other.numbers, rtol=1e-6, atol=0, equal_nan=True)
    return bool(one.agrees_with(other).all())


def dividers(
    tables: Sequence[Table], is_repeated: bool, options: Options, spreads: dict[str, Spread]
) -> list[list[tuple[Divider, str | None]]]:
    """For each table: every divider, with the name of the table's column for it."""
    found: list[tuple[Divider, list[Column | None]]] = []
    for name in dict.fromkeys(options.slice):
        columns = [table.get(name) for table in tables]
        found.append((Divider.of("slice", list(filter(None, columns)), spreads.get(name)), columns))
    for kind in ("fold", "repeat") if is_repeated or options.repeat else ("fold",):
        columns = [named_or_found(table, getattr(options, kind), kind) for table in tables]
        if any(columns):
            found.append((Divider.of(kind, list(filter(None, columns)), None), columns))
    return [
        [(divider, column.name if (column := of[index]) else None) for divider, of in found]
        for index in range(len(tables))
    ]


def units_in(column: Column, table: Table) -> Codes:
    """Numbered in sorted order, so that the order of rows plays no part."""
    codes, texts = Column("", id_text(column)).coded
    if "" in texts:
        row = int((codes == texts.index("")).argmax())
        raise InputError(
            f"{table.name}, row {table.line(row):,}: {quoted(column.name)} is empty.", "Every row needs one."
        )
    return np.argsort(pc.sort_indices(pa.array(texts)).to_numpy())[codes].astype(np.int32)

"""What the first rows of a long input suggest about the rest."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pyarrow as pa

from reportgen import limits
from reportgen.errors import InputError
from reportgen.loader.formats.parts import Columns
from reportgen.loader.roles.keys import ends_in_id
from reportgen.loader.roles.label_checks import check_size
from reportgen.loader.roles.layout import Layout, find_layouts, structure_names
from reportgen.loader.tables import numerals
from reportgen.loader.tables.class_lists import names_a_class_list
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import has_a_use
from reportgen.loader.tables.table import Table
from reportgen.options import NO_COLUMN, Options, flag

NEEDS_ALL_ROWS = ("truth_file", "model_column", "repeat", "group", "multilabel")
UNFORESEEN = "a layout that its first rows do not show"


@dataclass(frozen=True)
class Preview:
    """What the first rows suggest, by column name. It decides how parts are kept small, never a result."""

    wanted: Columns
    truth: str = ""
    labels: tuple[str, ...] = ()
    families: tuple[tuple[str, ...], ...] = ()
    ids: str | None = None
    has_index: bool = False  # in place of ids
    obstacle: str | None = None  # why the rows cannot stream

    @classmethod
    def of(cls, head: Table, options: Options) -> Preview:
        asked = _option_needing_all_rows(options)
        try:
            layout, *more = find_layouts(head, None, options, [])
        except InputError:
            return cls(None, obstacle=asked or UNFORESEEN)
        if layout.labels is not None or options.truth_file:
            return cls(None, obstacle=asked or "multilabel results")
        if layout.truth.name not in head.names:
            return cls(None, obstacle=asked or "one-hot labels")
        wanted = {name for reading in layout.readings for name in reading.columns}
        wanted |= {column.name for name in structure_names(options) if (column := head.get(name))}
        wanted |= set(filter(_may_matter, head.names))
        labels = [column for column in (layout.truth, *layout.predictions) if column in layout.table.columns]
        return cls(
            wanted,
            truth=layout.truth.name,
            labels=tuple(column.name for column in labels),
            families=tuple(tuple(output.scores.names) for output in layout.outputs if output.scores),
            ids=layout.ids and layout.ids.name,
            has_index=bool(layout.index and not layout.ids),
            obstacle=asked or ("a model column" if more else _obstacle_in(layout, len(head))),
        )

    def compact(self, part: Table) -> Table:
        """Labels as codes, and scores as numbers."""
        scores = set(chain(*self.families))

        def small(column: Column) -> Column:
            if column.name in self.labels and not pa.types.is_nested(column.stored.type):
                if column.distinct > limits.CLASSES and not column.head.has_fractions():
                    check_size(column, part.name)
                codes, texts = column.coded
                return Column.of_codes(column.name, codes.astype(np.promote_types(codes.dtype, np.int16)), texts)
            if column.name in scores and numerals.is_text(column.cells) and column.numbers is not None:
                return Column(column.name, pa.array(column.numbers))
            return Column(column.name, column.stored)

        return replace(part, columns=[small(column) for column in part])


def _option_needing_all_rows(options: Options) -> str | None:
    given = (name for name in NEEDS_ALL_ROWS if getattr(options, name) not in (None, False, NO_COLUMN))
    return next(map(flag, given), None)


def _obstacle_in(layout: Layout, rows: int) -> str | None:
    if len(layout.table) < rows:
        return "training rows"
    if layout.is_repeated:
        return "repeats"
    if layout.counts:
        return "counts"
    return None if layout.is_as_written else "one-hot, ranked or renumbered labels"


def _may_matter(name: str) -> bool:
    return not name or has_a_use(name) or ends_in_id(name) or names_a_class_list(name)

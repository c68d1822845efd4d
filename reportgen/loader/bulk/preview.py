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
from reportgen.loader.roles.layout import find_layouts, structure_names
from reportgen.loader.tables import numerals
from reportgen.loader.tables.class_lists import names_a_class_list
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import OTHERS, is_named, parse
from reportgen.loader.tables.table import Table
from reportgen.options import NO_COLUMN, Options, flag

NEEDS_ALL_ROWS = ("truth_file", "model_column", "repeat", "group", "multilabel")


@dataclass(frozen=True)
class Preview:
    """What the first rows suggest, by column name. It decides how parts are kept small, never a result."""

    wanted: Columns
    truth: str = ""
    labels: tuple[str, ...] = ()
    families: tuple[tuple[str, ...], ...] = ()
    ids: str | None = None
    obstacle: str | None = None  # why the rows cannot stream

    @classmethod
    def of(cls, head: Table, options: Options) -> "Preview":
        asked = next(
            (flag(name) for name in NEEDS_ALL_ROWS if getattr(options, name) not in (None, False, NO_COLUMN)), None
        )
        try:
            layout, *more = find_layouts(head, None, options, [])
        except InputError:
            return cls(None, obstacle=asked or "a layout that its first rows do not show")
        if layout.labels is not None or options.truth_file:
            return cls(None, obstacle=asked or "multilabel results")
        used = {name for reading in layout.readings for name in reading.columns}
        used |= {column.name for name in structure_names(options) if (column := head.get(name))}
        used |= {name for name in head.names if _may_matter(name)}
        families = tuple(tuple(c.name for c in output.scores.columns) for output in layout.outputs if output.scores)
        found = "a model column" if more else "repeats" if layout.is_repeated else "counts" if layout.counts else None
        found = found or ("one-hot labels" if head[layout.truth.name].is_wide else None)
        labels = (layout.truth.name, *(column.name for column in layout.predictions))
        return cls(used, layout.truth.name, labels, families, layout.ids and layout.ids.name, asked or found)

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


def _may_matter(name: str) -> bool:
    if not name or parse(name).role is not None or ends_in_id(name) or names_a_class_list(name):
        return True
    return any(is_named(name, kind) for kind in OTHERS)

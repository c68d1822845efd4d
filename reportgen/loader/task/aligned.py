"""Layouts on the shared test rows, with every column in use under a name that a reader can ask for."""

from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from reportgen.evaluation import Design
from reportgen.loader.roles.layout import Layout
from reportgen.loader.tables.ids import reach
from reportgen.loader.tables.table import Table
from reportgen.loader.task.census import Census
from reportgen.loader.task.classes import Classes
from reportgen.loader.task.pairing import Picks
from reportgen.loader.task.strata import check_not_private
from reportgen.loader.task.structure import units_in, with_shared_columns
from reportgen.options import Options
from reportgen.predictions import Codes

TRUTH, IDS, INDEX = " truth", " ids", " index"  # no name of a real column starts with a space


@dataclass(frozen=True)
class Aligned:
    layout: Layout
    table: Table  # the layout's rows in the shared order
    units: Codes | None  # the group, or else the row across its repeats

    def census(self, options: Options) -> Census:
        layout, table = self.layout, self.table
        ids = table[IDS] if layout.ids and layout.ids.name else None
        if ids is None and layout.index and reach(layout.index) > layout.table.last_line:
            ids = table[INDEX]
        counts = layout.counts and table[layout.counts.name]
        return Census.of(table, table[TRUTH], counts, table.get(options.weight_column), ids)

    def check_slices(self, repeats: float, options: Options) -> None:
        for column in map(self.table.get, () if self.layout.counts else options.slice):
            if column:
                check_not_private(column, repeats)

    def design(self, classes: Classes, rows: float, options: Options) -> tuple[Design, float]:
        """How the labelled rows depend on each other, and how many test cases they are."""
        table = self.table
        weight, group = table.get(options.weight_column), table.get(options.group_column)
        design = Design(weight=weight and weight.name, group=group and group.name)
        if self.units is None:
            return design, rows
        labelled = classes.encode(table[TRUTH]) < classes.answers
        design = structs.replace(design, units=len(np.unique(self.units[labelled])))
        if not self.layout.is_repeated:
            return design, rows
        cases = len(np.unique(units_in(table[IDS], table)[labelled]))
        return structs.replace(design, repeats=float(rows / cases)), cases


def aligned(layouts: list[Layout], picks: Picks, paired: bool, options: Options) -> list[Aligned]:
    layouts = [_with_own_names(layout) for layout in layouts]
    tables = [
        layout.table if rows is None else layout.table.take(rows) for layout, rows in zip(layouts, picks, strict=True)
    ]
    tables = with_shared_columns(tables, paired, options)
    return [
        Aligned(layout, table, _units(table, layout, options)) for layout, table in zip(layouts, tables, strict=True)
    ]


def _with_own_names(layout: Layout) -> Layout:
    """Readers find columns by name, and the loader may have made some: put those in the table."""
    present = set(layout.table.columns)
    added = [layout.truth.renamed(TRUTH)]
    if layout.ids:
        added.append(layout.ids.renamed(IDS))
    if layout.index:
        added.append(layout.index.renamed(INDEX))
    added += [column for column in layout.scores if column not in present]
    outputs = []
    for index, output in enumerate(layout.outputs):
        if output.prediction and output.prediction not in present:
            added.append(output.prediction.renamed(f" prediction {index}"))
            output = replace(output, prediction=added[-1])
        outputs.append(output)
    return replace(layout, table=layout.table.adding(*added), outputs=outputs)


def _units(table: Table, layout: Layout, options: Options) -> Codes | None:
    if options.group_column:
        return units_in(table.find(options.group_column, "--group"), table)
    return units_in(table[IDS], table) if layout.is_repeated else None

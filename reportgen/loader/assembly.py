"""From layouts to predictions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
from msgspec import structs

from reportgen.errors import InputError
from reportgen.evaluation import Design, Note
from reportgen.formatting import counted
from reportgen.loader.bulk.stream import Stream, StreamedBatches
from reportgen.loader.roles.layout import Layout
from reportgen.loader.roles.outputs import Output
from reportgen.loader.rows.model import model_reader
from reportgen.loader.rows.reader import TableReader
from reportgen.loader.tables.table import Table
from reportgen.loader.task.align import Aligner
from reportgen.loader.task.census import Census
from reportgen.loader.task.classes import Classes
from reportgen.loader.task.kind import classes_of
from reportgen.loader.task.label_sets import LabelSets
from reportgen.loader.task.positive import choose_positive
from reportgen.loader.task.structure import dividers, units_in, with_shared_columns
from reportgen.options import Options
from reportgen.passes import Runner
from reportgen.predictions import Batch, Batches, Codes, Predictions, Total

BATCH_CELLS = 2**22  # scores in a batch, which bounds the temporary arrays of a pass
TRUTH, IDS = " truth", " ids"  # no name of a real column starts with a space


@dataclass(frozen=True)
class HeldBatches:
    models: Batch
    size: int

    @classmethod
    def of(cls, models: Batch) -> "HeldBatches":
        width = sum(1 if rows.scores is None else rows.scores.shape[1] for rows in models)
        longest = max(map(len, models))
        return cls(models, longest if models[0].units is not None else max(BATCH_CELLS // width, 1))

    def total(self, summarise: Callable[[Batch], Total]) -> Total:
        starts = range(0, max(map(len, self.models)), self.size)
        return Runner().total(summarise, [partial(self._batch, start) for start in starts], len(starts))

    def _batch(self, start: int) -> Batch:
        return [rows[start : start + self.size] for rows in self.models]


def assemble(
    layouts: list[Layout], names: Sequence[str], stream: Stream | None, options: Options, notes: list[Note]
) -> Predictions:
    classes = classes_of(layouts, options, notes)
    picks, paired = Aligner(layouts, classes, options, notes).align()
    layouts = [_with_own_names(layout) for layout in layouts]
    tables = with_shared_columns([_aligned(*pair) for pair in zip(layouts, picks, strict=True)], paired, options)
    first, weight = tables[0], tables[0].get(options.weight)
    ids = first[IDS] if layouts[0].ids and layouts[0].ids.name else None
    counts = layouts[0].counts and first[layouts[0].counts.name]
    census = stream.survey.census if stream else Census.of(first, first[TRUTH], counts, weight, ids)
    rows, mass = census.by_answer(classes)  # the last of each is for rows with no true label
    if rows[-1]:
        notes.append(Note(f"Left out: {counted(rows[-1], 'row')} with no true label.", "warning"))
    if not rows[:-1].sum():
        raise InputError(f"{first.name} has no rows to evaluate: none has a true label and a count or weight above 0.")
    positive = None
    if not isinstance(classes, LabelSets):
        positive, about_positive = choose_positive(classes, mass[:-1], options)
        notes += about_positive

    units = [_units(table, layout, options) for table, layout in zip(tables, layouts, strict=True)]
    design, tested = _design(first, layouts[0].is_repeated, units[0], classes, rows[:-1].sum(), options)
    divided = dividers(tables, options, stream.survey.spreads if stream else {})
    readers = [
        TableReader(
            classes=classes,
            positive=positive,
            truth=layout.truth.name if stream else TRUTH,
            models=[model_reader(layout, output, classes, positive, options, notes) for output in layout.outputs],
            counts=layout.counts and layout.counts.name,
            weight=options.weight and table.find(options.weight, "--weight").name,
            scale=float(tested / mass[:-1].sum()) if weight or design.repeats else None,
            dividers=own,
            shown=[table.find(name, "--show").name for name in options.show],
        )
        for layout, table, own in zip(layouts, tables, divided, strict=True)
    ]
    batches: Batches
    if stream:
        batches = StreamedBatches(stream, readers[0])
    else:
        batches = HeldBatches.of(list(chain.from_iterable(map(TableReader.read, readers, tables, units))))
    return Predictions(
        classes=tuple(classes.names),
        positive=positive,
        models=tuple(names),
        batches=batches,
        paired=paired,
        label_sets=classes.sets if isinstance(classes, LabelSets) else None,
        strata=tuple(divider.strata for divider, _ in divided[0]),
        design=None if design == Design() else design,
        test_set=census.test_set(classes),
    )


def _design(
    table: Table, is_repeated: bool, units: Codes | None, classes: Classes, rows: float, options: Options
) -> tuple[Design, float]:
    """How the labelled rows depend on each other, and how many test cases they are."""
    weight = table.get(options.weight)
    design = Design(weight=weight and weight.name, group=options.group and table.find(options.group, "--group").name)
    if units is None:
        return design, rows
    labelled = classes.encode(table[TRUTH]) < classes.answers
    design = structs.replace(design, units=len(np.unique(units[labelled])))
    if not is_repeated:
        return design, rows
    tested = len(np.unique(units_in(table[IDS], table)[labelled]))
    return structs.replace(design, repeats=float(rows / tested)), tested


def _with_own_names(layout: Layout) -> Layout:
    """Readers find columns by name, and the loader may have made some: put those in the table."""
    present = set(layout.table.columns)
    added = [layout.truth.renamed(TRUTH), *([layout.ids.renamed(IDS)] if layout.ids else [])]
    outputs: list[Output] = []
    for index, output in enumerate(layout.outputs):
        if output.prediction and output.prediction not in present:
            added.append(output.prediction.renamed(f" prediction {index}"))
            output = replace(output, prediction=added[-1])
        added += [column for column in (output.scores.columns if output.scores else ()) if column not in present]
        outputs.append(output)
    return replace(layout, table=layout.table.adding(*added), outputs=outputs)


def _aligned(layout: Layout, picks: Codes | None) -> Table:
    return layout.table if picks is None else layout.table.take(picks)


def _units(table: Table, layout: Layout, options: Options) -> Codes | None:
    """The group, or else the row across its repeats."""
    if options.group:
        return units_in(table.find(options.group, "--group"), table)
    return units_in(table[IDS], table) if layout.is_repeated else None

"""From layouts to predictions: first the task that they share, then a reader for each."""

from collections.abc import Sequence

from reportgen.errors import InputError
from reportgen.evaluation import Design, Note
from reportgen.formatting import counted
from reportgen.loader.bulk.stream import Stream, StreamedBatches
from reportgen.loader.roles.layout import Layout
from reportgen.loader.rows.held import HeldBatches
from reportgen.loader.rows.model import model_readers
from reportgen.loader.rows.reader import TableReader
from reportgen.loader.task.aligned import TRUTH, Aligned, aligned
from reportgen.loader.task.census import Totals
from reportgen.loader.task.kind import classes_of
from reportgen.loader.task.label_sets import LabelSets
from reportgen.loader.task.pairing import Aligner
from reportgen.loader.task.positive import choose_positive
from reportgen.loader.task.structure import dividers
from reportgen.options import Options
from reportgen.predictions import Predictions

BATCH_CELLS = 2**22  # scores in a batch, which bounds the temporary arrays of a pass


def assemble(
    layouts: list[Layout], names: Sequence[str], stream: Stream | None, options: Options, notes: list[Note]
) -> Predictions:
    classes = classes_of(layouts, options, notes)
    owners = [layout for layout in layouts for _ in layout.outputs]
    judged = [
        own for own, name in zip(owners, names, strict=True) if options.require and options.candidate in (None, name)
    ]
    picks, paired = Aligner(layouts, classes, options, notes, judged).align()
    inputs = aligned(layouts, picks, paired, options)
    first = inputs[0]

    census = stream.survey.census if stream else first.census(options)
    totals = census.by_answer(classes)
    _check_rows(totals, first.table.name, notes)
    positive = None if isinstance(classes, LabelSets) else choose_positive(classes, totals.mass, options, notes)
    design, cases = first.design(classes, totals.rows.sum(), options)
    scale = float(cases / totals.mass.sum()) if options.weight_column or design.repeats else None
    if not stream:  # a stream has thousands of rows for each value that the limit allows
        for item in inputs:
            item.check_slices(design.repeats or 1, options)
    spreads = stream.survey.spreads if stream else {}
    divided = dividers([item.table for item in inputs], first.layout.is_repeated, options, spreads)

    readers = [
        TableReader(
            classes=classes,
            positive=positive,
            truth=item.layout.truth.name if stream else TRUTH,
            models=model_readers(item.layout, classes, positive, options, notes),
            counts=item.layout.counts and item.layout.counts.name,
            weight=options.weight_column and item.table.find(options.weight_column, "--weight").name,
            scale=scale,
            dividers=own_dividers,
            shown=[item.table.find(name, "--show").name for name in options.show],
        )
        for item, own_dividers in zip(inputs, divided, strict=True)
    ]
    return Predictions(
        classes=tuple(classes.names),
        positive=positive,
        models=tuple(names),
        batches=StreamedBatches(stream, readers[0]) if stream else _held(inputs, readers),
        paired=paired,
        label_sets=classes.sets if isinstance(classes, LabelSets) else None,
        strata=tuple(divider.strata for divider, _ in divided[0]),
        design=None if design == Design() else design,
        test_set=totals.test_set(classes),
    )


def _check_rows(totals: Totals, table: str, notes: list[Note]) -> None:
    if not totals.rows.sum():
        raise InputError(f"{table} has no rows to evaluate: none has a true label and a count or weight above 0.")
    if totals.unlabelled:
        notes.append(Note(f"Left out: {counted(totals.unlabelled, 'row')} with no true label.", "warning"))


def _held(inputs: list[Aligned], readers: list[TableReader]) -> HeldBatches:
    models = [
        rows for item, reader in zip(inputs, readers, strict=True) for rows in reader.read(item.table, item.units)
    ]
    return HeldBatches.of(models, BATCH_CELLS)

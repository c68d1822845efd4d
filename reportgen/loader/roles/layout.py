"""One table, understood: the role of each column in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reportgen.errors import InputError
from reportgen.evaluation import Note, Reading
from reportgen.formatting import quoted
from reportgen.loader.roles.class_lists import ClassList
from reportgen.loader.roles.counts import find_count
from reportgen.loader.roles.keys import check_repeats, find_id, named_or_found
from reportgen.loader.roles.label_cells import holds_sets, in_cells
from reportgen.loader.roles.label_checks import as_labels, check_predictions, check_rows_not_runs
from reportgen.loader.roles.label_columns import in_columns
from reportgen.loader.roles.models import split_models
from reportgen.loader.roles.outputs import Output, find_outputs
from reportgen.loader.roles.truth import find_truth
from reportgen.loader.roles.truth_file import TruthFile, as_outputs, truth_in
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import is_named, parse
from reportgen.loader.tables.table import Table
from reportgen.options import NO_COLUMN, Options

IGNORE_INDEX = "-100"  # PyTorch's and Hugging Face's


@dataclass(frozen=True)
class Layout:
    """Rows that are side by side in one table, and so belong to the same test cases."""

    name: str  # the value of the model column, if there is one
    table: Table
    truth: Column
    outputs: list[Output]
    labels: list[str] | None  # multilabel: the labels that columns or vectors declare
    ids: Column | None
    is_repeated: bool  # whether an id is predicted several times
    counts: Column | None
    readings: list[Reading]

    @property
    def title(self) -> str:
        return f"{quoted(self.name)} in {self.table.name}" if self.name else self.table.name

    @property
    def predictions(self) -> list[Column]:
        return [output.prediction for output in self.outputs if output.prediction]

    @property
    def scores(self) -> list[Column]:
        return [column for output in self.outputs if output.scores for column in output.scores.columns]


def structure_names(options: Options) -> dict[str, str]:
    """The columns that divide, weigh or describe rows, each with the option that names it."""
    named = [(name, "--slice") for name in options.slice] + [(name, "--show") for name in options.show]
    named += [(getattr(options, option), f"--{option}") for option in ("fold", "repeat", "group", "weight")]
    return {name: option for name, option in named if name and name != NO_COLUMN}


def find_layouts(table: Table, truth_file: TruthFile | None, options: Options, notes: list[Note]) -> Iterator[Layout]:
    for name, rows, model_column in split_models(table, options):
        truths = None
        if truth_file:
            rows, truths, ids = truth_file.join(rows, notes)
            lent = [column for n in structure_names(options) if not rows.get(n) and (column := truths.get(n))]
            rows = rows.adding(*lent)
            if len(truths.columns) > len(lent):
                truths = truths.without(*lent)
        else:
            ids = find_id(rows, options)
        fold, repeat = named_or_found(rows, options.fold, "fold"), named_or_found(rows, options.repeat, "repeat")
        dividing = {
            "fold": fold,
            "repeat": repeat,
            "group": rows.get(options.group),
            "weight": rows.get(options.weight),
        }
        truth, outputs, labels = _truth_and_outputs(rows.without(ids, *dividing.values()), truths, options, notes)
        identified, is_repeated = check_repeats(rows, ids, truth, options)
        predictions = [output.prediction for output in outputs if output.prediction]
        scores = [column for output in outputs if output.scores for column in output.scores.columns]
        described = [rows.get(name) for name in options.slice]
        counts = find_count(rows, [truth, *predictions, *filter(None, [*dividing.values(), *described])], options)
        roles: dict[str, Sequence[Column | None]] = {"truth": [truth], "prediction": predictions, "score": scores}
        roles |= {
            role: [column]
            for role, column in {"id": identified, "model": model_column, "count": counts, **dividing}.items()
        }
        names = {role: list(dict.fromkeys(c.name for c in columns if c and c.name)) for role, columns in roles.items()}
        notes += _doubts(
            rows.without(*(column for columns in roles.values() for column in columns), *described), options
        )
        readings = [Reading(role, columns) for role, columns in names.items() if columns]
        yield Layout(name, rows, truth, outputs, labels, identified, is_repeated, counts, readings)


def _truth_and_outputs(
    table: Table, truths: Table | None, options: Options, notes: list[Note]
) -> tuple[Column, list[Output], list[str] | None]:
    if options.multilabel and (found := in_columns(table, truths, options, notes)):
        return found
    class_list = ClassList.find(table)
    table = table.without(class_list.column) if class_list else table
    truth = find_truth(table, options) if truths is None else truth_in(truths, table, options)
    if truths is None and truth.name in (*options.pred, *options.score):
        raise InputError(f"{quoted(truth.name)} cannot be both the true labels and a model’s output.", "Check --truth.")
    rest = table.without(truth) if truths is None else as_outputs(table, truth, options)
    if options.multilabel or holds_sets(truth):
        if not options.multilabel:
            check_rows_not_runs(truth, table.name)
        return in_cells(rest, truth, class_list, options, notes)
    truth = as_labels(truth, table.name)
    if IGNORE_INDEX in truth.labels and IGNORE_INDEX not in options.missing and not _predicts(rest, IGNORE_INDEX):
        raise InputError(
            f"{table.name}: {quoted(truth.name)} holds {IGNORE_INDEX}, which often marks rows to ignore.",
            f"To leave them out, add --missing={IGNORE_INDEX}. If it is a class, give it another name.",
        )
    if any(mark in text.strip(mark) for text in truth.coded.texts for mark in ";|"):
        text = f"{table.name}: cells of {quoted(truth.name)} are read as single classes. For lists, add --multilabel."
        notes.append(Note(text, "warning"))
    outputs = find_outputs(rest, truth, options)
    for index, output in enumerate(outputs):
        if class_list and output.scores:
            outputs[index] = replace(output, scores=class_list.naming(output.scores, truth.labels, table))
        if output.prediction:
            check_predictions(output.prediction, truth, table.name)
    return truth, outputs, None


def _predicts(table: Table, label: str) -> bool:
    return any(parse(c.name).role == "prediction" and not c.has_fractions() and label in c.labels for c in table)


def _doubts(unused: Table, options: Options) -> Iterator[Note]:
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

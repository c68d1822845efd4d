"""One table, understood: the columns of each model in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.evaluation import Note, Reading
from reportgen.formatting import count, quoted, quoted_list
from reportgen.loader.classes import check_size
from reportgen.loader.keys import check_unique, find_count, find_id, split_models
from reportgen.loader.names import is_named
from reportgen.loader.outputs import Output, find_outputs
from reportgen.loader.spelling import as_number, identity, is_plain
from reportgen.loader.table import Column, Table
from reportgen.loader.truth import find_truth
from reportgen.loader.truth_file import TruthFile, as_outputs
from reportgen.options import NO_COLUMN, Options


@dataclass(frozen=True)
class Layout:
    """Rows that are side by side in one table, and so belong to the same test cases."""

    name: str  # the value of the model column, if there is one
    table: Table
    truth: Column
    outputs: list[Output]
    ids: Column | None
    index: Column | None  # an unnamed first column, which may hold ids
    counts: Column | None
    readings: list[Reading]


def find_layouts(table: Table, truth_file: TruthFile | None, options: Options, notes: list[Note]) -> Iterator[Layout]:
    for name, rows, model_column in split_models(table, options):
        if truth_file:
            rows, truth, ids = truth_file.join(rows, notes)
            candidates = as_outputs(rows.without(ids), truth, options)
        else:
            truth, ids = find_truth(rows, options), find_id(rows, options)
            candidates = rows.without(truth, ids)
        truth = _as_labels(truth, table.name)
        _check_distinct_roles(truth, options, from_file=truth_file is not None)
        outputs = find_outputs(candidates, truth, options)
        ids = check_unique(rows, ids, truth)
        predictions = [output.prediction for output in outputs if output.prediction]
        for prediction in predictions:
            _check_predictions(prediction, truth, table.name)
        counts = find_count(rows, [truth, *predictions], options)
        scores = [column for output in outputs if output.scores for column in output.scores.columns]
        roles: dict[str, Sequence[Column | None]] = {
            "truth": [truth],
            "prediction": predictions,
            "score": scores,
            "id": [ids],
            "model": [model_column],
            "count": [counts],
        }
        readings = [
            Reading(role, list(dict.fromkeys(column.name for column in columns if column)))
            for role, columns in roles.items()
            if any(columns)
        ]
        unused = candidates.without(*predictions, *scores, counts)
        notes += _check_unused(unused, ids, options)
        index = rows.columns[0] if not rows.columns[0].name and options.id != NO_COLUMN else None
        yield Layout(name, candidates, truth, outputs, ids, index, counts, readings)


def _check_distinct_roles(truth: Column, options: Options, from_file: bool) -> None:
    if not from_file and truth.name in (*options.pred, *options.score):
        raise InputError(f"{quoted(truth.name)} cannot be both the true labels and a model’s output.", "Check --truth.")


def _as_labels(truth: Column, table: str) -> Column:
    if truth.is_wide or (pa.types.is_nested(truth.cells.type) and truth.vectors is None):
        vectors = truth.vectors
        if vectors is None or not (np.isin(vectors, (0, 1)).all() and (vectors.sum(axis=1) == 1).all()):
            raise InputError(f"{table}: {quoted(truth.name)} holds several values a row, where one label is needed.")
        return Column(truth.name, pa.array(vectors.argmax(axis=1)))  # one-hot
    few = truth.head.distinct <= min(20, len(truth) / 2)
    if (
        not few
        and truth.head.has_fractions()
        and truth.head.numbers is not None
        and truth.distinct > min(len(truth) / 5, 1000)
    ):
        raise _regression(table, truth)
    check_size(truth, table)
    return truth


def _regression(table: str, truth: Column) -> InputError:
    return InputError(
        f"{table}: {quoted(truth.name)} is continuous, with {count(truth.distinct)} different values.",
        "reportgen evaluates classifiers, not regression. If the classes are in another column, add --truth.",
    )


def _check_predictions(prediction: Column, truth: Column, table: str) -> None:
    check_size(prediction, table)
    if truth.distinct > max(len(truth) / 2, 15) and truth.numbers is not None and prediction.numbers is not None:
        off_by = np.abs(truth.numbers - prediction.numbers)
        off_by = off_by[np.isfinite(off_by)]
        if len(off_by) and (off_by == 0).mean() < 0.25 and np.median(off_by) < np.nanstd(truth.numbers) / 2:
            raise _regression(table, truth)  # whole numbers that are near, but seldom equal
    both = truth.labels | prediction.labels
    opposites = len(both) == 2 and (both <= {"0", "1", "-1"} or both == {"yes", "no"})
    if prediction.labels and truth.labels and not truth.labels & prediction.labels and not opposites:
        raise InputError(
            f"{table}: {quoted(truth.name)} and {quoted(prediction.name)} have no label in common.",
            f"{quoted(truth.name)} has {_some(truth)}; {quoted(prediction.name)} has {_some(prediction)}.",
            "Write both in the same labels, or name other columns with --truth and --pred.",
        )
    if len(both) == len(truth.labels) + 1 > 2 and _is_shifted(truth, prediction):
        raise InputError(
            f"{table}: {quoted(truth.name)} and {quoted(prediction.name)} seem to number the classes differently.",
            f"{quoted(truth.name)} has {_some(truth)}; {quoted(prediction.name)} has {_some(prediction)}.",
            "Write both in the same labels.",
        )


def _is_shifted(truth: Column, prediction: Column) -> bool:
    """As 1/2 against 0/1, or -1/1 against 0/1."""
    if not all(as_number(label) is not None for label in truth.labels | prediction.labels):
        return False
    true, predicted = (sorted(float(label) for label in column.labels) for column in (truth, prediction))
    if len(true) != len(predicted):
        return False
    return len(true) == 2 or len({a - b for a, b in zip(true, predicted, strict=True)}) == 1


def _some(column: Column) -> str:
    return quoted_list(
        sorted({identity(text) if is_plain(text) else text for text in column.coded.texts} - {""}), most=5
    )


def _check_unused(unused: Table, ids: Column | None, options: Options) -> Iterator[Note]:
    """Other columns can show that the rows are not one model's independent test cases."""
    for column in unused:
        if is_named(column.name, "repeat") and column.distinct > 1 and ids is None and options.id != NO_COLUMN:
            sizes = np.bincount(column.coded.codes)
            if sizes.min() == sizes.max() > 1:
                raise InputError(
                    f"{unused.name}: {quoted(column.name)} suggests that the same rows were predicted "
                    f"{len(sizes)} times.",
                    f"To compare the runs, add --model-column {column.name!r}.",
                    f"If every row is a test case of its own, add --id {NO_COLUMN}.",
                )
        if is_named(column.name, "split") and column.distinct < 10 and column.labels & {"train", "training"}:
            text = f"{unused.name}: {quoted(column.name)} marks some rows as training rows, which flatter a model."
            yield Note(text, "warning")
        if is_named(column.name, "count") and column.head.numbers is not None:
            yield Note(f"{unused.name}: {quoted(column.name)} is not read as a count of rows; --count would.", "info")

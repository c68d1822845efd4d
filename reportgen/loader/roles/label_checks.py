"""Refusing columns that are not the labels of one classification."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa

from reportgen import limits
from reportgen.errors import InputError
from reportgen.formatting import count, quoted, quoted_list
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import as_number, identity, is_fraction, is_plain
from reportgen.loader.tables.table import Table
from reportgen.options import Options

IGNORE_INDEX = "-100"  # PyTorch's and Hugging Face's


def as_labels(truth: Column, table: str) -> Column:
    if truth.is_wide and truth.vectors is not None:  # one-hot
        return Column(truth.name, pa.array(truth.vectors.argmax(axis=1)))
    texts = truth.head.coded.texts
    mostly_fractions = sum(map(is_fraction, texts)) > len(texts) / 2
    if mostly_fractions and len(texts) > min(20, len(truth) / 2):  # a few, such as half stars, are still classes
        raise _regression(table, truth)
    check_size(truth, table)
    return truth


def check_rows_not_runs(truth: Column, table: str) -> None:
    """A few long vectors are more likely whole runs than rows with that many labels."""
    if truth.vectors is not None and truth.vectors.shape[1] > max(2 * len(truth), 10):
        raise InputError(
            f"{table}: each of the {count(len(truth))} cells of {quoted(truth.name)} holds "
            f"{count(truth.vectors.shape[1])} values.",
            "If each is a model’s whole run, name it under the key `model`. If each is a row’s labels, "
            "add --multilabel.",
        )


def check_not_lists(truth: Column, table: str) -> None:
    """In a path such as animal|cat each part keeps its place. In lists the same label turns up anywhere."""
    placed = {(part.strip(), place) for text in truth.labels for place, part in enumerate(re.split("[;|]", text))}
    parts = Counter(part for part, _ in placed)
    if sum(times > 1 for times in parts.values()) > len(parts) / 4:
        raise InputError(
            f"{table}: the cells of {quoted(truth.name)} may be lists of labels.",
            "Add --multilabel if they are. If each is one class, name the classes with --classes.",
        )


def _regression(table: str, truth: Column) -> InputError:
    return InputError(
        f"{table}: {quoted(truth.name)} is continuous, with {count(truth.distinct)} different values.",
        "reportgen evaluates classifiers, not regression. If the classes are in another column, add --truth.",
    )


def check_predictions(prediction: Column, truth: Column, table: str) -> None:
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


def has_too_many_labels(column: Column) -> bool:
    return column.distinct > 4 * limits.CLASSES or len(column.labels) > limits.CLASSES


def check_size(column: Column, table: str) -> None:
    """Before any work is done per label."""
    if has_too_many_labels(column):
        raise InputError(
            f"{table}: {quoted(column.name)} has {count(column.distinct)} different labels; "
            f"the limit is {count(limits.CLASSES)} classes.",
            "If it holds ids, free text or continuous values, name the right columns with --truth and --pred.",
        )


def check_ignore_index(truth: Column, outputs: Table, options: Options) -> None:
    if IGNORE_INDEX not in truth.labels or IGNORE_INDEX in options.missing:
        return
    if not any(not c.has_fractions() and IGNORE_INDEX in c.labels for c in outputs.with_role("prediction")):
        raise InputError(
            f"{outputs.name}: {quoted(truth.name)} holds {IGNORE_INDEX}, which often marks rows to ignore.",
            f"To leave them out, add --missing={IGNORE_INDEX}. If it is a class, give it another name.",
        )

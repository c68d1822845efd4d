"""The columns that say which test row a line is about: ids, folds and repeats."""

import numpy as np
import pyarrow as pa

from reportgen import limits
from reportgen.errors import InputError
from reportgen.formatting import counted, quoted
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import is_named, word_spans
from reportgen.loader.tables.table import Table
from reportgen.options import NO_COLUMN, Options
from reportgen.predictions import Codes

FEW_DUPLICATES = 0.9  # different ids, as a share of the rows
TELLING_ROWS = 10  # outside the commonest class


def ends_in_id(name: str) -> bool:
    spans = word_spans(name)
    return bool(spans) and name[slice(*spans[-1])].casefold() == "id" and not is_named(name, "model")


def named_or_found(table: Table, asked: str | None, kind: str) -> Column | None:
    """The column that --fold or --repeat names, or else one with such a name and a few values."""
    if asked:
        return None if asked == NO_COLUMN else table.get(asked)
    return next((column for column in columns_named(table, kind) if 1 < column.distinct <= limits.SLICE_VALUES), None)


def columns_named(table: Table, kind: str) -> list[Column]:
    """A class can be called "model" or "fold" too, and its column then holds probabilities."""
    return [c for c in table.without_asides() if is_named(c.name, kind) and not c.looks_like_probabilities]


def find_id(table: Table, options: Options) -> Column | None:
    """The column that identifies a test row. It may still repeat; see `check_repeats`."""
    if options.id:
        return None if options.id == NO_COLUMN else table.find(options.id, "--id")
    table = table.without_asides().without(table.get(options.group_column), table.get(options.fold))
    named = [column for column in table if is_named(column.name, "id") or ends_in_id(column.name)]
    named = [column for column in named if not column.looks_like_probabilities]
    unique = [column for column in named if column.head.distinct == len(column.head) and column.distinct == len(table)]
    repeating = [c for c in named if c not in unique and is_named(c.name, "firm id") and c.head.labels]
    # A column that merely numbers the lines says less than any other.
    return min([*unique, *repeating], key=lambda column: is_named(column.name, "line number"), default=None)


def check_repeats(table: Table, ids: Column | None, truth: Column, options: Options) -> tuple[Column | None, bool]:
    """The ids, and whether rows are predicted several times. Pooling repeats unawares would overstate evidence."""
    repeat, fold = named_or_found(table, options.repeat, "repeat"), named_or_found(table, options.fold, "fold")
    ids = ids or _recurring_index(table, truth, options)
    if ids is None:
        ids = _places_within(table, repeat, truth, options)
        return ids, ids is not None
    if ids.distinct == len(table):
        return ids, False
    one_truth = _combinations(ids, truth) == ids.distinct
    candidates = [column for column in table.without(ids, truth) if column.head.distinct <= limits.SLICE_VALUES]
    apart = [column for column in candidates if _combinations(ids, column) == len(table)]  # these tell repeats apart
    if one_truth and (repeat in apart or (repeat is None and fold in apart)):
        return ids, True
    if not one_truth and fold in apart:
        return None, False  # each fold numbers its own rows
    raise _repeated(table, ids, apart)


def _repeated(table: Table, ids: Column, apart: list[Column]) -> InputError:
    times, where = np.bincount(ids.coded.codes), quoted(ids.name) if ids.name else "the unnamed index"
    column = repr(apart[0].name) if apart else "COLUMN"
    advice = f"For several models add --model-column {column}; for runs of one model, --repeat {column}."
    if ids.distinct > FEW_DUPLICATES * len(table):  # then almost any column tells them apart
        advice = f"Remove the {counted(len(table) - ids.distinct, 'duplicate row')}."
    together = f"For rows that belong together add --group {ids.name!r}; if" if ids.name else "If"
    return InputError(
        f"{table.name}: the id {quoted(ids.coded.texts[times.argmax()])} occurs {times.max():,} times in {where}.",
        advice,
        f"{together} it is no id, add --id {NO_COLUMN}.",
    )


def _recurring_index(table: Table, truth: Column, options: Options) -> Column | None:
    """Row labels that come back with the same true label more often than chance, or sorting, would have it."""
    index = next((c for c in table.without_asides() if not c.name or is_named(c.name, "line number")), None)
    if options.id or index is None or index.is_wide or index.head.has_fractions():
        return None
    if (index.numbers is not None and (np.diff(index.numbers) > 0).all()) or index.distinct == len(table):
        return None
    labels, times = truth.coded.codes, np.bincount(index.coded.codes)
    again = np.bincount(labels[times[index.coded.codes] > 1])
    is_sorted = np.count_nonzero(np.diff(labels)) <= truth.distinct * times.max()
    is_telling = again.sum() - again.max() >= TELLING_ROWS and not is_sorted
    return index if is_telling and _combinations(index, truth) == index.distinct else None


def _combinations(one: Column, other: Column) -> int:
    return len(np.unique(one.coded.codes.astype(np.int64) * len(other.coded.texts) + other.coded.codes))


def _places_within(table: Table, repeat: Column | None, truth: Column, options: Options) -> Column | None:
    """Without ids, repeats are the same rows if they list the same truths in the same order."""
    if options.id == NO_COLUMN and not options.repeat:
        return None
    variants = [
        c for c in table if is_named(c.name, "variant") and c.name not in (*options.slice, options.group_column)
    ]
    for column in [repeat] if repeat else variants:
        sizes = np.bincount(column.coded.codes)
        places = _places(column, truth) if len(sizes) > 1 and are_even(sizes) else None
        if places is not None and repeat:
            return Column("", pa.array(places))
        if places is not None:
            advice = (
                f"For several models add --model-column {column.name!r}; for runs of one, --repeat {column.name!r}."
            )
        elif repeat and len(sizes) > 1 and (are_even(sizes) or options.repeat):
            advice = "Name a column that identifies each test row with --id, so that no row is counted twice."
        else:
            continue
        raise InputError(
            f"{table.name}: {quoted(column.name)} suggests that rows were predicted several times.",
            advice,
            "" if options.repeat else f"If every row is a test case of its own, add --id {NO_COLUMN}.",
        )
    return None


def are_even(sizes: Codes) -> bool:
    return bool(sizes.min() == sizes.max() > 1)


def _places(runs: Column, truth: Column) -> Codes | None:
    """Each row's place in its run, if the runs, which are equally long, all list the same truths."""
    order = np.argsort(runs.coded.codes, kind="stable")
    truths = truth.coded.codes[order].reshape(len(runs.coded.texts), -1)
    return np.argsort(order) % truths.shape[1] if (truths == truths[0]).all() else None

"""Rules for the columns that say what a line is about: its model, fold, id, repeat and count."""

import math
import re
from collections.abc import Sequence

import numpy as np

from reportgen import limits
from reportgen.formatting import counted, quoted
from reportgen.loader.execute.pairing import repeated_id
from reportgen.loader.execute.selection import Selection
from reportgen.loader.infer.drafts import Draft
from reportgen.loader.infer.names import ends_in_id, is_named
from reportgen.loader.questions import Advice, Question
from reportgen.loader.tables.column import Column, combinations
from reportgen.loader.tables.ids import list_the_same
from reportgen.loader.tables.table import UNNAMED, Table
from reportgen.options import NO_COLUMN

FEW_DUPLICATES = 0.9  # different ids, as a share of the rows
TELLING_ROWS = 10  # outside the commonest class
NO_ID = Advice("id", NO_COLUMN, "if it is no id")
_RESAMPLES = frozendict(fold=re.compile(r"(fold|resample|bootstrap|slice)\d+"), repeat=re.compile(r"repeat\d+"))


def columns_for(kind: str, table: Table) -> list[Column]:
    """Those that vary and are named so. A class can be called "model" too, and its column then holds probabilities."""
    named = (c for c in table.without(*table.asides) if (_resampling(c) or kind * is_named(c.name, kind)) == kind)
    return [column for column in named if not column.looks_like_probabilities and column.distinct > 1]


def _resampling(column: Column) -> str | None:
    """tidymodels keeps its folds and repeats under the names id and id2."""
    labels = column.head.labels if column.name in ("id", "id2") and column.head.distinct <= limits.SLICE_VALUES else ()
    return next((kind for kind, value in _RESAMPLES.items() if labels and all(map(value.fullmatch, labels))), None)


def id_among(tables: Sequence[Table]) -> str | None:
    """The column that is named as an id and is unique in each table, or whose name cannot be a feature's."""
    named = [c for c in tables[0] if is_named(c.name, "id") or ends_in_id(c.name)]
    named = [column for column in named if not column.looks_like_probabilities and not _resampling(column)]
    unique = [column.name for column in named if all(table[column.name].is_unique for table in tables)]
    repeating = [c.name for c in named if c.name not in unique and is_named(c.name, "firm id") and c.head.labels]
    # A column that merely numbers the lines says less than any other.
    return min([*unique, *repeating], key=lambda name: is_named(name, "line number"), default=None)


def _are_even(column: Column) -> bool:
    sizes = np.bincount(column.coded.codes)
    return bool(sizes.min() == sizes.max() > 1)


def model_column(draft: Draft) -> Draft | Question | None:
    options, table = draft.options, draft.alone.table
    if options.model_column:
        name = None if options.model_column == NO_COLUMN else table.find(options.model_column, "--model-column").name
        return draft.having(model_column=name)
    taken = (*options.slice, options.group, options.repeat)
    column = next((own for own in columns_for("model", table) if own.name not in taken), None)
    if column is None or draft.layout.matrix:
        return None
    ids = table.get(options.id or id_among([draft.unused(table)])) if options.id != NO_COLUMN else None
    if ids and ids.is_unique and not (_are_even(column) and is_named(ids.name, "line number")):
        return None  # no row is predicted twice, so it is a feature, such as the model of a car
    sizes = np.bincount(column.coded.codes)
    if options.truth and options.pred and not ids and len(sizes) > 2 and (sizes == sizes.max()).sum() == 1:
        return None  # of several models, two would have all the rows
    if _are_even(column) or ids or any(is_named(name, "count") for name in table.names):
        return draft.having("by its name", model_column=column.name)
    return Question(
        f"{table.name}: {quoted(column.name)} may name each row’s model, but its values have unequal numbers of rows.",
        advice=[
            Advice("model_column", column.name, "if it does"),
            Advice("model_column", NO_COLUMN, "if it is a feature"),
        ],
    )


def _structure(draft: Draft, kind: str) -> Column | None:
    """The column that --fold or --repeat names, or else one with such a name and a few values."""
    if asked := getattr(draft.options, kind):
        return None if asked == NO_COLUMN else draft.rows.get(asked)
    found = (own for part in draft.parts for own in columns_for(kind, draft.unused(part.table)))
    return next((column for column in found if column.distinct <= limits.SLICE_VALUES), None)


def fold(draft: Draft) -> Draft | None:
    column = _structure(draft, "fold")
    return column and draft.having("by its name or values" * (not draft.options.fold), fold=column.name)


def row_id(draft: Draft) -> Draft | None:
    options, parts = draft.options, draft.parts
    if draft.layout.id or draft.layout.matrix or options.id == NO_COLUMN:
        return None
    if options.id:
        name = parts[0].table.find(options.id, "--id").name
    elif not (name := id_among([draft.unused(part.table) for part in parts]) or ""):
        index = _recurring_index(draft.unused(parts[0].table), draft.truth_in(parts[0]))
        return index and draft.having("its values come back with the same true labels", id=index.name)
    ids, folds = parts[0].table[name], parts[0].get(draft.layout.fold)
    if (
        folds
        and not ids.is_unique
        and combinations(ids, folds) == len(ids)
        and not _has_one_truth(ids, draft, parts[0])
    ):
        return None  # each fold numbers its own rows
    return draft.having("by its name" * (not options.id), id=name)


def _has_one_truth(ids: Column, draft: Draft, rows: Selection) -> bool:
    return combinations(ids, draft.truth_in(rows)) == ids.distinct


def _recurring_index(table: Table, truth: Column) -> Column | None:
    """Row labels that come back with the same true label more often than chance, or sorting, would have it."""
    index = next((c for c in table if c.is_unnamed or is_named(c.name, "line number")), None)
    if index is None or index.is_wide or index.head.has_fractions():
        return None
    if (index.numbers is not None and (np.diff(index.numbers) > 0).all()) or index.is_unique:
        return None
    labels, times = truth.coded.codes, np.bincount(index.coded.codes)
    again = np.bincount(labels[times[index.coded.codes] > 1])
    is_sorted = np.count_nonzero(np.diff(labels)) <= truth.distinct * times.max()
    is_telling = again.sum() - again.max() >= TELLING_ROWS and not is_sorted
    return index if is_telling and combinations(index, truth) == index.distinct else None


def repeat(draft: Draft) -> Draft | Question | None:
    """A seed on rows that occur once is a feature."""
    column, options, parts = _structure(draft, "repeat"), draft.options, draft.parts
    if column is None or options.repeat:
        return column and draft.having(repeat=column.name)
    if draft.layout.id:
        recur = not all(part.table[draft.layout.id].is_unique for part in parts)
    else:
        recur = options.id != NO_COLUMN and any(
            _are_even(own := part.table[column.name]) and own.distinct > 1 for part in parts
        )
        if recur and not any(list_the_same(part.table[column.name], draft.truth_in(part)) for part in parts):
            return Question(
                f"{draft.name}: {quoted(column.name)} suggests that rows were predicted several times.",
                "Name a column that identifies each test row with --id, so that no row is counted twice.",
                advice=[Advice("id", NO_COLUMN, "if every row is a test case of its own")],
            )
    return draft.having("by its name, and rows recur", repeat=column.name) if recur else None


def repeated_ids(draft: Draft) -> Question | None:
    """Pooling repeats unawares would overstate the evidence."""
    layout = draft.layout
    for part in draft.parts:
        if not (ids := part.table.get(layout.id)) or ids.is_unique:
            continue
        turn, has_one_truth = part.get(layout.repeat or layout.fold), _has_one_truth(ids, draft, part)
        if turn and has_one_truth and combinations(ids, turn) == len(part):
            continue
        no_id = [Advice("group", ids.name, "for rows that belong together")] * (not ids.is_unnamed) + [NO_ID]
        if ids.distinct > FEW_DUPLICATES * len(part):  # then almost any column tells them apart
            return Question(
                repeated_id(ids, part),
                f"Remove the {counted(len(part) - ids.distinct, 'duplicate row')}.",
                advice=no_id,
            )
        most = min(limits.SLICE_VALUES, len(part) / 2)
        few = sorted((c for c in draft.unused(part.table) if c.head.distinct <= most), key=lambda c: c.head.distinct)
        if apart := next((column for column in few if combinations(ids, column) == len(part)), None):
            return Question(repeated_id(ids, part), advice=[*as_models_or_runs(apart), *no_id])
        return Question(
            repeated_id(ids, part), "No column tells such rows apart, for --model-column or --repeat.", advice=no_id
        )
    return None


def as_models_or_runs(column: Column) -> list[Advice]:
    return [Advice("model_column", column.name, "for several models"), Advice("repeat", column.name, "for runs of one")]


def count(draft: Draft) -> Draft | None:
    """Unasked, only in a table of labels alone in which no combination comes twice."""
    asked, layout, table = draft.options.count, draft.layout, draft.rows.table
    if asked == NO_COLUMN or layout.count:
        return None
    if asked:
        return draft.having(count=table.find(asked, "--count").name)
    named = [column for column in table if not column.is_unnamed and not is_named(column.name, "share")]
    slices, unused = [table.get(name) for name in draft.options.slice], draft.unused(table).names
    rest = [column for column in named if column.name in unused and column not in slices]
    if len(rest) != 1 or not is_named(rest[0].name, "count") or layout.id or "score" in layout.roles():
        return None
    keys = [column for column in named if column not in rest]
    if len(table) > math.prod(column.distinct for column in keys) or combinations(*keys) < len(table):
        return None
    return draft.having("by its name, and no combination of labels comes twice", count=rest[0].name)


def index(draft: Draft) -> Draft | None:
    has_index = any(UNNAMED in table.names for table in (draft.rows.table, draft.rows.truths))
    is_of_rows = not draft.layout.count and draft.options.id != NO_COLUMN
    return (
        draft.having("the unnamed column tells this test set from others", index=True)
        if has_index and is_of_rows
        else None
    )

"""The rule for how the rows of several models pair."""

from dataclasses import replace

import numpy as np
from scipy import special

from reportgen.formatting import quoted
from reportgen.loader.execute.pairing import Results
from reportgen.loader.execute.selection import Selection
from reportgen.loader.infer.drafts import Draft, Task
from reportgen.loader.plan import Model
from reportgen.loader.tables.column import Column, combinations
from reportgen.loader.tables.ids import id_text, places_of
from reportgen.loader.tables.table import UNNAMED, Table
from reportgen.options import NO_COLUMN

UNLIKELY = np.log(1e-4)  # a chance that small is no chance


def pairing(task: Task) -> Task | None:
    everyone = task.results
    if len(everyone) == 1:
        return None
    if any(own.layout.count for own in everyone):
        return task.having("counts do not say which rows each model got right", pair_by="nothing")
    if all(own.ids for own in everyone):
        return task.having("every model has ids", pair_by="id")
    truths = [_truth(task, own) for own in everyone]
    are_in_order = all(np.array_equal(truth, truths[0]) for truth in truths)
    if task.options.id != NO_COLUMN and (name := _shared_key(task, truths, are_in_order)):
        drafts = tuple(draft.having("it lists the same rows for every model", id=name) for draft in task.drafts)
        return replace(task, drafts=drafts).having(pair_by="id")
    if not are_in_order:
        return task.having("their rows are in different orders and have no ids", pair_by="nothing")
    if task.options.id != NO_COLUMN and not task.plan.truth_file and (doubt := _doubt(task, truths[0])):
        return task.having(doubt, pair_by="nothing")
    return task.having("the true labels agree row for row", pair_by="position")


def _truth(task: Task, results: Results) -> np.ndarray:
    """Sets of labels are compared as text, in any order."""
    if not task.plan.multilabel:
        return task.classes.encode(results.truth, results.rows.truths)
    codes, texts = results.truth.coded
    return np.array([hash(frozenset(map(task.classes.find, text.split("\x1f")))) for text in texts])[codes]


def _shared_key(task: Task, truths: list[np.ndarray], are_in_order: bool) -> str | None:
    """A column, under any name, whose distinct values come with the same true labels for every model."""
    tables = [own.rows.table for own in task.results]
    for name in dict.fromkeys([UNNAMED, *task.drafts[0].unused(tables[0]).names]) if not task.plan.truth_file else ():
        columns = [table.get(name) for table in tables]
        if not all(own and not own.is_wide and len(own) == len(tables[0]) and own.is_unique for own in columns):
            continue
        first, *others = (id_text(own) for own in columns if own)
        if are_in_order and all(own.equals(first) for own in others):
            continue  # row order does as well, and numbers that count the lines would prove nothing
        places = [places_of(first, among=own) for own in others]
        if all(
            own.min() >= 0 and np.array_equal(truth[own], truths[0])
            for own, truth in zip(places, truths[1:], strict=True)
        ):
            return name
    return None


def _doubt(task: Task, truth: np.ndarray) -> str | None:
    """Rows that are listed by class agree in their true labels whatever their order within it."""
    if np.count_nonzero(np.diff(truth)) >= len(np.unique(truth)):
        return None
    first, *others = (draft.unused(part.table) for draft in task.drafts for part in draft.parts)
    for draft, part, model in task.models:
        if is_sorted_by_outputs(draft, part, model, within=draft.truth_in(part)):
            return f"{part.title} is sorted by its own outputs and has no ids"
    return next(
        (f"{quoted(name)} is in different orders" for own in others if (name := reordered_column(first, own))), None
    )


def reordered_column(one: Table, other: Table) -> str | None:
    """A column of both tables that has the same values, but not in the same rows."""
    for column in (own for own in one if not own.is_wide and not own.is_unnamed):
        if (alike := other.get(column.name)) and not column.head.agrees_with(alike.head).all():
            own, others = (id_text(c).sort() for c in (column, alike))
            if own.equals(others):
                return column.name
    return None


def is_sorted_by_outputs(draft: Draft, part: Selection, model: Model, within: Column | None = None) -> bool:
    """Whether its predictions or scores stand in order, in each run of `within`, as chance would not have them."""
    blocks = within or Column.of_constant("", "", len(part))
    sizes, is_inside = np.bincount(blocks.coded.codes), np.diff(blocks.coded.codes) == 0
    outputs = [part.table[name] for name in model.scores[:2] if not part.table[name].is_wide]
    for column in [*outputs, *([draft.labels(part.table, model.prediction)] if model.prediction else [])]:
        if column in outputs and column.numbers is not None:
            steps, block = np.diff(column.numbers)[is_inside], blocks.coded.codes[1:][is_inside]
            if (
                np.intersect1d(block[:1000][steps[:1000] > 0], block[:1000][steps[:1000] < 0]).size
                or np.intersect1d(block[steps > 0], block[steps < 0]).size
            ):
                continue
        elif np.count_nonzero(np.diff(column.coded.codes) | ~is_inside) >= combinations(blocks, column):
            continue
        cells = np.unique(blocks.coded.codes.astype(np.int64) * len(part) + column.coded.codes, return_counts=True)[1]
        orders = special.gammaln(sizes + 1).sum() - special.gammaln(cells + 1).sum()
        if len(sizes) * np.log(2) - orders < UNLIKELY:
            return True
    return False

"""The rule for how the rows of several models pair."""

from dataclasses import replace
from itertools import product

import numpy as np
import pyarrow as pa
from scipy import special

from reportgen.formatting import quoted
from reportgen.loader.execute.pairing import Results
from reportgen.loader.execute.selection import Selection
from reportgen.loader.infer.drafts import Draft, Task
from reportgen.loader.plan import Model
from reportgen.loader.tables.cells import JOINT
from reportgen.loader.tables.column import Column, combinations
from reportgen.loader.tables.ids import counts_lines, id_text, places_of
from reportgen.loader.tables.spelling import squashed
from reportgen.loader.tables.table import UNNAMED, Table
from reportgen.options import NO_COLUMN
from reportgen.predictions import Codes

MANY_VALUES = 5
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
    return np.array([hash(frozenset(map(task.classes.find, text.split(JOINT)))) for text in texts])[codes]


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
    """A column whose values the other table has too, but not in the same rows. Under another name it takes many."""
    ours, theirs = ([c for c in own if not c.is_wide and not counts_lines(c, own)] for own in (one, other))
    for column, alike in product((own for own in ours if not own.is_unnamed), theirs):
        is_alike = squashed(column.name) == squashed(alike.name) or (
            column.head.distinct > MANY_VALUES and not column.head.labels.isdisjoint(alike.head.labels)
        )
        if is_alike and not column.head.agrees_with(alike.head).all():
            own, others = (id_text(c).sort() for c in (column, alike))
            if own.equals(others):
                return column.name
    return None


def is_sorted_by_outputs(draft: Draft, part: Selection, model: Model, within: Column | None = None) -> bool:
    """Whether its scores, predictions or mistakes stand in order, in each run of `within`, beyond chance."""
    blocks = within or Column.of_constant("", "", len(part))
    scores = (part.table[name] for name in model.scores[:2] if part.table[name].head.numbers is not None)
    labels = [draft.labels(part.table, model.prediction)] if model.prediction else []
    labels += [Column("", pa.array(own.agrees_with(within))) for own in labels if within]
    in_order = [*(c for c in scores if _is_monotonic(c, blocks)), *(c for c in labels if _is_grouped(c, blocks))]
    return any(_log_chance_of_order(column, blocks) < UNLIKELY for column in in_order)


def _is_monotonic(scores: Column, blocks: Column) -> bool:
    def turns(own: Column, block: Codes) -> bool:
        steps = np.diff(own.numbers if own.numbers is not None else 0 * block) * (np.diff(block) == 0)
        return bool(np.intersect1d(block[1:][steps > 0], block[1:][steps < 0]).size)

    return not any(turns(own, blocks.coded.codes[: len(own)]) for own in (scores.head, scores))


def _is_grouped(labels: Column, blocks: Column) -> bool:
    changes = int(np.count_nonzero(np.diff(labels.coded.codes) | np.diff(blocks.coded.codes)))
    return changes < labels.distinct * blocks.distinct and changes < combinations(blocks, labels)


def _log_chance_of_order(column: Column, blocks: Column) -> float:
    """That shuffled rows would rise or fall in every block."""
    sizes = np.bincount(blocks.coded.codes)
    ties = np.unique(blocks.coded.codes.astype(np.int64) * len(column) + column.coded.codes, return_counts=True)[1]
    return float(len(sizes) * np.log(2) - special.gammaln(sizes + 1).sum() + special.gammaln(ties + 1).sum())

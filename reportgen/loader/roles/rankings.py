"""Predictions that rank the likeliest few classes. The first choice is the prediction."""

import re

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import quoted
from reportgen.loader.roles.outputs import prediction_columns
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.lists import delimiter_of, items_in
from reportgen.loader.tables.names import parse
from reportgen.loader.tables.spelling import folded, tidy
from reportgen.loader.tables.table import Table
from reportgen.options import Options

_TOP = re.compile(r"(?i)(?<![a-z])(top[_ -]?)(k|\d+)(?![a-z\d])")


def with_first_choices(table: Table, truth: Column, options: Options, notes: list[Note]) -> Table:
    table = table.without(*(column for column in table if _is_runner_up(column, table, options)))
    predictions = prediction_columns(table, options)
    widths = {column: width for column in predictions if (width := _ranking_width(column, truth))}
    if not widths:
        return table
    firsts: dict[Column, Column] = {}
    has_plain = any(not c.has_fractions() and c.labels & truth.labels for c in predictions if c not in widths)
    for ranking, width in widths.items():
        if has_plain and not options.pred and (_TOP.search(ranking.name) or not parse(ranking.name).affix):
            table = table.without(ranking)  # it only adds the runners-up
            continue
        firsts[ranking] = _first_choice(ranking, width, truth, table)
        notes.append(Note(f"{table.name}: the first label in {quoted(ranking.name)} is the prediction.", "info"))
    for column in table.with_role("score"):
        scores = column.vectors if column.is_wide else None
        if scores is not None and scores.shape[1] in widths.values() and not (np.diff(scores) > 0).any():
            firsts[column] = Column(column.name, pa.array(scores[:, 0]))
    return table.replacing(firsts)


def _is_runner_up(column: Column, table: Table, options: Options) -> bool:
    """As top2_label is beside top1_label."""
    first = _TOP.sub(r"\g<1>1", column.name)
    return first != column.name and first in table.names and column.name not in (*options.pred, *options.score)


def _ranking_width(column: Column, truth: Column) -> int | None:
    """How many labels each cell lists, if all list equally many different ones."""
    head = column.head
    if head.vectors is not None:
        # A number for every class may as well be a score or a rank.
        has_every_class = head.vectors.shape[1] >= len(truth.labels) and not _TOP.search(column.name)
        if has_every_class or (head.vectors % 1 > 0).any():
            return None
    elif head.numbers is not None or head.labels & truth.labels:
        return None
    delimiter = delimiter_of([head])
    lists = [items_in(text, delimiter) for text in map(tidy, head.coded.texts) if text]
    widths = {size for labels in lists for size in (len(labels), len(set(labels)))}
    known = sum(folded(labels[0]) in truth.labels for labels in lists)
    return widths.pop() if len(widths) == 1 and widths != {1} and known >= len(lists) / 5 else None


def _first_choice(ranking: Column, width: int, truth: Column, table: Table) -> Column:
    """Lists from an ascending sort end with the likeliest. The truth can show that, but never chooses the place."""
    delimiter = delimiter_of([ranking.head])

    def choice(column: Column, place: int) -> Column:
        return column.respelled(lambda text: "".join(items_in(tidy(text), delimiter)[place : place + 1]))

    first_hits, last_hits = (choice(ranking.head, place).agrees_with(truth.head).sum() for place in (0, width - 1))
    if last_hits > first_hits:
        raise InputError(
            f"{table.name}: the lists in {quoted(ranking.name)} may not start with the likeliest label, "
            "as the last is right more often.",
            "Put the predicted label in a column of its own. If each list is a set of labels, add --multilabel.",
        )
    return choice(ranking, 0)

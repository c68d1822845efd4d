"""Finding the header in what a person saved: there may be titles above it, units below it, or none at all."""

import re
from collections.abc import Sequence
from itertools import starmap

import numpy as np

from reportgen.loader.infer.names import is_known, parse
from reportgen.loader.read.grid import Row, filled, is_comment
from reportgen.loader.tables.spelling import MISSING, is_fraction, is_number, squashed, tidy
from reportgen.options import Options

PREAMBLE = 50  # rows that may stand above the header


def find_header(rows: Sequence[Row], options: Options) -> tuple[int, bool]:
    """The row where the table starts, and whether that row is a header."""
    asked_for = {squashed(name) for name in (options.truth, *options.pred, *options.score) if name}
    body = [filled(row) for row in rows if filled(row) and not is_comment(row)]
    usual = int(np.median(body)) if body else 0

    def roles(row: Row) -> set[object]:
        named = {squashed(cell) for cell in row} & asked_for
        return named | {parse(cell).role for cell in row if is_known(cell)}

    # A header fills about as many cells as the rows below it, and a title does not.
    least = max(usual - 1, min(usual, 2), 1)
    wide = [i for i, row in enumerate(rows[:PREAMBLE]) if filled(row) >= least or _heads_a_series(row, usual)]
    if not wide:
        return 0, True
    plain = next((i for i in wide if not is_comment(rows[i])), wide[0])

    def merit(index: int) -> tuple[int, bool]:
        """Lines such as "Target, churn" can stand above the header too, which names more roles."""
        may_be_header = index == plain or not _has_numbers(rows[index])
        return len(roles(rows[index])) if may_be_header else 0, index == plain

    start = max(wide, key=merit)
    if roles(rows[start]) and (start == plain or len(roles(rows[start])) > 1 or _is_apart(rows, start)):
        return start, True
    start = next((i for i in wide if i >= plain and not _is_preamble(rows, i, usual)), plain)
    return start, not _is_data(rows[start], [row for row in rows[start + 1 :] if filled(row)])


def _heads_a_series(row: Row, usual: int) -> bool:
    """One name beside the empty corner of an index."""
    return len(row) == usual == 2 and not row[0].strip() and filled(row) == 1


def _describing_rows(below: Sequence[Row]) -> int:
    """How many of the rows under a header give units or types: words that never recur, above a column of scores."""
    data = [row for row in below[2:] if filled(row)]
    if len(data) < 10 or any(len(row) != len(below[0]) for row in (below[1], *data)):
        return 0

    def describes(row: Row) -> bool:
        words = {i: cell for i, cell in enumerate(row) if tidy(cell).casefold() not in {"", *MISSING}}
        if len(words) < 2 or any(is_number(cell) for cell in words.values()):
            return False
        return not any(other[i] == cell for i, cell in words.items() for other in data)

    def is_word_above_scores(index: int, cell: str) -> bool:
        cells = [row[index] for row in data]
        return cell.isalpha() and cell.casefold() not in MISSING and any(map(is_fraction, cells))

    if not describes(below[0]) or not any(starmap(is_word_above_scores, enumerate(below[0]))):
        return 0
    return 2 if describes(below[1]) else 1


def _has_numbers(row: Row) -> bool:
    return any(map(is_fraction, row))


def _is_apart(rows: Sequence[Row], index: int) -> bool:
    above = rows[index - 1]
    return not filled(above) or is_comment(above) or filled(above[1:]) < filled(rows[index][1:])


def _is_preamble(rows: Sequence[Row], index: int, usual: int) -> bool:
    """A short row, unless it is a header with an empty corner or a row name column."""
    row = rows[index]
    return is_comment(row) or (filled(row) < usual and bool(row[0].strip()) and len(row) >= usual)


def _is_data(first: Row, rest: Sequence[Row]) -> bool:
    cells = [tidy(cell) for cell in first]
    if not rest or not all(cells):
        return False
    counting = cells in ([str(i + start) for i in range(len(cells))] for start in (0, 1))
    if counting and (any(map(_has_numbers, rest)) or len(rest) == len(cells) > 1):
        return False  # the column numbers that pandas writes

    below = [{tidy(row[i]) for row in rest if i < len(row)} for i in range(len(cells))]
    if len(cells) == 1:  # a lone word is a header only above numbers
        return is_number(cells[0]) or not all(map(is_number, below[0]))
    like_below = [is_number(c) or _shape(c) in map(_shape, others) for c, others in zip(cells, below, strict=True)]
    return all(like_below[1:]) and (like_below[0] or not all(map(is_number, below[0])))


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def first_row_of_data(rows: Sequence[Row], start: int, has_header: bool) -> int:
    return start + 1 + _describing_rows(rows[start + 1 :]) if has_header else start

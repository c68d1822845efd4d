"""True labels that live in a file of their own, joined to the predictions by id or by row."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import count, counted, quoted
from reportgen.loader.errors import NotResults
from reportgen.loader.roles.family import values_of
from reportgen.loader.roles.keys import find_id
from reportgen.loader.roles.marks import holds_marks
from reportgen.loader.roles.splits import rows_to_keep, split_column
from reportgen.loader.roles.truth import find_truth
from reportgen.loader.tables import numerals
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.ids import counts_lines, id_text, places_of
from reportgen.loader.tables.names import is_named, parse, squashed
from reportgen.loader.tables.table import Table
from reportgen.options import NO_COLUMN, Options
from reportgen.predictions import Codes, Mask

NEUTRAL_NAMES = ("label", "labels", "class", "target", "y")  # a submission gives these to its predictions


class Joined(NamedTuple):
    results: Table
    truths: Table  # the truth file's row for each of theirs
    ids: Column | None  # among the results' columns
    unanswered: int = 0  # rows of the truth file that the results lack

    def take(self, rows: Codes) -> Joined:
        results = self.results.take(rows)
        ids = self.ids and results.columns[self.results.columns.index(self.ids)]
        return Joined(results, self.truths.take(rows), ids, self.unanswered)


@dataclass(frozen=True)
class TruthFile:
    table: Table
    options: Options

    def join(self, results: Table, notes: list[Note]) -> Joined:
        """Without the training rows, whichever file marks them."""
        own_ids, ids = self._ids(results)
        wanted = rows_to_keep(self.table, self.options, notes)
        if own_ids and ids:
            joined = self._by_id(results, ids, own_ids, wanted, notes)
        else:
            joined = self._by_row(results, self.table.without(own_ids), wanted, notes)
        keep = rows_to_keep(joined.results, self.options, notes)
        if (split := split_column(self.table, self.options)) and split.name not in self.options.slice:
            joined = joined._replace(truths=joined.truths.without(joined.truths[split.name]))
        return joined if keep is None else joined.take(np.flatnonzero(keep))

    def _by_row(self, results: Table, truths: Table, wanted: Mask | None, notes: list[Note]) -> Joined:
        results, truths = _without_stray_header(results, truths)
        if wanted is not None:
            results = results.take(np.flatnonzero(wanted)) if len(results) == len(wanted) else results
            truths = truths.take(np.flatnonzero(wanted))
        if len(results) != len(truths):
            raise InputError(
                f"{results.name} has {counted(len(results), 'row')}, but {truths.name} has {count(len(truths))}.",
                "Without an id column in both, they must list the same rows in the same order. See --id.",
                "If the first line is pandas’ header 0, name the Series or save it with header=False."
                * any(_starts_with_extra_zero(*pair) for pair in ((results, truths), (truths, results))),
            )
        notes.append(Note(f"{results.name} is joined to {truths.name} by row order.", "info"))
        return Joined(results, truths, find_id(results, self.options))

    def _by_id(self, results: Table, ids: Column, own_ids: Column, wanted: Mask | None, notes: list[Note]) -> Joined:
        truths = self.table.without(own_ids)
        if own_ids.distinct < len(truths):
            repeated = own_ids.coded.texts[np.bincount(own_ids.coded.codes).argmax()]
            raise InputError(
                f"{truths.name}: the id {quoted(repeated)} occurs more than once in {quoted(own_ids.name)}.",
                "Name a column that identifies each row with --id.",
            )
        if not ids.name:
            notes.append(Note(f"{results.name} is joined to {truths.name} by its unnamed index.", "info"))
        wanted = np.ones(len(truths), bool) if wanted is None else wanted
        found = places_of(id_text(ids), among=id_text(own_ids))
        shared = np.flatnonzero((found >= 0) & wanted[found])
        common, needed = int(np.count_nonzero(np.bincount(found[shared]))), int(wanted.sum())
        if (found < 0).any() or common < needed:
            sizes = f"{results.name} has {counted(ids.distinct, 'id')} and {truths.name} has {count(needed)}"
            sizes += f", with {count(common)} in common"
            if not self.options.common_rows or not common:
                advice = f"To join them by row order, add --id {NO_COLUMN}."
                raise InputError(f"{sizes}.", "To evaluate only those, add --common-rows." if common else advice)
            notes.append(Note(f"{sizes}; the rest are left out.", "warning"))
        joined = Joined(results, truths.take(found.clip(0)), ids, needed - common)
        return joined if len(shared) == len(results) else joined.take(shared)

    def _ids(self, results: Table) -> tuple[Column | None, Column | None]:
        own, others = find_id(self.table, self.options), find_id(results, self.options)
        if self.options.id or (own and others and squashed(own.name) == squashed(others.name)):
            return own, others
        by_name = {squashed(column.name): column for column in results if results.has_header}
        for column in self.table if len(self.table.columns) > 1 else ():
            other = by_name.get(squashed(column.name))
            if other and _may_be_ids(column) and not (self.options.multilabel and holds_marks(column)):
                return column, other
        if own and others:
            return own, others
        own, others = own or self.table.index or self.table.columns[0], others or results.index or results.columns[0]
        if own is self.table.index and others is results.index:
            return (own, others) if _indexes_pair(own, others, self.table, results) else (None, None)
        return (own, others) if _list_the_same_ids(own, others, self.table, results) else (None, None)


def _indexes_pair(own: Column, other: Column, truths: Table, results: Table) -> bool:
    """Two unnamed indexes are ids, unless one only counts the lines of a new table."""
    if own.distinct < len(own):
        return False
    is_among = bool((places_of(id_text(other), among=id_text(own)) >= 0).all())
    if not counts_lines(other, results):
        return is_among or not counts_lines(own, truths)
    if is_among and len(own) == len(other) and not counts_lines(own, truths):
        raise InputError(
            f"The unnamed index of {truths.name} is shuffled, and that of {results.name} may be sorted or made anew.",
            f"To join by row order, add --id {NO_COLUMN}. To join by the index, name that column id in both.",
        )
    return False


def _may_be_ids(column: Column) -> bool:
    if not column.name or parse(column.name).role:
        return False
    return column.distinct == len(column) and not column.has_fractions()


def _list_the_same_ids(own: Column, other: Column, truths: Table, results: Table) -> bool:
    """Whether two columns that are not named alike identify the same rows."""
    if len(truths.columns) < 2 or len(results.columns) < 2 or parse(own.name).role or parse(other.name).role:
        return False
    if own.head.distinct < len(own.head) or own.distinct < len(own) or own.looks_like_probabilities:
        return False
    if bool(own.name) != bool(other.name) and (counts_lines(other, results) if own.name else counts_lines(own, truths)):
        return False  # an index that was reset says nothing of the other file's ids
    return set(own.coded.texts) == set(other.coded.texts)


def truth_in(truths: Table, results: Table, options: Options) -> Column:
    """The only column left, or the only one that the results have too."""
    rest = [column for column in truths if column.name and not is_named(column.name, "id")]
    if len(rest) > 1 and not any(parse(column.name).role == "truth" for column in rest):
        shared = [column for column in rest if results.get(column.name)]
        rest = shared if sum(bool(column.name) for column in results) == 1 else rest
    return rest[0] if len(rest) == 1 and not options.truth else find_truth(truths, options)


def _starts_with_extra_zero(table: Table, other: Table) -> bool:
    return len(table) == len(other) + 1 and not table.has_header and table.columns[0].text_at(0) == "0"


def _without_stray_header(results: Table, truths: Table) -> tuple[Table, Table]:
    """The first line of a file of labels is a header if it is one too many and occurs nowhere else."""

    def starts_oddly(table: Table) -> bool:
        first = table.columns[0]
        if table.has_header or len(table.columns) > 1 or not numerals.is_text(first.cells) or first.has_fractions():
            return False
        return not (first.coded.codes[1:] == 0).any()

    extra = len(results) - len(truths)
    if extra == 1 and starts_oddly(results):
        return replace(results.take(np.arange(1, len(results))), lines=1), truths
    if extra == -1 and starts_oddly(truths):
        return results, truths.take(np.arange(1, len(truths)))
    if extra == 0 and starts_oddly(results) and starts_oddly(truths) and truths.columns[0].distinct < len(truths) / 3:
        raise InputError(
            f"{truths.name}: the first line, {quoted(truths.columns[0].text_at(0))}, could be a header or a label.",
            "Start the truth file with the header y_true, and the predictions with y_pred.",
        )
    return results, truths


def as_outputs(results: Table, truth: Column, options: Options) -> Table:
    """Beside a truth file, predictions often carry the truth's name, or none."""
    if options.pred or options.score:
        return results
    if not results.has_header and len(results.columns) > 1:
        scores = values_of(results.columns, results)
        return replace(results, columns=[Column.of_vectors("scores", scores)])
    if results.with_role("prediction", "score"):
        return results
    named = [column for column in results if column.name]
    alike = [column for column in named if squashed(column.name) == squashed(truth.name)]
    if len(only := alike or named) != 1:
        return results
    if parse(only[0].name).role == "truth" and squashed(only[0].name) not in NEUTRAL_NAMES:
        raise NotResults(f"{results.name} holds true labels, {quoted(only[0].name)}, and no predictions.")
    return replace(results, columns=[only[0].renamed("prediction")])

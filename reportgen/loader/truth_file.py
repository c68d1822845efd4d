"""True labels that live in a file of their own, joined to the predictions by id or by row."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import count, counted, quoted
from reportgen.loader.keys import find_id, id_text
from reportgen.loader.names import is_named, parse, squashed
from reportgen.loader.table import Column, NotResults, Table
from reportgen.loader.truth import find_truth
from reportgen.options import Options


@dataclass(frozen=True)
class TruthFile:
    table: Table
    options: Options

    def join(self, results: Table, notes: list[Note]) -> tuple[Table, Column, Column | None]:
        """The results, the truth for each of their rows, and their id column."""
        own_ids, ids = self._ids(results)
        truth = self.truth(own_ids)
        if own_ids is None or ids is None:
            results, truth = _without_stray_header(results, truth, self.table)
            if len(results) != len(truth):
                raise InputError(
                    f"{results.name} has {counted(len(results), 'row')}, "
                    f"but {self.table.name} has {count(len(truth))}.",
                    "Without an id column in both, they must list the same rows in the same order. See --id.",
                )
            notes.append(Note(f"{results.name} is joined to {self.table.name} by row order.", "info"))
            return results, truth, find_id(results, self.options)
        for table, column in ((self.table, own_ids), (results, ids)):
            if column.distinct < len(table):
                repeated = column.coded.texts[np.bincount(column.coded.codes).argmax()]
                raise InputError(
                    f"{table.name}: the id {quoted(repeated)} occurs more than once in {quoted(column.name)}.",
                    "Name a column that identifies each row with --id, or a column of models with --model-column.",
                )
        found = pc.index_in(id_text(ids), id_text(own_ids).combine_chunks()).fill_null(-1).to_numpy()
        shared = np.flatnonzero(found >= 0)
        if len(shared) < max(len(results), len(truth)):
            sizes = (
                f"{results.name} has {counted(len(results), 'id')} and {self.table.name} has {count(len(truth))}, "
                f"with {count(len(shared))} in common"
            )
            if not self.options.common_rows or not len(shared):
                raise InputError(f"{sizes}.", "To evaluate only those, add --common-rows." if len(shared) else "")
            notes.append(Note(f"{sizes}; the rest are left out.", "warning"))
            results = results.take(shared)
        return results, Column(truth.name, truth.cells.take(found[shared])), results[ids.name]

    def truth(self, ids: Column | None) -> Column:
        rest = [
            column for column in self.table if column is not ids and column.name and not is_named(column.name, "id")
        ]
        return rest[0] if len(rest) == 1 and not self.options.truth else find_truth(self.table, self.options)

    def _ids(self, results: Table) -> tuple[Column | None, Column | None]:
        if self.options.id:
            return find_id(self.table, self.options), find_id(results, self.options)
        own, others = find_id(self.table, self.options), find_id(results, self.options)
        if own and others and squashed(own.name) == squashed(others.name):
            return own, others
        by_name = {squashed(column.name): column for column in results if results.has_header}
        for column in self.table if len(self.table.columns) > 1 else ():
            other = by_name.get(squashed(column.name))
            if (
                other
                and column.name
                and column.distinct == len(column)
                and not parse(column.name).role
                and not column.has_fractions()
            ):
                return column, other
        if own and others:
            return own, others
        # An unnamed index counts only where both files list the same ids.
        first, other = self.table.columns[0], results.columns[0]
        if not first.name and not other.name and set(first.coded.texts) == set(other.coded.texts):
            return first, other
        return None, None


def _without_stray_header(results: Table, truth: Column, truths: Table) -> tuple[Table, Column]:
    """The first line of a file of labels is a header if it is one too many and occurs nowhere else."""

    def starts_oddly(table: Table) -> bool:
        codes = table.columns[0].coded.codes if not table.has_header and len(table.columns) == 1 else np.zeros(2)
        return not (codes[1:] == codes[0]).any() and not table.columns[0].has_fractions()

    extra = len(results) - len(truth)
    if extra == 1 and starts_oddly(results):
        return results.take(np.arange(1, len(results))), truth
    if extra == -1 and starts_oddly(truths):
        return results, Column(truth.name, truth.cells.slice(1))
    if extra == 0 and starts_oddly(results) and starts_oddly(truths) and truth.distinct < len(truth) / 3:
        raise InputError(
            f"{truths.name}: the first line, {quoted(truth.coded.texts[0])}, could be a header or a label.",
            "Start the truth file with the header y_true, and the predictions with y_pred.",
        )
    return results, truth


def as_outputs(results: Table, truth: Column, options: Options) -> Table:
    """Beside a truth file, predictions often carry the truth's name, or none."""
    if options.pred or options.score:
        return results
    if not results.has_header and len(results.columns) > 1:
        return replace(results, columns=[Column(f"score {i}", column.cells) for i, column in enumerate(results)])
    if any(parse(column.name).role in ("prediction", "score") for column in results):
        return results
    named = [column for column in results if column.name]
    alike = [column for column in named if squashed(column.name) == squashed(truth.name)]
    if len(only := alike or named) != 1:
        return results
    if parse(only[0].name).role == "truth" and squashed(only[0].name) not in (
        "label",
        "labels",
        "class",
        "target",
        "y",
    ):
        raise NotResults(f"{results.name} holds true labels, {quoted(only[0].name)}, and no predictions.")
    return replace(results, columns=[Column(f"{only[0].name} (predicted)" if alike else "prediction", only[0].cells)])

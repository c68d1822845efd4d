"""The rows of an input that are to be evaluated, each beside its true label."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen import limits
from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import count, counted, quoted
from reportgen.loader.execute.reshape import long_table, unfolded
from reportgen.loader.plan import Layout, Misfit, Model, Plan
from reportgen.loader.tables.column import Column, Remembering
from reportgen.loader.tables.ids import id_text, places_of, places_within
from reportgen.loader.tables.spelling import folded, spelling
from reportgen.loader.tables.table import Table
from reportgen.predictions import Codes, Mask


@dataclass(frozen=True)
class Selection(Remembering):
    table: Table
    joined: Table | None = None  # the truth file's row for each of the table's
    value: str = ""  # of the model column, once the rows are one model's
    unanswered: Counter[str] = field(default_factory=Counter)  # rows of the truth file that are lacking, by such value
    other_splits: int = 0  # rows that were left out
    notes: tuple[Note, ...] = ()

    def __len__(self) -> int:
        return len(self.table)

    def __bool__(self) -> bool:
        return True

    @property
    def truths(self) -> Table:
        return self.joined or self.table

    @property
    def title(self) -> str:
        return f"{quoted(self.value)} in {self.table.name}" if self.value else self.table.name

    def get(self, name: str | None) -> Column | None:
        """A column of the results, or else of the truth file."""
        return self.table.get(name) or self.truths.get(name)

    def find(self, name: str, field: str) -> Column:
        return self.get(name) or self.table.find(name, field)

    def take(self, rows: Codes) -> Selection:
        return replace(self, table=self.table.take(rows), joined=self.joined and self.joined.take(rows))

    def by_model(self, name: str | None) -> list[Selection]:
        """The rows for each value of this model column."""

        def split() -> list[Selection]:
            codes, values = _models_in(self.table, name).coded
            return [replace(self.take(np.flatnonzero(codes == code)), value=own) for code, own in enumerate(values)]

        return [self] if name is None else self.remembered(name, split)

    def models(self, layout: Layout) -> list[Model]:
        if not (models := [model for model in layout.models if model.where in (None, self.value)]):
            raise Misfit(f"The plan has no model for {self.title}.", field="models")
        return models


def select(table: Table, layout: Layout, plan: Plan, truths: Table | None) -> Selection:
    """`truths` is the truth file's table. Only the fields about shape, splits and the join are needed."""
    join = truths and (
        truths,
        plan.truth_file,
        plan.common_rows,
        layout.model_column,
        layout.truth_id,
        layout.truth_id and layout.id,
    )
    key = layout.matrix, layout.unfold, layout.split, layout.keep, join
    return table.remembered(key, lambda: _select(table, layout, plan, truths))


def _select(table: Table, layout: Layout, plan: Plan, truths: Table | None) -> Selection:
    long = long_table(table, layout.matrix) if layout.matrix else table
    shaped = unfolded(long, layout.unfold)
    rows = Selection(shaped)
    if truths is not None:
        kept = rows_kept(truths, plan.truth_file or Layout())
        rows = (
            _by_id(shaped, layout, truths, kept, plan.common_rows)
            if layout.truth_id
            else _by_position(shaped, layout, truths, kept)
        )
    if (keep := rows_kept(rows.table, layout)) is None or keep.all():
        return rows
    return replace(rows.take(np.flatnonzero(keep)), other_splits=int((~keep).sum()))


def rows_kept(table: Table, layout: Layout) -> Mask | None:
    return table.find(layout.split, "split").is_among({folded(layout.keep or "")}) if layout.split else None


def _models_in(table: Table, name: str | None) -> Column:
    """Each row's model."""
    if name is None:
        return Column.of_constant("", "", len(table))
    column = table.find(name, "model-column")
    if column.distinct > limits.MODELS:
        raise InputError(
            f"{table.name}: {quoted(column.name)} names {count(column.distinct)} models; the limit is {limits.MODELS}.",
            "If it is not a column of models, add --model-column none.",
        )
    if (blank := column.is_among({""})).any():
        raise InputError(
            f"{table.at(column, int(blank.argmax()))} names no model.", "Fill the cell in, or remove the row."
        )
    return column.respelled(spelling)


def _by_position(results: Table, layout: Layout, truths: Table, kept: Mask | None) -> Selection:
    models = _models_in(results, layout.model_column)
    sizes = set(np.bincount(models.coded.codes).tolist())
    if kept is not None and sizes != {len(truths)}:  # the results are for the kept rows alone
        truths, kept = truths.take(np.flatnonzero(kept)), None
    if sizes != {len(truths)}:
        size = min(sizes - {len(truths)}, default=0)
        longer = results if size > len(truths) else truths
        starts_with_zero = (
            abs(size - len(truths)) == 1 and not longer.has_header and longer.columns[0].text_at(0) == "0"
        )
        raise Misfit(
            f"{results.name} has {counted(size, 'row')}, but {truths.name} has {count(len(truths))}.",
            "Without an id column in both, they must list the same rows in the same order. See --id.",
            "If the first line is pandas’ header 0, name the Series or save it with header=False." * starts_with_zero,
            field="truth-id",
        )
    places = places_within(models) if layout.model_column else None
    note = Note(f"{results.name} is joined to {truths.name} by row order.", "info")
    rows = Selection(results, truths if places is None else truths.take(places), notes=(note,))
    return rows if kept is None else rows.take(np.flatnonzero(kept if places is None else kept[places]))


def _by_id(results: Table, layout: Layout, truths: Table, kept: Mask | None, common_rows: bool) -> Selection:
    ids, true_ids = results.find(layout.id or "", "id"), truths.find(layout.truth_id or "", "truth-id")
    if not true_ids.is_unique:
        repeated = true_ids.coded.texts[np.bincount(true_ids.coded.codes).argmax()]
        raise Misfit(
            f"{truths.name}: the id {quoted(repeated)} occurs more than once in {quoted(true_ids.name)}.",
            "Name a column that identifies each row with --id.",
            field="truth-id",
        )
    kept = np.ones(len(truths), bool) if kept is None else kept
    found = places_of(id_text(ids), among=id_text(true_ids))
    is_shared, needed = (found >= 0) & kept[found], int(kept.sum())
    notes, unanswered = [], Counter[str]()
    if ids.name != true_ids.name or ids.is_unnamed:
        notes.append(
            Note(
                f"{results.name} is joined to {truths.name} by {quoted(ids.name)} and {quoted(true_ids.name)}.", "info"
            )
        )
    codes, values = _models_in(results, layout.model_column).coded
    for code, value in enumerate(values):
        own = codes == code
        common = int(np.count_nonzero(np.bincount(found[own & is_shared])))
        unanswered[value] = needed - common
        if (found[own] < 0).any() or common < needed:
            sizes = (
                f"{Selection(results, value=value).title} has {counted(ids.take(np.flatnonzero(own)).distinct, 'id')}"
            )
            sizes += f" and {truths.name} has {count(needed)}, with {count(common)} in common"
            if not common:
                raise Misfit(f"{sizes}.", "To join them by row order, add --id none.", field="truth-id")
            if not common_rows:
                raise Misfit(f"{sizes}.", "To evaluate only those, add --common-rows.", field="common-rows")
            notes.append(Note(f"{sizes}; the rest are left out.", "warning"))
    rows = Selection(results, truths.take(found.clip(0)), unanswered=unanswered, notes=tuple(notes))
    return rows if is_shared.all() else rows.take(np.flatnonzero(is_shared))

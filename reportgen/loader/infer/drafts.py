"""A plan in the making, beside the data that rules look at: for a file, for a table, and for the whole task."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

from reportgen.evaluation import Note
from reportgen.loader.execute.classes import Classes
from reportgen.loader.execute.labels import labels_in
from reportgen.loader.execute.pairing import Results
from reportgen.loader.execute.selection import Selection, select
from reportgen.loader.inputs import Input
from reportgen.loader.plan import Labels, Layout, Model, Plan
from reportgen.loader.read.files import File
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import spelling
from reportgen.loader.tables.table import Table
from reportgen.options import Options
from reportgen.passes import Runner


@dataclass(frozen=True, kw_only=True)
class Step:
    options: Options
    notes: tuple[Note, ...] = ()

    def noting(self, *notes: Note) -> Self:
        return replace(self, notes=(*self.notes, *notes))


@dataclass(frozen=True, kw_only=True)
class OfLayout(Step, ABC):
    layout: Layout

    @property
    @abstractmethod
    def name(self) -> str: ...

    def having(self, why: str = "", /, **fields: Any) -> Self:
        return replace(self, layout=self.layout.having(why, **fields))

    def saying(self, text: str, level: Literal["info", "warning"] = "info") -> Self:
        return self.noting(Note(f"{self.name}: {text}.", level))


@dataclass(frozen=True, kw_only=True)
class FileDraft(OfLayout):
    file: File
    is_part: bool  # of a folder that holds one table

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def start(self) -> str:
        """The first lines of its text."""
        return self.file.remembered(("start", self.layout.encoding), lambda: self.file.start(self.layout.encoding))


@dataclass(frozen=True, kw_only=True)
class Draft(OfLayout):
    input: Input
    table: Table  # as it was read
    plan: Plan  # what this input says about all of them
    truth_input: Input | None = None
    truth_table: Table | None = None

    def sharing(self, why: str = "", /, **fields: Any) -> Self:
        return replace(self, plan=self.plan.having(why, **fields))

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def alone(self) -> Selection:
        """The rows to evaluate, not joined to the truth file."""
        return select(self.table, self.layout, self.plan, None)

    @property
    def rows(self) -> Selection:
        return select(self.table, self.layout, self.plan, self.truth_table)

    @property
    def parts(self) -> list[Selection]:
        """The rows for each value of the model column."""
        return self.rows.by_model(self.layout.model_column)

    def unused(self, table: Table) -> Table:
        """Those of the results' columns that have no role so far."""
        layout = self.layout.having(truth=None) if self.truth_table else self.layout
        said = (self.options.group_column, self.options.weight_column, self.options.count)
        return _without(table, *layout.columns() - set(layout.unfold), *said)

    def unused_truths(self, truths: Table) -> Table:
        """The same for the truth file. It lends the results the columns that options name."""
        options, split = self.options, (self.plan.truth_file or Layout()).split
        lent = (
            *options.slice,
            *options.show,
            options.fold,
            options.repeat,
            options.group_column,
            options.weight_column,
        )
        rest = _without(truths, self.layout.truth_id, split, *(self.layout.truth.columns if self.layout.truth else ()))
        kept = _without(rest, *(name for name in lent if not self.table.get(name)))
        return kept if kept.columns else rest

    def truth_in(self, rows: Selection) -> Column:
        assert self.layout.truth
        return self.labels(rows.truths, self.layout.truth)

    def labels(self, table: Table, labels: Labels) -> Column:
        """As they will be read."""
        column, others = labels_in(table, labels, self.plan.multilabel), self.plan.spellings
        return (
            column.remembered(others, lambda: column.respelled(lambda t: others.get(spelling(t), t)))
            if others
            else column
        )

    @property
    def models(self) -> list[tuple[Selection, Model]]:
        return [(part, model) for part in self.parts for model in part.models(self.layout)]


def _without(table: Table, *names: str | None) -> Table:
    return table.without(*table.asides, *(column.name for name in names if (column := table.get(name))))


@dataclass(frozen=True, kw_only=True)
class Task(Step):
    drafts: tuple[Draft, ...]
    plan: Plan
    said: Options  # by the user. `options` may also hold advice that is being tried, which is only an assumption.
    runner: Runner

    def having(self, why: str = "", /, **fields: Any) -> Self:
        return replace(self, plan=self.plan.having(why, **fields))

    @cached_property
    def classes(self) -> Classes:
        return Classes(self.plan)

    @cached_property
    def results(self) -> list[Results]:
        return [Results(part, draft.layout, self.plan) for draft in self.drafts for part in draft.parts]

    @property
    def models(self) -> list[tuple[Draft, Selection, Model]]:
        return [(draft, part, model) for draft in self.drafts for part, model in draft.models]

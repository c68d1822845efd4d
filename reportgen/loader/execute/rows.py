"""From any part of an input to arrays. A short file, a stream and a Dask partition all go through here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import exact, quoted, shortened
from reportgen.loader.execute.amounts import weights_in
from reportgen.loader.execute.classes import Classes
from reportgen.loader.execute.labels import labels_in
from reportgen.loader.execute.pairing import Results
from reportgen.loader.execute.scores import largest, scores_in, sets_at, with_scores
from reportgen.loader.execute.strata import FOLD, REPEAT, Divider, Key, codes_of
from reportgen.loader.notes import note_on
from reportgen.loader.plan import Model, Plan
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.ids import id_hashes, id_text, mixed
from reportgen.loader.tables.table import Table
from reportgen.predictions import Codes, Mask, Rows

LONGEST_SHOWN = 300  # characters of a cell


@dataclass(frozen=True)
class Request:
    """What a report wants of the rows, beyond how they are read."""

    slices: Sequence[str] = ()
    shown: Sequence[str] = ()
    has_rules: bool = False
    candidate: str | None = None
    sets_thresholds: bool = False  # then the analysis makes predictions from the scores
    needs_keys: bool = False
    order: Sequence[str] = ()  # of the classes
    is_scale: bool = False
    class_names: frozendict[str, str] = frozendict()

    def strata(self, results: Results) -> dict[Key, Column]:
        found: dict[Key, Column | None] = {("slice", name): results.rows.find(name, "--slice") for name in self.slices}
        found |= {FOLD: results.column("fold"), REPEAT: results.column("repeat")}
        return {key: column for key, column in found.items() if column}

    def cut_for(self, model: Model, plan: Plan) -> float | None:
        """Given predictions are kept, and else a probability is cut at 0.5."""
        is_cut = not model.prediction and model.scale != "rank" and (plan.multilabel or plan.positive is not None)
        return 0.5 if is_cut else None

    def predictions(self, table: Table, model: Model, plan: Plan) -> Column | None:
        """Those that are labels: given ones, and the sets that a multilabel model's scores give."""
        if (cut := self.cut_for(model, plan)) is not None:
            return sets_at(table, model, cut) if plan.multilabel else None
        return labels_in(table, model.prediction, plan.multilabel, "prediction") if model.prediction else None

    def notes_on(self, name: str, model: Model, plan: Plan) -> list[Note]:
        """How predictions are made from scores."""
        if self.sets_thresholds:
            return []
        if (cut := self.cut_for(model, plan)) is None:
            is_by_largest = not model.prediction and not plan.multilabel and len(model.scores_of) > 1
            return [note_on(f"{name}:", "the class with the largest score is predicted")] * is_by_largest
        subject = "a label" if plan.positive is None else quoted(plan.positive)
        return [note_on(f"{name}:", f"{subject} is predicted where its score is at least {exact(cut)}")]


@dataclass(frozen=True)
class Decoder:
    classes: Classes
    positive: int | None
    request: Request
    scale: float | None  # makes weights and repeats add up to the number of test rows
    dividers: dict[Key, Divider]

    def decode(self, results: Results) -> list[Rows]:
        """Each model's rows, without those that have no true label or no weight."""
        rows, plan, sample_weights = results.rows, self.classes.plan, None
        weight = results.counts
        if self.scale is not None:
            given = weights_in(rows.find(plan.weight, "weight"), rows.table) if plan.weight else np.ones(len(rows))
            sample_weights = self.scale * given
            weight = sample_weights if weight is None else weight * sample_weights
        columns = self.request.strata(results)
        strata = codes_of(self.dividers, columns, len(rows))
        shown = replace(rows.table, columns=[rows.find(name, "--show") for name in self.request.shown])
        shared = Rows(
            truth=self.classes.encode(results.truth, rows.truths),
            weight=weight,
            sample_weights=sample_weights,
            clusters=clusters_of(results),
            strata=strata,
            origins=None if results.layout.count else Origins(shown, range(len(rows))),
            keys=_keys(results) if self.request.needs_keys and not results.layout.count else None,
            group_keys=id_hashes(rows.find(plan.group, "group")) if self.request.needs_keys and plan.group else None,
        )
        keep = shared.truth < self.classes.blank
        if weight is not None:
            keep &= weight > 0
        return [self._of_model(shared, rows.table, model).where(keep) for model in rows.models(results.layout)]

    def _of_model(self, rows: Rows, table: Table, model: Model) -> Rows:
        plan = self.classes.plan
        given = self.request.predictions(table, model, plan)
        if given is not None:
            rows = replace(rows, predicted=self.classes.encode(given, table, is_prediction=True))
        if not model.scores:
            return rows
        values = scores_in(table, model)
        rows = with_scores(rows, values, model, self.classes, self.positive)
        if rows.scores is None or plan.multilabel:
            return rows
        if (cut := self.request.cut_for(model, plan)) is not None:
            scores = rows.scores if rows.probabilities is None else rows.probabilities
            predicted = ((scores[:, 0] >= cut) == bool(self.positive)).astype(rows.truth.dtype)
        elif given is None and values.shape[1] > 1:
            predicted = largest(values, model, self.classes).astype(rows.truth.dtype)
        else:
            return rows
        predicted[np.isnan(rows.scores[:, 0])] = self.classes.blank
        return replace(rows, predicted=predicted)


def _keys(results: Results) -> Any:
    table, ids = results.rows.table, results.column("id")
    return id_hashes(ids) if ids else mixed(table.line(np.arange(len(table))).astype(np.uint64))


def clusters_of(results: Results) -> Codes | None:
    """The rows that are one cluster: a group's, or else the repeats of one test row."""
    if results.plan.group:
        return numbered(results.rows.find(results.plan.group, "group"), results.rows.table)
    return numbered(results.ids, results.rows.table) if results.ids and results.turn else None


def numbered(column: Column, table: Table) -> Codes:
    """Its values in sorted order, so that the order of rows plays no part."""

    def work() -> Codes:
        codes, texts = Column("", id_text(column)).coded
        if "" in texts:
            row = table.line(int((codes == texts.index("")).argmax()))
            raise InputError(f"{table.name}, row {row:,}: {quoted(column.name)} is empty.", "Every row needs one.")
        return np.argsort(pc.sort_indices(pa.array(texts)).to_numpy())[codes].astype(np.int32)

    return column.remembered("numbered", work)


@dataclass(frozen=True)
class Origins:
    """Where rows came from, for listing single mistakes."""

    table: Table  # only the columns to show
    rows: range | Codes

    def __getitem__(self, rows: slice | Mask | Codes) -> Origins:
        if isinstance(rows, slice):
            return Origins(self.table, self.rows[rows])
        if not isinstance(self.rows, range):
            return Origins(self.table, self.rows[rows])
        return Origins(self.table, (np.flatnonzero(rows) if rows.dtype == bool else rows) + self.rows.start)

    def describe(self, rows: Codes) -> list[tuple[int, list[str]]]:
        places = [int(self.rows[row]) for row in rows]
        return [
            (int(self.table.line(at)), [shortened(column.text_at(at), LONGEST_SHOWN) for column in self.table])
            for at in places
        ]

"""Putting several models on the same test rows. It serves any part of the inputs that holds all the rows of its ids."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import count, counted, quoted
from reportgen.loader.execute.amounts import counts_in
from reportgen.loader.execute.classes import Classes
from reportgen.loader.execute.labels import labels_in
from reportgen.loader.execute.selection import Selection
from reportgen.loader.plan import Layout, Misfit, Plan
from reportgen.loader.tables.column import Column, combinations
from reportgen.loader.tables.ids import id_text, list_the_same, places_of, places_within
from reportgen.predictions import Codes, Floats

ONE_MODEL = "Parts or folds of one model’s results belong in one file, or in a folder as part-0, part-1 and so on."
NOT_THE_SAME = "The models were not tested on the same rows"


@dataclass(frozen=True)
class Results:
    """Rows on which one or more models stand side by side, with the plan for them."""

    rows: Selection
    layout: Layout
    plan: Plan

    @property
    def truth(self) -> Column:
        if self.layout.truth is None:
            raise Misfit(f"The plan does not say where the true labels of {self.rows.title} are.", field="truth")
        return labels_in(self.rows.truths, self.layout.truth, self.plan.multilabel)

    def column(self, field: str) -> Column | None:
        """The one that this field of the layout names."""
        name = getattr(self.layout, field)
        return self.rows.find(name, field) if name else None

    @cached_property
    def counts(self) -> Floats | None:
        return counts_in(column, self.rows.table) if (column := self.column("count")) else None

    @cached_property
    def ids(self) -> Column | None:
        """Without ids, repeats are the same rows if they list the same truths in the same order."""
        ids, repeat = self.column("id"), self.column("repeat")
        if ids or not repeat or repeat.distinct < 2:
            return ids
        if not list_the_same(repeat, self.truth):
            raise Misfit(
                f"{self.rows.title}: {quoted(repeat.name)} suggests that rows were predicted several times.",
                "Name a column that identifies each test row with --id, so that no row is counted twice.",
                field="repeat",
            )
        return Column("", pa.array(places_within(repeat)))

    @cached_property
    def turn(self) -> Column | None:
        """The column that tells the predictions of one row apart, if rows are predicted several times."""
        if self.ids is None or self.ids.is_unique:
            return None
        turn = self.column("repeat") or self.column("fold")
        has_one_truth = combinations(self.ids, self.truth) == self.ids.distinct
        if turn is None or not has_one_truth or combinations(self.ids, turn) < len(self.rows):
            raise Misfit(repeated_id(self.ids, self.rows), REPEATED_ADVICE, field="id")
        return turn

    def keys(self) -> Any:
        """The ids. A repeated one is followed by its turn, so that seeds need not have the same numbers."""
        if self.ids is None:
            raise Misfit(f"{self.rows.title} has no ids to pair its rows by.", field="pair-by")
        ids = id_text(self.ids)
        if self.turn is None:
            return ids
        by_turn = np.argsort(np.argsort(np.argsort(self.turn.coded.texts))[self.turn.coded.codes], kind="stable")
        turns = np.empty(len(ids), int)
        turns[by_turn] = places_within(Column("", ids).take(by_turn)) + 1
        return pc.binary_join_element_wise(ids, pa.array(turns).cast(pa.string()), ", repeat ")

    def take(self, rows: Codes | None) -> Results:
        return self if rows is None else Results(self.rows.take(rows), self.layout, self.plan)


REPEATED_ADVICE = (
    "Name the column that tells such rows apart with --model-column or --repeat. "
    "For rows that belong together use --group; if it is no id, add --id none."
)


def repeated_id(ids: Column, rows: Selection) -> str:
    times, where = np.bincount(ids.coded.codes), "the unnamed index" if ids.is_unnamed else quoted(ids.name)
    return f"{rows.title}: the id {quoted(ids.coded.texts[times.argmax()])} occurs {times.max():,} times in {where}."


def paired(
    everyone: Sequence[Results], classes: Classes, judged: Sequence[Results]
) -> tuple[list[Results], list[Note]]:
    """Each on the shared rows, in one order. `judged` are those with a model that a requirement applies to."""
    for results in judged:
        _check_has_all_rows(results, results.rows.unanswered[results.rows.value])
    repeated, single = ([own.rows.title for own in everyone if bool(own.turn) == is_so] for is_so in (True, False))
    if repeated and single:
        raise InputError(
            f"{repeated[0]} predicts each row several times, and {single[0]} once.",
            "Models are compared on the same repeats. Give all of them as many, or report them apart.",
        )
    if len(everyone) == 1:
        return list(everyone), []
    truths = [classes.encode(own.truth, own.rows.truths) for own in everyone]
    if classes.plan.pair_by == "id":
        return _by_id(everyone, truths, classes, judged)
    _check_class_counts(everyone, truths, classes)
    if classes.plan.pair_by == "nothing":
        why = classes.plan.why.get("pair_by", "the plan pairs them by nothing")
        if classes.plan.weight:
            raise InputError(f"--weight needs models that can be paired, and these cannot: {why}.", "See --id.")
        text = (
            f"The models cannot be paired, since {why}. Each has its own verdict, but no lead over another is tested."
        )
        return list(everyone), [Note(text, "warning")]
    for own, truth in zip(everyone, truths, strict=True):
        if own.layout.count or not np.array_equal(truth, truths[0]):
            raise Misfit(
                f"{everyone[0].rows.title} and {own.rows.title} do not list the same rows in one order.",
                field="pair-by",
            )
    return list(everyone), [Note("The models are paired by row order, as their true labels agree row for row.", "info")]


def _by_id(
    everyone: Sequence[Results], truths: list[Codes], classes: Classes, judged: Sequence[Results]
) -> tuple[list[Results], list[Note]]:
    keys, titles, notes = [own.keys() for own in everyone], [own.rows.title for own in everyone], []
    in_order = np.arange(len(keys[0]))
    places = [in_order if own.equals(keys[0]) else places_of(keys[0], among=own) for own in keys]
    shared = np.flatnonzero(np.min(places, axis=0) >= 0)
    if len(shared) < max(map(len, keys)):
        if not (classes.plan.common_rows and len(shared)):
            odd = next(i for i, place in enumerate(places) if (place < 0).any() or len(keys[i]) != len(keys[0]))
            raise Misfit(
                f"{NOT_THE_SAME}: {titles[0]} has {counted(len(keys[0]), 'row')} and {titles[odd]} "
                f"has {count(len(keys[odd]))}, with {count(len(shared))} in every input.",
                "Leave out any file that is no model’s results. To compare the rest on those rows, add --common-rows."
                if len(shared)
                else f"If the ids mean nothing, add --id none. {ONE_MODEL}",
                field="common-rows",
            )
        anywhere = len(pc.unique(pa.chunked_array([chunk for own in keys for chunk in own.chunks])))
        for results in judged:
            _check_has_all_rows(results, anywhere - len(results.rows))
        text = f"Only the {counted(len(shared), 'row')} that every model has are used"
        notes.append(Note(f"{text}, leaving out {count(anywhere - len(shared))}.", "warning"))
    for title, truth, place in zip(titles, truths, places, strict=True):
        if len(differing := shared[truth[place[shared]] != truths[0][shared]]):
            row = differing[0]
            first, own = (quoted(classes.name(code)) for code in (truths[0][row], truth[place[row]]))
            raise Misfit(
                f"The true labels disagree on {counted(len(differing), 'row')}: the id {quoted(keys[0][row].as_py())} "
                f"is {first} in {titles[0]} and {own} in {title}.",
                "Evaluate every model against the same labels. If the ids mean nothing, add --id none.",
                field="id",
            )
    picks = [None if place is in_order and len(shared) == len(place) else place[shared] for place in places]
    return list(map(Results.take, everyone, picks, strict=True)), notes


def _check_class_counts(everyone: Sequence[Results], truths: list[Codes], classes: Classes) -> None:
    if classes.plan.common_rows and len(set(map(len, truths))) > 1 and not everyone[0].layout.count:
        raise InputError("--common-rows needs a column of ids in every input.", "Name it with --id.")
    sizes: list[Any] = [
        np.bincount(t, own.counts, classes.blank + 1)[:-1] for t, own in zip(truths, everyone, strict=True)
    ]
    for results, truth, own in zip(everyone, truths, sizes, strict=True):
        if len(differing := np.flatnonzero(own != sizes[0])):
            label, example = int(differing[0]), ""
            if len(truth) == len(truths[0]) and results.counts is None:
                row = (truth != truths[0]).argmax()
                names = quoted(classes.name(truths[0][row])), quoted(classes.name(truth[row]))
                example = f"The true labels first disagree at row {row + 1:,}: {names[0]} and {names[1]}."
            raise InputError(
                f"{NOT_THE_SAME}: {everyone[0].rows.title} has {counted(sizes[0].sum(), 'row')}, "
                f"{count(sizes[0][label])} of them {quoted(classes.name(label))}; "
                f"{results.rows.title} has {count(own.sum())} and {count(own[label])}.",
                example,
                "Leave out any file that is no model’s results on the whole test set.",
                "Otherwise report them apart, or give each row an id and add --common-rows.",
                ONE_MODEL,
            )


def _check_has_all_rows(results: Results, lacking: int) -> None:
    if lacking:
        raise InputError(
            f"--require cannot judge {results.rows.title}: it lacks {counted(lacking, 'row')}, perhaps the hard ones.",
            "Add them, with a blank prediction if it has none. If the rules are for another model, add --candidate.",
        )

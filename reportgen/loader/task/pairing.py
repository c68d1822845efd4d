"""Putting several models on the same test rows, or saying why they are not."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import count, counted, quoted
from reportgen.loader.roles.counts import counts_in
from reportgen.loader.roles.keys import named_or_found
from reportgen.loader.roles.layout import Layout
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.ids import id_text, places_of
from reportgen.loader.task.classes import Classes
from reportgen.options import NO_COLUMN, Options
from reportgen.predictions import Codes

Picks = list[Codes | None]  # for each layout, its rows in the shared order; None is all of them as they stand
NOT_THE_SAME = "The models were not tested on the same rows"


@dataclass(frozen=True)
class Aligner:
    layouts: Sequence[Layout]
    classes: Classes
    options: Options
    notes: list[Note]
    judged: Sequence[Layout]  # those with a model that --require applies to

    def align(self) -> tuple[Picks, bool]:
        """Which rows to take from each layout, and whether they are then paired."""
        layouts = self.layouts
        as_they_stand: Picks = [None] * len(layouts)
        for layout in self.judged:
            _check_answers_all(layout, layout.unanswered)
        if len(layouts) == 1:
            return as_they_stand, True
        repeated = [layout.title for layout in layouts if layout.is_repeated]
        single = [layout.title for layout in layouts if not layout.is_repeated]
        if repeated and single:
            raise InputError(
                f"{repeated[0]} predicts each row several times, and {single[0]} once.",
                "Models are compared on the same repeats. Give all of them as many, or report them apart.",
            )
        truths = [self.classes.encode(layout.truth) for layout in layouts]
        if any(layout.counts for layout in layouts):
            return self._unpaired(truths, "counts do not say which rows each model got right")
        if all(layout.ids for layout in layouts):
            return self._by_id([self._keys(layout) for layout in layouts], truths, self.options.common_rows), True
        if self.options.common_rows and len(set(map(len, truths))) > 1:
            raise InputError("--common-rows needs a column of ids in every input.", "Name it with --id.")
        indexes = [layout.index for layout in layouts if layout.index and layout.index.distinct == len(layout.index)]
        if len(indexes) == len(layouts):
            with suppress(InputError):  # an unnamed index is an id if it makes the truths agree
                return self._by_id([id_text(column) for column in indexes], truths, common_rows=False), True
        if all(np.array_equal(truth, truths[0]) for truth in truths):
            self.notes.append(
                Note("The models are paired by row order, as their true labels agree row for row.", "info")
            )
            return as_they_stand, True
        return self._unpaired(truths, "their rows are in different orders and have no ids")

    def _keys(self, layout: Layout) -> Any:
        """The ids. A repeated one is followed by its turn, so that seeds need not have the same numbers."""
        assert layout.ids is not None
        ids = id_text(layout.ids)
        if not layout.is_repeated:
            return ids
        table, options = layout.table, self.options
        turn = named_or_found(table, options.repeat, "repeat") or named_or_found(table, options.fold, "fold")
        assert turn is not None
        codes = Column("", ids).coded.codes
        order = np.lexsort((np.argsort(np.argsort(turn.coded.texts))[turn.coded.codes], codes))
        turns = np.empty(len(codes), int)
        turns[order] = np.arange(1, len(codes) + 1) - np.searchsorted(codes[order], codes[order])
        return pc.binary_join_element_wise(ids, pa.array(turns).cast(pa.string()), ", repeat ")

    def _by_id(self, keys: list[Any], truths: list[Codes], common_rows: bool) -> Picks:
        first, everyone = self.layouts[0], np.arange(len(keys[0]))
        places = [everyone if own.equals(keys[0]) else places_of(keys[0], among=own) for own in keys]
        shared = np.flatnonzero(np.min(places, axis=0) >= 0)
        if len(shared) < max(map(len, keys)):
            self._allow_left_out(keys, places, len(shared), common_rows)
        picks = [place[shared] for place in places]
        for layout, truth, rows in zip(self.layouts, truths, picks, strict=True):
            if len(differing := np.flatnonzero(truth[rows] != truths[0][shared])):
                row, name = differing[0], self.classes.answer_name
                raise InputError(
                    f"The true labels disagree on {counted(len(differing), 'row')}: the id "
                    f"{quoted(keys[0][shared[row]].as_py())} is {quoted(name(truths[0][shared[row]]))} in "
                    f"{first.title} "
                    f"and {quoted(name(truth[rows[row]]))} in {layout.title}.",
                    f"Evaluate every model against the same labels. If the ids mean nothing, add --id {NO_COLUMN}.",
                )
        return [
            None if place is everyone and len(shared) == len(place) else rows
            for place, rows in zip(places, picks, strict=True)
        ]

    def _allow_left_out(self, keys: list[Any], places: list[Codes], shared: int, common_rows: bool) -> None:
        if common_rows and shared:
            anywhere = len(pc.unique(pa.chunked_array([chunk for own in keys for chunk in own.chunks])))
            for layout in self.judged:
                _check_answers_all(layout, anywhere - len(layout.table))
            text = (
                f"Only the {counted(shared, 'row')} that every model has are used, "
                f"leaving out {count(anywhere - shared)}."
            )
            self.notes.append(Note(text, "warning"))
            return
        odd = next(i for i, place in enumerate(places) if (place < 0).any() or len(keys[i]) != len(keys[0]))
        raise InputError(
            f"{NOT_THE_SAME}: {self.layouts[0].title} has {counted(len(keys[0]), 'row')} and {self.layouts[odd].title} "
            f"has {count(len(keys[odd]))}, with {count(shared)} in every input.",
            "To compare them on those, add --common-rows."
            if shared
            else f"If the ids mean nothing, add --id {NO_COLUMN}.",
        )

    def _unpaired(self, truths: list[Codes], why: str) -> tuple[Picks, bool]:
        """Models with the same class counts can still stand side by side."""
        counts = [layout.counts and counts_in(layout.counts, layout.table) for layout in self.layouts]
        sizes: list[Any] = [
            np.bincount(t, mass, self.classes.answers + 1)[:-1] for t, mass in zip(truths, counts, strict=True)
        ]
        name = self.classes.answer_name
        for layout, truth, own in zip(self.layouts, truths, sizes, strict=True):
            if len(differing := np.flatnonzero(own != sizes[0])):
                label, example = int(differing[0]), ""
                if len(truth) == len(truths[0]) and layout.counts is None:
                    row = (truth != truths[0]).argmax()
                    example = (
                        f"The true labels first disagree at row {row + 1:,}: "
                        f"{quoted(name(truths[0][row]))} and {quoted(name(truth[row]))}."
                    )
                raise InputError(
                    f"{NOT_THE_SAME}: {self.layouts[0].title} has {counted(sizes[0].sum(), 'row')}, "
                    f"{count(sizes[0][label])} "
                    f"of them {quoted(name(label))}; {layout.title} has {count(own.sum())} and {count(own[label])}.",
                    example,
                    "Leave out any file that is no model’s results on the whole test set.",
                    "Otherwise report them apart, or give each row an id and add --common-rows.",
                )
        if self.options.weight_column:
            raise InputError(f"--weight needs models that can be paired, and these cannot: {why}.", "See --id.")
        text = (
            f"The models cannot be paired, since {why}. Each has its own verdict, but no lead over another is tested."
        )
        self.notes.append(Note(text, "warning"))
        return [None] * len(truths), False


def _check_answers_all(layout: Layout, lacking: int) -> None:
    if lacking:
        raise InputError(
            f"--require cannot judge {layout.title}: it lacks {counted(lacking, 'row')}, perhaps the hard ones.",
            "Add them, with a blank prediction if it has none. If the rules are for another model, add --candidate.",
        )

"""Putting several models on the same test rows, or saying why they are not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import count, counted, quoted
from reportgen.loader.keys import id_text
from reportgen.loader.table import Column
from reportgen.options import NO_COLUMN, Options
from reportgen.predictions import Codes, Rows


@dataclass(frozen=True)
class Block:
    """Models from one table, whose rows are paired already."""

    name: str
    models: list[Rows]
    ids: Column | None
    index: Column | None

    @property
    def truth(self) -> Codes:
        return self.models[0].truth

    def take(self, rows: Codes) -> "Block":
        return replace(self, models=[model[rows] for model in self.models])


def align(
    blocks: Sequence[Block], classes: Sequence[str], options: Options, notes: list[Note]
) -> tuple[list[Rows], bool]:
    """Every model's rows that have a true label, and whether they are paired."""
    paired = True
    if len(blocks) > 1:
        blocks, paired = _pair(blocks, [*classes, ""], options, notes)
    models = [model for block in blocks for model in block.models]
    first = models[0]
    unlabelled = first.truth == len(classes)
    if left_out := unlabelled.sum() if first.counts is None else first.counts @ unlabelled:
        notes.append(
            Note(
                f"{counted(left_out, 'row')} with no true label left out.".replace(
                    " left", " is left" if left_out == 1 else " are left"
                ),
                "warning",
            )
        )
    models = [m.where((m.truth < len(classes)) & (True if m.counts is None else m.counts > 0)) for m in models]
    if not len(models[0]):
        raise InputError(f"{blocks[0].name} has no rows with a true label to evaluate.")
    return models, paired


def _pair(
    blocks: Sequence[Block], labels: list[str], options: Options, notes: list[Note]
) -> tuple[Sequence[Block], bool]:
    has_counts = any(block.models[0].counts is not None for block in blocks)
    ids = [block.ids for block in blocks if block.ids]
    if len(ids) == len(blocks) and not has_counts:
        return _by_id(blocks, ids, labels, options, notes), True
    if options.common_rows and len({len(block.truth) for block in blocks}) > 1:
        raise InputError("--common-rows needs a column of ids in every input.", "Name it with --id.")
    indexes = [block.index for block in blocks if block.index and block.index.distinct == len(block.truth)]
    in_order = all(np.array_equal(block.truth, blocks[0].truth) for block in blocks[1:])
    if len(indexes) == len(blocks) and not has_counts:
        try:  # an unnamed index is an id if it makes the truths agree
            return _by_id(blocks, indexes, labels, replace(options, common_rows=False), notes), True
        except InputError:
            pass
    if in_order and not has_counts:
        notes.append(Note("The models are paired by row order, as their true labels agree row for row.", "info"))
        return blocks, True
    _check_class_counts(blocks, labels)
    why = (
        "counts do not say which rows each model got right"
        if has_counts
        else "their rows are in different orders and have no ids"
    )
    notes.append(
        Note(
            f"The models cannot be paired, since {why}. Each has its own verdict, "
            "but no lead of one over another is tested.",
            "warning",
        )
    )
    return blocks, False


def _by_id(
    blocks: Sequence[Block], ids: list[Column], labels: list[str], options: Options, notes: list[Note]
) -> list[Block]:
    reference: Any = id_text(ids[0])
    places = [np.arange(len(reference))]
    for column in ids[1:]:
        own = id_text(column)
        places.append(
            places[0]
            if own.equals(reference)
            else pc.index_in(reference, own.combine_chunks()).fill_null(-1).to_numpy()
        )
    shared = np.flatnonzero(np.min(places, axis=0) >= 0)
    if len(shared) < max(map(len, ids)):
        odd = next(
            block
            for block, place in zip(blocks, places, strict=True)
            if (place < 0).any() or len(block.truth) != len(reference)
        )
        sizes = f"{blocks[0].name} has {counted(len(reference), 'row')} and {odd.name} has {count(len(odd.truth))}"
        if not options.common_rows or not len(shared):
            raise InputError(
                f"The models were not tested on the same rows: {sizes}, "
                f"and {counted(len(shared), 'id')} {'is' if len(shared) == 1 else 'are'} in every input.",
                "To compare them on those, add --common-rows."
                if len(shared)
                else f"If the ids mean nothing, add --id {NO_COLUMN}.",
            )
        everywhere = len(pc.unique(pc.cast(_joined(ids), "string")))
        notes.append(
            Note(
                f"Only the {counted(len(shared), 'row')} that every model has are used; "
                f"{count(everywhere - len(shared))} left out.",
                "warning",
            )
        )
    aligned = [
        block if len(shared) == len(block.truth) and place is places[0] else block.take(place[shared])
        for block, place in zip(blocks, places, strict=True)
    ]
    for block in aligned[1:]:
        if len(differing := np.flatnonzero(block.truth != aligned[0].truth)):
            row = differing[0]
            raise InputError(
                f"The true labels disagree on {counted(len(differing), 'row')}: "
                f"the id {quoted(reference[shared[row]].as_py())} is "
                f"{quoted(labels[aligned[0].truth[row]])} in {blocks[0].name} and "
                f"{quoted(labels[block.truth[row]])} in {block.name}.",
                f"Evaluate every model against the same labels. If the ids mean nothing, add --id {NO_COLUMN}.",
            )
    return aligned


def _joined(ids: list[Column]) -> Any:
    import pyarrow as pa

    return pa.chunked_array([chunk for column in ids for chunk in id_text(column).chunks])


def _check_class_counts(blocks: Sequence[Block], labels: list[str]) -> None:
    first = blocks[0]
    sizes = [np.bincount(block.truth, block.models[0].counts, len(labels))[:-1] for block in blocks]
    for block, own in zip(blocks, sizes, strict=True):
        if len(differing := np.flatnonzero(own != sizes[0])):
            label, example = differing[0], ""
            if len(block.truth) == len(first.truth) and block.models[0].counts is None:
                row = np.flatnonzero(block.truth != first.truth)[0]
                example = (
                    f"The true labels first disagree at row {row + 1:,}: "
                    f"{quoted(labels[first.truth[row]])} and {quoted(labels[block.truth[row]])}."
                )
            raise InputError(
                f"The models were not tested on the same rows: {first.name} has {counted(sizes[0].sum(), 'row')}, "
                f"{count(sizes[0][label])} of them {quoted(labels[label])}; "
                f"{block.name} has {count(own.sum())} and {count(own[label])}.",
                example,
                "Report them apart, or give each row an id and add --common-rows.",
            )

"""One pass over a stream, which keeps what the loader needs to decide on it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from reportgen import limits
from reportgen.formatting import quoted
from reportgen.loader.bulk.preview import Preview
from reportgen.loader.roles.doubts import FEW_GROUPS, groups_rows, may_group
from reportgen.loader.roles.splits import split_column
from reportgen.loader.tables import numerals
from reportgen.loader.tables.column import Column, side_by_side
from reportgen.loader.tables.ids import id_hashes, reach
from reportgen.loader.tables.names import is_named
from reportgen.loader.tables.table import Table, joined
from reportgen.loader.task.census import Census
from reportgen.loader.task.strata import Spread
from reportgen.options import NO_COLUMN, Options
from reportgen.predictions import Codes

SAMPLED_ROWS, WATCHED_IDS = 20_000, 2**20


@dataclass(frozen=True)
class Survey:
    preview: Preview
    lengths: list[int]
    witnesses: Table
    counted: Census
    reach: float  # of the unnamed index
    spreads: dict[str, Spread]
    id_hashes: Any  # the smallest ones, among which any systematic repeat shows
    group_hashes: dict[str, Any]  # the same, of each column that may group the rows

    @classmethod
    def of(cls, part: Table, preview: Preview, options: Options) -> Survey:
        part = preview.compact(part)
        ids = part.get(preview.ids)
        index = part[""] if preview.has_index else None
        census = Census.of(part, part[preview.truth], None, part.get(options.weight_column), ids or index)
        spreads = {name: Spread.of(column) for name in options.slice if (column := part.get(name))}
        hashes = _smallest(id_hashes(ids)) if ids else np.zeros(0, np.uint64)
        groups = {c.name: _smallest(id_hashes(c)) for c in part if c is not ids and may_group(c.name, options)}
        return cls(
            preview,
            [len(part)],
            _witnesses(part, preview),
            census,
            reach(index) if index else 0,
            spreads,
            hashes,
            groups,
        )

    def __add__(self, other: Survey) -> Survey:
        both = joined([self.witnesses, other.witnesses])
        lines = np.r_[self.witnesses.lines, other.witnesses.lines + sum(self.lengths)]
        return Survey(
            self.preview,
            self.lengths + other.lengths,
            _witnesses(replace(both, lines=lines), self.preview),
            self.counted + other.counted,
            max(self.reach, other.reach),
            {name: spread + other.spreads[name] for name, spread in self.spreads.items()},
            _smallest(self.id_hashes, other.id_hashes),
            {name: _smallest(own, other.group_hashes.get(name, own[:0])) for name, own in self.group_hashes.items()},
        )

    @property
    def census(self) -> Census:
        """Only the whole input shows whether an index does more than number its lines."""
        numbers_lines = self.preview.has_index and self.reach <= sum(self.lengths)
        return replace(self.counted, ids=Counter()) if numbers_lines else self.counted

    def obstacle(self, options: Options) -> str | None:
        """What the whole input shows, and its first rows did not."""
        for column in self.witnesses:
            names_models = is_named(column.name, "model") and options.model_column != NO_COLUMN
            if (names_models or is_named(column.name, "repeat")) and column.distinct > 1:
                return f"several values in {quoted(column.name)}"
        if (split := split_column(self.witnesses, options)) and (split.distinct > 1 or not options.split):
            return f"the splits in {quoted(split.name)}"
        for name, hashes in self.group_hashes.items():
            values = len(np.unique(hashes))  # of a few, the witnesses have each
            if values >= FEW_GROUPS and groups_rows(values, len(hashes)):
                return f"repeated values in {quoted(name)}"
        return "repeated ids" if (self.id_hashes[1:] == self.id_hashes[:-1]).any() else None


def _smallest(*hashes: Any) -> Any:
    return np.sort(np.concatenate(hashes))[:WATCHED_IDS]


def _witnesses(part: Table, preview: Preview) -> Table:
    """A sample of the rows, and those that show what a sample can miss."""
    if not len(part):
        return part
    step = max(len(part) * len(part.columns) // (4 * SAMPLED_ROWS), 1)
    rows: list[Codes] = [np.arange(0, len(part), step)]
    scores = set(chain(*preview.families))
    for column in part:
        if column.name in scores:
            if column.numbers is None and not column.is_wide:
                rows.append(np.array([numerals.first_non_number(column.cells) or 0]))
        elif column.name not in (preview.ids, ""):
            most = 5 * limits.CLASSES if column.name in preview.labels else 2 * limits.SLICE_VALUES
            rows.append(_first_of_each_value(column)[:most])
    for family in preview.families:
        rows += _extremes([part[name] for name in family])
    return part.take(np.unique(np.concatenate(rows)))


def _first_of_each_value(column: Column) -> Codes:
    codes, texts = column.coded
    return np.maximum.accumulate(codes).searchsorted(np.arange(len(texts)))


def _extremes(scores: list[Column]) -> Iterator[Codes]:
    """The rows where the least score, the largest and their sum are lowest and highest."""
    values = side_by_side([column.vectors if column.is_wide else column.numbers for column in scores])
    if values is None:
        return
    for measure in (values.min(axis=1), values.max(axis=1), values.sum(axis=1)):
        if len(usable := np.flatnonzero(np.isfinite(measure))):
            yield usable[[measure[usable].argmin(), measure[usable].argmax()]]

"""One pass over a stream, which keeps what the loader needs to decide on it."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from reportgen import limits
from reportgen.formatting import quoted
from reportgen.loader.bulk.preview import Preview
from reportgen.loader.tables import numerals
from reportgen.loader.tables.column import side_by_side
from reportgen.loader.tables.ids import id_hashes
from reportgen.loader.tables.names import is_named
from reportgen.loader.tables.table import Table, joined
from reportgen.loader.task.census import Census
from reportgen.loader.task.strata import Spread
from reportgen.options import NO_COLUMN, Options

SAMPLED_ROWS, WATCHED_IDS = 20_000, 2**20


@dataclass(frozen=True)
class Survey:
    preview: Preview
    lengths: list[int]
    witnesses: Table
    census: Census
    spreads: dict[str, Spread]
    id_hashes: Any  # the smallest ones, among which any systematic repeat shows

    @classmethod
    def of(cls, part: Table, preview: Preview, options: Options) -> "Survey":
        part = preview.compact(part)
        ids = part.get(preview.ids)
        census = Census.of(part, part[preview.truth], None, part.get(options.weight), ids)
        spreads = {name: Spread.of(column) for name in options.slice if (column := part.get(name))}
        hashes = np.sort(id_hashes(ids))[:WATCHED_IDS] if ids else np.zeros(0, np.uint64)
        return cls(preview, [len(part)], _witnesses(part, preview), census, spreads, hashes)

    def __add__(self, other: "Survey") -> "Survey":
        both = joined([self.witnesses, other.witnesses])
        lines = np.r_[self.witnesses.lines, other.witnesses.lines + sum(self.lengths)]
        return Survey(
            self.preview,
            self.lengths + other.lengths,
            _witnesses(replace(both, lines=lines), self.preview),
            self.census + other.census,
            {name: spread + other.spreads[name] for name, spread in self.spreads.items()},
            np.sort(np.r_[self.id_hashes, other.id_hashes])[:WATCHED_IDS],
        )

    def obstacle(self, options: Options) -> str | None:
        """What the whole input shows, and its first rows did not."""
        for column in self.witnesses:
            several = (is_named(column.name, "model") and options.model_column != NO_COLUMN) or is_named(
                column.name, "repeat"
            )
            if several and column.distinct > 1:
                return f"several values in {quoted(column.name)}"
        return "repeated ids" if (self.id_hashes[1:] == self.id_hashes[:-1]).any() else None


def _witnesses(part: Table, preview: Preview) -> Table:
    rows = [np.arange(0, len(part), max(len(part) * len(part.columns) // (4 * SAMPLED_ROWS), 1))]
    scores = set(chain(*preview.families))
    for column in part if len(part) else ():
        if column.name in scores and column.numbers is None and not column.is_wide:
            rows.append(np.array([numerals.first_non_number(column.cells) or 0]))
        elif column.name not in scores and column.name != preview.ids:
            first = np.maximum.accumulate(column.coded.codes).searchsorted(np.arange(len(column.coded.texts)))
            rows.append(first[: 5 * limits.CLASSES if column.name in preview.labels else 2 * limits.SLICE_VALUES])
    for family in preview.families if len(part) else ():
        values = [part[name].vectors if part[name].is_wide else part[name].numbers for name in family]
        if (table := side_by_side(values)) is not None:
            for extreme in (table.min(axis=1), table.max(axis=1), table.sum(axis=1)):
                usable = np.flatnonzero(np.isfinite(extreme))
                rows.append(usable[[extreme[usable].argmin(), extreme[usable].argmax()]] if len(usable) else usable)
    return part.take(np.unique(np.concatenate(rows)))

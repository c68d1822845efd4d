"""The two ways in which the analysis gets rows: from memory, or read again for each pass."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any

lazy from dask import delayed

from reportgen.loader.read.parts import Parts
from reportgen.loader.tables.table import Table
from reportgen.passes import Part, Runner
from reportgen.predictions import Batch

BATCH_CELLS = 2**22  # scores in a batch, which bounds the temporary arrays of a pass


@dataclass(frozen=True)
class Held:
    models: Batch

    def total[Total](self, summarise: Callable[[Batch], Total]) -> Total:
        """The rows of one cluster must stay together, so with clusters there is one batch."""
        width = sum(1 if rows.scores is None else rows.scores.shape[1] for rows in self.models)
        longest = max(map(len, self.models))
        size = longest if self.models[0].clusters is not None else max(BATCH_CELLS // width, 1)
        starts = range(0, longest, size)
        return Runner().total(summarise, [partial(self._batch, slice(at, at + size)) for at in starts], len(starts))

    def _batch(self, rows: slice) -> Batch:
        return [own[rows] for own in self.models]


@dataclass(frozen=True)
class Streamed:
    parts: Parts
    columns: Collection[str]
    lines: tuple[int, ...]  # in each part
    decode: Callable[[Table], Batch]
    runner: Runner

    def total[Total](self, summarise: Callable[[Batch], Total]) -> Total:
        sized = zip(self.parts.each(self.columns), accumulate(self.lines, initial=1), self.lines, strict=False)
        numbered = (_numbered(part, start) for part, start, lines in sized if lines)
        return self.runner.total(partial(_summary, self.decode, summarise), numbered, len(self.lines))


def _summary[Total](decode: Callable[[Table], Batch], summarise: Callable[[Batch], Total], part: Table) -> Total:
    return summarise(decode(part))


def _numbered(part: Any, line: int) -> Part:
    return delayed(replace)(part, lines=line) if hasattr(part, "compute") else partial(_read_from, part, line)


def _read_from(part: Part, line: int) -> Table:
    return replace(part(), lines=line)

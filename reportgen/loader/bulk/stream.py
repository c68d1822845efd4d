"""Rows that are read again for each pass."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any

from reportgen.loader.bulk.survey import Survey
from reportgen.loader.formats.parts import Parts
from reportgen.loader.roles.layout import Layout
from reportgen.loader.rows.reader import TableReader
from reportgen.loader.tables.table import Table
from reportgen.passes import Part, Runner
from reportgen.predictions import Batch


@dataclass(frozen=True)
class Stream:
    parts: Parts
    survey: Survey
    runner: Runner

    def fits(self, layouts: list[Layout]) -> bool:
        """Whether the survey counted the right columns, and the parts can be read as they stand."""
        layout, preview = layouts[0], self.survey.preview
        same_columns = layout.truth.name == preview.truth and (layout.ids and layout.ids.name) == preview.ids
        return len(layouts) == 1 and same_columns and layout.is_as_written


@dataclass(frozen=True)
class StreamedBatches:
    stream: Stream
    reader: TableReader

    def total[Total](self, summarise: Callable[[Batch], Total]) -> Total:
        parts, survey = self.stream.parts, self.stream.survey
        starts = accumulate(survey.lengths, initial=1)
        sized = zip(parts.each(survey.preview.wanted), starts, survey.lengths, strict=False)
        numbered = (_numbered(part, start) for part, start, length in sized if length)
        return self.stream.runner.total(partial(_summarise, self.reader, summarise), numbered, len(survey.lengths))


def _summarise[Total](reader: TableReader, summarise: Callable[[Batch], Total], part: Table) -> Total:
    return summarise(reader.read(part))


def _numbered(part: Any, line: int) -> Part:
    if hasattr(part, "compute"):
        from dask import delayed

        return delayed(replace)(part, lines=line)
    return partial(_read_from, part, line)


def _read_from(part: Part, line: int) -> Table:
    return replace(part(), lines=line)

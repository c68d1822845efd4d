"""Long inputs. Only the columns in use are read, and past a size the rows stream instead of being held.

A stream is first surveyed into a small table of witnesses: a sample, and a row for every label and extreme
value. The loader decides on those as it would on the whole, and the parts are then read once per pass.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, chain
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen import limits
from reportgen.errors import InputError
from reportgen.formatting import quoted
from reportgen.loader import numerals
from reportgen.loader.census import Census, id_hashes
from reportgen.loader.class_lists import names_a_class_list
from reportgen.loader.classes import check_size
from reportgen.loader.formats.parts import Columns, Parts
from reportgen.loader.keys import ends_in_id
from reportgen.loader.layout import Layout, find_layouts, structure_names
from reportgen.loader.names import OTHERS, is_named, parse
from reportgen.loader.rows import TableReader
from reportgen.loader.spelling import folded
from reportgen.loader.strata import Spread
from reportgen.loader.table import Column, Table, joined, side_by_side
from reportgen.options import NO_COLUMN, Options, flag
from reportgen.passes import Part, Runner, summed
from reportgen.predictions import Batch, Total

HELD_ROWS, HELD_BYTES = 16_000_000, 600 * limits.MIB  # past either, an input streams if it can
SAMPLED_ROWS, WATCHED_IDS = 20_000, 2**20
NEEDS_ALL_ROWS = ("truth_file", "model_column", "repeat", "group", "multilabel")


@dataclass(frozen=True)
class Roles:
    """What the first rows suggest, by column name. It decides how parts are kept small, never a result."""

    wanted: Columns
    truth: str = ""
    labels: tuple[str, ...] = ()
    families: tuple[tuple[str, ...], ...] = ()
    ids: str | None = None
    obstacle: str | None = None  # why the rows cannot stream

    @classmethod
    def of(cls, head: Table, options: Options) -> "Roles":
        asked = next(
            (flag(name) for name in NEEDS_ALL_ROWS if getattr(options, name) not in (None, False, NO_COLUMN)), None
        )
        try:
            layout, *more = find_layouts(head, None, options, [])
        except InputError:
            return cls(None, obstacle=asked or "a layout that its first rows do not show")
        if layout.labels is not None or options.truth_file:
            return cls(None, obstacle=asked or "multilabel results")
        used = {name for reading in layout.readings for name in reading.columns}
        used |= {column.name for name in structure_names(options) if (column := head.get(name))}
        used |= {name for name in head.names if _may_matter(name)}
        families = tuple(tuple(c.name for c in output.scores.columns) for output in layout.outputs if output.scores)
        found = "a model column" if more else "repeats" if layout.is_repeated else "counts" if layout.counts else None
        found = found or ("one-hot labels" if head[layout.truth.name].is_wide else None)
        labels = (layout.truth.name, *(column.name for column in layout.predictions))
        return cls(used, layout.truth.name, labels, families, layout.ids and layout.ids.name, asked or found)

    def compact(self, part: Table) -> Table:
        """Labels as codes, and scores as numbers."""
        scores = set(chain(*self.families))

        def small(column: Column) -> Column:
            if column.name in self.labels and not pa.types.is_nested(column.stored.type):
                if column.distinct > limits.CLASSES and not column.head.has_fractions():
                    check_size(column, part.name)
                codes, texts = column.coded
                return Column.of_codes(column.name, codes.astype(np.promote_types(codes.dtype, np.int16)), texts)
            if column.name in scores and numerals.is_text(column.cells) and column.numbers is not None:
                return Column(column.name, pa.array(column.numbers))
            return Column(column.name, column.stored)

        return replace(part, columns=[small(column) for column in part])


def _may_matter(name: str) -> bool:
    if not name or parse(name).role is not None or ends_in_id(name) or names_a_class_list(name):
        return True
    return any(is_named(name, kind) for kind in OTHERS)


@dataclass(frozen=True)
class Survey:
    roles: Roles
    lengths: list[int]
    witnesses: Table
    census: Census
    spreads: dict[str, Spread]
    id_hashes: Any  # the smallest ones, among which any systematic repeat shows

    @classmethod
    def of(cls, part: Table, roles: Roles, options: Options) -> "Survey":
        part = roles.compact(part)
        ids = part.get(roles.ids)
        census = Census.of(part, part[roles.truth], None, part.get(options.weight), ids)
        spreads = {name: Spread.of(column) for name in options.slice if (column := part.get(name))}
        hashes = np.sort(id_hashes(ids))[:WATCHED_IDS] if ids else np.zeros(0, np.uint64)
        return cls(roles, [len(part)], _witnesses(part, roles), census, spreads, hashes)

    def __add__(self, other: "Survey") -> "Survey":
        both = joined([self.witnesses, other.witnesses])
        lines = np.r_[self.witnesses.lines, other.witnesses.lines + sum(self.lengths)]
        return Survey(
            self.roles,
            self.lengths + other.lengths,
            _witnesses(replace(both, lines=lines), self.roles),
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


def _witnesses(part: Table, roles: Roles) -> Table:
    rows = [np.arange(0, len(part), max(len(part) * len(part.columns) // (4 * SAMPLED_ROWS), 1))]
    scores = set(chain(*roles.families))
    for column in part if len(part) else ():
        if column.name in scores and column.numbers is None and not column.is_wide:
            rows.append(np.array([numerals.first_non_number(column.cells) or 0]))
        elif column.name not in scores and column.name != roles.ids:
            first = np.maximum.accumulate(column.coded.codes).searchsorted(np.arange(len(column.coded.texts)))
            rows.append(first[: 5 * limits.CLASSES if column.name in roles.labels else 2 * limits.SLICE_VALUES])
    for family in roles.families if len(part) else ():
        values = [part[name].vectors if part[name].is_wide else part[name].numbers for name in family]
        if (table := side_by_side(values)) is not None:
            for extreme in (table.min(axis=1), table.max(axis=1), table.sum(axis=1)):
                usable = np.flatnonzero(np.isfinite(extreme))
                rows.append(usable[[extreme[usable].argmin(), extreme[usable].argmax()]] if len(usable) else usable)
    return part.take(np.unique(np.concatenate(rows)))


@dataclass(frozen=True)
class Stream:
    parts: Parts
    survey: Survey
    runner: Runner

    def fits(self, layouts: list[Layout]) -> bool:
        """Whether the survey counted the right columns."""
        layout, roles = layouts[0], self.survey.roles
        if not set(layout.scores) <= set(layout.table.columns):
            return False  # scores that were put in order, which the parts are not
        return len(layouts) == 1 and layout.truth.name == roles.truth and (layout.ids and layout.ids.name) == roles.ids


@dataclass(frozen=True)
class StreamedBatches:
    stream: Stream
    reader: TableReader

    def total(self, summarise: Callable[[Batch], Total]) -> Total:
        parts, survey = self.stream.parts, self.stream.survey
        starts = accumulate(survey.lengths, initial=1)
        sized = zip(parts.each(survey.roles.wanted), starts, survey.lengths, strict=False)
        numbered = (_numbered(part, start) for part, start, length in sized if length)
        return self.stream.runner.total(partial(_summarise, self.reader, summarise), numbered, len(survey.lengths))


def _summarise(reader: TableReader, summarise: Callable[[Batch], Total], part: Table) -> Total:
    return summarise(reader.read(part))


def _numbered(part: Any, line: int) -> Part:
    if hasattr(part, "compute"):
        from dask import delayed

        return delayed(replace)(part, lines=line)
    return partial(_read_from, part, line)


def _read_from(part: Part, line: int) -> Table:
    return replace(part(), lines=line)


def read_parts(parts: Parts, options: Options, runner: Runner, may_stream: bool) -> tuple[Table, Stream | None]:
    """The whole table; or its witnesses, and the stream that they stand for."""
    parts.head.check_names()
    roles = Roles.of(parts.head, options)
    obstacle = roles.obstacle
    survey_of = partial(Survey.of, roles=roles, options=options)
    if runner.is_cluster:
        survey = None if obstacle else runner.total(survey_of, parts.each(roles.wanted), parts.expected)
        if survey is None or (obstacle := survey.obstacle(options)):
            raise needs_all_rows(obstacle or "")
        return survey.witnesses, Stream(parts, survey, runner)
    tables = runner.each(roles.compact, parts.each(roles.wanted), parts.expected)
    held = _hold(tables) if may_stream and not obstacle else list(tables)
    if (following := next(tables, None)) is not None:
        survey = summed(map(survey_of, chain((held.pop(0) for _ in range(len(held))), [following], tables)))
        if survey.obstacle(options) is None:
            return survey.witnesses, Stream(parts, survey, runner)
        return read_parts(parts, options, runner, may_stream=False)
    table = joined(held)
    pa.default_memory_pool().release_unused()  # the text that was parsed
    if roles.wanted is not None and _names_a_class(set(parts.head.names) - set(roles.wanted), table[roles.truth]):
        table = joined(list(runner.each(roles.compact, parts.each(None), parts.expected)))
    return table, None


def needs_all_rows(obstacle: str) -> InputError:
    return InputError(
        f"--scheduler cannot handle {obstacle}: that needs all the rows in one place.", "Run without --scheduler."
    )


def _hold(tables: Iterator[Table]) -> list[Table]:
    held, rows, size = [], 0, 0
    for table in tables:
        held.append(table)
        rows, size = rows + len(table), size + sum(column.stored.nbytes for column in table)
        if rows > HELD_ROWS or size > HELD_BYTES:
            break
    return held


def _names_a_class(left_out: set[str], truth: Column) -> bool:
    """A column can be named after a class that the first rows lack."""
    with suppress(InputError):
        check_size(truth, "")
        return any(folded(name) in truth.labels for name in left_out)
    return False

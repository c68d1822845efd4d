"""Reading an input that comes in parts: into one table if it can be held, and else into a stream."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

import pyarrow as pa

from reportgen import limits
from reportgen.errors import InputError
from reportgen.loader.bulk.preview import Preview
from reportgen.loader.bulk.stream import Stream
from reportgen.loader.bulk.survey import Survey
from reportgen.loader.formats.parts import Columns, Parts
from reportgen.loader.roles.label_checks import has_too_many_labels
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import folded
from reportgen.loader.tables.table import Table, joined
from reportgen.options import Options
from reportgen.passes import Runner, summed

HELD_ROWS, HELD_BYTES = 16_000_000, 600 * limits.MIB  # past either, an input streams if it can


def read_parts(parts: Parts, options: Options, runner: Runner, may_stream: bool) -> tuple[Table, Stream | None]:
    """The whole table; or its witnesses, and the stream that they stand for."""
    parts.head.check_names()
    preview = Preview.of(parts.head, options)
    obstacle = preview.obstacle
    survey_of = partial(Survey.of, preview=preview, options=options)
    if runner.is_cluster:
        survey = None if obstacle else runner.total(survey_of, parts.each(preview.wanted), parts.expected)
        if survey is None or (obstacle := survey.obstacle(options)):
            raise needs_all_rows(obstacle or "")
        return survey.witnesses, Stream(parts, survey, runner)

    def compacted(columns: Columns) -> Iterator[Table]:
        return runner.each(preview.compact, parts.each(columns), parts.expected)

    tables = compacted(preview.wanted)
    held = _hold(tables) if may_stream and not obstacle else list(tables)
    if (following := next(tables, None)) is not None:
        released = (held.pop(0) for _ in range(len(held)))  # each is freed once it is surveyed
        survey = summed(map(survey_of, chain(released, [following], tables)))
        if survey.obstacle(options) is None:
            return survey.witnesses, Stream(parts, survey, runner)
        return read_parts(parts, options, runner, may_stream=False)
    table = joined(held)
    pa.default_memory_pool().release_unused()  # the text that was parsed
    if preview.wanted is not None and _names_a_class(set(parts.head.names) - set(preview.wanted), table[preview.truth]):
        table = joined(list(compacted(None)))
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
    return not has_too_many_labels(truth) and any(folded(name) in truth.labels for name in left_out)

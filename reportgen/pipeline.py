"""From results to an evaluation: the one place where the loader and the analysis meet."""

import os
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from reportgen import limits
from reportgen.errors import InputError
from reportgen.evaluation import Evaluation, Note
from reportgen.options import Options
from reportgen.progress import Progress, silently
from reportgen.watch import watching
lazy from reportgen.analysis import analyse
lazy from reportgen.loader import load
lazy from reportgen.loader.infer.formats import encoding_of
lazy from reportgen.loader.inputs import existing
lazy from reportgen.loader.plan import Plan
lazy from reportgen.passes import runner_for
lazy from reportgen.render.sections import keys_of


def evaluation_of(
    source: Any, options: Options, progress: Progress = silently, when: datetime | None = None
) -> Evaluation:
    created, author_notes = source_date() or when or datetime.now(UTC), _read_notes(options.notes)
    if options.sections:
        keys_of(options.sections)  # refuses a wrong name before any long work
    step = "Reading the results"
    progress(step, None)
    try:
        with runner_for(options.scheduler, lambda done: progress(step, done)) as runner, watching() as watch:
            predictions = load(source, options, runner, watch).predictions
            if options.config:
                note = Note(f"Options were also read from {Path(options.config).name}.", "info")
                predictions = replace(predictions, notes=(note, *predictions.notes))
            progress(step := "Computing the metrics", None)
            return analyse(predictions, options, created, author_notes)
    except MemoryError:
        raise InputError("These results do not fit in memory.", "docs/speed.md says which inputs stream.") from None


def plan_of(source: Any, options: Options, progress: Progress = silently) -> Plan:
    """How the source is read. The options that are not about reading play no part."""
    step, options = "Reading the results", replace(options, require=(), candidate=None)
    progress(step, None)
    with runner_for(options.scheduler, lambda done: progress(step, done)) as runner, watching() as watch:
        return load(source, options, runner, watch, for_a_report=False).plan


def source_date() -> datetime | None:
    """SOURCE_DATE_EPOCH fixes the time, which makes builds repeatable."""
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return datetime.fromtimestamp(int(epoch), UTC) if epoch else None
    except ValueError, OverflowError, OSError:
        raise InputError(f"SOURCE_DATE_EPOCH must be a number of seconds since 1970, not {epoch!r}.") from None


def _read_notes(path: str | None) -> str:
    if path is None:
        return ""
    file = existing(path)
    with file.reading():
        return file.text(encoding_of(file), limits.NOTES_BYTES)

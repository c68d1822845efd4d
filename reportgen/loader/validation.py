"""The rows that thresholds are chosen on: inputs of their own, or another split of the results."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from reportgen.loader.infer.splits import is_validation
from reportgen.loader.inputs import Input
from reportgen.loader.plan import Layout
from reportgen.loader.tables.table import Table
from reportgen.options import NO_COLUMN, Options
from reportgen.passes import Runner


def options_for_validation(options: Options, classes: Sequence[str], positive: str | None) -> Options:
    """They are read as the test rows are. Their true labels are their own, and nothing divides them."""
    if options.plan:
        return options
    return replace(
        options,
        truth_file=None,
        split=None,
        fold=NO_COLUMN if options.fold else None,
        repeat=NO_COLUMN if options.repeat == NO_COLUMN else None,
        slice=(),
        show=(),
        ordered=(),
        threshold=(),
        positive=positive,
        classes=options.classes or (() if positive else tuple(classes)),
    )


def validation_split(source: Input, layout: Layout, runner: Runner) -> str | None:
    """The value of the split column that marks them, if one does and those are not the rows under test."""
    if layout.split is None or is_validation(layout.keep or ""):
        return None
    parts = source.parts(layout)
    values = runner.total(partial(_labels, layout.split), parts.each({layout.split}), parts.expected)
    found = set(filter(is_validation, values))
    return found.pop() if len(found) == 1 else None


def _labels(column: str, part: Table) -> tuple[str, ...]:
    return tuple(part.find(column, "split").labels)

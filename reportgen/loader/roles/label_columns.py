"""Results with a column of 0 and 1 for each label."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import quoted
from reportgen.loader.roles.family import Family, values_of
from reportgen.loader.roles.label_outputs import by_position, indicators_in, outputs_of
from reportgen.loader.roles.outputs import Results
from reportgen.loader.roles.sets import sets_of_indicators
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import parse, squashed
from reportgen.loader.tables.spelling import folded
from reportgen.loader.tables.table import Table
from reportgen.options import Options
from reportgen.predictions import Floats


def _as_asked(families: list[Family], names: Sequence[str], option: str, table: Table) -> list[Family]:
    """The families that have a column which the option names."""
    asked = [table.find(name, option) for name in names]
    for column in asked:
        if not any(column in family.columns for family in families):
            raise InputError(f"{option}: {quoted(column.name)} is not one of a set with a column for every label.")
    return [family for family in families if any(column in family.columns for column in asked)]


def in_columns(table: Table, truths: Table | None, options: Options, notes: list[Note]) -> Results | None:
    """The truth has a column of 0 and 1 for each label, and a model has columns that carry the label's name."""
    by_label = {} if options.truth else _truth_per_label(table, truths)
    if len(by_label) < 2:
        return None
    labels, true_columns = list(by_label), list(by_label.values())
    indicators = values_of([Column(column.name, pa.array(_marks(column))) for column in true_columns], table)
    rest = table.without(*true_columns)
    families = _counterparts(rest, labels, bare=truths is not None)
    if not families and truths:
        families = _unnamed(rest, labels, notes)
    if options.pred or options.score:
        asked = _as_asked(families, options.pred, "--pred", table) + _as_asked(
            families, options.score, "--score", table
        )
        families = [family for family in families if family in asked]
    predictions, scores = {}, {}
    for family in families:
        called_score = parse(family.columns[0].name.replace(labels[0], "")).role == "score"
        if called_score or any(column.has_fractions() and indicators_in(column) is None for column in family.columns):
            scores[family.model] = family
        else:
            values = np.column_stack([_marks(column) for column in family.columns])
            predictions[family.model] = sets_of_indicators(_span(family.columns), values, labels)
    truth = sets_of_indicators(_span(true_columns), indicators, labels)
    return Results(truth, outputs_of(table, predictions, scores, options, notes), labels)


def _truth_per_label(table: Table, truths: Table | None) -> dict[str, Column]:
    """Columns of 0 and 1 that are in the truth file, are named as true, or have an output named after them."""
    marks = [column for column in truths or table if column.name and _holds_marks(column)]
    named = {_label(column.name): column for column in marks if truths or parse(column.name).role == "truth"}
    if len(named) > 1:
        return named
    return {column.name: column for column in marks if _counterparts(table.without(column), [column.name])}


def _unnamed(results: Table, labels: list[str], notes: list[Note]) -> list[Family]:
    """Beside a truth file: one column of vectors, or a column per label with no header."""
    columns = [column for column in results if column.name]
    if len(columns) == 1 and columns[0].is_wide:
        return [by_position(columns[0], labels, results, notes)]
    return [Family(columns, labels)] if not results.has_header and len(columns) == len(labels) else []


def _holds_marks(column: Column) -> bool:
    """The first rows rule out a column of scores, whose every value would otherwise be read as a label."""
    return column.head.distinct < 10 and bool(column.labels) and column.labels <= {"0", "1"}


def _counterparts(table: Table, labels: list[str], bare: bool = False) -> list[Family]:
    """Complete sets of columns that put the same words around each label."""
    groups: dict[tuple[str, str], dict[str, Column]] = defaultdict(dict)
    by_name = {squashed(label): label for label in labels}
    for column in table:
        if bare and squashed(column.name) in by_name:
            groups["", ""][by_name[squashed(column.name)]] = column
        elif parse(column.name).role in ("prediction", "score"):
            for label in (label for label in labels if label in column.name):
                before, _, after = (
                    column.name.rpartition(label) if column.name.endswith(label) else column.name.partition(label)
                )
                groups[before, after][label] = column
    return [
        Family([group[label] for label in labels], labels, parse(" ".join(template)).affix)
        for template, group in groups.items()
        if len(group) == len(labels) and (bare or parse(" ".join(template)).role)
    ]


def _label(name: str) -> str:
    parsed = parse(name)
    return parsed.affix if parsed.role == "truth" and parsed.affix else name


def _span(columns: Sequence[Column]) -> str:
    return columns[0].name if len(columns) == 1 else f"{columns[0].name} … {columns[-1].name}"


def _marks(column: Column) -> Floats:
    """1, 0 or NaN, however they are spelled."""
    if column.vectors is not None:
        return column.vectors
    codes, texts = column.coded
    return np.array([{"1": 1.0, "0": 0.0}.get(folded(text), np.nan) for text in texts])[codes]

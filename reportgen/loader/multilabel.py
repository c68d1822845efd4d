"""Finding multilabel results: lists in cells, delimited labels, or a column for each label."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import special

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import exact, quoted, quoted_list
from reportgen.loader import numerals
from reportgen.loader.class_columns import Family, class_families
from reportgen.loader.class_lists import ClassList
from reportgen.loader.label_sets import delimiter_of, is_list, labels_of, members, sets_of_indicators, sets_of_lists
from reportgen.loader.names import LOGITS, parse, squashed
from reportgen.loader.outputs import Output
from reportgen.loader.scores import Scale, values_of
from reportgen.loader.spelling import folded, natural_order, tidy
from reportgen.loader.table import Column, NotResults, Table
from reportgen.options import Options
from reportgen.predictions import Floats


class Found(NamedTuple):
    truth: Column
    outputs: list[Output]
    labels: list[str]  # those that columns or vectors declare, which may have no rows


def holds_sets(truth: Column) -> bool:
    """Lists in the cells, other than one-hot vectors and lists that all have one item."""
    vectors = truth.vectors if truth.head.vectors is not None else None
    if vectors is not None:
        return vectors.shape[1] > 1 and not (np.isin(vectors, (0, 1)).all() and (vectors.sum(axis=1) == 1).all())
    # Ranges such as [0-10] and (5, 10] are classes.
    texts = {tidy(text) for text in truth.head.coded.texts} - {""}
    lists = [text for text in texts if is_list(text) and not re.search(r"\d-\d", text)]
    return numerals.is_list(truth.cells) or 0 < len(lists) == len(texts)


def in_cells(table: Table, truth: Column, class_list: ClassList | None, options: Options, notes: list[Note]) -> Found:
    """The truth is one column, and so is each model's prediction."""
    indicators = _indicators(truth)
    declared = [] if indicators is None else [str(index) for index in range(indicators.shape[1])]
    asked = [table.find(name, "--pred") for name in options.pred]
    asked += [table.find(name, "--score") for name in options.score]
    outputs = asked or [column for column in table if parse(column.name, truth.name).role in ("prediction", "score")]
    scored = [column for column in outputs if column.name in options.score or _holds_scores(column)]
    listed = [column for column in outputs if column not in scored]
    delimiter = delimiter_of([truth, *listed])
    sets = (
        sets_of_lists(truth, delimiter) if indicators is None else sets_of_indicators(truth.name, indicators, declared)
    )
    _refuse_sequences(sets, table)

    def predicted(column: Column) -> Column:
        marks = _indicators(column) if declared else None
        if marks is None:
            return sets_of_lists(column, delimiter)
        _check_width(marks.shape[1], declared, column, table)
        return sets_of_indicators(column.name, marks, declared)

    predictions = {parse(column.name, truth.name).affix: predicted(column) for column in listed}
    labels = labels_of(sets, *predictions.values())
    families = [f for f in class_families([c for c in scored if not c.is_wide], labels, "", True) if f.classes]
    for column in (column for column in scored if column.is_wide and column.head.vectors is not None):
        named = class_list.naming(Family([column], None, _model_of(column)), labels, table) if class_list else None
        if named and named.classes:
            families.append(named)
        else:
            families.append(_by_position(column, declared or _order_of(labels, column, table), table, notes))
    scores = {family.model: family for family in families}
    return Found(sets, _outputs(table, predictions, scores, options, notes), declared)


def _holds_scores(column: Column) -> bool:
    if parse(column.name).role == "score":
        return True
    vectors = column.head.vectors
    lists_label_numbers = vectors is not None and (vectors % 1 == 0).all() and vectors.min() >= 0 and vectors.max() > 1
    return column.has_fractions() and not lists_label_numbers


def _refuse_sequences(sets: Column, table: Table) -> None:
    """A set names each label once. Tags of tokens read as sets would look almost perfect."""
    codes, texts = sets.head.coded
    repeats = np.array([len(set(labels)) < len(labels) for labels in map(members, texts)])
    if repeats[codes].mean() > 0.5:
        raise InputError(
            f"{table.name}: the lists in {quoted(sets.name)} repeat labels, so they are sequences and not sets.",
            "Write one row per item, and name the sequence that it belongs to with --group.",
        )


def _as_asked(families: list[Family], names: Sequence[str], option: str, table: Table) -> list[Family]:
    """The families that have a column which the option names."""
    asked = [table.find(name, option) for name in names]
    for column in asked:
        if not any(column in family.columns for family in families):
            raise InputError(f"{option}: {quoted(column.name)} is not one of a set with a column for every label.")
    return [family for family in families if any(column in family.columns for column in asked)]


def in_columns(table: Table, truths: Table | None, options: Options, notes: list[Note]) -> Found | None:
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
        if called_score or any(column.has_fractions() and _indicators(column) is None for column in family.columns):
            scores[family.model] = family
        else:
            values = np.column_stack([_marks(column) for column in family.columns])
            predictions[family.model] = sets_of_indicators(_span(family.columns), values, labels)
    truth = sets_of_indicators(_span(true_columns), indicators, labels)
    return Found(truth, _outputs(table, predictions, scores, options, notes), labels)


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
        return [_by_position(columns[0], labels, results, notes)]
    return [Family(columns, labels)] if not results.has_header and len(columns) == len(labels) else []


def _holds_marks(column: Column) -> bool:
    """The first rows rule out a column of scores, whose every value would otherwise be read as a label."""
    return column.head.distinct < 10 and bool(column.labels) and column.labels <= {"0", "1"}


def scale_of(family: Family, values: Floats, options: Options) -> Scale:
    name = parse(family.columns[0].name)
    if options.logits or (name.role == "score" and name.weakness == LOGITS):
        return "logit"
    return "rank" if ((values < 0) | (values > 1))[np.isfinite(values)].any() else "probability"


def _outputs(
    table: Table, predictions: dict[str, Column], scores: dict[str, Family], options: Options, notes: list[Note]
) -> list[Output]:
    if len(predictions) == len(scores) == 1:
        predictions, scores = {"": next(iter(predictions.values()))}, {"": next(iter(scores.values()))}
    if not predictions and not scores:
        raise NotResults(
            f"{table.name}: no predictions or scores were found for the labels.",
            table.listing,
            "Give lists of labels, or a column per label such as pred_LABEL or prob_LABEL.",
        )
    for model, family in scores.items():
        values = values_of(family.columns, table)
        scale = scale_of(family, values, options)
        if options.threshold is not None or (model not in predictions and scale != "rank"):
            cut = 0.5 if options.threshold is None else options.threshold
            chances = special.expit(values) if scale == "logit" else values
            chosen = np.where(np.isfinite(values), chances >= cut, np.nan)
            predictions[model] = sets_of_indicators("", chosen, family.classes or [])
            notes.append(Note(f"{table.name}: a label is predicted where its score is at least {exact(cut)}.", "info"))
    if options.threshold is not None and predictions.keys() - scores.keys():
        raise InputError(f"--threshold needs scores, and {table.name} has none.")
    models = list({**predictions, **scores})
    return [Output(model if len(models) > 1 else "", predictions.get(model), scores.get(model)) for model in models]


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


def _by_position(column: Column, labels: list[str], table: Table, notes: list[Note]) -> Family:
    _check_width(values_of([column], table).shape[1], labels, column, table)
    notes.append(
        Note(f"{table.name}: {quoted(column.name)} is matched by position to {quoted_list(labels, most=6)}.", "info")
    )
    return Family([column], labels, _model_of(column))


def _model_of(column: Column) -> str:
    name = parse(column.name)
    return name.affix if name.role else ""


def _order_of(labels: set[str], vectors: Column, table: Table) -> list[str]:
    """Labels that are positions in the vectors stand for themselves; others are sorted."""
    positions = [str(index) for index in range(values_of([vectors], table).shape[1])]
    return positions if labels <= set(positions) else sorted(labels, key=natural_order)


def _check_width(width: int, labels: list[str], column: Column, table: Table) -> None:
    if width != len(labels):
        raise InputError(f"{table.name}: {quoted(column.name)} has {width} values a row for {len(labels)} labels.")


def _span(columns: Sequence[Column]) -> str:
    return columns[0].name if len(columns) == 1 else f"{columns[0].name} … {columns[-1].name}"


def _marks(column: Column) -> Floats:
    """1, 0 or NaN, however they are spelled."""
    if column.vectors is not None:
        return column.vectors
    codes, texts = column.coded
    return np.array([{"1": 1.0, "0": 0.0}.get(folded(text), np.nan) for text in texts])[codes]


def _indicators(column: Column) -> Floats | None:
    vectors = column.vectors if column.is_wide else None
    return vectors if vectors is not None and np.isin(vectors[~np.isnan(vectors)], (0, 1)).all() else None

"""Rows with several labels: lists in cells, delimited labels, or a column for each label.

Each becomes one column of label sets, which the rest of the loader treats like any column of labels.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import special

from reportgen import limits
from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import count, exact, quoted, quoted_list
from reportgen.loader import numerals
from reportgen.loader.class_columns import Family, class_families
from reportgen.loader.classes import Classes, collect_classes
from reportgen.loader.names import LOGITS, Role, parse, squashed
from reportgen.loader.outputs import Output
from reportgen.loader.scores import Scale, values_of
from reportgen.loader.spelling import folded, natural_order, spelling, tidy
from reportgen.loader.table import Column, NotResults, Table
from reportgen.options import Options
from reportgen.predictions import Codes, Floats, Mask

JOINT, ABSENT = "\x1f", "\x1e"  # between the labels of a set; in place of a set that is missing
Found = tuple[Column, list[Output], list[str]]


@dataclass(frozen=True, kw_only=True)
class LabelSets(Classes):
    """An answer is one of the sets that occur."""

    sets: Mask
    by_text: dict[str, int]

    @classmethod
    def of(
        cls, truths: Sequence[Column], predictions: Sequence[Column], declared: Iterable[str], options: Options
    ) -> "LabelSets":
        def members(columns: Sequence[Column]) -> Column:
            labels = {label for column in columns for text in column.coded.texts for label in _split(text)}
            return Column(truths[0].name, pa.array(sorted(labels), pa.string()))

        classes = collect_classes([members(truths)], [members(predictions)], declared, options)
        texts = {text for column in (*truths, *predictions) for text in column.coded.texts} - {ABSENT}
        found = {
            text: frozenset(code for label in _split(text) if (code := classes.find(label)) is not None)
            for text in texts
        }
        distinct = {codes: index for index, codes in enumerate(sorted(set(found.values()), key=sorted))}
        if len(distinct) > limits.LABEL_SETS or len(distinct) * len(classes) > limits.ARRAY_BYTES / 2:
            raise InputError(
                f"There are {count(len(distinct))} different sets of {count(len(classes))} labels; the limit is "
                f"{count(limits.LABEL_SETS)} sets, and {count(limits.ARRAY_BYTES / 2)} for sets times labels."
            )
        sets = np.zeros((len(distinct), len(classes)), bool)
        for codes, index in distinct.items():
            sets[index, list(codes)] = True
        by_text = {text: distinct[codes] for text, codes in found.items()}
        return cls(classes.names, classes.codes, classes.notes, sets=sets, by_text=by_text)

    @property
    def answers(self) -> int:
        return len(self.sets)

    def answer_name(self, code: int) -> str:
        return ", ".join(np.compress(self.sets[code], self.names)) if code < self.answers else ""

    def encode(self, column: Column) -> Codes:
        codes, texts = column.coded
        return np.array([self.by_text.get(text, self.answers) for text in texts], np.int32)[codes]


def holds_sets(truth: Column) -> bool:
    """Lists in the cells, other than one-hot vectors and lists that all have one item."""
    vectors = truth.vectors if truth.head.vectors is not None else None
    if vectors is not None:
        return vectors.shape[1] > 1 and not (np.isin(vectors, (0, 1)).all() and (vectors.sum(axis=1) == 1).all())
    # Ranges such as [0-10] and (5, 10] are classes.
    texts = {tidy(text) for text in truth.head.coded.texts} - {""}
    lists = [text for text in texts if _is_list(text) and not re.search(r"\d-\d", text)]
    return numerals.is_list(truth.cells) or 0 < len(lists) == len(texts)


def in_cells(table: Table, truth: Column, options: Options, notes: list[Note]) -> Found:
    """The truth is one column, and so is each model's prediction."""
    indicators = _indicators(truth)
    declared = [] if indicators is None else [str(index) for index in range(indicators.shape[1])]
    asked = [
        table.find(name, option)
        for option, names in (("--pred", options.pred), ("--score", options.score))
        for name in names
    ]
    named = asked or [column for column in table if parse(column.name, truth.name).role in ("prediction", "score")]
    scored = [c for c in named if c.name in options.score or parse(c.name).role == "score" or c.has_fractions()]
    listed = [column for column in named if column not in scored]
    delimiter = _delimiter([truth, *listed])
    sets = _listed(truth, delimiter) if indicators is None else _of_indicators(truth.name, indicators, declared)
    labels = {label for text in sets.coded.texts for label in _split(text)}

    def predicted(column: Column) -> Column:
        marks = _indicators(column) if declared else None
        if marks is None:
            return _listed(column, delimiter)
        _check_width(marks.shape[1], declared, column, table)
        return _of_indicators(column.name, marks, declared)

    predictions = {parse(column.name, truth.name).affix: predicted(column) for column in listed}
    labels |= {label for column in predictions.values() for text in column.coded.texts for label in _split(text)}
    families = [f for f in class_families([c for c in scored if not c.is_wide], labels, "", True) if f.classes]
    for column in (column for column in scored if column.is_wide and column.head.vectors is not None):
        width = values_of([column], table).shape[1]
        numbered = [str(index) for index in range(width)]
        order = declared or (numbered if labels <= set(numbered) else sorted(labels, key=natural_order))
        families.append(_by_position(column, order, table, notes))
    outputs = _outputs(table, predictions, {family.model: family for family in families}, options, notes)
    return sets, outputs, declared


def in_columns(table: Table, truths: Table | None, options: Options, notes: list[Note]) -> Found | None:
    """The truth has a column of 0 and 1 for each label, and a model has columns that carry the label's name."""
    if options.truth:
        return None
    marks = [column for column in truths or table if column.name and column.labels and column.labels <= {"0", "1"}]
    by_label = {
        _label(column.name, "truth"): column for column in marks if truths or parse(column.name).role == "truth"
    }
    if len(by_label) < 2:
        by_label = {column.name: column for column in marks if _counterparts(table.without(column), [column.name])}
    if len(by_label) < 2:
        return None
    labels = list(by_label)
    indicators = values_of([Column(c.name, pa.array(_marks(c))) for c in by_label.values()], table)
    rest = table.without(*by_label.values())
    families = _counterparts(rest, labels, bare=truths is not None)
    if not families and truths:
        columns = [column for column in rest if column.name]
        unnamed = columns[0] if len(columns) == 1 else None
        if unnamed and unnamed.is_wide:
            families = [_by_position(unnamed, labels, table, notes)]
        elif not rest.has_header and len(columns) == len(labels):
            families = [Family(columns, labels)]
    predictions, scores = {}, {}
    for family in families:
        called_score = parse(family.columns[0].name.replace(labels[0], "")).role == "score"
        if called_score or any(column.has_fractions() and _indicators(column) is None for column in family.columns):
            scores[family.model] = family
        else:
            values = np.column_stack([_marks(column) for column in family.columns])
            predictions[family.model] = _of_indicators(_span(family.columns), values, labels)
    return (
        _of_indicators(_span(list(by_label.values())), indicators, labels),
        _outputs(table, predictions, scores, options, notes),
        labels,
    )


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
            chosen = np.where(
                np.isfinite(values), (special.expit(values) if scale == "logit" else values) >= cut, np.nan
            )
            predictions[model] = _of_indicators("", chosen, family.classes or [])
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


def _label(name: str, role: Role) -> str:
    parsed = parse(name)
    return parsed.affix if parsed.role == role and parsed.affix else name


def _by_position(column: Column, labels: list[str], table: Table, notes: list[Note]) -> Family:
    _check_width(values_of([column], table).shape[1], labels, column, table)
    notes.append(
        Note(f"{table.name}: {quoted(column.name)} is matched by position to {quoted_list(labels, most=6)}.", "info")
    )
    return Family([column], labels, parse(column.name).affix if parse(column.name).role else "")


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


def _of_indicators(name: str, marks: Floats, labels: list[str]) -> Column:
    bits = np.packbits(np.column_stack([marks == 1, np.isnan(marks).any(axis=1)]), axis=1)
    _, first, codes = np.unique(np.ascontiguousarray(bits).view(f"V{bits.shape[1]}").ravel(), True, True)
    names = np.array(labels, object)
    texts = [ABSENT if np.isnan(row).any() else JOINT.join(names[row == 1]) for row in marks[first]]
    return Column.of_codes(name, codes, texts)


def _delimiter(columns: list[Column]) -> str:
    texts = [tidy(text) for column in columns for text in column.coded.texts]
    return next((re.escape(mark) for mark in ";|," if any(mark in text for text in texts)), r"\s+")


def _is_list(text: str) -> bool:
    return bool(re.fullmatch(r"(?s)\[.*\]|\(.*\)|\{.*\}|set\(\)", text))


def _listed(column: Column, delimiter: str) -> Column:
    is_typed = numerals.is_list(column.cells)

    def labels_in(text: str) -> str:
        if not text and is_typed:
            return ABSENT
        if not _is_list(text):
            return JOINT.join(map(spelling, re.split(delimiter, text)))
        inside = "" if text == "set()" else text[1:-1]
        strings = re.findall(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""", inside)
        items = (
            map(_unquoted, strings)
            if strings
            else re.split(r"[,;|]" if re.search("[,;|]", inside) else delimiter, inside)
        )
        return JOINT.join(map(spelling, items))

    codes, texts = column.coded
    return Column.of_codes(column.name, codes, [labels_in(tidy(text)) for text in texts])


def _unquoted(literal: str) -> str:
    try:
        return str(ast.literal_eval(literal))
    except (SyntaxError, ValueError):
        return literal[1:-1]


def _split(text: str) -> list[str]:
    return [label for label in text.split(JOINT) if label and label != ABSENT]

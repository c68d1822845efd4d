"""How cells are written: labels as lists, rankings or one-hot vectors, scores as mappings, and lists of the classes."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from reportgen.formatting import count, quoted
from reportgen.loader.execute.labels import indicators_in
from reportgen.loader.execute.reshape import mappings_in
from reportgen.loader.infer.drafts import Draft
from reportgen.loader.infer.names import names_a_class_list, parse, with_role
from reportgen.loader.infer.sides import Spellings, bare_labels, bare_numbers
from reportgen.loader.plan import Labels, Unfolding
from reportgen.loader.questions import Advice, Question
from reportgen.loader.tables import numerals
from reportgen.loader.tables.cells import is_written_list, items_in, mapping_in, separator_in
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import (
    folded,
    is_number,
    is_plain,
    means_missing,
    places,
    sorted_order,
    spelling,
    squashed,
    tidy,
)
from reportgen.loader.tables.table import Table

TOP = re.compile(r"(?i)(?<![a-z])(top[_ -]?)(k|\d+)(?![a-z\d])")
ANSWER_KEYS = ("label", "class", "category", "answer", "prediction")


def mappings(draft: Draft) -> Draft | None:
    """Cells such as {"cat": 0.9, "dog": 0.1}, in a column of scores or predictions."""
    asked = [draft.table.get(name) for name in (*draft.options.score, *draft.options.pred)]
    outputs = [c for c in draft.table if c in asked or parse(c.name).role in ("score", "prediction")]
    found = {c.name: _unfolding(c) for c in outputs if any(map(_maps_labels, c.stored.slice(0, 20).to_pylist()))}
    return draft.having("its cells map labels to scores", unfold=frozendict(found)) if found else None


def _maps_labels(cell: object) -> bool:
    """An object such as {"label": 1} wraps a prediction instead."""
    mapping = mapping_in(cell) or {}
    whole = [key for key, score in mapping.items() if score.is_integer()]
    return bool(mapping) and not any(len(mapping) == 1 or squashed(key) in ANSWER_KEYS for key in whole)


def _unfolding(column: Column) -> Unfolding:
    """Rows that leave classes out list the likeliest of several that exclude each other, or else a set of labels."""
    given = list(filter(None, mappings_in(column)))
    classes, sizes, is_score = len({*own for own in given}), set(map(len, given)), parse(column.name).role == "score"
    if classes > 1 and sizes == {classes}:
        return "classes"
    return "best" if is_score or (len(sizes) == 1 and all(sum(own.values()) < 1.01 for own in given)) else "labels"


def class_list_in(table: Table) -> Column | None:
    """A column in which every row lists the same classes, as many as a vector beside it has scores."""
    for column in table if len(table) > 1 else ():
        if not names_a_class_list(column.name) or not is_written_list(column.text_at(0)):
            continue
        first, *others = map(items_in, column.head.coded.texts)
        may_be_one_hot = len(first) == 2 and all(map(is_plain, first)) and (others or squashed(column.name) == "labels")
        is_complete = len(set(first)) == len(first) > 1 and all(sorted(other) == sorted(first) for other in others)
        if is_complete and not may_be_one_hot and any(own.width == len(first) for own in table if own is not column):
            return column
    return None


def stated_order(draft: Draft) -> list[str]:
    """The one order of the classes that holds for every row, if any is stated."""
    listing = class_list_in(draft.rows.table)
    return list(draft.options.classes) or (items_in(listing.text_at(0)) if listing and listing.distinct == 1 else [])


def order_of(width: int, labels: Collection[str], stated: list[str]) -> tuple[str, ...]:
    """The classes of a vector: as stated; else its positions, if the labels seen are such; else those, sorted."""
    fits = not labels or not set(map(folded, labels)).isdisjoint(map(folded, stated)) or not all(map(is_plain, labels))
    if len(stated) == width and fits:
        return tuple(stated)
    return tuple(places(width) if set(labels) <= set(places(width)) else sorted(labels, key=sorted_order))


def prediction_columns(draft: Draft, table: Table) -> list[Column]:
    """Those that --pred names, or else that are named like predictions, whatever they hold."""
    return [*table.named(name, "--pred") for name in draft.options.pred] or with_role(table, "prediction")


def written_labels(column: Column) -> set[str]:
    return {spelling(text) for text in column.coded.texts if not means_missing(text)}


def form_of_truth(draft: Draft, column: Column, why: str) -> Draft | Question:
    results, options, name = draft.unused(draft.rows.table), draft.options, quoted(column.name)
    results = results if draft.truth_table else results.without(column.name)
    outputs = with_role(results, "prediction", "score")
    if options.multilabel:
        return _as_sets(draft, column, why, "")
    if _holds_sets(column) or (
        column.is_wide and any(_marks_several(own) for own in prediction_columns(draft, results))
    ):
        if column.width > max(2 * len(column), 10):  # a few long vectors are likelier to be whole runs
            return Question(
                f"{draft.name}: each of the {count(len(column))} cells of {name} holds {count(column.width)} values.",
                "If each is a model’s whole run, name it under the key `model`.",
                advice=[Advice("multilabel", True, "if each is a row’s labels")],
            )
        return _as_sets(draft, column, why, f"the cells of {name} are lists")
    if column.is_wide:  # one-hot. The stated classes serve unless an output knows them only by number.
        stated = stated_order(draft)
        is_named = len(stated) == column.width and all(own.is_wide or predicts(own, stated) for own in outputs)
        classes = tuple(stated if is_named else places(column.width))
        return draft.having(why, truth=Labels(columns=(column.name,), form="indicators", classes=classes))
    if (
        column.head.numbers is None
        and column.labels - set(map(folded, options.classes))
        and _joins_labels(column, results)
    ):
        return _as_sets(draft, column, why, f"the cells of {name} join labels that also occur alone").saying(
            f"cells of {name} are read as lists of labels", "warning"
        )
    draft = draft.having(why, truth=Labels(columns=(column.name,)))
    if (
        options.classes
        or column.head.numbers is not None
        or not any(mark in text.strip(mark) for text in column.coded.texts for mark in ";|")
    ):
        return draft
    # In a path such as animal|cat each part keeps its place. In lists the same label turns up anywhere.
    placed = {(part.strip(), place) for text in column.labels for place, part in enumerate(re.split("[;|]", text))}
    parts = Counter(part for part, _ in placed)
    if sum(times > 1 for times in parts.values()) > len(parts) / 4:
        return Question(
            f"{draft.name}: the cells of {name} may be lists of labels.",
            "If each is one class, name the classes with --classes.",
            advice=[Advice("multilabel", True, "if they are lists")],
        )
    return draft.saying(f"cells of {name} are read as single classes. For lists, add --multilabel", "warning")


def _as_sets(draft: Draft, truth: Column, why: str, why_sets: str) -> Draft:
    """The separator, or the labels of a vector, are left for the rule that sees the predictions too."""
    is_vector = truth.is_wide and indicators_in([truth]) is not None
    labels = Labels(columns=(truth.name,), form="indicators" if is_vector else "list")
    return draft.having(why, truth=labels).sharing(why_sets, multilabel=True)


def predicts(output: Column, labels: Collection[str]) -> bool:
    return not output.has_fractions() and not output.labels.isdisjoint(map(folded, labels))


def _holds_sets(truth: Column) -> bool:
    """Lists in the cells, other than one-hot vectors and lists that all have one item."""
    if (vectors := truth.vectors) is not None:
        return vectors.shape[1] > 1 and not (np.isin(vectors, (0, 1)).all() and (vectors.sum(axis=1) == 1).all())
    texts = set(map(tidy, truth.head.coded.texts)) - {""}
    lists = [text for text in texts if is_written_list(text) and not re.search(r"\d-\d", text)]  # [0-10] is a class
    return numerals.is_list(truth.stored) or 0 < len(lists) == len(texts)


def _marks_several(column: Column) -> bool:
    indicators = indicators_in([column]) if column.is_wide else None
    return indicators is not None and bool((indicators.sum(axis=1) > 1).any())


def _joins_labels(truth: Column, outputs: Table) -> bool:
    """Whether cells such as "news,sport" mostly join labels that also occur alone, and no column scores such a cell."""
    texts = set(map(tidy, truth.coded.texts)) - {""}
    separator = separator_in(texts)
    compound = [text for text in texts if separator and separator in text and not is_number(text)]
    if not compound or any(text in name for text in compound[:100] for name in outputs.names):
        return False
    alone = set(map(spelling, texts))
    return sum(alone.issuperset(items_in(text, separator)) for text in compound) > len(compound) / 2


def spellings(draft: Draft) -> Draft | None:
    """Where the true and the predicted labels differ by a word on each, or are names and numbers."""
    if draft.layout.models or draft.plan.multilabel:
        return None
    truth = draft.truth_in(draft.rows)
    for column in prediction_columns(draft, draft.unused(draft.rows.table)):
        if column.head.has_fractions() or column.head.labels & truth.head.labels or column.labels & truth.labels:
            continue
        true, predicted = written_labels(truth), written_labels(column)
        if found := _numbers_of(draft.options.classes, true, predicted):
            draft = draft.saying(f"numbers are read as places in --classes, so 0 is {quoted(found['0'])}")
        elif found := bare_numbers(predicted, truth.labels):
            draft = draft.saying(f"{quoted(column.name)} is read as the numbers in its labels")
        else:
            found = bare_labels(true, predicted)
        if {found.get(own, own) for own in true}.isdisjoint(found.get(own, own) for own in predicted):
            continue
        draft = draft.sharing("one side writes the classes so", spellings=draft.plan.spellings | found)
    return draft


def _numbers_of(classes: tuple[str, ...], one: set[str], other: set[str]) -> Spellings:
    """Where one side has the classes that --classes names, and the other their places."""
    named = dict(zip(places(len(classes)), classes, strict=True))
    words = {folded(label) for label in classes if not is_plain(label)}
    fits = any(own <= named.keys() and words & set(map(folded, rest)) for own, rest in ((one, other), (other, one)))
    return named if fits and len(words) == len(classes) else {}


def ranking_in(column: Column, truth: Column) -> tuple[Labels, int] | None:
    """The ranking and its length, if all cells list equally many different labels."""
    head = column.head
    if head.vectors is not None:
        has_every_class = head.width >= len(truth.labels) and not TOP.search(column.name)  # it may be a score or a rank
        if has_every_class or (head.vectors % 1 > 0).any():
            return None
    elif head.numbers is not None or head.labels & truth.labels:
        return None
    separator = separator_in(head.coded.texts)
    lists = [items_in(text, separator) for text in map(tidy, head.coded.texts) if text]
    widths = {size for labels in lists for size in (len(labels), len(set(labels)))}
    if len(widths) != 1 or widths == {1} or sum(folded(labels[0]) in truth.labels for labels in lists) < len(lists) / 5:
        return None
    return Labels(columns=(column.name,), form="ranking", separator=separator), widths.pop()

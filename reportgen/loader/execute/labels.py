"""True or predicted labels as one column, in whatever form they are written. A set is its labels, joined."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from reportgen.formatting import quoted
from reportgen.loader.plan import Labels, Misfit
from reportgen.loader.tables import numerals
from reportgen.loader.tables.cells import ABSENT, JOINT, items_in
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import folded, means_missing, tidy
from reportgen.loader.tables.table import Table
from reportgen.predictions import Floats


def labels_in(table: Table, labels: Labels, multilabel: bool, field: str = "truth") -> Column:
    columns = [table.find(name, field) for name in labels.columns]
    if labels.form == "label":
        return columns[0]
    return columns[0].remembered((labels, multilabel), lambda: _decoded(table, columns, labels, multilabel, field))


def _decoded(table: Table, columns: list[Column], labels: Labels, multilabel: bool, field: str) -> Column:
    first = columns[0]
    if labels.form == "ranking":
        return first.respelled(lambda text: items_in(tidy(text), labels.separator)[0])
    if labels.form == "list":
        is_typed = numerals.is_list(first.cells)  # then an empty list is no missing one
        return first.respelled(
            lambda t: JOINT.join(items_in(tidy(t), labels.separator)) if t or not is_typed else ABSENT
        )
    indicators = indicators_in(columns)
    if indicators is None or indicators.shape[1] != len(labels.classes):
        raise Misfit(
            f"{table.name}: {quoted(span(labels))} is not a 0 or 1 for each of {len(labels.classes)} classes.",
            field=field,
        )
    if multilabel:
        return sets_of(span(labels), indicators, labels.classes)
    marked = indicators.sum(axis=1)
    if (marked > 1).any():
        raise Misfit(
            f"{table.name}, row {table.line(marked.argmax()):,}: several classes are marked.", field="multilabel"
        )
    codes = np.where(marked == 1, indicators.argmax(axis=1), len(labels.classes))
    return Column.of_codes(span(labels), codes, [*labels.classes, ""])


def span(labels: Labels) -> str:
    return labels.columns[0] if len(labels.columns) == 1 else f"{labels.columns[0]} … {labels.columns[-1]}"


def indicators_in(columns: Sequence[Column]) -> Floats | None:
    """1, 0 or NaN for each column, or for each place of a vector. None if a cell holds anything else."""
    found = [_indicators(column) for column in columns if _indicators(column.head) is not None]
    return np.column_stack(found) if len(found) == len(columns) and all(own is not None for own in found) else None  # type: ignore[arg-type]


def _indicators(column: Column) -> Floats | None:
    if column.is_wide:
        vectors = column.vectors
        return vectors if vectors is not None and np.isin(vectors[~np.isnan(vectors)], (0, 1)).all() else None
    if column.head.distinct > 10:
        return None
    codes, texts = column.coded
    values = [np.nan if means_missing(text) else {"1": 1.0, "0": 0.0}.get(folded(text)) for text in texts]
    return None if None in values else np.array(values)[codes]


def sets_of(name: str, indicators: Floats, labels: Sequence[str]) -> Column:
    """A row with a missing mark has no set."""
    bits = np.packbits(np.column_stack([indicators == 1, np.isnan(indicators).any(axis=1)]), axis=1)
    packed = pa.FixedSizeBinaryArray.from_buffers(
        pa.binary(bits.shape[1]), len(bits), [None, pa.py_buffer(bits.tobytes())]
    )
    codes = packed.dictionary_encode().indices.to_numpy()
    first = np.maximum.accumulate(codes).searchsorted(np.arange(codes.max(initial=-1) + 1))
    names = np.array(labels, object)
    texts = [ABSENT if np.isnan(row).any() else JOINT.join(names[row == 1]) for row in indicators[first]]
    return Column.of_codes(name, codes, texts)

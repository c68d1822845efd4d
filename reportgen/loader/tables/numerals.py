"""Numbers as people and tools write them: decimal commas, percentages, separators, vectors in a cell."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.loader.tables.spelling import MISSING
from reportgen.predictions import Floats

_GROUPED = r"^[+-]?[1-9]\d{{0,2}}(\{0}\d{{3}})+(\{1}\d*)?$"  # thousands mark, decimal mark
_NUMBER = r"(?i)^[+-]?(\d+\.?\d*|\.\d+|inf(inity)?|nan)(e[+-]?\d+)?$"
_VECTOR = r"(?s)^\s*(?:[\w.]+\()?[\[(]+\s*(.*?)[\s,]*[\])]+(?:,[^\[\]]*=.*)?\)?\s*$"


def is_text(cells: Any) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def is_list(cells: Any) -> bool:
    return hasattr(cells.type, "value_field")


def numbers(cells: Any, whole: bool = False) -> Floats | None:
    """None if a cell is no number. Among `whole` numbers, a mark before three digits groups thousands."""
    kind = cells.type
    if pa.types.is_nested(kind) or pa.types.is_temporal(kind):
        return None
    try:
        return _floats(_plain(cells, whole) if whole and is_text(cells) else cells)
    except pa.ArrowInvalid:
        if not is_text(cells) or first_non_number(cells, whole) is not None:
            return None
        return _floats(_plain(cells, whole))
    except pa.ArrowNotImplementedError:
        return None


def first_non_number(cells: Any, whole: bool = False) -> int | None:
    if not is_text(cells):
        return 0
    row = pc.index(pc.match_substring_regex(_plain(cells, whole), _NUMBER), False).as_py()
    return None if row < 0 else int(row)


def vectors(cells: Any) -> Floats | None:
    """One row of numbers per cell, all equally long; an empty cell is a row of NaN."""
    if is_text(cells):
        if not _any(cells.slice(0, 1000), _VECTOR):
            return None
        if pc.all(pc.match_substring_regex(cells.slice(0, 1000), r"^(\([^ ,]*\)|[^(\[]*)$")).as_py():
            return None  # negative numbers, as accountants write them
        inside = pc.replace_substring_regex(_without_missing(pc.utf8_trim_whitespace(cells)), _VECTOR, r"\1")
        cells = pc.split_pattern_regex(pc.replace_substring_regex(inside, r"np\.\w+\(|\)", ""), r"\s*[,;\s]\s*")
    elif not is_list(cells):
        return None
    lengths = pc.list_value_length(cells).fill_null(0).to_numpy()
    width = int(lengths.max(initial=0))
    flat = numbers(pc.list_flatten(cells))
    if flat is None or not width or not np.isin(lengths, (0, width)).all():
        return None
    if lengths.all():
        return flat.reshape(-1, width)
    rows = np.full((len(lengths), width), np.nan)
    rows[lengths > 0] = flat.reshape(-1, width)
    return rows


def in_unit_range(values: Floats) -> bool:
    """Whether all that are finite lie from 0 to 1."""
    finite = np.isfinite(values)
    return bool(values.min(where=finite, initial=0) >= 0 and values.max(where=finite, initial=0) <= 1)


def sums_to_one(values: Floats) -> bool:
    """Within what rounding every value to its last decimal could do."""
    values = values[np.isfinite(values).all(axis=1)] if not np.isfinite(values).all() else values
    sample = values[:1000]
    places = next((d for d in (1, 2, 3, 4, 5) if np.abs(sample - sample.round(d)).max(initial=0) < 1e-7), None)
    rounding = min(values.shape[1] * 0.5 * 10.0**-places, 0.1) if places else 0
    tolerance = max(rounding, 0.005) + 1e-9  # half precision is off by up to 0.004
    return bool(values.min(initial=0) >= 0 and np.abs(values.sum(axis=1) - 1).max(initial=0) <= tolerance)


def _floats(cells: Any) -> Floats:
    return np.asarray(pc.cast(cells, pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def _without_missing(text: Any) -> Any:
    return pc.if_else(pc.is_in(pc.utf8_lower(text), pa.array(["", *MISSING])), None, text)


def _plain(cells: Any, whole: bool) -> Any:
    """Rewrite the cells as Python would read them. A column has one decimal mark throughout."""
    text = _without_missing(pc.utf8_trim_whitespace(cells))
    if _any(text, r"[^0-9.,eE+-]"):
        text = pc.utf8_normalize(text, "NFKC")
        rewrites = [
            (r"^(?:tensor|np\.\w+)\(([^,]*).*\)$", r"\1"),
            (r"(\d)[ '’](\d{3})", r"\1\2"),
            (r"(\d)[ '’](\d{3})", r"\1\2"),  # again, for the groups that overlapped
            (r"^\((.*)\)$|^(.*\d)-$|^[−–](.*)$", r"-\1\2\3"),
            (r" ?%$", "e-2"),
        ]
        for pattern, replacement in rewrites:
            text = pc.replace_substring_regex(text, pattern, replacement)
    for mark, decimal in (",.", ".,"):
        if _groups_thousands(text, mark, decimal, whole):
            text = pc.replace_substring(text, mark, "")
            break
    return pc.replace_substring(text, ",", ".")


def _groups_thousands(text: Any, mark: str, decimal: str, whole: bool) -> bool:
    marked = pc.match_substring(text, mark)
    if not pc.any(marked).as_py():
        return False
    if not pc.all(pc.match_substring_regex(text.filter(marked), _GROUPED.format(mark, decimal))).as_py():
        return False
    # "1,234" alone could be either, but a decimal mark would be on (nearly) every cell.
    some_bare = not pc.all(marked).as_py()
    if _any(text, rf"\{decimal}|\{mark}.*\{mark}") or (mark == "," and (whole or some_bare)):
        return True
    return whole and (some_bare or _any(text, r"\.\d*[1-9]"))


def _any(text: Any, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(text, pattern)).as_py())

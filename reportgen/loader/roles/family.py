"""One model's score columns, and the numbers in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.errors import InputError
from reportgen.formatting import quoted
from reportgen.loader.tables import numerals
from reportgen.loader.tables.column import Column, side_by_side
from reportgen.loader.tables.names import parse
from reportgen.loader.tables.table import Table
from reportgen.predictions import Floats

Scale = Literal["probability", "logit", "percent", "rank"]


@dataclass(frozen=True)
class Family:
    """One model's scores: a lone column, a column of vectors, or a column per class."""

    columns: list[Column]
    classes: list[str] | None = None  # the class of each column, where the names say it
    model: str = ""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def width(self) -> int:
        """How many scores a row has."""
        vectors = self.columns[0].head.vectors
        return len(self.columns) if vectors is None else vectors.shape[1]

    def is_called(self, kind: int) -> bool:
        """Whether it is named as a kind of score, such as `LOGITS`."""
        name = parse(self.columns[0].name)
        return name.role == "score" and name.weakness == kind

    @property
    def is_lone(self) -> bool:
        return len(self.columns) == 1 and self.classes is None and not self.columns[0].is_wide


def places(width: int) -> list[str]:
    """What stands for the classes of a vector that names none."""
    return [str(index) for index in range(width)]


def sums_to_one(values: Floats) -> bool:
    """Within what rounding every value to its last decimal could do."""
    values = values[np.isfinite(values).all(axis=1)] if not np.isfinite(values).all() else values
    sample = values[:1000]
    places = next((d for d in (1, 2, 3, 4, 5) if np.abs(sample - sample.round(d)).max(initial=0) < 1e-7), None)
    rounding = min(values.shape[1] * 0.5 * 10.0**-places, 0.1) if places else 0
    tolerance = max(rounding, 0.005) + 1e-9  # half precision is off by up to 0.004
    return bool(values.min(initial=0) >= 0 and np.abs(values.sum(axis=1) - 1).max(initial=0) <= tolerance)


def add_up(columns: Sequence[Column]) -> bool:
    values = side_by_side([column.head.numbers for column in columns]) if len(columns) > 1 else None
    return values is not None and sums_to_one(values)


def values_of(columns: list[Column], table: Table) -> Floats:
    """One row of scores per row of the table."""
    if columns[0].is_wide and (vectors := columns[0].vectors) is not None:
        return vectors
    found = []
    for column in columns:
        if column.numbers is None:
            raise _not_numbers(column, table)
        found.append(column.numbers)
    return found[0][:, None] if len(found) == 1 else np.stack(found).T


def _not_numbers(column: Column, table: Table) -> InputError:
    if column.is_wide:
        return InputError(f"{table.name}: the cells of {quoted(column.name)} are not all vectors of one length.")
    return InputError(
        f"{table.at(column, numerals.first_non_number(column.cells) or 0)} is not a number.",
        "Correct the cell or leave it empty. If the column is no score, name the right one with --score.",
    )

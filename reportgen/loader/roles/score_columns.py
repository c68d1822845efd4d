"""What each column says about a model, given the truth, and which columns are scores."""

from collections.abc import Sequence

import numpy as np

from reportgen.errors import InputError
from reportgen.formatting import quoted_list
from reportgen.loader.roles.class_columns import class_families
from reportgen.loader.roles.family import Family
from reportgen.loader.tables import numerals
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import FILLERS, Role, parse, squashed
from reportgen.loader.tables.spelling import MISSING, tidy
from reportgen.loader.tables.table import Table


class ColumnReader:
    def __init__(self, table: Table, truth: Column) -> None:
        self.table, self.truth = table, truth
        self.binary = len(truth.labels) <= 2
        self.target = parse(truth.name).affix or truth.name  # what is predicted, which is no model's name
        if parse(self.target).role in ("prediction", "score") or squashed(self.target) in ("true", *FILLERS.split()):
            self.target = ""

    def role(self, column: Column) -> Role | None:
        return parse(column.name, self.target).role

    def grades(self, column: Column, predictions: list[Column]) -> bool:
        """Whether a "score" only says if the prediction was right."""
        marks = column.head.numbers if self.role(column) == "score" else None
        if marks is None or not np.isin(marks, (0, 1)).all():
            return False
        return any((other.head.agrees_with(self.truth.head) == marks).all() for other in predictions)

    def holds_scores(self, column: Column) -> bool:
        return column.has_fractions(apart_from=self.truth.labels) and (
            column.is_wide or column.head.numbers is not None
        )

    def model(self, column: Column) -> str:
        name = parse(column.name, self.target)
        return name.affix if name.role in ("prediction", "score") else column.name

    def weakness(self, column: Column) -> int:
        return parse(column.name, self.target).weakness

    def families(self, columns: Sequence[Column], predictions: list[Column], asked_for: bool) -> list[Family]:
        """Each model's scores. Unless they were asked for, only the best of those that carry one model's name."""
        per_class = self._per_class(columns, predictions, asked_for)
        taken = {column for family in per_class for column in family.columns}
        lone = [
            Family([column], model=self.model(column))
            for column in columns
            if column not in taken and (asked_for or self._is_score(column))
        ]
        if asked_for:
            return sorted(per_class + lone, key=lambda family: columns.index(family.columns[0]))
        by_model: dict[str, list[Family]] = {}
        for family in per_class + lone:
            by_model.setdefault(squashed(family.model), []).append(family)
        return [self._best_scores(families) for families in by_model.values()]

    def _per_class(self, columns: Sequence[Column], predictions: list[Column], asked_for: bool) -> list[Family]:
        sources = [self.truth, *(column for column in predictions if column.labels & self.truth.labels)]
        labels = {tidy(text) for column in sources for text in column.coded.texts} - {""}
        if self.truth.labels <= {"0", "1"}:
            labels = {label for label in labels if label.casefold() not in MISSING} | {"0", "1"}
        predicting = {squashed(self.model(column)) for column in predictions} - {""}

        def is_of_a_model(column: Column) -> bool:
            """As prob_1 is beside pred_1."""
            return squashed(self.model(column)) in predicting and column not in predictions

        families = class_families(columns, labels, self.target, asked_for)
        return [family for family in families if not all(map(is_of_a_model, family.columns))]

    def _is_score(self, column: Column) -> bool:
        if self.role(column) == "prediction":
            return self.holds_scores(column)
        if self.role(column) != "score":
            return False
        if column.head.numbers is not None:
            return column.numbers is None or not np.isnan(column.numbers).all()
        # A column of words is something else, but numbers with a bad cell are a fault to report.
        numeric = sum(any(map(str.isdigit, text)) for text in column.head.coded.texts)
        return column.is_wide or numeric > len(column.head.coded.texts) / 2

    def _best_scores(self, families: list[Family]) -> Family:
        def merit(family: Family) -> tuple[bool, bool, int, int]:
            first = family.columns[0]
            complete = first.is_wide or len(family.columns) > 1
            values = first.head.vectors if first.is_wide else first.head.numbers
            bounded = values is not None and numerals.in_unit_range(values)
            return complete or self.binary, bounded, len(family.columns), -self.weakness(first)

        highest = max(map(merit, families))
        best = [family for family in families if merit(family) == highest]
        heads = [family.columns[0].head.coded.texts for family in best]
        if any(head != heads[0] for head in heads[1:]):
            names = [family.columns[0].name for family in best]
            raise InputError(
                f"{self.table.name}: {quoted_list(names)} could each be the score.",
                f"Choose with --score, such as --score {names[0]!r}; repeat it to compare them.",
            )
        return best[0]

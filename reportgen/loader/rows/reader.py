"""From a table to arrays, once everything about it has been decided. It serves any part of the table."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.loader.roles.counts import counts_in, weights_in
from reportgen.loader.rows.model import ModelReader
from reportgen.loader.rows.origins import Origins
from reportgen.loader.tables.table import Table
from reportgen.loader.task.classes import Classes
from reportgen.loader.task.strata import Divider
from reportgen.predictions import Codes, Rows


@dataclass(frozen=True)
class TableReader:
    """The texts are names of columns."""

    classes: Classes
    positive: int | None
    truth: str
    models: list[ModelReader]
    counts: str | None
    weight: str | None
    scale: float | None  # makes weights and repeats add up to the number of test rows
    dividers: list[tuple[Divider, str | None]]
    shown: list[str]

    def read(self, table: Table, units: Codes | None = None) -> list[Rows]:
        """Each model's rows, without those that have no true label or no weight."""
        mass = None if self.counts is None else counts_in(table[self.counts], table)
        weights = None
        if self.scale is not None:
            given = np.ones(len(table)) if self.weight is None else weights_in(table[self.weight], table)
            weights = self.scale * given
            mass = weights if mass is None else mass * weights
        strata = [
            np.full(len(table), -1) if name is None else divider.encode(table[name]) for divider, name in self.dividers
        ]
        shown = replace(table, columns=[table[name] for name in self.shown])
        shared = Rows(
            truth=self.classes.encode(table[self.truth]),
            mass=mass,
            weights=weights,
            units=units,
            strata=np.stack(strata, dtype=np.int16).T if strata else None,
            origins=None if self.counts else Origins(shown, range(len(table))),
        )
        keep = shared.truth < self.classes.answers
        if mass is not None:
            keep &= mass > 0
        return [model.read(shared, table, self.classes, self.positive).where(keep) for model in self.models]

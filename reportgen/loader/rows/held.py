"""Rows that are held in memory, and summed a batch at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from reportgen.passes import Runner
from reportgen.predictions import Batch


@dataclass(frozen=True)
class HeldBatches:
    models: Batch
    size: int

    @classmethod
    def of(cls, models: Batch, cells: int) -> HeldBatches:
        """A batch has about this many scores. Rows of one unit must stay together, so with units there is one."""
        width = sum(1 if rows.scores is None else rows.scores.shape[1] for rows in models)
        longest = max(map(len, models))
        return cls(models, longest if models[0].units is not None else max(cells // width, 1))

    def total[Total](self, summarise: Callable[[Batch], Total]) -> Total:
        starts = range(0, max(map(len, self.models)), self.size)
        return Runner().total(summarise, [partial(self._batch, start) for start in starts], len(starts))

    def _batch(self, start: int) -> Batch:
        return [rows[start : start + self.size] for rows in self.models]

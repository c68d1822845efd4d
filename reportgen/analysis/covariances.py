"""The second pass: each row's influence is looked up in the merged tallies, and only sums come back."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.baseline import answering_shares
from reportgen.analysis.scoring import Key, Scoring
from reportgen.analysis.tally import Subset, subsets
from reportgen.analysis.units import per_unit
from reportgen.passes import Summable
from reportgen.predictions import Batch, Rows

Who = int | Subset | tuple[Literal["baseline"], int]  # a model, some of its rows, or the baseline of its rows
Product = tuple[Key, Who, Who]


@dataclass(frozen=True)
class Covariances(Summable):
    sums: dict[Product, float]


@dataclass(frozen=True)
class SecondPass:
    scorings: Mapping[Who, Scoring]
    wanted: list[Product]

    def __call__(self, batch: Batch) -> Covariances:
        keys: dict[Who, set[Key]] = defaultdict(set)
        for key, *pair in self.wanted:
            for who in pair:
                keys[who].add(key)
        influences = {
            (key, who): per_unit(influence, rows)
            for who, rows in self._rows(batch)
            if who in keys
            for key, influence in self.scorings[who].influences(rows, keys[who]).items()
        }
        present = [(key, a, b) for key, a, b in self.wanted if (key, a) in influences]
        return Covariances(
            {
                (key, a, b): float(influences[key, a] @ influences[key, b]) * self.scorings[a].allowance
                for key, a, b in present
            }
        )

    def _rows(self, batch: Batch) -> Iterator[tuple[Who, Rows]]:
        for model, rows in enumerate(batch):
            yield model, rows
            if scoring := self.scorings.get(("baseline", model)):
                yield ("baseline", model), answering_shares(rows, scoring.tally.scored, scoring.task)
        if any(isinstance(who, tuple) and len(who) == 3 for _, who, _ in self.wanted):
            yield from subsets(batch, with_scores=True)

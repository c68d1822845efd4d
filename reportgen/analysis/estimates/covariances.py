"""The second pass: each row's influence is looked up in the merged tallies, and only sums come back."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from reportgen.analysis.estimates.score_sample import Key, ScoreSample
from reportgen.analysis.tallies.baseline import scored_by_shares
from reportgen.analysis.tallies.clusters import per_cluster
from reportgen.analysis.tallies.rows import Subset, subsets
from reportgen.passes import Summable
from reportgen.predictions import Batch, Rows


class BaselineOf(NamedTuple):
    """The baseline of the rows that a model has scores for."""

    model: int


Who = int | Subset | BaselineOf  # an int is a model
Product = tuple[Key, Who, Who]


@dataclass(frozen=True)
class Covariances(Summable):
    sums: dict[Product, float]


@dataclass(frozen=True)
class SecondPass:
    samples: Mapping[Who, ScoreSample]
    wanted: list[Product]

    def __call__(self, batch: Batch) -> Covariances:
        keys: dict[Who, set[Key]] = defaultdict(set)
        for key, *pair in self.wanted:
            for who in pair:
                keys[who].add(key)
        influences = {
            (key, who): per_cluster(influence, rows)
            for who, rows in self._rows(batch)
            if who in keys
            for key, influence in self.samples[who].influences(rows, keys[who]).items()
        }
        present = [(key, a, b) for key, a, b in self.wanted if (key, a) in influences]
        return Covariances(
            {
                (key, a, b): float(influences[key, a] @ influences[key, b]) * self.samples[a].allowance(key)
                for key, a, b in present
            }
        )

    def _rows(self, batch: Batch) -> Iterator[tuple[Who, Rows]]:
        for model, rows in enumerate(batch):
            yield model, rows
            if scores := self.samples.get(BaselineOf(model)):
                yield BaselineOf(model), scored_by_shares(rows, scores.tally.scored, scores.task)
        if any(isinstance(who, Subset) for _, who, _ in self.wanted):
            yield from subsets(batch, with_scores=True)

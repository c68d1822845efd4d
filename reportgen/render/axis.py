"""Values with intervals on one axis. They are laid out as HTML, so names wrap and they fit any width."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from reportgen.evaluation import Estimate
from reportgen.formatting import fixed
from reportgen.render.looks import Look


@dataclass(frozen=True)
class Span:
    """Places are percentages of the axis."""

    look: Look
    value: float
    low: float
    width: float
    baseline: float | None  # where the row has one of its own


@dataclass(frozen=True)
class Axis:
    start: float
    end: float
    unit: str  # "share", "points" for a difference of shares, or "number"
    reference: float | None
    caption: str

    @classmethod
    def over(
        cls,
        estimates: Iterable[Estimate | None],
        unit: str,
        caption: str,
        reference: float | None = None,
        baselines: Iterable[float | None] = (),
    ) -> Axis:
        ends = [end for estimate in estimates if estimate for end in estimate.defined or ()]
        ends += [value for value in (reference, *baselines) if value is not None]
        return cls(*_range(min(ends, default=0), max(ends, default=1)), unit, reference, caption)

    def place(self, value: float) -> float:
        return round(100 * (value - self.start) / (self.end - self.start), 1)

    def ticks(self, most: int) -> list[tuple[float, str]]:
        scale = 1 if self.unit == "number" else 100
        ticks = round_ticks(self.start, self.end, most)
        ticks = ticks if len(ticks) > 1 else round_ticks(self.start, self.end)
        places = max(0, -math.floor(math.log10(scale * (ticks[1] - ticks[0])) + 1e-9))
        return [(self.place(tick), fixed(scale * tick, places) + "%" * (self.unit == "share")) for tick in ticks]

    def span(self, look: Look, estimate: Estimate | None, baseline: float | None = None) -> Span | None:
        if estimate is None or estimate.defined is None:
            return None
        value, low, high = map(self.place, estimate.defined)
        return Span(look, value, low, round(high - low, 1), None if baseline is None else self.place(baseline))


def _range(low: float, high: float) -> tuple[float, float]:
    """With a margin, but never past 0 or 1 where the values stay within them."""
    margin = 0.1 * (high - low) or 0.05
    start = 0 if 0 <= low < 0.6 * high or low == 0 else low - margin
    return max(start, 0) if low >= 0 else start, min(high + margin, 1) if 0 < high <= 1 else high + margin


def round_ticks(start: float, end: float, most: int = 6) -> list[float]:
    magnitude = 10 ** math.floor(math.log10((end - start) / most))
    step = next(m * magnitude for m in (1, 2, 5, 10) if (end - start) / (m * magnitude) <= most)
    return [index * step for index in range(math.ceil(start / step - 1e-9), math.floor(end / step + 1e-9) + 1)]
